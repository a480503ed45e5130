//! Local improvements that depend on what x86 instructions do to the flags.

pub mod compares;
pub mod encodings;

use llc_machine_ir::{Inst, MachineFunction};

use crate::condition::Condition;
use crate::opcodes::{Details, JCC};

/// The index of the condition of an instruction that reads the flags only by that.
fn condition_index(function: &MachineFunction, reader: Inst) -> Option<usize> {
    let opcode = function[reader].opcode();
    let has_condition = opcode == JCC || Details::of(opcode).is_some_and(|details| details.has_condition);
    has_condition.then(|| function.info(reader).operands.len() - 1)
}

fn condition_of(function: &MachineFunction, reader: Inst) -> Option<Condition> {
    condition_index(function, reader).map(|index| Condition::from_operand(function.operands(reader)[index]))
}
