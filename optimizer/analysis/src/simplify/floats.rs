//! Identities of floats. They hold for signed zeros, infinities and NaNs too, unless a flag rules those out.

use llc_ir::{BinaryOp, CastOp, Flags, FloatPredicate, Intrinsic, Operation, Type, Value};

use super::Simplifier;
use crate::fold::Float;
use crate::rules::intrinsic_named_by;

impl Simplifier<'_> {
    pub(super) fn float_binary(&mut self, op: BinaryOp, flags: Flags, left: Value, right: Value) -> Option<Value> {
        use BinaryOp::*;
        let swaps = op.is_commutative() && self.function.is_constant(left);
        let (left, right) = if swaps { (right, left) } else { (left, right) };
        let (ty, number) = (self.function.ty(left), Float::of_value(self.function, right));
        let is_zero = number.is_some_and(Float::is_zero);
        let adds_minus_zero = is_zero && number.is_some_and(Float::is_negative) == (op == FAdd);
        match op {
            FAdd | FSub if adds_minus_zero || is_zero && (flags.contains(Flags::NSZ) || self.is_from_integer(left)) => {
                Some(left)
            }
            FMul | FDiv if number.and_then(Float::as_f64) == Some(1.0) => Some(left),
            FMul if is_zero && flags.contains(Flags::NNAN | Flags::NSZ) => Some(self.function.zero(ty)),
            FSub if left == right && flags.contains(Flags::NNAN) => Some(self.function.zero(ty)),
            FDiv if left == right && flags.contains(Flags::NNAN) => {
                Some(self.function.float(ty, Float::from_f64(ty, 1.0)?.bits()))
            }
            _ => None,
        }
    }

    /// Such a float is neither a NaN nor minus zero.
    fn is_from_integer(&self, value: Value) -> bool {
        matches!(self.function.operation(value), Operation::Cast(CastOp::SiToFp | CastOp::UiToFp))
    }

    /// Strikes out the outcomes that cannot be, and sees whether the predicate has all or none of the rest.
    pub(super) fn float_compare(
        &mut self,
        predicate: FloatPredicate,
        flags: Flags,
        ty: Type,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        use FloatPredicate::*;
        let number = Float::of_value(self.function, right);
        let is_number =
            |value| self.is_from_integer(value) || Float::of_value(self.function, value).is_some_and(|it| !it.is_nan());
        let is_magnitude = self.view().called_intrinsic(left) == Some(Intrinsic::Fabs)
            || self.function.operation(left) == Operation::Cast(CastOp::UiToFp);
        let possible = match number {
            _ if left == right => Ueq,
            Some(number) if number.is_nan() => Uno,
            Some(number) if is_magnitude && number.is_zero() => Uge,
            Some(number) if is_magnitude && number.is_negative() => Ugt,
            Some(number) if number.is_infinite() => {
                if number.is_negative() {
                    Uge
                } else {
                    Ule
                }
            }
            _ => True,
        };
        let is_ordered = flags.contains(Flags::NNAN) || is_number(left) && is_number(right);
        let possible = possible as u8 & if is_ordered { Ord } else { True } as u8;
        let held = possible & predicate as u8;
        (held == 0 || held == possible).then(|| self.function.integer(ty, (held != 0).into()))
    }

    pub(super) fn float_intrinsic(&self, operands: &[Value]) -> Option<Value> {
        use Intrinsic::*;
        let (intrinsic, first) = (intrinsic_named_by(self.view(), operands[0])?, *operands.get(1)?);
        let (inner, rounds) = (self.view().called_intrinsic(first), |it| (Floor..=RoundEven).contains(&it));
        let changes_nothing = match intrinsic {
            Fabs => inner == Some(Fabs) || self.function.operation(first) == Operation::Cast(CastOp::UiToFp),
            _ if rounds(intrinsic) => inner.is_some_and(rounds) || self.is_from_integer(first),
            _ => (CopySign..=MaximumNum).contains(&intrinsic) && first == operands[2],
        };
        changes_nothing.then_some(first)
    }
}
