//! What every machine pass may ask of a target.
//!
//! Stages with needs of their own state them in traits of their own: selection, frames and emission.

use crate::{Inst, MachineFunction, OpcodeInfo, RegisterInfo, Slot, Units};

pub trait Target: Sync {
    fn registers(&self) -> &'static RegisterInfo;

    /// The instruction table; row `n` is that of [`Opcode::target(n)`](crate::Opcode::target).
    fn opcodes(&self) -> &'static [OpcodeInfo];

    /// The registers that are never allocated in this function. Allocation does not change the answer.
    fn reserved(&self, function: &MachineFunction) -> Units;

    /// The indices of the two uses that [`Target::commute`] would exchange.
    fn commutable_operands(&self, function: &MachineFunction, inst: Inst) -> Option<(usize, usize)>;

    /// Exchanges the registers of those uses, and changes what else it takes to keep the meaning.
    fn commute(&self, function: &mut MachineFunction, inst: Inst);

    /// Rewrites an instruction with a tied use, in place, into one without, if there is one about as fast. The caller
    /// has made sure that nothing reads the flags that it sets.
    fn untie(&self, function: &mut MachineFunction, inst: Inst) -> bool;

    /// Rewrites an instruction in place so that it works on a spill slot instead of a register. `operands` are all the
    /// indices at which the register stands: one use, one definition, or a definition and its tied use. The slot holds
    /// the first `bytes` bytes of the register, and a definition must write all of them.
    fn fold_slot(&self, function: &mut MachineFunction, inst: Inst, operands: &[usize], slot: Slot, bytes: u16)
    -> bool;

    /// Rewrites an instruction in place so that it does the work of `load` for its use at index `operand`. The caller
    /// has made sure that the address and the memory are the same at both, and removes the load if it is then dead.
    fn fold_load(&self, function: &mut MachineFunction, inst: Inst, operand: usize, load: Inst) -> bool;

    /// Makes a conditional branch taken exactly when it was not. The target stays.
    fn invert_branch(&self, function: &mut MachineFunction, branch: Inst) -> bool;
}
