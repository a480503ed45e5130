//! What the passes that look across functions ask of x86-64. A call pushes its return address, and takes no veneer.

use llc_machine_ir::{FunctionAttributes, Inst, MachineFunction, Opcode, Operand, SlotData, SlotKind, Units};
use llc_machine_passes::module::HiddenWrites;
use llc_machine_passes::module::outliner::{Outlining, OutliningInfo};

use crate::opcodes::*;
use crate::registers::{FP, RSP, XMM, units_of};
use crate::{X86_64, encoding};

const RETURN_ADDRESS_BYTES: i64 = 8;

impl HiddenWrites for X86_64 {
    /// The x87 stack must be empty at every call.
    fn lost_in_calls(&self) -> Units {
        const { units_of(&FP) }
    }

    fn hidden_writes(&self, opcode: Opcode) -> Units {
        if opcode == VZEROUPPER { const { units_of(&XMM) } } else { Units::NONE }
    }
}

impl Outlining for X86_64 {
    fn outlining_info(&self) -> &'static OutliningInfo {
        &OutliningInfo {
            link: None,
            call: CALL_I,
            jump: TAIL_CALL_I,
            plain_return: RET,
            call_bytes: 5,
            return_bytes: 1,
        }
    }

    fn instruction_bytes(&self, function: &MachineFunction, inst: Inst) -> u32 {
        // The error of one that cannot be encoded is for emission to report.
        encoding::measure(function, inst).unwrap_or(0) as u32
    }

    fn is_branch_target(&self, opcode: Opcode) -> bool {
        opcode == ENDBR64
    }

    fn holds_whole_address(&self, _: Opcode) -> bool {
        true
    }

    fn entry_mark(&self, _: &MachineFunction) -> Option<(Opcode, Operand)> {
        None
    }

    fn jump_for(&self, function: &MachineFunction, call: Inst) -> Option<Opcode> {
        match function[call].opcode() {
            CALL_I => Some(TAIL_CALL_I),
            CALL_R64 => Some(TAIL_CALL_R64),
            CALL_M64 => Some(TAIL_CALL_M64),
            _ => None,
        }
    }

    fn may_use_red_zone(&self, function: &MachineFunction) -> bool {
        let is_in_frame = |slot: &SlotData| {
            !matches!(slot.kind, SlotKind::Incoming { .. } | SlotKind::ReturnAddress | SlotKind::Unused)
        };
        !function.frame.has_calls
            && !function.attributes.contains(FunctionAttributes::NO_RED_ZONE)
            && function.frame.slots.values().any(is_in_frame)
    }

    fn adjust_to_call(&self, function: &MachineFunction, opcode: Opcode, operands: &mut [Operand]) -> bool {
        let is_stack_pointer = |operand: &Operand| operand.as_physical() == Some(RSP);
        let Some(index) = operands.iter().position(is_stack_pointer) else { return true };
        let is_base = function.opcode_info(opcode).address_start() == Some(index);
        match &mut operands[index + 1..] {
            [Operand::Imm(displacement), rest @ ..] if is_base && !rest.iter().any(is_stack_pointer) => {
                *displacement += RETURN_ADDRESS_BYTES;
                i32::try_from(*displacement).is_ok()
            }
            _ => false,
        }
    }
}
