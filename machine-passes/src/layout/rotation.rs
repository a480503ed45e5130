//! Chooses with which of its blocks a loop starts, so that the fewest branches are taken.

use llc_ir::graph::{Frequencies, Loop, Loops};
use llc_machine_ir::{Block, MachineFunction};

use super::placement::fall_through_candidates;

/// The cost of running a jump, besides its being taken, in taken branches.
const JUMP_COST: f32 = 0.5;
/// A rotation must save this much in each iteration, since it usually adds a jump into the loop.
const LEAST_GAIN: f32 = 0.01;
/// Larger loops are not rotated, and are left alone if they lie deeper, which keeps deep nests linear.
const LARGEST_LOOP: usize = 128;
const DEEPEST_LARGE_LOOP: u32 = 3;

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
            if self.loops.depth(header) <= DEEPEST_LARGE_LOOP {
                self.raise_latch(current, before, blocks);
            }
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

    /// Moves the best latch alone before the header. In an interpreter, all cases jump to it from afar anyway.
    fn raise_latch(&self, current: Loop, before: Block, blocks: &mut [Block]) {
        let header = blocks[0];
        let is_latch = |&index: &usize| {
            self.loops.innermost(blocks[index]) == Some(current)
                && matches!(self.function[blocks[index]].successors(), [edge] if edge.to == header)
        };
        let gain = |index: usize| self.saving(blocks[index], header) - self.saving(blocks[index - 1], blocks[index]);
        let best = (1..blocks.len()).filter(is_latch).max_by(|&one, &other| gain(one).total_cmp(&gain(other)));
        if let Some(index) = best.filter(|&index| gain(index) > self.saving(before, header)) {
            blocks[..=index].rotate_right(1);
        }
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
