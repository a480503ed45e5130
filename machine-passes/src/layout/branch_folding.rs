//! `branch-folder`: removes needless jumps and blocks, and [merges equal tails](super::tail_merging).
//!
//! Allocation leaves many blocks empty, since the copies for which edges were split have been coalesced.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Block, Changed, Edge, EdgeKind, MachineFunction, Operand, Point, Properties, op};

use super::{final_jump, has_crowded_successor, is_crowded, last_conditional, sole_jump, tail_merging};

static REMOVED: Statistic = Statistic { pass: "branch-folder", description: "blocks removed" };

type Forwards = SecondaryMap<Block, PackedOption<Block>>;

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    if function.layout.len() == 1 {
        return Changed::Nothing;
    }
    let mut has_changed = simplify(function);
    if tail_merging::run(function) {
        simplify(function);
        has_changed = true;
    }
    Changed::control_flow_if(has_changed)
}

fn simplify(function: &mut MachineFunction) -> bool {
    let forwards = find_forwards(function);
    let mut has_changed = false;
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        has_changed |= skip_empty_successors(function, block, &forwards);
        has_changed |= drop_needless_branches(function, block);
    }
    has_changed |= remove_unreachable(function);
    let mut absorbed = EntitySet::new();
    for index in 0..function.layout.len() {
        absorb_successors(function, function.layout[index], &mut absorbed);
    }
    if !absorbed.is_empty() {
        remove(function, |block| absorbed.contains(block));
    }
    has_changed || !absorbed.is_empty()
}

/// Where each block that does nothing but jump ends up. One block of an endless cycle of them stays.
fn find_forwards(function: &MachineFunction) -> Forwards {
    let next = |block: Block| {
        let (jump, target) = sole_jump(function, block)?;
        let is_empty = function.insts(block).all(|inst| inst == jump || function[inst].opcode() == op::IMPLICIT_DEF);
        (is_empty && !is_crowded(function, block)).then_some(target)
    };
    let (mut forwards, mut seen, mut path) = (Forwards::new(), EntitySet::new(), Vec::new());
    for &first in &function.layout {
        let mut end = first;
        while let Some(target) = next(end).filter(|_| seen.insert(end)) {
            path.push(std::mem::replace(&mut end, target));
        }
        let end = forwards[end].expand().unwrap_or(end);
        path.drain(..).filter(|&block| block != end).for_each(|block| forwards[block] = end.into());
    }
    forwards
}

fn skip_empty_successors(function: &mut MachineFunction, block: Block, forwards: &Forwards) -> bool {
    let forward = |edge: &Edge| Some((edge.to, forwards[edge.to].expand().filter(|_| edge.kind == EdgeKind::Branch)?));
    if function[block].successors().iter().all(|edge| forward(edge).is_none()) {
        return false;
    }
    let last = function[block].last().expect("a branch edge has its branch");
    let Some(table) = function.jump_table_of(last).filter(|_| function.first_terminator(block) == Some(last)) else {
        while let Some((old, new)) = function[block].successors().iter().find_map(forward) {
            function.redirect_edge(block, old, new);
        }
        return true;
    };
    // A table is rewritten once for all of its edges.
    let resolve = |target: Block| forwards[target].expand().unwrap_or(target);
    function.jump_tables[table].targets.iter_mut().for_each(|target| *target = resolve(*target));
    for edge in function.take_successors(block) {
        function.add_edge(block, Edge { to: resolve(edge.to), ..edge });
    }
    true
}

/// Removes conditional branches to where the final jump goes anyway.
fn drop_needless_branches(function: &mut MachineFunction, block: Block) -> bool {
    let Some((jump, target)) = final_jump(function, block) else { return false };
    let mut has_changed = false;
    while let Some((branch, ..)) = last_conditional(function, jump).filter(|&(branch, _, taken)| {
        let defines = |operand: &Operand| operand.as_reg().is_some_and(|it| it.is_def());
        taken == target
            && !function[branch].has(Properties::SIDE_EFFECTS)
            && !function.operands(branch).iter().any(defines)
    }) {
        function.remove(branch);
        has_changed = true;
    }
    has_changed
}

/// Appends to a block the successors that only it leads to. Only the head of such a chain does, so that no instruction
/// is moved twice.
fn absorb_successors(function: &mut MachineFunction, block: Block, absorbed: &mut EntitySet<Block>) {
    let absorbable = |function: &MachineFunction, block: Block| {
        sole_jump(function, block).filter(|&(_, next)| {
            let data = &function[next];
            next != block
                && data.predecessors().len() == 1
                && data.label.is_none()
                && !data.is_landing_pad
                && !has_crowded_successor(function, next)
        })
    };
    if matches!(*function[block].predecessors(), [only] if absorbable(function, only).is_some()) {
        return;
    }
    while let Some((jump, next)) = absorbable(function, block) {
        function.remove(jump);
        function.remove_edge(block, next);
        function.edit_forwards(next, |function, inst| function.move_to(inst, Point::End(block)));
        for edge in function.take_successors(next) {
            function.add_edge(block, edge);
        }
        absorbed.insert(next);
    }
}

/// Removes the blocks that no path reaches, unless their addresses are taken.
pub(super) fn remove_unreachable(function: &mut MachineFunction) -> bool {
    let is_root = |&block: &Block| block == function.entry() || function[block].label.is_some();
    let mut pending: Vec<Block> = function.layout.iter().copied().filter(is_root).collect();
    let (mut reached, mut count) = (EntitySet::with_capacity(function.block_count()), 0);
    reached.extend(pending.iter().copied());
    while let Some(block) = pending.pop() {
        count += 1;
        pending.extend(function[block].successors().iter().map(|edge| edge.to).filter(|&next| reached.insert(next)));
    }
    let is_any_dead = count < function.layout.len();
    if is_any_dead {
        remove(function, |block| !reached.contains(block));
    }
    is_any_dead
}

fn remove(function: &mut MachineFunction, is_dead: impl Fn(Block) -> bool) {
    let count = function.layout.len();
    function.remove_blocks(is_dead);
    function.statistics.add(&REMOVED, count - function.layout.len());
}
