//! Scalar floats. Those of 128 bits are only moved.

use llc_ir::Result;
use llc_machine_ir::{Inst, Opcode, Operand, Type, VReg, op};
use smallvec::SmallVec;

use super::memory::loads;
use super::{Select, member};
use crate::opcodes::*;

/// The operations whose result has the type of their operands, for scalars and vectors alike.
pub const ARITHMETIC: [(Opcode, Family); 18] = [
    (op::FADD, family::FADD),
    (op::FMUL, family::FMUL),
    (op::FSUB, family::FSUB),
    (op::FDIV, family::FDIV),
    (op::FNEG, family::FNEG),
    (op::FABS, family::FABS),
    (op::FSQRT, family::FSQRT),
    (op::FMINNUM, family::FMINNM),
    (op::FMAXNUM, family::FMAXNM),
    (op::FMINIMUM, family::FMIN),
    (op::FMAXIMUM, family::FMAX),
    (op::FFLOOR, family::FRINTM),
    (op::FCEIL, family::FRINTP),
    (op::FTRUNC, family::FRINTZ),
    (op::FRINT, family::FRINTX),
    (op::FNEARBYINT, family::FRINTI),
    (op::FROUND, family::FRINTA),
    (op::FROUNDEVEN, family::FRINTN),
];

impl Select<'_, '_> {
    pub(super) fn float_instruction(&mut self, inst: Inst) -> Result<()> {
        match self.function[inst].opcode() {
            op::LOAD => self.load(inst),
            op::STORE => self.store(inst),
            op::FCMP => self.truth_value(inst),
            op::SELECT => self.choose_float(inst),
            op::BITCAST => self.move_between_banks(inst),
            op::FMA => self.fused_multiply_add(inst),
            opcode if (op::FPEXT..=op::UITOFP).contains(&opcode) => self.convert(inst),
            opcode => {
                let (_, family) =
                    ARITHMETIC.iter().find(|row| row.0 == opcode).ok_or_else(|| self.cannot_select(inst))?;
                let sources: SmallVec<[Operand; 2]> = self.function.operands(inst)[1..].into();
                self.compute(*family, self.function.vreg(inst, 0), &sources);
            }
        }
        Ok(())
    }

    /// The conversions to integers saturate by themselves.
    fn convert(&mut self, inst: Inst) {
        let [result, value] = self.operands(inst);
        let (to, from) = (self.ty(result), self.ty(value));
        let by_width = |ty: Type, narrow, wide| if ty.bits() <= 32 { narrow } else { wide };
        let opcode = match self.function[inst].opcode() {
            op::FPTOSI | op::FPTOSI_SAT => member(by_width(to, family::FCVTZS_TO_W, family::FCVTZS_TO_X), from),
            op::FPTOUI | op::FPTOUI_SAT => member(by_width(to, family::FCVTZU_TO_W, family::FCVTZU_TO_X), from),
            op::SITOFP => member(by_width(from, family::SCVTF_FROM_W, family::SCVTF_FROM_X), to),
            op::UITOFP => member(by_width(from, family::UCVTF_FROM_W, family::UCVTF_FROM_X), to),
            _ if to == Type::F16 => member(family::FCVT_TO_H, from),
            _ => member(by_width(to, family::FCVT_TO_S, family::FCVT_TO_D), from),
        };
        self.define(opcode, result, &[value.into()]);
    }

    fn move_between_banks(&mut self, inst: Inst) {
        let [result, value] = self.operands(inst);
        let ty = self.ty(result);
        if let Some(load) = self.sole_load(value) {
            return self.replace_load(loads(ty), result, load, 0);
        }
        if let Some(float) = self.float_with_bits(value) {
            return self.copy(result, float);
        }
        let family = if ty.is_float() { family::FMOV_FROM_GENERAL } else { family::FMOV_TO_GENERAL };
        self.define(member(family, if ty.bits() == 64 { Type::F64 } else { Type::F32 }), result, &[value.into()]);
    }

    fn fused_multiply_add(&mut self, inst: Inst) {
        let (result, sources, [negates_product, negates_addend]): (VReg, _, _) = self.signed_terms(inst);
        let families = [[family::FMADD, family::FNMSUB], [family::FMSUB, family::FNMADD]];
        self.compute(families[usize::from(negates_product)][usize::from(negates_addend)], result, &sources);
    }
}
