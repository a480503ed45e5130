//! Turns slots into addresses.

use llc_ir::{Error, Result};
use llc_machine_ir::{
    Inst, MachineFunction, Operand, PhysReg, Point, Properties, Slot, SlotData, SlotKind, Units, VReg,
};
use llc_machine_passes::ssa::base_registers::SlotBases;

use super::{FrameCode, Plan, TEMPORARIES, WORD};
use crate::address::Address;
use crate::registers::{GR64, RSP, units_of};
use crate::{X86_64, opcodes};

pub fn address(plan: &Plan, function: &mut MachineFunction, inst: Inst, index: usize) -> Result<()> {
    let slot = function.operands(inst)[index].as_slot().expect("the operand is a slot");
    let (mut base, mut offset) = locate(plan, &function.frame.slots[slot], function.imm(inst, index + 1));
    if i32::try_from(offset).is_err() {
        (base, offset) = (borrow_base(plan, function, inst, base, offset)?, 0);
    }
    function.operands_mut(inst)[index..index + 2].copy_from_slice(&[base.into(), Operand::Imm(offset)]);

    let operands = function.operands(inst);
    if function[inst].opcode() == opcodes::LEA_R64_M
        && Address::from_operands(&operands[1..]) == Address::register(base, 0)
    {
        function.rewrite(inst, opcodes::MOV_R64_R64, &[operands[0], base.into()]);
    }
    Ok(())
}

/// The base register and the displacement of the byte at `offset` in a slot.
pub fn locate(plan: &Plan, slot: &SlotData, offset: i64) -> (PhysReg, i64) {
    let depth = match slot.kind {
        SlotKind::Outgoing => return (RSP, offset),
        SlotKind::Incoming { .. } => return plan.at_depth(-slot.offset - offset),
        SlotKind::ReturnAddress => return plan.at_depth(WORD - offset),
        _ => plan.slots_depth - plan.slots_lift - slot.offset - offset,
    };
    let (from_above, from_below) = (plan.at_depth(depth), (RSP, plan.body_depth - depth));
    let width = |(_, offset): (PhysReg, i64)| (i32::try_from(offset).is_err(), i8::try_from(offset).is_err());
    let is_below_better = plan.realignment.is_some() || width(from_below) < width(from_above);
    if is_below_better && !plan.has_dynamic_size { from_below } else { from_above }
}

/// Puts an address that no displacement reaches in a register, whose value waits in the frame until after `inst`.
fn borrow_base(plan: &Plan, function: &mut MachineFunction, inst: Inst, base: PhysReg, offset: i64) -> Result<PhysReg> {
    let named = function.operands(inst).iter().filter_map(Operand::as_physical);
    let busy = named.fold(Units::NONE, |busy, register| busy | units_of(&[register]));
    let register = TEMPORARIES.into_iter().find(|&register| !busy.intersects(units_of(&[register])));
    // There is one scratch word, and its reload must follow the instruction.
    let is_taken = function[inst].next().is_some_and(|next| is_scratch_reload(plan, function, next));
    let (Some(register), Some(depth), false) =
        (register, plan.scratch_depth, is_taken || function[inst].has(Properties::TERMINATOR))
    else {
        return Err(Error::unsupported("this use of a stack object that is more than 2 GiB away"));
    };
    let (scratch, after) = (plan.address_at_depth(depth), function.after(inst));
    let mut code = FrameCode { function, point: Point::Before(inst), state: plan.body_state() };
    code.store(opcodes::MOV_M64_R64, scratch, register.into());
    code.add(opcodes::MOV_R64_I, &[register.into(), Operand::Imm(offset)]);
    code.load_address(register, Address::register(base, 0).with_index(register, 1));
    code.point = after;
    code.load(opcodes::MOV_R64_M64, register, scratch);
    Ok(register)
}

fn is_scratch_reload(plan: &Plan, function: &MachineFunction, inst: Inst) -> bool {
    function[inst].opcode() == opcodes::MOV_R64_M64
        && plan.scratch_depth.map(|depth| plan.address_at_depth(depth))
            == Some(Address::from_operands(&function.operands(inst)[1..]))
}

/// A displacement of one byte saves three, and a `lea` takes eight.
impl SlotBases for X86_64 {
    fn is_near(&self, _: &MachineFunction, _: Inst, _: usize, offset: i64) -> bool {
        i8::try_from(offset).is_ok()
    }

    fn accesses_worth_a_base(&self) -> usize {
        3
    }

    fn insert_slot_address(&self, function: &mut MachineFunction, point: Point, slot: Slot, offset: i64) -> VReg {
        let (result, address) = (function.new_vreg(GR64), Address::slot(slot, offset as i32).operands());
        function.insert(point, opcodes::LEA_R64_M, &[&[result.into()], &address[..]].concat());
        result
    }
}
