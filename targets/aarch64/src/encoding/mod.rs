//! From instructions to bytes or text.
//!
//! Machine instructions are [lowered](lower), and statements of assembly [parsed](crate::assembler), into one
//! [`Instruction`](instruction::Instruction) type: a [form] with a value for each field. Both the encoder and the
//! [printer](print) work from that, and text is printed only for what can be encoded, so the two cannot disagree.

mod branches;
mod encode;
pub(crate) mod fixups;
pub(crate) mod form;
pub(crate) mod instruction;
mod loops;
pub(crate) mod lower;
pub(crate) mod names;
mod output;
mod patches;
mod print;
pub(crate) mod sequences;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod writer;

pub use encode::{register_list, takes_number};
use llc_emit::{Emission, EmissionInfo, FixupKind, InstructionWriter, Options};
use llc_ir::Align;
use llc_machine_ir::UnwindState;
pub(crate) use output::Output;

use crate::AArch64;
use crate::registers::SP;

const NOP: u32 = 0xd503_201f;

#[rustfmt::skip]
static INFO: EmissionInfo = EmissionInfo {
    elf_machine: object::elf::EM_AARCH64.0,
    elf_unwind_section_type: object::elf::SHT_PROGBITS.0,
    has_large_sections: false,
    is_stub_relative: false,
    least_function_align: Align::at_least(4),
    function_align: Align::at_least(4),
    max_block_padding: None,
    mapping_symbols: Some(["$x", "$d"]),
    comment: "//",
    is_align_in_bytes: false,
    word_bytes: 4,
    modifiers: &["PLT", "GOTPCREL"],
    register_prefix: "",
    dwarf_registers: &[
        ("x0", 0), ("x1", 1), ("x2", 2), ("x3", 3), ("x4", 4), ("x5", 5), ("x6", 6), ("x7", 7), ("x8", 8), ("x9", 9),
        ("x10", 10), ("x11", 11), ("x12", 12), ("x13", 13), ("x14", 14), ("x15", 15), ("x16", 16), ("x17", 17),
        ("x18", 18), ("x19", 19), ("x20", 20), ("x21", 21), ("x22", 22), ("x23", 23), ("x24", 24), ("x25", 25),
        ("x26", 26), ("x27", 27), ("x28", 28), ("x29", 29), ("x30", 30), ("sp", 31), ("fp", 29), ("lr", 30),
        ("d8", 72), ("d9", 73), ("d10", 74), ("d11", 75), ("d12", 76), ("d13", 77), ("d14", 78), ("d15", 79),
        // Compilers print the registers that a function saves under their narrowest names.
        ("w19", 19), ("w20", 20), ("w21", 21), ("w22", 22), ("w23", 23), ("w24", 24), ("w25", 25), ("w26", 26),
        ("w27", 27), ("w28", 28), ("w29", 29), ("w30", 30), ("wsp", 31),
        ("b8", 72), ("b9", 73), ("b10", 74), ("b11", 75), ("b12", 76), ("b13", 77), ("b14", 78), ("b15", 79),
    ],
    return_address_column: 30,
    return_address_offset: None,
    code_alignment_factor: 4,
    data_alignment_factor: -4,
};

impl Emission for AArch64 {
    fn emission_info(&self) -> &'static EmissionInfo {
        &INFO
    }

    fn instruction_writer(&self, _: &Options) -> Box<dyn InstructionWriter> {
        Box::new(writer::Writer::default())
    }

    fn fill_with_nops(&self, padding: &mut [u8]) {
        let (odd_bytes, words) = padding.as_rchunks_mut();
        odd_bytes.fill(0);
        words.fill(NOP.to_le_bytes());
    }

    fn data_fixup(&self, bytes: u8, is_relative: bool, modifier: Option<&str>) -> Option<&'static FixupKind> {
        fixups::for_data(bytes, is_relative, modifier)
    }

    fn property(&self, module: &llc_ir::Module) -> Option<(u32, u32)> {
        crate::branch_targets::property(module)
    }

    fn initial_unwind_state(&self) -> UnwindState {
        UnwindState::new(SP, 0)
    }
}
