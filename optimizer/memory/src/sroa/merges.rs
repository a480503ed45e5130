//! Turns accesses through a phi or a select of addresses into accesses through each of them.

use llc_ir::{Access, AttachmentKind, Block, Cursor, Flags, Module, Operation, Value};
use llc_opt_analysis::alias::Tags;
use llc_opt_analysis::pointers;
use llc_opt_core::{Function, View, cleanup, edges};
use smallvec::SmallVec;

use crate::bulk::Aligned;
use crate::bytes::Inserter;

/// How many accesses are copied, and how far into a block the last of them may be.
const MAX_ACCESSES: usize = 16;
const MAX_SCANNED: usize = 128;
const MAX_NESTED_SELECTS: u32 = 3;

/// A load or a store, some bytes behind the merged address.
#[derive(Clone, Copy)]
struct Reference {
    instruction: Value,
    access: Access,
    offset: i64,
}

/// Erases `merge` if all its users can do without it, and returns the addresses that it merged.
pub fn dissolve(module: &Module, function: &mut Function, merge: Value, may_add_blocks: bool) -> Option<Vec<Value>> {
    let view = function.view(module);
    let (references, steps) = references(view, Some(merge).filter(|&it| !view.is_removed(it))?)?;
    if view.is_phi(merge) {
        can_load_in_predecessors(view, merge, &references).then_some(())?;
        references.iter().for_each(|&load| load_in_predecessors(module, function, merge, load));
    } else {
        let is_safe = |it: &Reference| is_load(view, it) && can_load_both(view, merge, it, MAX_NESTED_SELECTS);
        let (safe, risky): (Vec<Reference>, Vec<Reference>) = references.iter().partition(|it| is_safe(it));
        (risky.is_empty() || may_add_blocks && risky.len() <= 2).then_some(())?;
        for load in safe {
            let mut code = Inserter { module, function, place: load.instruction };
            let value = load_both(&mut code, merge, load, MAX_NESTED_SELECTS);
            function.replace(load.instruction, value);
        }
        risky.into_iter().for_each(|reference| branch_to_accesses(module, function, merge, reference));
    }
    steps.into_iter().rev().for_each(|step| function.erase(step));
    Some(function.operands(merge).iter().copied().filter(|&it| function.ty(it).is_pointer()).collect())
}

/// The accesses through `merge`, and the addresses on the way to them, if it has no other uses.
fn references(view: View, merge: Value) -> Option<(Vec<Reference>, Vec<Value>)> {
    let (mut references, mut steps, mut next) = (Vec::new(), vec![(merge, 0i64)], 0);
    while let Some(&(pointer, offset)) = steps.get(next) {
        next += 1;
        for operand in view.uses(pointer) {
            let instruction = operand.user;
            match view.operation(instruction) {
                Operation::GetElementPtr { .. } => {
                    steps.push((instruction, offset.checked_add(view.constant_offset(instruction)?)?));
                }
                Operation::Store(_) if operand.index == 0 => return None,
                Operation::Load(access) | Operation::Store(access) if access.is_plain() => {
                    references.push(Reference { instruction, access, offset });
                }
                _ => return None,
            }
            (references.len() <= MAX_ACCESSES).then_some(())?;
        }
    }
    Some((references, steps.into_iter().map(|(step, _)| step).collect()))
}

fn is_load(view: View, reference: &Reference) -> bool {
    matches!(view.operation(reference.instruction), Operation::Load(_))
}

fn can_load(view: View, pointer: Value, load: &Reference, place: Value) -> bool {
    let ((base, offset), bytes) = (view.base_and_offset(pointer), view.module.store_size(view.ty(load.instruction)));
    pointers::can_load_at_before(view, (base, offset.wrapping_add(load.offset)), bytes, load.access.align, place)
}

fn load_from(code: &mut Inserter, pointer: Value, load: Reference, tags: Tags) -> Value {
    let pointer = code.offset_with(Flags::empty(), pointer, load.offset);
    code.load(code.function.ty(load.instruction), Aligned { pointer, align: load.access.align }, tags)
}

fn can_load_both(view: View, pointer: Value, load: &Reference, depth: u32) -> bool {
    match view.operation(pointer) {
        Operation::Select if depth > 0 => {
            view.operands(pointer)[1..].iter().all(|&it| can_load_both(view, it, load, depth - 1))
        }
        _ => can_load(view, pointer, load, load.instruction),
    }
}

fn load_both(code: &mut Inserter, pointer: Value, load: Reference, depth: u32) -> Value {
    let (Operation::Select, &[condition, first, second], 1..) =
        (code.function.operation(pointer), code.function.operands(pointer), depth)
    else {
        return load_from(code, pointer, load, Tags::default());
    };
    let [first, second] = [first, second].map(|arm| load_both(code, arm, load, depth - 1));
    code.add(Operation::Select, Flags::empty(), code.function.ty(first), &[condition, first, second])
}

/// Gives each arm of `select` a block with its own copy of the access.
fn branch_to_accesses(module: &Module, function: &mut Function, select: Value, reference: Reference) {
    let Reference { instruction, offset, .. } = reference;
    let (head, location) = (function.block(instruction), function.location(instruction));
    cleanup::keep_slots_ahead(module, function, instruction);
    let tail = function.split_block(instruction);
    let copies = [1, 2].map(|arm| {
        let block = function.add_block_before(tail);
        let jump = edges::append_jump(module, function, block, tail);
        let pointer = function.operand(select, arm);
        let pointer = Inserter { module, function, place: jump }.offset_with(Flags::empty(), pointer, offset);
        let copy = function.duplicate(instruction, Cursor::Before(jump));
        function.set_operand(copy, function.operands(copy).len() - 1, pointer);
        (copy, block)
    });
    let condition = function.operand(select, 0);
    let branch = function.at(module, Cursor::End(head), location).branch(condition, copies[0].1, copies[1].1);
    function.attachment(select, AttachmentKind::PROF).inspect(|&it| function.attach(branch, AttachmentKind::PROF, it));
    if function.is_used(instruction) {
        let phi = function.add_phi(tail, function.ty(instruction), &copies);
        function.replace_uses(instruction, phi);
    }
    function.erase(instruction);
}

/// The loads must follow the phi in its block, before anything is written.
fn can_load_in_predecessors(view: View, phi: Value, loads: &[Reference]) -> bool {
    let is_quiet = |&it: &Value| !view.effect(it).writes() && view.always_continues(it);
    let start = view.instructions(view.block(phi)).take(MAX_SCANNED).take_while(is_quiet);
    let is_wanted = |&it: &Value| loads.iter().any(|load| load.instruction == it);
    let suits = |(pointer, source): (Value, Block)| {
        let end = view.terminator(source);
        let is_certain = view.successors(source).len() == 1;
        view.operation(end).call_site().is_none()
            && (is_certain || loads.iter().all(|it| can_load(view, pointer, it, end)))
    };
    start.filter(is_wanted).count() == loads.len()
        && !view.operands(phi).contains(&phi)
        && view.incoming(phi).all(suits)
}

fn load_in_predecessors(module: &Module, function: &mut Function, phi: Value, load: Reference) {
    let mut incoming: SmallVec<[(Value, Block); 4]> = function.incoming(phi).collect();
    incoming.sort_by_key(|&(_, source)| source);
    for edges in incoming.chunk_by_mut(|first, second| first.1 == second.1) {
        let (pointer, source) = edges[0];
        let is_certain = function.successors(source).len() == 1;
        let ty = Tags::of(function, load.instruction).ty.filter(|_| is_certain);
        let mut code = Inserter { module, place: function.terminator(source), function };
        edges.fill((load_from(&mut code, pointer, load, Tags { ty, ..Tags::default() }), source));
    }
    let value = function.add_phi(function.block(phi), function.ty(load.instruction), &incoming);
    function.replace(load.instruction, value);
}
