//! Instruction selection, as far as all targets share it.

pub mod bits;
mod builder;
pub mod legalize;
mod shorthand;

pub use builder::Builder;
