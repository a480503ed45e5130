//! What passes on LLVM IR may ask about the machine that a function is compiled for.

use crate::{AtomicOp, Intrinsic, Type};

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

    /// Whether `number`, as an `i32` or `i64`, costs more to make than to keep in a register.
    fn is_costly_integer(&self, number: i64, ty: Type) -> bool;

    /// The function of libmvec that does `intrinsic` on `ty`, with each operand in one register.
    fn vector_function(&self, intrinsic: Intrinsic, ty: Type) -> Option<&'static str>;

    /// Whether `llvm.masked.load` and `llvm.masked.store` of the vector `ty` are selected as they are.
    fn selects_masked_access(&self, _ty: Type) -> bool {
        false
    }

    /// Whether a branch within a function may go through a register or a table.
    fn allows_indirect_jumps(&self) -> bool {
        true
    }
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
