//! The tokens of a statement.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// A symbol, mnemonic, register or directive.
    Name(&'a str),
    /// An integer or a character.
    Number(i64),
    /// `1f` or `1b`.
    NumberedLabel {
        number: i64,
        is_ahead: bool,
    },
    /// What stands between the quotes, with its escapes.
    String(&'a [u8]),
    Punct(u8),
    /// An operator of two characters.
    Operator(&'a [u8]),
    /// Anything else, such as a number that is too large.
    Other(&'a [u8]),
    End,
}

const LONG_OPERATORS: [&[u8]; 9] = [b"<<", b">>", b"<=", b">=", b"<>", b"==", b"!=", b"&&", b"||"];

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
}

/// The token that `text` starts with, and its length.
pub(super) fn token(text: &[u8]) -> (Token<'_>, usize) {
    let run = |is_part: fn(u8) -> bool| &text[..text.iter().position(|&byte| !is_part(byte)).unwrap_or(text.len())];
    match *text {
        [] => (Token::End, 0),
        [b'0'..=b'9', ..] => {
            let word = run(|byte| byte.is_ascii_alphanumeric());
            (number(word).unwrap_or(Token::Other(word)), word.len())
        }
        [first, ..] if first != b'$' && is_name_byte(first) => {
            let word = run(is_name_byte);
            (str::from_utf8(word).map_or(Token::Other(word), Token::Name), word.len())
        }
        [b'"', ..] => {
            string_end(text).map_or((Token::Other(text), text.len()), |end| (Token::String(&text[1..end - 1]), end))
        }
        [b'\'', ..] => {
            let end = character_end(text);
            let character = unescape(&text[1..end]).first().copied();
            (character.map_or(Token::Punct(b'\''), |byte| Token::Number(byte.into())), end)
        }
        [_, _, ..] if LONG_OPERATORS.contains(&&text[..2]) => (Token::Operator(&text[..2]), 2),
        [first, ..] => (Token::Punct(first), 1),
    }
}

fn number(word: &[u8]) -> Option<Token<'_>> {
    if let [digits @ .., direction @ (b'f' | b'b')] = word
        && digits.iter().all(u8::is_ascii_digit)
    {
        let number = str::from_utf8(digits).ok()?.parse().ok()?;
        return Some(Token::NumberedLabel { number, is_ahead: *direction == b'f' });
    }
    Some(Token::Number(u64::try_from(wide_number(word)?).ok()? as i64))
}

/// An integer in any radix. The suffixes of C are allowed, because macros bring them along.
pub(super) fn wide_number(word: &[u8]) -> Option<u128> {
    let word = str::from_utf8(word).ok()?.trim_end_matches(['u', 'U', 'l', 'L']);
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&word[2..], 16),
        [.., b'h' | b'H'] => (&word[..word.len() - 1], 16),
        [b'0', b'b' | b'B', ..] => (&word[2..], 2),
        [b'0', ..] => (word, 8),
        _ => (word, 10),
    };
    u128::from_str_radix(digits, radix).ok()
}

/// The length of the string that `text` starts with, quotes included.
pub(super) fn string_end(text: &[u8]) -> Option<usize> {
    let mut index = 1;
    loop {
        match text.get(index)? {
            b'"' => return Some(index + 1),
            b'\\' => index += 2,
            _ => index += 1,
        }
    }
}

/// The length of the character that `text` starts with. Its closing quote is optional.
pub(super) fn character_end(text: &[u8]) -> usize {
    let length = match text {
        [_] | [_, b'\n', ..] => return 1,
        [_, b'\\', _, ..] => 3,
        _ => 2,
    };
    length + usize::from(text.get(length) == Some(&b'\''))
}

pub(super) fn unescape(mut text: &[u8]) -> Vec<u8> {
    let digits = |text: &[u8], radix: u32, most: usize| {
        let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        digits.fold((0u8, 0), |(byte, count), digit| {
            (byte.wrapping_mul(radix as u8).wrapping_add(digit as u8), count + 1)
        })
    };
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (byte, length) = match *text {
            [] => return bytes,
            [b'\\', b'0'..=b'7', ..] => {
                let (byte, count) = digits(&text[1..], 8, 3);
                (byte, 1 + count)
            }
            [b'\\', b'x' | b'X', ..] => {
                let (byte, count) = digits(&text[2..], 16, usize::MAX);
                (byte, 2 + count)
            }
            [b'\\', letter, ..] => {
                let control = b"btnvfr".iter().position(|&known| known == letter);
                (control.map_or(letter, |index| 8 + index as u8), 2)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        text = &text[length..];
    }
}
