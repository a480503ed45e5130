//! `x86_fp80`, on the flat registers that the [stackifier](crate::x87) later turns into a stack.
//!
//! No instruction moves a value between the x87 and other registers, so conversions go through memory: that of the load
//! that feeds them if there is one, else a slot.

use llc_ir::Result;
use llc_machine_ir::{Align, Inst, Opcode, Operand, Reg, Slot, SlotKind, Type, VReg, op};

use super::sizes::{self, by_width};
use super::{Operands, Select};
use crate::address::Address;
use crate::features;
use crate::opcodes::*;
use crate::x87::{TRUNCATING_CONTROL, USUAL_CONTROL, can_select};

/// The bits of the control word that make it round towards zero.
const TOWARDS_ZERO: i64 = 3 << 10;

impl Select<'_, '_> {
    pub(super) fn x87_instruction(&mut self, inst: Inst) -> Result<()> {
        if !self.has(features::X87) {
            return Err(self.cannot_select(inst));
        }
        let [first, second] = self.operands(inst);
        match self.function[inst].opcode() {
            op::LOAD => _ = self.load_with(FP_LOAD_M80, first, inst),
            op::STORE => _ = self.store_with(FP_STORE_M80, first.into(), inst),
            op::FADD => self.function_of_two(FP_ADD, inst),
            op::FSUB => self.function_of_two(FP_SUB, inst),
            op::FMUL => self.function_of_two(FP_MUL, inst),
            op::FDIV => self.function_of_two(FP_DIV, inst),
            op::FNEG => _ = self.define(FP_NEGATE, first, &[second.into()]),
            op::FABS => _ = self.define(FP_ABS, first, &[second.into()]),
            op::FSQRT => _ = self.define(FP_SQRT, first, &[second.into()]),
            op::FCMP => self.truth_value(inst),
            op::SELECT => self.choose_extended(inst),
            op::FPEXT | op::SITOFP => self.convert_to_extended(first, second),
            op::FPTRUNC => self.round_extended(first, second),
            op::FPTOSI => self.truncate_extended(first, second),
            _ => return Err(self.cannot_select(inst)),
        }
        Ok(())
    }

    fn function_of_two(&mut self, opcode: Opcode, inst: Inst) {
        let [result, left, right] = self.operands(inst);
        self.define(opcode, result, &[left.into(), right.into()]);
    }

    fn choose_extended(&mut self, inst: Inst) {
        let [result, condition, if_true, if_false] = self.operands(inst);
        let condition = self.single_condition(condition, can_select);
        self.define(FP_SELECT, result, &[if_false.into(), if_true.into(), condition.into()]);
    }

    fn convert_to_extended(&mut self, result: VReg, value: VReg) {
        let from = self.ty(value);
        let (store, load) = match from.is_float() {
            true => (by_width(from, MOVSS_M32_X, MOVSD_M64_X), by_width(from, FP_LOAD_M32, FP_LOAD_M64)),
            false => (sizes::STORE.exact(from), by_width(from, FP_LOAD_INTEGER_M32, FP_LOAD_INTEGER_M64)),
        };
        if let Some(original) = self.sole_load(value) {
            return self.replace_load(load, result, original, 0);
        }
        let slot = self.transfer_slot(8);
        self.write_slot(store, slot, 0, value);
        self.read_slot(load, result, slot, 0);
    }

    fn round_extended(&mut self, result: VReg, value: VReg) {
        let (ty, slot) = (self.ty(result), self.transfer_slot(8));
        self.write_slot(by_width(ty, FP_STORE_M32, FP_STORE_M64), slot, 0, value);
        self.read_slot(by_width(ty, MOVSS_X_M32, MOVSD_X_M64), result, slot, 0);
    }

    fn truncate_extended(&mut self, result: VReg, value: VReg) {
        const BYTES: u32 = TRUNCATING_CONTROL as u32 + 2;
        let (ty, slot) = (self.ty(result), self.transfer_slot(BYTES));
        if !self.has(features::SSE3) {
            self.emit(FNSTCW_M16, &Address::slot(slot, USUAL_CONTROL).operands());
            let usual = self.new_register(Type::I32);
            self.read_slot(MOVZX_R32_M16, usual, slot, USUAL_CONTROL);
            let truncating = self.value(OR_R32_I, Type::I32, &[usual.into(), Operand::Imm(TOWARDS_ZERO)]);
            self.write_slot(MOV_M16_R16, slot, TRUNCATING_CONTROL, truncating);
        }
        let truncation = self.write_slot(by_width(ty, FP_TRUNCATE_M32, FP_TRUNCATE_M64), slot, 0, value);
        let whole = self.function.slot_access(slot, 0, BYTES);
        self.function.set_access(truncation, whole);
        self.read_slot(sizes::LOAD.exact(ty), result, slot, 0);
    }

    fn transfer_slot(&mut self, bytes: u32) -> Slot {
        self.function.frame.add_slot(SlotKind::Local, bytes.into(), Align::at_least(8))
    }

    fn write_slot(&mut self, opcode: Opcode, slot: Slot, offset: i32, value: VReg) -> Inst {
        let mut operands = Operands::from_slice(&Address::slot(slot, offset).operands());
        operands.push(value.into());
        let store = self.emit(opcode, &operands);
        self.describe_slot_access(store, slot, offset);
        store
    }

    fn read_slot(&mut self, opcode: Opcode, result: VReg, slot: Slot, offset: i32) {
        let load = self.define(opcode, result, &Address::slot(slot, offset).operands());
        self.describe_slot_access(load, slot, offset);
    }

    fn describe_slot_access(&mut self, inst: Inst, slot: Slot, offset: i32) {
        let access = self.function.slot_access(slot, offset, self.function.info(inst).memory_bytes.into());
        self.function.set_access(inst, access);
    }

    /// From its ten bytes. A `double` is both smaller and faster to load.
    pub(super) fn materialize_extended(&mut self, destination: Reg, bytes: &[u8]) {
        let bits = bytes.iter().rev().fold(0u128, |bits, &byte| bits << 8 | u128::from(byte));
        match exact_double(bits) {
            _ if bits == 0 => _ = self.define(FP_ZERO, destination, &[]),
            Some(1.0) => _ = self.define(FP_ONE, destination, &[]),
            Some(double) => self.load_pooled(FP_LOAD_M64, destination, &double.to_le_bytes()),
            None => self.load_pooled(FP_LOAD_M80, destination, &bits.to_le_bytes()),
        }
    }
}

/// The normal `double` that equals an extended number.
fn exact_double(bits: u128) -> Option<f64> {
    let (significand, sign) = (bits as u64, (bits >> 79) as u64);
    let exponent = ((bits >> 64) as u64 & 0x7fff).checked_sub(16383 - 1023).filter(|it| (1..0x7ff).contains(it))?;
    let is_exact = significand.leading_zeros() == 0 && significand.trailing_zeros() >= 11;
    is_exact.then(|| f64::from_bits(sign << 63 | exponent << 52 | significand << 1 >> 12))
}
