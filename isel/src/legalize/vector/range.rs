//! How many bits the lanes of a legal vector need. Narrow data that is computed in wide lanes, as C's promotions make
//! it, can be packed, multiplied, compared and converted by cheaper instructions.

use llc_machine_ir::{Leaf, MachineFunction, VReg, op};

use crate::bits::sign_extend;

const MAX_DEPTH: u32 = 6;

/// Every lane is below two to this power.
pub fn unsigned_bits(function: &MachineFunction, vector: VReg) -> u32 {
    range(function, vector, MAX_DEPTH).unsigned
}

/// Every lane is the sign extension of so many bits.
pub fn signed_bits(function: &MachineFunction, vector: VReg) -> u32 {
    range(function, vector, MAX_DEPTH).signed
}

#[derive(Clone, Copy)]
struct Range {
    unsigned: u32,
    signed: u32,
}

impl Range {
    const ANY: Range = Range { unsigned: u32::MAX >> 8, signed: u32::MAX >> 8 };

    fn of_constant(value: i64) -> Range {
        Range { unsigned: 64 - value.leading_zeros(), signed: 65 - (value ^ value >> 63).leading_zeros() }
    }

    fn union(self, other: Range) -> Range {
        Range { unsigned: self.unsigned.max(other.unsigned), signed: self.signed.max(other.signed) }
    }

    fn grown(self, bits: u32) -> Range {
        Range { unsigned: self.unsigned + bits, signed: self.signed + bits }
    }
}

fn range(function: &MachineFunction, vector: VReg, depth: u32) -> Range {
    let bits = function.ty(vector).element_bits();
    let found = match function.leaf(vector) {
        Some(Leaf::Integer(value)) => Range::of_constant(value),
        Some(Leaf::Words(lanes)) => {
            let ranges = function.words(lanes).iter().map(|&lane| Range::of_constant(sign_extend(lane as i64, bits)));
            ranges.fold(Range::of_constant(0), Range::union)
        }
        _ => depth.checked_sub(1).and_then(|depth| computed_range(function, vector, depth)).unwrap_or(Range::ANY),
    };
    Range { unsigned: found.unsigned.min(bits), signed: found.signed.min(found.unsigned + 1).min(bits) }
}

fn computed_range(function: &MachineFunction, vector: VReg, depth: u32) -> Option<Range> {
    let (inst, bits) = (function.def(vector)?, function.ty(vector).element_bits());
    let input = |index| range(function, function.vreg(inst, index), depth);
    let amount = || function.constant(function.vreg(inst, 2)).and_then(|amount| u32::try_from(amount).ok());
    Some(match function[inst].opcode() {
        op::MASK_EQ | op::MASK_SGT | op::MASK_UGT | op::FCMP_MASK => Range { signed: 1, ..Range::ANY },
        op::ZEXT_PART => Range { unsigned: input(1).unsigned, ..Range::ANY },
        op::SEXT_PART => Range { signed: input(1).signed, ..Range::ANY },
        op::HALF => input(1),
        op::OR | op::XOR | op::UMAX | op::CONCAT | op::PACK | op::PACK_SIGNED => input(1).union(input(2)),
        op::PACK_UNSIGNED => Range { unsigned: input(1).union(input(2)).unsigned, ..Range::ANY },
        op::SHUFFLE if function.shuffle_mask(inst).flatten().all(|lane| lane < function.ty(vector).lanes()) => input(1),
        op::SHUFFLE => input(1).union(input(2)),
        opcode @ (op::SMIN | op::SMAX) => {
            let (left, right) = (input(1), input(2));
            let (least, both) = (left.unsigned.min(right.unsigned), left.union(right));
            match opcode {
                op::SMIN if both.unsigned < bits => Range { unsigned: least, ..both },
                op::SMAX if least < bits => Range { unsigned: both.signed - 1, ..both },
                _ => both,
            }
        }
        op::BLEND => input(2).union(input(3)),
        op::AND | op::UMIN => {
            let (left, right) = (input(1), input(2));
            Range { unsigned: left.unsigned.min(right.unsigned), ..left.union(right) }
        }
        op::ADD => input(1).union(input(2)).grown(1),
        op::SUB => Range { signed: input(1).union(input(2)).signed + 1, ..Range::ANY },
        op::MUL => {
            let (left, right) = (input(1), input(2));
            Range { unsigned: left.unsigned + right.unsigned, signed: left.signed + right.signed }
        }
        op::SHL_UNIFORM => input(1).grown(amount()?.min(bits)),
        op::LSHR_UNIFORM => Range { unsigned: input(1).unsigned.saturating_sub(amount()?), ..Range::ANY },
        op::ASHR_UNIFORM => Range { signed: input(1).signed.saturating_sub(amount()?).max(1), ..Range::ANY },
        _ => return None,
    })
}
