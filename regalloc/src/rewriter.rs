//! `virtregrewriter`: puts each virtual register's assignment in its place, and removes the copies that then do nothing.
//!
//! The allocators do this on their way unless the function is observed, and then this pass finds it done.

use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Changed, Inst, MachineFunction, Operand, Stage, op};

static REMOVED: Statistic = Statistic { pass: "virtregrewriter", description: "idle copies removed" };
static LEFT: Statistic = Statistic { pass: "virtregrewriter", description: "copies left" };

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    if function.stage == Stage::Allocated {
        return Changed::Nothing;
    }
    let (assignments, mut copies) = (std::mem::take(&mut function.assignments), Vec::new());
    function.edit_all(|function, inst| {
        for operand in function.operands_mut(inst).iter_mut().filter_map(Operand::as_reg_mut) {
            if let Some(value) = operand.reg.as_virtual() {
                operand.reg = assignments[value].expect("every register is assigned").into();
            }
        }
        copies.extend((function[inst].opcode() == op::COPY).then_some(inst));
    });
    remove_idle_copies(function, copies.into_iter());
    function.stage = Stage::Allocated;
    Changed::Instructions
}

/// Removes those of the instructions that copy a physical register to itself.
#[inline]
pub(crate) fn remove_idle_copies(function: &mut MachineFunction, insts: impl Iterator<Item = Inst>) {
    let (mut removed, mut left) = (0, 0);
    for inst in insts {
        match (function[inst].opcode(), function.operands(inst)) {
            (op::COPY, [result, source]) if result.as_physical() == source.as_physical() => {
                function.remove(inst);
                removed += 1;
            }
            (op::COPY, _) => left += 1,
            _ => {}
        }
    }
    function.statistics.add(&REMOVED, removed);
    function.statistics.add(&LEFT, left);
}
