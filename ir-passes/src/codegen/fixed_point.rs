//! `expand-fixed-point`: multiplies and divides fixed-point numbers as integers of twice the width.
//!
//! Results are rounded down. It works on IR, so that the passes for wide division can follow.

use llc_ir::{BinaryOp, Body, Builder, CastOp, Changed, Contents, Error, IntPredicate, Intrinsic, Module, Result};
use llc_ir::{Statistic, Type, Value};

use crate::Context;
use crate::expand::{called_intrinsic, expand_each};

static EXPANDED: Statistic = Statistic { pass: "expand-fixed-point", description: "Operations expanded" };

const FIXED_POINT: Contents = {
    use Intrinsic::*;
    Contents::NONE
        .with_intrinsics(&[SMulFix, UMulFix, SMulFixSat, UMulFixSat, SDivFix, UDivFix, SDivFixSat, UDivFixSat])
};

#[derive(Clone, Copy)]
struct FixedPoint {
    is_signed: bool,
    divides: bool,
    saturates: bool,
}

pub fn run(context: &mut Context) -> Result<Changed> {
    if !context.body.contents().intersects(&FIXED_POINT) {
        return Ok(Changed::Nothing);
    }
    expand_each(context, &EXPANDED, FixedPoint::of, |builder, call, operation| {
        operation.expand(builder, call).map(Some)
    })
}

impl FixedPoint {
    fn of(module: &Module, body: &Body, call: Value) -> Option<FixedPoint> {
        let name = called_intrinsic(module, body, call).filter(|&it| FIXED_POINT.has_intrinsic(it))?.name();
        Some(FixedPoint {
            is_signed: name.starts_with('s'),
            divides: name.contains("div"),
            saturates: name.ends_with("sat"),
        })
    }

    fn expand(self, builder: &mut Builder, call: Value) -> Result<Value> {
        let ty = builder.body.ty(call);
        let malformed = || Error::new("a fixed-point operation needs two integers and a scale within their width");
        let &[left, right, scale] = builder.body.arguments_of(call) else { return Err(malformed()) };
        let scale =
            builder.body.as_integer(scale).filter(|&it| it <= ty.element_bits().into()).ok_or_else(malformed)?;
        let doubled = Type::integer(2 * ty.element_bits());
        let wide = if ty.is_vector() { Type::checked_vector(doubled, ty.lanes()) } else { Some(doubled) };
        let wide = wide.ok_or_else(|| Error::unsupported(format_args!("a fixed-point operation on {ty}")))?;
        let [left, right] = [left, right].map(|operand| builder.cast(self.extension(), operand, wide));
        let exact = if self.divides {
            let dividend = builder.binary_immediate(BinaryOp::Shl, left, scale as i64);
            self.divide_rounding_down(builder, dividend, right)
        } else {
            let product = builder.binary(BinaryOp::Mul, left, right);
            builder.binary_immediate(
                if self.is_signed { BinaryOp::AShr } else { BinaryOp::LShr },
                product,
                scale as i64,
            )
        };
        let result = if self.saturates { self.clamp(builder, exact, ty) } else { exact };
        Ok(builder.cast(CastOp::Trunc, result, ty))
    }

    fn extension(self) -> CastOp {
        if self.is_signed { CastOp::SExt } else { CastOp::ZExt }
    }

    fn divide_rounding_down(self, builder: &mut Builder, dividend: Value, divisor: Value) -> Value {
        if !self.is_signed {
            return builder.binary(BinaryOp::UDiv, dividend, divisor);
        }
        let ty = builder.body.ty(dividend);
        let (quotient, zero) = (builder.binary(BinaryOp::SDiv, dividend, divisor), builder.body.zero(ty));
        let restored = builder.binary(BinaryOp::Mul, quotient, divisor);
        let is_inexact = builder.icmp(IntPredicate::Ne, restored, dividend);
        let signs = builder.binary(BinaryOp::Xor, dividend, divisor);
        let is_negative = builder.icmp(IntPredicate::Slt, signs, zero);
        let is_too_large = builder.binary(BinaryOp::And, is_inexact, is_negative);
        let excess = builder.cast(CastOp::ZExt, is_too_large, ty);
        builder.binary(BinaryOp::Sub, quotient, excess)
    }

    fn clamp(self, builder: &mut Builder, value: Value, narrow: Type) -> Value {
        let wide = builder.body.ty(value);
        let ones = builder.body.signed(wide, -1);
        let greatest = builder.binary_immediate(
            BinaryOp::LShr,
            ones,
            i64::from(narrow.element_bits()) + i64::from(self.is_signed),
        );
        if !self.is_signed {
            return builder.call_intrinsic(Intrinsic::UMin, wide, &[value, greatest]);
        }
        let (lowered, least) =
            (builder.call_intrinsic(Intrinsic::SMin, wide, &[value, greatest]), builder.not(greatest));
        builder.call_intrinsic(Intrinsic::SMax, wide, &[lowered, least])
    }
}
