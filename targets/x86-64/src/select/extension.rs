//! Zero and sign extension, from registers, memory and flags.

use llc_isel::bits::low_mask;
use llc_machine_ir::{Hints, Inst, Opcode, Operand, Type, VReg, op};

use super::Select;
use super::sizes::{self, by_width};
use crate::opcodes::*;

impl Select<'_, '_> {
    pub(super) fn extension(&mut self, inst: Inst) {
        let [result, value] = self.operands(inst);
        let bits = self.ty(value).bits();
        match self.function[inst].opcode() {
            op::SEXT if !self.function[inst].hints.contains(Hints::NON_NEGATIVE) => {
                self.sign_extend(result, value, bits)
            }
            _ => self.zero_extend(result, value, bits),
        }
    }

    /// `result` is the low `bits` bits of `value`.
    pub(super) fn zero_extend(&mut self, result: VReg, value: VReg, bits: u32) {
        if let Some((load, offset)) = self.loaded_part(value, bits) {
            return self.replace_load(sizes::LOAD.exact(Type::integer(bits)), result, load, offset);
        }
        if bits == 1 && matches!(self.def(self.without_negations(value).0), Some((op::ICMP | op::FCMP, _))) {
            let byte = self.new_register(Type::I8);
            let test = self.set_flags(value);
            self.read_test(byte, test);
            return if self.ty(result).bits() <= 8 {
                self.copy(result, byte)
            } else {
                self.zero_extend(result, byte, 8)
            };
        }
        let mask = Operand::Imm(low_mask(bits) as i64);
        match bits {
            8 => self.define(MOVZX_R32_R8, result, &[value.into()]),
            16 => self.define(MOVZX_R32_R16, result, &[value.into()]),
            32 => self.define(MOV_R32_R32, result, &[value.into()]),
            ..32 => self.define(AND_R32_I, result, &[value.into(), mask]),
            _ => {
                let mask = self.value(MOV_R64_I, Type::I64, &[mask]);
                self.define(AND_R64_R64, result, &[value.into(), mask.into()])
            }
        };
    }

    /// `result` is the low `bits` bits of `value`, with their sign repeated.
    pub(super) fn sign_extend(&mut self, result: VReg, value: VReg, bits: u32) {
        let ty = self.ty(result);
        let opcode = match bits {
            1 => return self.truth_mask(result, value),
            8 => by_width(ty, MOVSX_R32_R8, MOVSX_R64_R8),
            16 => by_width(ty, MOVSX_R32_R16, MOVSX_R64_R16),
            32 => MOVSXD_R64_R32,
            _ => {
                let spare = Operand::Imm(i64::from(if ty.bits() <= 32 { 32 } else { 64 } - bits));
                let raised = self.value(by_width(ty, SHL_R32_I, SHL_R64_I), ty, &[value.into(), spare]);
                self.define(by_width(ty, SAR_R32_I, SAR_R64_I), result, &[raised.into(), spare]);
                return;
            }
        };
        match self.loaded_part(value, bits).zip(opcode.load_form()) {
            Some(((load, offset), (loading, _))) => self.replace_load(loading, result, load, offset),
            None => self.extend_shared(opcode, result, value),
        }
    }

    /// The other users of a loaded word can as well read the low half of the extended one.
    fn extend_shared(&mut self, opcode: Opcode, result: VReg, value: VReg) {
        let is_near = |&load: &Inst| self.function[load].block() == self.block() && self.ty(value) == Type::I32;
        match self.plain_load(value).filter(is_near).filter(|_| opcode == MOVSXD_R64_R32) {
            Some(load) => self
                .widen_load(load, result, |selector| _ = Select { selector }.load_with(MOVSXD_R64_M32, result, load)),
            None => _ = self.define(opcode, result, &[value.into()]),
        }
    }

    fn truth_mask(&mut self, result: VReg, condition: VReg) {
        let ty = self.ty(result);
        match self.set_carry(condition) {
            Some(true) => self.define(by_width(ty, CARRY_MASK_R32, CARRY_MASK_R64), result, &[]),
            Some(false) => {
                let (zero, minus_one) = (self.new_constant(ty, 0), Operand::Imm(-1));
                self.define(by_width(ty, ADC_R32_I, ADC_R64_I), result, &[zero.into(), minus_one])
            }
            None => {
                let bit = self.new_register(if ty.bits() <= 32 { Type::I32 } else { Type::I64 });
                self.zero_extend(bit, condition, 1);
                self.define(sizes::NEG.word(ty), result, &[bit.into()])
            }
        };
    }
}
