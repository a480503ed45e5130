//! Folds what has become constant in the copies of a loop, so that the next decision sees their true size.

use llc_ir::{Block, Module, Value};
use llc_opt_analysis::simplify;
use llc_opt_core::{Function, cleanup, debug, edges};
use rustc_hash::FxHashSet;

/// The blocks are entered at the first, and each follows its predecessors except along back edges. Nothing outside of
/// them is erased.
pub fn blocks(module: &Module, function: &mut Function, blocks: &[Block]) {
    let (mut live, mut kept) = (FxHashSet::default(), Vec::with_capacity(blocks.len()));
    for &block in blocks {
        if block != blocks[0] && !function.predecessors(block).any(|from| live.contains(&from)) {
            edges::make_unreachable(module, function, function.terminator(block));
            continue;
        }
        simplify_block(module, function, block, true);
        fold_terminator(module, function, block);
        if block == blocks[0] || edges::merge_into_predecessor(function, block).is_none() {
            live.insert(block);
            kept.push(block);
        }
    }
    for &block in kept.iter().rev() {
        let mut next = function.last(block);
        while let Some(instruction) = next {
            next = function.previous(instruction);
            if cleanup::is_dead(module, function, instruction) {
                debug::salvage(module, function, instruction);
                function.erase(instruction);
            }
        }
    }
}

/// Returns how many instructions went.
pub fn simplify_block(module: &Module, function: &mut Function, block: Block, opens_loops: bool) -> usize {
    let (mut next, mut count) = (function.first(block), 0);
    while let Some(instruction) = next {
        next = function.next(instruction);
        let simpler = match function.is_phi(instruction) {
            true => cleanup::only_incoming(function, instruction)
                .filter(|&it| opens_loops || function.block_of(it).is_none()),
            false if !function.is_used(instruction) => None,
            false => simplify::instruction(module, function, instruction),
        };
        if let Some(simpler) = simpler {
            function.replace_uses(instruction, simpler);
            if function.view(module).is_removable(instruction) {
                function.erase(instruction);
            }
            count += 1;
        }
    }
    count
}

fn fold_terminator(module: &Module, function: &mut Function, block: Block) {
    let terminator = function.terminator(block);
    if function.operands(terminator).first().is_some_and(|&condition| function.is_constant(condition)) {
        edges::fold_terminator(module, function, block);
    }
}

/// Makes the conditional branch at the end of `block` always go to `destination`, which it may do now.
pub fn decide_branch(function: &mut Function, block: Block, destination: Block) -> Value {
    let branch = function.terminator(block);
    let (old, constant) = (function.operand(branch, 0), function.boolean(function.successors(block)[0] == destination));
    function.set_operand(branch, 0, constant);
    old
}
