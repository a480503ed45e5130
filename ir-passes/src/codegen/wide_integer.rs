//! Steps that the expansions of very wide integers share.

use llc_ir::{BinaryOp, Builder, CastOp, IntPredicate, Intrinsic, Type, Value};

/// The widest integer that the legalizer divides or converts, with the run-time library.
pub const MAX_LIBRARY_BITS: u32 = 128;

/// `left predicate right`, with `right` brought to the type of `left`.
pub fn compare_with(builder: &mut Builder, predicate: IntPredicate, left: Value, right: i64) -> Value {
    let right = builder.body.signed(builder.body.ty(left), right);
    builder.icmp(predicate, left, right)
}

pub fn negate_if(builder: &mut Builder, condition: Value, value: Value) -> Value {
    let zero = builder.body.zero(builder.body.ty(value));
    let negated = builder.binary(BinaryOp::Sub, zero, value);
    builder.select(condition, negated, value)
}

/// Whether `value` is negative, and its magnitude as an unsigned number.
pub fn sign_and_magnitude(builder: &mut Builder, value: Value) -> (Value, Value) {
    let is_negative = compare_with(builder, IntPredicate::Slt, value, 0);
    (is_negative, negate_if(builder, is_negative, value))
}

/// The leading zeros of `value`, as an `i32`.
pub fn leading_zeros(builder: &mut Builder, value: Value) -> Value {
    let zero_is_poison = builder.body.boolean(false);
    let count = builder.call_intrinsic(Intrinsic::Ctlz, builder.body.ty(value), &[value, zero_is_poison]);
    builder.resize(CastOp::ZExt, count, Type::I32)
}

/// Shifts `value` by an amount of any integer type.
pub fn shift(builder: &mut Builder, op: BinaryOp, value: Value, amount: Value) -> Value {
    let amount = builder.resize(CastOp::ZExt, amount, builder.body.ty(value));
    builder.binary(op, value, amount)
}

/// `left - right`, or zero if that is negative.
pub fn excess(builder: &mut Builder, left: Value, right: Value) -> Value {
    builder.call_intrinsic(Intrinsic::USubSat, builder.body.ty(left), &[left, right])
}
