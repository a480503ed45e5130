//! `select`, by the conditional instructions. Those for integers can also step, invert or negate their second choice.

use llc_machine_ir::{Inst, Operand, Type, VReg, op};

use super::Select;
use crate::opcodes::*;
use crate::registers::XZR;

impl Select<'_, '_> {
    pub(super) fn choose_integer(&mut self, inst: Inst) {
        let [result, truth, if_true, if_false] = self.operands(inst);
        let condition = self.set_flags(truth);
        let (first, (family, second), condition) = match (self.second_choice(if_false), self.second_choice(if_true)) {
            (Some(second), _) => (if_true, second, condition),
            (None, Some(second)) => (if_false, second, condition.inverse()),
            (None, None) => (if_true, (family::CSEL, self.or_zero(if_false)), condition),
        };
        self.compute(family, result, &[self.or_zero(first), second, condition.into()]);
    }

    fn second_choice(&self, value: VReg) -> Option<(Family, Operand)> {
        match self.constant(value) {
            Some(1) => return Some((family::CSINC, XZR.into())),
            Some(-1) => return Some((family::CSINV, XZR.into())),
            _ => {}
        }
        let (opcode @ (op::ADD | op::XOR | op::SUB), def) = self.sole_def(value)? else { return None };
        let [_, left, right] = self.operands(def);
        match (opcode, self.constant(left), self.constant(right)) {
            (op::ADD, _, Some(1)) => Some((family::CSINC, left.into())),
            (op::XOR, _, Some(-1)) => Some((family::CSINV, left.into())),
            (op::SUB, Some(0), _) => Some((family::CSNEG, right.into())),
            _ => None,
        }
    }

    /// For any value in a vector register. A branch chooses between those that fill one.
    pub(super) fn choose_float(&mut self, inst: Inst) {
        let [result, truth, if_true, if_false] = self.operands(inst);
        let [if_true, if_false] = [if_true, if_false].map(|value| self.in_register(value).into());
        let opcode = match self.ty(result) {
            Type::F64 => FCSEL_D,
            ty if ty.bits() <= 32 => FCSEL_S,
            _ => op::CHOOSE,
        };
        let condition = self.set_flags(truth);
        self.define(opcode, result, &[if_true, if_false, condition.into()]);
    }
}
