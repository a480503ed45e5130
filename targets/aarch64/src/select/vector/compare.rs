//! Masks: the compares that make them, and the logic that combines and applies them.

use llc_ir::FloatPredicate;
use llc_isel::legalize::signed_bits;
use llc_machine_ir::{Inst, Type, VReg, op};

use crate::opcodes::*;
use crate::select::Select;

/// A compare of two registers, of the first with zero, and of zero with the second.
type Compare = (Family, Option<[Family; 2]>);

const EQUAL: Compare = (family::CMEQ, Some([family::CMEQ_ZERO; 2]));
const GREATER: Compare = (family::CMGT, Some([family::CMGT_ZERO, family::CMLT_ZERO]));
const NOT_LESS: Compare = (family::CMGE, Some([family::CMGE_ZERO, family::CMLE_ZERO]));
const ABOVE: Compare = (family::CMHI, None);
const NOT_BELOW: Compare = (family::CMHS, None);
const FLOAT_EQUAL: Compare = (family::FCMEQ, Some([family::FCMEQ_ZERO; 2]));
const FLOAT_GREATER: Compare = (family::FCMGT, Some([family::FCMGT_ZERO, family::FCMLT_ZERO]));
const FLOAT_NOT_LESS: Compare = (family::FCMGE, Some([family::FCMGE_ZERO, family::FCMLE_ZERO]));

impl Select<'_, '_> {
    fn mask_of(&mut self, (family, with_zero): Compare, left: VReg, right: VReg) -> VReg {
        let bits = self.ty(left).element_bits();
        match (with_zero, self.constant(left), self.constant(right)) {
            (Some([family, _]), _, Some(0)) => self.lanewise(family, bits, &[left]),
            (Some([_, family]), Some(0), _) => self.lanewise(family, bits, &[right]),
            _ => self.lanewise(family, bits, &[left, right]),
        }
    }

    pub(super) fn compare_lanes(&mut self, inst: Inst) -> VReg {
        let [result, left, right] = self.operands(inst);
        match self.function[inst].opcode() {
            op::MASK_UGT => self.mask_of(ABOVE, left, right),
            op::MASK_SGT if self.constant(right) == Some(-1) => {
                self.lanewise(family::CMGE_ZERO, self.ty(result).element_bits(), &[left])
            }
            op::MASK_SGT => self.mask_of(GREATER, left, right),
            _ => match self.inputs(left, op::UMIN) {
                Some([least, other]) if self.is_same(least, right) => self.mask_of(NOT_BELOW, other, least),
                Some([other, least]) if self.is_same(least, right) => self.mask_of(NOT_BELOW, other, least),
                _ => self.mask_of(EQUAL, left, right),
            },
        }
    }

    /// The complement of an integer compare that has no other use, if that is one instruction.
    fn opposite_mask(&mut self, mask: VReg) -> Option<VReg> {
        let (opcode @ (op::MASK_EQ | op::MASK_SGT | op::MASK_UGT), compare) = self.sole_def(mask)? else { return None };
        let [_, left, right] = self.operands(compare);
        match opcode {
            op::MASK_SGT => Some(self.mask_of(NOT_LESS, right, left)),
            op::MASK_UGT => Some(self.mask_of(NOT_BELOW, right, left)),
            _ => {
                let tested = (self.constant(right) == Some(0)).then(|| self.sole_inputs(left, op::AND))?;
                Some(self.lanewise(family::CMTST, self.ty(mask).element_bits(), &tested.unwrap_or([left; 2])))
            }
        }
    }

    pub(super) fn compare_float_lanes(&mut self, inst: Inst) -> VReg {
        let [_, left, right] = self.operands(inst);
        self.float_mask(self.function.float_predicate(inst), left, right)
    }

    /// Every instruction is false for a NaN.
    fn float_mask(&mut self, predicate: FloatPredicate, left: VReg, right: VReg) -> VReg {
        use FloatPredicate::*;
        match predicate {
            False => self.new_constant(super::BYTES, 0),
            Oeq => self.mask_of(FLOAT_EQUAL, left, right),
            Ogt => self.mask_of(FLOAT_GREATER, left, right),
            Oge => self.mask_of(FLOAT_NOT_LESS, left, right),
            Olt | Ole => self.float_mask(predicate.swapped(), right, left),
            Ord if left == right || self.constant(right) == Some(0) => self.mask_of(FLOAT_EQUAL, left, left),
            One | Ord => {
                let rest = if predicate == One { Ogt } else { Oge };
                let masks = [Olt, rest].map(|part| self.float_mask(part, left, right));
                self.simd(ORR_16B, &masks, &[])
            }
            _ => {
                let opposite = self.float_mask(predicate.inverse(), left, right);
                self.simd(MVN_16B, &[opposite], &[])
            }
        }
    }

    pub(super) fn vector_logic(&mut self, inst: Inst) -> VReg {
        let ([_, left, right], opcode) = (self.operands(inst), self.function[inst].opcode());
        if opcode == op::XOR && self.constant(right) == Some(-1) {
            return self.opposite_mask(left).unwrap_or_else(|| self.simd(MVN_16B, &[left], &[]));
        }
        if opcode == op::OR
            && let Some(operands) = self.blended(left, right).or_else(|| self.blended(right, left))
        {
            return self.blend(operands);
        }
        if opcode == op::OR && self.joins_fields(inst) {
            return self.vector_sum(op::ADD, left, right);
        }
        let [plain, inverting] = match opcode {
            op::AND => [AND_16B, BIC_16B],
            op::OR => [ORR_16B, ORN_16B],
            _ => return self.simd(EOR_16B, &[left, right], &[]),
        };
        let with_complement = |(kept, other)| Some([kept, self.sole_complement(self.holder(other))?]);
        let operands = [(left, right), (right, left)].into_iter().find_map(with_complement);
        match operands.filter(|&[_, inverted]| self.ty(inverted).is_vector()) {
            Some(operands) => self.simd(inverting, &operands, &[]),
            None => self.simd(plain, &[left, right], &[]),
        }
    }

    /// The mask and the values of `mask & if_true | !mask & if_false`.
    fn blended(&self, kept: VReg, others: VReg) -> Option<[VReg; 3]> {
        let orders = |[one, other]: [VReg; 2]| [[one, other], [other, one]];
        let (kept, others) = (orders(self.sole_inputs(kept, op::AND)?), orders(self.sole_inputs(others, op::AND)?));
        others.into_iter().find_map(|[inverted, if_false]| {
            let [mask, _] = self.inputs(inverted, op::XOR).filter(|&[_, ones]| self.constant(ones) == Some(-1))?;
            kept.into_iter().find(|pair| pair[0] == mask).map(|[_, if_true]| [mask, if_true, if_false])
        })
    }

    /// Whether an `OR` is a sum, which has more forms. One of two shifts in opposite directions is, as in a rotation.
    fn joins_fields(&self, or: Inst) -> bool {
        let [result, left, right] = self.operands(or);
        let width = |raised, lowered| {
            Some(self.shifted_by(raised, op::SHL_UNIFORM)?.1 + self.shifted_by(lowered, op::LSHR_UNIFORM)?.1)
        };
        self.adds(or) || width(left, right).or(width(right, left)) >= Some(self.ty(result).element_bits().into())
    }

    /// Each form overwrites another of the operands. One that is read elsewhere would have to be copied.
    pub(super) fn blend(&mut self, [mask, if_true, if_false]: [VReg; 3]) -> VReg {
        let is_spare = |value| self.use_count(value) == 1 && !self.is_leaf(value);
        let is_carried = |value| self.function.def(value).is_some_and(|def| self.function[def].opcode() == op::PHI);
        if is_carried(if_false) || !is_spare(mask) && is_spare(if_false) {
            self.simd(BIT_16B, &[if_false, if_true, mask], &[])
        } else if is_carried(if_true) || !is_spare(mask) && is_spare(if_true) {
            self.simd(BIF_16B, &[if_true, if_false, mask], &[])
        } else {
            self.simd(BSL_16B, &[mask, if_true, if_false], &[])
        }
    }

    /// Each lane keeps only the bit of its number, and the lanes are added up.
    pub(super) fn sign_bits(&mut self, mut vector: VReg) -> VReg {
        let bits = self.ty(vector).element_bits();
        if signed_bits(self.function, vector) > 1 {
            vector = self.lanewise(family::CMLT_ZERO, bits, &[vector]);
        }
        let size = bits as usize / 8;
        let weights: [u8; 16] = std::array::from_fn(|byte| u8::from(byte % size == 0) << (byte / size % 8));
        let weights = self.new_vector(&weights);
        let mut weighted = self.simd(AND_16B, &[vector, weights], &[]);
        if bits == 8 {
            let upper = self.simd(EXT_16B, &[weighted, weighted], &[8]);
            weighted = self.simd(ZIP1_16B, &[weighted, upper], &[]);
        }
        let sum = self.simd([ADDV_8H, ADDV_8H, ADDV_4S, ADDP_REDUCE_2D][size.ilog2() as usize], &[weighted], &[]);
        self.value(FMOV_TO_GENERAL_S, Type::I32, &[sum.into()])
    }
}
