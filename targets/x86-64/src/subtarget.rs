//! What passes on LLVM IR need to know of x86-64.

use llc_ir::{AddressMode, AtomicOp, AtomicUpdate, Intrinsic, TargetInfo, Type, VectorSkills, VectorUnit};
use llc_machine_ir::Features;

use crate::features;

/// The target with the features of one function.
#[derive(Clone, Copy, Debug)]
pub struct Subtarget {
    pub features: Features,
}

fn fits_general_register(ty: Type) -> bool {
    ty.is_pointer() || (ty.is_integer() && ty.bits() <= 64)
}

impl TargetInfo for Subtarget {
    fn max_atomic_bytes(&self) -> u64 {
        if self.features.contains(features::CX16) { 16 } else { 8 }
    }

    fn selects_atomic_access(&self, ty: Type) -> bool {
        fits_general_register(ty) || ty == Type::F32 || ty == Type::F64
    }

    fn atomic_update(&self, op: AtomicOp, ty: Type, is_result_used: bool) -> AtomicUpdate {
        let has_instruction = match op {
            AtomicOp::Xchg | AtomicOp::Add | AtomicOp::Sub => true,
            // The locked forms of these do not give the old value.
            AtomicOp::And | AtomicOp::Or | AtomicOp::Xor => !is_result_used,
            _ => false,
        };
        if has_instruction && fits_general_register(ty) {
            AtomicUpdate::Selected
        } else {
            AtomicUpdate::CompareExchangeLoop
        }
    }

    fn min_vector_bits(&self) -> u32 {
        128
    }

    fn has_address_mode(&self, mode: AddressMode, _: Type) -> bool {
        // Without a base, the index can stand in for it as well.
        let has_scale = matches!(mode.scale, 0 | 1 | 2 | 4 | 8) || (!mode.has_base && matches!(mode.scale, 3 | 5 | 9));
        has_scale && i32::try_from(mode.offset).is_ok()
    }

    fn has_square_root(&self, ty: Type) -> bool {
        matches!(ty, Type::F32 | Type::F64 | Type::F80)
    }

    /// It takes the ten bytes of `movabs`.
    fn is_costly_integer(&self, number: i64, _: Type) -> bool {
        i32::try_from(number).is_err() && u32::try_from(number).is_err()
    }

    /// The same functions as `llc` calls, so that the same versions of glibc serve.
    fn vector_function(&self, intrinsic: Intrinsic, ty: Type) -> Option<&'static str> {
        macro_rules! names {
            ($stem:literal) => {
                [
                    concat!("_ZGVbN4", $stem, "f"),
                    concat!("_ZGVbN2", $stem),
                    concat!("_ZGVdN8", $stem, "f"),
                    concat!("_ZGVdN4", $stem),
                ]
            };
        }
        let names = match intrinsic {
            Intrinsic::Sin => names!("v_sin"),
            Intrinsic::Cos => names!("v_cos"),
            Intrinsic::Tan => names!("v_tan"),
            Intrinsic::Exp => names!("v_exp"),
            Intrinsic::Log => names!("v_log"),
            Intrinsic::Pow => names!("vv_pow"),
            _ => return None,
        };
        let (index, needed) = match (ty.element(), ty.lanes()) {
            (Type::F32, 4) => (0, features::SSE2),
            (Type::F64, 2) => (1, features::SSE2),
            (Type::F32, 8) => (2, features::AVX2),
            (Type::F64, 4) => (3, features::AVX2),
            _ => return None,
        };
        self.features.contains(needed).then_some(names[index])
    }

    fn selects_masked_access(&self, ty: Type) -> bool {
        self.features.contains(features::AVX) && matches!((ty.element_bits(), ty.bits()), (32 | 64, 128 | 256))
    }

    fn vector_unit(&self) -> Option<VectorUnit> {
        let has = |feature| self.features.contains(feature);
        let width = |feature| if has(feature) { 256 } else { 128 };
        let skills = [
            (features::SSSE3, VectorSkills::SHUFFLES),
            (features::SSE41, VectorSkills::LANE_ARITHMETIC),
            (features::SSE42, VectorSkills::WIDE_COMPARISONS),
            (features::AVX2, VectorSkills::VARIABLE_SHIFTS),
            (features::FMA, VectorSkills::FUSED_MULTIPLY_ADD),
        ];
        has(features::SSE2).then(|| VectorUnit {
            integer_bits: width(features::AVX2),
            float_bits: width(features::AVX),
            registers: 16,
            skills: skills.into_iter().filter_map(|(feature, skill)| has(feature).then_some(skill)).collect(),
        })
    }

    fn allows_indirect_jumps(&self) -> bool {
        !self.features.contains(features::NO_INDIRECT_JUMPS)
    }
}
