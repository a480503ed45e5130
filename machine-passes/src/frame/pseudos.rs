//! `postrapseudos`: expands the pseudo instructions that are left once the frame is laid out.
//!
//! Copies, spills and reloads stay abstract until now so that the passes before can recognize them on any target.

use llc_ir::{Error, Result};
use llc_machine_ir::{Analyses, Changed, Inst, MachineFunction, Properties, Stage, op};

use super::FrameLowering;

pub fn run(function: &mut MachineFunction, _: &mut Analyses, target: &dyn FrameLowering) -> Result<Changed> {
    let mut outcome = Ok(());
    function.edit_all(|function, inst| {
        if !function[inst].has(Properties::PSEUDO) {
            return;
        }
        if function[inst].has(Properties::META) || is_identity_copy(function, inst) {
            function.remove(inst);
        } else if outcome.is_ok() {
            outcome = expand(function, inst, target);
        }
    });
    function.stage = Stage::Expanded;
    outcome.map(|()| Changed::Instructions)
}

/// A MIR file may hold others than moves, which an earlier pass should have expanded.
fn expand(function: &mut MachineFunction, inst: Inst, target: &dyn FrameLowering) -> Result<()> {
    match function[inst].opcode() {
        op::COPY | op::SPILL | op::RELOAD => target.expand_pseudo(function, inst),
        _ => Err(Error::new(format!("{} is left after the pass that expands it", function.info(inst).name))),
    }
}

fn is_identity_copy(function: &MachineFunction, inst: Inst) -> bool {
    let operands = function.operands(inst);
    function[inst].opcode() == op::COPY && operands[0].as_physical() == operands[1].as_physical()
}
