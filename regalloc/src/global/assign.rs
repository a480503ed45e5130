//! Choosing a register for a piece: one that saves a copy, any free one, or the one whose holders are lightest.

use std::ops::ControlFlow;

use llc_machine_ir::PhysReg;
use smallvec::SmallVec;

use super::Allocator;
use super::piece::{Kind, PieceId, within};
use crate::liveness::{Occurrence, Segment};

/// What saving and restoring a callee-saved register costs, in loads at the entry.
const FIRST_USE_COST: f32 = 1.0;
/// A value does not take an unused callee-saved register if it is accessed less often than this,
const CHEAP_TRAFFIC: f32 = 1.0;
/// or lives across no more calls than this, which run less often than that.
const MOST_COLD_CALLS: usize = 2;
const COLD_CALLS: f32 = 0.45;
/// No more pieces than this are evicted for one that could be split instead.
const MOST_VICTIMS: usize = 12;
/// The search for victims reads about this many registers along the whole piece: those that calls leave alone.
const SCANNED_REGISTERS: usize = 8;
/// No more pieces than this, each of no more positions than that, change their register to save another's copy.
const MOST_DISPLACED: usize = 2;
const LARGEST_DISPLACED: u32 = 2048;

/// Registers on the other side of a piece's copies, each with the frequency of those copies, the best first.
type Hints = SmallVec<[(PhysReg, f32); 4]>;
type Victims = SmallVec<[PieceId; 4]>;

pub(super) enum Outcome {
    Placed,
    /// The only free registers would have to be saved, which costs more than splitting the piece.
    BetterSplit,
    NoRoom,
}

/// What a piece may evict.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub weight: f32,
    /// Whether it may also evict heavier pieces, if they merely pass through it.
    pub displaces_idle: bool,
}

impl Allocator<'_> {
    /// Gives the piece a register if it can have one.
    #[inline]
    pub(super) fn place(&mut self, id: PieceId) -> Outcome {
        if self.pieces[id].has_copies && self.follow_hints(id) {
            return Outcome::Placed;
        }
        let (segments, mut unsaved) = (self.pieces.segments(id), None);
        for register in self.candidates(self.pieces[id].value) {
            if !self.matrix.is_free(register, segments) {
                continue;
            }
            if !self.is_unsaved(register) {
                self.assign(id, register);
                return Outcome::Placed;
            }
            unsaved = unsaved.or(Some(register));
        }
        let claim = Claim { weight: self.pieces[id].weight, displaces_idle: false };
        match unsaved {
            Some(_) if self.is_cheaper_in_memory(id) => return Outcome::BetterSplit,
            Some(register) => self.assign(id, register),
            None if self.evict_for(id, claim) => {}
            None => return Outcome::NoRoom,
        }
        Outcome::Placed
    }

    #[inline]
    pub(super) fn assign(&mut self, id: PieceId, register: PhysReg) {
        self.matrix.take(register, self.pieces.segments(id), id);
        self.unsaved &= !self.function.registers.units(register);
        self.record(id, Some(register));
    }

    pub(super) fn unassign(&mut self, id: PieceId) {
        let register = self.pieces[id].register.expect("the piece has a register");
        self.matrix.release(register, self.pieces.segments(id));
        self.record(id, None);
    }

    #[inline]
    fn record(&mut self, id: PieceId, register: Option<PhysReg>) {
        self.pieces[id].register = register;
        if self.pieces[id].has_copies {
            for copy in self.pieces.occurrences(id).iter().filter(|it| it.is_copy()) {
                self.copy_sides[copy.start() as usize] = register;
            }
        }
    }

    #[inline]
    pub(super) fn is_unsaved(&self, register: PhysReg) -> bool {
        self.function.registers.units(register).intersects(self.unsaved)
    }

    pub(super) fn first_use_cost(&self, register: PhysReg) -> f32 {
        if self.is_unsaved(register) && !self.function.optimizes_for_size() { FIRST_USE_COST } else { 0.0 }
    }

    /// Whether a slot costs the piece less than saving one more register would: all along, or around a few calls.
    fn is_cheaper_in_memory(&self, id: PieceId) -> bool {
        let piece = &self.pieces[id];
        if piece.kind != Kind::Whole || self.function.optimizes_for_size() {
            return false;
        }
        let accesses = self.pieces.occurrences(id).iter().filter(|it| it.reads() || !piece.is_constant);
        if accesses.map(|it| self.frequency(it.position())).sum::<f32>() < CHEAP_TRAFFIC {
            return true;
        }
        let mut crossed = self.pieces.segments(id).iter().flat_map(|segment| {
            let later = &self.calls[self.calls.partition_point(|&call| call < segment.start)..];
            later.iter().take_while(|&&call| call < segment.end)
        });
        let frequency: f32 = crossed.by_ref().take(MOST_COLD_CALLS).map(|&call| self.frequency(call)).sum();
        frequency > 0.0 && frequency < COLD_CALLS && crossed.next().is_none()
    }

    pub(super) fn hints(&self, id: PieceId) -> Hints {
        let (mut hints, class) =
            (Hints::new(), self.function.registers.class(self.function.class(self.pieces[id].value)));
        let other_side = |copy: &Occurrence| self.copy_sides[copy.start() as usize ^ 1];
        for copy in self.pieces.occurrences(id).iter().filter(|it| it.is_copy()) {
            let Some(register) = other_side(copy).filter(|other| class.registers.contains(other)) else { continue };
            let frequency = self.frequency(copy.position());
            match hints.iter_mut().find(|(known, _)| *known == register) {
                Some((_, sum)) => *sum += frequency,
                None => hints.push((register, frequency)),
            }
        }
        hints.sort_by(|one, other| other.1.total_cmp(&one.1));
        hints
    }

    /// The frequency of the copies that the piece saves by being in its register.
    fn saving(&self, id: PieceId) -> f32 {
        let piece = &self.pieces[id];
        if !piece.has_copies {
            return 0.0;
        }
        let is_saved = |it: &&Occurrence| it.is_copy() && self.copy_sides[it.start() as usize ^ 1] == piece.register;
        self.pieces.occurrences(id).iter().filter(is_saved).map(|copy| self.frequency(copy.position())).sum()
    }

    fn follow_hints(&mut self, id: PieceId) -> bool {
        let hint = self.hints(id).into_iter().find(|&(register, gain)| self.vacate(id, register, gain));
        hint.inspect(|&(register, _)| self.assign(id, register)).is_some()
    }

    /// Makes the register free for the piece, if its holders can have others for less than `gain`.
    fn vacate(&mut self, id: PieceId, register: PhysReg, mut gain: f32) -> bool {
        let segments = self.pieces.segments(id);
        if self.matrix.is_free(register, segments) {
            return true;
        }
        let is_small = |holder: PieceId| self.pieces[holder].size <= LARGEST_DISPLACED;
        let Some(holders) = self.holders(register, segments, MOST_DISPLACED, is_small) else { return false };
        let mut moves: SmallVec<[(PieceId, PhysReg); MOST_DISPLACED]> = SmallVec::new();
        for holder in holders {
            gain -= self.saving(holder);
            let units = self.function.registers.units(register);
            let is_refuge = |other: &PhysReg| {
                !self.function.registers.units(*other).intersects(units | self.unsaved)
                    && self.matrix.is_free(*other, self.pieces.segments(holder))
                    && moves.iter().all(|&(moved, _)| self.pieces[moved].register == self.pieces[holder].register)
            };
            match self.candidates(self.pieces[holder].value).take_while(|_| gain > 0.0).find(is_refuge) {
                Some(refuge) => moves.push((holder, refuge)),
                None => return false,
            }
        }
        for (holder, refuge) in moves {
            self.unassign(holder);
            self.assign(holder, refuge);
        }
        true
    }

    /// Gives pieces a second chance to save copies, now that the other sides have their registers.
    pub(super) fn mend_hints(&mut self) {
        for id in self.pieces.table.keys() {
            let piece = &self.pieces[id];
            let Some(current) = piece.register.filter(|_| piece.has_copies) else { continue };
            let is_missed = |it: &Occurrence| {
                it.is_copy() && self.copy_sides[it.start() as usize ^ 1].is_some_and(|other| other != current)
            };
            if !self.pieces.occurrences(id).iter().any(is_missed) {
                continue;
            }
            let saved = self.saving(id);
            let mut better =
                self.hints(id).into_iter().take_while(|&(register, gain)| register != current && gain > saved);
            if let Some((register, _)) = better.find(|&(register, gain)| self.vacate(id, register, gain - saved)) {
                self.unassign(id);
                self.assign(id, register);
            }
        }
    }

    /// The pieces that hold a register within the segments, if they are few enough and all pass the test.
    #[inline]
    fn holders(
        &self,
        register: PhysReg,
        segments: &[Segment],
        limit: usize,
        mut may_go: impl FnMut(PieceId) -> bool,
    ) -> Option<Victims> {
        if !self.matrix.can_be_freed(register, segments) {
            return None;
        }
        let mut holders = Victims::new();
        let outcome = self.matrix.try_for_each_holder(register, segments, |holder| {
            if !holders.iter().rev().take(MOST_VICTIMS).any(|&known| known == holder) {
                if holders.len() == limit || !may_go(holder) {
                    return ControlFlow::Break(());
                }
                holders.push(holder);
            }
            ControlFlow::Continue(())
        });
        outcome.is_continue().then_some(holders)
    }

    /// The register whose heaviest holder is lightest, of those that a claim is enough for.
    pub(super) fn cheapest_eviction(
        &self,
        id: PieceId,
        segments: &[Segment],
        claim: Claim,
    ) -> Option<(PhysReg, Victims)> {
        let piece = &self.pieces[id];
        let limit = if piece.kind == Kind::Essential { usize::MAX } else { MOST_VICTIMS };
        let (mut best, mut bound) = (None, claim.weight);
        for register in self.candidates(piece.value) {
            let mut heaviest = 0.0f32;
            let holders = self.holders(register, segments, limit, |holder| {
                let mut weight = self.pieces[holder].weight;
                if claim.displaces_idle && self.is_idle(holder, segments) {
                    // Below the claim, and still in the order of the weights.
                    weight = 0.5 * claim.weight * (weight / (weight + claim.weight));
                }
                heaviest = heaviest.max(weight);
                weight < bound
            });
            if let Some(holders) = holders {
                (best, bound) = (Some((register, holders)), heaviest);
            }
        }
        best
    }

    fn is_idle(&self, id: PieceId, segments: &[Segment]) -> bool {
        let occurrences = self.pieces.occurrences(id);
        self.pieces[id].kind != Kind::Essential && segments.iter().all(|&it| within(occurrences, it).is_empty())
    }

    pub(super) fn evict_for(&mut self, id: PieceId, claim: Claim) -> bool {
        let piece = self.pieces[id];
        // An essential piece only evicts what is lighter, so that ends by itself.
        if piece.kind != Kind::Essential && (piece.evictions_left == 0 || self.steps_left == 0) {
            return false;
        }
        self.spend(piece.segments.range().len() + piece.size as usize / 64 * SCANNED_REGISTERS);
        let Some((register, victims)) = self.cheapest_eviction(id, self.pieces.segments(id), claim) else {
            return false;
        };
        for victim in victims {
            if self.pieces[victim].register.is_none() {
                continue;
            }
            self.unassign(victim);
            if self.pieces[victim].weight >= piece.weight {
                self.pieces[victim].evictions_left = 0;
            }
            self.ready.push(victim);
            self.counts.evicted += 1;
        }
        self.pieces[id].evictions_left = piece.evictions_left.saturating_sub(1);
        self.assign(id, register);
        true
    }
}
