//! Splits bytes into tokens that borrow from them. Lexing never fails: what is no token becomes [`Kind::Invalid`].

use crate::Position;
use crate::spelling::is_name_byte;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// `i32`
    IntegerType,
    /// `name:`, `"name":` or `7:`, as a block or a field
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `$name`
    Comdat,
    /// `!name`
    MetadataName,
    /// `!7`
    NodeNumber,
    /// `#7` or `#dbg_value`
    Hash,
    /// `7` or `-7`
    Integer,
    /// `1.5e3` or `0x3FF0`, with any letter for its format
    Float,
    String,
    Punctuation(u8),
    Ellipsis,
    End,
    Invalid,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub is_quoted: bool,
    pub position: Position,
    /// Without any sigil, quotes or colon, and with escapes as they are written.
    pub text: &'a [u8],
}

#[derive(Clone)]
pub struct Lexer<'a> {
    /// Shorter than 2^32 bytes.
    source: &'a [u8],
    /// Where `token` ends.
    next: usize,
    pub token: Token<'a>,
}

/// The bytes of words and of names without quotes. Unlike LLVM, we let these have any character beyond ASCII.
static NAME_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([true; 256], 0);
    while byte < 0x80 {
        table[byte as usize] = is_name_byte(byte);
        byte += 1;
    }
    table
};

impl<'a> Lexer<'a> {
    pub fn new(source: &'a [u8], position: Position) -> Lexer<'a> {
        let mut lexer =
            Lexer { source, next: 0, token: Token { kind: Kind::End, is_quoted: false, position, text: &[] } };
        lexer.jump(position);
        lexer
    }

    pub fn jump(&mut self, position: Position) {
        self.next = position.0 as usize;
        self.advance();
    }

    /// The token as it is written.
    pub fn spelling(&self) -> &'a [u8] {
        &self.source[self.token.position.0 as usize..self.next]
    }

    /// The token after this one.
    pub fn peek(&self) -> Token<'a> {
        self.token_at(Position(self.next as u32))
    }

    pub fn token_at(&self, position: Position) -> Token<'a> {
        Lexer::new(self.source, position).token
    }

    /// Returns the token and moves on.
    #[inline]
    pub fn take(&mut self) -> Token<'a> {
        let token = self.token;
        self.advance();
        token
    }

    #[inline]
    fn byte(&self, index: usize) -> u8 {
        self.source.get(index).copied().unwrap_or(0)
    }

    #[inline]
    fn end_of(&self, mut index: usize, belongs: impl Fn(u8) -> bool) -> usize {
        while self.source.get(index).is_some_and(|&byte| belongs(byte)) {
            index += 1;
        }
        index
    }

    #[inline]
    fn end_of_name(&self, start: usize) -> usize {
        self.end_of(start, |byte| NAME_BYTES[usize::from(byte)])
    }

    #[inline]
    fn set(&mut self, kind: Kind, start: usize, end: usize) {
        (self.token.kind, self.token.text, self.next) = (kind, &self.source[start..end], end);
    }

    pub fn advance(&mut self) {
        let mut start = self.next;
        let first = loop {
            match self.source.get(start) {
                Some(b' ' | b'\t'..=b'\r') => start += 1,
                Some(b';' | b'/') if let Some(end) = comment_end(self.source, start) => start = end,
                first => break first.copied(),
            }
        };
        (self.token.position, self.token.is_quoted) = (Position(start as u32), false);
        let Some(first) = first else { return self.set(Kind::End, start, start) };
        match first {
            b',' | b'=' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'*' | b'|' | b':' | b'^' => {
                self.set(Kind::Punctuation(first), start, start + 1);
            }
            b'%' => self.name(Kind::Local, start + 1),
            b'@' => self.name(Kind::Global, start + 1),
            b'#' => self.name(Kind::Hash, start + 1),
            b'$' if self.byte(self.end_of_name(start)) != b':' => self.name(Kind::Comdat, start + 1),
            b'!' => self.metadata(start + 1),
            b'"' => self.quoted(Kind::String, start + 1),
            _ => self.word(first, start),
        }
    }

    #[inline]
    fn name(&mut self, kind: Kind, start: usize) {
        match self.end_of_name(start) {
            end if end > start => self.set(kind, start, end),
            _ if self.byte(start) == b'"' => self.quoted(kind, start + 1),
            _ => self.set(Kind::Invalid, start, start),
        }
    }

    #[inline]
    fn metadata(&mut self, start: usize) {
        if self.byte(start).is_ascii_digit() {
            return self.set(Kind::NodeNumber, start, self.end_of(start, |byte| byte.is_ascii_digit()));
        }
        let end = self.end_of(start, |byte| NAME_BYTES[usize::from(byte)] || byte == b'\\');
        self.set(if end > start { Kind::MetadataName } else { Kind::Punctuation(b'!') }, start, end);
    }

    fn quoted(&mut self, kind: Kind, start: usize) {
        let Some(length) = memchr::memchr(b'"', &self.source[start..]) else {
            return self.set(Kind::Invalid, start, start);
        };
        let is_label = kind == Kind::String && self.byte(start + length + 1) == b':';
        self.set(if is_label { Kind::Label } else { kind }, start, start + length);
        self.next += 1 + usize::from(is_label);
        self.token.is_quoted = true;
    }

    #[inline]
    fn word(&mut self, first: u8, start: usize) {
        let end = self.end_of_name(start);
        if self.byte(end) == b':' {
            self.set(Kind::Label, start, end);
            self.next += 1;
            return;
        }
        match (first, &self.source[start..end]) {
            (b'i', [_, digits @ ..]) if is_number(digits) => self.set(Kind::IntegerType, start, end),
            (b'a'..=b'z' | b'A'..=b'Z' | b'_', _) => self.set(Kind::Word, start, end),
            (_, [b'-', digits @ ..] | digits) if is_number(digits) => self.set(Kind::Integer, start, end),
            // As in `<8x i8>`.
            (_, [digits @ .., b'x']) if is_number(digits) => self.set(Kind::Integer, start, end - 1),
            (b'0'..=b'9' | b'-' | b'+', _) => self.float(start),
            (_, b"...") => self.set(Kind::Ellipsis, start, end),
            _ => self.set(Kind::Invalid, start, end.max(start + 1)),
        }
    }

    /// Takes all that could be part of the number; the parser judges it.
    fn float(&mut self, start: usize) {
        let end = self.end_of_name(start + 1);
        let has_positive_exponent = self.byte(end) == b'+' && matches!(self.byte(end - 1), b'e' | b'E');
        self.set(Kind::Float, start, if has_positive_exponent { self.end_of_name(end + 1) } else { end });
    }
}

#[inline]
pub fn is_number(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

/// The end of the comment at `start`. `None` if there is none, or it does not end.
pub fn comment_end(source: &[u8], start: usize) -> Option<usize> {
    match &source[start..] {
        rest @ [b';', ..] => Some(start + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())),
        [b'/', b'*', rest @ ..] => Some(start + memchr::memmem::find(rest, b"*/")? + "/**/".len()),
        _ => None,
    }
}
