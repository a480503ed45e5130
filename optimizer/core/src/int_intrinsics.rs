//! The integer intrinsics, on numbers.

use llc_ir::{BinaryOp, Intrinsic};

use crate::Int;

impl Int {
    pub const fn lowest(bits: u32, is_signed: bool) -> Int {
        if is_signed { Int::signed_min(bits) } else { Int::zero(bits) }
    }

    pub const fn highest(bits: u32, is_signed: bool) -> Int {
        if is_signed { Int::signed_max(bits) } else { Int::all_ones(bits) }
    }

    pub fn lesser(self, other: Int, is_signed: bool) -> Int {
        if self.order(other, is_signed).is_le() { self } else { other }
    }

    pub fn greater(self, other: Int, is_signed: bool) -> Int {
        if self.order(other, is_signed).is_ge() { self } else { other }
    }

    /// The lowest number stays as it is, which is right if it is then read as unsigned.
    pub fn magnitude(self) -> Int {
        if self.is_negative() { -self } else { self }
    }

    /// `add`, `sub` or `mul`, stopping at the ends of the signed or unsigned numbers.
    pub fn saturating(self, op: BinaryOp, is_signed: bool, other: Int) -> Int {
        let flag = if is_signed { llc_ir::Flags::NSW } else { llc_ir::Flags::NUW };
        self.binary(op, flag, other).unwrap_or_else(|| {
            let is_too_low = match op {
                _ if !is_signed => op == BinaryOp::Sub,
                BinaryOp::Mul => self.is_negative() != other.is_negative(),
                _ => self.is_negative(),
            };
            if is_too_low { Int::lowest(self.bits(), is_signed) } else { Int::highest(self.bits(), is_signed) }
        })
    }

    /// The result, of `bits` bits, of an intrinsic on integers. It takes no notice of an argument that asks for poison.
    pub fn intrinsic(intrinsic: Intrinsic, bits: u32, arguments: &[Int]) -> Option<Int> {
        use Intrinsic::*;
        let first = *arguments.first()?;
        let number = |count: u32| Int::new(bits, count.into());
        Some(match (intrinsic, arguments) {
            (Abs, _) => first.magnitude(),
            (Ctpop, _) => number(first.count_ones()),
            (Ctlz, _) => number(first.leading_zeros()),
            (Cttz, _) => number(first.trailing_zeros()),
            (Bswap, _) => Int::new(bits, first.unsigned().swap_bytes() >> (128 - bits)),
            (BitReverse, _) => Int::new(bits, first.unsigned().reverse_bits() >> (128 - bits)),
            (SMin | UMin, &[_, second]) => first.lesser(second, intrinsic == SMin),
            (SMax | UMax, &[_, second]) => first.greater(second, intrinsic == SMax),
            (SCmp | UCmp, &[_, second]) => Int::from_signed(bits, first.order(second, intrinsic == SCmp) as i128),
            (SAddSat | UAddSat, &[_, second]) => first.saturating(BinaryOp::Add, intrinsic == SAddSat, second),
            (SSubSat | USubSat, &[_, second]) => first.saturating(BinaryOp::Sub, intrinsic == SSubSat, second),
            (Fshl | Fshr, &[_, low, amount]) => {
                let amount = (amount.unsigned() % u128::from(bits)) as u32;
                let left = if intrinsic == Fshl { amount } else { bits - amount };
                first.shift_left(left) | low.shift_right(bits - left)
            }
            _ => return None,
        })
    }
}
