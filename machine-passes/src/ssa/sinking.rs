//! `machine-sink`: moves an instruction towards its uses when that makes it run less often.
//!
//! A backward sweep in post-order meets all uses of a value before its definition, and keeps their nearest common
//! dominator. An instruction counts as a use where it ends up, so whole chains sink in the one sweep.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use llc_ir::Statistic;
use llc_ir::graph::{Dominators, Frequencies, Loops};
use llc_machine_ir::{Analyses, Block, Changed, Inst, MachineFunction, Point, Properties, VReg, op};

use super::values;

static SUNK: Statistic = Statistic { pass: "machine-sink", description: "instructions sunk" };

/// A block must run at most this much as often to be worth the longer lives of the operands.
const WORTHWHILE_SHARE: f32 = 0.85;
/// The most dominators of the uses that are considered.
const LONGEST_CLIMB: usize = 16;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Changed {
    if function.layout.len() == 1 || values::must_stay_in_place(function) {
        return Changed::Nothing;
    }
    let mut sinker = Sinker {
        dominators: analyses.dominators(function),
        loops: analyses.loops(function),
        frequencies: analyses.frequencies(function),
        uses: SecondaryMap::new(),
        tops: SecondaryMap::new(),
        sunk: 0,
    };
    sinker.uses.resize(function.vregs.len());
    let order = analyses.cfg(function).reverse_post_order();
    for phi in order.iter().flat_map(|&block| function.phis(block)) {
        function.phi_inputs(phi).for_each(|(value, predecessor)| sinker.note_use(value, predecessor));
    }
    for &block in order.iter().rev() {
        sinker.sweep(function, block);
    }
    function.statistics.add(&SUNK, sinker.sunk);
    Changed::instructions_if(sinker.sunk > 0)
}

struct Sinker<'a> {
    dominators: &'a Dominators,
    loops: &'a Loops,
    frequencies: &'a Frequencies,
    /// The nearest common dominator of each value's uses.
    uses: SecondaryMap<VReg, PackedOption<Block>>,
    /// The instruction that was last sunk to the top of each block.
    tops: SecondaryMap<Block, PackedOption<Inst>>,
    sunk: usize,
}

impl Sinker<'_> {
    #[inline]
    fn note_use(&mut self, value: VReg, block: Block) {
        let common = &mut self.uses[value];
        *common = match common.expand() {
            Some(known) if known != block => self.dominators.nearest_common(known, block),
            _ => block,
        }
        .into();
    }

    fn sweep(&mut self, function: &mut MachineFunction, block: Block) {
        let (mut cursor, mut is_memory_changed) = (function[block].last(), false);
        while let Some(inst) = cursor.filter(|&inst| function[inst].opcode() != op::PHI) {
            cursor = function[inst].previous();
            is_memory_changed |= function[inst].has(Properties::STORES | Properties::SIDE_EFFECTS);
            let mut home = block;
            if let Some(result) = function.operands(inst).first().and_then(|operand| operand.virtual_def())
                && let Some(common) = self.uses[result].expand().filter(|&common| common != block)
                && let Some(target) = self.choose_target(function, inst, common, is_memory_changed)
            {
                // The flags are dead at the top of a block.
                function.move_to(
                    inst,
                    self.tops[target].expand().map_or_else(|| function.after_phis(target), Point::Before),
                );
                self.tops[target] = inst.into();
                self.sunk += 1;
                home = target;
            }
            function.virtual_reads(inst).for_each(|value| self.note_use(value, home));
        }
    }

    /// The coldest block on the way from the instruction to `common`; among equals, the first.
    fn choose_target(
        &self,
        function: &MachineFunction,
        inst: Inst,
        common: Block,
        is_memory_changed: bool,
    ) -> Option<Block> {
        let (block, is_load) = (function[inst].block(), values::reads_variable_memory(function, inst));
        values::sole_result(function, inst).filter(|_| !(is_load && is_memory_changed))?;
        // Further on, memory may have changed, or two values would be kept alive in place of one.
        let must_stay_near = is_load || function.virtual_reads(inst).nth(1).is_some();
        let (mut best, mut least) = (None, WORTHWHILE_SHARE * self.frequencies.of_block(block));
        let way = std::iter::successors(Some(common), |&below| self.dominators.immediate(below));
        for candidate in way.take_while(|&it| it != block).take(function.options.limits.cap(LONGEST_CLIMB)) {
            let frequency = self.frequencies.of_block(candidate);
            if frequency <= least
                && (!must_stay_near || function[candidate].predecessors() == [block])
                && !function[candidate].is_landing_pad
                && self.loops.innermost(candidate).is_none_or(|around| self.loops.contains(around, block))
            {
                (best, least) = (Some(candidate), frequency);
            }
        }
        best.filter(|_| !values::sets_live_flags(function, inst))
    }
}
