//! Proves comparisons, from bounds, from the branches that lead to a place, and by induction over loops.
//!
//! Every order comes down to one question: whether two expressions, read as true integers, are some distance apart.

use llc_ir::{Block, IntPredicate};
use llc_opt_core::View;

use super::facts::{Fact, Place};
use super::{Evolution, Expression, Interval, Node, Recurrence};

/// How many facts, extremes and inductions one proof may chain, and how many claims it may try in all.
const MAX_DEPTH: u32 = 3;
const MAX_CLAIMS: u32 = 48;

/// That `low + gap <= high`.
#[derive(Clone, Copy)]
struct Claim {
    low: Expression,
    high: Expression,
    gap: i128,
    is_signed: bool,
    depth: u32,
}

impl Claim {
    /// What is left to show once the lower side, or the higher one, has been replaced.
    fn with(self, is_low: bool, side: Expression) -> Claim {
        let claim = Claim { depth: self.depth - 1, ..self };
        if is_low { Claim { low: side, ..claim } } else { Claim { high: side, ..claim } }
    }

    fn side(self, is_low: bool) -> Expression {
        if is_low { self.low } else { self.high }
    }
}

struct Prover<'a> {
    evolution: &'a mut Evolution,
    view: View<'a>,
    fuel: u32,
}

impl Evolution {
    /// Whether `left predicate right` surely holds in the block `place`.
    pub fn proves(
        &mut self,
        view: View,
        predicate: IntPredicate,
        left: Expression,
        right: Expression,
        place: Block,
    ) -> bool {
        use IntPredicate::*;
        let (left, right, facts) = (self.address(left), self.address(right), self.facts_at(view, Place::In(place)));
        let (low, high) = if matches!(predicate, Sgt | Sge | Ugt | Uge) { (right, left) } else { (left, right) };
        let gap = i128::from(matches!(predicate, Slt | Ult | Sgt | Ugt | Ne));
        let claim = Claim { low, high, gap, is_signed: predicate.is_signed(), depth: MAX_DEPTH };
        let is_stated = |it: &Fact| it.predicate == predicate && (it.left, it.right) == (left, right);
        if facts.iter().any(|fact| is_stated(fact) || is_stated(&fact.swapped())) {
            return true;
        }
        let difference = self.constant_difference(left, right);
        let mut prover = Prover { evolution: self, view, fuel: MAX_CLAIMS };
        match predicate {
            Eq => difference == Some(0),
            Ne if difference.is_some() => difference != Some(0),
            Ne => [(low, high), (high, low)].into_iter().any(|(low, high)| {
                [false, true].into_iter().any(|is_signed| prover.shows(Claim { low, high, is_signed, ..claim }, &facts))
            }),
            _ => prover.shows(claim, &facts) || prover.shows_with_other_sign(claim, &facts),
        }
    }

    /// The answer, if it is the same whenever `place` is reached.
    pub fn decide(
        &mut self,
        view: View,
        predicate: IntPredicate,
        left: Expression,
        right: Expression,
        place: Block,
    ) -> Option<bool> {
        let mut proves = |predicate| self.proves(view, predicate, left, right, place);
        if proves(predicate) { Some(true) } else { proves(predicate.inverse()).then_some(false) }
    }
}

impl Prover<'_> {
    fn interval(&mut self, expression: Expression, is_signed: bool, facts: &[Fact]) -> Interval {
        self.evolution.bounds_given(self.view, expression, facts).get(is_signed)
    }

    /// An order that keeps both sides from being negative holds for either signedness.
    fn shows_with_other_sign(&mut self, claim: Claim, facts: &[Fact]) -> bool {
        self.interval(claim.side(!claim.is_signed), true, facts).low >= 0
            && self.shows(Claim { is_signed: !claim.is_signed, ..claim }, facts)
    }

    fn shows(&mut self, claim: Claim, facts: &[Fact]) -> bool {
        let Some(fuel) = self.fuel.checked_sub(1) else { return false };
        self.fuel = fuel;
        let [low, high] = [claim.low, claim.high].map(|it| self.interval(it, claim.is_signed, facts));
        if low.high + claim.gap <= high.low || low.low + claim.gap > high.high {
            return low.high + claim.gap <= high.low;
        }
        self.by_difference(claim, low, high, facts)
            || claim.depth > 0
                && (self.by_extensions(claim, facts)
                    || self.by_facts(claim, facts)
                    || [true, false].into_iter().any(|is_low| self.by_structure(claim, is_low, facts)))
    }

    /// The wrapped difference is the true one if adding it to one side, or taking it from the other, cannot wrap.
    fn by_difference(&mut self, claim: Claim, low: Interval, high: Interval, facts: &[Fact]) -> bool {
        let is_compound = |it| matches!(self.evolution.node(it), Node::Sum(..) | Node::Recurrence(_));
        let difference = match self.evolution.constant_difference(claim.high, claim.low) {
            Some(number) => Interval::single(number.into()),
            None if claim.depth == MAX_DEPTH && (is_compound(claim.low) || is_compound(claim.high)) => {
                let difference = self.evolution.subtract(claim.high, claim.low);
                self.interval(difference, true, facts)
            }
            None => return false,
        };
        // A sum that wraps at the bottom only makes the higher side higher.
        let full = Interval::full(self.evolution.bits(claim.low), claim.is_signed);
        difference.low >= claim.gap
            && (low.high + difference.high <= full.high || high.low - difference.high >= full.low)
    }

    fn by_extensions(&mut self, claim: Claim, facts: &[Fact]) -> bool {
        let sides = [claim.low, claim.high].map(|it| self.evolution.node(it).clone());
        let [Node::Extend { operand: low, is_signed }, Node::Extend { operand: high, is_signed: other }] = sides else {
            return false;
        };
        is_signed == other
            && (claim.is_signed || !is_signed)
            && self.evolution.ty(low) == self.evolution.ty(high)
            && self.shows(Claim { low, high, is_signed, ..claim }, facts)
    }

    fn by_facts(&mut self, claim: Claim, facts: &[Fact]) -> bool {
        use IntPredicate::*;
        facts.iter().flat_map(|&fact| [fact, fact.swapped()]).any(|Fact { predicate, left, right }| match predicate {
            Ne => {
                claim.gap == 1
                    && (left, right) == (claim.low, claim.high)
                    && self.shows(Claim { gap: 0, depth: claim.depth - 1, ..claim }, facts)
            }
            Slt | Sle | Ult | Ule if predicate.is_signed() != claim.is_signed => false,
            Eq | Slt | Sle | Ult | Ule => {
                [(true, left, right), (false, right, left)].into_iter().any(|(is_low, near, far)| {
                    self.excess(claim, is_low, near, facts).is_some_and(|excess| {
                        let gap = claim.gap + excess - i128::from(matches!(predicate, Slt | Ult));
                        self.shows(Claim { gap, ..claim.with(is_low, far) }, facts)
                    })
                })
            }
            _ => false,
        })
    }

    /// How far one side of the claim reaches past `near` towards the other side, at most.
    fn excess(&mut self, claim: Claim, is_low: bool, near: Expression, facts: &[Fact]) -> Option<i128> {
        self.evolution.as_constant(near).is_none().then_some(())?;
        let offset = i128::from(self.evolution.constant_difference(claim.side(is_low), near)?);
        let excess = if is_low { offset } else { -offset };
        let full = Interval::full(self.evolution.bits(near), claim.is_signed);
        let mut fits =
            |it, offset| full.contains(self.interval(it, claim.is_signed, facts).plus(Interval::single(offset)));
        (excess >= 0 || fits(near, offset) || fits(claim.side(is_low), -offset)).then_some(excess)
    }

    fn by_structure(&mut self, claim: Claim, is_low: bool, facts: &[Fact]) -> bool {
        match *self.evolution.node(claim.side(is_low)) {
            Node::Extreme(kind, left, right) if kind.is_signed() == claim.is_signed => {
                let mut each = [left, right].into_iter().map(|it| self.shows(claim.with(is_low, it), facts));
                if kind.is_max() == is_low { each.all(|it| it) } else { each.any(|it| it) }
            }
            Node::Quotient(left, _) if is_low && !claim.is_signed => self.shows(claim.with(true, left), facts),
            Node::Recurrence(recurrence) if self.evolution.is_invariant(claim.side(!is_low), recurrence.id) => {
                self.shows(claim.with(is_low, recurrence.start), facts) && self.stays(claim, is_low, recurrence, facts)
            }
            _ => false,
        }
    }

    /// For a claim that holds in the first iteration.
    fn stays(
        &mut self,
        claim: Claim,
        is_low: bool,
        Recurrence { start, step, id }: Recurrence,
        facts: &[Fact],
    ) -> bool {
        let (view, moving, pace) = (self.view, claim.side(is_low), self.interval(step, true, facts));
        if if is_low { pace.high <= 0 } else { pace.low >= 0 } {
            return self.evolution.never_wraps(view, moving, claim.is_signed);
        }
        let (next, on_back_edge) =
            (self.evolution.add(moving, step), self.evolution.facts_at(view, Place::BackEdge(id)));
        if self.shows(Claim { depth: 1, ..claim.with(is_low, next) }, &on_back_edge) {
            return true;
        }
        // In steps of one it cannot get past its last value, or wrap, if that lies ahead of its first.
        let is_unit = pace == Interval::single(if is_low { 1 } else { -1 });
        let counts = self.evolution.counts(view, id);
        counts.exits.iter().filter_map(|exit| exit.bound).filter(|_| is_unit).take(2).any(|count| {
            if self.evolution.bits(count) != self.evolution.bits(moving) {
                return false;
            }
            let distance = self.evolution.scale(count, pace.low as i64);
            let last = self.evolution.add(start, distance);
            let ahead = Claim { gap: 0, ..claim.with(is_low, start) };
            let ahead = if is_low { Claim { high: last, ..ahead } } else { Claim { low: last, ..ahead } };
            self.shows(claim.with(is_low, last), facts) && self.shows(ahead, facts)
        })
    }
}
