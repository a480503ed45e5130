//! Operands in AT&T's syntax: `%reg`, `$value`, `%segment:displacement(base, index, scale)` and `*target`.

use llc_emit::{Parser, Token, Value};
use llc_ir::Result;

use super::operand::{Named, Operand, address};
use crate::encoding::instruction::{Base, Memory, Register};
use crate::encoding::shape::Class;

pub fn operand(parser: &mut Parser) -> Result<Operand> {
    if parser.eat(b'$') {
        return Ok(Operand::Immediate(parser.expression()?));
    }
    let is_indirect = parser.eat(b'*');
    let mut segment = None;
    if parser.eat(b'%') {
        let register = Named::read(parser)?.register()?;
        if register.class != Class::Segment || !parser.eat(b':') {
            return Ok(Operand::Register(register));
        }
        segment = Some(register.number);
    }
    let displacement = if starts_registers(parser) { Value::default() } else { parser.expression()? };
    if is_port(parser) {
        (0..4).for_each(|_| _ = parser.advance());
        return Ok(Operand::Register(Register::new(Class::Word, 2)));
    }
    let memory =
        if parser.eat(b'(') { registers(parser, displacement)? } else { Memory { displacement, ..Memory::default() } };
    let is_bare = !is_indirect && segment.is_none() && memory.base == Base::None && memory.index.is_none();
    Ok(if is_bare { Operand::Bare(displacement) } else { Operand::Memory(Memory { segment, ..memory }, None) })
}

/// Tells the registers of an address from a displacement in parentheses.
fn starts_registers(parser: &Parser) -> bool {
    parser.peek() == Token::Punct(b'(') && matches!(parser.peek_at(1), Token::Punct(b'%' | b','))
}

/// `in` and `out` may have their port written as `(%dx)`.
fn is_port(parser: &Parser) -> bool {
    (0..4).map(|ahead| parser.peek_at(ahead)).eq([
        Token::Punct(b'('),
        Token::Punct(b'%'),
        Token::Name("dx"),
        Token::Punct(b')'),
    ])
}

/// Reads from behind the opening parenthesis.
fn registers(parser: &mut Parser, displacement: Value) -> Result<Memory> {
    let base = parser.eat(b'%').then(|| Named::read(parser)).transpose()?;
    let (mut index, mut scale) = (None, 1);
    if parser.eat(b',') {
        index = parser.eat(b'%').then(|| Named::read(parser)?.register()).transpose()?;
        if (parser.eat(b',') || index.is_none()) && parser.peek() != Token::Punct(b')') {
            scale = parser.number()?;
        }
    }
    parser.expect(b')')?;
    address(base, index, scale, displacement)
}
