//! What a register is worth to one part of a piece, compared with leaving that part in memory.

use super::bundles::{ENTRY, EXIT};
use super::graph::{NONE, Part};
use crate::liveness::{Occurrence, Position, Segment};

#[derive(Clone, Copy, Default)]
pub(super) struct Terms {
    /// The gain from being in the register on each side; minus infinity where that cannot be.
    pub gains: [f32; 2],
    /// The loss from being in the register on that side only.
    pub losses: [f32; 2],
    /// Whether the register can be held from one border to the other.
    pub is_through: bool,
    /// Otherwise, where the entry side gives the register up, and where the exit side takes it.
    pub bounds: [Position; 2],
}

impl Terms {
    /// `taken` reaches from the first to the last position at which the register is not free.
    #[inline]
    pub fn of(part: &Part, all_occurrences: &[Occurrence], taken: Option<Segment>) -> Terms {
        let is_through = taken.is_none() && part.nodes[ENTRY] != NONE && part.nodes[EXIT] != NONE;
        let Segment { start: first_taken, end: free_from } = taken.unwrap_or(Segment { start: NONE, end: 0 });
        // The label of the block, if the part has it.
        let body = part.segment.start + 2;
        let (mut gains, mut bounds, mut needed_from) = ([0.0; 2], [body, part.exit], part.exit);
        let mut moves = [if taken.is_some() || part.continues { part.store } else { 0.0 }, part.load];
        for (index, occurrence) in all_occurrences[part.occurrences.range()].iter().enumerate() {
            if index == 0 && !occurrence.reads() {
                // A value that is born behind the block's exit is of no concern to that exit.
                needed_from = part.exit.max(part.segment.start);
                bounds[EXIT] = needed_from;
            }
            // Loads before reads and stores behind writes are needed in memory too, so they are no loss.
            if occurrence.end() <= first_taken {
                (gains[ENTRY], bounds[ENTRY]) = (part.load, occurrence.end());
                moves[ENTRY] = if occurrence.writes() { 0.0 } else { moves[ENTRY] };
            }
            if occurrence.start() >= free_from {
                (moves[EXIT], bounds[EXIT]) = (0.0, bounds[EXIT].min(occurrence.start()));
                gains[EXIT] = if occurrence.writes() { part.store } else { gains[EXIT] };
            }
        }
        if is_through {
            return Terms { gains, losses: moves, is_through, bounds };
        }
        let can_enter = first_taken >= body;
        let can_leave = needed_from >= free_from.max(part.segment.start) && needed_from < part.segment.end;
        let net = |side: usize, is_possible| if is_possible { gains[side] - moves[side] } else { f32::NEG_INFINITY };
        Terms { gains: [net(ENTRY, can_enter), net(EXIT, can_leave)], losses: [0.0; 2], is_through, bounds }
    }
}
