//! Integer operations in terms of more basic ones. These rules hold for any width, and for vectors.

use llc_ir::IntPredicate;
use llc_machine_ir::{Opcode, Type, VReg, op};

use super::{Legalizer, Operation};

impl Legalizer<'_> {
    pub(super) fn expand(&mut self, operation: Operation) -> Option<VReg> {
        Some(match operation.opcode {
            op::SMIN => self.choose(operation, IntPredicate::Slt),
            op::SMAX => self.choose(operation, IntPredicate::Sgt),
            op::UMIN => self.choose(operation, IntPredicate::Ult),
            op::UMAX => self.choose(operation, IntPredicate::Ugt),
            op::ABS => {
                let [value] = self.inputs(operation);
                let sign = self.sign_fill(value);
                let flipped = self.xor(value, sign);
                self.sub(flipped, sign)
            }
            op::SREM => self.remainder(operation, op::SDIV)?,
            op::UREM => self.remainder(operation, op::UDIV)?,
            op::ROTL | op::ROTR => self.rotate(operation),
            op::FSHL | op::FSHR => self.funnel_shift(operation.opcode == op::FSHL, self.inputs(operation)),
            op::SADD_OVERFLOW | op::UADD_OVERFLOW | op::SSUB_OVERFLOW | op::USUB_OVERFLOW => {
                self.checked_sum(operation)
            }
            op::SMUL_OVERFLOW | op::SMUL_WIDE => self.full_product(operation, op::SEXT),
            op::UMUL_OVERFLOW | op::UMUL_WIDE => self.full_product(operation, op::ZEXT),
            op::SMUL_HIGH => self.high_product(operation, op::SEXT),
            op::UMUL_HIGH => self.high_product(operation, op::ZEXT),
            op::SADD_SAT => self.saturate(operation, op::SADD_OVERFLOW),
            op::UADD_SAT => self.saturate(operation, op::UADD_OVERFLOW),
            op::SSUB_SAT => self.saturate(operation, op::SSUB_OVERFLOW),
            op::USUB_SAT => self.saturate(operation, op::USUB_OVERFLOW),
            op::SSHL_SAT | op::USHL_SAT => self.saturating_shift(operation),
            op::CTPOP => self.count_ones(operation),
            op::CTLZ | op::CTTZ => self.count_zeros(operation),
            op::BSWAP if operation.ty.element() == Type::I16 => {
                let [value] = self.inputs(operation);
                self.with_constant(op::ROTL, value, 8)
            }
            op::BITREVERSE => self.reverse_bits(operation),
            _ => return None,
        })
    }

    fn choose(&mut self, operation: Operation, prefers_left: IntPredicate) -> VReg {
        let [left, right] = self.inputs(operation);
        let condition = self.compare(prefers_left, left, right);
        self.select(condition, left, right)
    }

    fn remainder(&mut self, operation: Operation, division: Opcode) -> Option<VReg> {
        let [dividend, divisor] = self.inputs(operation);
        self.supports(division, operation.ty).then(|| self.remainder_by(division, dividend, divisor))
    }

    pub(super) fn remainder_by(&mut self, division: Opcode, dividend: VReg, divisor: VReg) -> VReg {
        let quotient = self.binary(division, dividend, divisor);
        let multiple = self.binary(op::MUL, quotient, divisor);
        self.sub(dividend, multiple)
    }

    fn rotate(&mut self, operation: Operation) -> VReg {
        let ([value, amount], is_left) = (self.inputs(operation), operation.opcode == op::ROTL);
        let opposite = if is_left { op::ROTR } else { op::ROTL };
        if self.supports(opposite, operation.ty) {
            let amount = self.negate(amount);
            return self.binary(opposite, value, amount);
        }
        self.funnel_shift(is_left, [value, value, amount])
    }

    fn funnel_shift(&mut self, is_left: bool, [high, low, amount]: [VReg; 3]) -> VReg {
        let (ty, bits) = (self.ty(high), self.ty(high).element_bits());
        let (rotation, kept, shift, filling, opposite) =
            if is_left { (op::ROTL, high, op::SHL, low, op::LSHR) } else { (op::ROTR, low, op::LSHR, high, op::SHL) };
        if high == low && self.supports(rotation, ty) {
            return self.binary(rotation, high, amount);
        }
        let amount = self.modulo_width(amount);
        let filling = match self.function.constant(amount) {
            Some(0) => return kept,
            Some(amount) => self.with_constant(opposite, filling, i64::from(bits) - amount),
            // In two steps, so that no shift is by the whole width.
            None => {
                let last = self.constant(ty, (bits - 1).into());
                let rest = self.binary(if bits.is_power_of_two() { op::XOR } else { op::SUB }, last, amount);
                let filling = self.with_constant(opposite, filling, 1);
                self.binary(opposite, filling, rest)
            }
        };
        let kept = self.binary(shift, kept, amount);
        self.or(kept, filling)
    }

    fn modulo_width(&mut self, amount: VReg) -> VReg {
        let (ty, bits) = (self.ty(amount), i64::from(self.ty(amount).element_bits()));
        match self.function.constant(amount) {
            Some(known @ 0..) => self.constant(ty, known % bits),
            _ if bits.count_ones() == 1 => self.with_constant(op::AND, amount, bits - 1),
            _ if bits <= 64 => self.with_constant(op::UREM, amount, bits),
            _ => self.small_remainder(amount, bits),
        }
    }

    fn checked_sum(&mut self, operation: Operation) -> VReg {
        let [_, _, left, right] = self.function.vregs_of(operation.inst);
        let adds = matches!(operation.opcode, op::SADD_OVERFLOW | op::UADD_OVERFLOW);
        let result = self.binary(if adds { op::ADD } else { op::SUB }, left, right);
        let overflowed = match operation.opcode {
            op::UADD_OVERFLOW => self.compare(IntPredicate::Ult, result, left),
            op::USUB_OVERFLOW => self.compare(IntPredicate::Ult, left, right),
            _ => {
                let sign_changed = self.xor(result, left);
                let should_not_have = self.xor(if adds { result } else { left }, right);
                let both = self.and(sign_changed, should_not_have);
                self.is_negative(both)
            }
        };
        self.set_second_result(operation, overflowed);
        result
    }

    /// The product in a type that holds all of it.
    fn exact_product(&mut self, extension: Opcode, factors: [VReg; 2]) -> VReg {
        let ty = self.ty(factors[0]);
        let bits = match 2 * ty.element_bits() {
            doubled if ty.is_vector() => doubled,
            ..=32 => 32,
            doubled => doubled.next_multiple_of(64),
        };
        let [left, right] = factors.map(|factor| self.convert(extension, ty.with_element(Type::integer(bits)), factor));
        self.binary(op::MUL, left, right)
    }

    fn upper_half(&mut self, ty: Type, product: VReg) -> VReg {
        let shifted = self.lshr(product, ty.element_bits());
        self.convert(op::TRUNC, ty, shifted)
    }

    fn high_product(&mut self, operation: Operation, extension: Opcode) -> VReg {
        let product = self.exact_product(extension, self.inputs(operation));
        self.upper_half(operation.ty, product)
    }

    /// The low half of a product, and as the second result its high half or whether that is needed.
    fn full_product(&mut self, operation: Operation, extension: Opcode) -> VReg {
        let ([_, _, left, right], ty) = (self.function.vregs_of(operation.inst), operation.ty);
        let multiply_high = if extension == op::SEXT { op::SMUL_HIGH } else { op::UMUL_HIGH };
        let (low, high) = if self.supports(multiply_high, ty) {
            (self.binary(op::MUL, left, right), self.binary(multiply_high, left, right))
        } else {
            let product = self.exact_product(extension, [left, right]);
            (self.convert(op::TRUNC, ty, product), self.upper_half(ty, product))
        };
        let second = match operation.opcode {
            op::UMUL_OVERFLOW => self.compare_constant(IntPredicate::Ne, high, 0),
            op::SMUL_OVERFLOW => {
                let sign = self.sign_fill(low);
                self.compare(IntPredicate::Ne, high, sign)
            }
            _ => high,
        };
        self.set_second_result(operation, second);
        low
    }

    fn saturate(&mut self, operation: Operation, checked: Opcode) -> VReg {
        let ([left, right], ty) = (self.inputs(operation), operation.ty);
        let [result, overflowed] = self.pair(checked, [ty, ty.with_element(Type::I1)], left, right);
        let limit = match checked {
            op::UADD_OVERFLOW => self.constant(ty, -1),
            op::USUB_OVERFLOW => self.constant(ty, 0),
            _ => self.signed_limit(left),
        };
        self.select(overflowed, limit, result)
    }

    fn saturating_shift(&mut self, operation: Operation) -> VReg {
        let ([value, amount], is_signed) = (self.inputs(operation), operation.opcode == op::SSHL_SAT);
        let result = self.binary(op::SHL, value, amount);
        let restored = self.binary(if is_signed { op::ASHR } else { op::LSHR }, result, amount);
        let limit = if is_signed { self.signed_limit(value) } else { self.constant(operation.ty, -1) };
        let is_exact = self.compare(IntPredicate::Eq, restored, value);
        self.select(is_exact, result, limit)
    }

    /// The least or the greatest signed integer, whichever has the sign of `value`.
    fn signed_limit(&mut self, value: VReg) -> VReg {
        let (sign, greatest) = (self.sign_fill(value), self.builder.signed_maximum(self.builder.ty(value)));
        self.xor(sign, greatest)
    }

    /// Sums ever larger groups of bits side by side.
    fn count_ones(&mut self, operation: Operation) -> VReg {
        let ([value], bits) = (self.inputs(operation), operation.ty.element_bits());
        let odd = self.odd_groups(value, 1);
        let pairs = self.sub(value, odd);
        let (even, odd) = (self.with_constant(op::AND, pairs, even_groups(2)), self.odd_groups(pairs, 2));
        let nibbles = self.add(even, odd);
        let odd = self.lshr(nibbles, 4);
        let bytes = self.add(nibbles, odd);
        let mut sums = self.with_constant(op::AND, bytes, even_groups(4));
        if operation.ty.is_vector() {
            for step in [8, 16, 32].into_iter().filter(|&step| step < bits) {
                let shifted = self.shl(sums, step);
                sums = self.add(sums, shifted);
            }
        } else {
            sums = self.with_constant(op::MUL, sums, 0x0101_0101_0101_0101);
        }
        self.lshr(sums, bits - 8)
    }

    /// Turns the zeros in question into the only ones, and counts those.
    fn count_zeros(&mut self, operation: Operation) -> VReg {
        let [mut value] = self.inputs(operation);
        if operation.opcode == op::CTTZ {
            let negated = self.negate(value);
            value = self.or(value, negated);
        } else {
            for step in 0..operation.ty.element_bits().ilog2() {
                let shifted = self.lshr(value, 1 << step);
                value = self.or(value, shifted);
            }
        }
        let zeros = self.not(value);
        self.unary(op::CTPOP, zeros)
    }

    fn reverse_bits(&mut self, operation: Operation) -> VReg {
        let [mut value] = self.inputs(operation);
        if operation.ty.element_bits() > 8 {
            value = self.unary(op::BSWAP, value);
        }
        for size in [4, 2, 1] {
            let even = self.with_constant(op::AND, value, even_groups(size));
            let (raised, lowered) = (self.shl(even, size), self.odd_groups(value, size));
            value = self.or(raised, lowered);
        }
        value
    }

    /// Every second group of `size` bits, moved down to the place of its neighbour.
    fn odd_groups(&mut self, value: VReg, size: u32) -> VReg {
        let shifted = self.lshr(value, size);
        self.with_constant(op::AND, shifted, even_groups(size))
    }
}

/// `0x55…`, `0x33…` or `0x0f…` for groups of 1, 2 or 4 bits.
fn even_groups(size: u32) -> i64 {
    (u64::MAX / ((1 << size) + 1)) as i64
}
