//! The half of the assembler that all targets share. It reads inline and module assembly, in the dialect of the GNU
//! assembler, into the same [`Stream`] as compiled code, so that branches are relaxed across both.
//!
//! A [source] is cut into statements, which the [reader] runs. It hands instructions to the target, along with a
//! [`Parser`] for their tokens and expressions, and directives to the module for their kind.

mod conditions;
mod data;
mod frames;
mod lexer;
mod macros;
mod parser;
mod reader;
mod scope;
mod sections;
mod source;
mod symbols;
mod template;

use std::sync::Arc;

pub use lexer::Token;
use llc_ir::{Error, Result};
use llc_machine_ir::{InlineAssemblyId, Inst, MachineFunction};
pub use parser::Parser;
pub(crate) use scope::Definitions;

use self::scope::Scope;
use self::template::Template;
use crate::section::Section;
use crate::stream::{Item, Unit};
use crate::{InstructionWriter, Stream};

/// Fills the stream with the module's assembly, and returns what that defines for inline assembly.
pub(crate) fn emit_module_assembly(
    stream: &mut Stream,
    writer: &mut dyn InstructionWriter,
) -> Result<Arc<Definitions>> {
    let mut scope = Scope::new(Arc::default(), Section::standard(".text"), false);
    stream.begin(Unit::ModuleAssembly);
    stream.push(Item::Section(&scope.sections.current));
    writer.begin_assembly(false);
    reader::assemble(&stream.context().module.assembly, &mut scope, stream, writer)?;
    scope.check_numbered_labels()?;
    if stream.is_in_frame() {
        return Err(Error::new("'.cfi_startproc' has no '.cfi_endproc'"));
    }
    Ok(scope.into_shared())
}

/// Reads all the inline assembly of one function.
pub(crate) struct InlineAssembler(Scope);

impl InlineAssembler {
    pub fn new(section: &Section, stream: &Stream) -> InlineAssembler {
        InlineAssembler(Scope::new(stream.context().assembly_definitions.clone(), section.clone(), true))
    }

    /// Writes an `INLINE_ASM`, and returns to the function's section if it has not.
    pub fn emit(
        &mut self,
        function: &MachineFunction,
        inst: Inst,
        stream: &mut Stream,
        writer: &mut dyn InstructionWriter,
    ) -> Result<()> {
        let id = InlineAssemblyId::from_u32(function.imm(inst, 0) as u32);
        let (scope, assembly) = (&mut self.0, &function.inline_assembly[id]);
        if assembly.template.is_empty() {
            return Ok(());
        }
        let (section, unique_number) = (scope.sections.current.clone(), scope.unique_number(stream));
        let text = Template { function, inst, assembly, unique_number, stream, writer }.expand();
        let text = text.map_err(|error| Error::new(format!("<inline asm>: {error}")).at(assembly.position))?;
        stream.push(Item::Comment(format_args!("APP")));
        writer.begin_assembly(assembly.is_intel_dialect);
        reader::assemble(&text, scope, stream, writer).map_err(|error| error.at(assembly.position))?;
        if scope.sections.current != section {
            stream.push(Item::Section(&section));
            scope.sections.switch_to(section);
        }
        stream.push(Item::Comment(format_args!("NO_APP")));
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        self.0.check_numbered_labels()
    }
}
