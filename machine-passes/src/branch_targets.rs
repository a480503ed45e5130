//! Marks the places at which an indirect branch may land, for processors that check it.

use llc_machine_ir::{Block, FunctionAttributes, MachineFunction, Opcode, Operand, Point, Properties};

/// An instruction.
pub type Mark<'a> = (Opcode, &'a [Operand]);

/// Puts `for_calls` at the entry, and `for_jumps` at labels, at landing pads, where a call may return again, and at the
/// blocks that `is_also_reached` names.
pub fn mark(function: &mut MachineFunction, for_calls: Mark, for_jumps: Mark, is_also_reached: impl Fn(Block) -> bool) {
    for block in function.layout.clone() {
        let is_entry = block == function.entry();
        if is_entry || function[block].label.is_some() || function[block].is_landing_pad || is_also_reached(block) {
            // The state that starts a block holds from its first byte.
            let first = function.insts(block).find(|&inst| !function[inst].has(Properties::META));
            let (opcode, operands) = if is_entry { for_calls } else { for_jumps };
            function.insert(first.map_or(Point::End(block), Point::Before), opcode, operands);
        }
    }
    if function.attributes.contains(FunctionAttributes::CALLS_RETURNS_TWICE) {
        function.edit_all(|function, inst| {
            if function[inst].has(Properties::CALL) {
                function.insert(function.after(inst), for_jumps.0, for_jumps.1);
            }
        });
    }
}
