//! `tailduplication`: replaces a jump to a small block with a copy of that block.
//!
//! This matters most for the block that a front end makes of all computed `goto`s: each copy of its branch is predicted
//! by itself. The copies do not get its hundreds of edges. Those move to an empty *hub*, to which each copy has one
//! edge, so the graph keeps its size and its loops.

use llc_ir::Statistic;
use llc_ir::graph::Probability;
use llc_machine_ir::{Analyses, Block, Changed, Edge, EdgeKind, MachineFunction, OptLevel, Properties};
use smallvec::SmallVec;

use super::{branch_folding, has_crowded_successor, is_crowded, is_dispatch, sole_jump};
use crate::cloning;

static DUPLICATED: Statistic = Statistic { pass: "tailduplication", description: "blocks copied into predecessors" };

/// The most instructions of a block that is copied: one that dispatches, returns, or branches on within a loop.
const LARGEST_DISPATCH: usize = 20;
const LARGEST_RETURN: usize = 2;
const LARGEST_IN_LOOP: usize = 4;
/// A predecessor in a loop gets a copy if it runs this often in one call, and brings this share of the block's runs.
const HOT_FREQUENCY: f32 = 2.0;
const HOT_SHARE: f32 = 0.2;

type Blocks = SmallVec<[Block; 4]>;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Changed {
    let joins = function.layout.iter().filter(|&&block| function[block].predecessors().len() > 1);
    let plans: Vec<(Block, Blocks)> = joins
        .filter_map(|&block| Some((block, choose_predecessors(function, analyses, block)?)))
        .filter(|(_, predecessors)| !predecessors.is_empty())
        .collect();
    let mut duplicated = 0;
    for (block, predecessors) in &plans {
        // An earlier copy may have made the block larger.
        if cloning::cost(function, *block, size_limit(function, *block)).is_none() {
            continue;
        }
        if is_dispatch(function, *block) && function[*block].successors().len() > 1 {
            make_hub(function, *block);
        }
        for &predecessor in predecessors {
            if let Some((jump, _)) = sole_jump(function, predecessor).filter(|&(_, target)| target == *block) {
                function.remove(jump);
                function.remove_edge(predecessor, *block);
                cloning::append(function, *block, predecessor);
                duplicated += 1;
            }
        }
    }
    if duplicated > 0 {
        branch_folding::remove_unreachable(function);
    }
    function.statistics.add(&DUPLICATED, duplicated);
    Changed::control_flow_if(!plans.is_empty())
}

fn returns(function: &MachineFunction, block: Block) -> bool {
    function[block].last().is_some_and(|last| function[last].has(Properties::RETURN))
}

fn size_limit(function: &MachineFunction, block: Block) -> usize {
    match () {
        _ if function.optimizes_for_size() => 1,
        _ if is_dispatch(function, block) => LARGEST_DISPATCH,
        _ if returns(function, block) || function.options.level < OptLevel::O3 => LARGEST_RETURN,
        _ => LARGEST_IN_LOOP,
    }
}

fn choose_predecessors(function: &MachineFunction, analyses: &Analyses, block: Block) -> Option<Blocks> {
    cloning::cost(function, block, size_limit(function, block)).filter(|_| !is_crowded(function, block))?;
    let mut jumping: Blocks = function[block].predecessors().into();
    jumping.retain(|&mut from| from != block && sole_jump(function, from).is_some());
    if jumping.is_empty() || is_dispatch(function, block) {
        return Some(jumping);
    }
    if returns(function, block) {
        // If a branch keeps the original alive, one predecessor can fall into it. A lone return is not worth tying
        // the two together.
        if jumping.len() < function[block].predecessors().len() && function[block].first() != function[block].last() {
            jumping.pop();
        }
        return Some(jumping);
    }
    let is_plain = cloning::has_only_branch_edges(function, block)
        && !has_crowded_successor(function, block)
        && !function.insts(block).any(|inst| function[inst].has(Properties::CALL));
    if !is_plain || jumping.len() < 2 || function[block].successors().len() < 2 || function.optimizes_for_size() {
        return None;
    }
    // A copy of a header would be a second way into its loop.
    let loops = analyses.loops(function);
    loops.innermost(block).filter(|_| !loops.is_header(block))?;
    let frequencies = analyses.frequencies(function);
    let least = HOT_FREQUENCY.max(HOT_SHARE * frequencies.of_block(block));
    jumping.sort_by(|&first, &second| frequencies.of_block(first).total_cmp(&frequencies.of_block(second)));
    jumping.pop();
    jumping.retain(|&mut from| frequencies.of_block(from) >= least);
    Some(jumping)
}

fn make_hub(function: &mut MachineFunction, dispatch: Block) {
    let hub = function.new_block();
    for edge in function.take_successors(dispatch) {
        function.add_edge(hub, edge);
    }
    function.add_edge(dispatch, Edge { to: hub, probability: Probability::ONE, kind: EdgeKind::Indirect });
}
