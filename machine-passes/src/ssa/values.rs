//! Recognizes instructions that are nothing but a value, and so may be moved or shared.

use llc_machine_ir::{FunctionAttributes, Inst, MachineFunction, Operand, Properties, SlotKind, VReg, op};

/// Whether values must be computed where the program computes them. No edge shows the second return of a `setjmp`, by
/// which time a loop may have given an operand, or an earlier equal instruction, its next value.
pub(super) fn must_stay_in_place(function: &MachineFunction) -> bool {
    function.attributes.contains(FunctionAttributes::CALLS_RETURNS_TWICE)
}

/// The one result of an instruction that depends only on its virtual registers and, if it loads, on memory. It may
/// still [set flags that are read](sets_live_flags).
#[inline]
pub(super) fn sole_result(function: &MachineFunction, inst: Inst) -> Option<VReg> {
    if function[inst].has(Properties::READS_FLAGS) { None } else { result_given_flags(function, inst) }
}

/// The same for an instruction that may also depend on the flags.
#[inline]
pub(super) fn result_given_flags(function: &MachineFunction, inst: Inst) -> Option<VReg> {
    if is_pinned(function, inst) {
        return None;
    }
    let (first, rest) = function.operands(inst).split_first()?;
    first.virtual_def().filter(|_| rest.iter().all(|operand| is_input(function, operand)))
}

/// Whether the instruction does nothing but set the flags from its virtual registers.
pub(super) fn only_sets_flags(function: &MachineFunction, inst: Inst) -> bool {
    !is_pinned(function, inst)
        && !function[inst].has(Properties::LOADS | Properties::READS_FLAGS | Properties::MAY_TRAP)
        && function.operands(inst).iter().all(|operand| is_input(function, operand))
}

#[inline]
fn is_pinned(function: &MachineFunction, inst: Inst) -> bool {
    function[inst].has(Properties::OBSERVABLE | Properties::UNIQUE)
        || matches!(function[inst].opcode(), op::PHI | op::INLINE_ASM)
}

#[inline]
fn is_input(function: &MachineFunction, operand: &Operand) -> bool {
    match *operand {
        Operand::Reg(operand) => !operand.is_def() && operand.reg.as_virtual().is_some(),
        // The outgoing arguments move with the stack pointer.
        Operand::Slot(slot) => {
            !function.frame.has_dynamic_size || function.frame.slots[slot].kind != SlotKind::Outgoing
        }
        _ => true,
    }
}

pub(super) fn sets_live_flags(function: &MachineFunction, inst: Inst) -> bool {
    function[inst].has(Properties::WRITES_FLAGS) && function.are_flags_live(function.after(inst))
}

/// Whether the instruction reads memory that may change.
#[inline]
pub(super) fn reads_variable_memory(function: &MachineFunction, inst: Inst) -> bool {
    function[inst].has(Properties::LOADS) && !function.is_constant_load(inst)
}

/// Whether the instruction reads no register: it makes a constant or a fixed address.
#[inline]
pub(super) fn is_constant(function: &MachineFunction, inst: Inst) -> bool {
    function.virtual_reads(inst).next().is_none()
}

/// Whether two instructions that have a [sole result](sole_result) compute it in the same way.
#[inline]
pub(super) fn are_alike(function: &MachineFunction, first: Inst, second: Inst) -> bool {
    function[first].opcode() == function[second].opcode()
        && function.operands(first)[1..] == function.operands(second)[1..]
}

/// The destination and the source of a copy between virtual registers. The source can stand for the destination
/// whatever their widths, since a copy defines no byte that the source lacks.
#[inline]
pub(super) fn as_virtual_copy(function: &MachineFunction, inst: Inst) -> Option<(VReg, VReg)> {
    if function[inst].opcode() != op::COPY {
        return None;
    }
    let operands = function.operands(inst);
    operands[0].virtual_def().zip(operands[1].virtual_read())
}
