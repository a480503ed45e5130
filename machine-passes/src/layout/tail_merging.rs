//! Keeps one copy of the instructions with which several blocks end, and has the others jump to it.
//!
//! Blocks that end alike are sorted by their instructions, read backwards, so that each has most in common with its
//! neighbours. Neighbours are then merged, the longest tails first, which builds a trie of tails without comparing all
//! pairs.

use std::cmp::Reverse;
use std::hash::{Hash, Hasher};

use llc_ir::LocationId;
use llc_ir::Statistic;
use llc_ir::graph::Probability;
use llc_machine_ir::{Block, Inst, MachineFunction, Properties, op};
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use super::{has_crowded_successor, is_dispatch, sole_jump};
use crate::cloning::has_only_branch_edges;
use crate::frame::unwind::BlockStates;

static MERGED: Statistic = Statistic { pass: "branch-folder", description: "common tails merged" };

/// The fewest instructions, terminators included, that are worth the jump to a new block.
const SHORTEST_TAIL: usize = 3;
/// How many instructions from the end decide the order of blocks.
const SORTED_DEPTH: usize = 12;

pub(super) fn run(function: &mut MachineFunction) -> bool {
    // Blocks without successors may differ in whether the frame exists.
    let has_two_states = function.frame.prologue_block.is_some() && function.frame.unwind_states.len() > 1;
    let states = has_two_states.then(|| BlockStates::of(function));
    let mut endings: Vec<_> = (function.layout.iter())
        .filter_map(|&block| {
            let state = states.as_ref().and_then(|states| states.at_end[block].map(|state| state.as_u32()));
            Some(((hash_ending(function, block)?, state), block))
        })
        .collect();
    endings.sort_unstable();
    let mut merged = 0;
    for group in endings.chunk_by(|first, second| first.0 == second.0).filter(|group| group.len() > 1) {
        merged += merge_group(function, group.iter().map(|&(_, block)| block));
    }
    function.statistics.add(&MERGED, merged);
    merged > 0
}

/// A hash of the terminators and the instruction before them, if the block may take part.
fn hash_ending(function: &MachineFunction, block: Block) -> Option<u32> {
    let last = function[block].last()?;
    let successors = function[block].successors();
    // Blocks that end alike have the same successors. Those before a computed `goto` are meant to have their own ends.
    let may_have_twin = successors.iter().all(|edge| function[edge.to].predecessors().len() > 1)
        && !function[last].has(Properties::INDIRECT)
        && has_only_branch_edges(function, block)
        && !has_crowded_successor(function, block)
        && sole_jump(function, block).is_none_or(|(_, target)| !is_dispatch(function, target));
    if !may_have_twin {
        return None;
    }
    let mut hasher = FxHasher::default();
    for inst in function.insts_backwards(block) {
        hash(function, inst).hash(&mut hasher);
        if !function[inst].has(Properties::TERMINATOR) {
            break;
        }
    }
    Some(hasher.finish() as u32)
}

fn hash(function: &MachineFunction, inst: Inst) -> u32 {
    let mut hasher = FxHasher::with_seed(function[inst].opcode().0.into());
    function.operands(inst).hash(&mut hasher);
    hasher.finish() as u32
}

fn merge_group(function: &mut MachineFunction, blocks: impl Iterator<Item = Block>) -> usize {
    let key = |block| -> SmallVec<[u32; SORTED_DEPTH]> {
        function.insts_backwards(block).take(SORTED_DEPTH).map(|inst| hash(function, inst)).collect()
    };
    let mut sorted: Vec<_> = blocks.map(|block| (key(block), block)).collect();
    sorted.sort_unstable();
    let shared = |index: usize| sorted[index].0.iter().zip(&sorted[index + 1].0).take_while(|(a, b)| a == b).count();
    let mut pairs: Vec<_> = (0..sorted.len() - 1).map(|index| (Reverse(shared(index)), index)).collect();
    pairs.sort_unstable();

    // Each end of a run of merged neighbours knows the other end, and the block that has their tail.
    let mut runs: Vec<(usize, Block)> = sorted.iter().map(|&(_, block)| block).enumerate().collect();
    let mut merged = 0;
    for (_, index) in pairs {
        let ((start, left), (end, right)) = (runs[index], runs[index + 1]);
        let tail = merge_pair(function, left, right);
        merged += usize::from(tail.is_some());
        (runs[start], runs[end]) = ((end, tail.unwrap_or(left)), (start, tail.unwrap_or(left)));
    }
    merged
}

/// Returns the block that holds the common tail.
fn merge_pair(function: &mut MachineFunction, left: Block, right: Block) -> Option<Block> {
    let (starts, length) = common_tail(function, left, right)?;
    let is_whole = |start: Inst| {
        let block = function[start].block();
        function[start].previous().is_none() && block != function.entry() && !function[block].is_landing_pad
    };
    let (kept, dropped) = if is_whole(starts.1) { (starts.1, starts.0) } else { starts };
    let shortest = match (is_whole(kept), is_whole(dropped)) {
        (true, true) => 1,
        _ if function.optimizes_for_size() => 2,
        // A jump that is added to a branch costs more than one that takes the place of another.
        _ if function[left].successors().len() > 1 => SHORTEST_TAIL + 2,
        (true, false) => 2,
        _ => SHORTEST_TAIL,
    };
    if length < shortest {
        return None;
    }
    let (mut tail, shortened) = (function[kept].block(), function[dropped].block());
    if !is_whole(kept) {
        let head = std::mem::replace(&mut tail, function.split_block_before(kept));
        function.append_jump(head, tail, Probability::ONE);
    }
    let mut cursors = Some((kept, dropped));
    while let Some((kept, dropped)) = cursors {
        cursors = function[kept].next().zip(function[dropped].next());
        if function.access(kept) != function.access(dropped) {
            function[kept].access = None.into();
        }
        // Variables are not in the same places on both ways here, and the line may differ too.
        if function[kept].location != function[dropped].location {
            function[kept].location = LocationId::NONE;
        }
        function.remove(dropped);
    }
    function.take_successors(shortened);
    function.append_jump(shortened, tail, Probability::ONE);
    Some(tail)
}

/// Where the longest tail that could be a block starts in each, and how many real instructions it has.
fn common_tail(function: &MachineFunction, left: Block, right: Block) -> Option<((Inst, Inst), usize)> {
    let (mut best, mut length, mut are_flags_live) = (None, 0, false);
    for (one, other) in function.insts_backwards(left).zip(function.insts_backwards(right)) {
        if !are_equal(function, one, other) {
            break;
        }
        let data = &function[one];
        length += usize::from(!data.has(Properties::META));
        are_flags_live = data.has(Properties::READS_FLAGS) || (are_flags_live && !data.has(Properties::WRITES_FLAGS));
        let follows_branch =
            |inst: Inst| function[inst].previous().is_some_and(|it| function[it].has(Properties::TERMINATOR));
        // An unwind state belongs to the instruction before it.
        if !are_flags_live && data.opcode() != op::UNWIND_STATE && !follows_branch(one) && !follows_branch(other) {
            best = Some(((one, other), length));
        }
    }
    best
}

fn are_equal(function: &MachineFunction, one: Inst, other: Inst) -> bool {
    let (first, second) = (&function[one], &function[other]);
    (first.opcode(), first.bytes, first.properties) == (second.opcode(), second.bytes, second.properties)
        && !first.has(Properties::UNIQUE)
        && function.operands(one) == function.operands(other)
}
