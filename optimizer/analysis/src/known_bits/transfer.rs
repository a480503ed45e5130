//! What operations make of known bits.

use llc_ir::{BinaryOp, CastOp, Flags};
use llc_opt_core::Int;

/// What holds of a value, or of each of its lanes, unless it is poison. No bit is both 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownBits {
    pub zeros: Int,
    pub ones: Int,
    /// So many leading bits are equal, whether or not they are known.
    equal_bits: u32,
}

impl KnownBits {
    /// Facts that contradict each other are about poison, and are dropped.
    #[inline]
    pub fn new(zeros: Int, ones: Int) -> KnownBits {
        if (zeros & ones).is_zero() {
            KnownBits { zeros, ones, equal_bits: 1 }
        } else {
            KnownBits::unknown(zeros.bits())
        }
    }

    pub const fn unknown(bits: u32) -> KnownBits {
        KnownBits { zeros: Int::zero(bits), ones: Int::zero(bits), equal_bits: 1 }
    }

    pub fn of_number(number: Int) -> KnownBits {
        KnownBits { zeros: !number, ones: number, equal_bits: 1 }
    }

    pub fn with_sign_bits(self, count: u32) -> KnownBits {
        KnownBits { equal_bits: count.clamp(self.equal_bits, self.bits()), ..self }
    }

    pub const fn bits(self) -> u32 {
        self.zeros.bits()
    }

    pub fn as_number(self) -> Option<Int> {
        (self.zeros | self.ones).is_all_ones().then_some(self.ones)
    }

    pub const fn is_non_negative(self) -> bool {
        self.zeros.is_negative()
    }

    pub const fn is_negative(self) -> bool {
        self.ones.is_negative()
    }

    /// This and the next two give the least count that there can be.
    pub fn leading_zeros(self) -> u32 {
        self.zeros.leading_ones()
    }

    pub const fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// The sign and its copies.
    pub fn sign_bits(self) -> u32 {
        self.equal_bits.max(self.zeros.leading_ones()).max(self.ones.leading_ones())
    }

    /// Whether the bits of `mask` are 0.
    pub fn is_clear(self, mask: Int) -> bool {
        (mask & !self.zeros).is_zero()
    }

    pub fn is_set(self, mask: Int) -> bool {
        (mask & !self.ones).is_zero()
    }

    pub fn differs_from(self, other: KnownBits) -> bool {
        !(self.zeros & other.ones | self.ones & other.zeros).is_zero()
    }

    /// The least and the greatest number with these zeros and ones.
    pub fn bounds(self, is_signed: bool) -> (Int, Int) {
        let sign = Int::lowest(self.bits(), is_signed) & !(self.zeros | self.ones);
        (self.ones | sign, !self.zeros & !sign)
    }

    /// For a value that is one or the other.
    pub fn either(self, other: KnownBits) -> KnownBits {
        KnownBits::new(self.zeros & other.zeros, self.ones & other.ones)
            .with_sign_bits(self.sign_bits().min(other.sign_bits()))
    }

    /// For a value of which both hold.
    pub fn both(self, other: KnownBits) -> KnownBits {
        KnownBits::new(self.zeros | other.zeros, self.ones | other.ones)
            .with_sign_bits(self.equal_bits.max(other.equal_bits))
    }

    pub fn with_zeros(self, zeros: Int) -> KnownBits {
        KnownBits::new(self.zeros | zeros, self.ones).with_sign_bits(self.equal_bits)
    }

    fn with_leading_zeros(self, count: u32) -> KnownBits {
        self.with_zeros(Int::high_ones(self.bits(), count))
    }

    fn inverted(self) -> KnownBits {
        KnownBits { zeros: self.ones, ones: self.zeros, ..self }
    }

    /// For an operation that only moves bits.
    pub fn map(self, permute: impl Fn(Int) -> Int) -> KnownBits {
        KnownBits::new(permute(self.zeros), permute(self.ones))
    }

    pub fn cast(self, op: CastOp, bits: u32) -> KnownBits {
        let sign_bits = (self.sign_bits() + bits).saturating_sub(self.bits());
        match op {
            CastOp::ZExt => KnownBits::new(!(!self.zeros).resize(bits), self.ones.resize(bits)),
            CastOp::SExt | CastOp::Trunc => self.map(|mask| mask.resize_signed(bits)).with_sign_bits(sign_bits),
            _ => KnownBits::unknown(bits),
        }
    }

    pub fn binary(self, op: BinaryOp, flags: Flags, other: KnownBits) -> KnownBits {
        use BinaryOp::*;
        let (bits, shared_signs) = (self.bits(), self.sign_bits().min(other.sign_bits()));
        let unknown = KnownBits::unknown(bits);
        let stays_non_negative = |is_so: bool| u32::from(is_so && flags.contains(Flags::NSW));
        match op {
            And => KnownBits::new(self.zeros | other.zeros, self.ones & other.ones).with_sign_bits(shared_signs),
            Or => KnownBits::new(self.zeros & other.zeros, self.ones | other.ones).with_sign_bits(shared_signs),
            Xor => {
                let zeros = self.zeros & other.zeros | self.ones & other.ones;
                KnownBits::new(zeros, self.zeros & other.ones | self.ones & other.zeros).with_sign_bits(shared_signs)
            }
            Add => {
                let zeros = stays_non_negative(self.is_non_negative() && other.is_non_negative());
                self.sum(other, 0).with_leading_zeros(zeros).with_sign_bits(shared_signs - 1)
            }
            Sub => {
                let kept = if flags.contains(Flags::NUW) { self.leading_zeros() } else { 0 };
                let zeros = kept.max(stays_non_negative(self.is_non_negative() && other.is_negative()));
                self.sum(other.inverted(), 1).with_leading_zeros(zeros).with_sign_bits(shared_signs - 1)
            }
            Mul => self
                .product(other)
                .with_leading_zeros(stays_non_negative(self.is_non_negative() && other.is_non_negative())),
            Shl => self.shift(op, other).with_leading_zeros(stays_non_negative(self.is_non_negative())),
            LShr | AShr => self.shift(op, other),
            UDiv => unknown.with_leading_zeros(self.leading_zeros() + other.ones.unsigned().max(1).ilog2()),
            URem => unknown.with_leading_zeros(self.leading_zeros().max(other.leading_zeros())),
            SDiv | SRem if self.is_non_negative() && other.is_non_negative() => {
                self.binary(if op == SDiv { UDiv } else { URem }, flags, other)
            }
            SDiv if other.is_non_negative() => {
                unknown.with_sign_bits(self.sign_bits() + other.ones.unsigned().max(1).ilog2())
            }
            SRem => {
                unknown.with_leading_zeros(self.leading_zeros()).with_sign_bits(self.sign_bits().max(other.sign_bits()))
            }
            _ => unknown,
        }
    }

    /// A carry is known where the least and the greatest sum agree on it.
    fn sum(self, other: KnownBits, carry: i128) -> KnownBits {
        let carry = self.ones.with(carry);
        let (least, most) = (self.ones + other.ones + carry, !self.zeros + !other.zeros + carry);
        let carries_known = least ^ self.ones ^ other.ones | !(most ^ self.zeros ^ other.zeros);
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & carries_known;
        KnownBits::new(!least & known, least & known)
    }

    fn product(self, other: KnownBits) -> KnownBits {
        let bits = self.bits();
        let settled = |it: KnownBits, by: KnownBits| (it.zeros | it.ones).trailing_ones() + by.trailing_zeros();
        let (low, product) =
            (Int::low_ones(bits, settled(self, other).min(settled(other, self))), self.ones * other.ones);
        let most = (!self.zeros).binary(BinaryOp::Mul, Flags::NUW, !other.zeros);
        KnownBits::new(!product & low, product & low)
            .with_leading_zeros(most.map_or(0, Int::leading_zeros))
            .with_sign_bits((self.sign_bits() + other.sign_bits()).saturating_sub(bits + 1))
    }

    fn shift(self, op: BinaryOp, amount: KnownBits) -> KnownBits {
        let (bits, unknown) = (self.bits(), KnownBits::unknown(self.bits()));
        let Some(least) = amount.ones.as_shift() else { return unknown };
        let is_exact = amount.as_number().is_some();
        match op {
            BinaryOp::Shl if is_exact => {
                let shifted = self.map(|mask| mask.shift_left(least)).with_zeros(Int::low_ones(bits, least));
                shifted.with_sign_bits(self.sign_bits().saturating_sub(least))
            }
            BinaryOp::Shl => {
                let most = (!amount.zeros).as_shift().unwrap_or(bits);
                let low = unknown.with_zeros(Int::low_ones(bits, self.trailing_zeros() + least));
                low.with_leading_zeros(self.leading_zeros().saturating_sub(most))
            }
            BinaryOp::LShr if is_exact => self.map(|mask| mask.shift_right(least)).with_leading_zeros(least),
            BinaryOp::AShr if is_exact => {
                self.map(|mask| mask.shift_right_signed(least)).with_sign_bits(self.sign_bits() + least)
            }
            _ if op == BinaryOp::LShr || self.is_non_negative() => {
                unknown.with_leading_zeros(self.leading_zeros() + least)
            }
            _ => unknown.with_sign_bits(self.sign_bits() + least),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BITS: u32 = 3;

    fn admits(known: KnownBits, number: Int) -> bool {
        !known.differs_from(KnownBits::of_number(number))
            && KnownBits::of_number(number).sign_bits() >= known.sign_bits()
    }

    #[test]
    fn every_result_has_the_bits_that_are_claimed() {
        let numbers = || (0..1 << BITS).map(|number| Int::new(BITS, number));
        let masks = numbers()
            .flat_map(|zeros| numbers().map(move |ones| (zeros, ones)))
            .filter(|&(zeros, ones)| (zeros & ones).is_zero());
        let facts =
            masks.flat_map(|(zeros, ones)| [1, 2].map(|count| KnownBits::new(zeros, ones).with_sign_bits(count)));
        let cases: Vec<_> =
            facts.flat_map(|known| numbers().filter(move |&it| admits(known, it)).map(move |it| (known, it))).collect();
        for &(left, first) in &cases {
            assert!(
                admits(left.cast(CastOp::ZExt, 5), first.resize(5))
                    && admits(left.cast(CastOp::Trunc, 2), first.resize(2))
            );
            assert!(admits(left.cast(CastOp::SExt, 5), first.resize_signed(5)));
            for (&op, &(right, second)) in
                BinaryOp::ALL[..13].iter().flat_map(|op| cases.iter().map(move |case| (op, case)))
            {
                for flags in [Flags::empty(), Flags::NUW, Flags::NSW] {
                    let result = first.binary(op, flags, second);
                    assert!(
                        result.is_none_or(|it| admits(left.binary(op, flags, right), it)),
                        "{op} {left:?} {right:?}"
                    );
                }
            }
        }
    }
}
