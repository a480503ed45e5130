//! Operands in Intel's syntax: `reg`, `value`, `offset symbol` and `size ptr segment:[base + scale*index + value]`.
//!
//! Their expressions are read as LLVM reads them, which is as C does, and not as GNU as does.

use llc_emit::{Grammar, Parser, Token, Value};
use llc_ir::{Error, Result};

use super::operand::{Named, Operand, address};
use crate::encoding::instruction::{Memory, Register};
use crate::encoding::names::MEMORY_SIZES;
use crate::encoding::shape::Class;
use crate::registers::RSP;

pub fn operand(parser: &mut Parser) -> Result<Operand> {
    parser.grammar = Grammar::C;
    eat_word(parser, "short");
    if eat_word(parser, "offset") {
        if eat_word(parser, "flat") {
            parser.expect(b':')?;
        }
        return Ok(Operand::Immediate(parser.expression()?));
    }
    let size = MEMORY_SIZES.iter().find(|(word, _)| eat_word(parser, word)).map(|&(_, bytes)| bytes);
    if size.is_some() && !eat_word(parser, "ptr") {
        return Err(Error::new("expected 'ptr' after the size"));
    }
    let mut segment = None;
    if let Some(named) = register(parser)? {
        let register = named.register()?;
        if size.is_none() && parser.peek() != Token::Punct(b':') {
            return Ok(Operand::Register(register));
        }
        if register.class != Class::Segment || !parser.eat(b':') {
            return Err(Error::new(format!("expected an address, not '{register}'")));
        }
        segment = Some(register.number);
    }
    let mut sum = Sum::default();
    if parser.peek() != Token::Punct(b'[') {
        sum.displacement = parser.expression()?;
        if size.is_none() && segment.is_none() && parser.peek() != Token::Punct(b'[') {
            return Ok(Operand::Bare(sum.displacement));
        }
    }
    while parser.eat(b'[') {
        let numbers = parser.expression_of(|parser| sum.read(parser))?;
        sum.displacement = sum.displacement.checked_add(numbers).ok_or_else(too_many_symbols)?;
        parser.expect(b']')?;
    }
    Ok(Operand::Memory(Memory { segment, ..sum.finish()? }, size))
}

fn too_many_symbols() -> Error {
    Error::new("the displacement has too many symbols")
}

fn eat_word(parser: &mut Parser, word: &str) -> bool {
    let is_next = matches!(parser.peek(), Token::Name(name) if name.eq_ignore_ascii_case(word));
    if is_next {
        parser.advance();
    }
    is_next
}

fn is_register_at(parser: &Parser, ahead: usize) -> bool {
    match parser.peek_at(ahead) {
        Token::Name(name) => Named::from_name(name).is_some(),
        token => token == Token::Punct(b'%'),
    }
}

fn register(parser: &mut Parser) -> Result<Option<Named>> {
    if !is_register_at(parser, 0) {
        return Ok(None);
    }
    parser.eat(b'%');
    Named::read(parser).map(Some)
}

/// The terms in brackets, which may come in any order.
#[derive(Default)]
struct Sum {
    base: Option<Named>,
    index: Option<(Register, i64)>,
    displacement: Value,
}

impl Sum {
    /// Takes the registers of a sum, and gives the rest of it.
    fn read(&mut self, parser: &mut Parser) -> Result<Value> {
        let (mut rest, mut is_negative) = (Value::default(), parser.eat(b'-'));
        loop {
            match (scaled_register(parser)?, is_negative) {
                (Some(_), true) => return Err(Error::new("a register cannot be subtracted in an address")),
                (Some((named, scale)), false) => self.add_register(named, scale)?,
                (None, _) => {
                    let term = parser.term()?;
                    let sum = if is_negative { rest.checked_sub(term) } else { rest.checked_add(term) };
                    rest = sum.ok_or_else(too_many_symbols)?;
                }
            }
            is_negative = parser.eat(b'-');
            if !is_negative && !parser.eat(b'+') {
                return Ok(rest);
            }
        }
    }

    fn add_register(&mut self, named: Named, scale: Option<i64>) -> Result<()> {
        let is_vector = matches!(named, Named::Register(register) if register.class.is_vector());
        if scale.is_none() && !is_vector && self.base.is_none() {
            self.base = Some(named);
        } else if self.index.replace((named.register()?, scale.unwrap_or(1))).is_some() {
            return Err(Error::new("an address has at most a base and an index"));
        }
        Ok(())
    }

    fn finish(self) -> Result<Memory> {
        match (self.base, self.index) {
            (Some(Named::Register(base)), Some((index, 1))) if index.number == RSP.0 && !index.class.is_vector() => {
                address(Some(Named::Register(index)), Some(base), 1, self.displacement)
            }
            (base, index) => {
                address(base, index.map(|(index, _)| index), index.map_or(1, |(_, scale)| scale), self.displacement)
            }
        }
    }
}

/// Reads `reg`, `reg*4` or `4*reg`, if one of them follows.
fn scaled_register(parser: &mut Parser) -> Result<Option<(Named, Option<i64>)>> {
    let factor =
        |parser: &mut Parser| parser.primary()?.as_number().ok_or_else(|| Error::new("the scale must be a number"));
    let mut scale = None;
    if !is_register_at(parser, 0) && parser.peek_at(1) == Token::Punct(b'*') && is_register_at(parser, 2) {
        scale = Some(factor(parser)?);
        parser.expect(b'*')?;
    }
    let Some(named) = register(parser)? else { return Ok(None) };
    if scale.is_none() && parser.eat(b'*') {
        scale = Some(factor(parser)?);
    }
    Ok(Some((named, scale)))
}
