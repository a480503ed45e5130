//! Sums, differences and bitwise logic.

use llc_machine_ir::{Inst, Opcode, Operand, Type, VReg, op};

use super::Select;
use super::sizes::{self, by_width};
use crate::condition::Condition;
use crate::features::{BMI, BMI2};
use crate::opcodes::*;

impl Select<'_, '_> {
    /// The form of `opcode` that suits its last operand, and that operand.
    #[inline]
    pub(super) fn form_for(&self, opcode: Opcode, right: VReg) -> (Opcode, Operand) {
        self.immediate(right).and_then(|it| Some((opcode.immediate_form()?, it))).unwrap_or((opcode, right.into()))
    }

    #[inline]
    pub(super) fn binary(&mut self, opcode: Opcode, result: VReg, left: VReg, right: VReg) {
        let (opcode, right) = self.form_for(opcode, right);
        self.emit(opcode, &[result.into(), left.into(), right]);
    }

    pub(super) fn add(&mut self, inst: Inst) {
        let [result, left, right] = self.operands(inst);
        let ty = self.ty(result);
        if self.add_carry(result, left, right, false).or_else(|| self.add_carry(result, right, left, false)).is_some() {
            return;
        }
        let is_simple =
            |value| self.constant(value).is_some() || (!self.is_leaf(value) && !self.may_join_address(value));
        if !(is_simple(left) && is_simple(right))
            && let Some(terms) = self.arithmetic_terms(inst).filter(|terms| terms.is_complex())
        {
            self.define(by_width(ty, LEA_R32_M, LEA_R64_M), result, &terms.address().operands());
        } else {
            self.binary(sizes::ADD.word(ty), result, left, right);
        }
    }

    fn may_join_address(&self, value: VReg) -> bool {
        matches!(self.def(value), Some((op::ADD | op::OR | op::SHL | op::MUL, _)))
    }

    pub(super) fn subtract(&mut self, inst: Inst) {
        let [result, left, right] = self.operands(inst);
        let ty = self.ty(result);
        if self.constant(left) == Some(0) {
            self.define(sizes::NEG.word(ty), result, &[right.into()]);
        } else if self.highest_bit(result, right, left).or_else(|| self.add_carry(result, left, right, true)).is_none()
        {
            self.binary(sizes::SUB.word(ty), result, left, right);
        }
    }

    /// Adds or subtracts an extended truth value that a compare can leave in the carry flag.
    fn add_carry(&mut self, result: VReg, value: VReg, step: VReg, subtracts: bool) -> Option<Inst> {
        let (extension @ (op::ZEXT | op::SEXT), def) = self.sole_def(step)? else { return None };
        let is_set_if_true = self.set_carry(self.function.vreg(def, 1))?;
        let (goes_down, ty) = (subtracts != (extension == op::SEXT), self.ty(result));
        // Without the carry, `+ 1 - carry` is a subtraction of minus one with borrow.
        let family = if goes_down == is_set_if_true { sizes::SBB } else { sizes::ADC };
        let constant = Operand::Imm(if is_set_if_true { 0 } else { -1 });
        let opcode = family.word(ty).immediate_form().expect("it takes a number too");
        Some(self.define(opcode, result, &[value.into(), constant]))
    }

    pub(super) fn and(&mut self, inst: Inst) {
        let [result, left, right] = self.operands(inst);
        if let Some(mask) = self.unsigned_constant(right) {
            return self.mask(result, left, right, mask);
        }
        let special = self.and_with(result, left, right).or_else(|| self.and_with(result, right, left));
        if special.is_none() {
            self.binary(sizes::AND.word(self.ty(result)), result, left, right);
        }
    }

    fn mask(&mut self, result: VReg, value: VReg, constant: VReg, mask: u64) {
        let ty = self.ty(result);
        match mask {
            0xff | 0xffff | 0xffff_ffff => self.zero_extend(result, value, mask.count_ones()),
            ..=0xffff_ffff => _ = self.define(AND_R32_I, result, &[value.into(), Operand::Imm((mask as i32).into())]),
            _ if mask.count_zeros() == 1 && self.immediate(constant).is_none() => {
                self.define(BTR_R64_I, result, &[value.into(), Operand::Imm(mask.trailing_ones().into())]);
            }
            _ => self.binary(sizes::AND.word(ty), result, value, constant),
        }
    }

    /// The instructions that compute `other` themselves.
    fn and_with(&mut self, result: VReg, value: VReg, other: VReg) -> Option<Inst> {
        let ((opcode @ (op::XOR | op::ADD | op::SUB | op::ROTL), def), ty) = (self.sole_def(other)?, self.ty(result))
        else {
            return None;
        };
        let [_, left, right] = self.operands(def);
        let is_minus_one = self.constant(right) == Some(-1);
        let (narrow, wide, sources) = match opcode {
            op::XOR | op::ADD
                if is_minus_one
                    && self.has(BMI2)
                    && let Some(count) = self.low_mask_count(opcode, left) =>
            {
                (BZHI_R32_R32_R32, BZHI_R64_R64_R64, &[value.into(), count.into()][..])
            }
            op::XOR if is_minus_one && let Some(bit) = self.single_bit(left) => {
                (BTR_R32_R32, BTR_R64_R64, &[value.into(), bit.into()][..])
            }
            op::ROTL if self.constant(left) == Some(-2) && ty.bits() >= 32 => {
                (BTR_R32_R32, BTR_R64_R64, &[value.into(), right.into()][..])
            }
            _ if !self.has(BMI) => return None,
            op::XOR if is_minus_one => (ANDN_R32_R32_R32, ANDN_R64_R64_R64, &[left.into(), value.into()][..]),
            op::ADD if is_minus_one && left == value => (BLSR_R32_R32, BLSR_R64_R64, &[value.into()][..]),
            op::SUB if self.constant(left) == Some(0) && right == value => {
                (BLSI_R32_R32, BLSI_R64_R64, &[value.into()][..])
            }
            _ => return None,
        };
        Some(self.define(by_width(ty, narrow, wide), result, sources))
    }

    /// `n`, if `shifted ^ -1` or `shifted + -1` is the mask of the low `n` bits.
    fn low_mask_count(&self, opcode: Opcode, shifted: VReg) -> Option<VReg> {
        let [constant, count] = self.inputs(shifted, op::SHL)?;
        (self.constant(constant)? == if opcode == op::XOR { -1 } else { 1 }).then_some(count)
    }

    /// `n` modulo the width of the operation, for a value that is `1 << n` and has no other use.
    pub(super) fn single_bit(&self, value: VReg) -> Option<VReg> {
        let [one, bit] = self.sole_inputs(value, op::SHL)?;
        (self.constant(one)? == 1).then(|| self.shift_amount(bit, self.ty(value).bits().max(32)))
    }

    pub(super) fn or(&mut self, inst: Inst) {
        self.set_bits(inst, sizes::OR, [BTS_R32_R32, BTS_R64_R64, BTS_R64_I]);
    }

    pub(super) fn xor(&mut self, inst: Inst) {
        let [result, left, right] = self.operands(inst);
        let ty = self.ty(result);
        if ty == Type::I1 && matches!(self.def(self.without_negations(result).0), Some((op::ICMP | op::FCMP, _))) {
            self.truth_value(inst);
        } else if self.constant(right) == Some(-1) {
            self.define(sizes::NOT.word(ty), result, &[left.into()]);
        } else if self.highest_bit(result, left, right).is_none() {
            self.set_bits(inst, sizes::XOR, [BTC_R32_R32, BTC_R64_R64, BTC_R64_I]);
        }
    }

    fn set_bits(&mut self, inst: Inst, family: sizes::Sizes, [narrow, wide, fixed]: [Opcode; 3]) {
        let [result, left, right] = self.operands(inst);
        let ty = self.ty(result);
        let variable = |value, other| self.single_bit(other).map(|bit| (value, bit));
        if let Some((value, bit)) = variable(left, right).or_else(|| variable(right, left)) {
            self.define(by_width(ty, narrow, wide), result, &[VReg::into(value), bit.into()]);
        } else if let Some(bit) =
            self.constant(right).filter(|it| it.count_ones() == 1 && self.immediate(right).is_none())
        {
            self.define(fixed, result, &[left.into(), Operand::Imm(bit.trailing_zeros().into())]);
        } else {
            self.binary(family.word(ty), result, left, right);
        }
    }

    /// The operations that also tell whether they overflowed.
    pub(super) fn checked(&mut self, inst: Inst) {
        let [result, overflowed, left, right] = self.operands(inst);
        let ty = self.ty(result);
        let (opcode, condition) = match self.function[inst].opcode() {
            op::SADD_OVERFLOW => (sizes::ADD.exact(ty), Condition::Overflow),
            op::UADD_OVERFLOW => (sizes::ADD.exact(ty), Condition::Below),
            op::SSUB_OVERFLOW => (sizes::SUB.exact(ty), Condition::Overflow),
            op::USUB_OVERFLOW => (sizes::SUB.exact(ty), Condition::Below),
            _ if ty == Type::I16 => (IMUL_R16_R16, Condition::Overflow),
            _ => (by_width(ty, IMUL_R32_R32, IMUL_R64_R64), Condition::Overflow),
        };
        self.binary(opcode, result, left, right);
        self.read_flag(overflowed, condition);
    }

    pub(super) fn read_flag(&mut self, result: VReg, condition: Condition) {
        if self.is_read(result) {
            self.define(SETCC_R8, result, &[condition.into()]);
        }
    }

    pub(super) fn chain(&mut self, inst: Inst) {
        let count = self.function.operands(inst).len() / 3;
        let adds = self.function[inst].opcode() == op::ADD_CHAIN;
        let (first, later) = if adds { (ADD_R64_R64, ADC_R64_R64) } else { (SUB_R64_R64, SBB_R64_R64) };
        for word in 0..count {
            let [result, left, right] = self.chain_link(inst, word);
            self.binary(if word == 0 { first } else { later }, result, left, right);
        }
    }

    pub(super) fn absolute(&mut self, inst: Inst) {
        let [result, value] = self.operands(inst);
        let ty = self.ty(result);
        let negated = self.value(sizes::NEG.word(ty), ty, &[value.into()]);
        self.conditional_move(result, Condition::Sign, value, negated);
    }
}
