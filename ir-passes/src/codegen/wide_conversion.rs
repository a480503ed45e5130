//! `expand-large-fp-convert`: converts between floats and integers of more than 128 bits.
//!
//! A float becomes an integer by shifting its significand. An integer is first cut to its highest 128 bits, with all
//! that is cut off gathered in the lowest of them. No format keeps more than 113 bits, so the 128-bit conversion then
//! rounds as the whole would, and scaling by a power of two is exact.

use llc_ir::{BinaryOp, Body, Builder, CastOp, Changed, Error, Features, FloatKind, IntPredicate, Intrinsic, Module};
use llc_ir::{FloatPredicate, Operation, Result, Statistic, Type, Value};

use super::wide_integer::{
    MAX_LIBRARY_BITS, compare_with, excess, leading_zeros, negate_if, shift, sign_and_magnitude,
};
use crate::Context;
use crate::expand::{called_intrinsic, expand_each, for_each_lane};

static EXPANDED: Statistic = Statistic { pass: "expand-large-fp-convert", description: "Conversions expanded" };

#[derive(Clone, Copy)]
struct Conversion {
    source: Value,
    is_signed: bool,
    saturates: bool,
}

/// The fields of a binary floating-point format, from the lowest.
#[derive(Clone, Copy)]
struct Format {
    fraction_bits: u32,
    /// Whether the significand's leading one is stored, above the fraction.
    stores_leading_one: bool,
    exponent_bits: u32,
}

impl Format {
    fn of(ty: Type) -> Result<Format> {
        let (fraction_bits, exponent_bits) = match ty.float_kind() {
            Some(FloatKind::Half) => (10, 5),
            Some(FloatKind::BFloat) => (7, 8),
            Some(FloatKind::Single) => (23, 8),
            Some(FloatKind::Double) => (52, 11),
            Some(FloatKind::X87) => (63, 15),
            Some(FloatKind::Quad) => (112, 15),
            Some(FloatKind::DoubleDouble) | None => return Err(Error::unsupported(format!("a conversion of {ty}"))),
        };
        Ok(Format { fraction_bits, stores_leading_one: ty.element() == Type::F80, exponent_bits })
    }

    fn exponent_place(self) -> i64 {
        i64::from(self.fraction_bits) + i64::from(self.stores_leading_one)
    }

    /// Also the exponent of the largest finite numbers.
    fn bias(self) -> i64 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The leading one of a significand of type `ty`.
    fn leading_one(self, body: &mut Body, ty: Type) -> Value {
        wide_constant(body, ty, 1 << self.fraction_bits)
    }
}

pub fn run(context: &mut Context) -> Result<Changed> {
    if !context.body.contents().has_feature(Features::HUGE_INTEGER) {
        return Ok(Changed::Nothing);
    }
    expand_each(context, &EXPANDED, wide_conversion, |builder, instruction, conversion| {
        let (from, to) = (builder.body.ty(conversion.source), builder.body.ty(instruction));
        let from_float = from.element().is_float();
        let format = Format::of(if from_float { from } else { to })?;
        let convert = if from_float { to_integer } else { to_float };
        let source = builder.freeze(conversion.source);
        Ok(Some(for_each_lane(builder, to, [source], |builder, [source]| {
            convert(builder, Conversion { source, ..conversion }, format, to.element())
        })))
    })
}

fn wide_conversion(module: &Module, body: &Body, value: Value) -> Option<Conversion> {
    let (is_signed, saturates) = match (body.operation(value), called_intrinsic(module, body, value)) {
        (Operation::Cast(CastOp::FpToSi | CastOp::SiToFp), _) => (true, false),
        (Operation::Cast(CastOp::FpToUi | CastOp::UiToFp), _) => (false, false),
        (_, Some(Intrinsic::FpToSiSat)) => (true, true),
        (_, Some(Intrinsic::FpToUiSat)) => (false, true),
        _ => return None,
    };
    let source = if saturates { *body.arguments_of(value).first()? } else { body.operand(value, 0) };
    let bits = body.ty(source).element_bits().max(body.ty(value).element_bits());
    (bits > MAX_LIBRARY_BITS).then_some(Conversion { source, is_signed, saturates })
}

fn to_float(builder: &mut Builder, conversion: Conversion, format: Format, to: Type) -> Value {
    if !conversion.is_signed {
        return unsigned_to_float(builder, conversion.source, format, to);
    }
    let (is_negative, magnitude) = sign_and_magnitude(builder, conversion.source);
    let positive = unsigned_to_float(builder, magnitude, format, to);
    let negative = builder.insert(Operation::FNeg, to, &[positive], &[]);
    builder.select(is_negative, negative, positive)
}

fn unsigned_to_float(builder: &mut Builder, value: Value, format: Format, to: Type) -> Value {
    let spare_bits = builder.body.integer(Type::I32, (builder.body.ty(value).bits() - MAX_LIBRARY_BITS).into());
    let zeros = leading_zeros(builder, value);
    let cut_bits = excess(builder, spare_bits, zeros);
    let top = shift(builder, BinaryOp::LShr, value, cut_bits);
    let restored = shift(builder, BinaryOp::Shl, top, cut_bits);
    let is_inexact = builder.icmp(IntPredicate::Ne, restored, value);
    let sticky = builder.cast(CastOp::ZExt, is_inexact, Type::I128);
    let top = builder.cast(CastOp::Trunc, top, Type::I128);
    let top = builder.binary(BinaryOp::Or, top, sticky);
    let rounded = builder.cast(CastOp::UiToFp, top, to);
    let scale = power_of_two(builder, cut_bits, format, to);
    builder.binary(BinaryOp::FMul, rounded, scale)
}

/// 2 to the `exponent`, or the largest finite power, which overflows the product just as well.
fn power_of_two(builder: &mut Builder, exponent: Value, format: Format, ty: Type) -> Value {
    let largest = builder.body.signed(Type::I32, format.bias());
    let exponent = builder.call_intrinsic(Intrinsic::UMin, Type::I32, &[exponent, largest]);
    let biased = builder.binary_immediate(BinaryOp::Add, exponent, format.bias());
    let biased = builder.resize(CastOp::ZExt, biased, ty.to_integer());
    let mut bits = builder.binary_immediate(BinaryOp::Shl, biased, format.exponent_place());
    if format.stores_leading_one {
        let one = format.leading_one(builder.body, ty.to_integer());
        bits = builder.binary(BinaryOp::Or, bits, one);
    }
    builder.cast(CastOp::BitCast, bits, ty)
}

fn to_integer(builder: &mut Builder, conversion: Conversion, format: Format, to: Type) -> Value {
    let bits = builder.cast(CastOp::BitCast, conversion.source, builder.body.ty(conversion.source).to_integer());
    let is_negative = compare_with(builder, IntPredicate::Slt, bits, 0);
    let (exponent, significand) = unpack(builder, bits, format);
    let significand = builder.cast(CastOp::ZExt, significand, to);

    let point = builder.body.integer(Type::I32, format.fraction_bits.into());
    let (up, down) = (excess(builder, exponent, point), excess(builder, point, exponent));
    let magnitude = shift(builder, BinaryOp::LShr, significand, down);
    let magnitude = shift(builder, BinaryOp::Shl, magnitude, up);
    let mut result = if conversion.is_signed { negate_if(builder, is_negative, magnitude) } else { magnitude };

    let mut is_zero = compare_with(builder, IntPredicate::Slt, exponent, 0);
    if conversion.saturates {
        let value_bits = i64::from(to.bits()) - i64::from(conversion.is_signed);
        let overflows = compare_with(builder, IntPredicate::Sge, exponent, value_bits.min(format.bias() + 1));
        let limit = limit(builder, conversion.is_signed, is_negative, to);
        result = builder.select(overflows, limit, result);
        // An unsigned result is also zero for whatever is negative.
        let (predicate, bound) = match conversion.is_signed {
            true => (FloatPredicate::Uno, conversion.source),
            false => (FloatPredicate::Ult, builder.body.zero(builder.body.ty(conversion.source))),
        };
        let is_excluded = builder.fcmp(predicate, conversion.source, bound);
        is_zero = builder.binary(BinaryOp::Or, is_zero, is_excluded);
    }
    let zero = builder.body.zero(to);
    builder.select(is_zero, zero, result)
}

/// The unbiased exponent, as an `i32`, and the significand of a normal number.
fn unpack(builder: &mut Builder, bits: Value, format: Format) -> (Value, Value) {
    let ty = builder.body.ty(bits);
    let exponent = builder.binary_immediate(BinaryOp::LShr, bits, format.exponent_place());
    let exponent = builder.resize(CastOp::ZExt, exponent, Type::I32);
    let exponent = builder.binary_immediate(BinaryOp::And, exponent, (1 << format.exponent_bits) - 1);
    let exponent = builder.binary_immediate(BinaryOp::Sub, exponent, format.bias());
    let mask = wide_constant(builder.body, ty, (1 << format.fraction_bits) - 1);
    let fraction = builder.binary(BinaryOp::And, bits, mask);
    let one = format.leading_one(builder.body, ty);
    (exponent, builder.binary(BinaryOp::Or, fraction, one))
}

/// What a conversion that overflows saturates to.
fn limit(builder: &mut Builder, is_signed: bool, is_negative: Value, ty: Type) -> Value {
    let ones = builder.body.signed(ty, -1);
    if !is_signed {
        return ones;
    }
    let largest = builder.binary_immediate(BinaryOp::LShr, ones, 1);
    let least = builder.not(largest);
    builder.select(is_negative, least, largest)
}

fn wide_constant(body: &mut Body, ty: Type, value: u128) -> Value {
    let id = body.constants.wide_integer(ty, &[value as u64, (value >> 64) as u64]);
    body.constant_value(id)
}
