//! What the passes that work from a latency model may ask of AArch64.

mod algebra;
mod processors;

use llc_machine_ir::processor::Fusions;
use llc_machine_ir::{Inst, MachineFunction, Opcode, Operand, PhysReg, Point, RegisterClass};
use llc_machine_passes::tuning::{ConditionalMove, MultiplyAdd, Numbers, Tuning};

pub use self::processors::processor;
use crate::condition::Condition;
use crate::opcodes::*;
use crate::registers::{GENERAL, VECTOR, bank_of};
use crate::{AArch64, features};

impl Tuning for AArch64 {
    fn fusion(&self, function: &MachineFunction, first: Inst, second: Inst) -> Fusions {
        match (function[first].opcode(), function[second].opcode()) {
            (AESE, AESMC) | (AESD, AESIMC) => Fusions::CIPHER_ROUND,
            (CMP_W | CMP_X | CMP_IMM_W | CMP_IMM_X | CMN_W | CMN_X | CMN_IMM_W | CMN_IMM_X, B_IF)
            | (TST_W | TST_X | TST_IMM_W | TST_IMM_X, B_IF) => Fusions::COMPARE_BRANCH,
            _ => Fusions::empty(),
        }
    }

    fn conditional_move(&self, class: &RegisterClass) -> Option<ConditionalMove> {
        let opcode = match (class.bank, class.bytes) {
            (GENERAL, 4) => CSEL_W,
            (GENERAL, _) => CSEL_X,
            (_, ..=4) => FCSEL_S,
            (_, 8) => FCSEL_D,
            _ => return None,
        };
        Some(ConditionalMove { opcode, takes_false_first: false })
    }

    fn has_condition(&self, function: &MachineFunction, branch: Inst) -> bool {
        function[branch].opcode() == B_IF || test_of(function[branch].opcode()).is_some()
    }

    fn condition_of(&self, function: &mut MachineFunction, branch: Inst) -> Operand {
        let first = function.operands(branch)[0];
        let Some((test, condition)) = test_of(function[branch].opcode()) else { return first };
        let number = function.operands(branch)[1].as_imm().map_or(0, |bit| 1 << bit);
        function.insert(Point::Before(branch), test, &[first, Operand::Imm(number)]);
        condition.into()
    }

    fn associative_on(&self, opcode: Opcode) -> Option<Numbers> {
        algebra::associative_on(opcode)
    }

    fn multiply_add(&self, product: Opcode, sum: Opcode, operand: usize) -> Option<MultiplyAdd> {
        algebra::multiply_add(product, sum, operand)
    }

    /// An instruction that keeps a part of its destination has it as a tied use.
    fn waits_for_destination(&self, _: &MachineFunction, _: Inst) -> bool {
        false
    }

    fn clear_register(&self, function: &mut MachineFunction, point: Point, register: PhysReg) -> bool {
        let opcode = match bank_of(register) {
            VECTOR if !function.has_features(features::NEON) => return false,
            VECTOR => MOVI_2D,
            _ => MOV_IMM_W,
        };
        function.insert(point, opcode, &[Operand::def(register), Operand::Imm(0)]);
        true
    }
}

/// For a branch that tests a register, the compare and the condition that do the same.
fn test_of(branch: Opcode) -> Option<(Opcode, Condition)> {
    let test = match branch {
        CBZ_W | CBNZ_W => CMP_IMM_W,
        CBZ_X | CBNZ_X => CMP_IMM_X,
        TBZ_W | TBNZ_W => TST_IMM_W,
        TBZ_X | TBNZ_X => TST_IMM_X,
        _ => return None,
    };
    Some((test, if matches!(branch, CBZ_W | CBZ_X | TBZ_W | TBZ_X) { Condition::Equal } else { Condition::NotEqual }))
}
