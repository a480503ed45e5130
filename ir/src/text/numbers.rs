//! Integer and floating-point literals.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use super::Parser;
use super::cursor::{parse_digits, quote};
use super::lexer::{Kind, Lexer};
use crate::number::{from_decimal, hexadecimal_word, narrow_double, negate};
use crate::{Constant, ConstantId, FloatKind, Result, Type};

/// Converting decimal digits takes quadratic time. Hexadecimal has no limit.
const MOST_DIGITS: usize = 100_000;

impl Lexer<'_> {
    /// Whether the token is `7`, `-7`, or the same in hexadecimal after `u0x` or `s0x`.
    pub fn is_integer(&self) -> bool {
        match self.current_word() {
            [b'u' | b's', b'0', b'x', digits @ ..] => is_hexadecimal(digits),
            _ => self.token.kind == Kind::Integer,
        }
    }

    /// An integer of any size in two's complement, lowest word first. The last word is nothing but its sign.
    pub fn big_integer(&mut self) -> Result<Vec<u64>> {
        if !self.is_integer() {
            return Err(self.expected("an integer"));
        }
        let token = self.take();
        let mut words = match token.text {
            [_, b'0', b'x', digits @ ..] => digits.rchunks(16).map(hexadecimal_word).collect(),
            digits if digits.len() > MOST_DIGITS => {
                return Err(token.error(format_args!("a decimal number has at most {MOST_DIGITS} digits")));
            }
            [b'-', digits @ ..] | digits => from_decimal(digits),
        };
        words.push(0);
        match (token.text[0], words.iter().rposition(|&word| word != 0)) {
            (b'-', _) => negate(&mut words),
            // The highest bit that is set is the sign.
            (b's', Some(top)) => {
                words[top] |= u64::MAX << words[top].ilog2();
                words[top + 1..].fill(u64::MAX);
            }
            _ => {}
        }
        Ok(words)
    }
}

impl Parser<'_> {
    /// An integer, cut to the width of `ty`.
    #[inline]
    pub fn integer(&mut self, ty: Type) -> Result<ConstantId> {
        let text = self.lexer.token.text;
        if !ty.is_integer() {
            return Err(self.lexer.error(format_args!("an integer cannot have type '{}'", self.type_name(ty))));
        }
        let digits = text.strip_prefix(b"-");
        if let Some(magnitude) = parse_digits(digits.unwrap_or(text)).and_then(|value| i64::try_from(value).ok()) {
            self.lexer.advance();
            return Ok(self.body.constants.signed(ty, if digits.is_some() { -magnitude } else { magnitude }));
        }
        let mut words = self.lexer.big_integer()?;
        if words.last() != Some(&0) {
            words.resize(ty.bits().div_ceil(64) as usize, u64::MAX);
        }
        Ok(self.body.constants.wide_integer(ty, &words))
    }

    pub fn float(&mut self, ty: Type) -> Result<ConstantId> {
        let token = self.lexer.take();
        let Some((written, bits)) = float_literal(token.text) else {
            return Err(token.error(format_args!("'{}' is not a number", quote(token.text))));
        };
        let bits = match ty.float_kind().filter(|_| ty.is_float()) {
            Some(kind) if kind == written => bits,
            Some(kind) if written == FloatKind::Double => from_double(kind, bits as u64)
                .ok_or_else(|| token.error(format_args!("'{ty}' cannot hold this number exactly")))?,
            _ => return Err(token.error(format_args!("this number cannot have type '{}'", self.type_name(ty)))),
        };
        Ok(self.body.constants.intern(ty, Constant::float(bits)))
    }
}

fn is_hexadecimal(digits: &[u8]) -> bool {
    !digits.is_empty() && digits.iter().all(u8::is_ascii_hexdigit)
}

/// The format that a literal is written in, and its bits.
fn float_literal(text: &[u8]) -> Option<(FloatKind, u128)> {
    let (kind, digits) = match text {
        [b'0', b'x', b'H', digits @ ..] => (FloatKind::Half, digits),
        [b'0', b'x', b'R', digits @ ..] => (FloatKind::BFloat, digits),
        [b'0', b'x', b'K', digits @ ..] => (FloatKind::X87, digits),
        [b'0', b'x', b'L', digits @ ..] => (FloatKind::Quad, digits),
        [b'0', b'x', b'M', digits @ ..] => (FloatKind::DoubleDouble, digits),
        [b'0', b'x', digits @ ..] => (FloatKind::Double, digits),
        [b'+' | b'-', b'0'..=b'9', ..] | [b'0'..=b'9', ..] => {
            return Some((FloatKind::Double, std::str::from_utf8(text).ok()?.parse::<f64>().ok()?.to_bits().into()));
        }
        _ => return None,
    };
    // The x87 format has its high word first, and the other wide ones their low word.
    let (high, low) = match kind {
        FloatKind::X87 => digits.split_at(digits.len().min(4)),
        FloatKind::Quad | FloatKind::DoubleDouble => {
            digits.split_at_checked(16).map_or((digits, &[][..]), |(low, high)| (high, low))
        }
        _ => (&[][..], &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..]),
    };
    let fits = high.len() <= 16 && low.len() <= kind.bits().min(64) as usize / 4 && is_hexadecimal(digits);
    fits.then(|| (kind, u128::from(hexadecimal_word(high)) << 64 | u128::from(hexadecimal_word(low))))
}

/// The same number in another format, if that has it.
fn from_double(kind: FloatKind, bits: u64) -> Option<u128> {
    fn convert<Format: Float>(bits: u64) -> Option<u128>
    where
        Double: FloatConvert<Format>,
    {
        let mut loses_information = false;
        let converted = Double::from_bits(bits.into()).convert(&mut loses_information).value;
        (!loses_information).then(|| converted.to_bits())
    }
    match kind {
        FloatKind::Half => convert::<Half>(bits),
        FloatKind::BFloat => convert::<BFloat>(bits),
        FloatKind::Single => narrow_double(bits).map(u128::from),
        FloatKind::X87 => convert::<X87DoubleExtended>(bits),
        FloatKind::Quad => convert::<Quad>(bits),
        FloatKind::Double | FloatKind::DoubleDouble => Some(bits.into()),
    }
}
