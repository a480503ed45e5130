//! How often each virtual register is read. One sweep counts them, which is cheaper than keeping use lists up to date.

use cranelift_entity::SecondaryMap;

use crate::{Inst, MachineFunction, VReg};

pub struct UseCounts(SecondaryMap<VReg, u32>);

impl UseCounts {
    pub fn of(function: &MachineFunction) -> UseCounts {
        let mut counts = UseCounts::none(function);
        for &block in &function.layout {
            for inst in function.insts(block) {
                counts.add_operands_of(function, inst);
            }
        }
        counts
    }

    /// All zero, for a pass that counts during a sweep of its own.
    pub fn none(function: &MachineFunction) -> UseCounts {
        let mut counts = SecondaryMap::new();
        counts.resize(function.vregs.len());
        UseCounts(counts)
    }

    #[inline]
    pub fn count(&self, register: VReg) -> u32 {
        self.0[register]
    }

    #[inline]
    pub fn is_read(&self, register: VReg) -> bool {
        self.0[register] > 0
    }

    #[inline]
    pub fn add(&mut self, register: VReg, uses: u32) {
        self.0[register] += uses;
    }

    #[inline]
    pub fn forget(&mut self, register: VReg) {
        self.0[register] -= 1;
    }

    #[inline]
    pub fn add_operands_of(&mut self, function: &MachineFunction, inst: Inst) {
        function.virtual_reads(inst).for_each(|register| self.add(register, 1));
    }

    #[inline]
    pub fn forget_operands_of(&mut self, function: &MachineFunction, inst: Inst) {
        function.virtual_reads(inst).for_each(|register| self.forget(register));
    }
}
