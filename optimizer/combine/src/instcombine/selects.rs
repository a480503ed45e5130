//! Selects: what their condition tells of their arms, and what their arms have in common.

use llc_ir::{CastOp, Flags, IntPredicate, Operation, Type, Value};
use llc_opt_analysis::simplify::{self, Comparison};

use super::Combiner;

impl Combiner<'_> {
    pub(super) fn select(&mut self, it: Value) -> Option<Value> {
        if let Some(result) = self.apply_rules(it) {
            return Some(result);
        }
        if let Some((is_and, left, right)) = self.as_logic(it) {
            return self.merge_conditions(is_and, left, right, false);
        }
        if let Some(inner) = self.as_not(self.function.operand(it, 0)).filter(|_| !self.is_inverted_logic(it)) {
            self.swap_arms(it);
            return self.with_operand(it, 0, inner);
        }
        self.select_of_truths(it)
            .or_else(|| self.select_of_decided(it))
            .or_else(|| self.select_of_equal(it))
            .or_else(|| self.select_of_like(it))
            .or_else(|| self.select_of_extension(it))
            .or_else(|| self.select_of_select(it))
            .or_else(|| self.select_of_address(it))
            .or_else(|| self.select_of_floats(it))
    }

    /// Whether it is one that `select_of_truths` takes.
    fn is_inverted_logic(&self, it: Value) -> bool {
        let [condition, if_true, if_false] = self.operands(it);
        let is = |arm, truth: bool| self.function.as_int(arm).is_some_and(|number| number.is_zero() != truth);
        self.function.ty(condition) == self.function.ty(it) && (is(if_true, false) || is(if_false, true))
    }

    /// With the opposite condition, these are a conjunction, a disjunction or an extension.
    fn select_of_truths(&mut self, it: Value) -> Option<Value> {
        let ([condition, if_true, if_false], ty) = (self.operands(it), self.function.ty(it));
        let is_extension = self.function.is_zero(if_true)
            && self.function.as_int(if_false).is_some_and(|number| number.is_one() || number.is_all_ones())
            && self.function.ty(condition) == ty.with_element(Type::I1);
        (is_extension || self.is_inverted_logic(it)).then_some(())?;
        let opposite = self.invert_if_free(condition).unwrap_or_else(|| self.build(|builder| builder.not(condition)));
        if is_extension && ty.element() != Type::I1 {
            let op = if self.function.as_int(if_false)?.is_one() { CastOp::ZExt } else { CastOp::SExt };
            return Some(self.make_cast(op, opposite, ty));
        }
        self.swap_arms(it);
        self.with_operand(it, 0, opposite)
    }

    /// An arm that is a `select` whose condition follows from this one.
    fn select_of_decided(&mut self, it: Value) -> Option<Value> {
        let condition = self.function.operand(it, 0);
        let (index, inner) = [1, 2].into_iter().find_map(|index| {
            let arm = Some(self.function.operand(it, index))
                .filter(|&arm| self.function.operation(arm) == Operation::Select)?;
            let truth = simplify::implied(self.view(), condition, index == 1, self.function.operand(arm, 0))?;
            Some((index, self.function.operand(arm, if truth { 1 } else { 2 })))
        })?;
        self.with_operand(it, index, inner)
    }

    /// Where a value equals a number, what is computed from the two alone is a constant.
    fn select_of_equal(&mut self, it: Value) -> Option<Value> {
        let [condition, arm, other] = self.operands(it);
        let Comparison { predicate, left, right } = Comparison::of(self.function, condition)?;
        // Equal pointers may point into different objects, but null points into none.
        if predicate.is_equality()
            && self.function.is_zero(right)
            && ([arm, other] == [left, right] || [arm, other] == [right, left])
        {
            let is_plain = self.function.ty(left).is_pointer() && !self.view().is_null_valid(self.function.ty(left));
            return is_plain.then_some(if predicate == IntPredicate::Eq { other } else { arm });
        }
        (predicate == IntPredicate::Eq && self.function.ty(left).is_integer() && self.function.as_int(right).is_some())
            .then_some(())?;
        matches!(self.function.operation(arm), Operation::Binary(_) | Operation::Cast(_)).then_some(())?;
        let mut operands = self.operand_list(arm);
        *operands.iter_mut().find(|operand| **operand == left)? = right;
        let result =
            self.simplifier().with_operands(arm, &operands).filter(|&result| self.function.is_constant(result))?;
        self.with_operand(it, 1, result)
    }

    /// Two arms that differ in one operand become one instruction on a `select` of that.
    fn select_of_like(&mut self, it: Value) -> Option<Value> {
        let [condition, if_true, if_false] = self.operands(it);
        let operation = self.function.operation(self.sole(if_true)?);
        let is_plain = match operation {
            Operation::Binary(op) => !op.is_division(),
            Operation::Cast(op) => op != CastOp::BitCast,
            Operation::GetElementPtr { .. } => !self.function.ty(it).is_vector(),
            Operation::FNeg | Operation::ICmp(_) => true,
            _ => false,
        };
        (is_plain && operation == self.function.operation(self.sole(if_false)?)).then_some(())?;
        let (mut operands, mut others) = (self.operand_list(if_true), self.operand_list(if_false));
        if matches!(operation, Operation::Binary(op) if op.is_commutative())
            && (operands[0] == others[1] || operands[1] == others[0])
        {
            others.swap(0, 1);
        }
        let index = only_difference(&operands, &others)?;
        let ty = self.function.ty(operands[index]);
        let is_fit =
            ty == self.function.ty(others[index]) && (ty.is_vector() || !self.function.ty(condition).is_vector());
        (is_fit && self.view().operand_may_vary(if_true, index)).then_some(())?;
        // An operation on a choice of two constants would go back into it.
        let constants = operands.iter().chain(&others).filter(|&&operand| self.function.is_constant(operand)).count();
        (constants + 1 < 2 * operands.len()).then_some(())?;
        operands[index] = self.make_select_like(it, operands[index], others[index]);
        Some(self.make(
            operation,
            self.function.flags(if_true) & self.function.flags(if_false),
            self.function.ty(it),
            &operands,
        ))
    }

    /// A choice between an extension and a number that fits is made in the narrow type, if the condition is about that.
    fn select_of_extension(&mut self, it: Value) -> Option<Value> {
        let [condition, if_true, if_false] = self.operands(it);
        let (wide, number) =
            if self.function.is_constant(if_false) { (if_true, if_false) } else { (if_false, if_true) };
        let Operation::Cast(op @ (CastOp::ZExt | CastOp::SExt)) = self.function.operation(self.sole(wide)?) else {
            return None;
        };
        let narrow = self.function.operand(wide, 0);
        let ty = self.function.ty(narrow);
        let is_compared = Comparison::of(self.function, condition).is_some_and(|it| self.function.ty(it.left) == ty);
        (self.function.is_constant(number) && (is_compared || ty.element() == Type::I1)).then_some(())?;
        let other = self.narrowed(number, op, ty)?;
        let choice = if wide == if_true {
            self.make_select_like(it, narrow, other)
        } else {
            self.make_select_like(it, other, narrow)
        };
        Some(self.make_cast(op, choice, self.function.ty(it)))
    }

    /// Two selects with an arm in common are one, on both conditions.
    fn select_of_select(&mut self, it: Value) -> Option<Value> {
        let [condition, if_true, if_false] = self.operands(it);
        let ty = self.function.ty(condition);
        let parts = |arm| {
            let parts: [Value; 3] =
                (self.function.operation(self.sole(arm)?) == Operation::Select).then(|| self.operands(arm))?;
            (self.function.ty(parts[0]) == ty && self.function.ty(it).element() != Type::I1).then_some(parts)
        };
        let (both, arms) = match (parts(if_true), parts(if_false)) {
            (Some([other, first, second]), _) if second == if_false => {
                ([condition, other, self.function.zero(ty)], [first, second])
            }
            (_, Some([other, first, second])) if first == if_true => {
                ([condition, self.function.integer(ty, 1), other], [first, second])
            }
            _ => return None,
        };
        let both = self.make(Operation::Select, Flags::empty(), ty, &both);
        Some(self.make(Operation::Select, Flags::empty(), self.function.ty(it), &[both, arms[0], arms[1]]))
    }

    /// A choice between a pointer and an offset from it is a choice of offsets.
    fn select_of_address(&mut self, it: Value) -> Option<Value> {
        let [_, if_true, if_false] = self.operands(it);
        let is_offset = |arm, base| {
            matches!((self.function.operation(arm), self.function.operands(arm)), (Operation::GetElementPtr { .. }, &[pointer, _]) if pointer == base)
                && self.function.has_one_use(arm)
                && self.function.ty(arm).is_pointer()
        };
        let address =
            if is_offset(if_true, if_false) { if_true } else { is_offset(if_false, if_true).then_some(if_false)? };
        let [base, index] = self.operands(address);
        let zero = self.function.zero(self.function.ty(index));
        let index = if address == if_true {
            self.make_select_like(it, index, zero)
        } else {
            self.make_select_like(it, zero, index)
        };
        Some(self.make(
            self.function.operation(address),
            self.function.flags(address),
            self.function.ty(it),
            &[base, index],
        ))
    }
}

/// The one place at which two lists differ.
pub(super) fn only_difference(first: &[Value], second: &[Value]) -> Option<usize> {
    let mut places = (0..first.len()).filter(|&index| second.get(index) != Some(&first[index]));
    places.next().filter(|_| first.len() == second.len() && places.next().is_none())
}
