//! Branch relaxation: sizes the gaps of each piece.
//!
//! All branches start short. Each round lays the piece out and lengthens those that do not reach, until none is left.
//! Branches only grow, so real code settles in two or three rounds; if a piece does not settle within a fixed number,
//! all its branches become long, which keeps the time linear.

use cranelift_entity::SecondaryMap;
use llc_ir::{Limits, Statistic, Statistics};

use super::{Encoder, Filling, LocalPlace, Piece, Place};
use crate::LocalId;

static LENGTHENED: Statistic = Statistic { pass: "branch-relaxation", description: "Branches lengthened" };
static UNSETTLED: Statistic =
    Statistic { pass: "branch-relaxation", description: "Functions whose branches were all lengthened at once" };

const MAX_ROUNDS: usize = 24;
/// How often gaps that depend on distances may change. Tables need three rounds.
const MAX_MEASUREMENTS: usize = 64;

impl Encoder {
    pub fn relax(&mut self, limits: Limits, statistics: &mut Statistics) {
        self.relax_branches(limits, statistics);
        let mut rounds = 0;
        while rounds < MAX_MEASUREMENTS && !self.measured_gaps.is_empty() && self.measure() {
            self.relax_branches(limits, statistics);
            rounds += 1;
        }
        (self.is_relaxed, self.is_unsettled) = (true, rounds == MAX_MEASUREMENTS);
    }

    fn relax_branches(&mut self, limits: Limits, statistics: &mut Statistics) {
        for (index, piece) in self.pieces[..self.sections.len()].iter_mut().enumerate() {
            let mut lengthened = 0;
            for round in 0.. {
                piece.lay_out();
                let gives_up = round == limits.cap(MAX_ROUNDS);
                let count = piece.lengthen_branches(index as u32, &self.locals, gives_up);
                if count == 0 {
                    break;
                }
                lengthened += count;
                statistics.add(&UNSETTLED, gives_up.into());
            }
            statistics.add(&LENGTHENED, lengthened);
        }
    }
}

impl LocalPlace {
    /// The place, if a branch in `piece` is bound to go there.
    pub(super) fn within(self, piece: u32) -> Option<Place> {
        self.place.filter(|place| place.piece == piece && !self.is_exported)
    }
}

impl Piece {
    fn lay_out(&mut self) {
        let mut total: u64 = 0;
        for gap in &mut self.gaps {
            let size = match gap.filling {
                Filling::Branch { ref branch, is_long, .. } => {
                    u64::from(if is_long { branch.long.length } else { branch.short.length })
                }
                Filling::Align { align, max_padding, .. } => {
                    let padding = total.wrapping_add(gap.offset as u64).wrapping_neg() & (align.bytes() - 1);
                    if max_padding.is_some_and(|most| padding > most.into()) { 0 } else { padding }
                }
                Filling::Bytes { count, .. } => count,
                Filling::Measured(ref measured) => measured.size,
            };
            total = total.saturating_add(size);
            gap.total = total;
        }
    }

    /// Lengthens the short branches that do not reach, or all of them, and returns how many.
    fn lengthen_branches(&mut self, piece: u32, locals: &SecondaryMap<LocalId, LocalPlace>, all: bool) -> usize {
        let mut count = 0;
        for index in 0..self.gaps.len() {
            let gap = &self.gaps[index];
            let Filling::Branch { ref branch, destination, is_long: false } = gap.filling else { continue };
            let address = self.address(Place { piece, gaps: index as u32, offset: gap.offset });
            let reaches = locals[destination].within(piece).is_some_and(|destination| {
                branch.short.kind.range.contains(&branch.short.displacement(address, self.address(destination)))
            });
            if (all || !reaches)
                && let Filling::Branch { is_long, .. } = &mut self.gaps[index].filling
            {
                *is_long = true;
                count += 1;
            }
        }
        count
    }
}
