//! Passes that mend what register allocation has left: it puts reloads and constants right before their users.

pub mod cleanup;
pub mod hoisting;

use llc_machine_ir::{Inst, MachineFunction, PhysReg, Properties, Units};

/// The register that an instruction defines, if it gives that the same value wherever it stands and does no more.
fn constant_result(function: &MachineFunction, inst: Inst, reserved: Units) -> Option<PhysReg> {
    let (data, (result, sources)) = (&function[inst], function.operands(inst).split_first()?);
    let is_constant = data.has(Properties::REMATERIALIZABLE)
        && !data.has(Properties::META | Properties::FRAME | Properties::UNIQUE | Properties::OBSERVABLE)
        && (!data.has(Properties::LOADS) || function.is_constant_load(inst))
        && sources.iter().all(|source| source.as_reg().is_none());
    result.as_physical().filter(|&register| is_constant && !reserved.intersects(function.registers.units(register)))
}

fn are_identical(function: &MachineFunction, one: Inst, other: Inst) -> bool {
    let shape = |inst: Inst| (function[inst].opcode(), function[inst].bytes, function.operands(inst));
    shape(one) == shape(other)
}
