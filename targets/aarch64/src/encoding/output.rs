//! Puts instructions into a stream, as bytes or as text.

use llc_emit::{Fixup, Stream, Value};
use llc_ir::{Error, Result};

use super::fixups;
use super::instruction::Instruction;
use super::print::print;

#[derive(Default)]
pub struct Output {
    line: String,
}

impl Output {
    #[inline]
    pub fn put(&mut self, instruction: &Instruction, stream: &mut Stream) -> Result<()> {
        let Some((word, kind)) = instruction.encode() else {
            let text = self.text_of(instruction, stream).replace('\t', " ");
            return Err(Error::new(format!("the operands of '{text}' cannot be encoded")));
        };
        if stream.is_text() {
            stream.instruction_text(self.text_of(instruction, stream));
        } else {
            let fixup = kind.zip(instruction.symbol).map(|(kind, (_, value))| Fixup { offset: 0, kind, value });
            stream.instruction(&word.to_le_bytes(), fixup.as_slice());
        }
        Ok(())
    }

    /// Writes an instruction that is given as a number.
    pub fn put_word(&mut self, word: u32, stream: &mut Stream) {
        match stream.is_text() {
            true => stream.instruction_text(&format!(".inst\t{word:#010x}")),
            false => stream.instruction(&word.to_le_bytes(), &[]),
        }
    }

    /// Tells the linker that the next instruction calls the function of a descriptor of this symbol.
    pub fn mark_descriptor_call(&mut self, value: Value, stream: &mut Stream) {
        if stream.is_text() {
            self.line.replace_range(.., ".tlsdesccall\t");
            stream.spell(value, &mut self.line);
            stream.instruction_text(&self.line);
        } else {
            stream.instruction(&[], &[Fixup { offset: 0, kind: &fixups::DESCRIPTOR_CALL, value }]);
        }
    }

    fn text_of(&mut self, instruction: &Instruction, stream: &Stream) -> &str {
        self.line.clear();
        print(instruction, &|value, text| stream.spell(value, text), &mut self.line).expect("a string takes any text");
        &self.line
    }
}
