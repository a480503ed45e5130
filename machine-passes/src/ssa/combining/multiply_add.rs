//! Has a sum do the multiplication of one of its terms itself.
//!
//! Selection has done so wherever a product has no other use. This takes the rest, where it makes the sum ready sooner.
//! A product that is still needed is then computed twice, which is worth it only on the critical path; one that is not
//! is left to `dead-mi-elimination`.

use llc_ir::Statistic;
use llc_machine_ir::{Hints, Inst, MachineFunction, Operand};

use super::{Combiner, binary_operands, local_def};
use crate::ssa::values;
use crate::tuning::Numbers;

static FUSED: Statistic = Statistic { pass: "machine-combiner", description: "multiply-adds formed" };

impl Combiner<'_> {
    pub(super) fn fuse(&mut self, function: &mut MachineFunction, sum: Inst) -> Option<()> {
        [1, 2].into_iter().find_map(|operand| self.fuse_operand(function, sum, operand))
    }

    fn fuse_operand(&mut self, function: &mut MachineFunction, sum: Inst, operand: usize) -> Option<()> {
        let (registers, block) = (binary_operands(function, sum)?, function[sum].block());
        let (term, addend) = (registers[operand], registers[3 - operand]);
        let product = local_def(function, block, term)?;
        let fused = self.target.multiply_add(function[product].opcode(), function[sum].opcode(), operand)?;
        let [_, left, right] = binary_operands(function, product)?;
        let may_round_once = (function[sum].hints & function[product].hints).contains(Hints::CONTRACT);
        let is_allowed = (fused.numbers == Numbers::Integers || may_round_once)
            && function.has_features(function.opcode_info(fused.opcode).features)
            && !values::sets_live_flags(function, sum);

        let inputs = if fused.takes_addend_first { [addend, left, right] } else { [left, right, addend] };
        let start = inputs.iter().map(|&value| self.ready_in(function, block, value)).max()?;
        let is_sooner = start + function.cost_of_opcode(fused.opcode).latency
            < self.start_of(function, sum) + function.cost(sum).latency;
        if !is_allowed || !is_sooner || self.uses.count(term) > 1 && !self.facts[sum].is_critical {
            return None;
        }
        self.uses.forget_operands_of(function, sum);
        let [first, second, third] = inputs.map(Operand::from);
        function.rewrite(sum, fused.opcode, &[Operand::def(registers[0]), first, second, third]);
        self.uses.add_operands_of(function, sum);
        function.statistics.add(&FUSED, 1);
        Some(())
    }
}
