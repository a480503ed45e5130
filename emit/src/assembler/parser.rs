//! Reads the tokens and expressions of one statement, for the directives here and for the targets' instructions.

use std::borrow::Cow;
use std::str::FromStr;

use llc_ir::{Error, Result};

use super::lexer::{self, Token};
use super::scope::Scope;
use crate::value::{Grammar, Operator};
use crate::{Label, Stream, Value};

/// How deeply parentheses and signs may nest.
const MAX_NESTING: u32 = 200;

pub struct Parser<'a, 'context> {
    pub stream: &'a mut Stream<'context>,
    pub grammar: Grammar,
    pub(super) scope: &'a mut Scope,
    statement: &'a [u8],
    /// What is left of the statement. It does not start with a space.
    rest: &'a [u8],
    /// The offset of the token that was read or refused last, which is where an error points.
    pub(super) mark: usize,
    nesting: u32,
}

impl<'a, 'context> Parser<'a, 'context> {
    pub(super) fn new(statement: &'a [u8], scope: &'a mut Scope, stream: &'a mut Stream<'context>) -> Self {
        Parser {
            stream,
            grammar: Grammar::Gnu,
            scope,
            statement,
            rest: statement.trim_ascii_start(),
            mark: 0,
            nesting: 0,
        }
    }

    pub fn peek(&self) -> Token<'a> {
        lexer::token(self.rest).0
    }

    /// The token that follows `ahead` others.
    pub fn peek_at(&self, ahead: usize) -> Token<'a> {
        let rest = (0..ahead).fold(self.rest, |rest, _| rest[lexer::token(rest).1..].trim_ascii_start());
        lexer::token(rest).0
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn advance(&mut self) -> Token<'a> {
        let (token, length) = lexer::token(self.rest);
        self.take(length);
        token
    }

    fn take(&mut self, length: usize) -> &'a [u8] {
        self.mark = self.statement.len() - self.rest.len();
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_ascii_start();
        taken
    }

    pub fn eat(&mut self, punctuation: u8) -> bool {
        let is_next = self.peek() == Token::Punct(punctuation);
        if is_next {
            self.take(1);
        }
        is_next
    }

    pub fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected(&format!("'{}'", char::from(punctuation)))) }
    }

    /// The error for a next token that is not `what`.
    pub fn expected(&mut self, what: &str) -> Error {
        match self.take(lexer::token(self.rest).1) {
            [] => Error::new(format!("expected {what}")),
            found => Error::new(format!("expected {what}, not '{}'", String::from_utf8_lossy(found))),
        }
    }

    /// A name, or a word such as `1to16` that starts like a number and is none.
    pub fn name(&mut self) -> Result<&'a str> {
        let name = match self.peek() {
            Token::Name(name) => Some(name),
            Token::Other(word) => str::from_utf8(word).ok(),
            _ => None,
        };
        let name = name.ok_or_else(|| self.expected("a name"))?;
        self.take(name.len());
        Ok(name)
    }

    /// An expression whose value is known here.
    pub fn number(&mut self) -> Result<i64> {
        self.expression()?.as_number().ok_or_else(|| Error::new("expected a number, not an address or a distance"))
    }

    pub fn expression(&mut self) -> Result<Value> {
        self.operations_above(0, &mut Self::primary)
    }

    /// An expression whose sums are read by `sum`, which may take more than values.
    pub fn expression_of(&mut self, mut sum: impl FnMut(&mut Self) -> Result<Value>) -> Result<Value> {
        self.operations_above(0, &mut sum)
    }

    /// An expression that stops at `+` and `-`.
    pub fn term(&mut self) -> Result<Value> {
        self.operations_above(Operator::SUM_PRECEDENCE, &mut Self::primary)
    }

    /// An expression that stops at any binary operator.
    pub fn primary(&mut self) -> Result<Value> {
        if self.nesting == MAX_NESTING {
            return Err(Error::new(format!("the expression nests more than {MAX_NESTING} levels deep")));
        }
        self.nesting += 1;
        let value = self.unmodified_primary()?;
        self.nesting -= 1;
        if !self.eat(b'@') {
            return Ok(value);
        }
        let name = self.name()?;
        let known = self.stream.context().info.modifiers.iter().find(|known| known.eq_ignore_ascii_case(name));
        Ok(value.with_modifier(known.ok_or_else(|| Error::unsupported(format_args!("the modifier '@{name}'")))?))
    }

    fn unmodified_primary(&mut self) -> Result<Value> {
        let value = match self.peek() {
            Token::Number(number) => Value::number(number),
            Token::NumberedLabel { number, is_ahead } => {
                self.scope.numbered_label(number, is_ahead, self.stream)?.into()
            }
            Token::Name(".") => self.stream.label_here().into(),
            Token::Name(name) => self.value_of(name.as_bytes()),
            Token::String(name) => self.value_of(&lexer::unescape(name)),
            Token::Punct(b'(') => {
                self.advance();
                let value = self.expression()?;
                return self.expect(b')').map(|()| value);
            }
            Token::Punct(sign @ (b'+' | b'-' | b'~' | b'!')) => return self.unary(sign),
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        Ok(value)
    }

    fn unary(&mut self, sign: u8) -> Result<Value> {
        self.advance();
        let operand = self.primary()?;
        match sign {
            b'+' => Ok(operand),
            b'-' => self.combine(Value::number(0), Operator::MINUS, operand),
            b'~' => self.combine(Value::number(-1), Operator::MINUS, operand),
            _ => Ok(Value::number((operand.as_number().ok_or_else(|| Error::new("'!' needs a number"))? == 0).into())),
        }
    }

    fn operations_above(
        &mut self,
        precedence: u8,
        operand: &mut dyn FnMut(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        let mut left = operand(self)?;
        loop {
            let spelling = &self.rest[..lexer::token(self.rest).1];
            let Some(operator) =
                Operator::spelled(spelling, self.grammar).filter(|operator| operator.precedence > precedence)
            else {
                return Ok(left);
            };
            self.advance();
            let right = self.operations_above(operator.precedence, operand)?;
            left = self.combine(left, operator, right)?;
        }
    }

    /// What is neither a number nor a sum of labels gets a label of its own, to be worked out after the layout.
    fn combine(&mut self, left: Value, operator: Operator, right: Value) -> Result<Value> {
        let known = match (operator.spelling, left.as_number().zip(right.as_number())) {
            ("+", _) => left.checked_add(right),
            ("-", _) => left.checked_sub(right),
            (">>", Some((left, right))) if self.grammar == Grammar::C && left < 0 => {
                Some(Value::number(!operator.apply(!left, right)?))
            }
            (_, Some((left, right))) => Some(Value::number(operator.apply(left, right)?)),
            _ => None,
        };
        match known {
            Some(value) => Ok(value),
            None if left.modifier.or(right.modifier).is_none() => {
                Ok(self.stream.computed_label(left, operator, right).into())
            }
            None => Err(Error::new(format!("'{}' cannot be applied to a symbol with a modifier", operator.spelling))),
        }
    }

    fn value_of(&mut self, name: &[u8]) -> Value {
        self.scope.variable(name).unwrap_or_else(|| self.stream.named_label(name).into())
    }
}

/// What mostly directives use.
impl<'a> Parser<'a, '_> {
    pub(super) fn expect_end(&mut self) -> Result<()> {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("the end of the statement")) }
    }

    pub(super) fn string(&mut self) -> Result<Vec<u8>> {
        let Token::String(text) = self.peek() else { return Err(self.expected("a string")) };
        self.advance();
        Ok(lexer::unescape(text))
    }

    /// A name, or any text in quotes.
    pub(super) fn symbol_name(&mut self) -> Result<Cow<'a, [u8]>> {
        match self.peek() {
            Token::String(_) => self.word().map(Cow::Owned),
            _ => Ok(self.name()?.as_bytes().into()),
        }
    }

    pub(super) fn symbol(&mut self) -> Result<Label> {
        let name = self.symbol_name()?;
        Ok(self.stream.named_label(&name))
    }

    /// The name of a section or its like: a string, or else all up to the next comma.
    pub(super) fn word(&mut self) -> Result<Vec<u8>> {
        let word = if matches!(self.peek(), Token::String(_)) { self.string()? } else { self.until_comma().to_vec() };
        self.stream.context().check_name(&word)?;
        if word.is_empty() { Err(self.expected("a name")) } else { Ok(word) }
    }

    pub(super) fn until_comma(&mut self) -> &'a [u8] {
        self.take(self.rest.iter().position(|&byte| byte == b',').unwrap_or(self.rest.len())).trim_ascii_end()
    }

    pub fn remainder(&mut self) -> &'a [u8] {
        self.take(self.rest.len()).trim_ascii_end()
    }

    /// A number that `T` can hold.
    pub fn number_as<T: TryFrom<i64>>(&mut self) -> Result<T> {
        let number = self.number()?;
        T::try_from(number).map_err(|_| Error::new(format!("the value {number} is out of range")))
    }

    /// A decimal floating-point number, which reaches to the next comma.
    pub fn float<F: FromStr>(&mut self) -> Result<F> {
        let number = str::from_utf8(self.until_comma()).ok().and_then(|text| text.parse().ok());
        number.ok_or_else(|| Error::new("expected a decimal floating-point number"))
    }

    /// The number after a comma, unless either is left out.
    pub(super) fn optional_number<T: TryFrom<i64>>(&mut self) -> Result<Option<T>> {
        let is_present = self.eat(b',') && !matches!(self.peek(), Token::Punct(b',') | Token::End);
        is_present.then(|| self.number_as()).transpose()
    }

    /// Calls `read` for each member of a list with commas, which may be empty.
    pub fn list(&mut self, mut read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while !self.is_at_end() {
            read(self)?;
            if !self.is_at_end() {
                self.expect(b',')?;
            }
        }
        Ok(())
    }
}
