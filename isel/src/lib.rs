//! Instruction selection, as far as all targets share it.
//!
//! This crate is internal to llc-rs, and may change in any release.

pub mod bits;
mod block_move;
mod builder;
pub mod call;
pub mod classify;
pub mod combine;
mod division;
pub mod finalize;
pub mod interleave;
pub mod intrinsic;
pub mod legalize;
pub mod select;
mod shorthand;
mod target;
pub mod translate;

pub use builder::Builder;
pub use target::{Abi, Constraint, PatchRegisters, Results, Selection, VariadicFrame};
