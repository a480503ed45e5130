//! Uses the counts of a loop's exits: for the values that leave it, to drop exits, and to simplify their tests.

use llc_ir::{Block, CastOp, IntPredicate, Operation, Statistic, Type, Value};
use llc_opt_analysis::evolution::{Evolution, ExitCount, Expander, Expression};
use llc_opt_analysis::loop_form::{self, Shape};
use smallvec::SmallVec;

use super::Stage;
use crate::{deletion, tidy};

static VALUES: Statistic = Statistic { pass: "indvars", description: "Number of exit values replaced" };
static FOLDED: Statistic = Statistic { pass: "indvars", description: "Number of exits that are never or always taken" };
static TESTS: Statistic = Statistic { pass: "indvars", description: "Number of exit tests replaced" };

/// What an exit value or a limit may cost, and what the former may if the loop then goes.
const MAX_COST: u32 = 4;
const MAX_COST_OF_LOOP: u32 = 24;

impl Stage<'_, '_> {
    pub(super) fn replace_exit_values(&mut self, shape: Shape) {
        let view = self.context.view();
        let counts = self.evolution.counts(view, shape.id);
        let (mut found, mut is_all_known) = (SmallVec::<[_; 4]>::new(), counts.exact.is_some());
        for exit in counts.exits.iter().filter(|exit| exit.exact.is_some()) {
            let Some((_, outside)) = self.sides(shape, exit.block) else { continue };
            for phi in view.phis(outside) {
                let Some(value) = view.incoming_from(phi, exit.block).filter(|&it| !self.is_invariant(shape, it))
                else {
                    continue;
                };
                let last = Evolution::covers(view.ty(value))
                    .then(|| self.evolution.at_exit(view, value, shape.id, exit.block));
                is_all_known &= last.flatten().is_some();
                found.extend(last.flatten().map(|last| (phi, exit.block, value, last)));
            }
        }
        let is_idle = || loop_form::instructions(&view, self.loops, shape.id).all(|it| deletion::is_idle(view, it));
        let goes = !found.is_empty() && is_all_known && is_idle();
        for (phi, from, value, last) in found {
            let cost = self.evolution.cost(last);
            if cost == 0 || goes && cost <= MAX_COST_OF_LOOP || cost <= MAX_COST && self.only_counts(shape, value) {
                let count = counts.of_exit(from).and_then(|exit| self.evolution.as_constant(exit.exact?));
                let doubtful = match count {
                    None | Some(0) => self.evolution.doubtful_steps(self.context.view(), value, shape.id),
                    Some(_) => Vec::new(),
                };
                self.replace_exit_value(phi, from, last, doubtful);
            }
        }
    }

    /// Whether the loop would no longer have to compute `value`, but to count its iterations.
    fn only_counts(&self, shape: Shape, value: Value) -> bool {
        let view = self.context.view();
        let (mut seen, mut next) = (SmallVec::<[Value; 8]>::from_elem(value, 1), 0);
        while let Some(&value) = seen.get(next) {
            next += 1;
            for user in view.users(value).filter(|&it| !self.is_invariant(shape, it)) {
                if seen.len() == seen.inline_size()
                    || view.operation(user).access().is_some()
                    || !deletion::is_idle(view, user)
                {
                    return false;
                }
                if !seen.contains(&user) {
                    seen.push(user);
                }
            }
        }
        true
    }

    fn replace_exit_value(&mut self, phi: Value, from: Block, last: Expression, doubtful: Vec<Expression>) {
        let function = &self.context.function;
        if function.operands(phi).len() == 1 {
            let value = self.expand_freezing(last, doubtful, function.first_insertion_point(function.block(phi)));
            self.replace(phi, value);
        } else if let Some(index) = function.block_operands(phi).iter().position(|&it| it == from) {
            self.replaced.push(function.operand(phi, index));
            let value = self.expand_freezing(last, doubtful, function.terminator(from));
            self.context.function.set_operand(phi, index, value);
        }
        self.context.count(&VALUES, 1);
    }

    fn expand_freezing(&mut self, expression: Expression, doubtful: Vec<Expression>, place: Value) -> Value {
        if doubtful.is_empty() {
            return self.expand(expression, place);
        }
        let (module, function) = (self.context.module, &mut *self.context.function);
        Expander::freezing(doubtful).expand(&mut self.evolution, module, function, expression, place)
    }

    /// Where a conditional branch goes on, and where it leaves.
    fn sides(&self, shape: Shape, block: Block) -> Option<(Block, Block)> {
        let function = &self.context.function;
        let outside = Shape { latch: block, ..shape }.latch_exit(function, self.loops)?;
        Some((*function.successors(block).iter().find(|&&it| it != outside)?, outside))
    }

    pub(super) fn fold_exits(&mut self, shape: Shape) {
        let counts = self.evolution.counts(self.context.view(), shape.id);
        let counted: SmallVec<[ExitCount; 4]> =
            counts.exits.iter().filter(|exit| exit.bound.is_some()).copied().collect();
        for (index, exit) in counted.iter().enumerate() {
            let Some((inside, outside)) = self.sides(shape, exit.block) else { continue };
            let mut others = counted.iter().enumerate().filter(|other| other.0 != index);
            let is_overtaken = others.any(|(place, other)| self.comes_first(shape, other, exit, place < index));
            if is_overtaken || exit.max == Some(0) {
                let old =
                    tidy::decide_branch(self.context.function, exit.block, if is_overtaken { inside } else { outside });
                self.replaced.push(old);
                self.context.count(&FOLDED, 1);
            }
        }
    }

    fn comes_first(&mut self, shape: Shape, first: &ExitCount, second: &ExitCount, wins_ties: bool) -> bool {
        let (view, evolution) = (self.context.view(), &mut self.evolution);
        let Some((first, second)) = first.bound.zip(second.exact) else { return false };
        let ty = Type::integer(evolution.bits(first).max(evolution.bits(second)));
        let [first, second] = [first, second].map(|it| evolution.resize(view, it, ty, false, Some(shape.header)));
        evolution.proves(
            view,
            if wins_ties { IntPredicate::Ule } else { IntPredicate::Ult },
            first,
            second,
            shape.preheader,
        )
    }

    /// A test for equality lets strength reduction count with whichever variable is cheapest.
    pub(super) fn replace_exit_tests(&mut self, shape: Shape) {
        for exit in &self.evolution.counts(self.context.view(), shape.id).exits {
            let Some((counter, limit)) = exit.exact.and_then(|count| self.equality_for(shape, exit.block, count))
            else {
                continue;
            };
            let (branch, module) = (self.context.function.terminator(exit.block), self.context.module);
            let limit = self.expand(limit, branch);
            let function = &mut *self.context.function;
            let goes_on = self.loops.contains(shape.id, function.successors(exit.block)[0]);
            let test = function.before(module, branch).icmp(
                if goes_on { IntPredicate::Ne } else { IntPredicate::Eq },
                counter,
                limit,
            );
            self.replaced.push(function.operand(branch, 0));
            function.set_operand(branch, 0, test);
            self.context.count(&TESTS, 1);
        }
    }

    /// The counter that the test of an exit reads, and what that is when the exit is taken.
    fn equality_for(&mut self, shape: Shape, block: Block, count: Expression) -> Option<(Value, Expression)> {
        self.sides(shape, block)?;
        let view = self.context.view();
        let test = view.operand(view.terminator(block), 0);
        let Operation::ICmp(predicate) = view.operation(test) else { return None };
        let [first, second] = [0, 1].map(|index| view.operand(test, index));
        let mut counter = if self.is_invariant(shape, first) { second } else { first };
        if view.operation(counter) == Operation::Cast(CastOp::Trunc) {
            counter = view.operand(counter, 0);
        } else if predicate.is_equality() {
            return None;
        }
        let recurrence = self.evolution.recurrence_of(view, counter, shape.id)?;
        let is_unit =
            matches!(self.evolution.as_constant(recurrence.step), Some(1 | -1)) && view.ty(counter).is_integer();
        (is_unit && view.has_one_use(test) && view.ty(counter).bits() >= self.evolution.bits(count)).then_some(())?;
        let limit = self.evolution.at_exit(view, counter, shape.id, block)?;
        (self.evolution.cost(limit) <= if view.optimizes_for_size() { 1 } else { MAX_COST }).then_some((counter, limit))
    }
}
