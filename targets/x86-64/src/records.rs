//! What the passes that prepare records for run-time systems ask of x86-64.

use llc_machine_ir::{Inst, MachineFunction, Operand, PhysReg, Properties};
use llc_machine_passes::records::{Recording, ZeroTest};

use crate::address::{Address, Segment};
use crate::condition::Condition;
use crate::opcodes::{JCC, TEST_R64_R64};
use crate::registers::{GENERAL, VECTOR, bank_of, units_of};
use crate::{X86_64, features};

impl Recording for X86_64 {
    fn register_bytes(&self, function: &MachineFunction, register: PhysReg) -> u16 {
        match bank_of(register) {
            GENERAL => 8,
            VECTOR if function.has_features(features::AVX) => 32,
            VECTOR => 16,
            _ => 10,
        }
    }

    fn exit_sled_returns(&self) -> bool {
        true
    }

    fn zero_test(&self, function: &MachineFunction, branch: Inst) -> Option<ZeroTest> {
        let condition =
            (function[branch].opcode() == JCC).then(|| Condition::from_operand(function.operands(branch)[1]));
        let condition = condition.filter(|it| matches!(it, Condition::Equal | Condition::NotEqual))?;
        let earlier = || std::iter::successors(function[branch].previous(), |&inst| function[inst].previous());
        let test = earlier().find(|&inst| function[inst].has(Properties::READS_FLAGS | Properties::WRITES_FLAGS))?;
        let register = match (function[test].opcode(), function.operands(test)) {
            (TEST_R64_R64, [one, other]) if one == other => one.as_physical()?,
            _ => return None,
        };
        let changes_it = |inst| function.physical_effects(inst).1.intersects(units_of(&[register]));
        let is_current = !earlier().take_while(|&inst| inst != test).any(changes_it);
        is_current.then_some(ZeroTest {
            register,
            is_taken_for_zero: condition == Condition::Equal,
            compare: Some(test),
        })
    }

    fn faulting_address(&self, function: &MachineFunction, inst: Inst) -> Option<(PhysReg, i64)> {
        let info = function.info(inst);
        let address = Address::from_operands(&function.operands(inst)[info.address_start()?..]);
        // Operands do not show the x87 stack, and a masked move or a prefetch need not fault.
        let is_irregular =
            info.name.starts_with('F') || info.name.contains("MASKMOV") || info.name.contains("PREFETCH");
        let is_plain = address.index == Operand::None && address.segment == Segment::None && info.memory_bytes > 0;
        address.base.as_physical().zip(address.displacement.as_imm()).filter(|_| is_plain && !is_irregular)
    }
}
