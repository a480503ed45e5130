//! Instruction selection, as far as all targets share it.

pub mod bits;
mod builder;

pub use builder::Builder;
