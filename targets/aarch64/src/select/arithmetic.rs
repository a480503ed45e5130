//! Sums, differences and bitwise logic.

use llc_machine_ir::{Inst, Operand, Type, VReg, op};

use super::operand::{self, Forms};
use super::{Select, member, number};
use crate::condition::Condition;
use crate::opcodes::*;
use crate::registers::XZR;

impl Select<'_, '_> {
    pub(super) fn add_or_subtract(&mut self, inst: Inst) {
        let [result, left, right] = self.operands(inst);
        let subtracts = self.function[inst].opcode() == op::SUB;
        let mut fuse = |addend, other| {
            self.multiply_add(result, addend, other, subtracts)
                .or_else(|| self.add_truth(result, addend, other, subtracts))
        };
        if fuse(left, right).or_else(|| if subtracts { None } else { fuse(right, left) }).is_some() {
            return;
        }
        match subtracts {
            true if self.constant(left) == Some(0) => self.without_first(operand::SUB, family::NEG, result, right),
            true => self.with_last(operand::SUB, self.ty(result), &[Operand::def(result), left.into()], right),
            false => self.commutative(operand::ADD, result, left, right),
        }
    }

    /// An operation on the zero register, which its extended and immediate forms do not take.
    fn without_first(&mut self, forms: Forms, plain: Family, result: VReg, value: VReg) {
        if matches!(self.sole_def(value), Some((op::SHL | op::LSHR | op::ASHR, _))) {
            self.with_last(
                Forms { extended: None, ..forms },
                self.ty(result),
                &[Operand::def(result), XZR.into()],
                value,
            );
        } else {
            self.compute(plain, result, &[value.into()]);
        }
    }

    /// Counts up by a compare's result.
    fn add_truth(&mut self, result: VReg, addend: VReg, step: VReg, subtracts: bool) -> Option<Inst> {
        let [truth] = self.sole_inputs(step, if subtracts { op::SEXT } else { op::ZEXT })?;
        let condition = self.is_compare(truth).then(|| self.set_flags(truth))?;
        Some(self.compute(family::CINC, result, &[addend.into(), condition.into()]))
    }

    pub(super) fn logic(&mut self, inst: Inst) {
        let ([result, left, right], opcode) = (self.operands(inst), self.function[inst].opcode());
        let ty = self.ty(result);
        let (forms, with_complement) = match opcode {
            _ if ty == Type::I1 && self.is_compare(result) => return self.truth_value(inst),
            op::AND if self.mask(result, left, right).is_some() => return,
            op::OR
                if self
                    .join_fields(result, left, right)
                    .or_else(|| self.join_fields(result, right, left))
                    .is_some() =>
            {
                return;
            }
            op::XOR if self.constant(right) == Some(-1) => {
                return self.without_first(operand::ORN, family::MVN, result, left);
            }
            op::AND => (operand::AND, operand::BIC),
            op::OR if self.adds(inst) && self.constant(right).is_some() => {
                return self.commutative(operand::ADD, result, left, right);
            }
            op::OR => (operand::ORR, operand::ORN),
            _ => (operand::EOR, operand::EON),
        };
        let complemented = |value, other| self.sole_complement(other).map(|inner| (value, inner));
        match complemented(left, right).or_else(|| complemented(right, left)) {
            Some((value, inner)) => {
                self.with_last(with_complement, ty, &[Operand::def(result), VReg::into(value)], inner)
            }
            None => self.commutative(forms, result, left, right),
        }
    }

    /// The operations that also tell whether they overflowed. A negative number would turn one into the other, with the
    /// same flags.
    pub(super) fn checked(&mut self, inst: Inst) {
        let [result, overflowed, left, right] = self.operands(inst);
        let (forms, condition) = match self.function[inst].opcode() {
            op::SADD_OVERFLOW => (operand::ADDS, Condition::Overflow),
            op::UADD_OVERFLOW => (operand::ADDS, Condition::HigherOrSame),
            op::SSUB_OVERFLOW => (operand::SUBS, Condition::Overflow),
            _ => (operand::SUBS, Condition::Lower),
        };
        self.with_last(forms, self.ty(result), &[Operand::def(result), left.into()], right);
        if self.is_read(overflowed) {
            self.compute(family::CSET, overflowed, &[condition.into()]);
        }
    }

    pub(super) fn chain(&mut self, inst: Inst) {
        let count = self.function.operands(inst).len() / 3;
        let (first, middle, last) = match self.function[inst].opcode() {
            op::ADD_CHAIN => (operand::ADDS, ADCS_X, ADC_X),
            _ => (operand::SUBS, SBCS_X, SBC_X),
        };
        for word in 0..count {
            let [result, left, right] = self.chain_link(inst, word);
            if word == 0 {
                self.with_last(first, Type::I64, &[Operand::def(result), left.into()], right);
            } else {
                let sources = [left, right].map(|value| self.or_zero(value));
                self.define(if word + 1 == count { last } else { middle }, result, &sources);
            }
        }
    }

    pub(super) fn absolute(&mut self, inst: Inst) {
        let [result, value] = self.operands(inst);
        let compare = member(family::CMP_IMM, self.ty(value));
        self.emit(compare, &[value.into(), number(0)]);
        self.compute(family::CNEG, result, &[value.into(), Condition::Minus.into()]);
    }
}
