//! The x86-64 target.
//!
//! This crate is internal to llc-rs, and may change in any release.

mod abi;
pub mod address;
mod assembler;
pub mod branch_tracking;
pub mod condition;
mod encoding;
pub mod entry_hook;
pub mod features;
mod fold;
pub mod frame;
mod legality;
pub mod opcodes;
mod outlining;
pub mod peephole;
mod records;
pub mod registers;
mod select;
mod subtarget;
mod target;
pub mod tuning;
pub mod upper_halves;
pub mod x87;

pub use subtarget::Subtarget;

/// The target. It implements the traits of machine functions, selection, frames and emission.
#[derive(Clone, Copy, Debug)]
pub struct X86_64;
