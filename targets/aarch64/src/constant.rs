//! Which numbers fit in an instruction, and how the others are put together from halfwords.
//!
//! `bits` is 32 or 64 throughout, and only so many bits of a number count.

fn mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

/// The 13 bits of a logical immediate: a rotated run of ones, repeated every 2, 4, 8, 16, 32 or 64 bits.
pub fn logical(number: u64, bits: u32) -> Option<u32> {
    let number = if bits == 32 { (number & mask(32)) * 0x1_0000_0001 } else { number };
    if number == 0 || number == u64::MAX {
        return None;
    }
    // Turn the number so that a run starts at the lowest bit; then a gap ends at the highest.
    let rotation = (number & !number.rotate_left(1)).trailing_zeros();
    let turned = number.rotate_right(rotation);
    let (ones, period) = (turned.trailing_ones(), turned.trailing_ones() + turned.leading_zeros());
    (number.rotate_right(period) == number).then(|| {
        let right_rotation = rotation.wrapping_neg() & (period - 1);
        let period_and_ones = ((2 * period).wrapping_neg() | (ones - 1)) & 0x3f;
        u32::from(period == 64) << 12 | right_rotation << 6 | period_and_ones
    })
}

/// The 8 bits of a floating-point immediate: 16 to 31 sixteenths, times a power of two from -3 to 4.
pub fn float(number: f64) -> Option<u32> {
    let bits = number.to_bits();
    let fits = bits.trailing_zeros() >= 48 && matches!(bits >> 54 & 0x1ff, 0x100 | 0x0ff);
    fits.then_some((bits >> 56 & 0x80 | bits >> 48 & 0x7f) as u32)
}

/// The 8 bits that tell which bytes of a number are all ones, if the others are zero.
pub fn byte_mask(number: u64) -> Option<u32> {
    let add = |mask, byte| matches!(byte, 0 | 0xff).then_some(mask << 1 | u32::from(byte & 1));
    number.to_be_bytes().into_iter().try_fold(0, add)
}

/// The shift of the only halfword that is not zero.
fn lone_halfword(number: u64) -> Option<u32> {
    let shift = number.trailing_zeros() & 48;
    (number >> shift <= 0xffff).then_some(shift)
}

/// The instruction that makes a number at once, without its register and its size.
pub(crate) fn single_move(number: u64, bits: u32) -> Option<u32> {
    const MOVZ: u32 = 0x5280_0000;
    const MOVN: u32 = 0x1280_0000;
    const ORR_WITH_ZERO: u32 = 0x3200_03e0;
    let wide = |opcode: u32, number: u64| {
        lone_halfword(number).map(|shift| opcode | (shift / 16) << 21 | ((number >> shift) as u32) << 5)
    };
    wide(MOVZ, number & mask(bits))
        .or_else(|| wide(MOVN, !number & mask(bits)))
        .or_else(|| Some(ORR_WITH_ZERO | logical(number, bits)? << 10))
}

/// The shifts of the halfwords in which two numbers differ.
pub(crate) fn differing_halfwords(one: u64, other: u64) -> impl Iterator<Item = u32> {
    (0..64).step_by(16).filter(move |shift| (one ^ other) >> shift & 0xffff != 0)
}

/// What to make first, with one instruction, so that the fewest halfwords are left to be replaced.
pub(crate) fn first_step(number: u64, bits: u32) -> u64 {
    let number = number & mask(bits);
    if single_move(number, bits).is_some() {
        return number;
    }
    let with = |base: u64, shift: u32, halfword: u64| base & !(0xffff << shift) | (halfword & 0xffff) << shift;
    let filled = [0, mask(bits)].map(|fill| {
        let shift = (number ^ fill).trailing_zeros() & 48;
        with(fill, shift, number >> shift)
    });
    let left = |&first: &u64| differing_halfwords(first, number).count();
    let plain = filled.into_iter().min_by_key(left).expect("there are two");
    if left(&plain) == 1 {
        return plain;
    }
    let shifts = [0, 16, 32, 48];
    let replaced = shifts.map(|shift| [0, 0xffff, number >> (shift ^ 32)].map(|other| with(number, shift, other)));
    let repeated = [number & mask(32), number >> 32].map(|word| word * 0x1_0000_0001);
    let splat = shifts.map(|shift| (number >> shift & 0xffff) * 0x1_0001_0001_0001);
    let patterns = replaced.into_iter().flatten().chain(repeated).chain(splat);
    let best = patterns.filter(|&pattern| logical(pattern, bits).is_some()).min_by_key(left);
    best.filter(|best| left(best) < left(&plain)).unwrap_or(plain)
}

/// How many instructions `CONSTANT_W` or `CONSTANT_X` takes for a number.
pub fn length(number: u64, bits: u32) -> usize {
    1 + differing_halfwords(first_step(number, bits), number & mask(bits)).count()
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn logical_immediates_are_exactly_the_repeated_runs() {
        let mut runs = HashMap::new();
        for period in [2u32, 4, 8, 16, 32, 64] {
            for (ones, rotation) in (1..period).flat_map(|ones| (0..period).map(move |rotation| (ones, rotation))) {
                let number = (u64::MAX / mask(period) * mask(ones)).rotate_right(rotation);
                let marks = [0x3c, 0x38, 0x30, 0x20, 0, 0x1000][period.ilog2() as usize - 1];
                runs.insert(number, marks | rotation << 6 | (ones - 1));
            }
        }
        assert_eq!(runs.len(), 5334);
        for &run in runs.keys() {
            for number in (0..64).map(|bit| run ^ 1 << bit).chain([run]) {
                assert_eq!(logical(number, 64), runs.get(&number).copied(), "{number:#x}");
            }
        }
    }

    #[test]
    fn constants_take_few_instructions() {
        let lengths = [
            (0, 1),
            (0xffff_1234_ffff_ffff, 1),
            (0x00ff_00ff_00ff_00ff, 1),
            (0x1234_5678, 2),
            (0xffff_1234_ffff_5678, 2),
            (0x5555_5555_1234_5555, 2),
            (0xaaaa_aaaa_aaaa_aaab, 2),
            (0x0f0f_1234_0f0f_5678, 3),
            (0x1234_5678_9abc_def0, 4),
        ];
        for (number, expected) in lengths {
            assert_eq!(length(number, 64), expected, "{number:#x}");
            assert!(single_move(first_step(number, 64), 64).is_some());
        }
        assert_eq!([length(-2i64 as u64, 32), length(0xffff_1234, 32), length(0x8765_4321, 32)], [1, 1, 2]);
    }
}
