//! A core as the schedulers see it: it starts instructions in order, as its issue width and its units allow.
//!
//! That is exact enough for an in-order core. An out-of-order one gains from the same orders wherever its window is full.

use llc_machine_ir::processor::{Cost, Processor, Unit};
use smallvec::SmallVec;

use super::graph::Graph;

/// It works as well with time running backwards.
pub struct Pipeline {
    processor: &'static Processor,
    cycle: u32,
    started_in_cycle: u8,
    /// The cycle from which each unit of each kind is free, the earliest first.
    free_from: [SmallVec<[u32; 4]>; Unit::COUNT],
}

impl Pipeline {
    pub fn new(processor: &'static Processor) -> Pipeline {
        Pipeline { processor, cycle: 0, started_in_cycle: 0, free_from: Default::default() }
    }

    /// The first cycle in which an instruction can start, given that in which its operands are `ready`.
    pub fn earliest(&self, cost: Cost, ready: u32) -> u32 {
        let is_full = self.started_in_cycle == self.processor.issue_width && cost.latency > 0;
        let free = cost.units().filter_map(|(unit, _)| {
            let taken = &self.free_from[unit as usize];
            (taken.len() == usize::from(self.processor.count_of(unit))).then(|| taken[0])
        });
        free.fold(ready.max(self.cycle + u32::from(is_full)), u32::max)
    }

    /// Starts an instruction as early as it can, and returns the cycle.
    pub fn start(&mut self, cost: Cost, ready: u32) -> u32 {
        let cycle = self.earliest(cost, ready);
        if cost.latency == 0 {
            return cycle;
        }
        if cycle > self.cycle {
            (self.cycle, self.started_in_cycle) = (cycle, 0);
        }
        self.started_in_cycle += 1;
        for (unit, cycles) in cost.units() {
            let taken = &mut self.free_from[unit as usize];
            if taken.len() == usize::from(self.processor.count_of(unit)) {
                taken.remove(0);
            }
            taken.push(cycle + cycles);
            taken.sort_unstable();
        }
        cycle
    }
}

/// How long a region takes in this order, until its last result is ready.
pub fn cycles(processor: &'static Processor, graph: &Graph, order: &[usize]) -> u32 {
    let (mut pipeline, mut starts) = (Pipeline::new(processor), vec![0; graph.nodes.len()]);
    for index in order.iter().copied().chain([graph.exit()]) {
        let node = &graph.nodes[index];
        let ready = node.inputs.iter().map(|edge| starts[edge.from] + edge.latency).max();
        starts[index] = pipeline.start(node.cost, ready.unwrap_or(0));
    }
    starts[graph.exit()]
}
