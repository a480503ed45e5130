//! Reads the instructions of inline and module assembly. Labels, expressions and directives are emission's.
//!
//! A statement is read into [operands](operand) in Intel's order, whichever its syntax. Its [mnemonic](mnemonics) names
//! a list of forms, and [matching] picks the shortest that takes the operands. Any instruction is accepted whatever
//! the function's features, since such code often runs behind a test of the processor.

mod att;
mod intel;
mod matching;
mod mnemonics;
mod operand;
mod template;
#[cfg(test)]
mod tests;

use llc_emit::{Parser, Token};
use llc_ir::{Error, Result};

use crate::encoding::Output;
use crate::encoding::instruction::{PREFIXES, Prefixes};
use crate::encoding::shape::Scheme;
use matching::Statement;
use operand::Operands;
pub use template::spell_operand;

#[derive(Default)]
pub struct Assembler {
    pub is_intel: bool,
}

impl Assembler {
    pub fn instruction(&self, first_word: &str, parser: &mut Parser, output: &mut Output) -> Result<()> {
        let mut mnemonic = first_word.to_ascii_lowercase();
        let (mut prefixes, mut scheme) = (Prefixes::empty(), None);
        loop {
            if mnemonic == "{" {
                scheme = Some(requested_scheme(parser)?);
            } else if let Some(prefix) = prefix(&mnemonic) {
                if prefixes.contains(prefix) {
                    output.put_prefixes(std::mem::take(&mut prefixes), parser.stream);
                }
                prefixes |= prefix;
                if parser.is_at_end() {
                    output.put_prefixes(prefixes, parser.stream);
                    return Ok(());
                }
            } else {
                break;
            }
            mnemonic = parser.name()?.to_ascii_lowercase();
        }
        let operands = self.operands(&mnemonic, parser)?;
        let statement = Statement { mnemonic: &mnemonic, is_intel: self.is_intel, prefixes, scheme, operands };
        let instruction = matching::best_instruction(statement, &mut output.encoder)?;
        output.put(&instruction, parser.stream)
    }

    fn operands(&self, mnemonic: &str, parser: &mut Parser) -> Result<Operands> {
        let mut operands = Operands::default();
        while !parser.is_at_end() {
            if !operands.is_empty() {
                parser.expect(b',')?;
            }
            if parser.peek() != Token::Punct(b'{') {
                operands.list.push(if self.is_intel { intel::operand(parser)? } else { att::operand(parser)? });
            }
            operands.read_decorations(parser)?;
        }
        if !self.is_intel && !mnemonic.starts_with("enter") {
            operands.list.reverse();
        }
        Ok(operands)
    }

    pub fn directive(&mut self, directive: &str, parser: &mut Parser) -> Result<bool> {
        match directive {
            ".intel_syntax" | ".att_syntax" => {
                self.is_intel = directive == ".intel_syntax";
                // Registers in Intel's syntax are read with or without their prefix.
                let style = if parser.is_at_end() { "prefix" } else { parser.name()? };
                if !(style == "prefix" || (style == "noprefix" && self.is_intel)) {
                    return Err(Error::unsupported(format_args!("'{directive} {style}'")));
                }
            }
            ".code64" => {}
            ".code16" | ".code16gcc" | ".code32" => return Err(Error::unsupported(format_args!("'{directive}'"))),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn prefix(word: &str) -> Option<Prefixes> {
    let name = match word {
        "repe" | "repz" => "rep",
        "repnz" | "bnd" => "repne",
        "rex.w" => "rex64",
        _ => word,
    };
    PREFIXES.iter().position(|(known, _)| *known == name).map(|bit| Prefixes::from_bits_retain(1 << bit))
}

/// Reads the rest of `{vex}` or `{evex}`.
fn requested_scheme(parser: &mut Parser) -> Result<Scheme> {
    let scheme = match parser.name()? {
        "vex" | "vex2" => Scheme::Vex,
        "evex" => Scheme::Evex,
        other => return Err(Error::unsupported(format_args!("the prefix '{{{other}}}'"))),
    };
    parser.expect(b'}')?;
    Ok(scheme)
}
