//! What passes on LLVM IR may ask about the machine that a function is compiled for.

use crate::{AtomicOp, Type};

/// A target with the instruction-set extensions of one function.
pub trait TargetInfo {
    /// The widest `cmpxchg` that is selected, in bytes. Wider or misaligned atomic accesses become library calls.
    fn max_atomic_bytes(&self) -> u64;

    /// Whether an aligned atomic load or store of `ty` is selected as it is.
    fn selects_atomic_access(&self, ty: Type) -> bool;

    /// What becomes of an aligned `atomicrmw` on the integer or pointer type `ty`.
    fn atomic_update(&self, op: AtomicOp, ty: Type, is_result_used: bool) -> AtomicUpdate;

    /// The width of the narrowest vector register.
    fn min_vector_bits(&self) -> u32;

    /// Whether a load or store of `accessed` can form this address by itself.
    fn has_address_mode(&self, mode: AddressMode, accessed: Type) -> bool;

    /// Whether one instruction takes the square root of a `ty`.
    fn has_square_root(&self, ty: Type) -> bool;
}

/// The address `base + index * scale + offset`, where the base and the index are registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressMode {
    pub has_base: bool,
    /// Zero if there is no index.
    pub scale: i64,
    pub offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicUpdate {
    /// The selector takes it. That includes loops of exclusive loads and stores, which nothing may be spilled into.
    Selected,
    CompareExchangeLoop,
}
