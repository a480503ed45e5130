//! Operations that work lane by lane.

use llc_ir::FloatPredicate;
use llc_isel::Builder;
use llc_isel::legalize::{is_uniform, signed_bits, unsigned_bits};
use llc_machine_ir::{Inst, Opcode, Type, VReg, op};
use smallvec::SmallVec;

use super::code::Code;
use super::mask::{ANY, Mask, ZERO, selector};
use super::table::{instruction, shift_by_immediate};
use crate::features::{AVX, AVX2, SSE41};
use crate::opcodes::*;
use crate::registers::XMM;
use crate::select::float::ROUNDING;

/// A left shift of `i32` lanes is a product with powers of two, which are made as floats.
pub fn shift_left(builder: &mut Builder, inst: Inst) -> Option<VReg> {
    let ty = builder.ty(builder.function.vreg(inst, 0));
    if ty != Type::vector(Type::I32, 4) {
        return None;
    }
    let [_, value, amounts] = builder.function.vregs_of(inst);
    if builder.function.leaf(amounts).is_some() || is_uniform(builder.function, amounts) {
        return None;
    }
    let exponents = builder.shl(amounts, f32::MANTISSA_DIGITS - 1);
    let powers = builder.with_constant(op::ADD, exponents, 1f32.to_bits().into());
    let powers = builder.bitcast(ty.with_element(Type::F32), powers);
    let factors = super::intrinsics::machine_value(builder, CVTTPS2DQ_X_X, ty, &[powers]);
    Some(builder.binary(op::MUL, value, factors))
}

impl Code<'_, '_> {
    pub(super) fn compute(&mut self, inst: Inst) -> Option<VReg> {
        let function = &*self.selector.function;
        let inputs: SmallVec<[VReg; 3]> = function.virtual_reads(inst).collect();
        let (opcode, ty) = (function[inst].opcode(), function.ty(inputs[0]));
        let direct = instruction(function.options.features, opcode, ty);
        Some(match (opcode, &inputs[..]) {
            (op::AND | op::OR | op::XOR, &[left, right]) => self.bitwise(opcode, left, right),
            (op::FNEG | op::FABS, &[value]) => {
                let sign = 1 << (ty.element_bits() - 1);
                let (opcode, bits) = if opcode == op::FNEG { (XORPS_X_X, sign) } else { (ANDPS_X_X, !sign) };
                let bits = self.splat(ty.element(), bits);
                self.binary(opcode, value, bits)
            }
            (op::ADD, &[left, right] | &[right, left]) if self.mask_behind(right).is_some() => {
                self.binary(instruction(function.options.features, op::SUB, ty)?, left, self.mask_behind(right)?)
            }
            (op::MUL, &[left, right]) if ty.element() == Type::I32 => self.multiply_words([left, right]),
            (op::MUL, &[left, right]) if ty.element() == Type::I64 => self.multiply_quads([left, right]),
            (op::SMUL_HIGH | op::UMUL_HIGH, &[left, right]) if direct.is_none() => {
                self.high_product(opcode == op::SMUL_HIGH, [left, right])
            }
            (op::MASK_EQ | op::MASK_SGT, &[left, right]) if direct.is_none() => {
                self.compare_quads(opcode, [left, right])
            }
            (op::SHL_UNIFORM | op::LSHR_UNIFORM | op::ASHR_UNIFORM, &[value, amount]) => {
                self.shift(direct?, value, amount)
            }
            (op::FCMP_MASK, &[left, right]) => {
                self.compare_floats(direct?, function.float_predicate(inst), [left, right])
            }
            (op::BLEND, &[mask, if_true, if_false]) => {
                self.float_extreme(mask, [if_true, if_false]).unwrap_or_else(|| self.blend(mask, if_true, if_false))
            }
            (op::FMA, &[left, right, addend]) => self.fuse([left, right], addend),
            (op::SIGN_BITS, _) => self.typed(direct?, Type::I32, &inputs, None),
            _ => self.typed(direct?, ty, &inputs, ROUNDING.iter().find(|row| row.0 == opcode).map(|row| row.1 as u8)),
        })
    }

    fn bitwise(&mut self, opcode: Opcode, left: VReg, right: VReg) -> VReg {
        let is_float = |value| {
            let holder = self.holder(value);
            let is_computed = self.selector.def(holder).is_some_and(|(opcode, _)| opcode == op::FCMP_MASK);
            is_computed || self.selector.ty(holder).is_vector() && self.selector.ty(holder).element().is_float()
        };
        self.is_float = is_float(left) || is_float(right) || self.is_wide && !self.has(AVX2);
        let complement = |value| self.selector.inputs(value, op::XOR).filter(|&[_, ones]| self.is(ones, -1));
        match (opcode, complement(left), complement(right)) {
            (op::AND, Some([inner, _]), _) => self.binary(PANDN_X_X, inner, right),
            (op::AND, _, Some([inner, _])) => self.binary(PANDN_X_X, inner, left),
            (op::AND, ..) => self.binary(PAND_X_X, left, right),
            _ => self.binary(if opcode == op::OR { POR_X_X } else { PXOR_X_X }, left, right),
        }
    }

    /// For lanes that are 0 or 1, the mask that they were made from, which is their negation.
    fn mask_behind(&self, value: VReg) -> Option<VReg> {
        let [mask, amount] = self.selector.inputs(value, op::LSHR_UNIFORM)?;
        let is_top_bit = self.is(amount, (self.selector.ty(mask).element_bits() - 1).into());
        (is_top_bit && signed_bits(self.selector.function, mask) == 1).then_some(mask)
    }

    fn shift(&mut self, opcode: Opcode, value: VReg, amount: VReg) -> VReg {
        match self.selector.unsigned_constant(amount) {
            Some(amount) => self.with_immediate(shift_by_immediate(opcode), &[value], amount.min(64) as u8),
            None => {
                let amount = self.narrow().shift_count(amount);
                self.binary(opcode, value, amount)
            }
        }
    }

    /// An `i32` as the low 64 bits of a register. One that comes from a lane need not leave the vector registers.
    fn shift_count(&mut self, amount: VReg) -> VReg {
        let Some([vector, index]) = self.selector.inputs(amount, op::EXTRACT_ELEMENT) else {
            return self.unary(MOVD_X_R32, amount);
        };
        let lane = self.selector.constant(index).expect("the index is legal") as u8;
        self.permute(vector, &[lane, ZERO, ANY, ANY].into_iter().collect())
    }

    /// Lanes of 32 bits. Those that hold 16-bit numbers have faster instructions than even `pmulld`.
    fn multiply_words(&mut self, factors @ [left, right]: [VReg; 2]) -> VReg {
        let unsigned = factors.map(|factor| unsigned_bits(self.selector.function, factor));
        let are_short = factors.iter().all(|&factor| signed_bits(self.selector.function, factor) <= 16);
        if are_short && unsigned.iter().any(|&bits| bits < 16) {
            return self.binary(PMADDWD_X_X, left, right);
        }
        if are_short {
            let constant = self.selector.constant(right);
            let mut low = self.splat(Type::I32, constant.unwrap_or(-1) & 0xffff);
            if constant.is_none() {
                low = self.binary(PAND_X_X, right, low);
            }
            return self.binary(PMADDWD_X_X, left, low);
        }
        if self.has(SSE41) {
            return self.binary(PMULLD_X_X, left, right);
        }
        if unsigned.iter().all(|&bits| bits <= 16) {
            let [low, high] = [PMULLW_X_X, PMULHUW_X_X].map(|opcode| self.binary(opcode, left, right));
            let high = self.with_immediate(PSLLD_X_I, &[high], 16);
            return self.binary(POR_X_X, low, high);
        }
        self.half_of_products(PMULUDQ_X_X, factors, 0)
    }

    /// The lower (0) or upper (1) half of the full product of each lane of 32 bits.
    fn half_of_products(&mut self, multiply: Opcode, factors: [VReg; 2], half: u8) -> VReg {
        let odd = factors.map(|factor| match self.selector.constant(factor) {
            Some(_) => factor,
            None => self.with_immediate(PSHUFD_X_X_I, &[factor], selector(&[1, 1, 3, 3])),
        });
        let products = [factors, odd].map(|factors| self.operation(multiply, &factors));
        self.shuffle(products, &Mask::new(4, |lane| lane % 2 * 4 + lane / 2 * 2 + half))
    }

    /// Reading a negative factor as unsigned adds the other factor to the upper half.
    fn high_product(&mut self, is_signed: bool, factors: [VReg; 2]) -> VReg {
        if is_signed && self.has(SSE41) {
            return self.half_of_products(PMULDQ_X_X, factors, 1);
        }
        let mut high = self.half_of_products(PMULUDQ_X_X, factors, 1);
        for (factor, other) in [(factors[0], factors[1]), (factors[1], factors[0])] {
            if is_signed && unsigned_bits(self.selector.function, factor) == 32 {
                let sign = self.with_immediate(PSRAD_X_I, &[factor], 31);
                let excess = self.binary(PAND_X_X, sign, other);
                high = self.binary(PSUBD_X_X, high, excess);
            }
        }
        high
    }

    /// Lanes of 64 bits, from the products of their halves.
    fn multiply_quads(&mut self, factors @ [left, right]: [VReg; 2]) -> VReg {
        if self.has(SSE41) && factors.iter().all(|&factor| signed_bits(self.selector.function, factor) <= 32) {
            return self.binary(PMULDQ_X_X, left, right);
        }
        let mut crossed = None;
        for (factor, other) in [(left, right), (right, left)] {
            if unsigned_bits(self.selector.function, factor) > 32 {
                let upper = match self.selector.constant(factor) {
                    Some(constant) => self.splat(Type::I64, constant >> 32),
                    None => self.with_immediate(PSRLQ_X_I, &[factor], 32),
                };
                let product = self.binary(PMULUDQ_X_X, upper, other);
                crossed = Some(crossed.map_or(product, |earlier| self.binary(PADDQ_X_X, earlier, product)));
            }
        }
        let low = self.binary(PMULUDQ_X_X, self.low_half(left), self.low_half(right));
        let Some(crossed) = crossed else { return low };
        let high = self.with_immediate(PSLLQ_X_I, &[crossed], 32);
        self.binary(PADDQ_X_X, low, high)
    }

    /// A value with the same lower half in each lane of 64 bits.
    fn low_half(&self, value: VReg) -> VReg {
        let masked = self.selector.inputs(value, op::AND).filter(|&[_, mask]| self.is(mask, u32::MAX.into()));
        masked.map_or(value, |[unmasked, _]| unmasked)
    }

    /// Lanes of 64 bits, by compares of their halves.
    fn compare_quads(&mut self, opcode: Opcode, [left, right]: [VReg; 2]) -> VReg {
        if opcode == op::MASK_EQ {
            let halves = self.binary(PCMPEQD_X_X, left, right);
            let exchanged = self.with_immediate(PSHUFD_X_X_I, &[halves], selector(&[1, 0, 3, 2]));
            return self.binary(PAND_X_X, halves, exchanged);
        }
        let upper = if self.is(left, 0) {
            self.with_immediate(PSRAD_X_I, &[right], 31)
        } else if self.is(right, -1) {
            self.binary(PCMPGTD_X_X, left, right)
        } else {
            // Between equal upper halves, the upper half of the difference is all ones exactly if it borrows.
            let (difference, are_equal) = (self.binary(PSUBQ_X_X, right, left), self.binary(PCMPEQD_X_X, left, right));
            let (by_lower, by_upper) =
                (self.binary(PAND_X_X, are_equal, difference), self.binary(PCMPGTD_X_X, left, right));
            self.binary(POR_X_X, by_lower, by_upper)
        };
        self.with_immediate(PSHUFD_X_X_I, &[upper], selector(&[1, 1, 3, 3]))
    }

    fn compare_floats(&mut self, opcode: Opcode, predicate: FloatPredicate, inputs @ [left, right]: [VReg; 2]) -> VReg {
        use FloatPredicate::*;
        const ENCODED: [FloatPredicate; 16] =
            [Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord, Ueq, Ult, Ule, False, One, Oge, Ogt, True];
        let number = ENCODED.iter().position(|&known| known == predicate).expect("all predicates are listed");
        let (combine, parts) = match predicate {
            _ if number < 8 || self.has(AVX) => return self.with_immediate(opcode, &inputs, number as u8),
            False | True => return self.splat(Type::I32, -i64::from(predicate == True)),
            Ueq => (ORPS_X_X, [Oeq, Uno]),
            One => (ANDPS_X_X, [Une, Ord]),
            _ => return self.compare_floats(opcode, predicate.swapped(), [right, left]),
        };
        let parts = parts.map(|predicate| self.compare_floats(opcode, predicate, inputs));
        self.operation(combine, &parts)
    }

    /// `minps` is exactly `left < right ? left : right`, for NaNs and zeros too.
    fn float_extreme(&mut self, mask: VReg, [one, other]: [VReg; 2]) -> Option<VReg> {
        let (_, compare) = self.selector.def(mask).filter(|&(opcode, _)| opcode == op::FCMP_MASK)?;
        let ([_, left, right], predicate) =
            (self.selector.operands(compare), self.selector.function.float_predicate(compare));
        let (predicate, chosen) = match predicate {
            FloatPredicate::Uge | FloatPredicate::Ule => (predicate.inverse(), [other, one]),
            _ => (predicate, [one, other]),
        };
        let chooses =
            |[one, other]: [VReg; 2]| self.selector.is_same(chosen[0], one) && self.selector.is_same(chosen[1], other);
        let predicate =
            if chooses([left, right]) { predicate } else { chooses([right, left]).then(|| predicate.swapped())? };
        let opcodes = match predicate {
            FloatPredicate::Olt => [MINPS_X_X, MINPD_X_X],
            FloatPredicate::Ogt => [MAXPS_X_X, MAXPD_X_X],
            _ => return None,
        };
        Some(self.operation(opcodes[usize::from(self.selector.ty(left).element() == Type::F64)], &chosen))
    }

    fn blend(&mut self, mask: VReg, if_true: VReg, if_false: VReg) -> VReg {
        let has_words = self.selector.ty(mask).element_bits() >= 32;
        if self.has(AVX) {
            let opcode = if has_words { VBLENDVPS_X_X_X_X } else { VPBLENDVB_X_X_X_X };
            return self.operation(opcode, &[if_false, if_true, mask]);
        }
        if !self.has(SSE41) {
            return self.select_bits(mask, if_true, if_false);
        }
        let inputs = [if_false, if_true].map(|input| self.selector.in_register(self.holder(input)));
        self.selector.copy(XMM[0], self.holder(mask));
        self.operation(if has_words { BLENDVPS_X_X } else { PBLENDVB_X_X }, &inputs)
    }

    /// The instruction overwrites the addend, or a factor if only that is needed no longer.
    fn fuse(&mut self, factors: [VReg; 2], addend: VReg) -> VReg {
        const FORMS: [[[Opcode; 2]; 2]; 4] = [
            [[VFMADD231PS_X_X_X, VFMADD231PD_X_X_X], [VFMADD213PS_X_X_X, VFMADD213PD_X_X_X]],
            [[VFMSUB231PS_X_X_X, VFMSUB231PD_X_X_X], [VFMSUB213PS_X_X_X, VFMSUB213PD_X_X_X]],
            [[VFNMADD231PS_X_X_X, VFNMADD231PD_X_X_X], [VFNMADD213PS_X_X_X, VFNMADD213PD_X_X_X]],
            [[VFNMSUB231PS_X_X_X, VFNMSUB231PD_X_X_X], [VFNMSUB213PS_X_X_X, VFNMSUB213PD_X_X_X]],
        ];
        let unsigned = |value| self.selector.inputs(value, op::FNEG).map_or((value, 0), |[inner]| (inner, 1));
        let [(left, left_sign), (right, right_sign), (addend, sign)] = [factors[0], factors[1], addend].map(unsigned);
        let is_spent = |value| !self.selector.is_leaf(value) && self.selector.use_count(value) == 1;
        let keeps_addend = !is_spent(addend) && (is_spent(left) || is_spent(right));
        let is_double = self.selector.ty(addend).element() == Type::F64;
        let opcode = FORMS[2 * (left_sign ^ right_sign) + sign][usize::from(keeps_addend)][usize::from(is_double)];
        self.operation(opcode, &if keeps_addend { [left, right, addend] } else { [addend, left, right] })
    }
}
