//! Products and quotients.

use llc_machine_ir::{Inst, Operand, Type, VReg, op};

use super::Select;
use super::sizes::{self, by_width};
use crate::address::Address;
use crate::condition::Condition;
use crate::features::BMI2;
use crate::opcodes::*;
use crate::registers::{RAX, RDX};

impl Select<'_, '_> {
    pub(super) fn multiply(&mut self, inst: Inst) {
        let [result, left, right] = self.operands(inst);
        let ty = self.ty(result);
        if self.constant(right).and_then(|factor| self.multiply_by_steps(result, left, factor)).is_some() {
            return;
        }
        match self.immediate(right) {
            Some(factor) => self.define(by_width(ty, IMUL_R32_R32_I, IMUL_R64_R64_I), result, &[left.into(), factor]),
            None => self.define(by_width(ty, IMUL_R32_R32, IMUL_R64_R64), result, &[left.into(), right.into()]),
        };
    }

    /// Up to two instructions of one cycle each are faster than a multiplication.
    fn multiply_by_steps(&mut self, result: VReg, value: VReg, factor: i64) -> Option<Inst> {
        let ty = self.ty(result);
        let lea = by_width(ty, LEA_R32_M, LEA_R64_M);
        let plus_multiple =
            |base, index, times: i64| Address::register(base, 0).with_index(index, times as u8).operands();
        let is_step = |factor| matches!(factor, 3 | 5 | 9);
        if is_step(factor) {
            return Some(self.define(lea, result, &plus_multiple(value, value, factor - 1)));
        }
        if self.function.optimizes_for_size() || factor <= 0 || self.is_leaf(value) {
            return None;
        }
        let ends_with = |step: i64| {
            let (rest, scale) = (factor / step, (factor - 1) / step);
            (factor % step == 0 && (is_step(rest) || rest.count_ones() == 1))
                || (factor % step == 1 && matches!(scale, 2 | 4 | 8))
        };
        let step = [9, 5, 3].into_iter().find(|&step| ends_with(step))?;
        let (partial, rest) = (self.value(lea, ty, &plus_multiple(value, value, step - 1)), factor / step);
        Some(match factor % step {
            0 if is_step(rest) => self.define(lea, result, &plus_multiple(partial, partial, rest - 1)),
            0 => {
                let shift = by_width(ty, SHL_R32_I, SHL_R64_I);
                self.define(shift, result, &[partial.into(), Operand::Imm(rest.trailing_zeros().into())])
            }
            _ => self.define(lea, result, &plus_multiple(value, partial, rest)),
        })
    }

    /// The products that have an upper half.
    pub(super) fn full_product(&mut self, inst: Inst) {
        let opcode = self.function[inst].opcode();
        let has_low = !matches!(opcode, op::SMUL_HIGH | op::UMUL_HIGH);
        let [last, left, right] = [0, 1, 2].map(|index| self.function.vreg(inst, index + usize::from(has_low)));
        let (first, ty) = (self.function.vreg(inst, 0), self.ty(left));
        let (fixed, other) = if self.is_leaf(right) { (right, left) } else { (left, right) };
        if matches!(opcode, op::UMUL_HIGH | op::UMUL_WIDE) && self.has(BMI2) {
            let low = if has_low { first } else { self.new_register(ty) };
            self.copy(RDX, fixed);
            self.define(by_width(ty, MULX_R32_R32_R32, MULX_R64_R64_R64), last, &[low.into(), other.into()]);
            return;
        }
        let is_signed = matches!(opcode, op::SMUL_HIGH | op::SMUL_WIDE);
        self.copy(RAX, fixed);
        self.emit(
            if is_signed { by_width(ty, IMUL_R32, IMUL_R64) } else { by_width(ty, MUL_R32, MUL_R64) },
            &[other.into()],
        );
        if has_low {
            self.copy(first, RAX);
        }
        if opcode == op::UMUL_OVERFLOW { self.read_flag(last, Condition::Overflow) } else { self.copy(last, RDX) }
    }

    pub(super) fn divide(&mut self, inst: Inst) {
        let ([result, dividend, divisor], opcode) = (self.operands(inst), self.function[inst].opcode());
        let (ty, is_signed) = (self.ty(result), matches!(opcode, op::SDIV | op::SREM));
        let [dividend, divisor] = [dividend, divisor].map(|value| self.widened(value, is_signed));
        let divisor = self.in_register(divisor);
        self.copy(RAX, dividend);
        if is_signed {
            self.emit(by_width(ty, CDQ, CQO), &[]);
        } else {
            self.define(MOV_R32_I, RDX, &[Operand::Imm(0)]);
        }
        let family =
            if is_signed { [IDIV_R8, IDIV_R16, IDIV_R32, IDIV_R64] } else { [DIV_R8, DIV_R16, DIV_R32, DIV_R64] };
        self.emit(sizes::Sizes(family).word(ty), &[divisor.into()]);
        self.copy(result, if matches!(opcode, op::SDIV | op::UDIV) { RAX } else { RDX });
    }

    /// An integer extended to at least 32 bits.
    pub(super) fn widened(&mut self, value: VReg, is_signed: bool) -> VReg {
        self.already_wide(value, is_signed).unwrap_or_else(|| {
            let (bits, wide) = (self.ty(value).bits(), self.new_register(Type::I32));
            if is_signed {
                self.sign_extend(wide, value, bits)
            } else {
                self.zero_extend(wide, value, bits)
            }
            wide
        })
    }
}
