//! Uses what is known of a variable's range to simplify the instructions that read it.

use llc_ir::{BinaryOp, Flags, IntPredicate, Intrinsic, Operation, Statistic, Value};
use llc_opt_analysis::evolution::{Evolution, Interval, wrap_flag};
use llc_opt_analysis::loop_form::Shape;

use super::Stage;

static DECIDED: Statistic = Statistic { pass: "indvars", description: "Number of comparisons eliminated" };
static SIMPLIFIED: Statistic =
    Statistic { pass: "indvars", description: "Number of divisions, minima and maxima simplified" };

impl Stage<'_, '_> {
    pub(super) fn simplify_users(&mut self, shape: Shape) {
        for phi in self.inductions(shape) {
            for user in self.derived(shape, phi) {
                let function = &self.context.function;
                match function.operation(user) {
                    _ if !function.is_used(user) || !Evolution::covers(function.ty(user)) => {}
                    Operation::ICmp(predicate) => self.simplify_comparison(shape, user, predicate),
                    Operation::Binary(op) if op.is_division() => self.simplify_division(user, op),
                    Operation::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl)) => {
                        self.strengthen(user, op)
                    }
                    Operation::Call(_) => self.simplify_extreme(user),
                    _ => {}
                }
            }
        }
    }

    /// Compares the last two operands of `user`.
    fn decide(&mut self, user: Value, predicate: IntPredicate) -> Option<bool> {
        let view = self.context.view();
        let sides = *view.operands(user).last_chunk::<2>().filter(|sides| Evolution::covers(view.ty(sides[0])))?;
        let [left, right] = sides.map(|it| self.evolution.of(view, it));
        self.evolution.decide(view, predicate, left, right, view.block(user))
    }

    fn interval(&mut self, user: Value, index: usize, is_signed: bool) -> Interval {
        let view = self.context.view();
        let operand = self.evolution.of(view, view.operand(user, index));
        self.evolution.bounds(view, operand, Some(view.block(user))).get(is_signed)
    }

    fn simplify_comparison(&mut self, shape: Shape, compare: Value, predicate: IntPredicate) {
        // The test of the only exit changes some time, and its count tells more than a proof would.
        let view = self.context.view();
        let counts = self.evolution.counts(view, shape.id);
        let is_test = |block| view.operand(view.terminator(block), 0) == compare;
        if matches!(counts.exits[..], [only] if only.exact.is_some() && is_test(only.block)) {
            return;
        }
        if let Some(answer) = self.decide(compare, predicate) {
            let answer = self.context.function.boolean(answer);
            self.replace(compare, answer);
            self.context.count(&DECIDED, 1);
        }
    }

    fn simplify_division(&mut self, division: Value, mut op: BinaryOp) {
        if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) {
            if (0..2).any(|index| self.interval(division, index, true).low < 0) {
                return;
            }
            op = if op == BinaryOp::SDiv { BinaryOp::UDiv } else { BinaryOp::URem };
            self.context.function.set_operation(division, Operation::Binary(op));
            self.context.count(&SIMPLIFIED, 1);
        }
        if op == BinaryOp::URem && self.decide(division, IntPredicate::Ult) == Some(true) {
            self.replace(division, self.context.function.operand(division, 0));
            self.context.count(&SIMPLIFIED, 1);
        }
    }

    fn simplify_extreme(&mut self, call: Value) {
        let picks_first = match self.context.view().called_intrinsic(call) {
            Some(Intrinsic::SMax) => IntPredicate::Sge,
            Some(Intrinsic::SMin) => IntPredicate::Sle,
            Some(Intrinsic::UMax) => IntPredicate::Uge,
            Some(Intrinsic::UMin) => IntPredicate::Ule,
            _ => return,
        };
        if let Some(is_first) = self.decide(call, picks_first) {
            self.replace(call, self.context.function.operand(call, if is_first { 1 } else { 2 }));
            self.context.count(&SIMPLIFIED, 1);
        }
    }

    /// Adds the `nsw` and `nuw` that the ranges of the operands justify.
    fn strengthen(&mut self, instruction: Value, op: BinaryOp) {
        for is_signed in [true, false] {
            if self.context.function.flags(instruction).contains(wrap_flag(is_signed)) {
                continue;
            }
            let bits = self.context.function.ty(instruction).bits();
            let (left, right) = (self.interval(instruction, 0, is_signed), self.interval(instruction, 1, is_signed));
            let result = match op {
                BinaryOp::Add => left.plus(right),
                BinaryOp::Sub => left.plus(right.scaled(-1)),
                BinaryOp::Mul => left.times(right),
                _ if right.low == right.high && (0..bits.into()).contains(&right.low) => {
                    left.times(Interval::single(1 << right.low))
                }
                _ => return,
            };
            let is_unsigned_too = !is_signed
                && op != BinaryOp::Sub
                && self.context.function.flags(instruction).contains(Flags::NSW)
                && left.high.max(right.high) <= Interval::full(bits, true).high;
            if is_unsigned_too || Interval::full(bits, is_signed).contains(result) {
                self.context.function.add_flags(instruction, wrap_flag(is_signed));
            }
        }
    }
}
