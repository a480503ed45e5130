//! Whether a fork is cheaper without its branch.

use llc_machine_ir::{Block, Inst, MachineFunction, Properties, VReg};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Choice, Fork, MOST_PARTS, body};

impl Fork {
    /// A predictor is assumed to miss whenever the rarer side is taken.
    pub(super) fn pays(&self, function: &MachineFunction, choices: &[Choice]) -> bool {
        let processor = function.processor();
        let moves = choices.iter().filter(|choice| choice.by.is_some()).count();
        if function.optimizes_for_size() && moves > self.sides.iter().flatten().count() {
            return false;
        }
        let length = |side: Block| body(function, side).filter(|&inst| function.cost(inst).latency > 0).count();
        let wasted = |index: usize| self.sides[index].map_or(0, length) as f32 * self.shares[1 - index];
        let issue_cycles = (wasted(0) + wasted(1) + moves as f32 - 1.0) / f32::from(processor.issue_width);
        let expected_penalty = self.shares[0].min(self.shares[1]) * f32::from(processor.misprediction_penalty);
        issue_cycles + self.added_latency(function, choices) <= expected_penalty
    }

    /// How much later a result is ready when it waits for the condition and for both sides.
    fn added_latency(&self, function: &MachineFunction, choices: &[Choice]) -> f32 {
        let before: SmallVec<[Inst; MOST_PARTS]> =
            function.insts_backwards(self.head).skip(1).take(MOST_PARTS).collect();
        let mut ready: FxHashMap<VReg, u32> = FxHashMap::default();
        let (mut flags, mut condition) = (0, 0);
        for inst in before.into_iter().rev().chain(self.speculated(function)) {
            let operands = function.virtual_reads(inst).filter_map(|value| ready.get(&value).copied());
            let start = operands.chain(function[inst].has(Properties::READS_FLAGS).then_some(flags)).max().unwrap_or(0);
            let end = start + function.cost(inst).latency;
            ready.extend(function.virtual_defs(inst).map(|value| (value, end)));
            if function[inst].has(Properties::WRITES_FLAGS) {
                flags = end;
            }
            if inst == self.branch {
                condition = start;
            }
        }
        let delay = |choice: &Choice| {
            let [one, other] = choice.values.map(|value| ready.get(&value).copied().unwrap_or(0));
            let chosen = condition.max(one).max(other) + function.cost_of_opcode(choice.by?.opcode).latency;
            Some(chosen as f32 - one as f32 * self.shares[0] - other as f32 * self.shares[1])
        };
        choices.iter().filter_map(delay).fold(0.0, f32::max)
    }
}
