//! Epilogues. One stands right before a return or a tail call.

use llc_ir::{Error, Result};
use llc_machine_ir::{Inst, MachineFunction, Operand, PhysReg, Point, Units};

use super::saves::LOADS;
use super::{FrameCode, Plan};
use crate::opcodes::*;
use crate::registers::{FRAME_POINTER, SCRATCH, SP, X, units_of};

pub fn insert(plan: &Plan, function: &mut MachineFunction, exit: Inst) -> Result<()> {
    let (argument_bytes, shift) = match function[exit].opcode() {
        B_TAIL | BR_TAIL => (function.imm(exit, 1), function.imm(exit, 2)),
        _ => (0, function.frame.popped_bytes.into()),
    };
    let busy = function.physical_effects(exit).0;
    if plan.saves.places().any(|(register, _)| busy.intersects(units_of(&[register]))) {
        return Err(Error::unsupported("passing a value on in a register that must be preserved"));
    }
    let mut code = FrameCode { function, point: Point::Before(exit), state: plan.body_state() };
    if shift < 0 {
        return code.leave_below_top(plan, argument_bytes, shift, busy);
    }
    if argument_bytes > 0 {
        code.compute_address(SCRATCH, (plan.top().0, plan.top().1 + shift));
        code.move_arguments(argument_bytes, busy)?;
    }
    code.leave(plan);
    if plan.signs_return_address {
        code.toggle_signature();
    }
    code.move_stack(shift);
    Ok(())
}

impl FrameCode<'_> {
    fn leave(&mut self, plan: &Plan) {
        if plan.has_frame_pointer && (plan.slot_bytes > 0 || !plan.is_rigid()) {
            self.compute_address(SP, (FRAME_POINTER, 0));
        } else {
            self.move_stack(plan.slot_bytes);
        }
        let area = &plan.saves;
        let Some((first, rest)) = area.groups.split_first() else { return };
        rest.iter().rev().for_each(|group| self.move_group(LOADS, group, SP));
        if area.stepping_group().is_some() {
            self.step_with_group(first, SP, area.bytes);
        } else {
            self.rebase(SP, area.bytes);
            self.move_group(LOADS, first, SP);
            self.compute_address(SP, (SP, area.bytes));
        }
        self.state.saved.clear();
        self.rebase(SP, 0);
    }

    /// For a callee that takes more stack than this function got. Its arguments may land on the saved registers, so
    /// those are reloaded first, while sp still protects the arguments.
    fn leave_below_top(&mut self, plan: &Plan, argument_bytes: i64, shift: i64, busy: Units) -> Result<()> {
        if plan.signs_return_address {
            return Err(Error::unsupported("a tail call that grows the stack where the return address is signed"));
        }
        self.compute_address(SCRATCH, (plan.top().0, plan.top().1 - plan.saves.bytes));
        self.rebase(SCRATCH, plan.saves.bytes);
        plan.saves.groups.iter().for_each(|group| self.move_group(LOADS, group, SCRATCH));
        self.state.saved.clear();
        self.compute_address(SCRATCH, (SCRATCH, plan.saves.bytes + shift));
        self.rebase(SCRATCH, -shift);
        self.move_arguments(argument_bytes, busy)?;
        self.compute_address(SP, (SCRATCH, 0));
        self.rebase(SP, -shift);
        Ok(())
    }

    /// Copies the `bytes` at sp to the higher place in the scratch register, which may overlap them.
    fn move_arguments(&mut self, bytes: i64, busy: Units) -> Result<()> {
        let is_free = |register: &&PhysReg| !(busy | self.function.callee_saved).intersects(units_of(&[**register]));
        let carrier = X[8..16].iter().chain(&X[17..18]).find(is_free).filter(|_| takes_number(LDR_X, 2, bytes));
        let carrier = *carrier.ok_or_else(|| Error::unsupported("a tail call with this many arguments"))?;
        for offset in (0..bytes / 8).rev().map(|word| Operand::Imm(8 * word)) {
            self.add(LDR_X, &[carrier.into(), SP.into(), offset]);
            self.add(STR_X, &[carrier.into(), SCRATCH.into(), offset]);
        }
        Ok(())
    }
}
