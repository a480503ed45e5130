//! Avoids division instructions: for a constant divisor, and for a remainder beside its quotient.

use llc_machine_ir::{FunctionAttributes, Hints, Inst, Opcode, Point, VReg, op};

use super::Combiner;
use crate::division;

/// How many earlier divisions are searched for a partner.
const MAX_REMEMBERED: usize = 8;

impl Combiner<'_> {
    pub(super) fn division(&mut self, inst: Inst) -> Option<VReg> {
        let function = &*self.builder.function;
        let [_, dividend, divisor] = function.vregs_of(inst);
        let keeps_division = function.attributes.contains(FunctionAttributes::MINIMIZE_SIZE);
        match function.constant(divisor) {
            Some(0) => None,
            Some(constant) if !keeps_division || constant.count_ones() == 1 => {
                let data = function[inst];
                Some(division::by_constant(&mut self.builder, data.opcode(), dividend, constant, data.hints))
            }
            _ => self.pair_with_earlier(inst),
        }
    }

    fn pair_with_earlier(&mut self, inst: Inst) -> Option<VReg> {
        let function = &mut *self.builder.function;
        let opcode = function[inst].opcode();
        let is_partner = |&other: &Inst| {
            function[other].opcode() == partner(opcode) && function.operands(other)[1..] == function.operands(inst)[1..]
        };
        let Some(index) = self.divisions.iter().position(is_partner) else {
            if self.divisions.len() == MAX_REMEMBERED {
                self.divisions.remove(0);
            }
            self.divisions.push(inst);
            return None;
        };
        let earlier = self.divisions.swap_remove(index);
        let (quotient, remainder) = if is_remainder(opcode) { (earlier, inst) } else { (inst, earlier) };
        // An exact division says nothing of the cases that only the remainder is wanted for.
        function[quotient].hints = Hints::empty();
        if quotient == inst {
            function.move_to(quotient, Point::Before(remainder));
        }
        let [quotient, dividend, divisor] = function.vregs_of(quotient);
        self.builder.point = Point::Before(remainder);
        let multiple = self.builder.binary(op::MUL, quotient, divisor);
        let value = self.builder.sub(dividend, multiple);
        self.replace(remainder, value);
        None
    }
}

fn is_remainder(opcode: Opcode) -> bool {
    matches!(opcode, op::SREM | op::UREM)
}

fn partner(opcode: Opcode) -> Opcode {
    match opcode {
        op::SDIV => op::SREM,
        op::SREM => op::SDIV,
        op::UDIV => op::UREM,
        _ => op::UDIV,
    }
}
