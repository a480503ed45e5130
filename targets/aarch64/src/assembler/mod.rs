//! Reads the instructions of inline and module assembly. Labels, expressions and directives are emission's.
//!
//! A statement is read into a flat list of [operands](operand), and [matching] takes the first form of its mnemonic
//! that can hold them; aliases are forms like any other. Any instruction is accepted whatever the function's features,
//! since such code often runs behind a test of the processor.

mod matching;
mod operand;
mod template;
#[cfg(test)]
mod tests;

use llc_emit::{Parser, Token, Value};
use llc_ir::{Error, Result};
use llc_machine_ir::{PhysReg, Reference};
use rustc_hash::FxHashMap;
pub use template::spell_operand;

use self::operand::{Operand, Reader};
use crate::encoding::Output;
use crate::encoding::form::View;
use crate::encoding::names::{Names, Register};
use crate::encoding::sequences::Sequence;
use crate::registers::XZR;

#[derive(Default)]
pub struct Assembler {
    /// The names that `.req` has given to registers. They last for one piece of assembly.
    aliases: FxHashMap<String, String>,
}

impl Assembler {
    pub fn instruction(&mut self, first_word: &str, parser: &mut Parser, output: &mut Output) -> Result<()> {
        let word = first_word.to_ascii_lowercase();
        if parser.peek() == Token::Name(".req") {
            parser.advance();
            let register = parser.name()?.to_ascii_lowercase();
            self.aliases.insert(word, self.aliases.get(&register).cloned().unwrap_or(register));
            return Ok(());
        }
        let condition = word.strip_prefix("b.").or(word.strip_prefix('b'));
        let condition = condition.filter(|name| Names::Condition.value_of(name).is_some());
        let forms = matching::forms(if condition.is_some() { "b." } else { &word })
            .ok_or_else(|| Error::new(format!("unknown instruction '{first_word}'")))?;
        let mut reader = Reader { parser, aliases: &self.aliases, forms, operands: Default::default() };
        reader.operands.extend(condition.map(|name| Operand::Word(name.to_owned())));
        reader.read()?;
        match reader.operands[..] {
            [Operand::Register(register), Operand::Literal(value)] if word == "ldr" => {
                load_literal(register, value, parser, output)
            }
            ref operands => {
                let instruction = forms.iter().find_map(|form| matching::fill(form, operands));
                let invalid = || Error::new(format!("invalid operands for the instruction '{first_word}'"));
                output.put(&instruction.ok_or_else(invalid)?, parser.stream)
            }
        }
    }

    pub fn directive(&mut self, directive: &str, parser: &mut Parser, output: &mut Output) -> Result<bool> {
        match directive {
            ".inst" => parser.list(|parser| {
                let word = parser.number_as()?;
                output.put_word(word, parser.stream);
                Ok(())
            })?,
            ".tlsdesccall" => {
                let symbol = parser.expression()?;
                output.mark_descriptor_call(symbol, parser.stream);
            }
            ".unreq" => _ = self.aliases.remove(&parser.name()?.to_ascii_lowercase()),
            // Every extension is on, and there are no literal pools to place.
            ".arch" | ".arch_extension" | ".cpu" | ".ltorg" | ".pool" => _ = parser.remainder(),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// `ldr x0, =value` makes its value with a few instructions, and so needs no pool.
fn load_literal(register: Register, value: Value, parser: &mut Parser, output: &mut Output) -> Result<()> {
    let (result, is_named) = (PhysReg(register.number).into(), register.number < XZR.0);
    let mut sequence = Sequence { output, stream: parser.stream, symbol: value };
    match (register.view, value.as_number()) {
        (View::X, Some(number)) if is_named => sequence.constant(result, number, true),
        (View::W, Some(number)) if is_named && matches!(number >> 32, 0 | -1) => {
            sequence.constant(result, number, false)
        }
        (View::X, None) if is_named => sequence.address(result, Reference::Direct),
        _ => Err(Error::unsupported(format_args!("loading this literal into '{register}'"))),
    }
}
