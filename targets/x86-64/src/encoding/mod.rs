//! From instructions to bytes or text.
//!
//! Machine instructions are [lowered](lower), and statements of assembly [parsed](crate::assembler), into one
//! [`Instruction`](instruction::Instruction) type: a form with arguments. The [encoder](encode) and the
//! [printer](print) both work from that, so an object and its assembly text cannot disagree.

mod encode;
pub(crate) mod fixups;
pub(crate) mod form;
pub(crate) mod instruction;
mod lower;
pub(crate) mod names;
mod output;
mod patches;
mod print;
pub(crate) mod shape;
#[cfg(test)]
pub(crate) mod tests;
mod writer;

pub(crate) use encode::Encoder;
pub(crate) use lower::value_of;
pub(crate) use output::Output;
pub(crate) use print::Printer;
pub(crate) use writer::measure;

use llc_emit::{Emission, EmissionInfo, FixupKind, InstructionWriter, Options};
use llc_ir::Align;
use llc_machine_ir::UnwindState;

use crate::X86_64;
use crate::registers::RSP;

#[rustfmt::skip]
static INFO: EmissionInfo = EmissionInfo {
    elf_machine: object::elf::EM_X86_64.0,
    elf_unwind_section_type: object::elf::SHT_X86_64_UNWIND.0,
    has_large_sections: true,
    is_stub_relative: true,
    least_function_align: Align::ONE,
    function_align: Align::at_least(16),
    max_block_padding: None,
    mapping_symbols: None,
    comment: "#",
    is_align_in_bytes: true,
    word_bytes: 2,
    modifiers: &fixups::MODIFIERS,
    register_prefix: "%",
    dwarf_registers: &[
        ("rax", 0), ("rdx", 1), ("rcx", 2), ("rbx", 3), ("rsi", 4), ("rdi", 5), ("rbp", 6), ("rsp", 7),
        ("r8", 8), ("r9", 9), ("r10", 10), ("r11", 11), ("r12", 12), ("r13", 13), ("r14", 14), ("r15", 15), ("rip", 16),
        ("xmm0", 17), ("xmm1", 18), ("xmm2", 19), ("xmm3", 20), ("xmm4", 21), ("xmm5", 22), ("xmm6", 23), ("xmm7", 24),
        ("xmm8", 25), ("xmm9", 26), ("xmm10", 27), ("xmm11", 28), ("xmm12", 29), ("xmm13", 30), ("xmm14", 31),
        ("xmm15", 32), ("rflags", 49),
    ],
    return_address_column: 16,
    return_address_offset: Some(-8),
    code_alignment_factor: 1,
    data_alignment_factor: -8,
};

/// The no-ops that the vendors' manuals recommend, by length. Longer ones decode slowly on some cores.
const NOPS: [&[u8]; 10] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0x00],
    &[0x0f, 0x1f, 0x40, 0x00],
    &[0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
    &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
    &[0x66, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
    &[0x66, 0x2e, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
];

impl Emission for X86_64 {
    fn emission_info(&self) -> &'static EmissionInfo {
        &INFO
    }

    fn instruction_writer(&self, options: &Options) -> Box<dyn InstructionWriter> {
        Box::new(writer::Writer::new(options))
    }

    fn fill_with_nops(&self, padding: &mut [u8]) {
        for run in padding.chunks_mut(NOPS.len()) {
            run.copy_from_slice(NOPS[run.len() - 1]);
        }
    }

    fn data_fixup(&self, bytes: u8, is_relative: bool, modifier: Option<&str>) -> Option<&'static FixupKind> {
        match (is_relative, modifier) {
            // This one is relative by its nature.
            (true, _) | (_, Some("GOTPCREL")) => fixups::relative(bytes, modifier),
            (false, _) => fixups::absolute(bytes, false, modifier),
        }
    }

    fn property(&self, module: &llc_ir::Module) -> Option<(u32, u32)> {
        crate::branch_tracking::property(module)
    }

    fn initial_unwind_state(&self) -> UnwindState {
        UnwindState::new(RSP, 8)
    }
}
