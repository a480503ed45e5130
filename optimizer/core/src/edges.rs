//! Edits of the control-flow graph that keep phis in step. None replaces a phi that is left with one value, so loops
//! stay in closed form.

use llc_ir::{AttachmentKind, Block, Cursor, Module, Operation, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::{Function, cleanup, hints, weights};

/// Whether the edges that leave `block` may be led elsewhere.
pub fn can_redirect(function: &Function, block: Block) -> bool {
    !matches!(function.operation(function.terminator(block)), Operation::IndirectBr | Operation::CallBr(_))
}

/// Has the phis of `to` forget one edge from `from`.
pub fn forget_edge(function: &mut Function, from: Block, to: Block) {
    for phi in function.phi_list(to) {
        let index = function.block_operands(phi).iter().rposition(|&source| source == from);
        function.remove_incoming(phi, index.expect("a phi has an entry for each edge"));
    }
}

/// Has the phis of `to` receive on one more edge, from `from`, what `map` makes of their values from `like`.
pub fn add_edge_like(function: &mut Function, from: Block, to: Block, like: Block, map: impl Fn(Value) -> Value) {
    for phi in function.phi_list(to) {
        let value = function.incoming_from(phi, like).expect("a phi has an entry for each edge");
        function.add_incoming(phi, map(value), from);
    }
}

/// Ends a block that has no terminator.
pub fn append_jump(module: &Module, function: &mut Function, block: Block, to: Block) -> Value {
    let location = function.last(block).or(function.first(to)).map(|it| function.location(it)).unwrap_or_default();
    function.at(module, Cursor::End(block), location).jump(to)
}

/// Leads all edges from `from` to `to` through one new block. `None` for an edge that unwinds or is indirect.
pub fn split_edge(module: &Module, function: &mut Function, from: Block, to: Block) -> Option<Block> {
    if function.landing_pad(to).is_some() || !can_redirect(function, from) {
        return None;
    }
    let middle = function.add_block_after(from);
    gather(module, function, &[from], middle, to);
    Some(middle)
}

/// Leads the edges from `sources` to `block` through one new block, with phis where they disagree. If `block` is a
/// landing pad, its other edges get a new block too, and the two are the pads. `None` if an edge is indirect.
pub fn split_predecessors(module: &Module, function: &mut Function, block: Block, sources: &[Block]) -> Option<Block> {
    if !sources.iter().all(|&source| can_redirect(function, source)) {
        return None;
    }
    let pad = function.landing_pad(block);
    let middle = function.add_block_before(block);
    gather(module, function, sources, middle, block);
    let Some(pad) = pad else { return Some(middle) };
    let mut others = function.distinct_predecessors(block);
    others.retain(|source| *source != middle);
    let mut pads = SmallVec::<[Block; 2]>::from_elem(middle, 1);
    if !others.is_empty() {
        pads.push(function.add_block_before(block));
        gather(module, function, &others, pads[1], block);
    }
    let copy = |&home: &Block| (function.duplicate(pad, Cursor::Before(function.terminator(home))), home);
    let copies: SmallVec<[_; 2]> = pads.iter().map(copy).collect();
    if function.is_used(pad) {
        let joined = function.add_phi(block, function.ty(pad), &copies);
        function.replace_uses(pad, joined);
    }
    function.erase(pad);
    Some(middle)
}

/// `middle` is empty.
fn gather(module: &Module, function: &mut Function, sources: &[Block], middle: Block, to: Block) {
    let location = function.location(function.terminator(sources[0]));
    let set: FxHashSet<Block> = if sources.len() > 8 { sources.iter().copied().collect() } else { Default::default() };
    let is_source = |block: Block| if set.is_empty() { sources.contains(&block) } else { set.contains(&block) };
    function.at(module, Cursor::End(middle), location).jump(to);
    for phi in function.phi_list(to) {
        let places = function.block_operands(phi).iter().enumerate().filter(|(_, source)| is_source(**source));
        let places: SmallVec<[usize; 4]> = places.map(|(place, _)| place).collect();
        let entry = |&place: &usize| (function.operand(phi, place), function.block_operands(phi)[place]);
        let moved: SmallVec<[_; 4]> = places.iter().map(entry).collect();
        if moved.iter().any(|entry| entry.0 != moved[0].0) {
            let joined = function.add_phi(middle, function.ty(phi), &moved);
            function.set_operand(phi, places[0], joined);
        }
        function.set_block_operand(phi, places[0], middle);
        places[1..].iter().rev().for_each(|&place| function.remove_incoming(phi, place));
    }
    for &source in sources.iter().rev() {
        function.replace_block_operand(function.terminator(source), to, middle);
    }
}

/// Turns the terminator of `block`, which is no call, into a jump to one of its successors. Its condition is erased if
/// that leaves it dead.
pub fn jump_to(module: &Module, function: &mut Function, block: Block, destination: Block) {
    let terminator = function.terminator(block);
    let mut lost = SmallVec::<[Block; 4]>::from_slice(function.successors(block));
    lost.swap_remove(lost.iter().position(|&it| it == destination).expect("the destination is a successor"));
    if lost.iter().any(|&it| it != destination) {
        hints::forget_promises(module, function, block);
    }
    lost.into_iter().for_each(|successor| forget_edge(function, block, successor));
    let condition = function.operands(terminator).first().copied();
    function.redefine(terminator, Operation::Jump, &[], &[destination]);
    function.retain_attachments(terminator, |kind, _| kind == AttachmentKind::LOOP);
    if let Some(condition) = condition {
        cleanup::erase_if_dead(module, function, condition);
    }
}

/// Where a `br` or `switch` goes if its condition is the constant `condition`.
pub fn destination_for(function: &Function, terminator: Value, condition: Value) -> Option<Block> {
    let successors = function.block_operands(terminator);
    function.constants.words(function.constant_id(condition)?)?;
    match function.operation(terminator) {
        Operation::Branch => Some(successors[usize::from(function.is_zero(condition))]),
        Operation::Switch => {
            Some(function.cases(terminator).find(|&(case, _)| case == condition).map_or(successors[0], |case| case.1))
        }
        _ => None,
    }
}

/// Makes a jump of a `br` or `switch` whose condition is a number, or whose destinations are all one.
pub fn fold_terminator(module: &Module, function: &mut Function, block: Block) -> bool {
    let terminator = function.terminator(block);
    if !matches!(function.operation(terminator), Operation::Branch | Operation::Switch) {
        return false;
    }
    let successors = function.successors(block);
    let only = successors.iter().all(|&it| it == successors[0]).then_some(successors[0]);
    let destination = only.or_else(|| destination_for(function, terminator, function.operand(terminator, 0)));
    destination.inspect(|&destination| jump_to(module, function, block, destination)).is_some()
}

/// Exchanges the destinations of a conditional `br`, with their weights. The caller inverts the condition.
pub fn swap_successors(module: &Module, function: &mut Function, branch: Value) {
    let &[if_true, if_false] = function.block_operands(branch) else { panic!("a branch has two destinations") };
    function.set_block_operand(branch, 0, if_false);
    function.set_block_operand(branch, 1, if_true);
    weights::swap(module, function, branch);
}

/// Replaces `first`, which is no phi or landing pad, and all that follows it in its block by `unreachable`.
pub fn make_unreachable(module: &Module, function: &mut Function, first: Value) {
    let (block, location) = (function.block(first), function.location(first));
    for successor in SmallVec::<[Block; 4]>::from_slice(function.successors(block)) {
        forget_edge(function, block, successor);
    }
    while let Some(last) = function.last(block).filter(|_| !function.is_removed(first)) {
        function.discard(last);
    }
    function.at(module, Cursor::End(block), location).unreachable();
}

/// For an `invoke` that cannot throw. It keeps its value.
pub fn invoke_to_call(module: &Module, function: &mut Function, invoke: Value) {
    let Operation::Invoke(site) = function.operation(invoke) else { panic!("it is an invoke") };
    let (block, flags) = (function.block(invoke), function.flags(invoke));
    let &[normal, pad] = function.block_operands(invoke) else { panic!("an invoke has two destinations") };
    forget_edge(function, block, pad);
    let operands = SmallVec::<[Value; 8]>::from_slice(function.operands(invoke));
    function.redefine(invoke, Operation::Call(site), &operands, &[]);
    function.set_flags(invoke, flags);
    function.detach(invoke, AttachmentKind::PROF);
    let jump = append_jump(module, function, block, normal);
    if let Some(properties) = function.attachment(invoke, AttachmentKind::LOOP) {
        function.detach(invoke, AttachmentKind::LOOP);
        function.attach(jump, AttachmentKind::LOOP, properties);
    }
}

/// Appends `block` to its one predecessor, if that only jumps to it, and returns the predecessor.
pub fn merge_into_predecessor(function: &mut Function, block: Block) -> Option<Block> {
    let predecessor =
        function.single_predecessor(block).filter(|&it| it != block && function.label(block).is_none())?;
    let jump = Some(function.terminator(predecessor)).filter(|&it| function.operation(it) == Operation::Jump)?;
    cleanup::fold_single_entry_phis(function, block);
    for successor in function.distinct_successors(block) {
        function.replace_phi_predecessor(successor, block, predecessor);
    }
    function.erase(jump);
    function.move_tail(function.first_non_phi(block), predecessor);
    function.erase_block(block);
    Some(predecessor)
}
