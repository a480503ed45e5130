//! Truncations of what was only computed in wide lanes because the source language promotes its operands.
//!
//! The wide computation has been legalized by the time that its truncation is met. So these rules read the instructions
//! that it replaced, and the selector drops the pieces that nothing needs any more.

use llc_machine_ir::{Opcode, Type, VReg, op};

use super::is_uniform;
use crate::bits::{low_mask, sign_extend};
use crate::legalize::Legalizer;

impl Legalizer<'_> {
    /// The first `N` inputs of a value's instruction as it was before legalization, if it had this opcode.
    fn origin<const N: usize>(&self, opcode: Opcode, value: VReg) -> Option<[VReg; N]> {
        let inst = self.origins.get(&value).copied().or(self.function.def(value))?;
        (self.function[inst].opcode() == opcode)
            .then(|| std::array::from_fn(|index| self.function.vreg(inst, index + 1)))
    }

    /// The same for the left input, if the right one is this constant.
    fn origin_with(&self, opcode: Opcode, value: VReg, constant: i64) -> Option<VReg> {
        self.origin(opcode, value).and_then(|[left, right]| self.is(right, constant).then_some(left))
    }

    /// `value` truncated to `ty`, if that is one operation on lanes of `ty`.
    pub(super) fn compute_narrow(&mut self, ty: Type, value: VReg) -> Option<VReg> {
        let piece = self.plain_piece_type(ty)?;
        let (opcode, extension, operands) =
            self.high_product_in(ty, value).or_else(|| self.average_in(value)).or_else(|| {
                let operands = self.origin(op::USUB_SAT, value)?;
                Some((op::USUB_SAT, op::ZEXT, operands))
            })?;
        let [left, right] = operands.map(|operand| self.unextended(extension, ty, operand));
        if !self.supports(opcode, piece) {
            return None;
        }
        let (left, right) = match (left?, right) {
            (left, None) if opcode == op::USUB_SAT => (left, self.saturated_splat(ty, operands[1])?),
            (left, right) => (left, right?),
        };
        Some(self.binary(opcode, left, right))
    }

    fn high_product_in(&self, ty: Type, value: VReg) -> Option<(Opcode, Opcode, [VReg; 2])> {
        let bits = ty.element_bits().into();
        let product = self.origin_with(op::LSHR, value, bits).or(self.origin_with(op::ASHR, value, bits))?;
        let factors: [VReg; 2] = self.origin(op::MUL, product)?;
        let is_signed = self.origin::<1>(op::SEXT, factors[0]).is_some();
        Some(if is_signed { (op::SMUL_HIGH, op::SEXT, factors) } else { (op::UMUL_HIGH, op::ZEXT, factors) })
    }

    /// `(left + right + 1) >> 1`, with the sum in any order.
    fn average_in(&self, value: VReg) -> Option<(Opcode, Opcode, [VReg; 2])> {
        let sum = self.origin_with(op::LSHR, value, 1)?;
        let terms = match self.origin_with(op::ADD, sum, 1) {
            Some(inner) => self.origin(op::ADD, inner)?,
            None => {
                let [left, right] = self.origin(op::ADD, sum)?;
                let without_one = |(one, other)| Some([self.origin_with(op::ADD, one, 1)?, other]);
                [(left, right), (right, left)].into_iter().find_map(without_one)?
            }
        };
        Some((op::UAVERAGE, op::ZEXT, terms))
    }

    /// The vector of type `ty` that `value` is an extension of.
    fn unextended(&mut self, extension: Opcode, ty: Type, value: VReg) -> Option<VReg> {
        let bits = ty.element_bits();
        if let Some(constant) = self.function.constant(value) {
            let kept =
                if extension == op::SEXT { sign_extend(constant, bits) } else { constant & low_mask(bits) as i64 };
            return (kept == constant).then(|| self.constant(ty, constant));
        }
        let [source] = self.origin(extension, value).filter(|&[source]| self.ty(source).element_bits() <= bits)?;
        Some(self.convert(extension, ty, source))
    }

    /// A vector whose lanes are all equal, with each made to fit `ty` as an unsigned number.
    fn saturated_splat(&mut self, ty: Type, value: VReg) -> Option<VReg> {
        let pieces = self.parts(value);
        if !pieces.iter().all(|&piece| is_uniform(self.function, piece)) {
            return None;
        }
        let lanes: Vec<VReg> = pieces.iter().map(|&piece| self.splat_source(piece)).collect();
        let lane = super::lanes::the_only(lanes.into_iter())?;
        let lane = self.with_constant(op::UMIN, lane, low_mask(ty.element_bits()) as i64);
        let lane = self.convert(op::TRUNC, ty.element(), lane);
        Some(self.join_lanes(ty, &vec![lane; ty.lanes() as usize]))
    }

    /// What `value` is clamped from, if that is to exactly this range.
    pub(super) fn unclamped(&self, value: VReg, least: i64, greatest: i64) -> Option<VReg> {
        let unsigned = || self.origin_with(op::UMIN, value, greatest).filter(|_| least == 0);
        match self.origin_with(op::SMIN, value, greatest).or_else(unsigned) {
            Some(raised) => self.origin_with(op::SMAX, raised, least),
            None => self.origin_with(op::SMIN, self.origin_with(op::SMAX, value, least)?, greatest),
        }
    }
}
