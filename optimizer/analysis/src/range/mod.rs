//! Sets of consecutive integers, which may wrap around. What an operation gives holds all its results but poison, and
//! perhaps more.

mod arithmetic;
mod values;

use llc_ir::IntPredicate;
use llc_opt_core::Int;
pub use values::{declared, of};

use crate::known_bits::KnownBits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    first: u128,
    /// How many numbers follow the first. The full and the empty range start at 0.
    span: u128,
    bits: u32,
    is_empty: bool,
}

impl Range {
    pub const fn full(bits: u32) -> Range {
        Range { first: 0, span: Int::all_ones(bits).unsigned(), bits, is_empty: false }
    }

    pub const fn empty(bits: u32) -> Range {
        Range { first: 0, span: 0, bits, is_empty: true }
    }

    pub const fn single(number: Int) -> Range {
        Range { first: number.unsigned(), span: 0, bits: number.bits(), is_empty: false }
    }

    /// From `first` upwards to `last`, with both.
    pub fn inclusive(first: Int, last: Int) -> Range {
        let span = last - first;
        if span.is_all_ones() {
            Range::full(first.bits())
        } else {
            Range { span: span.unsigned(), ..Range::single(first) }
        }
    }

    /// From `lower` up to but not including `upper`. It is full if they are equal.
    pub fn half_open(lower: Int, upper: Int) -> Range {
        Range::inclusive(lower, upper - upper.with(1))
    }

    /// Exactly the numbers `x` for which `x predicate number` holds.
    pub fn satisfying(predicate: IntPredicate, number: Int) -> Range {
        use IntPredicate::*;
        let (bits, is_signed) = (number.bits(), predicate.is_signed());
        match predicate {
            Eq => Range::single(number),
            Ule | Sle => Range::inclusive(Int::lowest(bits, is_signed), number),
            Uge | Sge => Range::inclusive(number, Int::highest(bits, is_signed)),
            _ => Range::satisfying(predicate.inverse(), number).inverse(),
        }
    }

    /// The numbers `x` for which `x predicate y` holds with some `y` of `other`.
    pub fn allowed(predicate: IntPredicate, other: Range) -> Range {
        use IntPredicate::*;
        let (low, high) = other.bounds(predicate.is_signed());
        match predicate {
            _ if other.is_empty => other,
            Eq => other,
            Ne if other.span == 0 => other.inverse(),
            Ne => Range::full(other.bits),
            Ult | Ule | Slt | Sle => Range::satisfying(predicate, high),
            Ugt | Uge | Sgt | Sge => Range::satisfying(predicate, low),
        }
    }

    pub fn of_bits(known: KnownBits) -> Range {
        let (bits, (low, high)) = (known.bits(), known.bounds(true));
        let limit = Int::low_ones(bits, bits - known.sign_bits());
        let signed = Range::inclusive(low.greater(!limit, true), high.lesser(limit, true));
        signed.intersect(Range::inclusive(known.ones, !known.zeros))
    }

    /// The leading bits that all its numbers share.
    pub fn known_bits(self) -> KnownBits {
        let (low, high) = self.bounds(false);
        let shared = Int::high_ones(self.bits, (low ^ high).leading_zeros());
        let (least, most) = self.bounds(true);
        let copies = |number: Int| number.leading_zeros().max(number.leading_ones());
        KnownBits::new(!low & shared, low & shared).with_sign_bits(copies(least).min(copies(most)))
    }

    pub const fn bits(self) -> u32 {
        self.bits
    }

    pub const fn is_empty(self) -> bool {
        self.is_empty
    }

    pub const fn is_full(self) -> bool {
        self.span == Int::all_ones(self.bits).unsigned()
    }

    pub const fn first(self) -> Int {
        Int::new(self.bits, self.first)
    }

    pub const fn last(self) -> Int {
        Int::new(self.bits, self.first.wrapping_add(self.span))
    }

    /// One less than the count of its numbers.
    pub const fn span(self) -> u128 {
        self.span
    }

    pub fn as_single(self) -> Option<Int> {
        (self.span == 0 && !self.is_empty).then(|| self.first())
    }

    /// The least and the greatest number. They mean nothing for an empty range.
    pub fn bounds(self, is_signed: bool) -> (Int, Int) {
        if self.first().order(self.last(), is_signed).is_le() {
            (self.first(), self.last())
        } else {
            (Int::lowest(self.bits, is_signed), Int::highest(self.bits, is_signed))
        }
    }

    pub fn unsigned_min(self) -> Int {
        self.bounds(false).0
    }

    pub fn unsigned_max(self) -> Int {
        self.bounds(false).1
    }

    pub fn signed_min(self) -> Int {
        self.bounds(true).0
    }

    pub fn signed_max(self) -> Int {
        self.bounds(true).1
    }

    pub fn is_non_negative(self) -> bool {
        !self.signed_min().is_negative()
    }

    pub fn contains(self, number: Int) -> bool {
        !self.is_empty && (number - self.first()).unsigned() <= self.span
    }

    pub fn contains_range(self, other: Range) -> bool {
        let room = self.span.checked_sub((other.first() - self.first()).unsigned());
        other.is_empty || self.is_full() || !self.is_empty && room.is_some_and(|room| other.span <= room)
    }

    /// All the other numbers.
    pub fn inverse(self) -> Range {
        match self {
            _ if self.is_empty => Range::full(self.bits),
            _ if self.is_full() => Range::empty(self.bits),
            _ => Range::half_open(self.last() + Int::one(self.bits), self.first()),
        }
    }

    /// With `amount` added to each number.
    pub fn shifted(self, amount: Int) -> Range {
        if self.is_empty { self } else { Range::inclusive(self.first() + amount, self.last() + amount) }
    }

    /// `None` if what they share is in two pieces.
    pub fn exact_intersection(self, other: Range) -> Option<Range> {
        match (self.contains(other.first()), other.contains(self.first())) {
            _ if self.contains_range(other) => Some(other),
            _ if other.contains_range(self) => Some(self),
            (true, true) => None,
            (true, false) => Some(Range::inclusive(other.first(), self.last())),
            (false, true) => Some(Range::inclusive(self.first(), other.last())),
            (false, false) => Some(Range::empty(self.bits)),
        }
    }

    /// `None` if there is a gap on both sides.
    pub fn exact_union(self, other: Range) -> Option<Range> {
        Some(self.inverse().exact_intersection(other.inverse())?.inverse())
    }

    pub fn intersect(self, other: Range) -> Range {
        self.exact_intersection(other).unwrap_or(if other.span < self.span { other } else { self })
    }

    pub fn union(self, other: Range) -> Range {
        self.exact_union(other).unwrap_or_else(|| {
            let (one, another) =
                (Range::inclusive(self.first(), other.last()), Range::inclusive(other.first(), self.last()));
            if (another.span, another.first) < (one.span, one.first) { another } else { one }
        })
    }

    /// The answer, if it is the same for all pairs of their numbers.
    pub fn compare(self, predicate: IntPredicate, other: Range) -> Option<bool> {
        let always =
            |predicate: IntPredicate| Range::allowed(predicate.inverse(), other).inverse().contains_range(self);
        if always(predicate) { Some(true) } else { always(predicate.inverse()).then_some(false) }
    }

    /// A test `(x + offset) predicate number` for the range, as `(predicate, number, offset)`. The offset is 0 if it can be.
    pub fn as_compare(self) -> (IntPredicate, Int, Int) {
        use IntPredicate::*;
        let (zero, one) = (Int::zero(self.bits), Int::one(self.bits));
        let (first, end) = (self.first(), self.last() + one);
        match self {
            _ if self.is_empty => (Ult, zero, zero),
            _ if self.is_full() => (Uge, zero, zero),
            _ if self.span == 0 => (Eq, first, zero),
            _ if end + one == first => (Ne, end, zero),
            _ if first.is_signed_min() => (Slt, end, zero),
            _ if end.is_signed_min() => (Sgt, first - one, zero),
            _ if first.is_zero() => (Ult, end, zero),
            _ if end.is_zero() => (Ugt, first - one, zero),
            _ => (Ult, end - first, -first),
        }
    }
}

#[cfg(test)]
mod tests;
