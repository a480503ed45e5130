//! `machine-combiner`: rewrites arithmetic so that its result is ready sooner on the function's latency model.
//!
//! One forward sweep keeps the cycle in which each value is ready, and tries two rewrites: [reassociation] and
//! [multiply-add](multiply_add). What a loop carries from round to round counts as very late, since that chain is the one
//! that a core cannot overlap with anything.

mod multiply_add;
mod reassociation;

use cranelift_entity::SecondaryMap;
use llc_ir::graph::Loops;
use llc_machine_ir::{Analyses, Block, Changed, Inst, MachineFunction, UseCounts, VReg, op};

use crate::tuning::Tuning;

/// The cycle in which a value from the last round of a loop counts as ready.
const CARRIED: u32 = 1000;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses, target: &dyn Tuning) -> Changed {
    if super::values::must_stay_in_place(function) {
        return Changed::Nothing;
    }
    let mut combiner = Combiner {
        target,
        loops: analyses.loops(function),
        uses: UseCounts::of(function),
        ready: SecondaryMap::new(),
        facts: SecondaryMap::new(),
    };
    let mut is_changed = false;
    for &block in analyses.cfg(function).reverse_post_order() {
        combiner.survey(function, block);
        function.edit_forwards(block, |function, inst| {
            is_changed |= combiner.reassociate(function, inst).or_else(|| combiner.fuse(function, inst)).is_some();
            combiner.time(function, inst);
        });
    }
    Changed::instructions_if(is_changed)
}

struct Combiner<'a> {
    target: &'a dyn Tuning,
    loops: &'a Loops,
    uses: UseCounts,
    ready: SecondaryMap<VReg, u32>,
    facts: SecondaryMap<Inst, Facts>,
}

/// Of an instruction, as its block was before any rewrite.
#[derive(Clone, Copy, Default)]
struct Facts {
    position: u32,
    /// The longest chain of latencies from its end to that of the block.
    height: u32,
    is_critical: bool,
    /// An instruction of the same block that reads its result.
    user: Option<Inst>,
}

impl Combiner<'_> {
    fn survey(&mut self, function: &MachineFunction, block: Block) {
        let mut length = 0;
        for (position, inst) in (0..).zip(function.insts(block)) {
            self.facts[inst].position = position;
            length = length.max(self.time(function, inst));
        }
        for inst in function.insts_backwards(block).take_while(|&inst| function[inst].opcode() != op::PHI) {
            let height = self.facts[inst].height + function.cost(inst).latency;
            self.facts[inst].is_critical = self.start_of(function, inst) + height == length;
            for def in function.virtual_reads(inst).filter_map(|value| local_def(function, block, value)) {
                let facts = &mut self.facts[def];
                (facts.height, facts.user) = (facts.height.max(height), Some(inst));
            }
        }
    }

    /// Notes and returns when the results of an instruction are ready.
    fn time(&mut self, function: &MachineFunction, inst: Inst) -> u32 {
        let end = match function[inst].opcode() {
            op::PHI if self.is_recurrence(function, inst) => CARRIED,
            _ => self.start_of(function, inst) + function.cost(inst).latency,
        };
        function.virtual_defs(inst).for_each(|value| self.ready[value] = end);
        end
    }

    fn start_of(&self, function: &MachineFunction, inst: Inst) -> u32 {
        let block = function[inst].block();
        if function[inst].opcode() == op::PHI && self.loops.is_header(block) {
            return 0;
        }
        function.virtual_reads(inst).map(|value| self.ready_in(function, block, value)).max().unwrap_or(0)
    }

    /// A value from another block counts as ready from the start, unless the same round of a loop has made it.
    fn ready_in(&self, function: &MachineFunction, block: Block, value: VReg) -> u32 {
        let around = self.loops.innermost(block);
        let is_near = |home: Block| home == block || around.is_some() && self.loops.innermost(home) == around;
        if function.def(value).is_some_and(|def| is_near(function[def].block())) { self.ready[value] } else { 0 }
    }

    /// Whether a phi takes a value from the last round of a loop, other than a counter, which can run ahead.
    fn is_recurrence(&self, function: &MachineFunction, phi: Inst) -> bool {
        let block = function[phi].block();
        let Some(around) = self.loops.innermost(block).filter(|_| self.loops.is_header(block)) else { return false };
        let is_inside = |def: &Inst| self.loops.contains(around, function[*def].block());
        let is_step = |def: Inst| {
            let varies = |other: Inst| other != phi && function.virtual_reads(other).next().is_some();
            let mut inputs = function.virtual_reads(def).filter_map(|value| function.def(value)).filter(is_inside);
            function.cost(def).latency <= 1 && !inputs.any(varies)
        };
        !function.phi_inputs(phi).filter_map(|(value, _)| function.def(value)).filter(is_inside).all(is_step)
    }
}

fn local_def(function: &MachineFunction, block: Block, value: VReg) -> Option<Inst> {
    function.def(value).filter(|&def| !function[def].is_removed() && function[def].block() == block)
}

/// The registers of `result, left, right`.
fn binary_operands(function: &MachineFunction, inst: Inst) -> Option<[VReg; 3]> {
    let [result, left, right] = function.operands(inst) else { return None };
    Some([result.virtual_def()?, left.virtual_read()?, right.virtual_read()?])
}
