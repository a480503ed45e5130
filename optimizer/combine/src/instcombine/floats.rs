//! Floats. Without fast-math flags, a rewrite keeps every result but the sign and payload of a NaN.

use llc_ir::{BinaryOp, CastOp, Flags, FloatPredicate, Intrinsic, Operation, Type, Value};
use llc_opt_analysis::fold::Float;
use llc_opt_analysis::known_bits::width;

use super::Combiner;

impl Combiner<'_> {
    pub(super) fn as_float(&self, value: Value) -> Option<Float> {
        Float::of_value(self.function, value)
    }

    pub(super) fn is_float(&self, value: Value, number: f64) -> bool {
        self.as_float(value).and_then(Float::as_f64).is_some_and(|it| it.to_bits() == number.to_bits())
    }

    fn as_negation(&self, value: Value) -> Option<Value> {
        (self.function.operation(value) == Operation::FNeg).then(|| self.function.operand(value, 0))
    }

    /// The opposite, if that takes no instruction.
    fn negated(&mut self, value: Value) -> Option<Value> {
        self.as_negation(value).or_else(|| {
            self.as_float(value).map(|number| self.function.float(self.function.ty(value), number.negated().bits()))
        })
    }

    pub(super) fn float_binary(&mut self, it: Value, op: BinaryOp) -> Option<Value> {
        use BinaryOp::*;
        if op.is_commutative() && self.order_operands(it, 0) {
            return Some(it);
        }
        let ([left, right], flags, ty) = (self.operands(it), self.function.flags(it), self.function.ty(it));
        let negates = |this: &mut Self, value| Some(this.make(Operation::FNeg, flags, ty, &[value]));
        let (op, left, right) = match (op, self.as_negation(left), self.as_negation(right)) {
            (FSub, ..) if self.is_float(left, -0.0) || self.is_float(left, 0.0) && flags.contains(Flags::NSZ) => {
                return negates(self, right);
            }
            (FMul | FDiv, ..) if self.is_float(right, -1.0) => return negates(self, left),
            (FSub, ..) if let Some(opposite) = self.negated(right) => (FAdd, left, opposite),
            (FAdd, _, Some(inner)) => (FSub, left, inner),
            (FAdd, Some(inner), _) => (FSub, right, inner),
            (FMul | FDiv, Some(inner), _) if let Some(opposite) = self.negated(right) => (op, inner, opposite),
            (FDiv, ..) if let Some(inverse) = self.inverse(right, flags) => {
                (FMul, left, self.function.float(ty, inverse.bits()))
            }
            _ => {
                return self
                    .regroup_numbers(it, op)
                    .or_else(|| self.push_into_choices(it))
                    .or_else(|| self.out_of_shuffles(it));
            }
        };
        Some(self.make_binary(op, flags, left, right))
    }

    fn inverse(&self, divisor: Value, flags: Flags) -> Option<Float> {
        let number = self.as_float(divisor)?;
        let rounded = || {
            Some(Float::from_f64(self.function.ty(divisor), 1.0)?.binary(BinaryOp::FDiv, number))
                .filter(|it| it.is_normal())
        };
        number.exact_inverse().or_else(|| flags.contains(Flags::ARCP).then(rounded)?)
    }

    fn regroup_numbers(&mut self, it: Value, op: BinaryOp) -> Option<Value> {
        let [left, right] = self.operands(it);
        let [inner, first] = self.as_binary(left, op).filter(|_| op.is_commutative())?;
        let flags = Some(self.function.flags(it) & self.function.flags(left))
            .filter(|flags| flags.contains(Flags::REASSOC | Flags::NSZ))?;
        let number = Some(self.as_float(first)?.binary(op, self.as_float(right)?))
            .filter(|it| it.is_normal() || op == BinaryOp::FAdd && it.is_zero())?;
        let number = self.function.float(self.function.ty(it), number.bits());
        Some(self.make_binary(op, flags, inner, number))
    }

    pub(super) fn float_negation(&mut self, it: Value) -> Option<Value> {
        let source = self.sole(self.function.operand(it, 0))?;
        let Operation::Binary(op) = self.function.operation(source) else { return None };
        let ([left, right], flags) = (self.operands(source), self.function.flags(source));
        let (left, right) = match op {
            BinaryOp::FSub if self.function.flags(it).contains(Flags::NSZ) => (right, left),
            BinaryOp::FMul | BinaryOp::FDiv => {
                self.negated(right).map(|right| (left, right)).or_else(|| Some((self.negated(left)?, right)))?
            }
            _ => return None,
        };
        Some(self.make_binary(op, flags, left, right))
    }

    /// The same number in the narrower type `ty`, if that takes no instruction.
    fn narrowed_float(&mut self, value: Value, ty: Type) -> Option<Value> {
        match self.as_float(value) {
            Some(number) => {
                // A denormal may be taken for zero.
                let narrow = number.convert_exactly(ty).filter(|it| !it.is_denormal())?;
                Some(self.function.float(ty, narrow.bits()))
            }
            None => self.as_cast(value, CastOp::FpExt).filter(|&source| self.function.ty(source) == ty),
        }
    }

    pub(super) fn float_compare(&mut self, it: Value, predicate: FloatPredicate) -> Option<Value> {
        use FloatPredicate::*;
        if self.order_operands(it, 0) {
            self.function.set_operation(it, Operation::FCmp(predicate.swapped()));
            return Some(it);
        }
        let ([left, right], flags, ty) = (self.operands(it), self.function.flags(it), self.function.ty(it));
        let (predicate, operands) = match self.function.operation(left) {
            _ if left == right && !self.function.is_constant(left) => {
                let tested = FloatPredicate::ALL[predicate as usize & Uno as usize
                    | if predicate as u8 & Oeq as u8 != 0 { Ord as usize } else { 0 }];
                (tested, [left, self.function.zero(self.function.ty(left))])
            }
            Operation::FNeg if let Some(opposite) = self.negated(right) => {
                (predicate.swapped(), [self.function.operand(left, 0), opposite])
            }
            Operation::Cast(CastOp::FpExt)
                if let Some(narrow) = self.narrowed_float(right, self.function.ty(self.function.operand(left, 0))) =>
            {
                (predicate, [self.function.operand(left, 0), narrow])
            }
            _ => return self.push_into_choices(it),
        };
        Some(self.make(Operation::FCmp(predicate), flags, ty, &operands))
    }

    pub(super) fn cast_float(&mut self, it: Value, op: CastOp, source: Value, ty: Type) -> Option<Value> {
        use CastOp::*;
        let Operation::Cast(inner) = self.function.operation(source) else {
            return (op == FpTrunc).then(|| self.narrow_operation(source, ty))?;
        };
        let origin = self.function.operand(source, 0);
        match (inner, op) {
            (FpExt, FpExt | FpToSi | FpToUi) | (SExt, SiToFp) => Some(self.make_cast(op, origin, ty)),
            (ZExt, SiToFp | UiToFp) if self.function.ty(origin).element_bits() < 32 => {
                Some(self.make_cast(UiToFp, origin, ty))
            }
            (SiToFp | UiToFp, FpExt | FpTrunc)
                if self.is_exact_conversion(source) && self.function.has_one_use(source) =>
            {
                Some(self.make_cast(inner, origin, ty))
            }
            (SiToFp | UiToFp, FpToSi | FpToUi) if self.is_exact_conversion(source) => {
                Some(self.make_resize(if inner == SiToFp { SExt } else { ZExt }, origin, self.function.ty(it)))
            }
            _ => None,
        }
    }

    fn is_exact_conversion(&self, cast: Value) -> bool {
        let (integer, ty) = (self.function.operand(cast, 0), self.function.ty(cast));
        let is_signed = self.function.operation(cast) == Operation::Cast(CastOp::SiToFp);
        let known = width(self.function.ty(integer)).and_then(|_| self.facts().bits(integer));
        let digits =
            known.map(|known| known.bits() - if is_signed { known.sign_bits() } else { known.leading_zeros() });
        digits.zip(Float::precision(ty)).is_some_and(|(digits, precision)| digits <= precision)
    }

    /// Rounding twice gives the same as rounding once, if the first has more than twice the digits (Figueroa).
    fn narrow_operation(&mut self, wide: Value, ty: Type) -> Option<Value> {
        use Intrinsic::*;
        (self.function.has_one_use(wide) && (self.function.ty(wide).element(), ty.element()) == (Type::F64, Type::F32))
            .then_some(())?;
        let first = match self.function.operation(wide) {
            Operation::Binary(_) | Operation::FNeg => 0,
            _ => self
                .view()
                .called_intrinsic(wide)
                .filter(|it| *it == Sqrt || (Fabs..=RoundEven).contains(it))
                .map(|_| 1)?,
        };
        let mut operands = self.operand_list(wide);
        for operand in &mut operands[first..] {
            *operand = self.narrowed_float(*operand, ty)?;
        }
        Some(self.make_like(wide, self.function.flags(wide) - Flags::NINF, ty, &operands))
    }

    pub(super) fn float_intrinsic(&mut self, it: Value, intrinsic: Intrinsic) -> Option<Value> {
        use Intrinsic::*;
        let (flags, ty) = (self.function.flags(it), self.function.ty(it));
        match (intrinsic, self.function.arguments_of(it)) {
            (Fma | FMulAdd | MinNum | MaxNum, &[first, second, ..])
                if self.function.is_constant(first) && !self.function.is_constant(second) =>
            {
                self.order_operands(it, 1).then_some(it)
            }
            (Fma | FMulAdd, &[factor, other, addend]) if self.is_float(other, 1.0) => {
                Some(self.make_binary(BinaryOp::FAdd, flags, factor, addend))
            }
            (Fma | FMulAdd, &[factor, other, addend]) if self.is_float(other, -1.0) => {
                Some(self.make_binary(BinaryOp::FSub, flags, addend, factor))
            }
            (Fma | FMulAdd, &[factor, other, addend]) if self.is_float(addend, -0.0) => {
                Some(self.make_binary(BinaryOp::FMul, flags, factor, other))
            }
            (FMulAdd, &[factor, other, addend]) if self.function.is_constant(factor) => {
                let product = self.make_binary(BinaryOp::FMul, flags, factor, other);
                Some(self.make_binary(BinaryOp::FAdd, flags, addend, product))
            }
            (Fma | FMulAdd, &[factor, other, addend]) => {
                let (factor, other) = (self.as_negation(factor)?, self.negated(other)?);
                Some(self.make_intrinsic(intrinsic, flags, ty, &[factor, other, addend]))
            }
            (Fabs, &[source]) => {
                let inner = self.as_negation(source)?;
                self.forget_argument_promises(it);
                self.with_operand(it, 1, inner)
            }
            (Pow, &[base, exponent]) => self.power(it, base, exponent),
            _ => None,
        }
    }

    /// The powers that one operation gives exactly.
    pub(super) fn power(&mut self, call: Value, base: Value, exponent: Value) -> Option<Value> {
        let (flags, ty) = (self.function.flags(call), self.function.ty(call));
        let exponent = self.as_float(exponent)?.as_f64()?;
        let one = self.function.float(ty, Float::from_f64(ty, 1.0)?.bits());
        Some(match exponent {
            0.0 => one,
            1.0 => base,
            2.0 => self.make_binary(BinaryOp::FMul, flags, base, base),
            -1.0 => self.make_binary(BinaryOp::FDiv, flags, one, base),
            0.5 if flags.contains(Flags::NSZ | Flags::NINF | Flags::NNAN) => {
                self.make_intrinsic(Intrinsic::Sqrt, flags, ty, &[base])
            }
            _ => return None,
        })
    }

    /// Without NaNs and signed zeros, a `select` on an ordering is a minimum, a maximum or a magnitude.
    pub(super) fn select_of_floats(&mut self, it: Value) -> Option<Value> {
        let ([condition, if_true, if_false], flags) = (self.operands(it), self.function.flags(it));
        let Operation::FCmp(predicate) = self.function.operation(condition) else { return None };
        flags.contains(Flags::NNAN | Flags::NSZ).then_some(())?;
        let is_less = match predicate as u8 & FloatPredicate::One as u8 {
            bits if bits == FloatPredicate::Olt as u8 => true,
            bits => (bits == FloatPredicate::Ogt as u8).then_some(false)?,
        };
        let ([left, right], ty) = (self.operands(condition), self.function.ty(it));
        let arms = if is_less { [if_true, if_false] } else { [if_false, if_true] };
        // The select promises nothing of the arm that it does not take.
        let flags = flags - (Flags::NINF - self.function.flags(condition));
        match arms {
            _ if !self.function.flags(condition).contains(Flags::NNAN) => None,
            _ if arms == [left, right] => Some(self.make_intrinsic(Intrinsic::MinNum, flags, ty, &arms)),
            _ if arms == [right, left] => Some(self.make_intrinsic(Intrinsic::MaxNum, flags, ty, &arms)),
            [below, above] => {
                let is_magnitude =
                    above == left && self.as_negation(below) == Some(left) && self.as_float(right)?.is_zero();
                is_magnitude.then(|| self.make_intrinsic(Intrinsic::Fabs, flags, ty, &[left]))
            }
        }
    }
}
