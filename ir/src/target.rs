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

    /// None where vectorizing cannot pay.
    fn vector_unit(&self) -> Option<VectorUnit> {
        None
    }

    /// Whether a branch within a function may go through a register or a table.
    fn allows_indirect_jumps(&self) -> bool {
        true
    }
}

/// What the vectorizers derive their costs from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VectorUnit {
    /// The widest operations on integers.
    pub integer_bits: u32,
    pub float_bits: u32,
    pub registers: u32,
    pub skills: VectorSkills,
}

bitflags::bitflags! {
    /// What takes one instruction on some machines, and a sequence on others.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct VectorSkills: u16 {
        /// Any shuffle within 128 bits, and absolute values.
        const SHUFFLES = 1 << 0;
        /// Extensions, blends and rounding, and products, minima and maxima of lanes of up to 32 bits.
        const LANE_ARITHMETIC = 1 << 1;
        /// Ordering lanes of 64 bits.
        const WIDE_COMPARISONS = 1 << 2;
        /// Shifts by an amount for each lane.
        const VARIABLE_SHIFTS = 1 << 3;
        const FUSED_MULTIPLY_ADD = 1 << 4;
        /// Loads and stores that take records of two to four fields apart, or put them together.
        const INTERLEAVED_ACCESS = 1 << 5;
        /// Sums, minima and maxima across the lanes.
        const REDUCTIONS = 1 << 6;
        const BIT_COUNTS = 1 << 7;
        /// Conversions between floats and integers that are unsigned or have 64 bits.
        const ALL_CONVERSIONS = 1 << 8;
        /// Products of bytes, shifts of bytes, and narrowing without saturation.
        const NARROW_LANES = 1 << 9;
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
