//! Moves invariant instructions to the preheader.

use llc_ir::{AttachmentKind, AttributeKind, Operation, Statistic, Value};
use llc_opt_analysis::alias::Location;
use llc_opt_analysis::pointers;
use llc_opt_core::{Effect, debug, merge};

use super::Mover;

static HOISTED: Statistic = Statistic { pass: "licm", description: "Number of instructions hoisted out of loops" };

impl Mover<'_, '_> {
    pub(super) fn hoist(&mut self) {
        let speculates = self.context.parameters.switch("allowspeculation", true);
        let (module, place) = (self.context.module, self.context.function.terminator(self.shape.preheader));
        for index in 0..self.blocks.len() {
            let mut next = Some(self.context.function.first_non_phi(self.blocks[index]));
            while let Some(instruction) = next {
                let view = self.context.view();
                next = view.next(instruction);
                if !view.operands(instruction).iter().all(|&it| self.is_invariant(it)) || !self.is_movable(instruction)
                {
                    continue;
                }
                let is_sure = self.is_sure(instruction);
                let may_run = is_sure || speculates && pointers::is_speculatable_before(view, instruction, place);
                if !may_run || !self.reads_the_same(instruction) {
                    continue;
                }
                self.release(instruction);
                let function = &mut *self.context.function;
                function.move_before(place, instruction);
                if is_sure {
                    debug::forget_location(function, instruction)
                } else {
                    merge::prepare_to_speculate(module, function, instruction)
                }
                self.context.count(&HOISTED, 1);
            }
        }
    }

    /// Whether it does no more than give a result.
    pub(super) fn is_movable(&self, instruction: Value) -> bool {
        let view = self.context.view();
        match view.operation(instruction) {
            Operation::Alloca { .. } | Operation::Phi => false,
            Operation::Call(_) => {
                !view.has_side_effects(instruction)
                    && view.is_duplicable(instruction)
                    && !view.call_is(instruction, AttributeKind::StrictFp)
                    && !view.result_has(instruction, AttributeKind::NoAlias)
                    && view.inline_asm_of(instruction).is_none_or(|asm| !asm.has_side_effects)
            }
            _ => !view.has_side_effects(instruction),
        }
    }

    /// Whether nothing in the loop writes what it reads.
    fn reads_the_same(&mut self, instruction: Value) -> bool {
        let (view, aliases) = (self.context.view(), &mut *self.aliases);
        if view.effect(instruction) == Effect::NONE
            || view.attachment(instruction, AttachmentKind::INVARIANT_LOAD).is_some()
        {
            return true;
        }
        let place =
            Location::of(view, instruction).map(|location| aliases.place(view, &location.across(self.shape.header)));
        if place.is_some_and(|place| aliases.is_constant_place(view, &place)) {
            return true;
        }
        let Some(writers) = &mut self.summary.writers else { return false };
        let has_scopes = view
            .attachment(instruction, AttachmentKind::NOALIAS)
            .or(view.attachment(instruction, AttachmentKind::ALIAS_SCOPE))
            .is_some();
        let clobbers = |&writer: &Value| match &place {
            Some(place) => aliases.effect_on_place(view, writer, place, Effect::WRITE).writes(),
            None => has_scopes || aliases.interference(view, writer, instruction).writes(),
        };
        // What has stood in the way of one load is likely to stop the next too.
        writers.iter().position(clobbers).inspect(|&found| writers.swap(0, found)).is_none()
    }
}
