//! Erases what edits have left dead or out of reach.

use llc_ir::{Block, Module, Value};
use smallvec::SmallVec;

use crate::{Function, debug};

pub fn is_dead(module: &Module, function: &Function, value: Value) -> bool {
    !function.is_used(value) && function.block_of(value).is_some() && function.view(module).is_removable(value)
}

/// Erases `value` if it is a dead instruction, and then the operands that this leaves dead. Returns how many went.
pub fn erase_if_dead(module: &Module, function: &mut Function, value: Value) -> usize {
    if is_dead(module, function, value) { erase_with_operands(module, function, value) } else { 0 }
}

/// Erases an unused instruction, whatever its effects, and then the operands that this leaves dead. Those come before
/// it, unless a phi is among them.
pub fn erase_with_operands(module: &Module, function: &mut Function, instruction: Value) -> usize {
    let (mut pending, mut count) = (SmallVec::<[Value; 8]>::from_elem(instruction, 1), 0);
    while let Some(value) = pending.pop() {
        if count == 0 || is_dead(module, function, value) {
            debug::salvage(module, function, value);
            function.erase(value);
            pending.extend_from_slice(function.operands(value));
            count += 1;
        }
    }
    count
}

/// The one value, other than itself, that a phi receives. If all edges can be reached, it dominates the phi.
pub fn only_incoming(function: &Function, phi: Value) -> Option<Value> {
    let mut others = function.operands(phi).iter().copied().filter(|&value| value != phi);
    let first = others.next()?;
    others.all(|value| value == first).then_some(first)
}

/// Replaces the phis of a block that has one predecessor.
pub fn fold_single_entry_phis(function: &mut Function, block: Block) {
    for phi in function.phi_list(block) {
        match only_incoming(function, phi) {
            Some(value) => function.replace(phi, value),
            None => function.discard(phi),
        }
    }
}

/// Returns how many blocks went.
pub fn erase_unreachable_blocks(function: &mut Function) -> usize {
    let cfg = function.cfg();
    let is_stub = |block| {
        function.label(block).is_some()
            && function.successors(block).is_empty()
            && function.operands(function.terminator(block)).is_empty()
            && function.first(block) == function.last(block)
    };
    let dead: Vec<Block> = function.blocks().filter(|&block| !cfg.is_reachable(block) && !is_stub(block)).collect();
    let mut touched: Vec<Block> = dead.iter().flat_map(|&block| function.successors(block)).copied().collect();
    touched.sort_unstable();
    touched.dedup();
    for block in touched.into_iter().filter(|&block| cfg.is_reachable(block)) {
        for phi in function.phi_list(block) {
            function.retain_incoming(phi, |_, source| cfg.is_reachable(source));
        }
    }
    dead.iter().rev().for_each(|&block| function.erase_block(block));
    dead.len()
}

/// To be called before a block is split at `instruction`. Behind a branch, a slot would be allocated at run time.
pub fn keep_slots_ahead(module: &Module, function: &mut Function, instruction: Value) {
    if function.block(instruction) == function.entry() {
        let view = function.view(module);
        let rest = std::iter::successors(Some(instruction), |&it| view.next(it));
        let slots: Vec<Value> = rest.filter(|&it| view.is_static_alloca(it)).collect();
        slots.into_iter().for_each(|slot| function.move_before(instruction, slot));
    }
}
