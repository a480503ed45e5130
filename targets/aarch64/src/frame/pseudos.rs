//! The instructions for copies, spills and reloads.

use llc_machine_ir::{Inst, MachineFunction, Opcode, PhysReg, op};

use crate::features;
use crate::opcodes::*;
use crate::registers::{GENERAL, bank_of};

pub struct Moves {
    copy: Opcode,
    pub load: Opcode,
    pub store: Opcode,
}

/// The moves of the low `bytes` bytes of a register.
pub fn moves(function: &MachineFunction, register: PhysReg, bytes: u16) -> Moves {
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

/// The offset of a spill or a reload must be one that its [move](moves) [takes](takes_number).
pub fn expand(function: &mut MachineFunction, inst: Inst) {
    let (opcode, operands) = (function[inst].opcode(), function.operands(inst));
    let register = operands[if opcode == op::SPILL { 2 } else { 0 }];
    let moves = moves(function, register.as_physical().expect("it is allocated"), function[inst].bytes);
    match opcode {
        op::COPY => function.set_opcode(inst, moves.copy),
        op::SPILL => function.rewrite(inst, moves.store, &[register, operands[0], operands[1]]),
        op::RELOAD => function.rewrite(inst, moves.load, &[register, operands[1], operands[2]]),
        _ => unreachable!("{} has no expansion", function.info(inst).name),
    }
    function[inst].bytes = 0;
}
