//! What passes on LLVM IR need to know of AArch64.

use llc_ir::{AddressMode, AtomicOp, AtomicUpdate, TargetInfo, Type};
use llc_machine_ir::Features;

use crate::features;

/// The target with the features of one function.
#[derive(Clone, Copy, Debug)]
pub struct Subtarget {
    pub features: Features,
}

impl TargetInfo for Subtarget {
    fn max_atomic_bytes(&self) -> u64 {
        16
    }

    fn selects_atomic_access(&self, ty: Type) -> bool {
        ty.is_pointer() || (ty.is_integer() && ty.bits() <= 64)
    }

    fn atomic_update(&self, op: AtomicOp, ty: Type, _: bool) -> AtomicUpdate {
        use AtomicOp::*;
        let is_short = matches!(op, Xchg | Add | Sub | And | Nand | Or | Xor | Max | Min | UMax | UMin);
        if is_short && self.selects_atomic_access(ty) {
            AtomicUpdate::Selected
        } else {
            AtomicUpdate::CompareExchangeLoop
        }
    }

    /// Shorter vectors are computed in full registers.
    fn min_vector_bits(&self) -> u32 {
        128
    }

    /// An index is scaled by the size of the access or not at all, and leaves no room for an offset.
    fn has_address_mode(&self, mode: AddressMode, accessed: Type) -> bool {
        let is_sized = accessed.as_compound().is_none() && accessed != Type::VOID && !accessed.element().is_pointer();
        let bytes = if is_sized { i64::from(accessed.bytes().next_power_of_two().min(16)) } else { 8 };
        match (mode.has_base, mode.scale) {
            (true, 0) | (false, 1) => {
                (-256..256).contains(&mode.offset)
                    || (mode.offset % bytes == 0 && (0..4096).contains(&(mode.offset / bytes)))
            }
            // It takes a pair or a list of registers, and neither has an index.
            _ if is_sized && accessed.bytes() > 16 => false,
            (true, scale) => mode.offset == 0 && (scale == 1 || scale == bytes),
            (false, _) => false,
        }
    }

    fn has_square_root(&self, ty: Type) -> bool {
        matches!(ty, Type::F32 | Type::F64) && self.features.contains(features::FP)
    }
}
