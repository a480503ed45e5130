//! What a parser asks of the lexer: whether the token is the expected one, its value, and errors that point at it.

use std::borrow::Cow;
use std::fmt::{self, Display};

use super::lexer::{Kind, Lexer, Token, is_number};
use crate::number::hexadecimal_word;
use crate::{Align, Error, Result};

/// How much of a token an error quotes, in bytes.
const LONGEST_QUOTE: usize = 60;

/// What follows a sigil.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

impl Name<'_> {
    pub fn into_owned(self) -> Name<'static> {
        match self {
            Name::Number(number) => Name::Number(number),
            Name::Text(text) => Name::Text(Cow::Owned(text.into_owned())),
        }
    }

    /// Empty for a number.
    pub fn text(&self) -> &[u8] {
        if let Name::Text(text) = self { text } else { &[] }
    }
}

impl Display for Name<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Name::Number(number) => number.fmt(out),
            Name::Text(text) => quote(text).fmt(out),
        }
    }
}

/// `text` as it may stand in a message.
pub fn quote(text: &[u8]) -> String {
    let shown = String::from_utf8_lossy(&text[..text.len().min(LONGEST_QUOTE)]).replace(char::is_control, "\u{fffd}");
    shown + if text.len() > LONGEST_QUOTE { "..." } else { "" }
}

/// `None` unless `text` is decimal digits whose value fits.
#[inline]
pub fn parse_digits(text: &[u8]) -> Option<u64> {
    const DIGITS_THAT_FIT: usize = 19;
    if !(1..=DIGITS_THAT_FIT).contains(&text.len()) {
        return std::str::from_utf8(text).ok().filter(|_| is_number(text))?.parse().ok();
    }
    text.iter().try_fold(0, |value, &byte| byte.is_ascii_digit().then(|| value * 10 + u64::from(byte - b'0')))
}

impl<'a> Token<'a> {
    #[cold]
    pub fn error(&self, message: impl Display) -> Error {
        Error::new(message.to_string()).at(self.position)
    }

    /// The text with its escapes undone: `\\`, and `\` before two hexadecimal digits.
    pub fn unescaped(&self) -> Cow<'a, [u8]> {
        if !self.text.contains(&b'\\') {
            return Cow::Borrowed(self.text);
        }
        let (mut bytes, mut rest) = (Vec::with_capacity(self.text.len()), self.text);
        loop {
            let byte;
            (byte, rest) = match *rest {
                [] => return Cow::Owned(bytes),
                [b'\\', b'\\', ref rest @ ..] => (b'\\', rest),
                [b'\\', high, low, ref rest @ ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                    (hexadecimal_word(&[high, low]) as u8, rest)
                }
                [byte, ref rest @ ..] => (byte, rest),
            };
            bytes.push(byte);
        }
    }

    #[inline]
    pub fn name(&self) -> Result<Name<'a>> {
        match self.text {
            _ if self.is_quoted => self.quoted_name(),
            [b'0'..=b'9', ..] => match parse_digits(self.text).map(u32::try_from) {
                Some(Ok(number)) => Ok(Name::Number(number)),
                _ if is_number(self.text) => self.number().map(Name::Number),
                _ => Ok(Name::Text(Cow::Borrowed(self.text))),
            },
            text => Ok(Name::Text(Cow::Borrowed(text))),
        }
    }

    fn quoted_name(&self) -> Result<Name<'a>> {
        let text = self.unescaped();
        if text.contains(&0) { Err(self.error("a name cannot contain a zero byte")) } else { Ok(Name::Text(text)) }
    }

    /// The text as a decimal number.
    #[inline]
    pub fn number<T: TryFrom<u64>>(&self) -> Result<T> {
        let number = parse_digits(self.text).and_then(|number| T::try_from(number).ok());
        number.ok_or_else(|| self.error(format_args!("'{}' is out of range here", quote(self.text))))
    }
}

impl<'a> Lexer<'a> {
    #[cold]
    pub fn error(&self, message: impl Display) -> Error {
        self.token.error(message)
    }

    #[cold]
    pub fn expected(&self, what: impl Display) -> Error {
        match (self.token.kind, self.spelling()) {
            (Kind::End, _) => self.error(format_args!("expected {what}, found the end of the file")),
            (Kind::Invalid, [.., b'"']) => self.error("this string is never closed"),
            (_, found) => self.error(format_args!("expected {what}, found '{}'", quote(found))),
        }
    }

    #[inline]
    pub fn is(&self, punctuation: u8) -> bool {
        self.token.kind == Kind::Punctuation(punctuation)
    }

    /// The token if it is a word, and otherwise nothing.
    #[inline]
    pub fn current_word(&self) -> &'a [u8] {
        if self.token.kind == Kind::Word { self.token.text } else { &[] }
    }

    #[inline]
    fn advance_if(&mut self, condition: bool) -> bool {
        if condition {
            self.advance();
        }
        condition
    }

    #[inline]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        self.advance_if(self.is(punctuation))
    }

    #[inline]
    pub fn eat_kind(&mut self, kind: Kind) -> bool {
        self.advance_if(self.token.kind == kind)
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.advance_if(self.current_word() == word.as_bytes())
    }

    /// Takes the token if it is a word that `meaning` knows.
    #[inline]
    pub fn eat_keyword<T>(&mut self, meaning: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        (self.token.kind == Kind::Word).then(|| meaning(self.token.text))?.inspect(|_| self.advance())
    }

    #[inline]
    pub fn keyword<T>(&mut self, what: &str, meaning: impl FnOnce(&[u8]) -> Option<T>) -> Result<T> {
        self.eat_keyword(meaning).ok_or_else(|| self.expected(what))
    }

    #[inline]
    pub fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected(format_args!("'{}'", char::from(punctuation)))) }
    }

    #[inline]
    pub fn close_list(&mut self, close: u8) -> Result<()> {
        if self.eat(close) { Ok(()) } else { Err(self.expected(format_args!("',' or '{}'", char::from(close)))) }
    }

    #[inline]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(format_args!("'{word}'"))) }
    }

    #[inline]
    pub fn expect_kind(&mut self, kind: Kind, what: &str) -> Result<Token<'a>> {
        if self.token.kind == kind { Ok(self.take()) } else { Err(self.expected(what)) }
    }

    pub fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        Ok(self.expect_kind(Kind::String, "a string")?.unescaped())
    }

    #[inline]
    pub fn unsigned<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let token = self.token;
        if let Some(digits @ [_, ..]) = self.current_word().strip_prefix(b"u0x")
            && digits.len() <= 16
            && digits.iter().all(u8::is_ascii_hexdigit)
        {
            self.advance();
            return T::try_from(hexadecimal_word(digits)).map_err(|_| token.error("the number is out of range here"));
        }
        self.expect_kind(Kind::Integer, "a number")?.number()
    }

    pub fn signed(&mut self) -> Result<i64> {
        let token = self.expect_kind(Kind::Integer, "a number")?;
        let number = std::str::from_utf8(token.text).ok().and_then(|text| text.parse().ok());
        number.ok_or_else(|| token.error("the number does not fit in 64 bits"))
    }

    #[inline]
    pub fn alignment(&mut self) -> Result<Align> {
        let token = self.token;
        Align::from_bytes(self.unsigned()?).ok_or_else(|| token.error("an alignment must be a power of two up to 2^32"))
    }
}
