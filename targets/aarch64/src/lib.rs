//! The AArch64 target.

mod assembler;
pub mod condition;
pub mod constant;
mod encoding;
pub mod features;
pub mod frame;
pub mod opcodes;
pub mod registers;
pub mod shift;
pub mod system;
mod target;

/// The target. It implements the traits of machine functions and emission.
#[derive(Clone, Copy, Debug)]
pub struct AArch64;
