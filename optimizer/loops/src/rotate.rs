//! Turns a loop that tests at its top into one that tests at its bottom, behind a copy of the test.
//!
//! The body is then sure to run once the loop is entered, which hoisting and counting need. Rotation touches only the
//! header, its neighbours and blocks outside, so going from outer loops to inner ones needs no new analysis.

use llc_ir::graph::Loops;
use llc_ir::{AttachmentKind, AttributeKind, Block, Module, Operation, RecordKind, Statistic, Value};
use llc_opt_analysis::loop_form::{self, Shape, hints};
use llc_opt_analysis::{Context, simplify};
use llc_opt_core::{Copies, Effect, Function, View, cleanup, edges, merge};
use smallvec::SmallVec;

use crate::size;

static ROTATED: Statistic = Statistic { pass: "loop-rotate", description: "Number of loops rotated" };
static FOLDED: Statistic =
    Statistic { pass: "loop-rotate", description: "Number of latches folded into the test before them" };

const MAX_HEADER_SIZE: u32 = 16;

pub fn run(context: &mut Context) {
    let (module, loops) = (context.module, context.function.loops());
    let duplicates = context.parameters.switch("header-duplication", true)
        && !context.view().attributes().function.has(AttributeKind::MinSize);
    for id in loops.iter() {
        let Some(mut shape) = Shape::of(context.function, &loops, id) else { continue };
        let is_at_bottom = context.function.successors(shape.latch).iter().any(|&to| !loops.contains(id, to));
        if let Some(latch) = fold_latch(module, context.function, &loops, shape) {
            shape.latch = latch;
            context.count(&FOLDED, 1);
        }
        let is_forced = || hints::get(context.view(), shape.latch, "llvm.loop.vectorize.enable") == Some(1);
        if !is_at_bottom
            && (duplicates || is_forced())
            && let Some((body, exit)) = sides_of_test(context.view(), &loops, shape)
        {
            rotate(module, context.function, &loops, shape, body, exit);
            context.count(&ROTATED, 1);
        }
    }
}

/// A latch that only steps a counter can do so before the test that leads to it, which copies nothing.
fn fold_latch(module: &Module, function: &mut Function, loops: &Loops, shape: Shape) -> Option<Block> {
    let (view, Shape { id, latch, header, .. }) = (function.view(module), shape);
    let (test, jump) = (view.single_predecessor(latch)?, view.terminator(latch));
    Shape { latch: test, ..shape }.latch_exit(&view, loops)?;
    (view.operation(jump) == Operation::Jump && view.label(latch).is_none() && loops.innermost(test) == Some(id))
        .then_some(())?;
    let moved: SmallVec<[Value; 4]> = view.instructions(latch).take_while(|&it| it != jump).take(4).collect();
    let is_step = |it| matches!(view.operation(it), Operation::Binary(_) | Operation::GetElementPtr { .. });
    let is_cheap = |&it: &Value| {
        let has_constant = is_step(it) && view.operands(it)[1..].iter().all(|&operand| view.is_constant(operand));
        // The old value would otherwise be live beside the new one.
        let stays = || view.users(view.operand(it, 0)).take(16).all(|user| loops.contains(id, view.block(user)));
        view.is_speculatable(it)
            && (matches!(view.operation(it), Operation::Cast(_)) || has_constant && (test == header || stays()))
    };
    (moved.len() < 4 && moved.iter().all(is_cheap) && moved.iter().filter(|&&it| is_step(it)).count() <= 1)
        .then_some(())?;
    let branch = function.terminator(test);
    for instruction in moved {
        function.move_before(branch, instruction);
        merge::prepare_to_speculate(module, function, instruction);
    }
    hints::forget_promises(module, function, test);
    hints::transfer(function, latch, test);
    function.replace_block_operand(branch, latch, header);
    function.replace_phi_predecessor(header, latch, test);
    function.erase_block(latch);
    Some(test)
}

/// Where the header goes on and where it leaves, if it is worth copying.
fn sides_of_test(view: View, loops: &Loops, shape: Shape) -> Option<(Block, Block)> {
    let exit =
        Shape { latch: shape.header, ..shape }.latch_exit(&view, loops).filter(|_| shape.header != shape.latch)?;
    let body = view.successors(shape.header).iter().copied().find(|&to| to != exit)?;
    let is_fit = loop_form::is_duplicable(view, &[shape.header]) && view.single_predecessor(body).is_some();
    (is_fit && size::of_block(view, shape.header) <= MAX_HEADER_SIZE).then_some((body, exit))
}

fn rotate(module: &Module, function: &mut Function, loops: &Loops, shape: Shape, body: Block, exit: Block) {
    let Shape { preheader, header, latch, .. } = shape;
    cleanup::fold_single_entry_phis(function, body);
    // The header comes to follow the body, whose accesses are of the scopes that it declared one iteration earlier.
    let top = function.first_insertion_point(body);
    Copies::separate_scopes(module, function, &[header], &loops.blocks(shape.id)[1..], Some(top));
    let copies = copy_header(module, function, loops, shape);
    leave_access_groups(module, function, loops, shape);
    let jump = function.terminator(preheader);
    let (test, defined) =
        (function.terminator(header), function.instructions(header).collect::<SmallVec<[Value; 16]>>());
    let guard = copies.value(test);
    function.erase(jump);
    function.detach(guard, AttachmentKind::LOOP);
    edges::add_edge_like(function, preheader, exit, header, |value| copies.value(value));
    edges::forget_edge(function, preheader, header);
    for value in defined {
        carry_into_body(function, shape, body, value, copies.value(value));
    }
    edges::fold_terminator(module, function, preheader);
    hints::forget_promises(module, function, header);
    hints::transfer(function, latch, header);
    if edges::merge_into_predecessor(function, header).is_none() {
        cleanup::fold_single_entry_phis(function, header);
        function.place_block(header, Some(latch));
    }
}

/// The header's accesses move into the iteration before. In a parallel loop, the next may then depend on them.
fn leave_access_groups(module: &Module, function: &mut Function, loops: &Loops, shape: Shape) {
    let is_grouped = |it: &Value| function.attachment(*it, AttachmentKind::ACCESS_GROUP).is_some();
    let is_split = hints::get(function.view(module), shape.latch, "llvm.loop.parallel_accesses").is_some()
        && loop_form::instructions(function, loops, shape.id)
            .filter(is_grouped)
            .any(|it| function.block(it) != shape.header);
    if is_split {
        let accesses: SmallVec<[Value; 4]> = function.instructions(shape.header).filter(is_grouped).collect();
        accesses.into_iter().for_each(|access| function.detach(access, AttachmentKind::ACCESS_GROUP));
    }
}

/// Puts what the header does in its first iteration before the preheader's jump.
fn copy_header(module: &Module, function: &mut Function, loops: &Loops, shape: Shape) -> Copies {
    let (mut copies, jump) = (Copies::default(), function.terminator(shape.preheader));
    for instruction in function.instructions(shape.header).collect::<SmallVec<[Value; 16]>>() {
        let view = function.view(module);
        let is_invariant =
            view.operands(instruction).iter().all(|&it| loop_form::is_invariant(&view, loops, shape.id, it));
        if view.is_phi(instruction) {
            copies.values.insert(instruction, shape.start_and_next(&view, instruction).0);
        } else if is_invariant && view.effect(instruction) == Effect::NONE && view.is_speculatable(instruction) {
            function.move_before(jump, instruction);
        } else {
            let copy = copies.copy_instruction(module, function, instruction, llc_ir::Cursor::Before(jump));
            if function.view(module).is_removable(copy)
                && let Some(simpler) = simplify::instruction(module, function, copy)
            {
                function.replace(copy, simpler);
                copies.values.insert(instruction, simpler);
            }
        }
    }
    copies
}

/// Gives the rest of the loop, which `body` dominates, a phi of a header's value and of its `first` copy.
fn carry_into_body(function: &mut Function, shape: Shape, body: Block, value: Value, first: Value) {
    let is_later = |function: &Function, operand| function.block_of_use(operand) != shape.header;
    let is_needed = function.uses(value).any(|it| is_later(function, it));
    let phi = is_needed.then(|| {
        let phi = function.add_phi(body, function.ty(value), &[(first, shape.preheader), (value, shape.header)]);
        let name = SmallVec::<[u8; 32]>::from_slice(function.name(value));
        function.set_name(phi, &name);
        function.replace_uses_if(value, phi, is_later);
        phi
    });
    for id in function.describers(value) {
        let stand_in = phi.unwrap_or_else(|| function.poison(function.ty(value)));
        let rename = |record: &mut llc_ir::DebugRecord| {
            record.operands_mut().filter(|it| **it == value).for_each(|it| *it = stand_in)
        };
        if !function.instructions(shape.header).any(|it| function.record_ids(it).any(|own| own == id)) {
            function.edit_record(id, rename);
        } else if let Some(mut record) =
            Some(function.record(id).clone()).filter(|it| it.kind == RecordKind::Value && !it.is_list && phi.is_some())
        {
            rename(&mut record);
            function.prepend_record(function.first_insertion_point(body), record);
        }
    }
}
