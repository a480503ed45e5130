//! Float intrinsics that neither the processors nor the library have, and that take care to round as they should.

use llc_ir::FloatPredicate::{Oeq, Ogt, Olt};
use llc_ir::{Constant, Error, IntPredicate, Intrinsic, Result, Value};
use llc_machine_ir::{Type, VReg, op};
use smallvec::smallvec;

use super::Translator;
use crate::{Builder, Results};

/// Their sum is pi, to more bits than any type has.
const PI_PARTS: [f64; 3] = [std::f64::consts::PI, 1.224_646_799_147_353_2e-16, -2.994_769_809_718_339_7e-33];

impl Translator<'_> {
    /// `llvm.fptrunc.round`: rounds to the nearest, and steps to a neighbour where that went the wrong way.
    pub(super) fn truncate_rounding(&mut self, call: Value, arguments: &[Value]) -> Result<Results> {
        let mode = match self.body.as_constant(arguments[1]) {
            Some(&Constant::Metadata(name)) => self.body.metadata(self.module).string(name),
            _ => None,
        };
        let (ty, exact) = (self.type_of(call)?, self.one(arguments[0])?);
        if !ty.element_bits().is_power_of_two() {
            return Err(Error::unsupported(format_args!("'llvm.fptrunc.round' to '{ty}'")));
        }
        let builder = &mut self.builder;
        let wide = builder.ty(exact);
        let nearest = builder.convert(op::FPTRUNC, ty, exact);
        let bits = builder.bitcast(ty.to_integer(), nearest);
        let [inner, outer] = [-1, 1].map(|step| {
            let neighbour = builder.with_constant(op::ADD, bits, step);
            builder.bitcast(ty, neighbour)
        });
        let [rounded, next] = [nearest, outer].map(|value| builder.convert(op::FPEXT, wide, value));
        let [size, rounded_size] = [exact, rounded].map(|value| builder.unary(op::FABS, value));
        let [has_grown, has_shrunk] = [Ogt, Olt].map(|order| builder.compare_floats(order, rounded_size, size));
        let toward_zero = builder.select(has_grown, inner, nearest);
        let from_zero = builder.select(has_shrunk, outer, nearest);
        let is_negative = builder.compare_constant(IntPredicate::Slt, bits, 0);
        Ok(smallvec![match mode.unwrap_or_default() {
            b"round.tonearest" => nearest,
            b"round.towardzero" => toward_zero,
            b"round.upward" => builder.select(is_negative, toward_zero, from_zero),
            b"round.downward" => builder.select(is_negative, from_zero, toward_zero),
            b"round.tonearestaway" => {
                let [below, above] = [(exact, rounded), (next, exact)].map(|(a, b)| builder.binary(op::FSUB, a, b));
                let is_tie = builder.compare_floats(Oeq, below, above);
                builder.select(is_tie, from_zero, nearest)
            }
            _ => return Err(Error::new("'llvm.fptrunc.round' needs a fixed rounding mode")),
        }])
    }

    /// `llvm.sincospi`: takes whole quarter turns off the angle, which is exact, and multiplies only the rest by pi.
    pub(super) fn sine_and_cosine_of_half_turns(&mut self, angle: VReg) -> Result<Results> {
        let builder = &mut self.builder;
        let narrow = builder.ty(angle);
        let ty = if narrow.element_bits() < 64 { narrow.with_element(Type::F64) } else { narrow };
        let angle = builder.convert(op::FPEXT, ty, angle);
        let [zero, half, two] = [0.0, 0.5, 2.0].map(|number| float(builder, ty, number));
        let within_turn = builder.binary(op::FREM, angle, two);
        let quarters = builder.binary(op::FMUL, within_turn, two);
        let quarters = builder.unary(op::FROUNDEVEN, quarters);
        let whole = builder.binary(op::FMUL, quarters, half);
        let rest = builder.binary(op::FSUB, within_turn, whole);
        let radians = PI_PARTS.iter().rev().fold(zero, |sum, &part| {
            let part = float(builder, ty, part);
            let product = builder.binary(op::FMUL, rest, part);
            builder.binary(op::FADD, sum, product)
        });
        let pair = self.math(Intrinsic::SinCos, &[radians], &[ty, ty])?.expect("the library has sincos");

        let builder = &mut self.builder;
        let quarters = builder.convert(op::FPTOSI_SAT, ty.with_element(Type::I32), quarters);
        let one_more = builder.with_constant(op::ADD, quarters, 1);
        let [sine, cosine] = [quarters, one_more].map(|quarters| turned_sine(builder, pair[0], pair[1], quarters));
        // A sine of zero has the sign of the angle, and a cosine of zero is positive.
        let signed_zero = builder.binary(op::FCOPYSIGN, zero, angle);
        let results = [(sine, signed_zero), (cosine, zero)].map(|(value, its_zero)| {
            let is_zero = builder.compare_floats(Oeq, value, zero);
            let value = builder.select(is_zero, its_zero, value);
            builder.convert(op::FPTRUNC, narrow, value)
        });
        Ok(results.into())
    }
}

/// A constant of a type that is at least as wide as `double`.
fn float(builder: &mut Builder, ty: Type, number: f64) -> VReg {
    let bits = builder.constant(ty.with_element(Type::I64), number.to_bits() as i64);
    let double = builder.bitcast(ty.with_element(Type::F64), bits);
    builder.convert(op::FPEXT, ty, double)
}

/// The sine of an angle that is some quarter turns more than the one whose sine and cosine are given.
fn turned_sine(builder: &mut Builder, sine: VReg, cosine: VReg, quarters: VReg) -> VReg {
    let [is_swapped, is_negated] = [1, 2].map(|bit| {
        let masked = builder.with_constant(op::AND, quarters, bit);
        builder.compare_constant(IntPredicate::Ne, masked, 0)
    });
    let value = builder.select(is_swapped, cosine, sine);
    let negated = builder.unary(op::FNEG, value);
    builder.select(is_negated, negated, value)
}
