//! Arithmetic on lanes, with the instructions that also accumulate, shift or take a factor from one lane.

use llc_isel::bits::{constant_bytes, low_mask};
use llc_isel::intrinsic::Arguments;
use llc_isel::legalize::unsigned_bits;
use llc_machine_ir::{Inst, Opcode, Type, VReg, op};

use super::widen::{self, Long};
use super::{full, table};
use crate::opcodes::*;
use crate::select::Select;

/// The instructions that have a form which adds their result to a register.
const ACCUMULATING: [(Family, Family); 6] = [
    (family::SABD, family::SABA),
    (family::UABD, family::UABA),
    (family::SADDLP, family::SADALP),
    (family::UADDLP, family::UADALP),
    (family::SRSHR_IMM, family::SRSRA_IMM),
    (family::URSHR_IMM, family::URSRA_IMM),
];

impl Select<'_, '_> {
    pub(super) fn vector_arithmetic(&mut self, inst: Inst, ty: Type, input: VReg) -> Option<VReg> {
        let (opcode, bits) = (self.function[inst].opcode(), ty.element_bits());
        let inputs: Arguments = self.function.virtual_reads(inst).collect();
        let special = match (opcode, &inputs[..]) {
            (op::ADD | op::SUB, &[left, right]) => Some(self.vector_sum(opcode, left, right)),
            (op::MUL, &[left, right]) => self.vector_product(left, right),
            (op::SMUL_HIGH, _) => Some(self.high_product(widen::MULTIPLY[1], bits, &inputs)),
            (op::UMUL_HIGH, _) => Some(self.high_product(widen::MULTIPLY[0], bits, &inputs)),
            (op::SHL | op::LSHR | op::ASHR, &[_, amounts]) => Some(self.shift_each_lane(opcode, input, amounts)),
            (op::SHL_UNIFORM | op::LSHR_UNIFORM | op::ASHR_UNIFORM, &[_, amount]) => {
                Some(self.shift_all_lanes(opcode, input, amount))
            }
            (op::ABS, _) => self.long_difference(input).map(|long| self.long(widen::DISTANCE, None, long)),
            (op::FABS, _) => self.sole_inputs::<2>(input, op::FSUB).map(|it| self.lanewise(family::FABD, bits, &it)),
            (op::FMUL, &[left, right]) => self.by_lane(family::FMUL_LANE, None, [left, right]),
            (op::FMA, _) => Some(self.fused_lanes(inst)),
            (op::CTPOP, _) => Some(self.count_ones_in_lanes(input, bits)),
            (op::BITREVERSE, _) => Some(self.reverse_lanes(input, bits)),
            (op::CTTZ, _) => {
                let reversed = self.reverse_lanes(input, bits);
                Some(self.lanewise(family::CLZ, bits, &[reversed]))
            }
            _ => None,
        };
        special.or_else(|| Some(self.simd(table::instruction(opcode, ty)?, &inputs, &[])))
    }

    /// An `ADD` or a `SUB`.
    pub(super) fn vector_sum(&mut self, opcode: Opcode, left: VReg, right: VReg) -> VReg {
        let (bits, subtracts) = (self.ty(left).element_bits(), opcode == op::SUB);
        if subtracts && self.constant(left) == Some(0) {
            return self.lanewise(family::NEG, bits, &[right]);
        }
        if subtracts && let Some(distance) = self.distance(left, right) {
            return distance;
        }
        if let Some(long) = self.long_operands(left, right, false) {
            return self.long([widen::ADD, widen::SUBTRACT][usize::from(subtracts)], None, long);
        }
        self.accumulate(left, right, subtracts)
            .or_else(|| if subtracts { None } else { self.accumulate(right, left, false) })
            .unwrap_or_else(|| self.lanewise(if subtracts { family::SUB } else { family::ADD }, bits, &[left, right]))
    }

    /// The greater of two values less the smaller.
    fn distance(&mut self, left: VReg, right: VReg) -> Option<VReg> {
        let kinds = [(op::UMAX, op::UMIN, family::UABD), (op::SMAX, op::SMIN, family::SABD)];
        let (family, inputs) = kinds.into_iter().find_map(|(greater, smaller, family)| {
            let (inputs @ [one, other], again) = (self.inputs(left, greater)?, self.inputs(right, smaller)?);
            (again == inputs || again == [other, one]).then_some((family, inputs))
        })?;
        Some(self.lanewise(family, self.ty(left).element_bits(), &inputs))
    }

    /// Computes `term` and adds it to `total` in one instruction.
    fn accumulate(&mut self, total: VReg, term: VReg, subtracts: bool) -> Option<VReg> {
        let (bits, sign) = (self.ty(term).element_bits(), usize::from(subtracts));
        if let Some(sum) = self.add_extended(total, term, subtracts) {
            return Some(sum);
        }
        let (opcode, def) = self.sole_def(term)?;
        let input = |index| self.function.vreg(def, index);
        match opcode {
            op::MUL => {
                let [left, right] = [1, 2].map(input);
                if let Some(long) = self.long_operands(left, right, true) {
                    return Some(self.long([widen::MULTIPLY_ADD, widen::MULTIPLY_SUBTRACT][sign], Some(total), long));
                }
                (bits < 64).then(|| self.lanewise([family::MLA, family::MLS][sign], bits, &[total, left, right]))
            }
            _ if subtracts => None,
            op::LSHR_UNIFORM | op::ASHR_UNIFORM => {
                let (value, amount) = self.shifted_by(term, opcode)?;
                let family = if opcode == op::LSHR_UNIFORM { family::USRA_IMM } else { family::SSRA_IMM };
                Some(self.simd(full(family, bits), &[total, value], &[amount]))
            }
            op::ABS => self.long_difference(input(1)).map(|long| self.long(widen::DISTANCE_ADD, Some(total), long)),
            _ => self.sole_intrinsic(term)?.in_form(&ACCUMULATING, |shape| shape, total).map(|it| self.operate(it)),
        }
    }

    fn long_difference(&mut self, value: VReg) -> Option<Long> {
        let [left, right] = self.inputs(value, op::SUB)?;
        self.long_operands(left, right, false)
    }

    /// `None` if it is a plain `mul`.
    fn vector_product(&mut self, left: VReg, right: VReg) -> Option<VReg> {
        let bits = self.ty(left).element_bits();
        if let Some(factor) = self.unsigned_constant(right).filter(|&factor| factor > 1 && factor.is_power_of_two()) {
            return Some(self.shift_lanes_left(left, factor.ilog2().into()));
        }
        match self.long_operands(left, right, true) {
            Some(long) => Some(self.long(widen::MULTIPLY, None, long)),
            None if bits == 64 => Some(self.product_of_words(left, right)),
            None => self.by_lane(family::MUL_LANE, None, [left, right]),
        }
    }

    /// No instruction multiplies lanes of 64 bits, so this adds up the products of their halves.
    fn product_of_words(&mut self, left: VReg, right: VReg) -> VReg {
        let [left_low, right_low] = [left, right].map(|factor| self.simd(XTN_2S, &[factor], &[]));
        if [left, right].iter().all(|&factor| unsigned_bits(self.function, factor) <= 32) {
            return self.simd(UMULL_2S, &[left_low, right_low], &[]);
        }
        let swapped = self.simd(REV64_4S, &[right], &[]);
        let crossed = self.simd(MUL_4S, &[left, swapped], &[]);
        let middle = self.simd(UADDLP_4S, &[crossed], &[]);
        let upper = self.simd(SHL_IMM_2D, &[middle], &[32]);
        self.simd(UMLAL_2S, &[upper, left_low, right_low], &[])
    }

    fn high_product(&mut self, by_half: [Family; 2], bits: u32, factors: &[VReg]) -> VReg {
        let products = [0, 1].map(|half| self.simd(widen::for_half(by_half, half, bits), factors, &[]));
        self.lanewise(family::UZP2, bits, &products)
    }

    /// A product with a factor that repeats one lane. Lanes of 16 bits are left out, as only some registers serve them.
    fn by_lane(&mut self, family: Family, total: Option<VReg>, [left, right]: [VReg; 2]) -> Option<VReg> {
        let bits = Some(self.ty(left).element_bits()).filter(|&bits| bits >= 32)?;
        let with_lane = |(whole, repeated)| Some((whole, self.repeated_lane(repeated)?));
        let (whole, (vector, lane)) = [(left, right), (right, left)].into_iter().find_map(with_lane)?;
        let inputs: Arguments = total.into_iter().chain([whole, vector]).collect();
        Some(self.simd(full(family, bits), &inputs, &[lane.into()]))
    }

    fn fused_lanes(&mut self, inst: Inst) -> VReg {
        let [result, left, right, addend] = self.operands(inst);
        let positive = |factor| self.inputs(factor, op::FNEG).map_or(factor, |[inner]| inner);
        let factors = [left, right].map(positive);
        let sign = usize::from((factors[0] == left) != (factors[1] == right));
        self.by_lane([family::FMLA_LANE, family::FMLS_LANE][sign], Some(addend), factors).unwrap_or_else(|| {
            let bits = self.ty(result).element_bits();
            self.lanewise([family::FMLA, family::FMLS][sign], bits, &[addend, factors[0], factors[1]])
        })
    }

    /// The input and the amount of a uniform shift that has no other use, and shifts by a number in range.
    pub(super) fn shifted_by(&self, value: VReg, shift: Opcode) -> Option<(VReg, i64)> {
        let amounts = 1..i64::from(self.ty(value).element_bits());
        self.sole_with_constant(value, shift).filter(|(_, amount)| amounts.contains(amount))
    }

    fn shift_lanes_left(&mut self, value: VReg, amount: i64) -> VReg {
        self.shift_extended(value, amount)
            .unwrap_or_else(|| self.simd(full(family::SHL_IMM, self.ty(value).element_bits()), &[value], &[amount]))
    }

    /// The instructions take an amount from the low byte of each lane, and shift to the right if it is negative.
    fn shift_all_lanes(&mut self, shift: Opcode, value: VReg, amount: VReg) -> VReg {
        let bits = self.ty(value).element_bits();
        match (shift, self.constant(amount).map(|amount| amount & low_mask(bits.ilog2()) as i64)) {
            (_, Some(0)) => value,
            (op::SHL_UNIFORM, Some(amount)) => self.shift_lanes_left(value, amount),
            (op::LSHR_UNIFORM, Some(amount)) => self.simd(full(family::USHR_IMM, bits), &[value], &[amount]),
            (_, Some(amount)) => self.simd(full(family::SSHR_IMM, bits), &[value], &[amount]),
            (_, None) => {
                let mut amounts = self.simd(DUP_16B, &[amount], &[]);
                if shift != op::SHL_UNIFORM {
                    amounts = self.simd(NEG_16B, &[amounts], &[]);
                }
                self.lanewise(
                    if shift == op::ASHR_UNIFORM { family::SSHL } else { family::USHL },
                    bits,
                    &[value, amounts],
                )
            }
        }
    }

    fn shift_each_lane(&mut self, shift: Opcode, value: VReg, amounts: VReg) -> VReg {
        let amounts = match constant_bytes(self.function, amounts) {
            _ if shift == op::SHL => amounts,
            Some(mut bytes) => {
                bytes.iter_mut().for_each(|byte| *byte = byte.wrapping_neg());
                self.new_vector(&bytes)
            }
            None => self.simd(NEG_16B, &[amounts], &[]),
        };
        let family = if shift == op::ASHR { family::SSHL } else { family::USHL };
        self.lanewise(family, self.ty(value).element_bits(), &[value, amounts])
    }

    fn count_ones_in_lanes(&mut self, value: VReg, bits: u32) -> VReg {
        let in_bytes = self.simd(CNT_16B, &[value], &[]);
        let widths = [8, 16, 32].into_iter().filter(|&width| width < bits);
        widths.fold(in_bytes, |counts, width| self.lanewise(family::UADDLP, width, &[counts]))
    }

    /// Reverses the bits of each lane.
    fn reverse_lanes(&mut self, value: VReg, bits: u32) -> VReg {
        let in_bytes = self.simd(RBIT_16B, &[value], &[]);
        match bits {
            8 => in_bytes,
            _ => self.simd([REV16_16B, REV32_16B, REV64_16B][bits.ilog2() as usize - 4], &[in_bytes], &[]),
        }
    }
}
