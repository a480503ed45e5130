//! Sets the flags from a truth value.
//!
//! A compare is emitted again beside each of its users, so that the flags live only a moment and no `i1` has to be kept.
//! The flags peephole removes the repeats that turn out to be next to each other.

use llc_ir::{FloatPredicate, IntPredicate};
use llc_isel::bits::low_mask;
use llc_machine_ir::{Inst, Operand, Type, VReg, op};

use super::Select;
use super::sizes::{self, by_width};
use crate::condition::Condition;
use crate::opcodes::*;

/// What the flags must show for a truth value to be true.
#[derive(Clone, Copy)]
pub(super) enum Test {
    One(Condition),
    Both(Condition, Condition),
    Either(Condition, Condition),
}

impl Test {
    pub fn inverse(self) -> Test {
        match self {
            Test::One(condition) => Test::One(condition.inverse()),
            Test::Both(one, other) => Test::Either(one.inverse(), other.inverse()),
            Test::Either(one, other) => Test::Both(one.inverse(), other.inverse()),
        }
    }
}

fn condition_for(predicate: IntPredicate) -> Condition {
    match predicate {
        IntPredicate::Eq => Condition::Equal,
        IntPredicate::Ne => Condition::NotEqual,
        IntPredicate::Ugt => Condition::Above,
        IntPredicate::Uge => Condition::AboveOrEqual,
        IntPredicate::Ult => Condition::Below,
        IntPredicate::Ule => Condition::BelowOrEqual,
        IntPredicate::Sgt => Condition::Greater,
        IntPredicate::Sge => Condition::GreaterOrEqual,
        IntPredicate::Slt => Condition::Less,
        IntPredicate::Sle => Condition::LessOrEqual,
    }
}

/// The condition after `test x, x` that is `x predicate constant`.
fn condition_on_zero(predicate: IntPredicate, constant: i64) -> Option<Condition> {
    use IntPredicate::*;
    Some(match (predicate, constant) {
        (Eq | Ule, 0) | (Ult, 1) => Condition::Equal,
        (Ne | Ugt, 0) | (Uge, 1) => Condition::NotEqual,
        (Slt, 0) | (Sle, -1) => Condition::Sign,
        (Sge, 0) | (Sgt, -1) => Condition::NoSign,
        (Sle, 0) | (Slt, 1) => Condition::LessOrEqual,
        (Sgt, 0) | (Sge, 1) => Condition::Greater,
        _ => return None,
    })
}

impl Select<'_, '_> {
    pub(super) fn set_flags(&mut self, condition: VReg) -> Test {
        let (condition, is_negated) = self.without_negations(condition);
        let test = match self.def(condition) {
            Some((op::ICMP, compare)) => Test::One(self.compare_integers(compare)),
            Some((op::FCMP, compare)) => self.compare_floats(compare),
            Some((op::TRUNC, truncation)) if self.use_count(condition) == 1 => {
                Test::One(self.test_mask(self.function.vreg(truncation, 1), 1))
            }
            _ => {
                self.emit(TEST_R8_I, &[condition.into(), Operand::Imm(1)]);
                Test::One(Condition::NotEqual)
            }
        };
        if is_negated { test.inverse() } else { test }
    }

    /// Leaves a truth value in the carry flag, if one compare can. Tells whether the flag is then set for true.
    pub(super) fn set_carry(&mut self, condition: VReg) -> Option<bool> {
        let (condition, is_negated) = self.without_negations(condition);
        let (op::ICMP, compare) = self.def(condition).filter(|_| self.ty(condition) == Type::I1)? else { return None };
        let ([_, left, right], predicate) = (self.operands(compare), self.function.int_predicate(compare));
        let (ty, constant) = (self.ty(left), self.constant(right));
        let (left, right, is_set_if_true) = match (predicate, constant) {
            (IntPredicate::Ult | IntPredicate::Uge, _) => (left, right, predicate == IntPredicate::Ult),
            (IntPredicate::Ugt | IntPredicate::Ule, None) => (right, left, predicate == IntPredicate::Ugt),
            (IntPredicate::Ugt, Some(constant)) if constant != -1 => {
                (left, self.new_constant(ty, constant.wrapping_add(1)), false)
            }
            (IntPredicate::Eq | IntPredicate::Ne, Some(0)) => {
                (left, self.new_constant(ty, 1), predicate == IntPredicate::Eq)
            }
            _ => return None,
        };
        let (opcode, right) = self.form_for(sizes::CMP.exact(ty), right);
        self.emit(opcode, &[left.into(), right]);
        Some(is_set_if_true != is_negated)
    }

    fn compare_integers(&mut self, compare: Inst) -> Condition {
        let ([result, mut left, mut right], predicate) = (self.operands(compare), self.function.int_predicate(compare));
        // What the compare alone reads may be folded only if this is its only user.
        let is_only = self.use_count(result) == 1;
        if let Some(condition) =
            self.constant(right).filter(|_| is_only).and_then(|it| self.count_in_memory(left, predicate, it))
        {
            return condition;
        }
        if let Some(condition) = self.constant(right).and_then(|constant| condition_on_zero(predicate, constant)) {
            return self.compare_with_zero(left, condition, is_only);
        }
        // An immediate of 16 bits stalls the decoder of many processors, unless it is all the instruction has to wait for.
        let is_long = self.ty(left) == Type::I16 && self.constant(right).is_some_and(|it| i8::try_from(it).is_err());
        if is_long && self.sole_load(left).is_none() && !self.function.optimizes_for_size() {
            [left, right] = [left, right].map(|value| self.widened(value, predicate.is_signed()));
        }
        let (opcode, right) = self.form_for(sizes::CMP.exact(self.ty(left)), right);
        self.emit(opcode, &[left.into(), right]);
        condition_for(predicate)
    }

    /// For a counter in memory that is stepped and then tested, as a reference count is: the step sets the flags.
    fn count_in_memory(&mut self, tested: VReg, predicate: IntPredicate, bound: i64) -> Option<Condition> {
        let store = self.latest_store().filter(|_| self.use_count(tested) == 2)?;
        let new = self.function.vreg(store, 0);
        let [old, step] = self.inputs(new, op::ADD).filter(|_| self.ty(new).is_integer())?;
        let (step, load) = (self.immediate(step)?, self.plain_load(old)?);
        let condition = match (tested == new, tested == old) {
            (true, _) if self.use_count(old) == 1 => {
                condition_on_zero(predicate, bound).filter(|it| !it.reads_overflow())?
            }
            (_, true) if self.use_count(new) == 1 => condition_for(predicate).with_bound(bound, -step.as_imm()?)?,
            _ => return None,
        };
        if !self.is_same_place(load, store)
            || !self.may_move_here(load, Some(store))
            || !self.may_move_here(store, None)
        {
            return None;
        }
        self.store_with(sizes::ADD.exact(self.ty(new)).immediate_form()?.store_form()?, step, store);
        self.discard(store);
        Some(condition)
    }

    fn compare_with_zero(&mut self, value: VReg, condition: Condition, is_only: bool) -> Condition {
        let test = sizes::TEST.exact(self.ty(value));
        let Some([left, right]) = self.sole_inputs(value, op::AND).filter(|_| is_only) else {
            self.emit(test, &[value.into(), value.into()]);
            return condition;
        };
        if let Condition::Equal | Condition::NotEqual = condition
            && let Some(any_set) = self.test_bits(left, right)
        {
            return if condition == Condition::NotEqual { any_set } else { any_set.inverse() };
        }
        let (opcode, right) = self.form_for(test, right);
        self.emit(opcode, &[left.into(), right]);
        condition
    }

    /// The condition that `left & right` is not zero, where there is a better way than a `test` of their width.
    fn test_bits(&mut self, left: VReg, right: VReg) -> Option<Condition> {
        if let Some(mask) = self.unsigned_constant(right) {
            return Some(self.test_mask(left, mask));
        }
        let with_bit = |value, other| self.single_bit(other).map(|bit| (value, bit));
        let (value, bit) = with_bit(left, right).or_else(|| with_bit(right, left))?;
        Some(self.test_bit(value, bit))
    }

    fn test_bit(&mut self, value: VReg, bit: VReg) -> Condition {
        let ty = self.ty(value);
        let bit = self.shift_amount(bit, ty.bits().max(32));
        self.emit(by_width(ty, BT_R32_R32, BT_R64_R64), &[value.into(), bit.into()]);
        Condition::Below
    }

    /// The condition that any bit of `mask` is set in `value`.
    fn test_mask(&mut self, mut value: VReg, mut mask: u64) -> Condition {
        if let Some([wider]) = self.sole_inputs(value, op::TRUNC) {
            value = wider;
        }
        if let Some([whole, amount]) = self.sole_inputs(value, op::LSHR) {
            match self.unsigned_constant(amount) {
                None if mask == 1 => return self.test_bit(whole, amount),
                Some(amount @ ..64) => (value, mask) = (whole, (mask << amount) & low_mask(self.ty(whole).bits())),
                _ => {}
            }
        }
        let byte = (mask.trailing_zeros() / 8).min(7);
        if let Some(load) = self.movable_load(value).filter(|_| mask != 0 && mask >> (8 * byte) <= 0xff) {
            let address = self.displaced_operand(load, self.function.vreg(load, 1), byte as u8);
            let test = self.access(load, TEST_M8_I, (&[], address, &[Operand::Imm((mask >> (8 * byte)) as i64)]));
            self.narrow_access(test, byte as u8);
            return Condition::NotEqual;
        }
        let (opcode, operand) = match mask {
            ..=0xff => (TEST_R8_I, Operand::Imm(mask as i64)),
            0x100..=0xffff_ffff => (TEST_R32_I, Operand::Imm((mask as i32).into())),
            _ if mask.is_power_of_two() => (BT_R64_I, Operand::Imm(mask.ilog2().into())),
            _ => {
                let mask = self.new_constant(Type::I64, mask as i64);
                self.form_for(TEST_R64_R64, mask)
            }
        };
        self.emit(opcode, &[value.into(), operand]);
        if opcode == BT_R64_I { Condition::Below } else { Condition::NotEqual }
    }

    /// An unordered compare sets the carry, zero and parity flags all at once.
    fn compare_floats(&mut self, compare: Inst) -> Test {
        use FloatPredicate::*;
        let [_, mut left, mut right] = self.operands(compare);
        let mut predicate = self.function.float_predicate(compare);
        if matches!(predicate, Olt | Ole | Ugt | Uge) {
            (predicate, left, right) = (predicate.swapped(), right, left);
        }
        if matches!(predicate, Ord | Uno) && self.constant(right) == Some(0) {
            right = left;
        }
        let ty = self.ty(left);
        self.emit(
            if ty == Type::F80 { FP_COMPARE } else { by_width(ty, UCOMISS_X_X, UCOMISD_X_X) },
            &[left.into(), right.into()],
        );
        match predicate {
            Oeq => Test::Both(Condition::Equal, Condition::NoParity),
            Une => Test::Either(Condition::NotEqual, Condition::Parity),
            Ogt => Test::One(Condition::Above),
            Oge => Test::One(Condition::AboveOrEqual),
            Ult => Test::One(Condition::Below),
            Ule => Test::One(Condition::BelowOrEqual),
            One => Test::One(Condition::NotEqual),
            Ueq => Test::One(Condition::Equal),
            Ord => Test::One(Condition::NoParity),
            Uno => Test::One(Condition::Parity),
            _ => unreachable!("the predicate has been swapped or folded"),
        }
    }

    /// A compare, perhaps negated, whose result is wanted in a register.
    pub(super) fn truth_value(&mut self, inst: Inst) {
        let result = self.function.vreg(inst, 0);
        let test = self.set_flags(result);
        self.read_test(result, test);
    }

    /// Makes the low byte of `result` one or zero.
    pub(super) fn read_test(&mut self, result: VReg, test: Test) {
        let (combine, conditions) = match test {
            Test::One(condition) => {
                self.define(SETCC_R8, result, &[condition.into()]);
                return;
            }
            Test::Both(one, other) => (AND_R8_R8, [one, other]),
            Test::Either(one, other) => (OR_R8_R8, [one, other]),
        };
        let bytes = conditions.map(|condition| self.value(SETCC_R8, Type::I8, &[condition.into()]).into());
        self.define(combine, result, &bytes);
    }
}
