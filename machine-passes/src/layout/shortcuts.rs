//! Savings that depend on the final order of the blocks, and would have constrained it had they been made before.

use cranelift_entity::EntitySet;
use llc_ir::Statistic;
use llc_machine_ir::{Block, Edge, Inst, MachineFunction, Operand, Point, Properties, op};

use super::{final_jump, has_crowded_successor, is_crowded};
use crate::cloning::has_only_branch_edges;

static JOINED: Statistic = Statistic { pass: "block-placement", description: "repeated compares removed" };
static RETURNED: Statistic = Statistic { pass: "block-placement", description: "jumps replaced by returns" };

/// Returns whether the control flow has changed.
pub(super) fn run(function: &mut MachineFunction) -> bool {
    let (mut absorbed, mut joined, mut returned) = (EntitySet::new(), 0, 0);
    let mut block = function.entry();
    for index in 1..=function.layout.len() {
        let next = function.layout.get(index).copied();
        match final_jump(function, block) {
            Some((jump, target)) if Some(target) != next => {
                returned += usize::from(return_directly(function, jump, target));
            }
            Some((jump, target)) if share_compare(function, jump, target).is_some() => {
                absorbed.insert(target);
                joined += 1;
                continue;
            }
            _ => {}
        }
        block = next.unwrap_or(block);
    }
    if joined > 0 {
        function.remove_blocks(|block| absorbed.contains(block));
    }
    function.statistics.add(&JOINED, joined);
    function.statistics.add(&RETURNED, returned);
    joined + returned > 0
}

/// Whether `jump` is the one way from its block to `target`, among a few branches.
fn is_only_way(function: &MachineFunction, jump: Inst, target: Block) -> bool {
    const MOST_BRANCHES: usize = 4;
    let block = function[jump].block();
    let mut branches =
        function.insts_backwards(block).skip(1).take_while(|&it| function[it].has(Properties::TERMINATOR));
    function[block].successors().len() <= MOST_BRANCHES
        && has_only_branch_edges(function, block)
        && branches.all(|branch| !function.operands(branch).contains(&Operand::Block(target)))
}

/// Replaces a jump to a lone return with that return. The last way to it stays, so that it does not become unreachable.
fn return_directly(function: &mut MachineFunction, jump: Inst, target: Block) -> bool {
    let Some(exit) = function[target].first().filter(|&first| function[first].has(Properties::RETURN)) else {
        return false;
    };
    let is_replaced = function[target].predecessors().len() > 1
        && !function[exit].has(Properties::UNIQUE)
        && !function[jump].has(Properties::IMPLICIT_CHECK)
        && !is_crowded(function, target)
        && is_only_way(function, jump, target);
    if is_replaced {
        let block = function[jump].block();
        function.remove(jump);
        function.remove_edge(block, target);
        function.insert_clone(Point::End(block), exit);
    }
    is_replaced
}

/// Where `next` only repeats the compare before `jump` to branch on it again, appends its branches to that block. The
/// flags thus stay within one block.
fn share_compare(function: &mut MachineFunction, jump: Inst, next: Block) -> Option<()> {
    let (block, repeat) = (function[jump].block(), function[next].first()?);
    function[repeat].next().filter(|&branch| function[branch].has(Properties::TERMINATOR))?;
    let only_branches = |inst: Inst| {
        function[inst].has(Properties::TERMINATOR)
            && !function[inst].has(Properties::WRITES_FLAGS)
            && function[inst].opcode() != op::INLINE_ASM
            && function.physical_effects(inst).1.is_empty()
    };
    let is_compare = |inst: Inst| {
        function[inst].has(Properties::WRITES_FLAGS)
            && !function[inst].has(Properties::OBSERVABLE | Properties::READS_FLAGS)
    };
    if !is_compare(repeat) || function[next].predecessors().len() > 1 || function[next].label.is_some() {
        return None;
    }
    let compare = function.insts_backwards(block).find(|&inst| !only_branches(inst))?;
    let is_shared = is_compare(compare)
        && function[compare].opcode() == function[repeat].opcode()
        && function.operands(compare) == function.operands(repeat)
        && function.physical_effects(compare).1.is_empty()
        && is_only_way(function, jump, next)
        && has_only_branch_edges(function, next)
        && !has_crowded_successor(function, next);
    if !is_shared {
        return None;
    }
    let share = function.remove_edge(block, next).probability;
    function.remove(jump);
    function.remove(repeat);
    function.edit_forwards(next, |function, inst| function.move_to(inst, Point::End(block)));
    for edge in function.take_successors(next) {
        function.add_edge(block, Edge { probability: edge.probability * share, ..edge });
    }
    Some(())
}
