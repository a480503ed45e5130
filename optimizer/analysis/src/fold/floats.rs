//! Floats of every format but `ppc_fp128`, computed in software so that the host does not matter.

use std::cmp::Ordering;

use llc_ir::{BinaryOp, Body, Constant, ConstantId, ConstantPool, FloatKind, FloatPredicate, Type, Value};
use llc_opt_core::Int;
use rustc_apfloat::{Float as _, FloatConvert, Round, Status, ieee};

use super::Folder;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Float {
    kind: FloatKind,
    bits: u128,
}

/// Evaluates `$body` with `$format` as the type of a format.
macro_rules! in_format {
    ($kind:expr, $format:ident => $body:expr) => {
        in_format!($kind, $format => $body; Half Half, BFloat BFloat, Single Single, Double Double, X87 X87DoubleExtended, Quad Quad)
    };
    ($kind:expr, $format:ident => $body:expr; $($variant:ident $ty:ident),*) => {
        match $kind {
            $(FloatKind::$variant => {
                type $format = ieee::$ty;
                $body
            })*
            FloatKind::DoubleDouble => unreachable!("no number has this format"),
        }
    };
}

fn format_of(ty: Type) -> Option<FloatKind> {
    ty.float_kind().filter(|&kind| kind != FloatKind::DoubleDouble)
}

impl Float {
    /// A scalar, or a splat without undefined lanes.
    pub fn of_constant(pool: &ConstantPool, id: ConstantId) -> Option<Float> {
        let kind = format_of(pool.ty(id))?;
        let bits = if let Constant::Aggregate(_) = pool[id] { None } else { pool.lane_bits(id, 0) };
        Some(Float { kind, bits: bits? })
    }

    pub fn of_value(body: &Body, value: Value) -> Option<Float> {
        Float::of_constant(&body.constants, body.constant_id(value)?)
    }

    /// Rounded to the format of `ty`.
    pub fn from_f64(ty: Type, number: f64) -> Option<Float> {
        Float { kind: FloatKind::Double, bits: number.to_bits().into() }.convert(ty)
    }

    pub fn from_int(ty: Type, number: Int, is_signed: bool) -> Option<Float> {
        let kind = format_of(ty)?;
        let bits = in_format!(kind, F => if is_signed { F::from_i128(number.signed()) } else { F::from_u128(number.unsigned()) }.value.to_bits());
        Some(Float { kind, bits })
    }

    /// How many bits of an integer the format of `ty` holds exactly.
    pub fn precision(ty: Type) -> Option<u32> {
        Some(in_format!(format_of(ty)?, F => F::PRECISION as u32))
    }

    pub const fn bits(self) -> u128 {
        self.bits
    }

    pub fn to_constant(self, pool: &mut ConstantPool, ty: Type) -> ConstantId {
        pool.intern(ty, Constant::float(self.bits))
    }

    /// Quad precision holds the numbers of every format.
    fn exact(self) -> ieee::Quad {
        in_format!(self.kind, F => F::from_bits(self.bits).convert(&mut false).value)
    }

    pub fn convert(self, ty: Type) -> Option<Float> {
        let kind = format_of(ty)?;
        Some(Float {
            kind,
            bits: in_format!(kind, F => FloatConvert::<F>::convert(self.exact(), &mut false).value.to_bits()),
        })
    }

    /// `None` if that would change the number, or it is none.
    pub fn convert_exactly(self, ty: Type) -> Option<Float> {
        self.convert(ty).filter(|converted| converted.order(self) == Some(Ordering::Equal))
    }

    /// `None` if that would change the number, or it is none.
    pub fn as_f64(self) -> Option<f64> {
        match self.kind {
            FloatKind::Double => Some(f64::from_bits(self.bits as u64)).filter(|number| !number.is_nan()),
            FloatKind::Single => Some(f32::from_bits(self.bits as u32).into()).filter(|number: &f64| !number.is_nan()),
            _ => self.convert_exactly(Type::F64)?.as_f64(),
        }
    }

    /// Rounded towards zero and saturated, and whether it fitted.
    pub fn to_int(self, bits: u32, is_signed: bool) -> (Int, bool) {
        let whole = self.exact().round_to_integral(Round::TowardZero).value;
        let whole = if whole.is_zero() { whole.abs() } else { whole };
        if is_signed && bits == 1 {
            // The library needs a bit beside the sign.
            let (wider, fits) = self.to_int(2, true);
            return (Int::new(1, wider.is_negative().into()), fits && matches!(wider.signed(), -1 | 0));
        }
        let result = match is_signed {
            true => whole.to_i128(bits as usize).map(|number| number as u128),
            false => whole.to_u128(bits as usize),
        };
        (Int::new(bits, result.value), !result.status.contains(Status::INVALID_OP))
    }

    pub fn is_nan(self) -> bool {
        in_format!(self.kind, F => F::from_bits(self.bits).is_nan())
    }

    pub fn is_infinite(self) -> bool {
        in_format!(self.kind, F => F::from_bits(self.bits).is_infinite())
    }

    pub fn is_denormal(self) -> bool {
        in_format!(self.kind, F => F::from_bits(self.bits).is_denormal())
    }

    pub fn is_normal(self) -> bool {
        in_format!(self.kind, F => F::from_bits(self.bits).is_normal())
    }

    pub const fn is_zero(self) -> bool {
        self.with_sign(false).bits == 0
    }

    /// Whether the sign bit is set.
    pub const fn is_negative(self) -> bool {
        self.bits >> (self.kind.bits() - 1) != 0
    }

    pub const fn with_sign(self, is_negative: bool) -> Float {
        if self.is_negative() == is_negative { self } else { self.negated() }
    }

    pub const fn negated(self) -> Float {
        Float { bits: self.bits ^ 1 << (self.kind.bits() - 1), ..self }
    }

    pub fn order(self, other: Float) -> Option<Ordering> {
        self.exact().partial_cmp(&other.exact())
    }

    pub fn binary(self, op: BinaryOp, other: Float) -> Float {
        let bits = in_format!(self.kind, F => {
            let (left, right) = (F::from_bits(self.bits), F::from_bits(other.bits));
            let result = match op {
                BinaryOp::FAdd => left + right,
                BinaryOp::FSub => left - right,
                BinaryOp::FMul => left * right,
                BinaryOp::FDiv => left / right,
                _ => left.c_fmod(right),
            };
            result.value.to_bits()
        });
        Float { bits, ..self }
    }

    /// The number to multiply by in place of dividing by this one, if that gives the same.
    pub fn exact_inverse(self) -> Option<Float> {
        Some(Float { bits: in_format!(self.kind, F => F::from_bits(self.bits).get_exact_inverse()?.to_bits()), ..self })
    }

    pub(super) fn multiply_add(self, factor: Float, addend: Float) -> Float {
        let bits = in_format!(self.kind, F => F::from_bits(self.bits).mul_add(F::from_bits(factor.bits), F::from_bits(addend.bits)).value.to_bits());
        Float { bits, ..self }
    }

    pub(super) fn rounded(self, round: Round) -> Float {
        Float {
            bits: in_format!(self.kind, F => F::from_bits(self.bits).round_to_integral(round).value.to_bits()),
            ..self
        }
    }
}

impl Folder<'_> {
    /// Undef is taken for a NaN.
    fn float_or_nan(&self, id: ConstantId) -> Option<Float> {
        if self.is_undef(id) { Float::from_f64(self.pool.ty(id), f64::NAN) } else { self.float(id) }
    }

    pub(super) fn float_binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: ConstantId,
        right: ConstantId,
    ) -> Option<ConstantId> {
        Some(self.float_or_nan(left)?.binary(op, self.float_or_nan(right)?).to_constant(self.pool, ty))
    }

    pub(super) fn float_compare(&self, predicate: FloatPredicate, left: ConstantId, right: ConstantId) -> Option<bool> {
        let outcome = match self.float_or_nan(left)?.order(self.float_or_nan(right)?) {
            Some(Ordering::Equal) => FloatPredicate::Oeq,
            Some(Ordering::Greater) => FloatPredicate::Ogt,
            Some(Ordering::Less) => FloatPredicate::Olt,
            None => FloatPredicate::Uno,
        };
        Some(predicate as u8 & outcome as u8 != 0)
    }
}
