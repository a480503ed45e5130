//! Shifts, rotations and the counting of bits.

use llc_machine_ir::{Hints, Inst, Opcode, Operand, Type, VReg, op};

use super::Select;
use super::sizes::{self, Sizes, by_width};
use crate::condition::Condition;
use crate::features::{BMI, BMI2, LZCNT, MOVBE};
use crate::opcodes::*;
use crate::registers::RCX;

/// The opcodes of a shift by a constant, by `cl`, and with BMI2 by any register.
struct Shift {
    fixed: Sizes,
    by_cl: Sizes,
    free: Option<(Opcode, Opcode)>,
}

fn shift_opcodes(opcode: Opcode) -> Shift {
    let (fixed, by_cl, free) = match opcode {
        op::SHL => (
            [SHL_R32_I, SHL_R32_I, SHL_R32_I, SHL_R64_I],
            [SHL_R32_CL, SHL_R32_CL, SHL_R32_CL, SHL_R64_CL],
            Some((SHLX_R32_R32_R32, SHLX_R64_R64_R64)),
        ),
        op::LSHR => (
            [SHR_R32_I, SHR_R32_I, SHR_R32_I, SHR_R64_I],
            [SHR_R32_CL, SHR_R32_CL, SHR_R32_CL, SHR_R64_CL],
            Some((SHRX_R32_R32_R32, SHRX_R64_R64_R64)),
        ),
        op::ASHR => (
            [SAR_R8_I, SAR_R16_I, SAR_R32_I, SAR_R64_I],
            [SAR_R8_CL, SAR_R16_CL, SAR_R32_CL, SAR_R64_CL],
            Some((SARX_R32_R32_R32, SARX_R64_R64_R64)),
        ),
        op::ROTL => {
            ([ROL_R8_I, ROL_R16_I, ROL_R32_I, ROL_R64_I], [ROL_R8_CL, ROL_R16_CL, ROL_R32_CL, ROL_R64_CL], None)
        }
        _ => ([ROR_R8_I, ROR_R16_I, ROR_R32_I, ROR_R64_I], [ROR_R8_CL, ROR_R16_CL, ROR_R32_CL, ROR_R64_CL], None),
    };
    Shift { fixed: Sizes(fixed), by_cl: Sizes(by_cl), free }
}

impl Select<'_, '_> {
    pub(super) fn shift(&mut self, inst: Inst) {
        let ([result, mut value, amount], opcode) = (self.operands(inst), self.function[inst].opcode());
        let (ty, shift) = (self.ty(result), shift_opcodes(opcode));
        let known = self.constant(amount).map(|amount| amount as u32 % ty.bits());
        if known.and_then(|amount| self.shift_as_extension(opcode, result, value, amount)).is_some() {
            return;
        }
        if known.filter(|_| opcode == op::SHL).and_then(|amount| self.move_field(result, value, amount)).is_some() {
            return;
        }
        if opcode == op::LSHR {
            value = self.widened(value, false);
        }
        let amount = self.shift_amount(amount, ty.bits().max(32));
        match (known, shift.free) {
            (Some(amount), None) if self.has(BMI2) && ty.bits() >= 32 => {
                let right = if opcode == op::ROTR { amount } else { (ty.bits() - amount) % ty.bits() };
                self.define(
                    by_width(ty, RORX_R32_R32_I, RORX_R64_R64_I),
                    result,
                    &[value.into(), Operand::Imm(right.into())],
                )
            }
            (Some(amount), _) => {
                self.define(shift.fixed.exact(ty), result, &[value.into(), Operand::Imm(amount.into())])
            }
            (None, Some((narrow, wide))) if self.has(BMI2) && (ty.bits() >= 32 || opcode != op::ASHR) => {
                self.define(by_width(ty, narrow, wide), result, &[value.into(), amount.into()])
            }
            (None, _) => {
                self.copy(RCX, amount);
                self.define(shift.by_cl.exact(ty), result, &[value.into()])
            }
        };
    }

    /// A shift to the right that leaves a whole byte, word or doubleword: the top of a load, or what was shifted left.
    fn shift_as_extension(&mut self, opcode: Opcode, result: VReg, value: VReg, amount: u32) -> Option<()> {
        let kept = self.ty(result).bits() - amount;
        if !matches!(opcode, op::LSHR | op::ASHR) || !matches!(kept, 8 | 16 | 32) || amount == 0 {
            return None;
        }
        if let Some(load) = self.sole_load(value).filter(|_| opcode == op::LSHR) {
            self.replace_load(sizes::LOAD.exact(Type::integer(kept)), result, load, (amount / 8) as u8);
            return Some(());
        }
        let (low, _) = self.sole_with_constant(value, op::SHL).filter(|&(_, raised)| raised == amount.into())?;
        if opcode == op::ASHR {
            self.sign_extend(result, low, kept)
        } else {
            self.zero_extend(result, low, kept)
        }
        Some(())
    }

    /// `((x >> a) & mask) << b`, as one shift and a mask that has moved.
    fn move_field(&mut self, result: VReg, value: VReg, raised: u32) -> Option<Inst> {
        let masked = self.sole_inputs(value, op::ZEXT).map_or(value, |[narrow]| narrow);
        let (shifted, mask) = self.sole_with_constant(masked, op::AND)?;
        let (whole, lowered) = self.sole_with_constant(shifted, op::LSHR).filter(|_| self.ty(masked).bits() >= 32)?;
        let mask = i32::try_from(i128::from(mask) << raised).ok().filter(|&mask| mask > 0)?;
        let (ty, distance) = (self.ty(whole), Some(lowered - i64::from(raised)).filter(|it| (0..32).contains(it))?);
        let moved = match distance {
            0 => whole,
            _ => self.value(by_width(ty, SHR_R32_I, SHR_R64_I), ty, &[whole.into(), Operand::Imm(distance)]),
        };
        Some(self.define(AND_R32_I, result, &[moved.into(), Operand::Imm(mask.into())]))
    }

    pub(super) fn funnel_shift(&mut self, inst: Inst) {
        let [result, high, low, amount] = self.operands(inst);
        let ty = self.ty(result);
        let (kept, filling, fixed, by_cl) = match self.function[inst].opcode() {
            op::FSHL => (high, low, [SHLD_R32_R32_I, SHLD_R64_R64_I], [SHLD_R32_R32_CL, SHLD_R64_R64_CL]),
            _ => (low, high, [SHRD_R32_R32_I, SHRD_R64_R64_I], [SHRD_R32_R32_CL, SHRD_R64_R64_CL]),
        };
        if let Some(amount) = self.constant(amount) {
            let amount = Operand::Imm(amount & i64::from(ty.bits() - 1));
            self.define(by_width(ty, fixed[0], fixed[1]), result, &[kept.into(), filling.into(), amount]);
        } else {
            self.selector.copy(RCX, self.shift_amount(amount, ty.bits()));
            self.define(by_width(ty, by_cl[0], by_cl[1]), result, &[kept.into(), filling.into()]);
        }
    }

    /// `last - ctlz(x)` and `ctlz(x) ^ last` are the number of the highest set bit.
    pub(super) fn highest_bit(&mut self, result: VReg, count: VReg, last: VReg) -> Option<Inst> {
        let last = self.constant(last).filter(|last| matches!(last, 31 | 63) && !self.has(LZCNT))?;
        let count = self.sole_inputs(count, op::TRUNC).map_or(count, |[wide]| wide);
        let (op::CTLZ, def) = self.sole_def(count)? else { return None };
        let ty = self.ty(count);
        (self.function[def].hints.contains(Hints::NON_ZERO) && last == i64::from(ty.bits() - 1))
            .then(|| self.define(by_width(ty, BSR_R32_R32, BSR_R64_R64), result, &[self.function.operands(def)[1]]))
    }

    pub(super) fn count_leading_zeros(&mut self, inst: Inst) {
        let [result, value] = self.operands(inst);
        let (ty, bits) = (self.ty(result), i64::from(self.ty(result).bits()));
        if self.has(LZCNT) {
            self.define(by_width(ty, LZCNT_R32_R32, LZCNT_R64_R64), result, &[value.into()]);
            return;
        }
        let mut highest = self.value(by_width(ty, BSR_R32_R32, BSR_R64_R64), ty, &[value.into()]);
        if !self.function[inst].hints.contains(Hints::NON_ZERO) {
            let (found, for_zero) = (highest, self.new_constant(ty, 2 * bits - 1));
            highest = self.new_register(ty);
            self.conditional_move(highest, Condition::Equal, for_zero, found);
        }
        self.define(XOR_R32_I, result, &[highest.into(), Operand::Imm(bits - 1)]);
    }

    pub(super) fn count_trailing_zeros(&mut self, inst: Inst) {
        let [result, value] = self.operands(inst);
        let ty = self.ty(result);
        if self.has(BMI) {
            self.define(by_width(ty, TZCNT_R32_R32, TZCNT_R64_R64), result, &[value.into()]);
        } else if self.function[inst].hints.contains(Hints::NON_ZERO) {
            self.define(by_width(ty, REP_BSF_R32_R32, REP_BSF_R64_R64), result, &[value.into()]);
        } else {
            let found = self.value(by_width(ty, BSF_R32_R32, BSF_R64_R64), ty, &[value.into()]);
            let for_zero = self.new_constant(ty, ty.bits().into());
            self.conditional_move(result, Condition::Equal, for_zero, found);
        }
    }

    pub(super) fn count_ones(&mut self, inst: Inst) {
        let [result, value] = self.operands(inst);
        self.define(by_width(self.ty(result), POPCNT_R32_R32, POPCNT_R64_R64), result, &[value.into()]);
    }

    pub(super) fn swap_bytes(&mut self, inst: Inst) {
        let [result, value] = self.operands(inst);
        let ty = self.ty(result);
        match self.sole_load(value).filter(|_| self.has(MOVBE)) {
            Some(load) => self.replace_load(by_width(ty, MOVBE_R32_M32, MOVBE_R64_M64), result, load, 0),
            None => _ = self.define(by_width(ty, BSWAP_R32, BSWAP_R64), result, &[value.into()]),
        }
    }
}
