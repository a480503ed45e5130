//! Binary operations on integers, and the flags that known bits give them.

use llc_ir::{BinaryOp, CastOp, Flags, Operation, Type, Value};
use llc_opt_analysis::known_bits::KnownBits;
use llc_opt_core::Int;

use super::Combiner;

impl Combiner<'_> {
    pub(super) fn binary(&mut self, it: Value, op: BinaryOp) -> Option<Value> {
        use BinaryOp::*;
        if op.is_commutative() && self.order_operands(it, 0) {
            return Some(it);
        }
        let ty = self.function.ty(it);
        if let Some(number) = self.facts().bits(it).and_then(KnownBits::as_number) {
            return Some(self.function.int(ty, number));
        }
        let [left, right] = self.operands(it);
        let special = match op {
            Xor if self.as_not(it).is_some() => self.invert_if_free(left),
            And | Or if ty.element() == Type::I1 => self.merge_conditions(op == And, left, right, true),
            Or => self.permutation(it),
            Sub => self.address_difference(it, left, right),
            _ => None,
        };
        special
            .or_else(|| self.trim_operands(it))
            .or_else(|| self.apply_rules(it))
            .or_else(|| self.narrow_extended(it, op))
            .or_else(|| self.push_into_choices(it))
            .or_else(|| self.out_of_shuffles(it))
            .or_else(|| self.infer_flags(it, op))
    }

    fn infer_flags(&mut self, it: Value, op: BinaryOp) -> Option<Value> {
        use BinaryOp::*;
        let possible = match op {
            Add | Sub | Mul | Shl => Flags::NUW | Flags::NSW,
            LShr | AShr => Flags::EXACT,
            Or | Xor => Flags::DISJOINT,
            _ => return None,
        };
        let ([first, second], present) = (self.operands(it), self.function.flags(it));
        if op != Add && present.contains(possible) {
            return None;
        }
        let (left, right) = (self.facts().bits(first)?, self.facts().bits(second)?);
        let are_disjoint = (left.zeros | right.zeros).is_all_ones();
        let flags = match op {
            Add | Xor if are_disjoint => return Some(self.make_binary(Or, Flags::DISJOINT, first, second)),
            Or if are_disjoint => Flags::DISJOINT,
            Add | Sub | Mul | Shl => wrap_flags(op, present, left, right),
            LShr | AShr if (!right.zeros).unsigned() <= left.trailing_zeros().into() => Flags::EXACT,
            _ => Flags::empty(),
        };
        self.with_flags(it, flags)
    }

    /// `ext(x) op ext(y)`, or the same with a number, is `ext(x op y)` if that cannot overflow.
    fn narrow_extended(&mut self, it: Value, op: BinaryOp) -> Option<Value> {
        let [left, right] = self.operands(it);
        let Operation::Cast(cast @ (CastOp::ZExt | CastOp::SExt)) = self.function.operation(left) else { return None };
        (matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul) && self.function.has_one_use(left))
            .then_some(())?;
        let narrow = self.function.operand(left, 0);
        let other = self.narrowed(right, cast, self.function.ty(narrow))?;
        let flag = if cast == CastOp::SExt { Flags::NSW } else { Flags::NUW };
        wrap_flags(op, Flags::empty(), self.facts().bits(narrow)?, self.facts().bits(other)?)
            .contains(flag)
            .then_some(())?;
        let result = self.make_binary(op, flag, narrow, other);
        Some(self.make_cast(cast, result, self.function.ty(it)))
    }
}

/// Those of `nuw` and `nsw` that hold, given those that are `present`.
pub(super) fn wrap_flags(op: BinaryOp, present: Flags, left: KnownBits, right: KnownBits) -> Flags {
    let bounds = |known: KnownBits, is_signed: bool| {
        let ((low, high), limit) =
            (known.bounds(is_signed), Int::low_ones(known.bits(), known.bits() - known.sign_bits()));
        if is_signed { [low.greater(!limit, true), high.lesser(limit, true)] } else { [low, high] }
    };
    let fits = |is_signed: bool| {
        let ([low, high], [other_low, other_high]) =
            (bounds(left, is_signed), bounds(right, is_signed && op != BinaryOp::Shl));
        let corners = [(high, other_high), (low, other_high), (low, other_low), (high, other_low)];
        corners.iter().all(|&(left, right)| !left.overflows(op, is_signed, right))
    };
    let mut flags = present;
    if left.sign_bits() > 1 || !(left.zeros | left.ones).is_zero() {
        flags.set(Flags::NSW, present.contains(Flags::NSW) || fits(true));
        let stays_positive =
            flags.contains(Flags::NSW) && op != BinaryOp::Sub && left.is_non_negative() && right.is_non_negative();
        flags.set(Flags::NUW, present.contains(Flags::NUW) || stays_positive || fits(false));
    }
    flags
}
