//! Moves what only the code after a loop reads to the exit blocks.

use llc_ir::{Block, Cursor, Statistic, Value};
use llc_opt_core::{Effect, debug};
use smallvec::SmallVec;

use super::Mover;

static SUNK: Statistic = Statistic { pass: "licm", description: "Number of instructions sunk out of loops" };

const MAX_COPIES: usize = 4;

impl Mover<'_, '_> {
    /// Goes backwards, so that operands follow their users.
    pub(super) fn sink(&mut self) {
        for index in (0..self.blocks.len()).rev() {
            let mut next = self.context.function.last(self.blocks[index]);
            while let Some(instruction) = next {
                next = self.context.function.previous(instruction);
                if let Some(exits) = self.exits_that_read(instruction)
                    && self.is_movable(instruction)
                    && self.context.view().effect(instruction) == Effect::NONE
                {
                    self.sink_into(instruction, &exits);
                }
            }
        }
    }

    /// Each reads it by a phi of nothing else, or by an instruction that has been sunk.
    fn exits_that_read(&self, instruction: Value) -> Option<SmallVec<[Block; MAX_COPIES]>> {
        let (function, mut exits) = (&self.context.function, SmallVec::new());
        for user in function.users(instruction) {
            let block = Some(function.block(user)).filter(|&block| !self.loops.contains(self.shape.id, block))?;
            (!function.is_phi(user) || function.operands(user).iter().all(|&it| it == instruction)).then_some(())?;
            if !exits.contains(&block) {
                (exits.len() < MAX_COPIES).then(|| exits.push(block))?;
            }
        }
        let grows = exits.len() > 1 && self.context.view().optimizes_for_size();
        (!exits.is_empty() && !grows).then_some(exits)
    }

    fn sink_into(&mut self, instruction: Value, exits: &[Block]) {
        self.release(instruction);
        let function = &mut *self.context.function;
        for &exit in exits {
            let copy = function.duplicate(instruction, Cursor::Before(function.first_insertion_point(exit)));
            debug::forget_location(function, copy);
            let closes = |&phi: &Value| {
                function.operand(phi, 0) == instruction && function.operands(phi).iter().all(|&it| it == instruction)
            };
            for phi in function.phis(exit).filter(closes).collect::<SmallVec<[Value; 2]>>() {
                function.replace(phi, copy);
            }
            function.replace_uses_if(instruction, copy, |function, it| function.block(it.user) == exit);
        }
        debug::salvage(self.context.module, function, instruction);
        function.erase(instruction);
        self.context.count(&SUNK, 1);
    }
}
