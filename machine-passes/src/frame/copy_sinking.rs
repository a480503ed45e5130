//! `postra-machine-sink`: moves a copy into the one successor that needs it.
//!
//! A function starts by copying its arguments to callee-saved registers, which would tie the prologue to the entry. So
//! the pass works on the code before the first call, where it lets `shrink-wrap` succeed.

use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Block, Changed, MachineFunction, PhysicalLiveness, Properties, Units, op};
use smallvec::SmallVec;

static SUNK: Statistic = Statistic { pass: "postra-machine-sink", description: "copies sunk" };

/// A block with more successors is left alone.
const MOST_SUCCESSORS: usize = 8;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Changed {
    let (mut liveness, mut sunk) = (None, 0);
    let mut pending = vec![function.entry()];
    while let Some(block) = pending.pop() {
        let has = |properties| function.insts(block).any(|inst| function[inst].has(properties));
        if !(1..=MOST_SUCCESSORS).contains(&function[block].successors().len()) || has(Properties::CALL) {
            continue;
        }
        if function[block].successors().len() > 1 && function.insts(block).any(|it| function[it].opcode() == op::COPY) {
            // Sinking changes what is live only into blocks whose one predecessor is then done with.
            let liveness = liveness.get_or_insert_with(|| PhysicalLiveness::of(function, analyses.cfg(function)));
            sunk += sink_from(function, block, liveness);
        }
        let successors = function[block].successors().iter().map(|edge| edge.to);
        pending.extend(successors.filter(|&successor| function[successor].predecessors().len() == 1));
    }
    function.statistics.add(&SUNK, sunk);
    Changed::instructions_if(sunk > 0)
}

fn sink_from(function: &mut MachineFunction, block: Block, liveness: &PhysicalLiveness) -> usize {
    let mut successors: SmallVec<[(Block, Units); 2]> =
        function[block].successors().iter().map(|edge| (edge.to, liveness.live_in(edge.to))).collect();
    let (mut read_later, mut written_later) = (Units::NONE, function.target.reserved(function));
    let (mut cursor, mut sunk) = (function[block].last(), 0);
    while let Some(inst) = cursor {
        cursor = function[inst].previous();
        let (reads, writes) = function.physical_effects(inst);
        let is_free = !(reads | writes).intersects(written_later) && !writes.intersects(read_later);
        if function[inst].opcode() == op::COPY && is_free {
            let mut needing = successors.iter_mut().filter(|(_, live)| live.intersects(writes));
            if let (Some((successor, live)), None) = (needing.next(), needing.next())
                && function[*successor].predecessors().len() == 1
            {
                function.move_to(inst, function.after_phis(*successor));
                *live = (*live & !writes) | reads;
                sunk += 1;
                continue;
            }
        }
        read_later |= reads;
        written_later |= writes;
    }
    sunk
}
