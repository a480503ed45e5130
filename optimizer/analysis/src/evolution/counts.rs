//! How often the back edge of a loop is taken. That is one less than its trips, so it always fits its type.

use std::sync::Arc;

use llc_ir::graph::Loop;
use llc_ir::{Block, Flags, IntPredicate, Operation, Type, Value};
use llc_opt_core::View;
use smallvec::SmallVec;

use super::facts::with_other_sign;
use super::{Evolution, Expression, Extreme, Interval, Junction, Node, Recurrence, simulation, wrap_flag};
use crate::loop_form::{self, Shape};

/// Later exits are not counted, nor conditions that are nested deeper.
const MAX_EXITS: usize = 8;
const MAX_JUNCTIONS: u32 = 3;

/// A larger loop is not searched for exits, which would be quadratic in a deep nest.
const MAX_BLOCKS: usize = 400;

/// In which iteration, counting from 0, an exit is taken if the loop is not left in another way before.
#[derive(Clone, Copy, Debug)]
pub struct ExitCount {
    pub block: Block,
    pub exact: Option<Expression>,
    /// It is taken no later than this.
    pub bound: Option<Expression>,
    pub max: Option<u64>,
}

/// None of this says that a call in the loop returns.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    /// One for each exiting block, after those that dominate it, or none at all. Only one that dominates the latch has
    /// numbers.
    pub exits: SmallVec<[ExitCount; 2]>,
    /// The least of the exits' counts, if all are known.
    pub exact: Option<Expression>,
    /// The least of those that are known.
    pub bound: Option<Expression>,
    pub max: Option<u64>,
}

impl Counts {
    pub fn of_exit(&self, block: Block) -> Option<&ExitCount> {
        self.exits.iter().find(|exit| exit.block == block)
    }
}

#[derive(Clone, Copy, Default)]
struct Count {
    exact: Option<Expression>,
    bound: Option<Expression>,
    max: Option<u64>,
}

/// A loop goes on while `moving predicate limit`.
#[derive(Clone, Copy)]
struct Test {
    shape: Shape,
    predicate: IntPredicate,
    moving: Recurrence,
    limit: Expression,
    /// How the recurrence cannot wrap, and how the step that led to its start did not.
    flags: Flags,
    first_flags: Flags,
    /// Whether nothing else can end the loop.
    is_alone: bool,
}

impl Evolution {
    pub fn counts(&mut self, view: View, id: Loop) -> Arc<Counts> {
        if let Some(known) = &self.counts[id] {
            return known.clone();
        }
        let is_affordable = self.loop_depth < super::MAX_LOOP_DEPTH && self.loops.blocks(id).len() <= MAX_BLOCKS;
        let Some(shape) = Shape::of(&view, &self.loops, id).filter(|_| is_affordable) else {
            return Arc::default();
        };
        self.counts[id] = Some(Arc::default());
        self.loop_depth += 1;
        let counts = Arc::new(self.count_exits(view, shape));
        self.loop_depth -= 1;
        self.counts[id] = Some(counts.clone());
        counts
    }

    /// One more than `count`, in the type `ty`, for use once the loop `id` is sure to be entered. It wraps to 0 if
    /// `count` is the greatest number of that type.
    pub fn trips(&mut self, view: View, id: Loop, count: Expression, ty: Type) -> Expression {
        let place = Some(self.loops.header(id));
        let narrow = self.add_constant(count, 1);
        if ty.bits() <= self.bits(count) || self.bounds(view, narrow, place).unsigned.low > 0 {
            return self.resize(view, narrow, ty, false, place);
        }
        let wide = self.resize(view, count, ty, false, place);
        self.add_constant(wide, 1)
    }

    fn count_exits(&mut self, view: View, shape: Shape) -> Counts {
        let blocks = loop_form::exiting_blocks(&view, &self.loops, shape.id);
        let (mut exits, mut all, mut counted) = (SmallVec::new(), None, 0);
        for &block in &blocks {
            let is_regular =
                self.loops.innermost(block) == Some(shape.id) && self.dominators.dominates(block, shape.latch);
            counted += usize::from(is_regular);
            let is_wanted = is_regular && (counted <= MAX_EXITS || block == shape.latch);
            let count =
                is_wanted.then(|| self.count_exit(view, shape, block, blocks.len() == 1)).flatten().unwrap_or_default();
            exits.push(ExitCount { block, exact: count.exact, bound: count.bound, max: count.max });
            all = Some(all.map_or(count, |all| self.earlier(view, all, count)));
        }
        let Count { exact, bound, max } = all.unwrap_or_default();
        Counts { exits, exact, bound, max }
    }

    /// Of two ways to leave, of which the first is tried first.
    fn earlier(&mut self, view: View, first: Count, second: Count) -> Count {
        let mut least = |first: Expression, second: Expression| {
            let ty = Type::integer(self.bits(first).max(self.bits(second)));
            let [first, second] = [first, second].map(|it| self.resize(view, it, ty, false, None));
            self.extreme(Extreme::Earliest, first, second)
        };
        let bound =
            first.bound.zip(second.bound).map(|(first, second)| least(first, second)).or(first.bound).or(second.bound);
        let exact = first.exact.and(second.exact).and(bound);
        Count { exact, bound, max: first.max.into_iter().chain(second.max).min() }
    }

    fn count_exit(&mut self, view: View, shape: Shape, block: Block, is_alone: bool) -> Option<Count> {
        let terminator = view.terminator(block);
        let stays = |to: Block| self.loops.contains(shape.id, to);
        match view.operation(terminator) {
            Operation::Branch => {
                let goes_on_if = stays(view.successors(block)[0]);
                self.count_condition(view, shape, view.operand(terminator, 0), goes_on_if, is_alone, MAX_JUNCTIONS)
            }
            Operation::Switch if stays(view.successors(block)[0]) => {
                let mut leaving = view.cases(terminator).filter(|case| !stays(case.1));
                let sides = [view.operand(terminator, 0), leaving.next()?.0];
                leaving.next().is_none().then_some(())?;
                self.count_comparison(view, shape, IntPredicate::Ne, sides, is_alone)
            }
            _ => None,
        }
    }

    fn count_condition(
        &mut self,
        view: View,
        shape: Shape,
        condition: Value,
        goes_on_if: bool,
        is_alone: bool,
        depth: u32,
    ) -> Option<Count> {
        let found = match (Junction::of(&view, condition).filter(|_| depth > 0), goes_on_if, view.operation(condition))
        {
            (Some(Junction::Not(operand)), ..) => {
                self.count_condition(view, shape, operand, !goes_on_if, is_alone, depth - 1)
            }
            (Some(Junction::All(parts)), true, _) | (Some(Junction::Any(parts)), false, _) => {
                let [first, second] =
                    parts.map(|it| self.count_condition(view, shape, it, goes_on_if, false, depth - 1));
                Some(self.earlier(view, first.unwrap_or_default(), second.unwrap_or_default()))
            }
            (.., Operation::ICmp(predicate)) => {
                let predicate = if goes_on_if { predicate } else { predicate.inverse() };
                let sides = [view.operand(condition, 0), view.operand(condition, 1)];
                let has_both_signs = view.flags(condition).contains(Flags::SAMESIGN);
                self.count_comparison(view, shape, predicate, sides, is_alone).or_else(|| {
                    has_both_signs
                        .then(|| self.count_comparison(view, shape, with_other_sign(predicate), sides, is_alone))?
                })
            }
            _ => None,
        };
        found.or_else(|| {
            let count = simulation::count(view, shape, condition, goes_on_if)?;
            let exact = Some(self.constant(Type::I32, count as i64));
            Some(Count { exact, bound: exact, max: Some(count) })
        })
    }

    fn count_comparison(
        &mut self,
        view: View,
        shape: Shape,
        mut predicate: IntPredicate,
        mut sides: [Value; 2],
        is_alone: bool,
    ) -> Option<Count> {
        Evolution::covers(view.ty(sides[0])).then_some(())?;
        let [mut left, mut limit] = sides.map(|it| self.as_integer(view, it));
        if self.is_invariant(left, shape.id) {
            (left, limit, predicate, sides) = (limit, left, predicate.swapped(), [sides[1], sides[0]]);
        }
        let mut value = Some(sides[0]);
        if !self.is_invariant(limit, shape.id) {
            return self.count_meeting(view, shape, predicate, sides, is_alone);
        }
        if let Node::Extend { operand, is_signed } = *self.node(left) {
            // A limit that fits the narrow type is compared there.
            let (ty, range) = (self.ty(operand), self.bounds(view, limit, Some(shape.header)).get(is_signed));
            Interval::full(ty.bits(), is_signed).contains(range).then_some(())?;
            (left, limit, value) = (operand, self.truncate(limit, ty), None);
            predicate = if !is_signed && predicate.is_signed() { with_other_sign(predicate) } else { predicate };
        }
        let moving = self.as_recurrence_of(left, shape.id)?;
        let flags = value.map_or(self.entries[left].flags, |it| self.flags_of(view, it, shape.id));
        let first_flags = value.map_or(Flags::empty(), |it| self.flags_of_last_step(view, it, shape.id, moving.step));
        self.count_test(view, Test { shape, predicate, moving, limit, flags, first_flags, is_alone })
    }

    /// Both sides move.
    fn count_meeting(
        &mut self,
        view: View,
        shape: Shape,
        predicate: IntPredicate,
        sides: [Value; 2],
        is_alone: bool,
    ) -> Option<Count> {
        use IntPredicate::*;
        let ([left, right], none) = (sides.map(|it| self.as_integer(view, it)), Flags::empty());
        if predicate == Ne {
            let difference = self.subtract(left, right);
            let (moving, limit) = (self.as_recurrence_of(difference, shape.id)?, self.constant(self.ty(left), 0));
            return self
                .count_test(view, Test { shape, predicate, moving, limit, flags: none, first_flags: none, is_alone });
        }
        // If neither wraps, one may as well stand still while the other takes both steps.
        let (ours, theirs) = (self.as_recurrence_of(left, shape.id)?, self.as_recurrence_of(right, shape.id)?);
        let (step, flags) = (self.subtract(ours.step, theirs.step), wrap_flag(predicate.is_signed()));
        let is_exact =
            self.as_constant(ours.step)?.checked_sub(self.as_constant(theirs.step)?) == self.as_constant(step);
        let is_strict = matches!(predicate, Slt | Sgt | Ult | Ugt);
        (is_exact && is_strict && sides.iter().all(|&it| self.flags_of(view, it, shape.id).contains(flags)))
            .then_some(())?;
        let (moving, limit) = (Recurrence { step, ..ours }, theirs.start);
        self.count_test(view, Test { shape, predicate, moving, limit, flags, first_flags: none, is_alone })
    }

    fn count_test(&mut self, view: View, test: Test) -> Option<Count> {
        let (exact, max) = match test.predicate {
            IntPredicate::Eq => return None,
            IntPredicate::Ne => (self.count_until_equal(view, test)?, None),
            _ => self.count_while_ordered(view, test)?,
        };
        let own = self.bounds(view, exact, Some(test.shape.header)).unsigned.high as u64;
        Some(Count { exact: Some(exact), bound: Some(exact), max: Some(max.map_or(own, |max| own.min(max))) })
    }

    /// Whether the test has to fail some time: otherwise the recurrence wraps, or the loop runs for ever to no effect.
    fn must_fail(&mut self, view: View, test: Test, needed: Flags) -> bool {
        let (loops, id) = (self.loops.clone(), test.shape.id);
        let (has_flag, is_step_cyclic) = (test.flags.intersects(needed), test.predicate == IntPredicate::Ne);
        let is_tame = |it: Value| view.always_continues(it) && (has_flag || !loop_form::is_progress(view, it));
        test.is_alone
            && (has_flag || is_step_cyclic && loop_form::must_progress(view, test.shape))
            && loop_form::instructions(&view, &loops, id).all(is_tame)
            && (!has_flag || self.inner_cycles_end(view, id))
    }

    /// Whether no iteration of the loop can spin for ever in a cycle within it.
    pub fn inner_cycles_end(&mut self, view: View, id: Loop) -> bool {
        let loops = self.loops.clone();
        // An irreducible cycle takes two blocks besides the header.
        if loops.has_irreducible_cycles() && loops.blocks(id).len() > 2 {
            return false;
        }
        let headers = loops.blocks(id).iter().rev().filter(|&&it| loops.is_header(it) && it != loops.header(id));
        headers.filter_map(|&header| loops.innermost(header)).all(|inner| {
            let is_bound_to_end = Shape::of(&view, &loops, inner).is_some_and(|it| loop_form::must_progress(view, it))
                && !loop_form::instructions(&view, &loops, inner).any(|it| loop_form::is_progress(view, it));
            is_bound_to_end || self.counts(view, inner).max.is_some()
        })
    }

    fn count_until_equal(&mut self, view: View, test: Test) -> Option<Expression> {
        let step = self.as_constant(test.moving.step)?;
        let distance = self.subtract(test.limit, test.moving.start);
        let (distance, pace) = (self.scale(distance, step.signum()), step.unsigned_abs());
        if pace == 1 {
            return Some(distance);
        }
        let twos = pace.trailing_zeros();
        let is_direct = self.as_unsigned(distance).is_some_and(|distance| distance % pace == 0);
        let needed = Flags::NSW | Flags::NUW;
        if is_direct || (test.flags.intersects(needed) || pace == 1 << twos) && self.must_fail(view, test, needed) {
            return Some(self.divide_by(distance, pace));
        }
        (self.trailing_zeros(view, distance) >= twos).then_some(())?;
        let odd = pace >> twos;
        let inverse = (0..5).fold(odd, |it, _| it.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(it))));
        let multiple = self.scale(distance, inverse as i64);
        Some(self.divide_by(multiple, 1 << twos))
    }

    /// The count, and a number that it does not exceed.
    fn count_while_ordered(&mut self, view: View, mut test: Test) -> Option<(Expression, Option<u64>)> {
        use IntPredicate::*;
        let (is_signed, place) = (test.predicate.is_signed(), test.shape.header);
        let sign = if matches!(test.predicate, Slt | Sle | Ult | Ule) { 1 } else { -1 };
        let mut slack = i64::from(matches!(test.predicate, Slt | Sgt | Ult | Ugt));
        // Below, all is mirrored for a loop that counts down.
        let interval = |this: &mut Self, it| this.bounds(view, it, Some(place)).get(is_signed).scaled(sign);
        let full = Interval::full(self.bits(test.limit), is_signed).scaled(sign);
        let (paces, pace) =
            (self.bounds(view, test.moving.step, Some(place)).signed.scaled(sign), self.scale(test.moving.step, sign));
        let (start, limit, flag) =
            (interval(self, test.moving.start), interval(self, test.limit), wrap_flag(is_signed));
        let stops_in_time = limit.high - i128::from(slack) + paces.high <= full.high;
        (paces.low > 0 && (stops_in_time || test.flags.contains(flag))).then_some(())?;
        let reach = limit.high + 1 - i128::from(slack);
        let max = u64::try_from((reach - start.low + paces.low - 1).max(0) / paces.low).ok();

        // A guard speaks of the value before the first step, so count from there if that step did not wrap.
        let before = self.subtract(test.moving.start, test.moving.step);
        let is_stepped = test.first_flags.contains(flag) || start.low - paces.high >= full.low;
        if (is_stepped || slack == 1 && paces.high == 1) && self.proves(view, test.predicate, before, test.limit, place)
        {
            let span = self.sum(self.ty(before), -slack, &[(test.limit, sign), (before, -sign)]);
            return Some((self.divide(span, pace), max));
        }
        if slack == 0 {
            (limit.high < full.high || self.must_fail(view, test, flag)).then_some(())?;
            (test.limit, slack) = (self.add_constant(test.limit, sign), 1);
        }
        let not_past = [[Uge, Ule], [Sge, Sle]][usize::from(is_signed)][usize::from(sign > 0)];
        let end = match self.proves(view, not_past, test.moving.start, test.limit, place) {
            true => test.limit,
            false => self.extreme(Extreme::new(is_signed, sign > 0), test.limit, test.moving.start),
        };
        let span = self.sum(self.ty(end), 0, &[(end, sign), (test.moving.start, -sign)]);
        let fits = reach.min(full.high) - start.low + paces.high - i128::from(slack) <= full.high - full.low;
        Some((self.divide_rounding_up(span, pace, fits), max))
    }

    fn divide_rounding_up(&mut self, span: Expression, pace: Expression, sum_fits: bool) -> Expression {
        let ty = self.ty(span);
        if sum_fits || self.as_constant(pace) == Some(1) {
            let rounded = self.sum(ty, -1, &[(span, 1), (pace, 1)]);
            return self.divide(rounded, pace);
        }
        let one = self.constant(ty, 1);
        let first = self.extreme(Extreme::UnsignedMin, span, one);
        let rest = self.subtract(span, first);
        let rest = self.divide(rest, pace);
        self.add(first, rest)
    }
}
