//! Turns the template of inline assembly into text, by spelling the operands that it mentions.

use std::io::Write;

use llc_ir::{Error, Result};
use llc_machine_ir::{InlineAssembly, Inst, MachineFunction, Operand};

use super::macros::split_at_byte;
use crate::context::PRIVATE_PREFIX;
use crate::{InstructionWriter, Stream, TemplateOperand};

pub(super) struct Template<'a, 'context> {
    pub function: &'a MachineFunction,
    pub inst: Inst,
    pub assembly: &'a InlineAssembly,
    /// What `${:uid}` stands for.
    pub unique_number: u64,
    pub stream: &'a mut Stream<'context>,
    pub writer: &'a mut dyn InstructionWriter,
}

impl Template<'_, '_> {
    /// Of `$(first$|second$)`, only the alternative of the assembly's dialect is kept.
    pub fn expand(&mut self) -> Result<Vec<u8>> {
        self.expose_labels();
        let mut rest = &*self.assembly.template;
        let mut text = Vec::with_capacity(rest.len());
        let mut alternative = None;
        while !rest.is_empty() {
            let kept = text.len();
            let length = match (rest, &mut alternative) {
                ([b'$', b'(', ..], None) => {
                    alternative = Some(0);
                    2
                }
                ([b'$', b'|', ..], Some(index)) => {
                    *index += 1;
                    2
                }
                ([b'$', b')', ..], Some(_)) => {
                    alternative = None;
                    2
                }
                _ => self.expand_one(rest, &mut text)?,
            };
            if alternative.is_some_and(|index| index != u32::from(self.assembly.is_intel_dialect)) {
                text.truncate(kept);
            }
            rest = &rest[length..];
        }
        if alternative.is_some() { Err(Error::new("'$(' has no '$)'")) } else { Ok(text) }
    }

    /// The text names blocks and constants, and the parser must find them by those names.
    fn expose_labels(&mut self) {
        for &operand in self.function.operands(self.inst) {
            let label = match operand {
                Operand::Block(block) => Some(self.stream.block_label(block)),
                Operand::Symbol(symbol) => self.stream.symbol_value(self.function, symbol).plus,
                _ => None,
            };
            label.into_iter().for_each(|label| self.stream.expose(label));
        }
    }

    /// Appends what the byte or escape at the start of `rest` stands for, and returns its length.
    fn expand_one(&mut self, rest: &[u8], text: &mut Vec<u8>) -> Result<usize> {
        let (byte, length) = match *rest {
            [b'$', byte @ (b'$' | b'|'), ..] => (byte, 2),
            [b'$', b')', ..] => (b'}', 2),
            [b'$', b'{', ..] => {
                let end = rest.iter().position(|&byte| byte == b'}').ok_or_else(|| Error::new("'${' has no '}'"))?;
                let (number, modifier) = split_at_byte(&rest[2..end], b':');
                return self.mention(number, modifier, text).map(|()| end + 1);
            }
            [b'$', ref after @ ..] => {
                let digits = after.iter().take_while(|byte| byte.is_ascii_digit()).count();
                return self.mention(&after[..digits], b"", text).map(|()| digits + 1);
            }
            _ => (rest[0], 1),
        };
        text.push(byte);
        Ok(length)
    }

    fn mention(&mut self, number: &[u8], modifier: &[u8], text: &mut Vec<u8>) -> Result<()> {
        match (number, modifier) {
            (b"", b"uid") => _ = write!(text, "{}", self.unique_number),
            (b"", b"comment") => text.extend(self.stream.context().info.comment.bytes()),
            (b"", b"private") => text.extend(PRIVATE_PREFIX.bytes()),
            (_, [_, _, ..]) => return Err(Error::new(format!("unknown modifier '{}'", modifier.escape_ascii()))),
            _ => {
                let index = str::from_utf8(number).ok().and_then(|number| number.parse::<usize>().ok());
                let operand = index.and_then(|index| self.assembly.operands.get(index));
                let mention = TemplateOperand {
                    function: self.function,
                    inst: self.inst,
                    operand: *operand
                        .ok_or_else(|| Error::new(format!("'${}' names no operand", number.escape_ascii())))?,
                    modifier: modifier.first().map(|&letter| letter.into()),
                    is_intel_dialect: self.assembly.is_intel_dialect,
                };
                let mut spelling = String::new();
                self.writer.spell_operand(mention, self.stream, &mut spelling)?;
                text.extend(spelling.bytes());
            }
        }
        Ok(())
    }
}
