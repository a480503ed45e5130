//! Puts instructions into a stream, as bytes or as text.

use llc_emit::{Branch, BranchForm, FixupKind, Options, Stream, Value};
use llc_ir::Result;

use super::encode::Encoder;
use super::fixups;
use super::instruction::{Instruction, Prefixes};
use super::print::Printer;
use super::shape::Field;

pub struct Output {
    pub encoder: Encoder,
    line: String,
    pub is_intel: bool,
}

impl Output {
    pub fn new(options: &Options) -> Output {
        Output {
            encoder: Encoder::new(options.relax_relocations),
            line: String::new(),
            is_intel: options.alternate_syntax,
        }
    }

    #[inline]
    pub fn put(&mut self, instruction: &Instruction, stream: &mut Stream) -> Result<()> {
        if stream.is_text() {
            return self.print(instruction, stream);
        }
        match relaxable_branch(instruction) {
            Some(branch) => stream.branch(instruction.immediate, branch),
            None => {
                let (bytes, fixups) = self.encoder.encode(instruction)?;
                stream.instruction(bytes, fixups);
            }
        }
        Ok(())
    }

    /// Writes prefixes as statements of their own.
    pub fn put_prefixes(&mut self, prefixes: Prefixes, stream: &mut Stream) {
        for (name, byte) in prefixes.names_and_bytes() {
            if stream.is_text() { stream.instruction_text(name) } else { stream.instruction(&[byte], &[]) }
        }
    }

    fn print(&mut self, instruction: &Instruction, stream: &mut Stream) -> Result<()> {
        self.line.clear();
        let spell = &mut |value, text: &mut String| stream.spell(value, text);
        Printer { text: &mut self.line, spell, is_intel: self.is_intel }.instruction(instruction)?;
        stream.instruction_text(&self.line);
        Ok(())
    }
}

/// Both encodings of a jump or a conditional branch to a label.
#[inline]
fn relaxable_branch(instruction: &Instruction) -> Option<Branch> {
    let (form, Value { plus, minus, modifier, .. }) = (instruction.form, &instruction.immediate);
    if form.shape.fields[0] != Field::Relative(4) || !instruction.prefixes.is_empty() {
        return None;
    }
    let (short, long): (u8, &[u8]) = match (form.shape.map, form.opcode) {
        (0, 0xe9) => (0xeb, &[0xe9]),
        (1, opcode) => (opcode as u8 - 0x10, &[0x0f, opcode as u8]),
        _ => return None,
    };
    let branch =
        Branch { short: branch_form(&[short], 1, &fixups::RELATIVE_8), long: branch_form(long, 4, &fixups::BRANCH) };
    (plus.is_some() && minus.is_none() && modifier.is_none_or(|modifier| modifier == "PLT")).then_some(branch)
}

#[inline]
fn branch_form(opcode: &[u8], distance_bytes: u8, kind: &'static FixupKind) -> BranchForm {
    let (mut bytes, fixup_offset) = ([0; 8], opcode.len() as u8);
    bytes[..opcode.len()].copy_from_slice(opcode);
    BranchForm { bytes, length: fixup_offset + distance_bytes, fixup_offset, addend: -(distance_bytes as i8), kind }
}
