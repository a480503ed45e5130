//! Reductions. They arrive as the steps that combine one half of the lanes with the other, down to the first lane,
//! whether `expand-reductions` has made those or the source has spelled them out.

use llc_isel::intrinsic::Arguments;
use llc_machine_ir::{Opcode, VReg, op};

use super::full;
use super::intrinsics::Operation;
use crate::opcodes::family::*;
use crate::opcodes::{Family, Shape, TABLE};
use crate::select::Select;

/// The instruction that combines all lanes of a vector of this shape into the first, with `opcode`.
pub(super) fn across(opcode: Opcode, shape: Shape, vector: VReg) -> Option<Operation> {
    let families: &[Family] = match opcode {
        op::ADD => &[ADDV, ADDP_REDUCE, ADDP],
        op::SMAX => &[SMAXV, SMAXP],
        op::SMIN => &[SMINV, SMINP],
        op::UMAX => &[UMAXV, UMAXP],
        op::UMIN => &[UMINV, UMINP],
        op::FADD => &[FADDP_REDUCE],
        op::FMAXNUM => &[FMAXNMV, FMAXNMP_REDUCE],
        op::FMINNUM => &[FMINNMV, FMINNMP_REDUCE],
        op::FMAXIMUM => &[FMAXV, FMAXP_REDUCE],
        op::FMINIMUM => &[FMINV, FMINP_REDUCE],
        _ => return None,
    };
    // Only `2s` is left to a pairwise instruction, which takes the vector twice.
    let opcode = families.iter().find_map(|family| family.of(shape))?;
    let arguments = Arguments::from_elem(vector, TABLE[opcode.target_index()?].operands.len() - 1);
    Some(Operation { opcode, arguments })
}

impl Select<'_, '_> {
    /// A register whose first lane is `scalar`, if that is extracted from the last step of a reduction.
    pub(super) fn reduce(&mut self, scalar: VReg) -> Option<VReg> {
        self.reduction(scalar).map(|reduction| self.operate(reduction))
    }

    pub(super) fn is_reduced(&self, scalar: VReg) -> bool {
        self.reduction(scalar).is_some()
    }

    fn reduction(&self, scalar: VReg) -> Option<Operation> {
        let [mut vector, _] = self.inputs(scalar, op::EXTRACT_ELEMENT).filter(|it| self.constant(it[1]) == Some(0))?;
        let ((opcode, _), bits) = (self.sole_def(vector)?, self.ty(scalar).bits());
        let (mut lanes, mut longest) = (1, None);
        while let Some(earlier) = self.before_step(vector, opcode, lanes) {
            (vector, lanes) = (earlier, 2 * lanes);
            longest = Shape::of_lanes(lanes.into(), bits).and_then(|shape| across(opcode, shape, vector)).or(longest);
        }
        let is_whole_sum = opcode == op::ADD && u32::from(lanes) * bits == 128;
        is_whole_sum.then(|| self.long_sum(vector)).flatten().or(longest)
    }

    /// The vector whose first `lanes` lanes are combined with the next as many to make `value`.
    fn before_step(&self, value: VReg, opcode: Opcode, lanes: u8) -> Option<VReg> {
        let (_, step) =
            self.def(value).filter(|def| def.0 == opcode && (op::ADD..=op::FMAXIMUMNUM).contains(&opcode))?;
        let [_, left, right] = self.operands(step);
        let is_step = |&(vector, moved): &(VReg, VReg)| {
            let Some((op::SHUFFLE, shuffle)) = self.def(moved) else { return false };
            let (inputs, mask) = self.shuffle_of(shuffle);
            inputs[0] == vector && 2 * lanes <= mask.lanes() && (0..lanes).all(|lane| mask.at(lane) == lanes + lane)
        };
        [(left, right), (right, left)].into_iter().find(is_step).map(|(vector, _)| vector)
    }

    /// For the sum of both extended halves of one register.
    fn long_sum(&self, value: VReg) -> Option<Operation> {
        let [low, high] = self.inputs(value, op::ADD)?.map(|term| self.extended_half(term));
        let (low, high) = (low?, high?);
        let is_one_register = low.vectors == high.vectors && low.half != high.half && low.is_signed == high.is_signed;
        is_one_register
            .then(|| Operation::new(full(if low.is_signed { SADDLV } else { UADDLV }, low.bits), &low.vectors))
    }
}
