//! Which generic vector instructions are legal, and the instruction for each of the regular ones.

use llc_machine_ir::{Features, Opcode, Type, op};

use crate::features::{AVX, AVX2, F16C, FMA, SSE2};
use crate::opcodes::*;

/// No instruction.
const NO: Opcode = op::PHI;

/// For lanes of 8, 16, 32 and 64 bits.
fn row(opcode: Opcode) -> [Opcode; 4] {
    match opcode {
        op::ADD => [PADDB_X_X, PADDW_X_X, PADDD_X_X, PADDQ_X_X],
        op::SUB => [PSUBB_X_X, PSUBW_X_X, PSUBD_X_X, PSUBQ_X_X],
        op::MUL => [NO, PMULLW_X_X, PMULLD_X_X, NO],
        op::SMUL_HIGH => [NO, PMULHW_X_X, NO, NO],
        op::UMUL_HIGH => [NO, PMULHUW_X_X, NO, NO],
        op::SHL => [NO, NO, VPSLLVD_X_X_X, VPSLLVQ_X_X_X],
        op::LSHR => [NO, NO, VPSRLVD_X_X_X, VPSRLVQ_X_X_X],
        op::ASHR => [NO, NO, VPSRAVD_X_X_X, NO],
        op::SHL_UNIFORM => [NO, PSLLW_X_X, PSLLD_X_X, PSLLQ_X_X],
        op::LSHR_UNIFORM => [NO, PSRLW_X_X, PSRLD_X_X, PSRLQ_X_X],
        op::ASHR_UNIFORM => [NO, PSRAW_X_X, PSRAD_X_X, NO],
        op::SMIN => [PMINSB_X_X, PMINSW_X_X, PMINSD_X_X, NO],
        op::SMAX => [PMAXSB_X_X, PMAXSW_X_X, PMAXSD_X_X, NO],
        op::UMIN => [PMINUB_X_X, PMINUW_X_X, PMINUD_X_X, NO],
        op::UMAX => [PMAXUB_X_X, PMAXUW_X_X, PMAXUD_X_X, NO],
        op::SADD_SAT => [PADDSB_X_X, PADDSW_X_X, NO, NO],
        op::UADD_SAT => [PADDUSB_X_X, PADDUSW_X_X, NO, NO],
        op::SSUB_SAT => [PSUBSB_X_X, PSUBSW_X_X, NO, NO],
        op::USUB_SAT => [PSUBUSB_X_X, PSUBUSW_X_X, NO, NO],
        op::UAVERAGE => [PAVGB_X_X, PAVGW_X_X, NO, NO],
        op::ABS => [PABSB_X_X, PABSW_X_X, PABSD_X_X, NO],
        op::MASK_EQ => [PCMPEQB_X_X, PCMPEQW_X_X, PCMPEQD_X_X, PCMPEQQ_X_X],
        op::MASK_SGT => [PCMPGTB_X_X, PCMPGTW_X_X, PCMPGTD_X_X, PCMPGTQ_X_X],
        op::SIGN_BITS => [PMOVMSKB_R32_X, NO, MOVMSKPS_R32_X, MOVMSKPD_R32_X],
        op::PACK_SIGNED => [NO, PACKSSWB_X_X, PACKSSDW_X_X, NO],
        op::PACK_UNSIGNED => [NO, PACKUSWB_X_X, PACKUSDW_X_X, NO],
        op::FADD => [NO, NO, ADDPS_X_X, ADDPD_X_X],
        op::FSUB => [NO, NO, SUBPS_X_X, SUBPD_X_X],
        op::FMUL => [NO, NO, MULPS_X_X, MULPD_X_X],
        op::FDIV => [NO, NO, DIVPS_X_X, DIVPD_X_X],
        op::FSQRT => [NO, NO, SQRTPS_X_X, SQRTPD_X_X],
        op::FCMP_MASK => [NO, NO, CMPPS_X_X_I, CMPPD_X_X_I],
        op::FFLOOR | op::FCEIL | op::FTRUNC | op::FRINT | op::FNEARBYINT | op::FROUNDEVEN => {
            [NO, NO, ROUNDPS_X_X_I, ROUNDPD_X_X_I]
        }
        _ => [NO; 4],
    }
}

/// The index of a vector's lanes in a row.
pub(super) fn lane_size(ty: Type) -> usize {
    ty.element_bits().ilog2() as usize - 3
}

/// The one instruction for an operation whose first input is of type `ty`, by its narrow name.
pub(super) fn instruction(features: Features, opcode: Opcode, ty: Type) -> Option<Opcode> {
    let narrow = row(opcode)[lane_size(ty)];
    let used = if ty.bits() == 256 { narrow.wide_form()? } else { narrow };
    features.contains(TABLE[used.target_index()?].features).then_some(narrow)
}

/// The instruction that converts the low lanes, for the element types of the result and the input.
pub(super) fn conversion(to: Type, from: Type) -> Option<Opcode> {
    Some(match (to.element(), from.element()) {
        (Type::F32, Type::I32) => CVTDQ2PS_X_X,
        (Type::F64, Type::I32) => CVTDQ2PD_X_X,
        (Type::I32, Type::F32) => CVTTPS2DQ_X_X,
        (Type::I32, Type::F64) => CVTTPD2DQ_X_X,
        (Type::F64, Type::F32) => CVTPS2PD_X_X,
        (Type::F32, Type::F64) => CVTPD2PS_X_X,
        _ => return None,
    })
}

pub(super) fn shift_by_immediate(shift: Opcode) -> Opcode {
    match shift {
        PSLLW_X_X => PSLLW_X_I,
        PSLLD_X_X => PSLLD_X_I,
        PSLLQ_X_X => PSLLQ_X_I,
        PSRLW_X_X => PSRLW_X_I,
        PSRLD_X_X => PSRLD_X_I,
        PSRLQ_X_X => PSRLQ_X_I,
        PSRAW_X_X => PSRAW_X_I,
        _ => PSRAD_X_I,
    }
}

pub fn register_bits(features: Features) -> u32 {
    match () {
        _ if features.contains(AVX) => 256,
        _ if features.contains(SSE2) => 128,
        _ => 0,
    }
}

/// For an instruction whose first or second operand is a vector.
pub fn is_legal(features: Features, opcode: Opcode, first: Type, second: Type) -> bool {
    let has_integers = first.bits() <= 128 && second.bits() <= 128 || features.contains(AVX2);
    let bits = second.element_bits();
    match opcode {
        op::LOAD | op::STORE | op::BUILD_VECTOR | op::EXTRACT_ELEMENT | op::INSERT_ELEMENT => true,
        op::AND | op::OR | op::XOR | op::FNEG | op::FABS | op::HALF | op::CONCAT | op::INTRINSIC => true,
        op::BITCAST => features.contains(SSE2),
        op::SHUFFLE => first == second && has_integers,
        op::ZEXT_PART | op::SEXT_PART => has_integers,
        op::BLEND => has_integers || bits >= 32,
        op::MUL if bits >= 32 => has_integers,
        op::SMUL_HIGH | op::UMUL_HIGH if bits == 32 => has_integers,
        op::MASK_EQ | op::MASK_SGT => has_integers,
        op::PACK => has_integers && bits == 64,
        op::FMA => features.contains(FMA),
        op::SITOFP | op::FPTOSI => first.element_bits() == 32 && bits == 32,
        op::CONVERT_LOW => conversion(first, second).is_some(),
        op::CONVERT_FP16 => features.contains(F16C),
        _ => second.is_vector() && instruction(features, opcode, second).is_some(),
    }
}
