//! `block-placement-stats`: counts the branches that the final layout leaves, and how often they are likely taken.

use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Changed, EdgeKind, MachineFunction};

const PASS: &str = "block-placement-stats";

static CONDITIONAL: Statistic = Statistic { pass: PASS, description: "conditional branches" };
static UNCONDITIONAL: Statistic = Statistic { pass: PASS, description: "unconditional branches" };
static CONDITIONAL_TAKEN: Statistic =
    Statistic { pass: PASS, description: "conditional branches taken in 100 calls of each function" };
static UNCONDITIONAL_TAKEN: Statistic =
    Statistic { pass: PASS, description: "unconditional branches taken in 100 calls of each function" };

const CALLS: f32 = 100.0;
/// Estimates for deep loops are cut off here, so that sums stay in range.
const MOST_TAKEN: f32 = 1e12;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Changed {
    let frequencies = analyses.frequencies(function);
    let (mut branches, mut taken) = ([0; 2], [0.0f32; 2]);
    for (index, &block) in function.layout.iter().enumerate() {
        let edges = || function[block].successors().iter().filter(|edge| edge.kind != EdgeKind::Unwind);
        let is_conditional = usize::from(edges().count() > 1);
        for edge in edges().filter(|edge| function.layout.get(index + 1) != Some(&edge.to)) {
            branches[is_conditional] += 1;
            taken[is_conditional] += CALLS * frequencies.of_block(block) * edge.probability.as_f32();
        }
    }
    let [jumps_taken, branches_taken] = taken.map(|count| count.min(MOST_TAKEN).round() as usize);
    function.statistics.add(&UNCONDITIONAL, branches[0]);
    function.statistics.add(&CONDITIONAL, branches[1]);
    function.statistics.add(&UNCONDITIONAL_TAKEN, jumps_taken);
    function.statistics.add(&CONDITIONAL_TAKEN, branches_taken);
    Changed::Nothing
}
