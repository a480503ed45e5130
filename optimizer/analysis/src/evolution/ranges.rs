//! The numbers that an expression may be, as signed and as unsigned.

use llc_ir::{Block, IntPredicate, Value};
use llc_opt_core::View;

use super::facts::{Fact, Place};
use super::{Evolution, Expression, Node, Recurrence, wrap_flag};
use crate::{known_bits, range};

/// True integers, with both ends. Arithmetic saturates, far beyond what 64 bits hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub const fn single(number: i128) -> Interval {
        Interval { low: number, high: number }
    }

    pub const fn full(bits: u32, is_signed: bool) -> Interval {
        let low = if is_signed { -(1 << (bits - 1)) } else { 0 };
        Interval { low, high: low + (1 << bits) - 1 }
    }

    pub fn contains(self, other: Interval) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn plus(self, other: Interval) -> Interval {
        Interval { low: self.low.saturating_add(other.low), high: self.high.saturating_add(other.high) }.limited()
    }

    pub fn scaled(self, factor: i64) -> Interval {
        self.times(Interval::single(factor.into()))
    }

    pub fn times(self, other: Interval) -> Interval {
        let [first, second] =
            [self.low, self.high].map(|it| [it.saturating_mul(other.low), it.saturating_mul(other.high)]);
        let (low, high) = (first[0].min(first[1]), first[0].max(first[1]));
        Interval { low: low.min(second[0]).min(second[1]), high: high.max(second[0]).max(second[1]) }.limited()
    }

    /// One that may have saturated stands for all numbers.
    fn limited(self) -> Interval {
        const ALL: Interval = Interval::full(120, true);
        if ALL.contains(self) { self } else { ALL }
    }

    fn hull(self, other: Interval) -> Interval {
        Interval { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Facts that contradict each other are about code that does not run, so either will do.
    fn meet(self, other: Interval) -> Interval {
        Some(Interval { low: self.low.max(other.low), high: self.high.min(other.high) })
            .filter(|it| it.low <= it.high)
            .unwrap_or(self)
    }

    /// Its numbers modulo the width.
    fn wrapped(self, bits: u32, is_signed: bool) -> Interval {
        let full = Interval::full(bits, is_signed);
        let shift = (self.low - full.low) >> bits << bits;
        Some(Interval { low: self.low - shift, high: self.high - shift })
            .filter(|&it| full.contains(it))
            .unwrap_or(full)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub signed: Interval,
    pub unsigned: Interval,
}

impl Bounds {
    pub fn get(self, is_signed: bool) -> Interval {
        if is_signed { self.signed } else { self.unsigned }
    }

    fn full(bits: u32) -> Bounds {
        Bounds { signed: Interval::full(bits, true), unsigned: Interval::full(bits, false) }
    }

    fn of(bits: u32, interval: Interval) -> Bounds {
        Bounds { signed: interval.wrapped(bits, true), unsigned: interval.wrapped(bits, false) }
    }

    /// What `compute` gives for either reading of the operands.
    fn either_way(bits: u32, mut compute: impl FnMut(bool) -> Interval) -> Bounds {
        Bounds::of(bits, compute(true)).meet(bits, Bounds::of(bits, compute(false)))
    }

    fn meet(self, bits: u32, other: Bounds) -> Bounds {
        let (signed, unsigned) = (self.signed.meet(other.signed), self.unsigned.meet(other.unsigned));
        Bounds {
            signed: signed.meet(unsigned.wrapped(bits, true)),
            unsigned: unsigned.meet(signed.wrapped(bits, false)),
        }
    }
}

pub(super) fn trailing_zeros_of(view: View, value: Value) -> u32 {
    known_bits::of(view, value).map_or(0, |known| known.trailing_zeros())
}

impl Evolution {
    /// With a `place`, they may rest on the branches that lead there.
    pub fn bounds(&mut self, view: View, expression: Expression, place: Option<Block>) -> Bounds {
        match place.filter(|_| self.as_constant(expression).is_none()) {
            Some(block) => {
                let facts = self.facts_at(view, Place::In(block));
                self.bounds_given(view, expression, &facts)
            }
            None => self.bounds_given(view, expression, &[]),
        }
    }

    pub(super) fn bounds_given(&mut self, view: View, expression: Expression, facts: &[Fact]) -> Bounds {
        let bits = self.bits(expression);
        let of = |this: &mut Self, operand| this.bounds_given(view, operand, facts);
        let own = match self.node(expression).clone() {
            Node::Constant(number) => return Bounds::of(bits, Interval::single(number.into())),
            Node::Unknown(_) | Node::Recurrence(_) => self.lasting_bounds(view, expression),
            Node::Address(_) => Bounds::full(bits),
            Node::Sum(constant, terms) => {
                let mut totals = [Interval::single(constant.into()); 2];
                for (term, factor) in terms {
                    let bounds = of(self, term);
                    totals =
                        [totals[0].plus(bounds.unsigned.scaled(factor)), totals[1].plus(bounds.signed.scaled(factor))];
                }
                Bounds::either_way(bits, |is_signed| totals[usize::from(is_signed)])
            }
            Node::Product(left, right) => {
                let (left, right) = (of(self, left), of(self, right));
                Bounds::either_way(bits, |is_signed| left.get(is_signed).times(right.get(is_signed)))
            }
            Node::Quotient(left, right) => {
                let (left, right) = (of(self, left).unsigned, of(self, right).unsigned);
                Bounds::of(bits, Interval { low: left.low / right.high.max(1), high: left.high / right.low.max(1) })
            }
            Node::Truncate(operand) => {
                let operand = of(self, operand);
                Bounds::either_way(bits, |is_signed| operand.get(is_signed))
            }
            Node::Extend { operand, is_signed } => Bounds::of(bits, of(self, operand).get(is_signed)),
            Node::Extreme(kind, left, right) => {
                let [left, right] = [left, right].map(|it| of(self, it).get(kind.is_signed()));
                let pick = if kind.is_max() { i128::max } else { i128::min };
                Bounds::of(bits, Interval { low: pick(left.low, right.low), high: pick(left.high, right.high) })
            }
        };
        self.refine(view, expression, own, facts)
    }

    /// Narrows the bounds by the facts about what differs from `expression` by a constant.
    fn refine(&mut self, view: View, expression: Expression, mut bounds: Bounds, facts: &[Fact]) -> Bounds {
        let bits = self.bits(expression);
        for fact in facts.iter().rev().flat_map(|&fact| [fact, fact.swapped()]) {
            let Some(offset) = self.constant_difference(expression, fact.left) else { continue };
            let (other, offset) = (self.bounds_given(view, fact.right, &[]), Interval::single(offset.into()));
            let is_signed = fact.predicate.is_signed();
            let (full, limit) = (Interval::full(bits, is_signed), other.get(is_signed));
            let allowed = match fact.predicate {
                IntPredicate::Eq => limit,
                IntPredicate::Ne if limit.low == limit.high => {
                    let excluded = Bounds::of(bits, limit.plus(offset));
                    let trim = |it: Interval, number| Interval {
                        low: it.low + i128::from(it.low == number),
                        high: it.high - i128::from(it.high == number),
                    };
                    let [signed, unsigned] = [true, false].map(|it| trim(bounds.get(it), excluded.get(it).low));
                    bounds = bounds.meet(bits, Bounds { signed, unsigned });
                    continue;
                }
                IntPredicate::Ne => continue,
                IntPredicate::Slt | IntPredicate::Ult => Interval { high: limit.high - 1, ..full },
                IntPredicate::Sle | IntPredicate::Ule => Interval { high: limit.high, ..full },
                IntPredicate::Sgt | IntPredicate::Ugt => Interval { low: limit.low + 1, ..full },
                IntPredicate::Sge | IntPredicate::Uge => Interval { low: limit.low, ..full },
            };
            bounds = bounds.meet(bits, Bounds::of(bits, full.meet(allowed).plus(offset)));
        }
        bounds
    }

    /// Those of an unknown or a recurrence, which hold wherever it exists.
    fn lasting_bounds(&mut self, view: View, expression: Expression) -> Bounds {
        if let Some(known) = self.lasting.get(&expression) {
            return known.0;
        }
        let bits = self.bits(expression);
        let mut found = (Bounds::full(bits), self.entries[expression].flags);
        match *self.node(expression) {
            Node::Unknown(value) if !view.is_removed(value) => {
                if let Some(range) = range::of(view, value).filter(|range| !range.is_empty()) {
                    let signed = Interval { low: range.signed_min().signed(), high: range.signed_max().signed() };
                    let [low, high] = [range.unsigned_min(), range.unsigned_max()].map(|it| it.unsigned() as i128);
                    found.0 = Bounds { signed, unsigned: Interval { low, high } };
                }
            }
            Node::Recurrence(_) if self.loop_depth >= super::MAX_LOOP_DEPTH => return found.0,
            Node::Recurrence(recurrence) => {
                self.lasting.insert(expression, found);
                self.loop_depth += 1;
                self.follow(view, expression, recurrence, &mut found);
                self.loop_depth -= 1;
            }
            _ => {}
        }
        self.lasting.insert(expression, found);
        found.0
    }

    /// Bounds a recurrence by its loop's count, by the tests on its back edge, and by its not wrapping.
    fn follow(
        &mut self,
        view: View,
        expression: Expression,
        recurrence: Recurrence,
        found: &mut (Bounds, llc_ir::Flags),
    ) {
        let (bits, (bounds, flags)) = (self.bits(expression), found);
        let header = Some(self.loops.header(recurrence.id));
        let (start, step) =
            (self.bounds(view, recurrence.start, header), self.bounds(view, recurrence.step, header).signed);
        let travel =
            self.counts(view, recurrence.id).max.map(|most| step.times(Interval { low: 0, high: most.into() }));
        let (next, facts) =
            (self.add(expression, recurrence.step), self.facts_at(view, Place::BackEdge(recurrence.id)));
        let [leaving, later] = [expression, next].map(|it| self.refine(view, it, Bounds::full(bits), &facts));
        for is_signed in [true, false] {
            let (full, start) = (Interval::full(bits, is_signed), start.get(is_signed));
            let mut reached = start.hull(later.get(is_signed));
            if let Some(all) = travel.map(|travel| start.plus(travel)).filter(|&all| full.contains(all)) {
                (reached, *flags) = (reached.meet(all), *flags | wrap_flag(is_signed));
            }
            if full.contains(reached.meet(leaving.get(is_signed)).plus(step)) {
                *flags |= wrap_flag(is_signed);
            }
            if flags.contains(wrap_flag(is_signed)) {
                let low = if step.low >= 0 { start.low } else { full.low };
                reached = reached.meet(Interval { low, high: if step.high <= 0 { start.high } else { full.high } });
            }
            *bounds = bounds.meet(bits, Bounds::of(bits, reached));
        }
        for is_signed in [true, false] {
            if full_step_fits(bits, is_signed, *bounds, step) {
                *flags |= wrap_flag(is_signed);
            }
        }
    }

    /// Whether a recurrence stays within the signed, or the unsigned, numbers. Its step counts as signed for both.
    pub fn never_wraps(&mut self, view: View, recurrence: Expression, is_signed: bool) -> bool {
        if self.entries[recurrence].flags.contains(wrap_flag(is_signed)) {
            return true;
        }
        let bounds = self.lasting_bounds(view, recurrence);
        let has = |is_signed| self.lasting.get(&recurrence).is_some_and(|known| known.1.contains(wrap_flag(is_signed)));
        has(is_signed) || has(!is_signed) && bounds.signed.low >= 0
    }
}

fn full_step_fits(bits: u32, is_signed: bool, bounds: Bounds, step: Interval) -> bool {
    Interval::full(bits, is_signed).contains(bounds.get(is_signed).plus(step))
}
