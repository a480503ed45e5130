//! Which generic instructions AArch64's selector takes.

use llc_isel::Builder;
use llc_isel::legalize::Legality;
use llc_machine_ir::{Features, Inst, Opcode, Type, VReg, op};

use crate::AArch64;
use crate::features::{FULLFP16, NEON};
use crate::select::vector;

impl Legality for AArch64 {
    fn vector_bits(&self, features: Features) -> u32 {
        if features.contains(NEON) { 128 } else { 0 }
    }

    fn is_legal(&self, features: Features, opcode: Opcode, first: Type, second: Type) -> bool {
        if first.is_vector() || second.is_vector() {
            return features.contains(NEON) && vector::is_legal(opcode, first, second);
        }
        let is_whole = |ty| matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64);
        let is_word = |ty| matches!(ty, Type::I32 | Type::I64);
        let is_converted = |ty| matches!(ty, Type::F16 | Type::F32 | Type::F64);
        let is_computed = |ty| is_converted(ty) && (ty != Type::F16 || features.contains(FULLFP16));
        match opcode {
            op::ADD | op::SUB | op::MUL | op::AND | op::OR | op::XOR | op::SELECT => first != Type::F80,
            op::TRUNC | op::ZEXT | op::SEXT | op::ANYEXT | op::ADD_CHAIN | op::SUB_CHAIN => true,
            op::LOAD | op::STORE => is_whole(first) || (first.is_float() && first != Type::F80),
            op::ICMP => is_whole(second),
            op::SHL | op::LSHR | op::ASHR | op::ATOMIC_RMW | op::CMPXCHG => is_whole(first),
            op::SDIV | op::UDIV | op::ROTR | op::ABS | op::CTLZ | op::CTTZ | op::BSWAP | op::BITREVERSE => {
                is_word(first)
            }
            op::SADD_OVERFLOW | op::UADD_OVERFLOW | op::SSUB_OVERFLOW | op::USUB_OVERFLOW => is_word(first),
            op::SMUL_HIGH | op::UMUL_HIGH => first == Type::I64,
            op::CTPOP => is_word(first) && features.contains(NEON),
            op::BITCAST => first.bits() <= 64 && first.is_float() != second.is_float(),
            op::FADD | op::FSUB | op::FMUL | op::FDIV | op::FMA | op::FMINIMUM | op::FMAXIMUM => is_computed(first),
            op::FMINNUM | op::FMAXNUM => is_computed(first),
            _ if (op::FNEG..=op::FROUNDEVEN).contains(&opcode) => is_computed(first),
            op::FCMP => is_computed(second),
            op::FPEXT | op::FPTRUNC => is_converted(first) && is_converted(second),
            op::SITOFP | op::UITOFP => is_computed(first) && is_word(second),
            op::FPTOSI | op::FPTOUI | op::FPTOSI_SAT | op::FPTOUI_SAT => is_word(first) && is_computed(second),
            // Branches, calls and the like.
            _ => opcode > op::CMPXCHG,
        }
    }

    fn multiplies_lanes_fast(&self, bits: u32) -> bool {
        bits < 64
    }

    fn expand(&self, _: &mut Builder, _: Inst) -> Option<VReg> {
        None
    }
}
