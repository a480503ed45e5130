//! Gives some of the edges into a block a copy of it.

use llc_ir::{Block, Cursor, Module, Operation, RecordId, Value};
use llc_opt_analysis::simplify;
use llc_opt_core::{Copies, Function, SsaUpdater, View, cleanup, edges, hints};
use smallvec::SmallVec;

use crate::shapes;

const CALL_COST: usize = 4;
/// Instructions that are free are copied up to this many times the limit.
const FREE_FACTOR: usize = 4;

/// What a copy of `block` adds to the code, if it may have one and that is at most `limit`.
pub fn cost(view: View, block: Block, limit: usize) -> Option<usize> {
    let mut total = 0;
    for (index, instruction) in shapes::body(&view, block).enumerate() {
        total += match view.operation(instruction) {
            Operation::Alloca { .. } | Operation::LandingPad { .. } => return None,
            _ if !view.is_duplicable(instruction) => return None,
            _ if shapes::is_free(view, instruction) => 0,
            Operation::Call(_) if view.called_intrinsic(instruction).is_none() => CALL_COST,
            Operation::Call(_) => CALL_COST / 2,
            _ => 1,
        };
        (total <= limit && index <= FREE_FACTOR * limit).then_some(())?;
    }
    Some(total)
}

/// Leads the edges from `sources`, which are distinct, to a simplified copy of `block`, and returns that. With a
/// `destination`, the copy jumps there; without, it ends as the block does, which must be in a `br` or a `switch`.
pub fn thread(
    module: &Module,
    function: &mut Function,
    sources: &[Block],
    block: Block,
    destination: Option<Block>,
) -> Option<Block> {
    // A value that comes round a cycle would be needed in the copy both in its old and in its new form.
    let is_carried = |phi| {
        function.incoming(phi).any(|(value, from)| function.block_of(value) == Some(block) && sources.contains(&from))
    };
    if function.successors(block).contains(&block) || function.phis(block).any(is_carried) {
        return None;
    }
    let copy = edges::split_predecessors(module, function, block, sources)?;
    function.place_block(copy, Some(sources[0]));
    let originals: SmallVec<[Value; 16]> = function.instructions(block).collect();
    let mut copies = copy_instructions(module, function, &originals, copy);
    edges::forget_edge(function, copy, block);

    let (jump, end) = (function.terminator(copy), function.terminator(block));
    function.erase(jump);
    let new_end = copies.copy_instruction(module, function, end, Cursor::End(copy));
    if let Some(destination) = destination {
        function.redefine(new_end, Operation::Jump, &[], &[destination]);
        function.retain_attachments(new_end, |kind, _| kind == llc_ir::AttachmentKind::LOOP);
        hints::forget_promises(module, function, copy);
    }
    for successor in SmallVec::<[Block; 2]>::from_slice(function.successors(copy)) {
        edges::add_edge_like(function, copy, successor, block, |value| copies.value(value));
    }

    let own_records: Vec<RecordId> = originals.iter().flat_map(|&it| function.record_ids(it)).collect();
    for &original in &originals {
        SsaUpdater::repair(function, original, &[(copies.value(original), copy)]);
        forget_in_records(function, original, &own_records);
    }
    let made: SmallVec<[Value; 16]> = function.instructions_backwards(copy).collect();
    for instruction in made {
        if cleanup::is_dead(module, function, instruction) {
            llc_opt_core::debug::salvage(module, function, instruction);
            function.erase(instruction);
        }
    }
    Some(copy)
}

/// Copies all but the last of `originals` to before the terminator of `copy`, a predecessor of their block.
fn copy_instructions(module: &Module, function: &mut Function, originals: &[Value], copy: Block) -> Copies {
    let (mut copies, jump) = (Copies::default(), function.terminator(copy));
    for &original in &originals[..originals.len() - 1] {
        if function.is_phi(original) {
            copies.values.insert(original, function.incoming_from(original, copy).expect("a phi has each edge"));
            continue;
        }
        let made = copies.copy_instruction(module, function, original, Cursor::Before(jump));
        if let Some(simpler) = simplify::instruction(module, function, made) {
            function.replace_uses(made, simpler);
            copies.values.insert(original, simpler);
        }
    }
    copies
}

/// Has the debug records that name `value`, but for those `kept`, say that their variable is lost.
pub fn forget_in_records(function: &mut Function, value: Value, kept: &[RecordId]) {
    for id in function.describers(value).into_iter().filter(|id| !kept.contains(id)) {
        let lost = function.poison(function.ty(value));
        function.edit_record(id, |record| record.operands_mut().filter(|it| **it == value).for_each(|it| *it = lost));
    }
}
