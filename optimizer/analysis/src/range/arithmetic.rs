//! What operations make of ranges.

use llc_ir::{BinaryOp, CastOp, Flags, Intrinsic};
use llc_opt_core::Int;

use super::Range;

impl Range {
    pub fn binary(self, op: BinaryOp, flags: Flags, other: Range) -> Range {
        use BinaryOp::*;
        let bits = self.bits;
        if self.is_empty || other.is_empty {
            return Range::empty(bits);
        }
        if let (Some(left), Some(right)) = (self.as_single(), other.as_single()) {
            return left.binary(op, flags, right).map_or(Range::empty(bits), Range::single);
        }
        let ((low, high), (other_low, other_high)) = (self.bounds(false), other.bounds(false));
        let by_bits = || Range::of_bits(self.known_bits().binary(op, flags, other.known_bits()));
        match op {
            Add | Sub | Mul => self.arithmetic(op, flags, other),
            Shl | LShr | AShr => self.shift(op, flags, other),
            UDiv | URem | SDiv | SRem if other_high.is_zero() => Range::empty(bits),
            UDiv => {
                let quotient =
                    |number: Int, divisor: Int| Int::new(bits, number.unsigned() / divisor.unsigned().max(1));
                Range::inclusive(quotient(low, other_high), quotient(high, other_low))
            }
            URem if high.unsigned() < other_low.unsigned() => self,
            URem => Range::inclusive(Int::zero(bits), high.lesser(other_high - Int::one(bits), false)),
            SDiv => self.signed_quotient(other),
            SRem => {
                let (limit, zero) = (other.magnitude().unsigned_max() - Int::one(bits), Int::zero(bits));
                let (least, most) = self.bounds(true);
                Range::inclusive(
                    least.greater(-limit, true).lesser(zero, true),
                    most.lesser(limit, true).greater(zero, true),
                )
            }
            And => by_bits().intersect(Range::inclusive(Int::zero(bits), high.lesser(other_high, false))),
            Or if flags.contains(Flags::DISJOINT) => by_bits().intersect(self.arithmetic(Add, Flags::NUW, other)),
            Or => by_bits().intersect(Range::inclusive(low.greater(other_low, false), Int::all_ones(bits))),
            Xor if other.as_single().is_some_and(Int::is_all_ones) => Range::inclusive(!self.last(), !self.first()),
            Xor => by_bits(),
            FAdd | FSub | FMul | FDiv | FRem => Range::full(bits),
        }
    }

    /// Whether `add`, `sub`, `mul` or `shl` keeps its signed or unsigned result for all their numbers.
    pub fn never_overflows(self, op: BinaryOp, is_signed: bool, other: Range) -> bool {
        let others = other.bounds(is_signed && op != BinaryOp::Shl);
        corners(self.bounds(is_signed), others).iter().all(|&(left, right)| !left.overflows(op, is_signed, right))
    }

    fn arithmetic(self, op: BinaryOp, flags: Flags, other: Range) -> Range {
        let fits = self.span.checked_add(other.span).is_some_and(|span| span <= Range::full(self.bits).span);
        let mut result = match op {
            BinaryOp::Add if fits => Range::inclusive(self.first() + other.first(), self.last() + other.last()),
            BinaryOp::Sub if fits => Range::inclusive(self.first() - other.last(), self.last() - other.first()),
            _ => Range::full(self.bits),
        };
        for (flag, is_signed) in [(Flags::NUW, false), (Flags::NSW, true)] {
            if flags.contains(flag) || op == BinaryOp::Mul && self.never_overflows(op, is_signed, other) {
                result = result.intersect(self.saturating(op, is_signed, other));
            }
        }
        result
    }

    fn saturating(self, op: BinaryOp, is_signed: bool, other: Range) -> Range {
        let pairs = corners(self.bounds(is_signed), other.bounds(is_signed));
        hull(pairs.map(|(left, right)| left.saturating(op, is_signed, right)), is_signed)
    }

    fn shift(self, op: BinaryOp, flags: Flags, amounts: Range) -> Range {
        let Some(least) = amounts.unsigned_min().as_shift() else { return Range::empty(self.bits) };
        let most = amounts.unsigned_max().as_shift().unwrap_or(self.bits - 1);
        let at_corners = |is_signed, shift: fn(Int, u32) -> Int| {
            hull(corners(self.bounds(is_signed), (least, most)).map(|(number, by)| shift(number, by)), is_signed)
        };
        let is_kept = |is_signed| self.never_overflows(op, is_signed, Range::single(self.first().with(most.into())));
        match op {
            BinaryOp::LShr => at_corners(false, Int::shift_right),
            BinaryOp::AShr => at_corners(true, Int::shift_right_signed),
            _ if is_kept(false) => at_corners(false, Int::shift_left),
            _ if is_kept(true) => at_corners(true, Int::shift_left),
            _ if flags.contains(Flags::NSW) && self.is_non_negative() => {
                Range::inclusive(self.unsigned_min(), Int::signed_max(self.bits))
            }
            _ if flags.contains(Flags::NUW) => Range::inclusive(self.unsigned_min(), Int::all_ones(self.bits)),
            _ => Range::inclusive(Int::zero(self.bits), Int::all_ones(self.bits).shift_left(least)),
        }
    }

    fn signed_quotient(self, divisors: Range) -> Range {
        let (least, most) = divisors.bounds(true);
        if least.is_negative() {
            return Range::full(self.bits);
        }
        let pairs = corners(self.bounds(true), (least.signed().max(1), most.signed().max(1)));
        hull(pairs.map(|(number, divisor)| number.with(number.signed() / divisor)), true)
    }

    fn magnitude(self) -> Range {
        let (least, most) = self.bounds(true);
        let nearest = if least.is_negative() == most.is_negative() { least } else { Int::zero(self.bits) };
        hull([least.magnitude(), most.magnitude(), nearest.magnitude(), most.magnitude()], false)
    }

    /// Any cast but `trunc`, `zext` and `sext` gives the full range.
    pub fn cast(self, op: CastOp, bits: u32) -> Range {
        let (low, high) = self.bounds(op == CastOp::SExt);
        match op {
            _ if self.is_empty => Range::empty(bits),
            CastOp::ZExt => Range::inclusive(low.resize(bits), high.resize(bits)),
            CastOp::SExt => Range::inclusive(low.resize_signed(bits), high.resize_signed(bits)),
            CastOp::Trunc if self.span <= Range::full(bits).span => {
                Range::inclusive(self.first().resize(bits), self.last().resize(bits))
            }
            _ => Range::full(bits),
        }
    }

    /// The result, of `bits` bits, of a call. The arguments include the flag of `abs`, `ctlz` and `cttz`.
    pub fn intrinsic(intrinsic: Intrinsic, bits: u32, arguments: &[Range]) -> Range {
        use Intrinsic::*;
        let up_to = |count: u32| Range::inclusive(Int::zero(bits), Int::new(bits, count.into()));
        let is_set = |flag: Range| flag.as_single().is_some_and(Int::is_one);
        match (intrinsic, arguments) {
            _ if arguments.iter().any(|range| range.is_empty) => Range::empty(bits),
            (SMin | SMax | UMin | UMax, &[left, right]) => {
                let is_signed = matches!(intrinsic, SMin | SMax);
                let pick = if matches!(intrinsic, SMin | UMin) { Int::lesser } else { Int::greater };
                let pairs = corners(left.bounds(is_signed), right.bounds(is_signed));
                hull(pairs.map(|(left, right)| pick(left, right, is_signed)), is_signed)
            }
            (SAddSat | UAddSat, &[left, right]) => left.saturating(BinaryOp::Add, intrinsic == SAddSat, right),
            (SSubSat | USubSat, &[left, right]) => left.saturating(BinaryOp::Sub, intrinsic == SSubSat, right),
            (Abs, &[range, flag]) if is_set(flag) => {
                range.magnitude().intersect(Range::inclusive(Int::zero(bits), Int::signed_max(bits)))
            }
            (Abs, &[range, _]) => range.magnitude(),
            (Ctlz | Cttz, &[range, flag]) if is_set(flag) || !range.contains(Int::zero(bits)) => up_to(bits - 1),
            (Ctlz | Cttz, _) => up_to(bits),
            (Ctpop, &[range]) => up_to(bits - range.unsigned_max().leading_zeros()),
            (SCmp | UCmp, _) => Range::inclusive(Int::all_ones(bits), Int::one(bits)),
            _ => Range::full(bits),
        }
    }
}

/// An operation that is monotone in each operand is least and greatest at these pairs.
fn corners<T: Copy>((low, high): (Int, Int), (other_low, other_high): (T, T)) -> [(Int, T); 4] {
    [(low, other_low), (low, other_high), (high, other_low), (high, other_high)]
}

fn hull(numbers: [Int; 4], is_signed: bool) -> Range {
    let end = |pick: fn(Int, Int, bool) -> Int| numbers.iter().fold(numbers[0], |end, &it| pick(end, it, is_signed));
    Range::inclusive(end(Int::lesser), end(Int::greater))
}
