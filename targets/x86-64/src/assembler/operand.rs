//! Operands as they are written, and the parts of them that both syntaxes share.

use llc_emit::{Parser, Token, Value};
use llc_ir::{Error, Result};
use smallvec::SmallVec;

use crate::encoding::instruction::{Base, Decorations, Memory, ROUNDINGS, Register};
use crate::encoding::shape::Class;
use crate::registers::RSP;

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Register(Register),
    Immediate(Value),
    /// With its size, if the text states one.
    Memory(Memory, Option<u16>),
    /// An expression alone. It is the target of a branch; elsewhere it is memory, or in Intel's syntax a number.
    Bare(Value),
}

#[derive(Clone, Default)]
pub struct Operands {
    pub list: SmallVec<[Operand; 4]>,
    pub decorations: Decorations,
    /// The number of lanes in `{1to8}`.
    pub broadcast_count: u16,
}

impl Operands {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty() && self.decorations.rounding.is_none()
    }

    /// Reads all that follows in braces.
    pub fn read_decorations(&mut self, parser: &mut Parser) -> Result<()> {
        while parser.eat(b'{') {
            parser.eat(b'%');
            let mut name = parser.name()?.to_ascii_lowercase();
            if parser.eat(b'-') {
                name = format!("{name}-{}", parser.name()?);
            }
            parser.expect(b'}')?;
            if let Some(Register { class: Class::Mask, number: number @ 1.. }) = Register::from_name(&name) {
                self.decorations.mask = number;
            } else if let Some(count) = name.strip_prefix("1to").and_then(|digits| digits.parse().ok()) {
                (self.decorations.is_broadcast, self.broadcast_count) = (true, count);
            } else if let Some(mode) = ROUNDINGS.iter().position(|mode| *mode == name) {
                self.decorations.rounding = Some(mode as u8);
            } else if name == "z" {
                self.decorations.is_zeroing = true;
            } else {
                return Err(Error::new(format!("unknown decoration '{{{name}}}'")));
            }
        }
        Ok(())
    }
}

/// A register that may be part of an address.
#[derive(Clone, Copy)]
pub enum Named {
    Register(Register),
    InstructionPointer { is_narrow: bool },
}

impl Named {
    pub fn from_name(name: &str) -> Option<Named> {
        match name.to_ascii_lowercase().as_str() {
            "rip" => Some(Named::InstructionPointer { is_narrow: false }),
            "eip" => Some(Named::InstructionPointer { is_narrow: true }),
            name => Register::from_name(name).map(Named::Register),
        }
    }

    /// Reads a register's name, without its `%`.
    pub fn read(parser: &mut Parser) -> Result<Named> {
        let name = parser.name()?;
        let mut named = Named::from_name(name).ok_or_else(|| Error::new(format!("unknown register '{name}'")))?;
        if let Named::Register(Register { class: Class::X87, number }) = &mut named
            && parser.eat(b'(')
        {
            let Token::Number(position @ 0..8) = parser.advance() else {
                return Err(Error::new("expected a position in the x87 stack, from 0 to 7"));
            };
            *number = position as u8;
            parser.expect(b')')?;
        }
        Ok(named)
    }

    pub fn register(self) -> Result<Register> {
        match self {
            Named::Register(register) => Ok(register),
            Named::InstructionPointer { .. } => {
                Err(Error::new("the instruction pointer can only be the base of an address"))
            }
        }
    }
}

/// Checks the parts of an address and puts them together.
pub fn address(base: Option<Named>, index: Option<Register>, scale: i64, displacement: Value) -> Result<Memory> {
    let is_narrow = |register: Register| match register.class {
        Class::Dword | Class::Qword => Ok(register.class == Class::Dword),
        _ => Err(Error::new(format!("'{register}' cannot be part of an address"))),
    };
    let (base, base_is_narrow) = match base {
        None => (Base::None, None),
        Some(Named::InstructionPointer { is_narrow }) => (Base::InstructionPointer, Some(is_narrow)),
        Some(Named::Register(register)) => (Base::Register(register.number), Some(is_narrow(register)?)),
    };
    let general_index = index.filter(|index| !index.class.is_vector());
    let index_is_narrow = general_index.map(is_narrow).transpose()?;
    let fault = match () {
        _ if !matches!(scale, 1 | 2 | 4 | 8) => "the scale must be 1, 2, 4 or 8",
        _ if general_index.is_some_and(|index| index.number == RSP.0) => "the stack pointer cannot be an index",
        _ if base == Base::InstructionPointer && index.is_some() => {
            "an address from the instruction pointer has no index"
        }
        _ if base_is_narrow.zip(index_is_narrow).is_some_and(|(one, other)| one != other) => {
            "base and index differ in width"
        }
        _ => {
            let scale = if index.is_some() { scale.trailing_zeros() as u8 } else { 0 };
            let is_narrow = base_is_narrow.or(index_is_narrow) == Some(true);
            return Ok(Memory { base, index, scale, is_narrow, segment: None, displacement });
        }
    };
    Err(Error::new(fault))
}
