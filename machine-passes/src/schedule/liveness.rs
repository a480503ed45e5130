//! Which virtual registers are live at the end of each region.
//!
//! Each register is followed upwards from the blocks that read it before writing it. The answer only steers the
//! scheduler, so in a huge function the search simply stops.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use llc_ir::Statistic;
use llc_ir::graph::Cfg;
use llc_machine_ir::{Block, MachineFunction, VReg};
use rustc_hash::FxHashSet;

use super::pressure::{Counts, bank_of};
use super::region::{Ascent, Region};

static GIVEN_UP: Statistic = Statistic { pass: "machine-scheduler", description: "functions with partial liveness" };

/// How many edges the search may follow for each instruction of the function.
const EFFORT: usize = 64;

#[derive(Default)]
pub struct LiveSet {
    values: FxHashSet<VReg>,
    pub counts: Counts,
}

impl LiveSet {
    pub fn contains(&self, value: VReg) -> bool {
        self.values.contains(&value)
    }

    fn insert(&mut self, function: &MachineFunction, value: VReg) {
        self.counts[bank_of(function, value)] += i32::from(self.values.insert(value));
    }

    fn remove(&mut self, function: &MachineFunction, value: VReg) {
        self.counts[bank_of(function, value)] -= i32::from(self.values.remove(&value));
    }
}

pub struct Liveness {
    live_out: SecondaryMap<Block, Vec<VReg>>,
    ascent: Ascent,
    live: LiveSet,
}

impl Liveness {
    pub fn of(function: &mut MachineFunction, cfg: &Cfg) -> Liveness {
        let (mut exposed, written) = survey(function);
        exposed.sort_unstable();
        let mut live_out: SecondaryMap<Block, Vec<VReg>> = SecondaryMap::new();
        let mut budget = function.options.limits.cap(EFFORT) * function.inst_count();
        while let Some((value, block)) = exposed.pop().filter(|_| budget > 0) {
            for &predecessor in cfg.predecessors(block) {
                budget = budget.saturating_sub(1);
                // One register is finished before the next is begun.
                if live_out[predecessor].last() != Some(&value) {
                    live_out[predecessor].push(value);
                    exposed.extend((!written.contains(&(value, predecessor))).then_some((value, predecessor)));
                }
            }
        }
        function.statistics.add(&GIVEN_UP, usize::from(budget == 0));
        Liveness { live_out, ascent: Ascent::default(), live: LiveSet::default() }
    }

    /// The regions of a block must be asked about from the last to the first.
    pub fn at_end_of(&mut self, function: &MachineFunction, region: &Region) -> &LiveSet {
        if self.ascent.enters(region) {
            self.live = LiveSet::default();
            self.live_out[region.block].iter().for_each(|&value| self.live.insert(function, value));
        }
        for inst in self.ascent.up_to(function, region) {
            function.virtual_defs(inst).for_each(|value| self.live.remove(function, value));
            function.virtual_reads(inst).for_each(|value| self.live.insert(function, value));
        }
        &self.live
    }
}

type Occurrence = (VReg, Block);

/// The registers that each block reads before it writes them, and those that it writes.
fn survey(function: &MachineFunction) -> (Vec<Occurrence>, FxHashSet<Occurrence>) {
    let (mut exposed, mut written) = (Vec::new(), FxHashSet::default());
    let mut last_seen: SecondaryMap<VReg, PackedOption<Block>> = SecondaryMap::new();
    for inst in function.all_insts() {
        let block = function[inst].block();
        for value in function.virtual_reads(inst) {
            if std::mem::replace(&mut last_seen[value], block.into()) != block.into() {
                exposed.push((value, block));
            }
        }
        for value in function.virtual_defs(inst) {
            last_seen[value] = block.into();
            written.insert((value, block));
        }
    }
    (exposed, written)
}
