//! The instructions whose addresses are recorded in a section, for a run-time system to find.
//!
//! Each holds all that its record needs in its operands. So it needs no table beside the code, and passes, allocators
//! and MIR files treat it as they treat any instruction.

mod pc_section;
mod sled;
mod stack_map;

pub use self::pc_section::{Datum, PcSection};
pub use self::sled::SledKind;
pub use self::stack_map::{Location, LocationKind, StackMap};
use crate::{FunctionAttributes, Inst, MachineFunction, Operand, op};

/// Whether the operands fit the opcode, if that is one of these.
pub(crate) fn is_well_formed(function: &MachineFunction, inst: Inst) -> bool {
    match function[inst].opcode() {
        op::STACKMAP | op::PATCHPOINT => StackMap::of(function, inst).is_some(),
        op::XRAY_SLED => SledKind::of(function, inst).is_some(),
        op::PC_SECTIONS => PcSection::of_marker(function, inst).is_some(),
        op::FAULT_SITE => matches!(function.operands(inst), [Operand::Block(_)]) && function[inst].next().is_some(),
        _ => true,
    }
}

impl MachineFunction {
    /// Whether a section will name places in the code, which must therefore stay in this function.
    pub fn has_records(&self) -> bool {
        let is_recorded =
            |inst: Inst| matches!(self[inst].opcode(), op::XRAY_SLED | op::PC_SECTIONS) || self.is_stack_map(inst);
        self.attributes.contains(FunctionAttributes::HAS_IMPLICIT_CHECKS) || self.all_insts().any(is_recorded)
    }
}
