//! `select`: by conditional moves for integers, by masks for floats that a compare of floats chooses, else by a branch.

use llc_ir::FloatPredicate;
use llc_machine_ir::{Inst, Operand, Type, VReg, op};

use super::Select;
use super::compare::Test;
use super::sizes::by_width;
use crate::condition::Condition;
use crate::opcodes::*;

impl Select<'_, '_> {
    pub(super) fn conditional_move(&mut self, result: VReg, condition: Condition, if_true: VReg, if_false: VReg) {
        let opcode = by_width(self.ty(result), CMOVCC_R32_R32, CMOVCC_R64_R64);
        self.define(opcode, result, &[if_false.into(), if_true.into(), condition.into()]);
    }

    pub(super) fn choose_integer(&mut self, inst: Inst) {
        let [result, condition, if_true, if_false] = self.operands(inst);
        // Before the compare, a zero can be made by `xor`.
        let [if_true, if_false] = [if_true, if_false].map(|value| self.in_register(value));
        let (first, second, chosen, otherwise) = match self.set_flags(condition) {
            Test::One(condition) => return self.conditional_move(result, condition, if_true, if_false),
            Test::Either(one, other) => (one, other, if_true, if_false),
            Test::Both(one, other) => (one.inverse(), other.inverse(), if_false, if_true),
        };
        let so_far = self.selector.new_register(self.ty(result));
        self.conditional_move(so_far, first, chosen, otherwise);
        self.conditional_move(result, second, chosen, so_far);
    }

    pub(super) fn choose_float(&mut self, inst: Inst) {
        let [result, condition, if_true, if_false] = self.operands(inst);
        let ty = self.ty(result);
        let compare = self
            .def(condition)
            .filter(|&(opcode, def)| opcode == op::FCMP && self.ty(self.function.vreg(def, 1)) == ty);
        let without_branch = compare.and_then(|(_, compare)| {
            self.choose_extreme(result, compare, if_true, if_false)
                .or_else(|| self.blend(result, compare, if_true, if_false))
        });
        if without_branch.is_none() {
            self.choose_by_branch(inst);
        }
    }

    /// `minsd a, b` is exactly `a < b ? a : b`, whatever the operands.
    fn choose_extreme(&mut self, result: VReg, compare: Inst, if_true: VReg, if_false: VReg) -> Option<Inst> {
        let ([_, left, right], mut predicate) = (self.operands(compare), self.function.float_predicate(compare));
        let (mut first, mut second) = (if_true, if_false);
        if matches!(predicate, FloatPredicate::Uge | FloatPredicate::Ule) {
            (predicate, first, second) = (predicate.inverse(), second, first);
        }
        if self.is_same(left, second) && self.is_same(right, first) {
            predicate = predicate.swapped();
        } else if !self.is_same(left, first) || !self.is_same(right, second) {
            return None;
        }
        let opcode = match predicate {
            FloatPredicate::Olt => by_width(self.ty(result), MINSS_X_X, MINSD_X_X),
            FloatPredicate::Ogt => by_width(self.ty(result), MAXSS_X_X, MAXSD_X_X),
            _ => return None,
        };
        Some(self.define(opcode, result, &[first.into(), second.into()]))
    }

    fn blend(&mut self, result: VReg, compare: Inst, if_true: VReg, if_false: VReg) -> Option<Inst> {
        use FloatPredicate::*;
        /// In the order of their immediates.
        const ENCODED: [FloatPredicate; 8] = [Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord];
        let ([_, left, right], predicate) = (self.operands(compare), self.function.float_predicate(compare));
        let code = |predicate| ENCODED.iter().position(|&known| known == predicate).map(|it| Operand::Imm(it as i64));
        let in_order = code(predicate).map(|code| [left.into(), right.into(), code]);
        let operands = in_order.or_else(|| code(predicate.swapped()).map(|code| [right.into(), left.into(), code]))?;
        let ty = self.ty(result);
        let mask = self.value(by_width(ty, CMPSS_X_X_I, CMPSD_X_X_I), ty, &operands);
        let masked = |opcode, value: VReg| (opcode, [Operand::from(mask), value.into()]);
        let (opcode, sources) = match (self.constant(if_true), self.constant(if_false)) {
            (_, Some(0)) => masked(ANDPS_X_X, if_true),
            (Some(0), _) => masked(ANDNPS_X_X, if_false),
            _ => {
                let halves = [masked(ANDPS_X_X, if_true), masked(ANDNPS_X_X, if_false)];
                (ORPS_X_X, halves.map(|(opcode, sources)| self.value(opcode, ty, &sources).into()))
            }
        };
        Some(self.define(opcode, result, &sources))
    }

    /// For a value of any class.
    pub(super) fn choose_by_branch(&mut self, inst: Inst) {
        let [result, condition, if_true, if_false] = self.operands(inst);
        let [if_true, if_false] = [if_true, if_false].map(|value| self.in_register(value));
        let condition = self.single_condition(condition, |_| true);
        self.define(op::CHOOSE, result, &[if_true.into(), if_false.into(), condition.into()]);
    }

    /// Sets the flags so that one condition, which `is_usable` accepts, tells a truth value.
    pub(super) fn single_condition(&mut self, truth: VReg, is_usable: fn(Condition) -> bool) -> Condition {
        match self.set_flags(truth) {
            Test::One(condition) if is_usable(condition) => condition,
            test => {
                let byte = self.new_register(Type::I8);
                self.read_test(byte, test);
                self.emit(TEST_R8_R8, &[byte.into(), byte.into()]);
                Condition::NotEqual
            }
        }
    }
}
