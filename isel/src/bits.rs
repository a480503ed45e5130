//! Arithmetic on integers of up to 64 bits that are held in a full word.

/// The low `bits` bits set.
#[inline]
pub const fn low_mask(bits: u32) -> u64 {
    if bits >= 64 { u64::MAX } else { (1 << bits) - 1 }
}

/// The low `bits` bits of `value`, read as signed. A width above 64 leaves it as it is.
#[inline]
pub const fn sign_extend(value: i64, bits: u32) -> i64 {
    let spare = 64u32.saturating_sub(bits);
    value << spare >> spare
}

/// The low `bits` bits of `value`, read as unsigned.
#[inline]
pub const fn zero_extend(value: i64, bits: u32) -> u64 {
    value as u64 & low_mask(bits)
}
