//! What passes on LLVM IR need to know of AArch64.

use llc_ir::{AddressMode, AtomicOp, AtomicUpdate, Intrinsic, TargetInfo, Type, VectorSkills, VectorUnit};
use llc_machine_ir::Features;

use crate::{constant, features};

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

    fn vector_unit(&self) -> Option<VectorUnit> {
        let unit = VectorUnit { integer_bits: 128, float_bits: 128, registers: 32, skills: VectorSkills::all() };
        (self.features.contains(features::NEON) && !self.features.contains(features::STRICT_ALIGN)).then_some(unit)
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

    /// It takes several instructions. A word can also be made in a `w` register, which clears the rest.
    fn is_costly_integer(&self, number: i64, ty: Type) -> bool {
        let is_word = ty == Type::I32 || u32::try_from(number).is_ok();
        let (number, bits) = if is_word { (u64::from(number as u32), 32) } else { (number as u64, 64) };
        constant::length(number, bits) > 1
    }

    fn vector_function(&self, intrinsic: Intrinsic, ty: Type) -> Option<&'static str> {
        macro_rules! names {
            ($($intrinsic:ident $stem:literal),*) => {
                match intrinsic {
                    $(Intrinsic::$intrinsic => (concat!("_ZGVnN4", $stem, "f"), concat!("_ZGVnN2", $stem)),)*
                    _ => return None,
                }
            };
        }
        let (single, double) = names! {
            Sin "v_sin", Cos "v_cos", Tan "v_tan", Asin "v_asin", Acos "v_acos", Atan "v_atan", Atan2 "vv_atan2",
            Sinh "v_sinh", Cosh "v_cosh", Tanh "v_tanh", Exp "v_exp", Exp2 "v_exp2", Exp10 "v_exp10", Log "v_log",
            Log2 "v_log2", Log10 "v_log10", Pow "vv_pow"
        };
        match (ty.element(), ty.lanes()) {
            _ if !self.features.contains(features::NEON) => None,
            (Type::F32, 4) => Some(single),
            (Type::F64, 2) => Some(double),
            _ => None,
        }
    }
}
