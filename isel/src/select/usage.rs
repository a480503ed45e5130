//! How each value is used, which decides whether folding it into a user saves anything.

use cranelift_entity::SecondaryMap;
use llc_machine_ir::{Inst, MachineFunction, VReg, op};

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub count: u32,
    /// Whether something needs it in a register, and not only as an address with or without an offset.
    pub is_more_than_address: bool,
    pub feeds_phi: bool,
}

pub(super) struct Usages(SecondaryMap<VReg, Usage>);

impl Usages {
    pub fn of(function: &MachineFunction) -> Usages {
        let mut usages = Usages(SecondaryMap::new());
        usages.0.resize(function.vregs.len());
        for &block in function.layout.iter().rev() {
            for inst in function.insts_backwards(block) {
                usages.note(function, inst);
            }
        }
        usages
    }

    #[inline]
    fn note(&mut self, function: &MachineFunction, inst: Inst) {
        let opcode = function[inst].opcode();
        let reads_address = match opcode {
            op::LOAD | op::STORE => true,
            op::ADD => {
                let [sum, _, offset] = function.vregs_of(inst);
                function.constant(offset).is_some() && !self.0[sum].is_more_than_address
            }
            _ => false,
        };
        for (index, operand) in function.operands(inst).iter().enumerate() {
            if let Some(value) = operand.virtual_read() {
                let usage = &mut self.0[value];
                usage.count += 1;
                usage.is_more_than_address |= !(reads_address && index == 1);
                usage.feeds_phi |= opcode == op::PHI;
            }
        }
    }

    #[inline]
    pub fn get(&self, value: VReg) -> Usage {
        self.0[value]
    }

    #[inline]
    pub fn add(&mut self, value: VReg) {
        self.0[value].count += 1;
    }

    /// Gives the number of uses that are left.
    #[inline]
    pub fn forget(&mut self, value: VReg) -> u32 {
        let count = &mut self.0[value].count;
        *count -= 1;
        *count
    }
}
