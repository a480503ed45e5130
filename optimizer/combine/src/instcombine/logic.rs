//! Conjunctions and disjunctions of compares, as `and` and `or` or as selects.

use llc_ir::{BinaryOp, Flags, FloatPredicate, IntPredicate, Operation, Type, Value};
use llc_opt_analysis::poison;
use llc_opt_analysis::range::Range;
use llc_opt_analysis::simplify::Comparison;

use super::Combiner;

impl Combiner<'_> {
    /// For a `select` that stands for `and` or `or`: whether it is the first, and its two sides.
    pub(super) fn as_logic(&self, value: Value) -> Option<(bool, Value, Value)> {
        let ty = self.function.ty(value);
        (ty.element() == Type::I1 && self.function.operation(value) == Operation::Select).then_some(())?;
        let [condition, if_true, if_false] = self.operands(value);
        match (self.function.as_int(if_true), self.function.as_int(if_false)) {
            _ if self.function.ty(condition) != ty => None,
            (_, Some(number)) if number.is_zero() => Some((true, condition, if_true)),
            (Some(number), _) if number.is_one() => Some((false, condition, if_false)),
            _ => None,
        }
    }

    /// Unless it `is_strict`, `right` may be poison where `left` decides.
    pub(super) fn merge_conditions(
        &mut self,
        is_and: bool,
        left: Value,
        right: Value,
        is_strict: bool,
    ) -> Option<Value> {
        if let Some(merged) = self.merge_compares(is_and, left, right) {
            return Some(merged);
        }
        if !is_strict
            && is_and
            && let Some(merged) = self.merge_bounds(left, right)
        {
            return Some(merged);
        }
        // In a chain, the neighbour is the last part of `left`.
        let op = if is_and { BinaryOp::And } else { BinaryOp::Or };
        let (rest, last) = match (self.as_logic(self.sole(left)?), self.as_binary(left, op)) {
            (Some((is_same, rest, last)), _) if is_same == is_and => (rest, last),
            (_, Some([rest, last])) => (rest, last),
            _ => return None,
        };
        let (ty, is_plain) = (self.function.ty(left), is_strict && self.as_binary(left, op).is_some());
        let (rest, merged) = match self.merge_compares(is_and, last, right) {
            Some(merged) => (rest, merged),
            None if is_plain => (last, self.merge_compares(is_and, rest, right)?),
            None => return None,
        };
        if is_plain {
            return Some(self.make_binary(op, Flags::empty(), rest, merged));
        }
        let decided = self.function.integer(ty, (!is_and).into());
        let operands = if is_and { [rest, merged, decided] } else { [rest, decided, merged] };
        Some(self.make(Operation::Select, Flags::empty(), ty, &operands))
    }

    /// The result depends on nothing that `left` does not, so it is no more often poison.
    fn merge_compares(&mut self, is_and: bool, left: Value, right: Value) -> Option<Value> {
        if let (Operation::FCmp(first), Operation::FCmp(second)) =
            (self.function.operation(left), self.function.operation(right))
        {
            let ([one, another], others) = (self.operands(left), self.operands(right));
            let second =
                if others == [one, another] { second } else { (others == [another, one]).then(|| second.swapped())? };
            let bits = if is_and { first as usize & second as usize } else { first as usize | second as usize };
            return Some(self.make(
                Operation::FCmp(FloatPredicate::ALL[bits]),
                Flags::empty(),
                self.function.ty(left),
                &[one, another],
            ));
        }
        // A disjunction is the opposite of the conjunction of the opposites.
        let [first, second] = [left, right].map(|it| Comparison::of(self.function, it).map(|it| it.given(is_and)));
        let (first, second) = (first?, second?);
        if let (Some((value, range)), Some((other, other_range))) =
            (first.as_range(self.function), second.as_range(self.function))
        {
            let have_one_use = self.function.has_one_use(left) && self.function.has_one_use(right);
            return (value == other).then(|| self.merge_ranges(is_and, value, [range, other_range], have_one_use))?;
        }
        let second = if second.left == first.left { second } else { second.swapped() };
        ((first.left, first.right) == (second.left, second.right)).then_some(())?;
        let both = Comparison { predicate: conjunction(first.predicate, second.predicate)?, ..first }.given(is_and);
        Some(self.make_compare(both.predicate, both.left, both.right))
    }

    /// Two holes of one size that lie a single bit apart are one hole, once that bit is cleared.
    fn merge_ranges(&mut self, is_and: bool, mut value: Value, ranges: [Range; 2], may_mask: bool) -> Option<Value> {
        let range = match ranges[0].exact_intersection(ranges[1]) {
            Some(range) => range,
            None => {
                let [one, another] = ranges.map(Range::inverse);
                let (bit, wraps) =
                    (one.first() ^ another.first(), |hole: Range| hole.first().unsigned() > hole.last().unsigned());
                let is_copy =
                    bit.count_ones() == 1 && one.last() ^ another.last() == bit && one.span() == another.span();
                (may_mask && is_copy && !wraps(one) && !wraps(another)).then_some(())?;
                value = self.make_with_number(BinaryOp::And, Flags::empty(), value, !bit);
                ranges[usize::from(!(one.first() & bit).is_zero())]
            }
        };
        Some(self.make_range_test(value, if is_and { range } else { range.inverse() }))
    }

    pub(super) fn make_range_test(&mut self, mut value: Value, range: Range) -> Value {
        let (predicate, number, offset) = range.as_compare();
        if !offset.is_zero() {
            value = self.make_with_number(BinaryOp::Add, Flags::empty(), value, offset);
        }
        self.make_compare_with(predicate, value, number)
    }

    /// `0 <= x && x < limit` is one unsigned compare.
    fn merge_bounds(&mut self, left: Value, right: Value) -> Option<Value> {
        let (lower, upper) = (Comparison::of(self.function, left)?, Comparison::of(self.function, right)?);
        let upper = if upper.left == lower.left { upper } else { upper.swapped() };
        let is_pair =
            (lower.predicate, upper.predicate) == (IntPredicate::Sgt, IntPredicate::Slt) && upper.left == lower.left;
        (is_pair && self.function.as_int(lower.right)?.is_all_ones() && self.facts().is_non_negative(upper.right))
            .then_some(())?;
        poison::is_never_poison(self.view(), upper.right)
            .then(|| self.make_compare(IntPredicate::Ult, upper.left, upper.right))
    }
}

/// The predicate that holds where both do, if there is one.
fn conjunction(first: IntPredicate, second: IntPredicate) -> Option<IntPredicate> {
    let is_signed = first.is_signed() || second.is_signed();
    let agrees = |predicate: IntPredicate| predicate.is_equality() || predicate.is_signed() == is_signed;
    (agrees(first) && agrees(second)).then_some(())?;
    predicate_for(is_signed, |order| first.holds(order) && second.holds(order))
}

/// The predicate that holds for just the orders that `holds` accepts, unless that is all or none.
pub(super) fn predicate_for(is_signed: bool, holds: impl Fn(std::cmp::Ordering) -> bool) -> Option<IntPredicate> {
    use std::cmp::Ordering::*;
    let mut candidates = IntPredicate::ALL.iter().copied().filter(|it| it.is_equality() || it.is_signed() == is_signed);
    candidates.find(|it| [Less, Equal, Greater].into_iter().all(|order| it.holds(order) == holds(order)))
}
