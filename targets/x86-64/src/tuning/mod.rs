//! What the passes that work from a latency model may ask of x86-64.

mod algebra;
mod processors;

use llc_machine_ir::processor::Fusions;
use llc_machine_ir::{Inst, MachineFunction, Opcode, Operand, PhysReg, Point, Properties, RegisterClass};
use llc_machine_passes::tuning::{ConditionalMove, MultiplyAdd, Numbers, Tuning};

pub use self::processors::processor;
use crate::X86_64;
use crate::opcodes::*;
use crate::registers::{GENERAL, VECTOR, bank_of};

impl Tuning for X86_64 {
    fn fusion(&self, function: &MachineFunction, first: Inst, second: Inst) -> Fusions {
        if function[second].opcode() != JCC || function[first].has(Properties::STORES) {
            return Fusions::empty();
        }
        let name = function.info(first).name;
        match mnemonic(function, first) {
            _ if function[first].has(Properties::LOADS) && name.ends_with("_I") => Fusions::empty(),
            "CMP" | "TEST" => Fusions::COMPARE_BRANCH,
            "ADD" | "SUB" | "AND" | "INC" | "DEC" => Fusions::ARITHMETIC_BRANCH,
            _ => Fusions::empty(),
        }
    }

    fn conditional_move(&self, class: &RegisterClass) -> Option<ConditionalMove> {
        let opcode = if class.bytes == 8 { CMOVCC_R64_R64 } else { CMOVCC_R32_R32 };
        (class.bank == GENERAL).then_some(ConditionalMove { opcode, takes_false_first: true })
    }

    fn has_condition(&self, function: &MachineFunction, branch: Inst) -> bool {
        function[branch].opcode() == JCC
    }

    fn condition_of(&self, function: &mut MachineFunction, branch: Inst) -> Operand {
        function.operands(branch)[1]
    }

    fn associative_on(&self, opcode: Opcode) -> Option<Numbers> {
        algebra::associative_on(opcode)
    }

    fn multiply_add(&self, product: Opcode, sum: Opcode, operand: usize) -> Option<MultiplyAdd> {
        algebra::multiply_add(product, sum, operand)
    }

    /// A bit scan of zero keeps its destination, and a write of a byte keeps the rest of the register.
    fn waits_for_destination(&self, function: &MachineFunction, inst: Inst) -> bool {
        match mnemonic(function, inst) {
            "BSF" | "BSR" | "SETCC" => true,
            "POPCNT" | "LZCNT" | "TZCNT" | "REP" => function.processor().counts_wait_for_destination,
            _ => false,
        }
    }

    /// `x86-shorten` makes the move an `xor` where the flags allow.
    fn clear_register(&self, function: &mut MachineFunction, point: Point, register: PhysReg) -> bool {
        match bank_of(register) {
            GENERAL => function.insert(point, MOV_R32_I, &[Operand::def(register), Operand::Imm(0)]),
            VECTOR => function.insert(point, ZERO_X, &[Operand::def(register)]),
            _ => return false,
        };
        true
    }
}

/// The first word of the opcode's name.
fn mnemonic(function: &MachineFunction, inst: Inst) -> &'static str {
    function.info(inst).name.split('_').next().unwrap_or_default()
}
