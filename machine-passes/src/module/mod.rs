//! The passes that look beyond one function. The driver orders or holds functions for them; they share no state.

pub mod outliner;
pub mod register_usage;

use llc_machine_ir::{Opcode, Units};

/// What a target's code destroys without an operand that says so.
pub trait HiddenWrites {
    /// The units that no direct call keeps, whatever the callee does: the link register, and those of a linker's veneer.
    fn lost_in_calls(&self) -> Units;

    fn hidden_writes(&self, opcode: Opcode) -> Units;
}
