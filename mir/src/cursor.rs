//! The words, numbers and names of one line of a body, or of one YAML scalar.

use std::fmt::Display;

use llc_ir::{Align, Error, FloatKind, Position, Result, Type};

use crate::keywords::Keyword;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    /// Never starts with a blank.
    rest: &'a str,
    /// The position behind the text.
    end: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, start: Position) -> Cursor<'a> {
        Cursor { rest: text.trim_start(), end: start.0 + text.len() as u32 }
    }

    pub fn position(&self) -> Position {
        Position(self.end - self.rest.len() as u32)
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(message).at(self.position())
    }

    pub fn expected(&self, what: impl Display) -> Error {
        self.error(format!("expected {what}"))
    }

    /// A comment counts as the end.
    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty() || self.sees(";")
    }

    pub fn expect_end(&self) -> Result<()> {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("nothing more")) }
    }

    pub fn sees(&self, text: &str) -> bool {
        self.rest.starts_with(text)
    }

    pub fn sees_number(&self) -> bool {
        self.rest.starts_with(|first: char| first.is_ascii_digit() || first == '-')
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn peek_with(&self, marks: &str) -> &'a str {
        let is_part = |character: char| character.is_ascii_alphanumeric() || marks.contains(character);
        &self.rest[..self.rest.find(|character| !is_part(character)).unwrap_or(self.rest.len())]
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.sees(text).then(|| self.take(text.len())).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(format_args!("'{text}'"))) }
    }

    /// Takes the next word if `meaning` has one for it.
    pub fn word<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let word = self.peek_with("_-");
        meaning(word).inspect(|_| _ = self.take(word.len()))
    }

    pub fn eat_word(&mut self, wanted: &str) -> bool {
        self.word(|word| (word == wanted).then_some(())).is_some()
    }

    /// The same for a word that must be a `what`.
    pub fn known<T>(&mut self, what: &str, meaning: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        self.word(meaning).ok_or_else(|| match self.peek_with("_-") {
            "" => self.expected(format_args!("the {what}")),
            word => self.error(format!("there is no {what} '{word}'")),
        })
    }

    pub fn keyword<T: Keyword>(&mut self) -> Result<T> {
        self.word(|word| T::ALL.iter().copied().find(|known| known.word() == word)).ok_or_else(|| {
            let words: Vec<&str> = T::ALL.iter().map(|known| known.word()).collect();
            self.expected(format_args!("one of: {}", words.join(", ")))
        })
    }

    /// Decimal, or hexadecimal behind `0x`.
    pub fn number<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let start = *self;
        let value = if self.sees("0x") { self.bits()?.try_into().ok() } else { self.word(|word| word.parse().ok()) };
        let value: i128 = value.ok_or_else(|| start.expected("a number"))?;
        value.try_into().map_err(|_| start.error("the number is out of range"))
    }

    pub fn bits(&mut self) -> Result<u128> {
        let bits = self.word(|word| u128::from_str_radix(word.strip_prefix("0x")?, 16).ok());
        bits.ok_or_else(|| self.expected("a hexadecimal number"))
    }

    /// The number of a `what`, of which there are `count`.
    pub fn index(&mut self, what: &str, count: usize) -> Result<u32> {
        let (start, index) = (*self, self.number::<u32>()?);
        if (index as usize) < count { Ok(index) } else { Err(start.error(format!("there is no {what} {index}"))) }
    }

    pub fn align(&mut self) -> Result<Align> {
        let start = *self;
        Align::from_bytes(self.number()?).ok_or_else(|| start.error("an alignment is a power of two up to 2^32"))
    }

    /// Two hexadecimal digits for each.
    pub fn bytes(&mut self) -> Result<Vec<u8>> {
        let byte = |word: &str, start| u8::from_str_radix(word.get(start..start + 2)?, 16).ok();
        let bytes = self.word(|word| (0..word.len()).step_by(2).map(|start| byte(word, start)).collect());
        bytes.ok_or_else(|| self.expected("pairs of hexadecimal digits"))
    }

    /// What [`spell_name`](llc_machine_ir::spell_name) writes.
    pub fn name(&mut self) -> Result<Vec<u8>> {
        let Some(quoted) = self.rest.strip_prefix('"') else {
            let length = self.peek_with("_.$").len();
            return if length == 0 { Err(self.expected("a name")) } else { Ok(self.take(length).into()) };
        };
        let (text, _) = quoted.split_once('"').ok_or_else(|| self.error("this string is never closed"))?;
        let mut parts = text.split('\\');
        let mut name = Vec::from(parts.next().unwrap_or_default());
        for part in parts {
            let byte = part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
            name.push(byte.ok_or_else(|| self.error("a backslash needs two hexadecimal digits"))?);
            name.extend(part[2..].bytes());
        }
        self.take(text.len() + 2);
        Ok(name)
    }

    pub fn ty(&mut self) -> Result<Type> {
        let (start, ty) = (self.position(), self.any_type()?);
        llc_ir::limits::check_primitive(ty).map(|()| ty).map_err(|error| error.at(start))
    }

    fn any_type(&mut self) -> Result<Type> {
        let start = *self;
        if !self.eat("<") {
            return self.known("type", scalar_type);
        }
        let lanes = self.number()?;
        self.expect("x")?;
        let element = self.known("type", scalar_type)?;
        self.expect(">")?;
        Type::checked_vector(element, lanes).ok_or_else(|| start.error("there is no such vector type"))
    }

    /// One or more items, separated by commas.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of them, in square brackets.
    pub fn bracketed<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("[")?;
        let items = if self.sees("]") { Vec::new() } else { self.list(item)? };
        self.expect("]").map(|()| items)
    }
}

fn scalar_type(word: &str) -> Option<Type> {
    let bits = word.strip_prefix('i').and_then(|bits| bits.parse().ok());
    let integer = bits.filter(|bits| (1..=Type::MAX_INTEGER_BITS).contains(bits)).map(Type::integer);
    let float = FloatKind::ALL.into_iter().find(|kind| kind.name() == word).map(Type::float);
    integer.or(float).or((word == "void").then_some(Type::VOID))
}
