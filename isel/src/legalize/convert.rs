//! Conversions to and from floating point. Each rounds once, or twice only where that cannot change the result.

use llc_ir::{FloatPredicate, IntPredicate};
use llc_machine_ir::{Hints, Opcode, Type, VReg, op};

use super::float::Format;
use super::{Legalizer, Operation};

impl Legalizer<'_> {
    pub(super) fn lower_conversion(&mut self, operation: Operation) -> Option<VReg> {
        let ([value], Operation { opcode, ty, .. }) = (self.inputs(operation), operation);
        let from = self.ty(value);
        match opcode {
            op::SITOFP | op::UITOFP => self.integer_to_float(operation, value),
            op::FPEXT if (from, ty) == (Type::BF16, Type::F32) => {
                let bits = self.bits_of(value);
                let bits = self.convert(op::ANYEXT, Type::I32, bits);
                let bits = self.shl(bits, 16);
                Some(self.bitcast(ty, bits))
            }
            _ if from.bits() == 16 && ty != Type::F32 => {
                let single = self.convert(op::FPEXT, Type::F32, value);
                Some(self.convert(opcode, ty, single))
            }
            op::FPTRUNC if ty == Type::BF16 => Some(self.round_to_bfloat(value)),
            op::FPEXT | op::FPTRUNC => Some(self.call(resizing_function(from, ty)?, &[value], ty)),
            op::FPTOSI_SAT | op::FPTOUI_SAT => Some(self.convert_saturating(operation, value)),
            _ => self.float_to_integer(operation, value),
        }
    }

    /// Inline, because libgcc has no function for it before GCC 13.
    fn round_to_bfloat(&mut self, value: VReg) -> VReg {
        let (from, mut single) = (self.ty(value), self.convert(op::FPTRUNC, Type::F32, value));
        if from != Type::F32 {
            let restored = self.convert(op::FPEXT, from, single);
            let is_inexact = self.compare_floats(FloatPredicate::One, restored, value);
            let [rounded, exact] = [restored, value].map(|value| self.unary(op::FABS, value));
            let is_too_large = self.compare_floats(FloatPredicate::Ogt, rounded, exact);
            single = self.round_to_odd(single, is_inexact, is_too_large);
        }
        let bits = self.bits_of(single);
        let upper = self.lshr(bits, 16);
        let parity = self.with_constant(op::AND, upper, 1);
        let half = self.with_constant(op::ADD, parity, 0x7fff);
        let rounded = self.add(bits, half);
        let rounded = self.lshr(rounded, 16);
        let quiet = self.with_constant(op::OR, upper, 0x40);
        let is_nan = self.compare_floats(FloatPredicate::Uno, single, single);
        let result = self.select(is_nan, quiet, rounded);
        let result = self.convert(op::TRUNC, Type::I16, result);
        self.bitcast(Type::BF16, result)
    }

    fn integer_to_float(&mut self, operation: Operation, value: VReg) -> Option<VReg> {
        let (Operation { opcode, ty, .. }, from) = (operation, self.ty(value));
        if ty.bits() == 16 {
            // What `float` cannot hold exactly is infinite as a `half`.
            let wider = if ty == Type::F16 {
                self.convert(opcode, Type::F32, value)
            } else {
                self.float_rounded_to_odd(opcode, value)
            };
            return Some(self.convert(op::FPTRUNC, ty, wider));
        }
        if opcode == op::UITOFP && operation.hints.contains(Hints::NON_NEGATIVE) {
            return Some(self.convert(op::SITOFP, ty, value));
        }
        let extension = if opcode == op::SITOFP { op::SEXT } else { op::ZEXT };
        let whole = conversion_type(from)?;
        if whole != from {
            let value = self.convert(extension, whole, value);
            return Some(self.convert(op::SITOFP, ty, value));
        }
        if from == Type::I128 || !self.converts(op::SITOFP, ty, Type::I64) {
            return Some(self.call(integer_function(opcode, from, ty)?, &[value], ty));
        }
        if from == Type::I32 {
            let value = self.convert(extension, Type::I64, value);
            return Some(self.convert(op::SITOFP, ty, value));
        }
        Some(self.unsigned_to_float(ty, value))
    }

    /// From an unsigned integer, by signed conversions of the same width.
    pub(super) fn unsigned_to_float(&mut self, ty: Type, value: VReg) -> VReg {
        let half = self.ty(value).element_bits() / 2;
        if Format::of(ty).precision >= half {
            // Both halves convert exactly, so only their sum is rounded.
            let halves = [self.lshr(value, half), self.with_constant(op::AND, value, (1 << half) - 1)];
            let [high, low] = halves.map(|half| self.convert(op::SITOFP, ty, half));
            let scale = self.power_of_two(ty, half);
            let high = self.binary(op::FMUL, high, scale);
            return self.binary(op::FADD, high, low);
        }
        // A large value is halved, with the lost bit kept for rounding, and doubled again.
        let (halved, lost) = (self.lshr(value, 1), self.with_constant(op::AND, value, 1));
        let (halved, is_large) = (self.or(halved, lost), self.is_negative(value));
        let signed = self.select(is_large, halved, value);
        let converted = self.convert(op::SITOFP, ty, signed);
        let doubled = self.binary(op::FADD, converted, converted);
        self.select(is_large, doubled, converted)
    }

    /// An integer as a `double` or an `fp128` that can be rounded again: low bits that would not fit become one bit.
    fn float_rounded_to_odd(&mut self, opcode: Opcode, mut value: VReg) -> VReg {
        const STICKY: i64 = 0xffff;
        let bits = self.ty(value).bits();
        let ty = if bits <= 64 { Type::F64 } else { Type::F128 };
        if bits > Format::of(ty).precision {
            let low = self.with_constant(op::AND, value, STICKY);
            let carried = self.with_constant(op::ADD, low, STICKY);
            let marked = self.or(value, carried);
            let marked = self.with_constant(op::AND, marked, !STICKY);
            let magnitude = if opcode == op::SITOFP { self.unary(op::ABS, value) } else { value };
            let is_large = self.compare_constant(IntPredicate::Ugt, magnitude, 1 << 48);
            value = self.select(is_large, marked, value);
        }
        self.convert(opcode, ty, value)
    }

    fn float_to_integer(&mut self, operation: Operation, value: VReg) -> Option<VReg> {
        let (Operation { opcode, ty, .. }, from) = (operation, self.ty(value));
        let mut whole = conversion_type(ty)?;
        if whole == ty {
            if ty == Type::I128 || !self.converts(op::FPTOSI, Type::I64, from) {
                return Some(self.call(integer_function(opcode, ty, from)?, &[value], ty));
            }
            if ty == Type::I64 {
                return Some(self.float_to_unsigned(ty, value));
            }
            whole = Type::I64;
        }
        let signed = self.convert(op::FPTOSI, whole, value);
        Some(self.convert(op::TRUNC, ty, signed))
    }

    /// To an unsigned integer, by a signed conversion of the same width. A value in range raises no false exception.
    pub(super) fn float_to_unsigned(&mut self, ty: Type, value: VReg) -> VReg {
        let (from, top) = (self.ty(value), ty.element_bits() - 1);
        let (limit, zero) = (self.power_of_two(from, top), self.constant(from, 0));
        let is_large = self.compare_floats(FloatPredicate::Oge, value, limit);
        let excess = self.select(is_large, limit, zero);
        let reduced = self.binary(op::FSUB, value, excess);
        let (low, high) = (self.convert(op::FPTOSI, ty, reduced), self.convert(op::ZEXT, ty, is_large));
        let high = self.shl(high, top);
        self.xor(low, high)
    }

    pub(super) fn convert_saturating(&mut self, operation: Operation, value: VReg) -> VReg {
        let (ty, from, is_signed) = (operation.ty, self.ty(value), operation.opcode == op::FPTOSI_SAT);
        let mut result = self.convert(if is_signed { op::FPTOSI } else { op::FPTOUI }, ty, value);
        let limit = Format::of(from).power_of_two(ty.element_bits() - u32::from(is_signed));
        let (upper, zero) = (self.pattern(from, limit), self.constant(ty, 0));
        let mut replace_if = |this: &mut Self, predicate, bound, replacement| {
            let holds = this.compare_floats(predicate, value, bound);
            result = this.select(holds, replacement, result);
        };
        if is_signed {
            let lower = self.pattern(from, limit | 1 << (from.element_bits() - 1));
            let (least, greatest) = (self.sign_bit(ty), self.signed_maximum(ty));
            replace_if(self, FloatPredicate::Oge, upper, greatest);
            replace_if(self, FloatPredicate::Ole, lower, least);
            replace_if(self, FloatPredicate::Uno, value, zero);
        } else {
            let (lower, greatest) = (self.constant(from, 0), self.constant(ty, -1));
            replace_if(self, FloatPredicate::Oge, upper, greatest);
            replace_if(self, FloatPredicate::Ule, lower, zero);
        }
        result
    }
}

/// The narrowest integer that holds `ty` and that instructions or library functions convert.
fn conversion_type(ty: Type) -> Option<Type> {
    [Type::I32, Type::I64, Type::I128].into_iter().find(|whole| whole.bits() >= ty.bits())
}

fn resizing_function(from: Type, to: Type) -> Option<&'static str> {
    Some(match (from, to) {
        (Type::F16, Type::F32) => "__extendhfsf2",
        (Type::F32, Type::F128) => "__extendsftf2",
        (Type::F64, Type::F128) => "__extenddftf2",
        (Type::F80, Type::F128) => "__extendxftf2",
        (Type::F32, Type::F16) => "__truncsfhf2",
        (Type::F64, Type::F16) => "__truncdfhf2",
        (Type::F80, Type::F16) => "__truncxfhf2",
        (Type::F128, Type::F16) => "__trunctfhf2",
        (Type::F128, Type::F32) => "__trunctfsf2",
        (Type::F128, Type::F64) => "__trunctfdf2",
        (Type::F128, Type::F80) => "__trunctfxf2",
        _ => return None,
    })
}

/// The function that converts between an integer and a float, in the direction of `opcode`.
fn integer_function(opcode: Opcode, integer: Type, float: Type) -> Option<&'static str> {
    macro_rules! modes {
        ($integer:literal, $float:literal) => {
            match opcode {
                op::SITOFP => concat!("__float", $integer, $float),
                op::UITOFP => concat!("__floatun", $integer, $float),
                op::FPTOSI => concat!("__fix", $float, $integer),
                _ => concat!("__fixuns", $float, $integer),
            }
        };
    }
    Some(match (integer, float) {
        (Type::I32, Type::F128) => modes!("si", "tf"),
        (Type::I64, Type::F128) => modes!("di", "tf"),
        (Type::I128, Type::F32) => modes!("ti", "sf"),
        (Type::I128, Type::F64) => modes!("ti", "df"),
        (Type::I128, Type::F80) => modes!("ti", "xf"),
        (Type::I128, Type::F128) => modes!("ti", "tf"),
        _ => return None,
    })
}
