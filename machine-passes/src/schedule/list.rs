//! The list scheduler. It fills a region from the end, one instruction at a time, from those whose users are placed.
//!
//! Going backwards, liveness is exact at each step, a value is made as late as its latency allows, and the first of a
//! fused pair can be placed the moment that the second is.

use std::cmp::Reverse;

use llc_machine_ir::processor::Processor;

use super::graph::Graph;
use super::pipeline::Pipeline;
use super::pressure::Tracker;

/// Of the candidates, the least is placed next.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    separates_pair: bool,
    excess_registers: i32,
    /// Where registers are short, latency counts for nothing: finishing one expression before the next keeps few alive.
    timing: Option<(u32, Reverse<u32>)>,
    became_ready: Reverse<usize>,
    position: Reverse<usize>,
}

pub fn schedule(processor: &'static Processor, graph: &Graph, mut pressure: Tracker) -> Vec<usize> {
    let count = graph.nodes.len();
    let mut unplaced_users = vec![0u32; count];
    graph.nodes.iter().flat_map(|node| &node.inputs).for_each(|edge| unplaced_users[edge.from] += 1);
    // Cycles count back from the exit.
    let (mut pipeline, mut ready) = (Pipeline::new(processor), vec![0; count]);
    let (mut order, mut candidates) = (Vec::with_capacity(count), Vec::new());
    let mut placed = graph.exit();
    loop {
        let node = &graph.nodes[placed];
        let cycle = pipeline.start(node.cost, ready[placed]);
        for edge in &node.inputs {
            ready[edge.from] = ready[edge.from].max(cycle + edge.latency);
            unplaced_users[edge.from] -= 1;
            if unplaced_users[edge.from] == 0 {
                candidates.push((edge.from, order.len()));
            }
        }
        let is_tight = pressure.is_tight();
        let rank = |&(index, step): &(usize, usize)| {
            let candidate = &graph.nodes[index];
            Rank {
                separates_pair: node.fused_with != Some(index),
                excess_registers: pressure.excess_with(index),
                timing: (!is_tight)
                    .then(|| (pipeline.earliest(candidate.cost, ready[index]), Reverse(candidate.depth))),
                became_ready: Reverse(if is_tight { step } else { 0 }),
                position: Reverse(index),
            }
        };
        let Some(best) = (0..candidates.len()).min_by_key(|&it| rank(&candidates[it])) else { break };
        placed = candidates.swap_remove(best).0;
        pressure.place(placed);
        order.push(placed);
    }
    order.reverse();
    order
}
