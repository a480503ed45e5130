//! What the tests judge by: the decoders of iced-x86 and Capstone, and the assemblers of LLVM and GNU.

use capstone::prelude::*;
use iced_x86::{Decoder, DecoderOptions, OpKind};

pub const LLVM: &[&str] = &["llvm-mc-22", "-triple=x86_64", "-filetype=obj"];
pub const GNU: &[&str] = &["x86_64-linux-gnu-as"];

pub fn decode(bytes: &[u8]) -> Vec<iced_x86::Instruction> {
    Decoder::new(64, bytes, DecoderOptions::MPX).into_iter().collect()
}

/// What an instruction does, however it is encoded.
pub fn meaning(decoded: &iced_x86::Instruction) -> String {
    let operand = |index| match decoded.op_kind(index) {
        OpKind::Register => format!("{:?}", decoded.op_register(index)),
        OpKind::Memory => {
            let end = if decoded.is_ip_rel_memory_operand() { decoded.next_ip() } else { 0 };
            let displacement = decoded.memory_displacement64().wrapping_sub(end);
            let (base, index, scale) = (decoded.memory_base(), decoded.memory_index(), decoded.memory_index_scale());
            format!(
                "{:?}:{base:?}+{index:?}*{scale}+{displacement}/{:?}",
                decoded.memory_segment(),
                decoded.memory_size().size()
            )
        }
        kind => decoded.try_immediate(index).map_or_else(|_| format!("{kind:?}"), |number| (number as u32).to_string()),
    };
    let operands: Vec<String> = (0..decoded.op_count()).map(operand).collect();
    let prefixes = (decoded.has_lock_prefix(), decoded.has_rep_prefix());
    let decorations =
        (decoded.op_mask(), decoded.zeroing_masking(), decoded.rounding_control(), decoded.suppress_all_exceptions());
    format!("{:?} {operands:?} {prefixes:?} {decorations:?}", decoded.mnemonic())
}

/// The mnemonic and the length of each instruction that Capstone finds.
pub fn capstone() -> impl Fn(&[u8]) -> Vec<(String, usize)> {
    let capstone = Capstone::new().x86().mode(arch::x86::ArchMode::Mode64).build().unwrap();
    move |bytes| {
        let decoded = capstone.disasm_all(bytes, 0).unwrap();
        decoded.iter().map(|instruction| (instruction.mnemonic().unwrap().to_owned(), instruction.len())).collect()
    }
}
