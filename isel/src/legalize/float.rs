//! Floating-point operations that the target lacks.
//!
//! Signs and classes are a matter of bits. The 16-bit formats are computed in `float`, which has more than twice their
//! precision, so that rounding twice gives the same result as rounding once. The rest are calls to libgcc and libm.

use llc_ir::{FloatPredicate, IntPredicate};
use llc_machine_ir::{Hints, Opcode, Type, VReg, op};
use smallvec::SmallVec;

use super::{Legalizer, Operation};

/// The layout of a binary floating-point type.
#[derive(Clone, Copy)]
pub(super) struct Format {
    /// The bits of the significand, the leading one included.
    pub precision: u32,
    /// Where the exponent starts.
    exponent_shift: u32,
    bias: u32,
}

impl Format {
    pub fn of(ty: Type) -> Format {
        let (precision, exponent_shift) = match ty.element() {
            Type::BF16 => (8, 7),
            Type::F16 => (11, 10),
            Type::F32 => (24, 23),
            Type::F64 => (53, 52),
            Type::F80 => (64, 64),
            _ => (113, 112),
        };
        Format { precision, exponent_shift, bias: (1 << (ty.element_bits() - exponent_shift - 2)) - 1 }
    }

    /// The bits of a power of two, or of infinity if it is too large.
    pub fn power_of_two(self, exponent: u32) -> u128 {
        self.with_biased_exponent(self.bias + exponent.min(self.bias + 1))
    }

    fn with_biased_exponent(self, exponent: u32) -> u128 {
        let stores_leading_one = self.precision == self.exponent_shift;
        u128::from(exponent) << self.exponent_shift | u128::from(stores_leading_one) << (self.precision - 1)
    }
}

impl Legalizer<'_> {
    pub(super) fn lower_float(&mut self, operation: Operation) -> Option<VReg> {
        if let Some(result) = self.expand_float(operation) {
            return Some(result);
        }
        let arguments: SmallVec<[VReg; 3]> = self.function.virtual_reads(operation.inst).collect();
        let ty = self.ty(arguments[0]);
        if ty.bits() == 16 {
            return Some(self.compute_widened(operation, &arguments));
        }
        if operation.opcode == op::FCMP {
            let predicate = self.function.float_predicate(operation.inst);
            return (ty == Type::F128).then(|| self.compare_quads(predicate, &arguments));
        }
        Some(self.call(library_function(operation.opcode, ty)?, &arguments, ty))
    }

    /// The rules that need no call, and so hold for vectors too.
    pub(super) fn expand_float(&mut self, operation: Operation) -> Option<VReg> {
        let ty = operation.ty;
        Some(match operation.opcode {
            op::FNEG | op::FABS | op::FCOPYSIGN => self.change_sign(operation),
            op::IS_FPCLASS => self.test_classes(operation),
            op::FMULADD if self.supports(op::FMA, ty) => self.builder.ternary(op::FMA, self.inputs(operation)),
            op::FMULADD => {
                let [left, right, addend] = self.inputs(operation);
                let product = self.binary(op::FMUL, left, right);
                self.binary(op::FADD, product, addend)
            }
            op::FROUND if self.supports(op::FTRUNC, ty) => {
                // One half itself would round the float just below it up to one.
                let ([value], format) = (self.inputs(operation), Format::of(ty));
                let nearly_half = self.pattern(ty, format.with_biased_exponent(format.bias - 1) - 1);
                let step = self.binary(op::FCOPYSIGN, nearly_half, value);
                let sum = self.binary(op::FADD, value, step);
                self.unary(op::FTRUNC, sum)
            }
            op::FCANONICALIZE => {
                let ([value], one) = (self.inputs(operation), self.power_of_two(ty, 0));
                self.binary(op::FMUL, value, one)
            }
            opcode if (op::FMINNUM..=op::FMAXIMUMNUM).contains(&opcode) && ty.element_bits() > 16 => {
                self.float_extreme(operation)
            }
            _ => return None,
        })
    }

    pub(super) fn power_of_two(&mut self, ty: Type, exponent: u32) -> VReg {
        self.pattern(ty, Format::of(ty).power_of_two(exponent))
    }

    fn change_sign(&mut self, operation: Operation) -> VReg {
        let ([value], ty) = (self.inputs(operation), operation.ty);
        let (sign, rest) = (self.sign_bit(ty.to_integer()), self.signed_maximum(ty.to_integer()));
        let bits = self.bits_of(value);
        let mut result = if operation.opcode == op::FNEG { self.xor(bits, sign) } else { self.and(bits, rest) };
        if operation.opcode == op::FCOPYSIGN {
            let [_, model] = self.inputs(operation);
            let model = self.bits_of(model);
            let sign = self.and(model, sign);
            result = self.or(result, sign);
        }
        self.bitcast(ty, result)
    }

    /// The three kinds of minimum and maximum. They differ in what they make of NaNs, and in whether zeros are ordered.
    fn float_extreme(&mut self, operation: Operation) -> VReg {
        let ([left, right], Operation { opcode, hints, ty, .. }) = (self.inputs(operation), operation);
        let is_minimum = matches!(opcode, op::FMINNUM | op::FMINIMUM | op::FMINIMUMNUM);
        let prefers_left = if is_minimum { FloatPredicate::Olt } else { FloatPredicate::Ogt };
        let prefers_left = self.compare_floats(prefers_left, left, right);
        let mut result = self.select(prefers_left, left, right);
        if !matches!(opcode, op::FMINNUM | op::FMAXNUM) && !hints.contains(Hints::NO_SIGNED_ZEROS) {
            // Equal numbers differ at most in the sign of zero.
            let [left_bits, right_bits] = [left, right].map(|value| self.bits_of(value));
            let merged = self.binary(if is_minimum { op::OR } else { op::AND }, left_bits, right_bits);
            let (merged, are_equal) = (self.bitcast(ty, merged), self.compare_floats(FloatPredicate::Oeq, left, right));
            result = self.select(are_equal, merged, result);
        }
        if hints.contains(Hints::NO_NANS) {
            return result;
        }
        // So far, a NaN on either side has given the right operand.
        let propagates = matches!(opcode, op::FMINIMUM | op::FMAXIMUM);
        let tested = if propagates { left } else { right };
        let takes_left = self.compare_floats(FloatPredicate::Uno, tested, tested);
        self.select(takes_left, left, result)
    }

    /// Each class is a range of bit patterns, and neighbours are tested together.
    fn test_classes(&mut self, operation: Operation) -> VReg {
        // The bits of the mask for zero, subnormal, normal, infinite, signaling and quiet.
        const POSITIVE: [u32; 6] = [6, 7, 8, 9, 0, 1];
        const NEGATIVE: [u32; 6] = [5, 4, 3, 2, 0, 1];
        let ([value], classes) = (self.inputs(operation), self.function.imm(operation.inst, 2));
        let (ty, format) = (self.ty(value).to_integer(), Format::of(self.ty(value)));
        let (sign, infinity) = (1u128 << (ty.element_bits() - 1), format.power_of_two(u32::MAX));
        let quiet = infinity | 1 << (format.precision - 2);
        let starts = [0, 1, format.with_biased_exponent(1), infinity, infinity + 1, quiet, sign];
        let (bits, all_but_sign) = (self.bits_of(value), self.signed_maximum(ty));
        let magnitude = self.and(bits, all_but_sign);
        let signs = |class: usize| [POSITIVE[class], NEGATIVE[class]].map(|bit| classes >> bit & 1 == 1);
        let mut result = self.constant(operation.ty, 0);
        for run in [0, 1, 2, 3, 4, 5].chunk_by(|&one, &other| signs(one) == signs(other)) {
            let (start, end) = (starts[run[0]], starts[run[0] + run.len()]);
            let (tested, first) = match signs(run[0]) {
                [false, false] => continue,
                [true, true] => (magnitude, start),
                [true, false] => (bits, start),
                [false, true] => (bits, start | sign),
            };
            let (first, length) = (self.pattern(ty, first), self.pattern(ty, end - start));
            let position = self.sub(tested, first);
            let is_inside = self.compare(IntPredicate::Ult, position, length);
            result = self.or(result, is_inside);
        }
        result
    }

    fn compute_widened(&mut self, operation: Operation, arguments: &[VReg]) -> VReg {
        let wide = if operation.opcode == op::FMA { Type::F64 } else { Type::F32 };
        let arguments: SmallVec<[VReg; 3]> =
            arguments.iter().map(|&value| self.convert(op::FPEXT, wide, value)).collect();
        let result = match arguments[..] {
            [left, right] if operation.opcode == op::FCMP => {
                return self.builder.compare_floats(self.builder.function.float_predicate(operation.inst), left, right);
            }
            [left, right] => self.hinted_binary(operation.opcode, left, right, operation.hints),
            [left, right, addend] => {
                let exact_product = self.binary(op::FMUL, left, right);
                self.sum_rounded_to_odd(exact_product, addend)
            }
            _ => self.unary(operation.opcode, arguments[0]),
        };
        self.convert(op::FPTRUNC, operation.ty, result)
    }

    /// Knuth's two-sum gives the rounding error, which tells on which side of the sum the exact one lies.
    fn sum_rounded_to_odd(&mut self, left: VReg, right: VReg) -> VReg {
        let sum = self.binary(op::FADD, left, right);
        let right_share = self.binary(op::FSUB, sum, left);
        let left_share = self.binary(op::FSUB, sum, right_share);
        let errors = [(left, left_share), (right, right_share)].map(|(term, share)| self.binary(op::FSUB, term, share));
        let (error, zero) = (self.binary(op::FADD, errors[0], errors[1]), self.constant(Type::F64, 0));
        let is_inexact = self.compare_floats(FloatPredicate::One, error, zero);
        let [sum_bits, error_bits] = [sum, error].map(|value| self.bits_of(value));
        let signs = self.xor(sum_bits, error_bits);
        let is_too_large = self.is_negative(signs);
        self.round_to_odd(sum, is_inexact, is_too_large)
    }

    /// Turns a result that was rounded to nearest into the neighbour of the exact value whose last bit is set. That
    /// can be rounded again, to at least two bits less, without harm.
    pub(super) fn round_to_odd(&mut self, nearest: VReg, is_inexact: VReg, is_too_large: VReg) -> VReg {
        let (ty, bits) = (self.ty(nearest), self.bits_of(nearest));
        let excess = self.convert(op::ZEXT, ty.to_integer(), is_too_large);
        let truncated = self.sub(bits, excess);
        let odd = self.with_constant(op::OR, truncated, 1);
        let result = self.select(is_inexact, odd, bits);
        self.bitcast(ty, result)
    }

    /// Each of libgcc's functions returns a number that compares with zero as the operands do, and fails on NaNs.
    fn compare_quads(&mut self, predicate: FloatPredicate, operands: &[VReg]) -> VReg {
        let (name, test) = match predicate {
            FloatPredicate::False => return self.constant(Type::I1, 0),
            FloatPredicate::Oeq => ("__eqtf2", IntPredicate::Eq),
            FloatPredicate::Ogt => ("__gttf2", IntPredicate::Sgt),
            FloatPredicate::Oge => ("__getf2", IntPredicate::Sge),
            FloatPredicate::Olt => ("__lttf2", IntPredicate::Slt),
            FloatPredicate::Ole => ("__letf2", IntPredicate::Sle),
            FloatPredicate::Ord => ("__unordtf2", IntPredicate::Eq),
            FloatPredicate::One => {
                let [less, greater] =
                    [FloatPredicate::Olt, FloatPredicate::Ogt].map(|one| self.compare_quads(one, operands));
                return self.or(less, greater);
            }
            _ => {
                let opposite = self.compare_quads(predicate.inverse(), operands);
                return self.not(opposite);
            }
        };
        let order = self.call(name, operands, Type::I32);
        self.compare_constant(test, order, 0)
    }
}

fn library_function(opcode: Opcode, ty: Type) -> Option<&'static str> {
    macro_rules! libm {
        ($name:literal) => {
            match ty {
                Type::F32 => concat!($name, "f"),
                Type::F64 => $name,
                Type::F80 => concat!($name, "l"),
                _ => concat!($name, "f128"),
            }
        };
    }
    Some(match (opcode, ty) {
        (op::FADD, Type::F128) => "__addtf3",
        (op::FSUB, Type::F128) => "__subtf3",
        (op::FMUL, Type::F128) => "__multf3",
        (op::FDIV, Type::F128) => "__divtf3",
        (op::FREM, _) => libm!("fmod"),
        (op::FSQRT, _) => libm!("sqrt"),
        (op::FMA, _) => libm!("fma"),
        (op::FFLOOR, _) => libm!("floor"),
        (op::FCEIL, _) => libm!("ceil"),
        (op::FTRUNC, _) => libm!("trunc"),
        (op::FRINT, _) => libm!("rint"),
        (op::FNEARBYINT, _) => libm!("nearbyint"),
        (op::FROUND, _) => libm!("round"),
        (op::FROUNDEVEN, _) => libm!("roundeven"),
        _ => return None,
    })
}
