//! The passes that shape the control flow of finished code, and put its blocks in order.

pub mod branch_folding;
pub mod placement;
mod rotation;
mod shortcuts;
pub mod statistics;
pub mod tail_duplication;
mod tail_merging;

use llc_machine_ir::{Block, EdgeKind, Inst, MachineFunction, Properties, op};

/// Taking an edge away costs time in the predecessors of its target, so edges to a block with more are left alone.
const MOST_PREDECESSORS: usize = 2048;

fn is_crowded(function: &MachineFunction, block: Block) -> bool {
    function[block].predecessors().len() > function.options.limits.cap(MOST_PREDECESSORS).max(2)
}

fn has_crowded_successor(function: &MachineFunction, block: Block) -> bool {
    function[block].successors().iter().any(|edge| is_crowded(function, edge.to))
}

/// The jump that ends a block, with its target.
fn final_jump(function: &MachineFunction, block: Block) -> Option<(Inst, Block)> {
    let jump = function[block].last().filter(|&last| function[last].opcode() == op::JUMP)?;
    Some((jump, function.operands(jump)[0].as_block()?))
}

/// The same, if there is no other way out of the block.
pub(crate) fn sole_jump(function: &MachineFunction, block: Block) -> Option<(Inst, Block)> {
    let (jump, target) = final_jump(function, block)?;
    let is_alone = function[jump].previous().is_none_or(|previous| !function[previous].has(Properties::TERMINATOR));
    matches!(function[block].successors(), [edge] if is_alone && edge.kind == EdgeKind::Branch)
        .then_some((jump, target))
}

/// The conditional branch before a block's final jump, with the index of its target among its operands, and the target.
fn last_conditional(function: &MachineFunction, jump: Inst) -> Option<(Inst, usize, Block)> {
    let branch = function[jump].previous().filter(|&previous| function[previous].has(Properties::TERMINATOR))?;
    if function[branch].opcode() == op::INLINE_ASM {
        return None;
    }
    let mut operands = function.operands(branch).iter().enumerate();
    operands.find_map(|(index, operand)| Some((branch, index, operand.as_block()?)))
}

/// Whether the block ends in a computed `goto`.
pub(crate) fn is_dispatch(function: &MachineFunction, block: Block) -> bool {
    function[block].last().is_some_and(|last| function[last].has(Properties::INDIRECT))
        && function[block].successors().first().is_some_and(|edge| edge.kind == EdgeKind::Indirect)
}
