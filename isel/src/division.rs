//! Division by a constant, as a multiplication by its reciprocal (Granlund and Montgomery, 1994).
//!
//! The rules hold for scalars of up to 64 bits and for vectors of them.

use llc_ir::IntPredicate;
use llc_machine_ir::{Hints, Opcode, Type, VReg, op};

use crate::Builder;
use crate::bits::{low_mask, zero_extend};

/// `SDIV`, `UDIV`, `SREM` or `UREM` by a divisor that is sign-extended and not zero.
pub fn by_constant(builder: &mut Builder, opcode: Opcode, dividend: VReg, divisor: i64, hints: Hints) -> VReg {
    let unsigned = zero_extend(divisor, builder.ty(dividend).element_bits());
    let is_exact = hints.contains(Hints::EXACT);
    let quotient = match opcode {
        op::UREM if unsigned.is_power_of_two() => {
            return builder.with_constant(op::AND, dividend, (unsigned - 1) as i64);
        }
        op::SDIV if is_exact => {
            exact_quotient(builder, op::ASHR, dividend, divisor >> divisor.trailing_zeros(), divisor)
        }
        op::UDIV if is_exact => {
            exact_quotient(builder, op::LSHR, dividend, (unsigned >> divisor.trailing_zeros()) as i64, divisor)
        }
        op::SDIV | op::SREM => signed_quotient(builder, dividend, divisor),
        _ => unsigned_quotient(builder, dividend, unsigned),
    };
    if matches!(opcode, op::SDIV | op::UDIV) {
        return quotient;
    }
    let multiple = if unsigned.is_power_of_two() {
        builder.shl(quotient, unsigned.ilog2())
    } else {
        builder.with_constant(op::MUL, quotient, divisor)
    };
    builder.sub(dividend, multiple)
}

/// An odd number has an inverse modulo any power of two. Each step of Newton's method doubles its correct bits.
fn exact_quotient(builder: &mut Builder, shift: Opcode, dividend: VReg, odd_part: i64, divisor: i64) -> VReg {
    let improve = |inverse: i64, _| inverse.wrapping_mul(2i64.wrapping_sub(inverse.wrapping_mul(odd_part)));
    let shifted = builder.with_constant(shift, dividend, divisor.trailing_zeros().into());
    builder.with_constant(op::MUL, shifted, (0..5).fold(odd_part, improve))
}

fn unsigned_quotient(builder: &mut Builder, dividend: VReg, divisor: u64) -> VReg {
    let bits = builder.ty(dividend).element_bits();
    if divisor.is_power_of_two() {
        return builder.lshr(dividend, divisor.ilog2());
    }
    if divisor >> (bits - 1) != 0 && builder.ty(dividend).is_integer() {
        let is_one = builder.compare_constant(IntPredicate::Uge, dividend, divisor as i64);
        return builder.convert(op::ZEXT, builder.ty(dividend), is_one);
    }
    // Dropping the low bits of an even divisor makes the dividend short enough for a factor that fits.
    for dropped in [0, divisor.trailing_zeros()] {
        let (factor, shift) = reciprocal(divisor >> dropped, bits, bits - dropped);
        if factor <= low_mask(bits).into() {
            let shortened = builder.lshr(dividend, dropped);
            return high_product(builder, op::UMUL_HIGH, shortened, factor as i64, shift);
        }
    }
    // The factor's top bit adds the dividend once more. That sum is halved in a way that cannot overflow.
    let (factor, shift) = reciprocal(divisor, bits, bits);
    let product = high_product(builder, op::UMUL_HIGH, dividend, (factor as u64 & low_mask(bits)) as i64, 0);
    let difference = builder.sub(dividend, product);
    let half = builder.lshr(difference, 1);
    let mean = builder.add(half, product);
    builder.lshr(mean, shift - 1)
}

fn signed_quotient(builder: &mut Builder, dividend: VReg, divisor: i64) -> VReg {
    let (bits, magnitude) = (builder.ty(dividend).element_bits(), divisor.unsigned_abs());
    let quotient = if magnitude == 1 {
        dividend
    } else if magnitude.is_power_of_two() {
        let sign = if magnitude == 2 { dividend } else { builder.sign_fill(dividend) };
        let bias = builder.lshr(sign, bits - magnitude.ilog2());
        let biased = builder.add(dividend, bias);
        builder.ashr(biased, magnitude.ilog2())
    } else {
        let (factor, shift) = reciprocal(magnitude, bits, bits - 1);
        let floor = if factor >> (bits - 1) == 0 || is_half_word(builder, dividend) {
            high_product(builder, op::SMUL_HIGH, dividend, factor as i64, shift)
        } else {
            let product = builder.with_constant(op::SMUL_HIGH, dividend, factor as i64);
            let corrected = builder.add(product, dividend);
            builder.ashr(corrected, shift)
        };
        let is_negative = builder.lshr(dividend, bits - 1);
        builder.add(floor, is_negative)
    };
    if divisor < 0 { builder.negate(quotient) } else { quotient }
}

/// Whether a word holds the whole product of two such values.
fn is_half_word(builder: &Builder, value: VReg) -> bool {
    builder.ty(value).is_integer() && builder.ty(value).bits() <= 32
}

/// `SMUL_HIGH` or `UMUL_HIGH`, and then a shift to the right.
fn high_product(builder: &mut Builder, opcode: Opcode, value: VReg, factor: i64, shift: u32) -> VReg {
    let ty = builder.ty(value);
    let (extension, shift_right) = if opcode == op::SMUL_HIGH { (op::SEXT, op::ASHR) } else { (op::ZEXT, op::LSHR) };
    if !is_half_word(builder, value) {
        let high = builder.with_constant(opcode, value, factor);
        return builder.with_constant(shift_right, high, shift.into());
    }
    let wide = builder.convert(extension, Type::I64, value);
    let product = builder.with_constant(op::MUL, wide, factor);
    let shifted = builder.with_constant(shift_right, product, (ty.bits() + shift).into());
    builder.convert(op::TRUNC, ty, shifted)
}

/// The factor with the least shift such that `n * factor >> (bits + shift)` is `n / divisor` for every `n` of up to
/// `precision` bits. It has at most one bit more than those. The divisor is no power of two.
fn reciprocal(divisor: u64, bits: u32, precision: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let (mut quotient, mut remainder, mut shift) = ((1 << bits) / divisor, (1 << bits) % divisor, 0);
    while divisor - remainder > 1 << (shift + bits - precision) {
        quotient = 2 * quotient + 2 * remainder / divisor;
        remainder = 2 * remainder % divisor;
        shift += 1;
    }
    (quotient + 1, shift)
}

#[cfg(test)]
mod tests {
    use super::reciprocal;

    #[test]
    fn reciprocals_give_every_quotient_of_ten_bits() {
        for divisor in (3..1024u64).filter(|divisor| !divisor.is_power_of_two()) {
            let (factor, shift) = reciprocal(divisor, 10, 10);
            assert!((0..1024).all(|n| (n * factor) >> (10 + shift) == n / u128::from(divisor)));
            let (factor, shift) = reciprocal(divisor, 11, 10);
            let signed = |n: i64| ((n * factor as i64) >> (11 + shift)) + i64::from(n < 0);
            assert!(factor < 1 << 11 && (-1024..1024).all(|n| signed(n) == n / divisor as i64));
        }
    }
}
