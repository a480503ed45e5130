//! Compares of integers: their canonical predicates, and what the surrounding conditions tell of them.

use llc_ir::{BinaryOp, Flags, IntPredicate, Intrinsic, Operation, Type, Value};
use llc_opt_analysis::range::Range;
use llc_opt_analysis::simplify::{self, Comparison};
use llc_opt_core::{Int, Use};

use super::Combiner;
use super::logic::predicate_for;

/// How many dominators are asked for their condition. `correlated-propagation` looks further.
const MAX_DOMINATORS: usize = 4;
const MAX_USERS: usize = 16;

impl Combiner<'_> {
    pub(super) fn compare(&mut self, it: Value) -> Option<Value> {
        use IntPredicate::*;
        let comparison @ Comparison { predicate, left, right } = Comparison::of(self.function, it)?;
        if self.order_operands(it, 0) {
            self.function.set_operation(it, Operation::ICmp(predicate.swapped()));
            return Some(it);
        }
        if let Some(truth) =
            self.decided_by_branches(it, comparison).or_else(|| self.decided_by_assumptions(it, comparison))
        {
            return Some(self.function.integer(self.function.ty(it), truth.into()));
        }
        let special = match self.function.as_int(right) {
            Some(number) => self.compare_with_number(it, predicate, left, number),
            None => self.compare_addresses(comparison).or_else(|| self.apply_rules(it)),
        };
        special.or_else(|| self.push_into_choices(it)).or_else(|| self.make_unsigned(it, comparison)).or_else(|| {
            let is_canonical = matches!(predicate, Eq | Ult | Ugt | Slt | Sgt);
            (!is_canonical && self.can_invert_users(it))
                .then(|| self.invert_with_users(it, Operation::ICmp(predicate.inverse())))?
        })
    }

    fn compare_with_number(&mut self, it: Value, predicate: IntPredicate, left: Value, number: Int) -> Option<Value> {
        let region = Range::satisfying(predicate, number);
        if !predicate.is_equality() {
            let (canonical, limit, _) = self.tightened(left, region).as_compare();
            if (canonical, limit) != (predicate, number) {
                return Some(self.make_compare_with(canonical, left, limit));
            }
        }
        self.apply_rules(it)
            .or_else(|| self.compare_sum(predicate, left, region))
            .or_else(|| self.compare_ordering(left, region))
            .or_else(|| self.compare_address_with_zero(predicate, left, number))
            .or_else(|| self.trim_compared(it, predicate, number))
    }

    /// A single number or all but one, if that is what `region` comes to for the numbers that `value` can be.
    fn tightened(&self, value: Value, region: Range) -> Range {
        let Some(possible) = self.facts().bits(value).map(Range::of_bits).filter(|it| !it.is_full()) else {
            return region;
        };
        let single = |region: Range| possible.exact_intersection(region).filter(|it| it.as_single().is_some());
        single(region).or_else(|| single(region.inverse()).map(Range::inverse)).unwrap_or(region)
    }

    /// A test of a range needs no sum if the range starts or ends at a limit, and is else `ult`.
    fn compare_sum(&mut self, predicate: IntPredicate, left: Value, region: Range) -> Option<Value> {
        let (base, offset) = self.as_binary_with_number(left, BinaryOp::Add).filter(|_| !predicate.is_equality())?;
        let range = region.shifted(-offset);
        let is_better =
            range.as_compare().2.is_zero() || predicate == IntPredicate::Ugt && self.function.has_one_use(left);
        is_better.then(|| self.make_range_test(base, range))
    }

    /// A test of what `llvm.scmp` or `llvm.ucmp` gives is a compare of its arguments.
    fn compare_ordering(&mut self, left: Value, region: Range) -> Option<Value> {
        let intrinsic =
            self.view().called_intrinsic(left).filter(|it| matches!(it, Intrinsic::SCmp | Intrinsic::UCmp))?;
        let predicate = predicate_for(intrinsic == Intrinsic::SCmp, |order| {
            region.contains(Int::from_signed(region.bits(), order as i128))
        })?;
        let [_, first, second] = self.operands(left);
        Some(self.make_compare(predicate, first, second))
    }

    fn make_unsigned(&mut self, it: Value, Comparison { predicate, left, right }: Comparison) -> Option<Value> {
        use IntPredicate::*;
        (predicate.is_signed() && self.facts().is_non_negative(right) && self.facts().is_non_negative(left))
            .then_some(())?;
        let unsigned = [Ugt, Uge, Ult, Ule][predicate as usize - Sgt as usize];
        Some(self.make(Operation::ICmp(unsigned), Flags::SAMESIGN, self.function.ty(it), &[left, right]))
    }

    fn decided_by_branches(&self, it: Value, Comparison { predicate, left, right }: Comparison) -> Option<bool> {
        (self.function.ty(it) == Type::I1 && !self.function.has_one_use(left)).then_some(())?;
        let blocks = std::iter::successors(self.function.block_of(it), |&block| self.dominators.immediate(block));
        blocks.take(MAX_DOMINATORS).find_map(|block| {
            let branch = self.function.terminator(self.function.single_predecessor(block)?);
            (self.function.operation(branch) == Operation::Branch).then_some(())?;
            let outcome = self.function.block_operands(branch)[0] == block;
            simplify::implied_compare(self.view(), self.function.operand(branch, 0), outcome, predicate, left, right)
        })
    }

    /// Only earlier assumptions count, so that none proves its own condition.
    fn decided_by_assumptions(&self, it: Value, asked: Comparison) -> Option<bool> {
        let view = self.view();
        (view.contents().has_intrinsic(Intrinsic::Assume) && !view.is_constant(asked.left)).then_some(())?;
        let holds_here = |Use { user, index }: Use| {
            index == 1
                && view.called_intrinsic(user) == Some(Intrinsic::Assume)
                && view.is_available_before(&self.dominators, user, it)
        };
        view.users(asked.left).take(MAX_USERS).find_map(|condition| {
            let known =
                Comparison::of(&view, condition).filter(|_| view.uses(condition).take(MAX_USERS).any(holds_here))?;
            known.decides(&view, asked)
        })
    }
}
