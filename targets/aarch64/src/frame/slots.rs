//! Turns slots into addresses.

use llc_ir::{Error, Result};
use llc_machine_ir::{Inst, MachineFunction, Operand, PhysReg, Point, Slot, SlotData, SlotKind, VReg, op};
use llc_machine_passes::ssa::base_registers::SlotBases;

use super::{NEAR, PAGE, Plan, add_offset, pseudos};
use crate::AArch64;
use crate::opcodes::{ADD_SLOT, takes_number};
use crate::registers::{FRAME_POINTER, GPR64, SCRATCH, SP, units_of};

pub fn address(plan: &Plan, function: &mut MachineFunction, inst: Inst, index: usize) -> Result<()> {
    let slot = function.operands(inst)[index].as_slot().expect("the operand is a slot");
    let ways = locate(plan, &function.frame.slots[slot], function.imm(inst, index + 1));
    let (opcode, position) = match function[inst].opcode() {
        op::SPILL | op::RELOAD => (pseudos::moves_of(function, inst).load, 2),
        opcode => (opcode, index + 1),
    };
    let fits =
        |offset| opcode == op::LIFETIME_START || opcode == op::LIFETIME_END || takes_number(opcode, position, offset);
    let best = ways.into_iter().flatten().min_by_key(|&(_, offset)| if fits(offset) { 0 } else { offset.abs() });
    let (mut base, mut offset) = best.expect("some register reaches every slot");
    if opcode == ADD_SLOT {
        let destination = function.operands(inst)[0].as_physical().expect("it is allocated");
        if offset.abs() >= NEAR {
            check_scratch_is_free(function, inst)?;
        }
        add_offset(function, Point::Before(inst), destination, (base, offset));
        function.remove(inst);
        return Ok(());
    }
    if !fits(offset) {
        check_scratch_is_free(function, inst)?;
        let rest = Some(offset.rem_euclid(PAGE)).filter(|&rest| fits(rest)).unwrap_or(0);
        add_offset(function, Point::Before(inst), SCRATCH, (base, offset - rest));
        (base, offset) = (SCRATCH, rest);
    }
    function.operands_mut(inst)[index..index + 2].copy_from_slice(&[base.into(), Operand::Imm(offset)]);
    Ok(())
}

/// It holds a value only beside inline assembly that names it, among the moves of the other operands.
fn check_scratch_is_free(function: &MachineFunction, inst: Inst) -> Result<()> {
    const MOST_MOVES: usize = 256;
    if function.inline_assembly.is_empty() {
        return Ok(());
    }
    let scratch = units_of(&[SCRATCH]);
    let later = std::iter::successors(Some(inst), |&inst| function[inst].next()).take(MOST_MOVES);
    match later
        .map(|inst| function.physical_effects(inst))
        .find(|&(reads, writes)| (reads | writes).intersects(scratch))
    {
        Some((reads, _)) if reads.intersects(scratch) => Err(Error::unsupported(
            "an operand of inline assembly in x16 where that is needed to reach the stack frame",
        )),
        _ => Ok(()),
    }
}

/// The ways to the byte at `offset` in a slot: from sp, and from the frame pointer.
pub fn locate(plan: &Plan, slot: &SlotData, offset: i64) -> [Option<(PhysReg, i64)>; 2] {
    let (height, by_stack, by_frame) = match slot.kind {
        SlotKind::Outgoing => return [Some((SP, offset)), None],
        SlotKind::Incoming { .. } => (plan.slot_bytes + plan.saves.bytes + slot.offset + offset, plan.is_rigid(), true),
        _ => (slot.offset + offset, !plan.has_dynamic_size, plan.has_dynamic_size || plan.realignment.is_none()),
    };
    [
        by_stack.then_some((SP, height)),
        (by_frame && plan.has_frame_pointer).then_some((FRAME_POINTER, height - plan.slot_bytes)),
    ]
}

/// Each far access takes an addition of its own.
impl SlotBases for AArch64 {
    fn is_near(&self, function: &MachineFunction, access: Inst, index: usize, offset: i64) -> bool {
        takes_number(function[access].opcode(), index + 1, offset)
    }

    fn accesses_worth_a_base(&self) -> usize {
        2
    }

    fn insert_slot_address(&self, function: &mut MachineFunction, point: Point, slot: Slot, offset: i64) -> VReg {
        let result = function.new_vreg(GPR64);
        function.insert(point, ADD_SLOT, &[result.into(), Operand::Slot(slot), Operand::Imm(offset)]);
        result
    }
}
