//! The passes that prepare [records for run-time systems](llc_machine_ir::records). They work on the final code.

pub mod live_outs;
pub mod null_checks;
pub mod sanitizer_metadata;
pub mod xray;

use llc_machine_ir::{Inst, MachineFunction, PhysReg};

/// A conditional branch that depends only on whether a whole register is zero.
pub struct ZeroTest {
    pub register: PhysReg,
    pub is_taken_for_zero: bool,
    /// The instruction that sets the flags for it and for nothing else.
    pub compare: Option<Inst>,
}

/// What these passes ask of a target.
pub trait Recording {
    /// How much of a register there is with the function's features.
    fn register_bytes(&self, function: &MachineFunction, register: PhysReg) -> u16;

    /// Whether the sled at a plain return is that return, and not something before it.
    fn exit_sled_returns(&self) -> bool;

    fn zero_test(&self, function: &MachineFunction, branch: Inst) -> Option<ZeroTest>;

    /// The base and the offset of one instruction of the processor that is sure to touch the memory there, and whose
    /// operands show all that it depends on.
    fn faulting_address(&self, function: &MachineFunction, inst: Inst) -> Option<(PhysReg, i64)>;
}
