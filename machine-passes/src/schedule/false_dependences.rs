//! `break-false-deps`: clears a register before an instruction that waits for its old value without needing it.
//!
//! Such an instruction writes a part of the register and leaves the rest undefined, or has that flaw on this core. A
//! clear costs an instruction, so it is made only where the old value may still be on its way: if that was computed
//! shortly before or, in a loop, perhaps in the last round. An in-order core gains nothing.

use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Block, Changed, Inst, MachineFunction, PhysReg, Point, Properties, Units, op};

use crate::tuning::Tuning;

static CLEARED: Statistic = Statistic { pass: "break-false-deps", description: "registers cleared" };

/// After this many instructions, a result is taken to be ready.
const CLEARANCE: usize = 16;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses, target: &dyn Tuning) -> Changed {
    if function.optimizes_for_size() || function.processor().is_in_order {
        return Changed::Nothing;
    }
    let (loops, mut cleared) = (analyses.loops(function), 0);
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        cleared += clear_in(function, block, loops.innermost(block).is_some(), target);
    }
    function.statistics.add(&CLEARED, cleared);
    Changed::instructions_if(cleared > 0)
}

fn clear_in(function: &mut MachineFunction, block: Block, is_in_loop: bool, target: &dyn Tuning) -> usize {
    let (mut undefined, mut cleared) = (Units::NONE, 0);
    function.edit_forwards(block, |function, inst| {
        if let Some(register) = needlessly_awaited(function, inst, undefined, target)
            && may_be_pending(function, inst, function.registers.units(register), is_in_loop)
        {
            cleared += usize::from(target.clear_register(function, Point::Before(inst), register));
        }
        let (_, writes) = function.physical_effects(inst);
        undefined = if function[inst].opcode() == op::IMPLICIT_DEF { undefined | writes } else { undefined & !writes };
    });
    cleared
}

/// The register that an instruction defines and waits for, if nothing needs the value that is in it.
fn needlessly_awaited(
    function: &MachineFunction,
    inst: Inst,
    undefined: Units,
    target: &dyn Tuning,
) -> Option<PhysReg> {
    let (first, rest) = function.operands(inst).split_first()?;
    let register = first.as_reg().filter(|operand| operand.is_def())?.reg.as_physical()?;
    let units = function.registers.units(register);
    let is_named = rest.iter().any(|operand| operand.as_physical() == Some(register));
    let is_needed = function.physical_effects(inst).0.intersects(units & !undefined);
    let is_ordinary = function[inst].opcode().target_index().is_some() && !function[inst].has(Properties::CALL);
    (is_ordinary && !is_needed && (is_named || target.waits_for_destination(function, inst))).then_some(register)
}

fn may_be_pending(function: &MachineFunction, inst: Inst, units: Units, is_in_loop: bool) -> bool {
    let earlier = std::iter::successors(function[inst].previous(), |&inst| function[inst].previous());
    for (distance, other) in earlier.enumerate() {
        if distance == CLEARANCE || function[other].has(Properties::CALL) {
            return false;
        }
        if !function[other].has(Properties::META) && function.physical_effects(other).1.intersects(units) {
            let is_constant = function[other].has(Properties::CHEAP) && function.physical_effects(other).0.is_empty();
            return !is_constant;
        }
    }
    is_in_loop
}
