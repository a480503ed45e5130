//! Products and quotients.

use llc_machine_ir::{Inst, Operand, Type, VReg, op};

use super::{Select, number};
use crate::opcodes::*;
use crate::shift::Shift;

impl Select<'_, '_> {
    pub(super) fn multiply(&mut self, inst: Inst) {
        let [result, left, right] = self.operands(inst);
        if let Some(long) = self.long_factors(left, right) {
            self.define(if long.is_signed { SMULL_X } else { UMULL_X }, result, &long.factors);
        } else if let Some((amount, twos)) = self.constant(right).and_then(as_shifted_sum) {
            let sum = if twos == 0 { result } else { self.0.new_register(self.0.ty(result)) };
            self.compute(family::ADD_SHIFT, sum, &[left.into(), left.into(), Shift::Lsl.by(amount)]);
            if twos != 0 {
                self.compute(family::LSL_IMM, result, &[sum.into(), number(twos)]);
            }
        } else {
            self.compute(family::MUL, result, &[left.into(), right.into()]);
        }
    }

    /// `addend + product` or `addend - product`, if that has no other use.
    pub(super) fn multiply_add(&mut self, result: VReg, addend: VReg, product: VReg, subtracts: bool) -> Option<Inst> {
        let [left, right] = self.sole_inputs(product, op::MUL)?;
        let long = self.long_factors(left, right);
        if long.is_none() && self.constant(right).and_then(as_shifted_sum).is_some_and(|(_, twos)| twos == 0) {
            return None;
        }
        let addend = self.or_zero(addend);
        let Some(LongFactors { factors: [left, right], is_signed }) = long else {
            let family = if subtracts { family::MSUB } else { family::MADD };
            return Some(self.compute(family, result, &[left.into(), right.into(), addend]));
        };
        let opcode = [[UMADDL_X, UMSUBL_X], [SMADDL_X, SMSUBL_X]][usize::from(is_signed)][usize::from(subtracts)];
        Some(self.define(opcode, result, &[left, right, addend]))
    }

    /// The 32-bit numbers that two 64-bit factors are extended from in the same way.
    fn long_factors(&mut self, left: VReg, right: VReg) -> Option<LongFactors> {
        let (opcode @ (op::SEXT | op::ZEXT), _) = self.def(left).filter(|_| self.ty(left) == Type::I64)? else {
            return None;
        };
        let word = |value| self.inputs(value, opcode).map(|[inner]| inner).filter(|&inner| self.ty(inner) == Type::I32);
        let (left, is_signed) = (word(left)?, opcode == op::SEXT);
        let fits = |&it: &i64| if is_signed { i32::try_from(it).is_ok() } else { u32::try_from(it).is_ok() };
        let right = match self.constant(right).filter(fits) {
            Some(constant) => self.new_constant(Type::I32, constant),
            None => word(right)?,
        };
        Some(LongFactors { factors: [left.into(), right.into()], is_signed })
    }

    pub(super) fn divide_or_multiply_high(&mut self, inst: Inst) {
        let [result, left, right] = self.operands(inst);
        let family = match self.function[inst].opcode() {
            op::SDIV => family::SDIV,
            op::UDIV => family::UDIV,
            op::SMUL_HIGH => family::SMULH,
            _ => family::UMULH,
        };
        self.compute(family, result, &[left.into(), right.into()]);
    }
}

struct LongFactors {
    factors: [Operand; 2],
    is_signed: bool,
}

/// `(n, twos)` for a factor that is `(1 + (1 << n)) << twos`.
fn as_shifted_sum(factor: i64) -> Option<(u8, u32)> {
    let twos = factor.trailing_zeros();
    (factor > 0 && factor.count_ones() == 2).then(|| ((factor.ilog2() - twos) as u8, twos))
}
