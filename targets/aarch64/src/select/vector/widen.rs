//! The instructions that read one half of a register and make lanes twice as wide.

use llc_isel::bits::{sign_extend, zero_extend};
use llc_isel::intrinsic::Arguments;
use llc_isel::legalize::{is_uniform, unsigned_bits};
use llc_isel::select::mask::ZERO;
use llc_machine_ir::{Inst, Opcode, Type, VReg, op};

use super::intrinsics::Operation;
use super::{full, lower_half};
use crate::opcodes::family::*;
use crate::opcodes::{
    Family, PMULL_1D, PMULL_8B, PMULL2_2D, PMULL2_16B, SQDMULL_2S, SQDMULL_4H, SQDMULL2_4S, SQDMULL2_8H,
};
use crate::select::Select;

/// For unsigned and signed lanes, and in each for the lower and the upper half.
pub(super) type Families = [[Family; 2]; 2];

pub(super) const ADD: Families = [[UADDL, UADDL2], [SADDL, SADDL2]];
pub(super) const SUBTRACT: Families = [[USUBL, USUBL2], [SSUBL, SSUBL2]];
pub(super) const DISTANCE: Families = [[UABDL, UABDL2], [SABDL, SABDL2]];
pub(super) const DISTANCE_ADD: Families = [[UABAL, UABAL2], [SABAL, SABAL2]];
pub(super) const MULTIPLY: Families = [[UMULL, UMULL2], [SMULL, SMULL2]];
pub(super) const MULTIPLY_ADD: Families = [[UMLAL, UMLAL2], [SMLAL, SMLAL2]];
pub(super) const MULTIPLY_SUBTRACT: Families = [[UMLSL, UMLSL2], [SMLSL, SMLSL2]];
const ADD_TO_WIDE: Families = [[UADDW, UADDW2], [SADDW, SADDW2]];
const SUBTRACT_FROM_WIDE: Families = [[USUBW, USUBW2], [SSUBW, SSUBW2]];
const EXTEND: Families = [[UXTL, UXTL2], [SXTL, SXTL2]];
const SHIFT: Families = [[USHLL_IMM, USHLL2_IMM], [SSHLL_IMM, SSHLL2_IMM]];

/// The narrow operands of an instruction.
pub(super) struct Long {
    pub vectors: Arguments,
    pub is_signed: bool,
    pub half: usize,
    /// Of a narrow lane.
    pub bits: u32,
}

impl Long {
    fn opcode(&self, families: Families) -> Opcode {
        for_half(families[usize::from(self.is_signed)], self.half, self.bits)
    }
}

/// The opcode that reads one half of a register with lanes of `bits`.
pub(super) fn for_half([lower, upper]: [Family; 2], half: usize, bits: u32) -> Opcode {
    if half == 0 { lower_half(lower, bits) } else { full(upper, bits) }
}

impl Select<'_, '_> {
    /// `first` is a wide operand that goes before the narrow ones.
    pub(super) fn long(&mut self, families: Families, first: Option<VReg>, mut long: Long) -> VReg {
        long.vectors.insert_many(0, first);
        self.simd(long.opcode(families), &long.vectors, &[])
    }

    /// Where one half of a vector lies before a shuffle moves it there.
    fn source_of_half(&self, vector: VReg, half: usize) -> (VReg, usize) {
        if let Some((op::SHUFFLE, shuffle)) = self.def(self.holder(vector)) {
            let (inputs, mask) = self.shuffle_of(shuffle);
            if let &[low, high] = &*mask.coarsest()
                && let pick @ ..ZERO = [low, high][half]
            {
                return (inputs[usize::from(pick / 2)], usize::from(pick % 2));
            }
        }
        (vector, half)
    }

    /// What a `ZEXT_PART` or `SEXT_PART` extends.
    fn extended_by(&self, extension: Inst) -> Long {
        let source = self.function.vreg(extension, 1);
        let (vector, half) = self.source_of_half(source, self.function.imm(extension, 2) as usize);
        let is_signed = self.function[extension].opcode() == op::SEXT_PART;
        Long { vectors: Arguments::from_elem(vector, 1), is_signed, half, bits: self.ty(source).element_bits() }
    }

    pub(super) fn extended_half(&self, value: VReg) -> Option<Long> {
        let (op::ZEXT_PART | op::SEXT_PART, extension) = self.def(value)? else { return None };
        Some(self.extended_by(extension))
    }

    /// Two operands that are extended alike from the same half of their registers. A product gains enough to take a
    /// number that fits as the second, or to move one operand to the other's half.
    pub(super) fn long_operands(&mut self, left: VReg, right: VReg, is_product: bool) -> Option<Long> {
        let mut long = self.extended_half(left)?;
        let is_small = |this: &Self, value| unsigned_bits(this.function, value) < long.bits;
        let (vector, half, is_signed) = match self.constant(right).filter(|_| is_product) {
            Some(number) => {
                let is_signed = number < 0 || long.is_signed;
                let kept =
                    if is_signed { sign_extend(number, long.bits) } else { zero_extend(number, long.bits) as i64 };
                let ty = Type::vector(Type::integer(long.bits), 128 / long.bits);
                ((kept == number).then(|| self.new_constant(ty, number))?, long.half, is_signed)
            }
            None => {
                let other = self.extended_half(right).filter(|other| is_product || other.half == long.half)?;
                let is_signed = if is_small(self, right) { long.is_signed } else { other.is_signed };
                (other.vectors[0], other.half, is_signed)
            }
        };
        // Lanes whose top bit is clear extend in both ways alike.
        if is_signed != long.is_signed && !is_small(self, left) {
            return None;
        }
        long.vectors.push(vector);
        if half != long.half {
            // One that repeats a lane is likely to be the same in every round of a loop.
            let moved = usize::from(!is_uniform(self.function, long.vectors[0]));
            let halves = [long.half, half];
            long.vectors[moved] = self.simd(full(DUP_LANE, 64), &[long.vectors[moved]], &[halves[moved] as i64]);
            long.half = halves[1 - moved];
        }
        Some(Long { is_signed, ..long })
    }

    /// The operands of a `uabd` or `sabd` of 64 bits whose only use is to be extended to `value`.
    fn extended_distance(&self, value: VReg) -> Option<Long> {
        let (op::ZEXT_PART, extension) = self.def(value)? else { return None };
        let source = self.function.vreg(extension, 1);
        let (Operation { opcode, arguments }, bits) = (self.sole_intrinsic(source)?, self.ty(source).element_bits());
        let sign = [UABD, SABD].into_iter().position(|family| opcode == lower_half(family, bits))?;
        let (vectors, half) = self.upper_halves(&arguments).map_or((arguments, 0), |vectors| (vectors, 1));
        Some(Long { vectors, is_signed: sign == 1, half, bits })
    }

    /// The registers whose upper halves some short vectors or doubles all are.
    fn upper_halves(&self, values: &[VReg]) -> Option<Arguments> {
        let source = |&value: &VReg| match self.ty(value) {
            Type::F64 => self.lane_with(value).map(|(vector, lane)| (vector, lane.into())),
            _ => Some(self.source_of_half(value, 0)),
        };
        values.iter().map(|value| source(value).filter(|&(_, half)| half == 1).map(|(vector, _)| vector)).collect()
    }

    /// The form of an intrinsic's long product that reads its factors where they are.
    pub(super) fn on_upper_halves(&self, opcode: Opcode, factors: &[VReg]) -> Option<Operation> {
        let opcode = match opcode {
            PMULL_8B => PMULL2_16B,
            PMULL_1D => PMULL2_2D,
            SQDMULL_4H => SQDMULL2_8H,
            SQDMULL_2S => SQDMULL2_4S,
            _ => return None,
        };
        Some(Operation { opcode, arguments: self.upper_halves(factors)? })
    }

    pub(super) fn extend_half(&mut self, extension: Inst) -> VReg {
        match self.extended_distance(self.function.vreg(extension, 0)) {
            Some(long) => self.long(DISTANCE, None, long),
            None => self.long(EXTEND, None, self.extended_by(extension)),
        }
    }

    pub(super) fn add_extended(&mut self, total: VReg, term: VReg, subtracts: bool) -> Option<VReg> {
        if let Some(long) = self.extended_distance(term).filter(|_| !subtracts && self.use_count(term) == 1) {
            return Some(self.long(DISTANCE_ADD, Some(total), long));
        }
        let long = self.extended_half(term)?;
        Some(self.long(if subtracts { SUBTRACT_FROM_WIDE } else { ADD_TO_WIDE }, Some(total), long))
    }

    pub(super) fn shift_extended(&mut self, value: VReg, amount: i64) -> Option<VReg> {
        let long = self.extended_half(value).filter(|long| amount <= long.bits.into())?;
        Some(if amount == long.bits.into() {
            self.simd(for_half([SHLL, SHLL2], long.half, long.bits), &long.vectors, &[])
        } else {
            self.simd(long.opcode(SHIFT), &long.vectors, &[amount])
        })
    }

    /// A `CONVERT_LOW` or `CONVERT_FP16`.
    pub(super) fn resize_floats(&mut self, to: Type, value: VReg) -> VReg {
        let bits = self.ty(value).element_bits();
        if to.element_bits() < bits {
            return self.simd(lower_half(FCVTN, bits / 2), &[value], &[]);
        }
        let (vector, half) = self.source_of_half(value, 0);
        self.simd(for_half([FCVTL, FCVTL2], half, bits), &[vector], &[])
    }
}
