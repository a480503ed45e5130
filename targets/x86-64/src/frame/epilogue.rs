//! Epilogues. One stands right before a return or a tail call, where the flags are dead.
//!
//! A register that has been popped stays in the unwind state as saved: its old place is in the red zone and still holds
//! its value, and the table is smaller that way.

use llc_ir::{Error, Result};
use llc_machine_ir::{Inst, MachineFunction, Operand, PhysReg, Point, Units};
use smallvec::SmallVec;

use super::{FrameCode, Plan, TEMPORARIES, WORD, free_register, pseudos};
use crate::address::Address;
use crate::opcodes;
use crate::registers::{RBP, RCX, RDI, RDX, RSI, RSP, XMM, units_of};

pub fn insert(plan: &Plan, function: &mut MachineFunction, exit: Inst) -> Result<()> {
    let (argument_bytes, shift) = settle_arguments(function, exit);
    let busy = function.physical_effects(exit).0;
    let state = plan.body_state();
    if state.saved.iter().any(|&(register, _)| busy.intersects(units_of(&[register]))) {
        return Err(Error::unsupported("passing a value on in a register that must be preserved"));
    }
    if i32::try_from(plan.at_depth(0).1 + shift.abs() + argument_bytes + 2 * WORD).is_err() {
        return Err(Error::unsupported("more than 2 GiB of arguments"));
    }
    let mut code = FrameCode { function, point: Point::Before(exit), state };
    for &(register, depth) in &plan.vectors {
        let opcode = pseudos::moves(code.function, register, plan.vector_bytes).load;
        code.load(opcode, register, plan.address_at_depth(depth));
    }
    if !plan.vectors.is_empty() {
        code.state.saved.truncate(code.state.saved.len() - plan.vectors.len());
        code.note_state();
    }
    if shift != 0 {
        return code.leave_shifted(plan, argument_bytes, shift, busy);
    }
    code.copy_upwards(argument_bytes, plan.at_depth(0), busy)?;
    code.leave(plan, busy);
    Ok(())
}

/// How many bytes of arguments the epilogue must move, and how far the return address moves. A return pops its
/// arguments by itself if it can.
fn settle_arguments(function: &mut MachineFunction, exit: Inst) -> (i64, i64) {
    let first = match function[exit].opcode() {
        opcodes::TAIL_CALL_I | opcodes::TAIL_CALL_R64 => 1,
        opcodes::TAIL_CALL_M64 => Address::OPERAND_COUNT,
        opcodes::RET => {
            let popped = i64::from(function.frame.popped_bytes);
            if popped > u16::MAX.into() {
                return (0, popped);
            }
            if popped > 0 {
                let mut operands: SmallVec<[Operand; 8]> = function.operands(exit).into();
                operands.insert(0, Operand::Imm(popped));
                function.rewrite(exit, opcodes::RET_I, &operands);
            }
            return (0, 0);
        }
        _ => return (0, 0),
    };
    ((function.imm(exit, first) + WORD - 1) & -WORD, function.imm(exit, first + 1))
}

impl FrameCode<'_> {
    fn leave(&mut self, plan: &Plan, busy: Units) {
        let bytes = plan.body_depth - plan.pushed_depth;
        if plan.has_frame_pointer && plan.pushed.is_empty() && (bytes > 0 || !plan.is_rigid()) {
            self.add(opcodes::LEAVE, &[]);
            return self.rebase(RSP, WORD);
        }
        if !plan.is_rigid() || plan.scratch_depth.is_some() {
            self.load_address(RSP, plan.address_at_depth(plan.pushed_depth));
        } else if bytes == WORD
            && let Some(register) = free_register(self.function, &[RCX, RDX, RSI, RDI], busy)
        {
            self.pop(register);
        } else if bytes > 0 {
            self.grow_stack(-bytes);
        }
        plan.pushed.iter().rev().for_each(|&register| self.pop(register));
        if plan.has_frame_pointer {
            self.pop(RBP);
            self.rebase(RSP, WORD);
        }
    }

    fn pop(&mut self, register: PhysReg) {
        self.add(opcodes::POP_R64, &[register.into()]);
        self.note_stack_growth(-WORD);
    }

    /// Leaves with the return address `shift` bytes from where it was. The arguments may land on it and on the saved
    /// registers, so those are reloaded first, and it is pushed under the arguments to move with them. So is the
    /// caller's rbp, since ours is needed to the end.
    fn leave_shifted(&mut self, plan: &Plan, argument_bytes: i64, shift: i64, busy: Units) -> Result<()> {
        for (register, depth) in plan.pushes() {
            self.load(opcodes::MOV_R64_M64, register, plan.address_at_depth(depth));
        }
        let link_bytes = WORD * (1 + i64::from(plan.has_frame_pointer));
        self.add(opcodes::PUSH_M64, &plan.address_at_depth(WORD).operands());
        if plan.has_frame_pointer {
            self.add(opcodes::PUSH_M64, &plan.address_at_depth(2 * WORD).operands());
        }
        self.state.saved.truncate(plan.has_frame_pointer.into());
        self.rebase(RSP, link_bytes);

        let (base, offset) = plan.at_depth(link_bytes - shift);
        let offset = if base == RSP { offset + link_bytes } else { offset };
        self.copy_upwards(argument_bytes + link_bytes, (base, offset), busy)?;
        self.load_address(RSP, Address::register(base, offset as i32));
        if plan.has_frame_pointer {
            self.pop(RBP);
        }
        Ok(())
    }

    /// Copies the `bytes` at rsp to a higher place, which may overlap them.
    fn copy_upwards(&mut self, bytes: i64, (base, start): (PhysReg, i64), busy: Units) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        let carrier = free_register(self.function, &TEMPORARIES, busy)
            .or_else(|| free_register(self.function, &XMM, busy))
            .ok_or_else(|| Error::unsupported("moving the arguments of a tail call with no register free"))?;
        let moves = pseudos::moves(self.function, carrier, WORD as u16);
        for offset in (0..bytes / WORD).rev().map(|word| word * WORD) {
            self.load(moves.load, carrier, Address::register(RSP, offset as i32));
            self.store(moves.store, Address::register(base, (start + offset) as i32), carrier.into());
        }
        Ok(())
    }
}
