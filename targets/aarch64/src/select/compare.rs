//! Sets the flags from a truth value, and branches on one.
//!
//! A compare is emitted again beside each of its users. Compares that are joined by `and` and `or` become a chain of
//! conditional ones, so that one condition always tells the answer.

use llc_ir::{FloatPredicate, IntPredicate};
use llc_machine_ir::{Inst, Opcode, Operand, Type, VReg, op};

use super::{Select, member, number, operand};
use crate::condition::Condition;
use crate::opcodes::*;

/// How many compares a chain may have.
const MAX_CHAIN: u32 = 4;

fn integer_condition(predicate: IntPredicate) -> Condition {
    use Condition::*;
    [Equal, NotEqual, Higher, HigherOrSame, Lower, LowerOrSame, Greater, GreaterOrEqual, Less, LessOrEqual]
        [predicate as usize]
}

/// For the predicates that one compare can tell. An unordered one sets the carry and overflow flags.
fn float_condition(predicate: FloatPredicate) -> Option<Condition> {
    let ordered = |predicate| match predicate {
        FloatPredicate::Oeq => Some(Condition::Equal),
        FloatPredicate::Ogt => Some(Condition::Greater),
        FloatPredicate::Oge => Some(Condition::GreaterOrEqual),
        FloatPredicate::Olt => Some(Condition::Minus),
        FloatPredicate::Ole => Some(Condition::LowerOrSame),
        FloatPredicate::Ord => Some(Condition::NoOverflow),
        _ => None,
    };
    ordered(predicate).or_else(|| ordered(predicate.inverse()).map(Condition::inverse))
}

impl Select<'_, '_> {
    /// Whether a truth value comes from compares, so that it is better made from the flags than from registers.
    pub(super) fn is_compare(&self, value: VReg) -> bool {
        self.ty(value) == Type::I1 && self.is_chain(value, MAX_CHAIN)
    }

    fn is_chain(&self, value: VReg, room: u32) -> bool {
        let value = self.without_negations(value).0;
        matches!(self.def(value), Some((op::ICMP | op::FCMP, _))) || self.last_link(value, room).is_some()
    }

    /// For an `and` or `or` of compares: the chain before its last compare, and that compare.
    fn last_link(&self, value: VReg, room: u32) -> Option<(VReg, Inst)> {
        let (op::AND | op::OR, def) = self.def(value).filter(|_| room > 1 && self.use_count(value) == 1)? else {
            return None;
        };
        let [_, left, right] = self.operands(def);
        let link = |first, last| {
            let (opcode, compare) = self.sole_def(last)?;
            let is_simple = opcode == op::ICMP
                || (opcode == op::FCMP && float_condition(self.function.float_predicate(compare)).is_some());
            (is_simple && self.is_chain(first, room - 1)).then_some((first, compare))
        };
        link(left, right).or_else(|| link(right, left))
    }

    pub(super) fn set_flags(&mut self, value: VReg) -> Condition {
        let (value, is_negated) = self.without_negations(value);
        let condition = match self.def(value) {
            Some((op::ICMP, compare)) => self.compare_integers(compare),
            Some((op::FCMP, compare)) => self.compare_floats(compare),
            Some((opcode, _)) if let Some((first, last)) = self.last_link(value, MAX_CHAIN) => {
                self.compare_further(first, last, opcode == op::AND)
            }
            _ => {
                self.emit(TST_IMM_W, &[value.into(), number(1)]);
                Condition::NotEqual
            }
        };
        if is_negated { condition.inverse() } else { condition }
    }

    /// The last compare runs only if the answer is still open, and else the flags are set to that answer.
    fn compare_further(&mut self, first: VReg, last: Inst, needs_both: bool) -> Condition {
        let [_, left, right] = self.operands(last);
        let (opcode, operands, condition) = if self.function[last].opcode() == op::FCMP {
            let condition = float_condition(self.function.float_predicate(last)).expect("it is a link");
            (member(family::FCCMP, self.ty(left)), [left.into(), right.into()], condition)
        } else {
            let predicate = self.function.int_predicate(last);
            let [left, right] = [left, right].map(|value| self.widened(value, predicate.is_signed()));
            let (family, right) = match self.constant(right) {
                Some(small @ 0..32) => (family::CCMP_IMM, number(small)),
                Some(small @ -31..0) => (family::CCMN_IMM, number(-small)),
                _ => (family::CCMP, right.into()),
            };
            (member(family, self.ty(left)), [left.into(), right], integer_condition(predicate))
        };
        let so_far = self.set_flags(first);
        let (is_open, answer) = if needs_both { (so_far, condition.inverse()) } else { (so_far.inverse(), condition) };
        self.emit(opcode, &[operands[0], operands[1], answer.satisfying_flags(), is_open.into()]);
        condition
    }

    fn compare_integers(&mut self, compare: Inst) -> Condition {
        let ([_, mut left, mut right], mut predicate) = (self.operands(compare), self.function.int_predicate(compare));
        let ty = self.ty(left);
        if predicate.is_equality()
            && self.constant(right) == Some(0)
            && let Some([value, mask]) =
                self.sole_inputs(left, op::AND).filter(|&[_, mask]| ty.bits() >= 32 || self.is_leaf(mask))
        {
            let mask = self.widened(mask, false);
            self.with_last(operand::TST, self.ty(mask), &[value.into()], mask);
            return integer_condition(predicate);
        }
        [left, right] = [left, right].map(|value| self.widened(value, predicate.is_signed()));
        if self.prefers_swap(operand::CMP, left, right) {
            (predicate, left, right) = (predicate.swapped(), right, left);
        }
        (predicate, right) = self.with_encodable_bound(predicate, right);
        self.with_last(operand::CMP, self.ty(left), &[left.into()], right);
        integer_condition(predicate)
    }

    /// `x > 4095` is also `x >= 4096`, and only one of the two numbers may fit.
    fn with_encodable_bound(&mut self, predicate: IntPredicate, bound: VReg) -> (IntPredicate, VReg) {
        use IntPredicate::*;
        let (ty, fits) = (self.ty(bound), |number| takes_number(CMP_IMM_X, 1, number));
        let neighbour = self.constant(bound).filter(|&it| !fits(it)).and_then(|number| match predicate {
            Ugt => Some((Uge, number.checked_add(1)?)),
            Sgt => Some((Sge, number.checked_add(1)?)),
            Ult => Some((Ule, number.checked_sub(1)?)),
            Slt => Some((Sle, number.checked_sub(1)?)),
            _ => None,
        });
        match neighbour.filter(|&(_, number)| fits(number)) {
            Some((predicate, number)) => (predicate, self.new_constant(ty, number)),
            None => (predicate, bound),
        }
    }

    fn compare_floats(&mut self, compare: Inst) -> Condition {
        let ([_, left, right], predicate) = (self.operands(compare), self.function.float_predicate(compare));
        let ty = self.ty(left);
        match self.constant(right) {
            Some(0) => self.emit(member(family::FCMP_ZERO, ty), &[left.into()]),
            _ => self.emit(member(family::FCMP, ty), &[left.into(), right.into()]),
        };
        float_condition(predicate).unwrap_or_else(|| {
            // Makes unordered operands look equal.
            let (flags, if_ordered) = (Condition::Equal.satisfying_flags(), Condition::NoOverflow.into());
            self.emit(member(family::FCCMP, ty), &[left.into(), right.into(), flags, if_ordered]);
            if predicate == FloatPredicate::One { Condition::NotEqual } else { Condition::Equal }
        })
    }

    /// A compare, or logic on compares, whose result is wanted in a register.
    pub(super) fn truth_value(&mut self, inst: Inst) {
        let result = self.function.vreg(inst, 0);
        let condition = self.set_flags(result);
        self.define(CSET_W, result, &[condition.into()]);
    }

    pub(super) fn branch(&mut self, branch: Inst) {
        let (value, target) = (self.function.vreg(branch, 0), self.function.operands(branch)[1]);
        let (plain, is_negated) = self.without_negations(value);
        let Some((tested, bit, is_taken_if_set)) = self.tested_without_flags(plain) else {
            let condition = self.set_flags(value);
            self.emit(B_IF, &[condition.into(), target]);
            return;
        };
        let pick = |if_clear: Opcode, if_set| if is_taken_if_set == is_negated { if_clear } else { if_set };
        match bit {
            Some(bit @ ..32) => self.emit(pick(TBZ_W, TBNZ_W), &[tested.into(), number(bit), target]),
            Some(bit) => self.emit(pick(TBZ_X, TBNZ_X), &[tested.into(), number(bit), target]),
            None => {
                let tested = self.widened(tested, false);
                let opcode = if self.ty(tested) == Type::I32 { pick(CBZ_W, CBNZ_W) } else { pick(CBZ_X, CBNZ_X) };
                self.emit(opcode, &[Operand::from(tested), target])
            }
        };
    }

    /// For a truth value that says whether one bit, or any, of a register is set: that register and bit, and the answer if so.
    fn tested_without_flags(&self, truth: VReg) -> Option<(VReg, Option<u32>, bool)> {
        let Some((op::ICMP, compare)) = self.def(truth) else {
            return (!self.is_compare(truth)).then_some((truth, Some(0), true));
        };
        let ([_, value, right], predicate) = (self.operands(compare), self.function.int_predicate(compare));
        let (sign, is_if_set) = (self.ty(value).bits() - 1, predicate == IntPredicate::Ne);
        match (predicate, self.constant(right)?) {
            (IntPredicate::Slt, 0) => Some((value, Some(sign), true)),
            (IntPredicate::Sgt, -1) | (IntPredicate::Sge, 0) => Some((value, Some(sign), false)),
            (IntPredicate::Eq | IntPredicate::Ne, 0) => match self.sole_inputs(value, op::AND) {
                Some([whole, mask]) => self
                    .unsigned_constant(mask)
                    .filter(|it| it.is_power_of_two())
                    .map(|it| (whole, Some(it.ilog2()), is_if_set)),
                None => Some((value, None, is_if_set)),
            },
            _ => None,
        }
    }
}
