//! Code that tracers want at the very start of a function, before its prologue.
//!
//! It is written as assembly, which no later pass looks into or moves. Only the mark of a branch target goes before it.

use llc_ir::{Module, Result};
use llc_machine_ir::{Analyses, Changed, MachineFunction, PatchArea, Point, Properties, op};

/// `patchable-function`: leaves room for instructions that are put in at run time. Emission records where it is.
pub fn make_patchable(function: &mut MachineFunction, _: &mut Analyses, module: &Module) -> Result<Changed> {
    let area = PatchArea::of(module, function.global)?;
    if area.after_symbol == 0 {
        return Ok(Changed::Nothing);
    }
    begin_with(function, &"nop\n".repeat(area.after_symbol.into()));
    Ok(Changed::Instructions)
}

/// `assembly` must leave all registers as they are.
pub fn begin_with(function: &mut MachineFunction, assembly: &str) {
    let text = function.add_assembly(assembly, 0);
    let inst = function.insert(start(function), op::INLINE_ASM, &[text]);
    function[inst].properties |= Properties::SIDE_EFFECTS;
}

/// The place before the function's first code.
pub(crate) fn start(function: &MachineFunction) -> Point {
    let entry = function.entry();
    let first = function.insts(entry).find(|&inst| function[inst].opcode() != op::UNWIND_STATE);
    first.map_or(Point::End(entry), Point::Before)
}
