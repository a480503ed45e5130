//! `shrink-wrap`: moves the prologue off the paths that need no frame.
//!
//! The prologue goes to a block that dominates all that need the frame. Epilogues stay right before the exits that it
//! dominates. Where a path with a frame and one without run together again, which is usually just to return, the shared
//! blocks are copied; that is simpler than placing epilogues on edges, and spares the fast path a jump.

use cranelift_entity::EntitySet;
use llc_ir::Statistic;
use llc_ir::graph::Dominators;
use llc_machine_ir::{
    Analyses, Block, Changed, Edge, EdgeKind, FunctionAttributes, MachineFunction, Operand, Properties, Units, op,
};

use super::FrameLowering;
use crate::cloning;

static MOVED: Statistic = Statistic { pass: "shrink-wrap", description: "prologues moved" };

/// The most instructions and blocks that are copied.
const MOST_COPIED: usize = 10;
/// The most dominators that are tried for the prologue.
const MOST_ATTEMPTS: usize = 4;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses, target: &dyn FrameLowering) -> Changed {
    let is_pinned = function.attributes.intersects(FunctionAttributes::CALLS_RETURNS_TWICE | FunctionAttributes::NAKED)
        // A prologue between a check and its access would keep the two from becoming one.
        || function.attributes.contains(FunctionAttributes::HAS_IMPLICIT_CHECKS)
        || function.frame.saves_all_registers
        || function.frame.popped_bytes > 0;
    if is_pinned || function.layout.len() == 1 {
        return Changed::Nothing;
    }
    let needing = first_blocks_needing_frame(function);
    if needing.is_empty() || needing[0] == function.entry() || !target.can_move_prologue(function) {
        return Changed::Nothing;
    }
    let dominators = analyses.dominators(function);
    let deepest = needing.into_iter().reduce(|common, block| dominators.nearest_common(common, block));
    let mut attempts = std::iter::successors(deepest, |&block| dominators.immediate(block))
        .take_while(|&block| block != function.entry())
        .take(function.options.limits.cap(MOST_ATTEMPTS));
    let Some((start, shared)) = attempts.find_map(|start| Some((start, shared_blocks(function, dominators, start)?)))
    else {
        return Changed::Nothing;
    };
    if !has_exit_avoiding(function, dominators, start) {
        return Changed::Nothing;
    }
    separate(function, dominators, start, &shared);
    function.frame.prologue_block = Some(start);
    function.statistics.add(&MOVED, 1);
    Changed::Instructions | Changed::control_flow_if(!shared.is_empty())
}

/// The blocks that need the frame and can be reached without passing another that does.
fn first_blocks_needing_frame(function: &MachineFunction) -> Vec<Block> {
    let registers = function.registers;
    let framed =
        function.callee_saved | registers.units(registers.stack_pointer) | registers.units(registers.frame_pointer);
    let (mut needing, mut pending, mut seen) = (Vec::new(), vec![function.entry()], EntitySet::new());
    while let Some(block) = pending.pop() {
        if needs_frame(function, block, framed) {
            needing.push(block);
        } else {
            pending.extend(function[block].successors().iter().map(|edge| edge.to).filter(|&it| seen.insert(it)));
        }
    }
    needing
}

fn needs_frame(function: &MachineFunction, block: Block, framed: Units) -> bool {
    function.insts(block).any(|inst| {
        let (reads, writes) = function.physical_effects(inst);
        function[inst].has(Properties::CALL | Properties::FRAME)
            || function[inst].opcode() == op::INLINE_ASM
            || (reads | writes).intersects(framed)
            || function.operands(inst).iter().any(|operand| matches!(operand, Operand::Slot(_)))
    })
}

fn has_exit_avoiding(function: &MachineFunction, dominators: &Dominators, start: Block) -> bool {
    let exits = |block: Block| function[block].last().is_some_and(|last| function[last].has(Properties::RETURN));
    function.layout.iter().any(|&block| exits(block) && !dominators.dominates(start, block))
}

/// The blocks that can be reached both through `start` and around it, if `start` is in no cycle and they can be copied.
fn shared_blocks(function: &MachineFunction, dominators: &Dominators, start: Block) -> Option<Vec<Block>> {
    let (mut shared, mut budget) = (Vec::new(), if function.optimizes_for_size() { 2 } else { MOST_COPIED });
    let mut pending = dominators.subtree(start).to_vec();
    while let Some(block) = pending.pop() {
        for &Edge { to, .. } in function[block].successors() {
            if to == start {
                return None;
            }
            if dominators.dominates(start, to) || shared.contains(&to) {
                continue;
            }
            let is_redirectable =
                |&from: &Block| function[from].edge_to(to).is_some_and(|it| it.kind == EdgeKind::Branch);
            if function[to].label.is_some() || !function[to].predecessors().iter().all(is_redirectable) {
                return None;
            }
            budget = budget.checked_sub(cloning::cost(function, to, budget)?.max(1))?;
            shared.push(to);
            pending.push(to);
        }
    }
    Some(shared)
}

/// Gives the paths around `start` their own copies of the shared blocks, so that `start` dominates the originals.
fn separate(function: &mut MachineFunction, dominators: &Dominators, start: Block, shared: &[Block]) {
    let first_copy = function.block_count() as u32;
    let copies: Vec<Block> = shared.iter().map(|_| function.new_block()).collect();
    for (&original, &copy) in shared.iter().zip(&copies) {
        cloning::append(function, original, copy);
    }
    for (&original, &copy) in shared.iter().zip(&copies) {
        for from in function[original].predecessors().to_vec() {
            if from.as_u32() >= first_copy || !(dominators.dominates(start, from) || shared.contains(&from)) {
                function.redirect_edge(from, original, copy);
            }
        }
    }
}
