//! Deletes loops that end and leave nothing behind, and the back edges of those that never repeat.

use cranelift_entity::SecondaryMap;
use llc_ir::graph::{Loop, Loops};
use llc_ir::{Block, Intrinsic, Module, Operation, RecordKind, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::evolution::Evolution;
use llc_opt_analysis::loop_form::{self, Shape};
use llc_opt_core::{Function, View, cleanup, edges};

use crate::size;

static DELETED: Statistic = Statistic { pass: "loop-deletion", description: "Number of loops deleted" };
static BROKEN: Statistic =
    Statistic { pass: "loop-deletion", description: "Number of loops whose back edge was removed" };

pub fn run(context: &mut Context) {
    let (module, loops, view) = (context.module, context.function.loops(), context.view());
    let (mut evolution, mut is_idle) =
        (Evolution::new(context.function), SecondaryMap::<Loop, bool>::with_default(true));
    for id in loops.iter().rev() {
        let ends = |shape| loop_form::must_progress(view, shape) || evolution.counts(view, id).max.is_some();
        is_idle[id] = is_idle[id]
            && is_idle_itself(view, &loops, id)
            && !size::has_irreducible_cycle(view, &loops, id)
            && Shape::of(&view, &loops, id).is_some_and(ends);
        if let Some(parent) = loops.parent(id) {
            is_idle[parent] &= is_idle[id];
        }
    }
    let (mut dead, mut single, mut is_gone) = (Vec::new(), Vec::new(), SecondaryMap::<Loop, bool>::new());
    for id in loops.iter() {
        is_gone[id] = loops.parent(id).is_some_and(|parent| is_gone[parent]);
        let Some(shape) = Shape::of(&view, &loops, id).filter(|_| !is_gone[id]) else { continue };
        if let Some(exit) = is_idle[id].then(|| only_outcome(view, &loops, id)).flatten() {
            is_gone[id] = true;
            dead.push((shape, exit));
        } else if evolution.counts(view, id).max == Some(0) && has_plain_latch(&view, shape) {
            single.push(shape);
        }
    }
    dead.iter().for_each(|&(shape, exit)| bypass(module, context.function, &loops, shape, exit));
    single.iter().for_each(|shape| break_back_edge(module, context.function, shape.latch, shape.header));
    if dead.len() + single.len() > 0 {
        cleanup::erase_unreachable_blocks(context.function);
    }
    context.count(&DELETED, dead.len());
    context.count(&BROKEN, single.len());
}

/// Whether the blocks that are in no inner loop have no effect.
fn is_idle_itself(view: View, loops: &Loops, id: Loop) -> bool {
    let own = loops.blocks(id).iter().filter(|&&block| loops.innermost(block) == Some(id));
    own.flat_map(|&block| view.function.instructions(block)).all(|it| is_idle(view, it))
}

pub(crate) fn is_idle(view: View, instruction: Value) -> bool {
    matches!(view.operation(instruction), Operation::Jump | Operation::Branch | Operation::Switch)
        || !view.has_side_effects(instruction) && !matches!(view.operation(instruction), Operation::Alloca { .. })
        || matches!(view.called_intrinsic(instruction), Some(Intrinsic::Assume | Intrinsic::NoAliasScopeDecl))
}

/// The one exit block, if it receives the same whenever the loop is left.
fn only_outcome(view: View, loops: &Loops, id: Loop) -> Option<Block> {
    let [exit] = loop_form::exit_blocks(&view, loops, id)[..] else { return None };
    let is_fixed =
        |phi| cleanup::only_incoming(&view, phi).is_some_and(|it| loop_form::is_invariant(&view, loops, id, it));
    let is_dedicated = view.predecessors(exit).all(|from| loops.contains(id, from));
    (is_dedicated && view.phis(exit).all(|phi| !view.is_used(phi) || is_fixed(phi))).then_some(exit)
}

/// Leaves the loop out of reach. The variables that it sets are unknown afterwards.
fn bypass(module: &Module, function: &mut Function, loops: &Loops, shape: Shape, exit: Block) {
    for phi in function.phi_list(exit) {
        let value = if function.is_used(phi) { function.operand(phi, 0) } else { function.poison(function.ty(phi)) };
        function.replace(phi, value);
    }
    let records = loop_form::instructions(function, loops, shape.id).flat_map(|it| function.records(it));
    let lost: Vec<_> = records.filter(|record| record.kind == RecordKind::Value).cloned().collect();
    for mut record in lost {
        record.operands_mut().for_each(|value| *value = function.poison(function.ty(*value)));
        function.prepend_record(function.first_insertion_point(exit), record);
    }
    // Later accesses may name these scopes, and one without a declaration would hold for the whole function.
    let declares = |&it: &Value| function.view(module).called_intrinsic(it) == Some(Intrinsic::NoAliasScopeDecl);
    let declarations: Vec<Value> = loop_form::instructions(function, loops, shape.id).filter(declares).collect();
    let jump = function.terminator(shape.preheader);
    declarations.into_iter().for_each(|declaration| function.move_before(jump, declaration));
    edges::forget_edge(function, shape.preheader, shape.header);
    function.erase(jump);
    edges::append_jump(module, function, shape.preheader, exit);
}

pub(crate) fn has_plain_latch(function: &Function, shape: Shape) -> bool {
    matches!(function.operation(function.terminator(shape.latch)), Operation::Jump | Operation::Branch)
}

/// For a [plain](has_plain_latch) latch that never goes to `header`.
pub(crate) fn break_back_edge(module: &Module, function: &mut Function, latch: Block, header: Block) {
    function.detach(function.terminator(latch), llc_ir::AttachmentKind::LOOP);
    match function.successors(latch).iter().find(|&&to| to != header) {
        Some(&exit) => {
            crate::tidy::decide_branch(function, latch, exit);
            edges::jump_to(module, function, latch, exit);
        }
        None => edges::make_unreachable(module, function, function.terminator(latch)),
    }
}
