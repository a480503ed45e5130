//! What the passes that look across functions ask of AArch64.
//!
//! A call leaves the stack alone. It writes the link register, and a linker may send it, or a jump, through a veneer
//! that destroys x16 and x17 and ends in an indirect branch.

use llc_machine_ir::{FunctionAttributes, Inst, MachineFunction, Opcode, Operand, Units};
use llc_machine_passes::module::HiddenWrites;
use llc_machine_passes::module::outliner::{Outlining, OutliningInfo};

use crate::opcodes::*;
use crate::registers::{LINK, X, units_of};
use crate::system::CALLS;
use crate::{AArch64, constant};

const WORD: u32 = 4;

impl HiddenWrites for AArch64 {
    fn lost_in_calls(&self) -> Units {
        const { units_of(&[X[16], X[17], LINK]) }
    }

    fn hidden_writes(&self, _: Opcode) -> Units {
        Units::NONE
    }
}

impl Outlining for AArch64 {
    fn outlining_info(&self) -> &'static OutliningInfo {
        &OutliningInfo {
            link: Some(LINK),
            call: BL,
            jump: B_TAIL,
            plain_return: RET,
            call_bytes: WORD,
            return_bytes: WORD,
        }
    }

    fn instruction_bytes(&self, function: &MachineFunction, inst: Inst) -> u32 {
        WORD * match (function[inst].opcode(), function.operands(inst)) {
            (ADDRESS, _) => 2,
            (CONSTANT_W, &[_, Operand::Imm(number)]) => constant::length(u64::from(number as u32), 32) as u32,
            (CONSTANT_X, &[_, Operand::Imm(number)]) => constant::length(number as u64, 64) as u32,
            _ => 1,
        }
    }

    fn is_branch_target(&self, opcode: Opcode) -> bool {
        matches!(opcode, BTI_FOR | PACIASP | PACIBSP)
    }

    fn holds_whole_address(&self, opcode: Opcode) -> bool {
        opcode == ADDRESS
    }

    fn entry_mark(&self, caller: &MachineFunction) -> Option<(Opcode, Operand)> {
        checks_branches(caller).then_some((BTI_FOR, Operand::Imm(CALLS)))
    }

    /// A function that checks how it is entered refuses a jump through most registers.
    fn jump_for(&self, function: &MachineFunction, call: Inst) -> Option<Opcode> {
        match function[call].opcode() {
            BL => Some(B_TAIL),
            BLR if !checks_branches(function) => Some(BR_TAIL),
            _ => None,
        }
    }

    fn may_use_red_zone(&self, _: &MachineFunction) -> bool {
        false
    }

    fn adjust_to_call(&self, _: &MachineFunction, _: Opcode, _: &mut [Operand]) -> bool {
        true
    }
}

fn checks_branches(function: &MachineFunction) -> bool {
    function.attributes.contains(FunctionAttributes::MARK_BRANCH_TARGETS)
}
