//! `machine-scheduler`, `postmisched` and `post-RA-sched`: reorder instructions for the function's latency model.
//!
//! All three cut blocks into [regions](region), build the [dependence graph](graph) of each, and have the
//! [list scheduler](list) propose an order. That is taken only if the model says it is better than the one there is.
//!
//! The two that follow allocation run before the frame is built and before `livedebugvalues`. So no instruction can
//! cross a change of the unwind state, and the places of variables are worked out from the final order and registers.

mod events;
pub mod false_dependences;
mod graph;
mod list;
mod liveness;
mod pipeline;
mod pressure;
mod region;
mod renaming;

use llc_ir::Statistic;
use llc_machine_ir::{Analyses, AntiDependences, Changed, MachineFunction, PhysicalLiveness};

use self::graph::Graph;
use self::liveness::Liveness;
use self::pressure::Pressure;
use self::region::Region;
use self::renaming::Renamer;
use crate::tuning::Tuning;

struct Counters {
    reordered: Statistic,
    cut: Statistic,
}

const fn counters(pass: &'static str) -> Counters {
    Counters {
        reordered: Statistic { pass, description: "regions reordered" },
        cut: Statistic { pass, description: "regions cut for their length" },
    }
}

static BEFORE_ALLOCATION: Counters = counters("machine-scheduler");
static AFTER_ALLOCATION: Counters = counters("postmisched");
static WITH_RENAMING: Counters = counters("post-RA-sched");
static RENAMED: Statistic = Statistic { pass: "post-RA-sched", description: "anti-dependences broken" };

/// How far below the number of registers each attempt starts to put pressure before latency. The last always does.
const MARGINS: [i32; 3] = [0, 3, 255];

pub fn before_allocation(function: &mut MachineFunction, analyses: &mut Analyses, target: &dyn Tuning) -> Changed {
    let cfg = analyses.cfg(function);
    let mut liveness = Liveness::of(function, cfg);
    reorder_regions(function, &BEFORE_ALLOCATION, |function, region| {
        let pressure = Pressure::of(function, region, liveness.at_end_of(function, region));
        best_order(function, &Graph::of(function, region, target), &pressure)
    })
}

pub fn after_allocation(function: &mut MachineFunction, _: &mut Analyses, target: &dyn Tuning) -> Changed {
    reorder_regions(function, &AFTER_ALLOCATION, |function, region| {
        best_order(function, &Graph::of(function, region, target), &Pressure::default())
    })
}

pub fn with_renaming(function: &mut MachineFunction, analyses: &mut Analyses, target: &dyn Tuning) -> Changed {
    let mut renamer = Renamer::new(function, PhysicalLiveness::of(function, analyses.cfg(function)));
    reorder_regions(function, &WITH_RENAMING, |function, region| {
        let (graph, pressure) = (Graph::of(function, region, target), Pressure::default());
        let plain = best_order(function, &graph, &pressure);
        if function.options.broken_anti_dependences == AntiDependences::None {
            return plain;
        }
        let to_beat = score(function, &graph, &pressure, plain.as_deref().unwrap_or(&graph.given_order()));
        let (freed, renames) = renamer.break_dependences(function, region, graph, target);
        match best_order(function, &freed, &pressure) {
            Some(order) if score(function, &freed, &pressure, &order) < to_beat => {
                function.statistics.add(&RENAMED, renames.len());
                Some(order)
            }
            _ => {
                renames.iter().rev().for_each(|rename| rename.undo(function, region));
                plain
            }
        }
    })
}

/// `choose` is shown the regions of each block from the last to the first, and may answer with another order.
fn reorder_regions(
    function: &mut MachineFunction,
    counters: &'static Counters,
    mut choose: impl FnMut(&mut MachineFunction, &Region) -> Option<Vec<usize>>,
) -> Changed {
    let (reserved, mut reordered) = (function.target.reserved(function), 0);
    for index in 0..function.layout.len() {
        let mut cursor = function[function.layout[index]].last();
        while let Some(region) = Region::ending_by(function, &mut cursor, reserved) {
            function.statistics.add(&counters.cut, usize::from(region.is_cut));
            if let Some(order) = choose(function, &region) {
                region.reorder(function, &order);
                reordered += 1;
            }
        }
    }
    function.statistics.add(&counters.reordered, reordered);
    Changed::instructions_if(reordered > 0)
}

/// What an order costs, with what weighs most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    excess_registers: i32,
    separated_pairs: usize,
    cycles: u32,
}

fn score(function: &MachineFunction, graph: &Graph, pressure: &Pressure, order: &[usize]) -> Score {
    Score {
        excess_registers: pressure.excess_of(order),
        separated_pairs: graph.separated_pairs(order),
        cycles: pipeline::cycles(function.processor(), graph, order),
    }
}

/// An order that is better than the given one, if there is any among the attempts.
fn best_order(function: &MachineFunction, graph: &Graph, pressure: &Pressure) -> Option<Vec<usize>> {
    let (mut best, mut least) = (None, score(function, graph, pressure, &graph.given_order()));
    for margin in MARGINS {
        let order = list::schedule(function.processor(), graph, pressure.tracker(margin));
        let score = score(function, graph, pressure, &order);
        if score < least {
            (best, least) = (Some(order), score);
        }
        if score.excess_registers == 0 {
            break;
        }
    }
    best
}
