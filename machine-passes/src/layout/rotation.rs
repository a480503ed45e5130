//! Chooses with which of its blocks a loop starts, so that the fewest branches are taken.

use llc_ir::graph::{Frequencies, Loop, Loops};
use llc_machine_ir::{Block, MachineFunction};

use super::placement::fall_through_candidates;

/// The cost of running a jump, besides its being taken, in taken branches.
const JUMP_COST: f32 = 0.5;
/// A rotation must save this much in each iteration, since it usually adds a jump into the loop.
const LEAST_GAIN: f32 = 0.01;
/// Larger loops stay as they are: a branch more or less does not matter there, and deep nests stay linear.
const LARGEST_LOOP: usize = 128;

pub(super) struct Rotation<'a> {
    pub function: &'a MachineFunction,
    pub loops: &'a Loops,
    pub frequencies: &'a Frequencies,
}

impl Rotation<'_> {
    /// `blocks` are those of the loop in their order, header first. They follow `before`.
    pub fn rotate(&self, current: Loop, before: Block, blocks: &mut [Block]) {
        let (header, last) = (blocks[0], blocks[blocks.len() - 1]);
        if blocks.len() > self.function.options.limits.cap(LARGEST_LOOP) {
            return;
        }
        // What a cut between `bottom` and `top` saves at the two ends, less what it loses between them.
        let worth = |bottom: Block, top: Block| {
            let exits = fall_through_candidates(self.function, bottom).filter(|&to| !self.loops.contains(current, to));
            let leaving = exits.map(|exit| self.saving(bottom, exit)).fold(0.0, f32::max);
            self.saving(before, top) + leaving - self.saving(bottom, top)
        };
        let (mut best_cut, mut best) = (0, worth(last, header) + LEAST_GAIN * self.frequencies.of_block(header));
        for cut in 1..blocks.len() {
            let is_in_inner_loop = |block| self.loops.innermost(block) != Some(current);
            let (bottom, top) = (blocks[cut - 1], blocks[cut]);
            if !(is_in_inner_loop(bottom) && is_in_inner_loop(top)) && worth(bottom, top) > best {
                (best_cut, best) = (cut, worth(bottom, top));
            }
        }
        blocks.rotate_left(best_cut);
    }

    /// What it saves to have `to` right behind `from`, over having none of its successors there.
    fn saving(&self, from: Block, to: Block) -> f32 {
        if fall_through_candidates(self.function, from).all(|candidate| candidate != to) {
            return 0.0;
        }
        let share = self.function[from].edge_to(to).map_or(0.0, |edge| edge.probability.as_f32());
        let is_conditional = fall_through_candidates(self.function, from).count() > 1;
        let jumps = if is_conditional { share.min(1.0 - share) } else { share };
        self.frequencies.of_block(from) * (share + JUMP_COST * jumps)
    }
}
