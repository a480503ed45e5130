//! The instructions for copies, spills and reloads.

use llc_machine_ir::{Inst, MachineFunction, Opcode, op};

use crate::features;
use crate::opcodes::*;
use crate::registers::{GENERAL, bank_of};

pub struct Moves {
    copy: Opcode,
    pub load: Opcode,
    pub store: Opcode,
}

/// The moves for the register and the width of a copy, a spill or a reload.
pub fn moves_of(function: &MachineFunction, inst: Inst) -> Moves {
    let register = function.operands(inst)[if function[inst].opcode() == op::SPILL { 2 } else { 0 }];
    let (register, bytes) = (register.as_physical().expect("it is allocated"), function[inst].bytes);
    // A copy of a whole vector register is the one that cores do by renaming.
    let narrow_copy = if function.has_features(features::NEON) { MOV_16B } else { FMOV_D };
    let (copy, load, store) = match (bank_of(register), bytes) {
        (GENERAL, 4) => (MOV_W, LDR_W, STR_W),
        (GENERAL, _) => (MOV_X, LDR_X, STR_X),
        (_, 2) => (narrow_copy, LDR_H, STR_H),
        (_, 4) => (narrow_copy, LDR_S, STR_S),
        (_, 8) => (narrow_copy, LDR_D, STR_D),
        _ => (MOV_16B, LDR_Q, STR_Q),
    };
    Moves { copy, load, store }
}

/// The offset of a spill or a reload must be one that its [move](moves_of) [takes](takes_number).
pub fn expand(function: &mut MachineFunction, inst: Inst) {
    let (opcode, operands) = (function[inst].opcode(), function.operands(inst));
    let moves = moves_of(function, inst);
    match opcode {
        op::COPY => function.set_opcode(inst, moves.copy),
        op::SPILL => function.rewrite(inst, moves.store, &[operands[2], operands[0], operands[1]]),
        op::RELOAD => function.set_opcode(inst, moves.load),
        _ => unreachable!("{} has no expansion", function.info(inst).name),
    }
    function[inst].bytes = 0;
}
