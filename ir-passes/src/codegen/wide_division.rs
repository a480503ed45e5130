//! `expand-large-div-rem`: divides integers of more than 128 bits, for which no library function exists.
//!
//! This is long division in base two. The divisor starts out aligned with the dividend's highest bit, so the loop runs
//! once for each bit of the quotient rather than of the type.

use llc_ir::{BinaryOp, Builder, CastOp, Changed, Features, IntPredicate, Operation, Result, Statistic, Value};

use super::wide_integer::{
    MAX_LIBRARY_BITS, compare_with, excess, leading_zeros, negate_if, shift, sign_and_magnitude,
};
use crate::Context;
use crate::expand::{do_while, expand_each, for_each_lane};

static EXPANDED: Statistic = Statistic { pass: "expand-large-div-rem", description: "Divisions expanded" };

pub fn run(context: &mut Context) -> Result<Changed> {
    if !context.body.contents().has_feature(Features::HUGE_INTEGER) {
        return Ok(Changed::Nothing);
    }
    expand_each(
        context,
        &EXPANDED,
        |_, body, value| match body.operation(value) {
            Operation::Binary(op) if op.is_division() && body.ty(value).element_bits() > MAX_LIBRARY_BITS => Some(op),
            _ => None,
        },
        |builder, division, op| {
            let operands = [0, 1].map(|index| builder.freeze(builder.body.operand(division, index)));
            let ty = builder.body.ty(division);
            Ok(Some(for_each_lane(builder, ty, operands, |builder, [left, right]| divide(builder, op, left, right))))
        },
    )
}

fn divide(builder: &mut Builder, op: BinaryOp, dividend: Value, divisor: Value) -> Value {
    if matches!(op, BinaryOp::UDiv | BinaryOp::URem) {
        let (quotient, remainder) = divide_unsigned(builder, dividend, divisor);
        return if op == BinaryOp::UDiv { quotient } else { remainder };
    }
    let (dividend_is_negative, dividend) = sign_and_magnitude(builder, dividend);
    let (divisor_is_negative, divisor) = sign_and_magnitude(builder, divisor);
    let (quotient, remainder) = divide_unsigned(builder, dividend, divisor);
    if op == BinaryOp::SRem {
        return negate_if(builder, dividend_is_negative, remainder);
    }
    let signs_differ = builder.binary(BinaryOp::Xor, dividend_is_negative, divisor_is_negative);
    negate_if(builder, signs_differ, quotient)
}

/// The quotient and the remainder.
fn divide_unsigned(builder: &mut Builder, dividend: Value, divisor: Value) -> (Value, Value) {
    let ty = builder.body.ty(dividend);
    let (divisor_zeros, dividend_zeros) = (leading_zeros(builder, divisor), leading_zeros(builder, dividend));
    let distance = excess(builder, divisor_zeros, dividend_zeros);
    let initial = [builder.body.zero(ty), dividend, shift(builder, BinaryOp::Shl, divisor, distance), distance];
    let [quotient, remainder, ..] = do_while(builder, initial, |builder, [quotient, remainder, divisor, distance]| {
        let fits = builder.icmp(IntPredicate::Uge, remainder, divisor);
        let reduced = builder.binary(BinaryOp::Sub, remainder, divisor);
        let digit = builder.cast(CastOp::ZExt, fits, ty);
        let doubled = builder.binary_immediate(BinaryOp::Shl, quotient, 1);
        let next = [
            builder.binary(BinaryOp::Or, doubled, digit),
            builder.select(fits, reduced, remainder),
            builder.binary_immediate(BinaryOp::LShr, divisor, 1),
            builder.binary_immediate(BinaryOp::Sub, distance, 1),
        ];
        (next, compare_with(builder, IntPredicate::Ne, distance, 0))
    });
    (quotient, remainder)
}
