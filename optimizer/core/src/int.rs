//! Integers of 1 to 128 bits with the IR's wrapping arithmetic. Wider constants are left alone by most passes.

use std::cmp::Ordering;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};

use llc_ir::{BinaryOp, Body, Constant, ConstantId, ConstantPool, Flags, IntPredicate, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    /// Zero-extended.
    value: u128,
    bits: u32,
}

impl Int {
    pub const MAX_BITS: u32 = 128;

    /// Cuts `value` to the width.
    #[inline]
    pub const fn new(bits: u32, value: u128) -> Int {
        Int { value: value & u128::MAX >> (128 - bits), bits }
    }

    #[inline]
    pub const fn from_signed(bits: u32, value: i128) -> Int {
        Int::new(bits, value as u128)
    }

    pub const fn zero(bits: u32) -> Int {
        Int::new(bits, 0)
    }

    pub const fn one(bits: u32) -> Int {
        Int::new(bits, 1)
    }

    pub const fn all_ones(bits: u32) -> Int {
        Int::new(bits, u128::MAX)
    }

    pub const fn signed_min(bits: u32) -> Int {
        Int::new(bits, 1 << (bits - 1))
    }

    pub const fn signed_max(bits: u32) -> Int {
        Int::low_ones(bits, bits - 1)
    }

    /// The lowest `count` bits, or all if there are fewer.
    pub const fn low_ones(bits: u32, count: u32) -> Int {
        Int::new(bits, if count >= 128 { u128::MAX } else { (1 << count) - 1 })
    }

    pub fn high_ones(bits: u32, count: u32) -> Int {
        !Int::low_ones(bits, bits.saturating_sub(count))
    }

    /// A scalar, or a splat without undefined lanes.
    #[inline]
    pub fn of_constant(pool: &ConstantPool, id: ConstantId) -> Option<Int> {
        let element = pool.ty(id).element();
        let value = match pool[id] {
            _ if !element.is_integer() || element.bits() > Int::MAX_BITS => return None,
            Constant::Integer(value) => value.into(),
            Constant::Zero => 0,
            Constant::Splat(lane) => pool.as_bits(lane)?,
            _ => pool.as_bits(id)?,
        };
        Some(Int { value, bits: element.bits() })
    }

    #[inline]
    pub fn of_value(body: &Body, value: Value) -> Option<Int> {
        Int::of_constant(&body.constants, body.constant_id(value)?)
    }

    pub fn to_constant(self, pool: &mut ConstantPool, ty: Type) -> ConstantId {
        assert_eq!(ty.element_bits(), self.bits, "a constant has the width of its type");
        match u64::try_from(self.value) {
            Ok(word) => pool.integer(ty, word),
            Err(_) => pool.wide_integer(ty, &[self.value as u64, (self.value >> 64) as u64]),
        }
    }

    pub fn to_value(self, body: &mut Body, ty: Type) -> Value {
        let id = self.to_constant(&mut body.constants, ty);
        body.constant_value(id)
    }

    pub const fn bits(self) -> u32 {
        self.bits
    }

    pub const fn unsigned(self) -> u128 {
        self.value
    }

    #[inline]
    pub const fn signed(self) -> i128 {
        (self.value as i128) << (128 - self.bits) >> (128 - self.bits)
    }

    /// Another number of the same width.
    pub const fn with(self, value: i128) -> Int {
        Int::from_signed(self.bits, value)
    }

    pub const fn is_zero(self) -> bool {
        self.value == 0
    }

    pub const fn is_one(self) -> bool {
        self.value == 1
    }

    pub const fn is_all_ones(self) -> bool {
        self.signed() == -1
    }

    pub const fn is_negative(self) -> bool {
        self.signed() < 0
    }

    pub const fn is_signed_min(self) -> bool {
        self.value == Int::signed_min(self.bits).value
    }

    pub const fn is_signed_max(self) -> bool {
        self.value == Int::signed_max(self.bits).value
    }

    /// The exponent, if this is a power of two when read as unsigned.
    pub fn exact_log2(self) -> Option<u32> {
        self.value.is_power_of_two().then(|| self.value.trailing_zeros())
    }

    /// The number as the amount of a shift, unless that would give poison.
    pub fn as_shift(self) -> Option<u32> {
        (self.value < self.bits.into()).then_some(self.value as u32)
    }

    pub const fn count_ones(self) -> u32 {
        self.value.count_ones()
    }

    pub const fn leading_zeros(self) -> u32 {
        self.value.leading_zeros() - (128 - self.bits)
    }

    pub fn leading_ones(self) -> u32 {
        (!self).leading_zeros()
    }

    pub fn trailing_zeros(self) -> u32 {
        self.value.trailing_zeros().min(self.bits)
    }

    pub const fn trailing_ones(self) -> u32 {
        self.value.trailing_ones()
    }

    /// Truncates, or extends with zeros.
    pub const fn resize(self, bits: u32) -> Int {
        Int::new(bits, self.value)
    }

    /// Truncates, or extends with the sign.
    pub const fn resize_signed(self, bits: u32) -> Int {
        Int::from_signed(bits, self.signed())
    }

    /// In this and the other shifts, a large amount moves all bits out.
    pub const fn shift_left(self, amount: u32) -> Int {
        Int::new(self.bits, self.value.unbounded_shl(amount))
    }

    pub const fn shift_right(self, amount: u32) -> Int {
        Int::new(self.bits, self.value.unbounded_shr(amount))
    }

    pub const fn shift_right_signed(self, amount: u32) -> Int {
        self.with(self.signed().unbounded_shr(amount))
    }

    pub fn order(self, other: Int, is_signed: bool) -> Ordering {
        if is_signed { self.signed().cmp(&other.signed()) } else { self.value.cmp(&other.value) }
    }

    pub fn compare(self, predicate: IntPredicate, other: Int) -> bool {
        predicate.holds(self.order(other, predicate.is_signed()))
    }

    /// What the instruction gives. `None` for poison or undefined behaviour.
    pub fn binary(self, op: BinaryOp, flags: Flags, other: Int) -> Option<Int> {
        use BinaryOp::*;
        let divides_signed = || !(other.is_zero() || self.is_signed_min() && other.is_all_ones());
        let result = match op {
            Add => self + other,
            Sub => self - other,
            Mul => self * other,
            And => self & other,
            Or => self | other,
            Xor => self ^ other,
            UDiv => Int::new(self.bits, self.value.checked_div(other.value)?),
            URem => Int::new(self.bits, self.value.checked_rem(other.value)?),
            SDiv => divides_signed().then(|| self.with(self.signed() / other.signed()))?,
            SRem => divides_signed().then(|| self.with(self.signed() % other.signed()))?,
            Shl => self.shift_left(other.as_shift()?),
            LShr => self.shift_right(other.as_shift()?),
            AShr => self.shift_right_signed(other.as_shift()?),
            FAdd | FSub | FMul | FDiv | FRem => panic!("'{op}' is no operation on integers"),
        };
        let is_broken = |flag| flags.contains(flag) && !self.keeps(op, flag, other, result);
        (![Flags::NUW, Flags::NSW, Flags::EXACT, Flags::DISJOINT].into_iter().any(is_broken)).then_some(result)
    }

    /// Whether `add`, `sub`, `mul` or `shl` loses something of its signed or unsigned result.
    pub fn overflows(self, op: BinaryOp, is_signed: bool, other: Int) -> bool {
        self.binary(op, if is_signed { Flags::NSW } else { Flags::NUW }, other).is_none()
    }

    fn keeps(self, op: BinaryOp, flag: Flags, other: Int, result: Int) -> bool {
        use BinaryOp::*;
        let amount = other.value as u32;
        match (op, flag) {
            (Add, Flags::NUW) => self.value.checked_add(other.value) == Some(result.value),
            (Sub, Flags::NUW) => self.value >= other.value,
            (Mul, Flags::NUW) => self.value.checked_mul(other.value) == Some(result.value),
            (Shl, Flags::NUW) => result.shift_right(amount) == self,
            (Add, Flags::NSW) => self.signed().checked_add(other.signed()) == Some(result.signed()),
            (Sub, Flags::NSW) => self.signed().checked_sub(other.signed()) == Some(result.signed()),
            (Mul, Flags::NSW) => self.signed().checked_mul(other.signed()) == Some(result.signed()),
            (Shl, Flags::NSW) => result.shift_right_signed(amount) == self,
            (UDiv | SDiv, Flags::EXACT) => result * other == self,
            (LShr | AShr, Flags::EXACT) => result.shift_left(amount) == self,
            (Or, Flags::DISJOINT) => (self & other).is_zero(),
            _ => true,
        }
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $compute:expr),*) => {$(
        impl $name for Int {
            type Output = Int;

            #[inline]
            fn $method(self, other: Int) -> Int {
                debug_assert_eq!(self.bits, other.bits);
                Int::new(self.bits, $compute(self.value, other.value))
            }
        }
    )*};
}

operators!(
    Add add u128::wrapping_add, Sub sub u128::wrapping_sub, Mul mul u128::wrapping_mul,
    BitAnd bitand u128::bitand, BitOr bitor u128::bitor, BitXor bitxor u128::bitxor
);

impl Not for Int {
    type Output = Int;

    fn not(self) -> Int {
        Int::new(self.bits, !self.value)
    }
}

impl Neg for Int {
    type Output = Int;

    fn neg(self) -> Int {
        Int::new(self.bits, self.value.wrapping_neg())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_agrees_with_the_machine() {
        use BinaryOp::*;
        for (left, right) in (i8::MIN..=i8::MAX).flat_map(|left| (i8::MIN..=i8::MAX).map(move |right| (left, right))) {
            let [first, second] = [left, right].map(|number| Int::from_signed(8, number.into()));
            let result = |op, flags| first.binary(op, flags, second).map(|result| result.signed() as i8);
            assert_eq!(result(Add, Flags::NSW), left.checked_add(right));
            assert_eq!(result(Mul, Flags::NSW), left.checked_mul(right));
            assert_eq!(result(Mul, Flags::NUW), (left as u8).checked_mul(right as u8).map(|it| it as i8));
            assert_eq!(result(SRem, Flags::empty()), left.checked_rem(right));
            assert_eq!(result(AShr, Flags::empty()), left.checked_shr(u32::from(right as u8)));
        }
        assert!(Int::signed_max(128).overflows(Add, true, Int::one(128)));
    }
}
