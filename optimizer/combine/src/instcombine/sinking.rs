//! Moves an instruction to the one block that needs it, if that runs no more often.

use llc_ir::{Operation, Value};
use llc_opt_core::{Effect, debug};

use super::Combiner;

const MAX_USES: u32 = 8;

impl Combiner<'_> {
    #[inline]
    pub(super) fn sink(&mut self, it: Value) {
        let function = &*self.function;
        let mut blocks = function.uses(it).map(|it| function.block_of_use(it));
        let (home, Some(block)) = (function.block(it), blocks.next()) else { return };
        if block == home || function.use_count(it) > MAX_USES || !blocks.all(|other| other == block) {
            return;
        }
        drop(blocks);
        let view = self.view();
        let is_next = function.single_predecessor(block) == Some(home);
        let can_move = match function.operation(it) {
            _ if !is_next && !function.successors(block).is_empty() => false,
            Operation::Phi | Operation::Alloca { .. } => false,
            Operation::Load(access) => access.is_plain() && is_next && self.is_unclobbered_to_end(it),
            Operation::Call(_) => view.is_speculatable(it),
            _ => !view.has_side_effects(it) && view.effect(it) == Effect::NONE,
        };
        if can_move {
            debug::salvage(self.module, self.function, it);
            self.function.move_before(self.function.first_insertion_point(block), it);
            (0..self.function.operands(it).len()).for_each(|index| self.revisit(self.function.operand(it, index)));
            self.counts.sunk += 1;
        }
    }
}
