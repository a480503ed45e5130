//! `aarch64-ldst-opt`: joins loads and stores into pairs, and lets them step their base.
//!
//! It runs twice. Before allocation no reuse of a register stands in the way; after it, the offsets in the frame are
//! known and spills take part.

use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Changed, Inst, MachineFunction, Properties};

use super::indexing::Indexer;
use super::pairing;
use crate::opcodes::ADD_IMM_X;

static PAIRED: Statistic = Statistic { pass: "aarch64-ldst-opt", description: "pairs of loads or stores" };
static INDEXED: Statistic = Statistic { pass: "aarch64-ldst-opt", description: "additions done by a load or store" };

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    let (mut paired, mut additions) = (0, Vec::<Inst>::new());
    for index in 0..function.layout.len() {
        let mut cursor = function[function.layout[index]].first();
        while let Some(inst) = cursor {
            if function[inst].opcode() == ADD_IMM_X {
                additions.push(inst);
            } else if function[inst].has(Properties::LOADS | Properties::STORES)
                && let Some(next) = pairing::join(function, inst)
            {
                (cursor, paired) = (Some(next), paired + 1);
                continue;
            }
            cursor = function[inst].next();
        }
    }
    let mut indexer = Indexer::default();
    let indexed = additions.into_iter().filter(|&addition| indexer.absorb(function, addition).is_some()).count();
    function.statistics.add(&PAIRED, paired);
    function.statistics.add(&INDEXED, indexed);
    Changed::instructions_if(paired + indexed > 0)
}
