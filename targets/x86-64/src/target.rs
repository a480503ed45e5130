//! What the target-independent passes may ask of x86-64: exchanging operands, and doing without a tie.

use llc_machine_ir::{Inst, MachineFunction, Opcode, OpcodeInfo, Operand, RegisterInfo, Slot, Target, Units};

use crate::address::Address;
use crate::condition::Condition;
use crate::opcodes::{self, *};
use crate::registers::{RBP, REGISTERS, RSP, units_of};
use crate::{X86_64, fold};

impl Target for X86_64 {
    fn registers(&self) -> &'static RegisterInfo {
        &REGISTERS
    }

    fn opcodes(&self) -> &'static [OpcodeInfo] {
        &opcodes::TABLE
    }

    fn reserved(&self, function: &MachineFunction) -> Units {
        if crate::frame::uses_frame_pointer(function) { units_of(&[RSP, RBP]) } else { units_of(&[RSP]) }
    }

    fn commutable_operands(&self, function: &MachineFunction, inst: Inst) -> Option<(usize, usize)> {
        let opcode = function[inst].opcode();
        let (first, second) = opcode.commutable_uses()?;
        let scalar_bytes = u16::from(Details::of(opcode)?.scalar_bytes);
        let keeps_one_lane = |result| function.registers.class(function.class(result)).bytes <= scalar_bytes;
        let is_free =
            scalar_bytes == 0 || first != 1 || function.operands(inst)[0].as_virtual().is_some_and(keeps_one_lane);
        is_free.then_some((first, second))
    }

    fn commute(&self, function: &mut MachineFunction, inst: Inst) {
        let opcode = function[inst].opcode();
        let (first, second) = opcode.commutable_uses().expect("the instruction is commutable");
        let operands = function.operands_mut(inst);
        if let Ok([Operand::Reg(one), Operand::Reg(other)]) = operands.get_disjoint_mut([first, second]) {
            std::mem::swap(&mut one.reg, &mut other.reg);
            std::mem::swap(&mut one.role, &mut other.role);
        }
        if Details::of(opcode).is_some_and(|details| details.has_condition) {
            invert_condition(&mut operands[second + 1]);
        }
    }

    fn untie(&self, function: &mut MachineFunction, inst: Inst) -> bool {
        let (opcode, operands) = (function[inst].opcode(), function.operands(inst));
        if let Some((lea, address)) = as_address(opcode, operands) {
            let [base, displacement, index, mode] = address.operands();
            function.rewrite(inst, lea, &[operands[0], base, displacement, index, mode]);
        } else if let Some(extension) = as_extension(opcode, operands) {
            function.rewrite(inst, extension, &[operands[0], operands[1]]);
        } else {
            return false;
        }
        true
    }

    fn fold_slot(
        &self,
        function: &mut MachineFunction,
        inst: Inst,
        operands: &[usize],
        slot: Slot,
        bytes: u16,
    ) -> bool {
        fold::slot(function, inst, operands, slot, bytes).is_some()
    }

    fn fold_load(&self, function: &mut MachineFunction, inst: Inst, operand: usize, load: Inst) -> bool {
        fold::load(function, inst, operand, load).is_some()
    }

    fn invert_branch(&self, function: &mut MachineFunction, branch: Inst) -> bool {
        let is_conditional = function[branch].opcode() == JCC;
        if is_conditional {
            invert_condition(&mut function.operands_mut(branch)[1]);
        }
        is_conditional
    }
}

fn invert_condition(operand: &mut Operand) {
    *operand = Condition::from_operand(*operand).inverse().into();
}

/// The `lea` that computes the same. Narrow values take the 32-bit one, since their upper bits are undefined.
fn as_address(opcode: Opcode, operands: &[Operand]) -> Option<(Opcode, Address)> {
    let is_wide = matches!(opcode, ADD_R64_R64 | ADD_R64_I | SUB_R64_I | INC_R64 | DEC_R64 | SHL_R64_I);
    let plus = |offset: i64| {
        let offset = if is_wide { i32::try_from(offset).ok()? } else { offset as i32 };
        Some(Address { base: operands[1], displacement: Operand::Imm(offset.into()), ..Address::ZERO })
    };
    let address = match opcode {
        ADD_R8_R8 | ADD_R16_R16 | ADD_R32_R32 | ADD_R64_R64 => match operands[2].as_physical() {
            Some(RSP) => Address { base: operands[2], index: operands[1], ..Address::ZERO },
            _ => Address { base: operands[1], index: operands[2], ..Address::ZERO },
        },
        ADD_R8_I | ADD_R16_I | ADD_R32_I | ADD_R64_I => plus(operands[2].as_imm()?)?,
        SUB_R8_I | SUB_R16_I | SUB_R32_I | SUB_R64_I => plus(operands[2].as_imm()?.wrapping_neg())?,
        INC_R8 | INC_R16 | INC_R32 | INC_R64 => plus(1)?,
        DEC_R8 | DEC_R16 | DEC_R32 | DEC_R64 => plus(-1)?,
        SHL_R8_I | SHL_R16_I | SHL_R32_I | SHL_R64_I => match operands[2].as_imm()? {
            1 => Address { base: operands[1], index: operands[1], ..Address::ZERO },
            count @ (2 | 3) => Address { index: operands[1], scale: 1 << count, ..Address::ZERO },
            _ => return None,
        },
        _ => return None,
    };
    (address.index.as_physical() != Some(RSP)).then_some((if is_wide { LEA_R64_M } else { LEA_R32_M }, address))
}

/// The zero extension that does what a mask does.
fn as_extension(opcode: Opcode, operands: &[Operand]) -> Option<Opcode> {
    match (opcode, operands.get(2)?.as_imm()?) {
        (AND_R16_I | AND_R32_I | AND_R64_I, 0xff) => Some(MOVZX_R32_R8),
        (AND_R32_I | AND_R64_I, 0xffff) => Some(MOVZX_R32_R16),
        _ => None,
    }
}
