//! Moves what all successors of a block begin with into that block.

use llc_ir::{AttributeKind, Block, Operation, Value};
use llc_opt_core::{Effect, View, merge};
use smallvec::SmallVec;

use super::Simplifier;
use crate::shapes;

/// How many unlike instructions are passed over.
const MAX_SKIPPED: usize = 20;

/// What the instructions that were passed over may do.
#[derive(Default)]
struct Skipped {
    count: usize,
    effect: Effect,
    may_stop: bool,
}

impl Simplifier<'_> {
    pub(super) fn hoist_common_code(&mut self, head: Block) -> bool {
        let function = &*self.function;
        let arms = || function.successors(head).iter().copied().filter(|&arm| !shapes::is_dead_end(function, arm));
        if !arms().all(|arm| self.is_arm(arm, head)) {
            return false;
        }
        let mut row: SmallVec<[Value; 4]> = arms().filter_map(|arm| function.first(arm)).collect();
        let (place, revision, mut skipped) = (function.terminator(head), function.revision(), Skipped::default());
        while row.len() > 1 && skipped.count < MAX_SKIPPED {
            let view = self.view();
            let Some(next) = row.iter().map(|&it| view.next(it)).collect::<Option<SmallVec<_>>>() else { break };
            let is_same =
                |&other: &Value| is_alike(view, row[0], other) && view.operands(row[0]) == view.operands(other);
            if row[1..].iter().all(is_same) && skipped.lets_pass(view, row[0]) {
                self.function.move_before(place, row[0]);
                for &other in &row[1..] {
                    merge::combine(self.module, self.function, row[0], other);
                    self.function.replace(other, row[0]);
                }
            } else {
                row.iter().for_each(|&instruction| skipped.add(view, instruction));
                skipped.count += 1;
            }
            row = next;
        }
        self.function.revision() != revision
    }
}

impl Skipped {
    fn add(&mut self, view: View, instruction: Value) {
        let is_alloca = matches!(view.operation(instruction), Operation::Alloca { .. });
        self.effect |= if is_alloca { Effect::BOTH } else { view.effect(instruction) };
        self.may_stop |= !view.always_continues(instruction);
    }

    fn lets_pass(&self, view: View, instruction: Value) -> bool {
        let home = view.block_of(instruction);
        if self.count == 0 {
            return true;
        }
        let has_effects = view.has_side_effects(instruction);
        !(has_effects && self.effect != Effect::NONE
            || self.effect.writes() && view.effect(instruction).reads()
            || self.may_stop && !view.is_speculatable(instruction)
            || !view.always_continues(instruction)
            || view.operands(instruction).iter().any(|&operand| view.block_of(operand) == home))
    }
}

/// Whether one instruction can stand for both, given the same operands.
pub(super) fn is_alike(view: View, first: Value, second: Value) -> bool {
    use Operation::*;
    let operand_types = |it| view.operands(it).iter().map(move |&operand| view.ty(operand));
    let does_the_same = match (view.operation(first), view.operation(second)) {
        (Phi | Alloca { .. } | LandingPad { .. }, _) => false,
        (Load(ours), Load(theirs)) | (Store(ours), Store(theirs)) => {
            ours == theirs || ours.is_plain() && theirs.is_plain()
        }
        (ExtractValue(ours), ExtractValue(theirs)) | (InsertValue(ours), InsertValue(theirs)) => {
            view.indices(ours) == view.indices(theirs)
        }
        (Call(_), Call(_)) => {
            view.callee(first) == view.callee(second)
                && view.call_site(first) == view.call_site(second)
                && view.inline_asm_of(first).is_none()
                && !view.is_tied_to_return(first)
                && ![AttributeKind::NoMerge, AttributeKind::Convergent].iter().any(|&kind| view.call_is(first, kind))
        }
        (ours, theirs) => ours == theirs && !ours.is_terminator(),
    };
    does_the_same && view.ty(first) == view.ty(second) && operand_types(first).eq(operand_types(second))
}
