//! What the passes that prepare records for run-time systems ask of AArch64.

use llc_machine_ir::{Inst, MachineFunction, Operand, PhysReg};
use llc_machine_passes::records::{Recording, ZeroTest};

use crate::AArch64;
use crate::opcodes::{CBNZ_X, CBZ_X};
use crate::peephole::has_base_and_offset;
use crate::registers::V;

impl Recording for AArch64 {
    fn register_bytes(&self, _: &MachineFunction, register: PhysReg) -> u16 {
        if V.contains(&register) { 16 } else { 8 }
    }

    fn exit_sled_returns(&self) -> bool {
        false
    }

    fn zero_test(&self, function: &MachineFunction, branch: Inst) -> Option<ZeroTest> {
        let opcode = Some(function[branch].opcode()).filter(|&opcode| matches!(opcode, CBZ_X | CBNZ_X))?;
        let register = function.operands(branch)[0].as_physical()?;
        Some(ZeroTest { register, is_taken_for_zero: opcode == CBZ_X, compare: None })
    }

    fn faulting_address(&self, function: &MachineFunction, inst: Inst) -> Option<(PhysReg, i64)> {
        let &[.., base, Operand::Imm(offset)] = function.operands(inst) else { return None };
        Some((base.as_physical()?, offset)).filter(|_| has_base_and_offset(function[inst].opcode()))
    }
}
