//! What emission needs of a target.
//!
//! A target turns instructions, be they machine instructions or statements of assembly, into bytes or lines of a
//! [`Stream`]. Symbols, sections, relaxation, unwind tables and directives are shared.

use std::ops::RangeInclusive;

use llc_ir::{Align, Module, Result};
use llc_machine_ir::records::SledKind;
use llc_machine_ir::{AssemblyOperand, Inst, MachineFunction, Operand, Target, UnwindState};

use crate::{Label, Options, Parser, Stream, Value};

pub trait Emission: Target {
    fn emission_info(&self) -> &'static EmissionInfo;

    /// A writer for one worker, which may keep buffers from one instruction to the next.
    fn instruction_writer(&self, options: &Options) -> Box<dyn InstructionWriter>;

    /// Fills `padding` with instructions that do nothing, as few as run well.
    fn fill_with_nops(&self, padding: &mut [u8]);

    /// The fixup for `bytes` bytes of data that hold an address or, if `is_relative`, the distance from them to one.
    /// `modifier` is one of [`EmissionInfo::modifiers`].
    fn data_fixup(&self, bytes: u8, is_relative: bool, modifier: Option<&str>) -> Option<&'static FixupKind>;

    /// The type and the value of the module's entry in `.note.gnu.property`, if it needs one.
    fn property(&self, _module: &Module) -> Option<(u32, u32)> {
        None
    }

    /// The frame as it is at the first instruction of every function, the return address aside.
    fn initial_unwind_state(&self) -> UnwindState;
}

/// Each method that writes an instruction calls [`Stream::instruction_text`] if the stream [is text](Stream::is_text),
/// and else [`Stream::instruction`] or [`Stream::branch`].
pub trait InstructionWriter {
    /// Writes an instruction with one of the target's opcodes, or a `JUMP`.
    fn write(&mut self, function: &MachineFunction, inst: Inst, stream: &mut Stream) -> Result<()>;

    /// Writes the call that a patch point starts with, to a number or a symbol, and returns its size.
    fn write_patchable_call(&mut self, function: &MachineFunction, callee: Operand, stream: &mut Stream)
    -> Result<u32>;

    /// Writes the `XRAY_SLED` `sled`, and returns the label of the code that XRay overwrites.
    fn write_sled(
        &mut self,
        function: &MachineFunction,
        sled: Inst,
        kind: SledKind,
        stream: &mut Stream,
    ) -> Result<Label>;

    /// Appends what `$0`, or `${0:k}` with a `modifier`, stands for in the template of the `INLINE_ASM` `inst`.
    fn spell_operand(&mut self, operand: TemplateOperand, stream: &mut Stream, text: &mut String) -> Result<()>;

    /// Called before each piece of inline or module assembly, whose directives may then switch the syntax.
    fn begin_assembly(&mut self, is_intel_dialect: bool);

    /// Reads the rest of a statement that begins with `mnemonic`, as written, and writes it to the parser's stream. It
    /// must leave the parser at [`Token::End`](crate::Token).
    fn parse_instruction(&mut self, mnemonic: &str, parser: &mut Parser) -> Result<()>;

    /// The same for a directive, with its dot. It is asked first, and returns false for all that are not its own.
    fn parse_directive(&mut self, directive: &str, parser: &mut Parser) -> Result<bool>;

    /// The directive that assembly text must begin with, for the syntax that this writer prints.
    fn syntax_directive(&self) -> Option<&'static str>;
}

/// A mention of an operand in a template of inline assembly.
#[derive(Clone, Copy)]
pub struct TemplateOperand<'a> {
    pub function: &'a MachineFunction,
    pub inst: Inst,
    pub operand: AssemblyOperand,
    pub modifier: Option<char>,
    pub is_intel_dialect: bool,
}

#[derive(Debug)]
pub struct EmissionInfo {
    pub elf_machine: u16,
    /// The section type of `.eh_frame`.
    pub elf_unwind_section_type: u32,
    /// Whether large variables have sections of their own.
    pub has_large_sections: bool,
    /// Whether `symbol@PLT` in data means the distance to the stub as it stands, with no label taken from it.
    pub is_stub_relative: bool,
    /// What every function is aligned to, and the size of the shortest `nop`.
    pub least_function_align: Align,
    /// What a function is aligned to unless it is optimized for size.
    pub function_align: Align,
    /// The most bytes of padding that aligning a block may take; with more, it stays unaligned.
    pub max_block_padding: Option<u32>,
    /// The names of the symbols that mark where instructions and where data start in an executable section.
    pub mapping_symbols: Option<[&'static str; 2]>,

    /// What starts a comment that runs to the end of the line. `//` and `/* */` are always understood.
    pub comment: &'static str,
    /// Whether the operand of `.align` is a number of bytes and not its logarithm.
    pub is_align_in_bytes: bool,
    /// The size of a `.word`.
    pub word_bytes: u8,
    /// What may follow a symbol after `@`, in upper case. `PLT` must be among them.
    pub modifiers: &'static [&'static str],
    /// What goes before a register's name in `.cfi_*` directives. It is optional when reading.
    pub register_prefix: &'static str,
    /// The names of registers with their DWARF numbers. The first name of a number is the one printed.
    pub dwarf_registers: &'static [(&'static str, u16)],

    /// The DWARF number of the return address.
    pub return_address_column: u16,
    /// Where a call leaves the return address, from the canonical frame address, unless that is in a register.
    pub return_address_offset: Option<i32>,
    /// What all distances between instructions are multiples of.
    pub code_alignment_factor: u8,
    /// What all places of saved registers are multiples of; negative if the stack grows down.
    pub data_alignment_factor: i8,
}

/// A way for an instruction or for data to hold a value that is not known yet. Each is a `static` of the target.
#[derive(Debug)]
pub struct FixupKind {
    pub elf_type: u32,
    pub class: FixupClass,
    /// The values that fit.
    pub range: RangeInclusive<i64>,
    /// Stores a value that fits. The slice starts at the fixup.
    pub patch: fn(&mut [u8], i64),
}

/// Takes `NAME: ELF_TYPE, Class, i32..=u32;` for each kind whose field is a whole little-endian integer. The types give
/// its size and its least and greatest values, and the ELF type is looked up in `elf`.
#[macro_export]
macro_rules! data_fixups {
    ($($name:ident: $elf_type:ident, $class:ident, $least:ident..=$greatest:ident;)*) => {
        $(pub static $name: $crate::FixupKind = $crate::FixupKind {
            elf_type: elf::$elf_type.0,
            class: $crate::FixupClass::$class,
            range: $least::MIN as i64..=$greatest::MAX as i64,
            patch: |field, value| field[..size_of::<$least>()].copy_from_slice(&(value as $least).to_le_bytes()),
        };)*
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixupClass {
    /// Depends on the symbol's address. Only a number is patched in here.
    Absolute,
    /// The distance from the fixup to the symbol. It is patched in here if both are bound to lie in one section.
    Relative,
    /// Names an entry of the global offset table or its like, and so needs the symbol itself.
    Table,
    /// The same, and makes the symbol thread-local.
    ThreadLocal,
}

/// A field of an instruction that awaits `value`. For a relative one that the processor counts from elsewhere than the
/// field itself, the value's offset makes up for that.
#[derive(Clone, Copy, Debug)]
pub struct Fixup {
    /// From the start of the instruction.
    pub offset: u8,
    pub kind: &'static FixupKind,
    pub value: Value,
}

/// One encoding of a branch, which may be several instructions.
#[derive(Clone, Copy, Debug)]
pub struct BranchForm {
    pub bytes: [u8; 8],
    pub length: u8,
    /// Where the fixup is in `bytes`.
    pub fixup_offset: u8,
    /// What to add to the distance from the fixup to the destination.
    pub addend: i8,
    /// A relative one. Its range is the reach of this form.
    pub kind: &'static FixupKind,
}

/// A branch that is short if its destination is near, and otherwise long.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    pub short: BranchForm,
    pub long: BranchForm,
}
