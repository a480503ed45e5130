//! Which generic vector instructions are legal, and the family of each of the regular ones.

use llc_machine_ir::{Opcode, Type, op};

use crate::opcodes::{Family, Shape, family};
use crate::select::float::ARITHMETIC;

/// The instruction for an operation whose operands and result all have one shape.
pub(super) fn instruction(opcode: Opcode, ty: Type) -> Option<Opcode> {
    let family = match opcode {
        op::ADD => family::ADD,
        op::SUB => family::SUB,
        op::MUL => family::MUL,
        op::SMIN => family::SMIN,
        op::SMAX => family::SMAX,
        op::UMIN => family::UMIN,
        op::UMAX => family::UMAX,
        op::SADD_SAT => family::SQADD,
        op::UADD_SAT => family::UQADD,
        op::SSUB_SAT => family::SQSUB,
        op::USUB_SAT => family::UQSUB,
        op::UAVERAGE => family::URHADD,
        op::ABS => family::ABS,
        op::CTLZ => family::CLZ,
        op::SITOFP => family::SCVTF,
        op::UITOFP => family::UCVTF,
        op::FPTOSI | op::FPTOSI_SAT => family::FCVTZS,
        op::FPTOUI | op::FPTOUI_SAT => family::FCVTZU,
        _ => ARITHMETIC.iter().find(|row| row.0 == opcode)?.1,
    };
    family.of(Shape::of_lanes(ty.lanes(), ty.element_bits())?)
}

/// For an instruction whose first or second operand is a vector.
pub fn is_legal(opcode: Opcode, first: Type, second: Type) -> bool {
    let (to, from) = (first.element_bits(), second.element_bits());
    match opcode {
        op::LOAD | op::STORE | op::BUILD_VECTOR | op::EXTRACT_ELEMENT | op::INSERT_ELEMENT | op::BITCAST => true,
        op::AND | op::OR | op::XOR | op::MUL | op::SHL | op::LSHR | op::ASHR | op::CTPOP | op::BITREVERSE => true,
        op::MASK_EQ | op::MASK_SGT | op::MASK_UGT | op::FCMP_MASK | op::BLEND | op::SIGN_BITS => true,
        op::SHL_UNIFORM | op::LSHR_UNIFORM | op::ASHR_UNIFORM | op::FMA | op::CONVERT_FP16 | op::INTRINSIC => true,
        op::PACK | op::PACK_SIGNED | op::PACK_UNSIGNED => true,
        op::SHUFFLE => first == second,
        op::SMUL_HIGH | op::UMUL_HIGH | op::CTTZ => to < 64,
        op::ZEXT_PART | op::SEXT_PART => to == 2 * from,
        op::CONVERT_LOW => first.element().is_float() && second.element().is_float(),
        _ => to == from && instruction(opcode, first).is_some(),
    }
}

/// The instructions that load and store records of two to four fields.
pub(super) const LOAD_RECORDS: [Family; 3] = [family::LD2, family::LD3, family::LD4];
pub(super) const STORE_RECORDS: [Family; 3] = [family::ST2, family::ST3, family::ST4];

pub fn interleaved_access(access: Opcode, field: Type, fields: u32) -> Option<Opcode> {
    let families = if access == op::LOAD { LOAD_RECORDS } else { STORE_RECORDS };
    families.get(fields.checked_sub(2)? as usize)?.of(Shape::of_lanes(field.lanes(), field.element_bits())?)
}
