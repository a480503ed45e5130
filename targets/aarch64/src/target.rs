//! What the target-independent passes may ask of AArch64.
//!
//! It is little. Arithmetic has three addresses and no memory operands, so no order of operands is better than another,
//! and nothing can be folded. The operands that are tied are accumulators, which no other instruction does without.

use llc_machine_ir::{Inst, MachineFunction, Opcode, OpcodeInfo, Operand, RegisterInfo, Slot, Target, Units};

use crate::condition::Condition;
use crate::opcodes::*;
use crate::registers::{FRAME_POINTER, PLATFORM, REGISTERS, SCRATCH, SP, XZR, units_of};
use crate::{AArch64, features};

impl Target for AArch64 {
    fn registers(&self) -> &'static RegisterInfo {
        &REGISTERS
    }

    fn opcodes(&self) -> &'static [OpcodeInfo] {
        &TABLE
    }

    fn reserved(&self, function: &MachineFunction) -> Units {
        let always = const { units_of(&[XZR, SP, SCRATCH, FRAME_POINTER]) };
        if function.has_features(features::RESERVE_X18) { always | units_of(&[PLATFORM]) } else { always }
    }

    fn commutable_operands(&self, _: &MachineFunction, _: Inst) -> Option<(usize, usize)> {
        None
    }

    fn commute(&self, _: &mut MachineFunction, _: Inst) {
        unreachable!("no instruction has commutable operands");
    }

    fn untie(&self, _: &mut MachineFunction, _: Inst) -> bool {
        false
    }

    fn fold_slot(&self, _: &mut MachineFunction, _: Inst, _: &[usize], _: Slot, _: u16) -> bool {
        false
    }

    fn fold_load(&self, _: &mut MachineFunction, _: Inst, _: usize, _: Inst) -> bool {
        false
    }

    fn invert_branch(&self, function: &mut MachineFunction, branch: Inst) -> bool {
        let inverse = inverse_branch(function[branch].opcode(), function.operands_mut(branch));
        inverse.inspect(|&opcode| function.set_opcode(branch, opcode)).is_some()
    }
}

/// The opcode of the branch that is taken exactly when this one is not, with the operands changed to suit it.
pub(crate) fn inverse_branch(opcode: Opcode, operands: &mut [Operand]) -> Option<Opcode> {
    const OPPOSITES: [[Opcode; 2]; 4] = [[CBZ_W, CBNZ_W], [CBZ_X, CBNZ_X], [TBZ_W, TBNZ_W], [TBZ_X, TBNZ_X]];
    if opcode == B_IF {
        operands[0] = Condition::from_operand(operands[0]).inverse().into();
        return Some(B_IF);
    }
    OPPOSITES.iter().find(|pair| pair.contains(&opcode)).map(|pair| pair[usize::from(pair[0] == opcode)])
}
