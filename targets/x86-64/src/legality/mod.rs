//! Which generic instructions x86-64's selector takes.

use llc_isel::Builder;
use llc_isel::legalize::Legality;
use llc_machine_ir::{Features, Inst, Opcode, Type, VReg, op};

use crate::X86_64;
use crate::features::{FMA, POPCNT, SSE41};
use crate::select::vector;

impl Legality for X86_64 {
    fn vector_bits(&self, features: Features) -> u32 {
        vector::register_bits(features)
    }

    fn is_legal(&self, features: Features, opcode: Opcode, first: Type, second: Type) -> bool {
        if first.is_vector() || second.is_vector() {
            return vector::is_legal(features, opcode, first, second);
        }
        let is_whole = |ty| matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64);
        let is_word = |ty| matches!(ty, Type::I32 | Type::I64);
        let is_sse = |ty| matches!(ty, Type::F32 | Type::F64);
        let is_computed = |ty| matches!(ty, Type::F32 | Type::F64 | Type::F80);
        match opcode {
            op::ADD | op::SUB | op::MUL | op::AND | op::OR | op::XOR | op::SELECT => true,
            op::TRUNC | op::ZEXT | op::SEXT | op::ANYEXT | op::ADD_CHAIN | op::SUB_CHAIN => true,
            op::LOAD | op::STORE => is_whole(first) || first.is_float(),
            op::ICMP => is_whole(second),
            op::SHL | op::LSHR | op::ASHR | op::ROTL | op::ROTR => is_whole(first),
            op::SDIV | op::UDIV | op::SREM | op::UREM | op::ATOMIC_RMW | op::CMPXCHG => is_whole(first),
            op::SADD_OVERFLOW | op::UADD_OVERFLOW | op::SSUB_OVERFLOW | op::USUB_OVERFLOW => is_whole(first),
            op::SMUL_OVERFLOW => is_word(first) || first == Type::I16,
            op::UMUL_OVERFLOW | op::SMUL_HIGH | op::UMUL_HIGH | op::SMUL_WIDE | op::UMUL_WIDE => is_word(first),
            op::FSHL | op::FSHR | op::BSWAP | op::CTLZ | op::CTTZ | op::ABS => is_word(first),
            op::CTPOP => is_word(first) && features.contains(POPCNT),
            op::BITCAST => first.bits() <= 64 && first.is_float() != second.is_float(),
            op::FADD | op::FSUB | op::FMUL | op::FDIV | op::FNEG | op::FABS | op::FSQRT => is_computed(first),
            op::FCMP => is_computed(second),
            op::FPEXT | op::FPTRUNC => is_computed(first) && is_computed(second),
            op::SITOFP => is_computed(first) && is_word(second),
            op::FPTOSI => is_word(first) && is_computed(second),
            op::FCOPYSIGN => is_sse(first),
            op::FFLOOR | op::FCEIL | op::FTRUNC | op::FRINT | op::FNEARBYINT | op::FROUNDEVEN => {
                is_sse(first) && features.contains(SSE41)
            }
            op::FMA => is_sse(first) && features.contains(FMA),
            // Branches, calls and the like.
            _ => opcode > op::CMPXCHG,
        }
    }

    fn multiplies_lanes_fast(&self, bits: u32) -> bool {
        bits == 16
    }

    fn expand(&self, builder: &mut Builder, inst: Inst) -> Option<VReg> {
        match builder.function[inst].opcode() {
            op::FPEXT | op::FPTRUNC => {
                let [result, value] = builder.function.vregs_of(inst);
                vector::intrinsics::convert_half(builder, builder.ty(result), value)
            }
            op::SHL => vector::shift_left(builder, inst),
            _ => None,
        }
    }
}
