//! Conversions between numbers as text spells them and their bits. Wide integers are words, lowest first.

/// The largest power of ten in a word, and its exponent.
const CHUNK: u64 = 10_000_000_000_000_000_000;
const CHUNK_DIGITS: usize = 19;

/// Negates in two's complement.
pub fn negate(words: &mut [u64]) {
    let mut carry = true;
    for word in words {
        (*word, carry) = (!*word).overflowing_add(carry.into());
    }
}

/// An integer in decimal, read as signed if it has a `signed_width`. Missing high words are zero.
pub fn decimal(words: &[u64], signed_width: Option<u32>) -> String {
    let mut words = words.to_vec();
    let sign_bit = signed_width.map(|bits| bits as usize - 1);
    let sign_bit = sign_bit.filter(|bit| words.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 != 0));
    if let Some(bit) = sign_bit {
        words[bit / 64] |= u64::MAX << (bit % 64);
        negate(&mut words);
    }
    let mut chunks = Vec::new();
    while words.iter().any(|&word| word != 0) {
        let divide = |remainder: u128, word: &mut u64| {
            let part = remainder << 64 | u128::from(*word);
            *word = (part / u128::from(CHUNK)) as u64;
            part % u128::from(CHUNK)
        };
        chunks.push(words.iter_mut().rev().fold(0, divide));
    }
    let first = format!("{}{}", if sign_bit.is_some() { "-" } else { "" }, chunks.pop().unwrap_or(0));
    chunks.iter().rev().fold(first, |text, chunk| text + &format!("{chunk:0CHUNK_DIGITS$}"))
}

/// The `double` by which text spells a `float`. Unlike a conversion, this keeps a signalling NaN.
pub fn widen_float(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if !value.is_nan() {
        return f64::from(value).to_bits();
    }
    u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29
}

/// The `float` that a `double` spells, if there is one.
pub fn narrow_double(bits: u64) -> Option<u32> {
    let value = f64::from_bits(bits);
    let nan = ((bits >> 63) << 31 | 0xff << 23 | bits >> 29 & 0x7f_ffff) as u32;
    let narrow = if value.is_nan() { nan } else { (value as f32).to_bits() };
    (widen_float(narrow) == bits).then_some(narrow)
}

/// The words of decimal digits.
pub fn from_decimal(digits: &[u8]) -> Vec<u64> {
    let mut words = vec![0];
    for chunk in digits.chunks(CHUNK_DIGITS) {
        let scale = 10u128.pow(chunk.len() as u32);
        let mut carry = chunk.iter().fold(0, |value, digit| value * 10 + u128::from(digit - b'0'));
        for word in &mut words {
            carry += u128::from(*word) * scale;
            *word = carry as u64;
            carry >>= 64;
        }
        words.extend((carry != 0).then_some(carry as u64));
    }
    words
}

/// The value of up to 16 hexadecimal digits.
pub fn hexadecimal_word(digits: &[u8]) -> u64 {
    digits.iter().fold(0, |word, &digit| word << 4 | u64::from(char::from(digit).to_digit(16).unwrap_or(0)))
}
