//! The instructions that make lanes half as wide. Each fills the lower half of a register, and has a second form that
//! fills the upper half and keeps the lower.

use llc_isel::bits::low_mask;
use llc_isel::legalize::signed_bits;
use llc_machine_ir::{Hints, Inst, Opcode, Type, VReg, op};

use super::intrinsics::Operation;
use super::lower_half;
use crate::opcodes::family::*;
use crate::opcodes::{Family, Shape};
use crate::select::Select;

const UPPER_FORMS: [(Family, Family); 18] = [
    (XTN, XTN2),
    (SQXTN, SQXTN2),
    (UQXTN, UQXTN2),
    (SQXTUN, SQXTUN2),
    (SHRN_IMM, SHRN2_IMM),
    (RSHRN_IMM, RSHRN2_IMM),
    (SQSHRN_IMM, SQSHRN2_IMM),
    (UQSHRN_IMM, UQSHRN2_IMM),
    (SQSHRUN_IMM, SQSHRUN2_IMM),
    (SQRSHRN_IMM, SQRSHRN2_IMM),
    (UQRSHRN_IMM, UQRSHRN2_IMM),
    (SQRSHRUN_IMM, SQRSHRUN2_IMM),
    (ADDHN, ADDHN2),
    (SUBHN, SUBHN2),
    (RADDHN, RADDHN2),
    (RSUBHN, RSUBHN2),
    (FCVTN, FCVTN2),
    (FCVTXN, FCVTXN2),
];

/// The form of a narrowing that puts its result above the lower half of `low`.
fn above(low: VReg, narrowing: Operation) -> Option<Operation> {
    let doubled = |shape| match shape {
        Shape::V8B => Shape::V16B,
        Shape::V4H => Shape::V8H,
        Shape::V2S => Shape::V4S,
        _ => Shape::Q,
    };
    narrowing.in_form(&UPPER_FORMS, doubled, low)
}

impl Select<'_, '_> {
    pub(super) fn pack(&mut self, pack: Inst) -> VReg {
        let ([result, inputs @ ..], opcode) = (self.operands::<3>(pack), self.function[pack].opcode());
        let bits = self.ty(result).element_bits();
        if self.function[pack].hints.contains(Hints::LOWER_HALF) {
            let only = self.narrowing(opcode, inputs[0], 2);
            return self.operate(only);
        }
        let [low, high] = inputs.map(|input| self.narrowing(opcode, input, 1));
        let upper_halves = |narrowing: &Operation| {
            narrowing.opcode == lower_half(SHRN_IMM, bits) && self.constant(narrowing.arguments[1]) == Some(bits.into())
        };
        let sources = [low.arguments[0], high.arguments[0]];
        if [&low, &high].iter().all(|narrowing| narrowing.opcode == lower_half(XTN, bits)) {
            self.lanewise(UZP1, bits, &sources)
        } else if upper_halves(&low) && upper_halves(&high) {
            self.lanewise(UZP2, bits, &sources)
        } else {
            let low = self.operate(low);
            self.operate(above(low, high).expect("every narrowing has an upper form"))
        }
    }

    /// Joins the lower halves of two vectors, if the second comes from an instruction that can write it in place.
    pub(super) fn narrow_above(&mut self, low: VReg, high: VReg) -> Option<VReg> {
        let high = self.sole_inputs(high, op::BITCAST).map_or(high, |[same]| same);
        let (opcode, def) = self.sole_def(high)?;
        let narrowing = match opcode {
            op::INTRINSIC => self.sole_intrinsic(high)?,
            op::PACK | op::PACK_SIGNED | op::PACK_UNSIGNED => self.narrowing(opcode, self.function.vreg(def, 1), 2),
            op::CONVERT_LOW if self.ty(high).element() == Type::F32 => {
                Operation::new(lower_half(FCVTN, 32), &[self.function.vreg(def, 1)])
            }
            _ => return None,
        };
        Some(self.operate(above(low, narrowing)?))
    }

    /// The instruction that packs `value` into a lower half. It takes over the instruction that computes the value if
    /// that has no more than the pack's own `uses`.
    fn narrowing(&mut self, pack: Opcode, value: VReg, uses: u32) -> Operation {
        let bits = self.ty(value).element_bits() / 2;
        let pack = if pack == op::PACK_SIGNED && signed_bits(self.function, value) <= bits { op::PACK } else { pack };
        let operation = |family, arguments: &[VReg]| Operation::new(lower_half(family, bits), arguments);
        let with_constant = |opcode| {
            let [source, constant] = self.inputs(value, opcode).filter(|_| self.use_count(value) <= uses)?;
            Some((source, constant, self.constant(constant)?))
        };
        let shifted = |shift| with_constant(shift).filter(|&(_, _, amount)| (1..=bits.into()).contains(&amount));
        if pack != op::PACK {
            let [plain, shifting] = if pack == op::PACK_SIGNED { [SQXTN, SQSHRN_IMM] } else { [SQXTUN, SQSHRUN_IMM] };
            return match shifted(op::ASHR_UNIFORM) {
                Some((source, amount, _)) => operation(shifting, &[source, amount]),
                None => operation(plain, &[value]),
            };
        }
        if let Some((source, ..)) = with_constant(op::UMIN).filter(|&(_, _, most)| most as u64 == low_mask(bits)) {
            return operation(UQXTN, &[source]);
        }
        let Some((source, amount, count)) = shifted(op::LSHR_UNIFORM).or_else(|| shifted(op::ASHR_UNIFORM)) else {
            return operation(XTN, &[value]);
        };
        if let Some((term, _)) = self.sole_with_constant(source, op::ADD).filter(|sum| sum.1 == 1 << (count - 1)) {
            return operation(RSHRN_IMM, &[term, amount]);
        }
        let upper_half_of = |(opcode, family)| {
            let terms: [VReg; 2] = self.sole_inputs(source, opcode).filter(|_| count == bits.into())?;
            // A sum that does a multiplication or an extension for free is better left whole.
            let folds = |&term: &VReg| matches!(self.def(term), Some((op::MUL | op::ZEXT_PART | op::SEXT_PART, _)));
            (!terms.iter().any(folds)).then(|| operation(family, &terms))
        };
        let sums = [(op::ADD, ADDHN), (op::SUB, SUBHN)];
        sums.into_iter().find_map(upper_half_of).unwrap_or_else(|| operation(SHRN_IMM, &[source, amount]))
    }
}
