//! `postrapseudos`: expands the pseudo instructions that are left once the frame is laid out.
//!
//! Copies, spills and reloads stay abstract until now so that the passes before can recognize them on any target.

use llc_machine_ir::{Analyses, Changed, Inst, MachineFunction, Properties, Stage, op};

use super::FrameLowering;

pub fn run(function: &mut MachineFunction, _: &mut Analyses, target: &dyn FrameLowering) -> Changed {
    function.edit_all(|function, inst| {
        if !function[inst].has(Properties::PSEUDO) {
            return;
        }
        if function[inst].has(Properties::META) || is_identity_copy(function, inst) {
            function.remove(inst);
        } else {
            target.expand_pseudo(function, inst);
        }
    });
    function.stage = Stage::Expanded;
    Changed::Instructions
}

fn is_identity_copy(function: &MachineFunction, inst: Inst) -> bool {
    let operands = function.operands(inst);
    function[inst].opcode() == op::COPY && operands[0].as_physical() == operands[1].as_physical()
}
