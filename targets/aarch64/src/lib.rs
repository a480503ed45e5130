//! The AArch64 target.
//!
//! This crate is internal to llc-rs, and may change in any release.

mod abi;
mod assembler;
pub mod branch_targets;
pub mod condition;
pub mod constant;
mod encoding;
pub mod features;
pub mod frame;
mod legality;
pub mod opcodes;
mod outlining;
pub mod peephole;
mod records;
pub mod registers;
mod select;
pub mod shift;
mod subtarget;
pub mod system;
mod target;
pub mod tuning;

pub use subtarget::Subtarget;

/// The target. It implements the traits of machine functions, selection, frames and emission.
#[derive(Clone, Copy, Debug)]
pub struct AArch64;
