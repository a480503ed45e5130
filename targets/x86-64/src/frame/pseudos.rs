//! The instructions for copies, spills and reloads. Those of x87 registers are the stackifier's.

use llc_ir::{Error, Result};
use llc_machine_ir::{Inst, MachineFunction, Opcode, Operand, PhysReg, op};

use crate::address::Address;
use crate::features;
use crate::opcodes::*;
use crate::registers::{GENERAL, VECTOR, X87, bank_of};

pub struct Moves {
    copy: Opcode,
    pub load: Opcode,
    pub store: Opcode,
}

/// The moves of the low `bytes` bytes of a register. None of them needs an aligned address.
pub fn moves(function: &MachineFunction, register: PhysReg, bytes: u16) -> Moves {
    let (copy, load, store) = match (bank_of(register), bytes, function.has_features(features::AVX)) {
        (GENERAL, 4, _) => (MOV_R32_R32, MOV_R32_M32, MOV_M32_R32),
        (GENERAL, 8, _) => (MOV_R64_R64, MOV_R64_M64, MOV_M64_R64),
        (VECTOR, 4, false) => (MOVAPS_X_X, MOVSS_X_M32, MOVSS_M32_X),
        (VECTOR, 8, false) => (MOVAPS_X_X, MOVSD_X_M64, MOVSD_M64_X),
        (VECTOR, 16, false) => (MOVAPS_X_X, MOVUPS_X_M128, MOVUPS_M128_X),
        (VECTOR, 4, true) => (VMOVAPS_X_X, VMOVSS_X_M32, VMOVSS_M32_X),
        (VECTOR, 8, true) => (VMOVAPS_X_X, VMOVSD_X_M64, VMOVSD_M64_X),
        (VECTOR, 16, true) => (VMOVAPS_X_X, VMOVUPS_X_M128, VMOVUPS_M128_X),
        (VECTOR, 32, _) => (VMOVAPS_Y_Y, VMOVUPS_Y_M256, VMOVUPS_M256_Y),
        _ => unreachable!("no move of {bytes} bytes of {}", function.registers.register(register).name),
    };
    Moves { copy, load, store }
}

pub fn expand(function: &mut MachineFunction, inst: Inst) -> Result<()> {
    let (bytes, operands) = (function[inst].bytes, function.operands(inst));
    if operands.iter().filter_map(Operand::as_physical).any(|register| bank_of(register) == X87) {
        return Err(Error::new("an x87 register is left after the stackifier"));
    }
    let moves_of = |index: usize| moves(function, operands[index].as_physical().expect("it is allocated"), bytes);
    let address_at =
        |index: usize| Address { base: operands[index], displacement: operands[index + 1], ..Address::ZERO }.operands();
    match function[inst].opcode() {
        op::COPY => function.set_opcode(inst, moves_of(0).copy),
        op::SPILL => {
            let [base, displacement, index, mode] = address_at(0);
            function.rewrite(inst, moves_of(2).store, &[base, displacement, index, mode, operands[2]]);
        }
        op::RELOAD => {
            let [base, displacement, index, mode] = address_at(1);
            function.rewrite(inst, moves_of(0).load, &[operands[0], base, displacement, index, mode]);
        }
        _ => unreachable!("{} has no expansion", function.info(inst).name),
    }
    function[inst].bytes = 0;
    Ok(())
}
