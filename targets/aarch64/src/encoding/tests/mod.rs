//! Encodes and prints the whole table, and has a decoder and other assemblers confirm the result.

mod functions;
mod samples;

use capstone::prelude::*;
use llc_assembly_tests::{assemble, assemble_with, assert_none};
use llc_machine_ir::{OperandInfo, Properties};

use super::form::Field;
use super::instruction::Instruction;
use super::lower::lower;
use super::print::print;
use super::writer::ARCHITECTURE;
use crate::AArch64;
use crate::opcodes::*;
use crate::registers::{GENERAL, SP, V, X, XZR};

pub const LLVM: &[&str] = &["llvm-mc-22", "-triple=aarch64", "-filetype=obj"];
pub const GNU: &[&str] = &["aarch64-linux-gnu-as"];

fn text(instruction: &Instruction) -> String {
    let mut text = String::new();
    print(instruction, &|_, _| unreachable!(), &mut text).unwrap();
    text
}

fn word(instruction: &Instruction) -> u32 {
    instruction.encode().unwrap_or_else(|| panic!("{} cannot be encoded", text(instruction))).0
}

fn listing(lines: impl Iterator<Item = String>) -> String {
    [ARCHITECTURE.to_owned()].into_iter().chain(lines).map(|line| line + "\n").collect()
}

fn assert_same(instructions: &[Instruction], code: &[u8]) {
    assert_eq!(code.len(), 4 * instructions.len());
    assert_none(instructions.iter().zip(code.as_chunks().0).filter_map(|(instruction, &theirs)| {
        let (ours, theirs) = (word(instruction), u32::from_le_bytes(theirs));
        (ours != theirs).then(|| format!("{}: {ours:08x} against {theirs:08x}", text(instruction)))
    }));
}

#[test]
fn all_assemblers_read_the_text_of_every_opcode_as_we_encode_it() {
    let mut all = samples::of_opcodes(true);
    // GNU as makes a move of this, and LLVM the extraction that we make.
    all.retain(|instruction| instruction.form.mnemonic() != "uxtw");
    let listing = listing(all.iter().map(text));
    for code in [LLVM, GNU].into_iter().filter_map(|tool| assemble_with(tool, &listing)) {
        assert_same(&all, &code);
    }
    assert_same(&all, &assemble(&AArch64, &listing).unwrap());
}

/// Capstone prints the preferred alias, so our assembler must also know that.
#[test]
fn what_capstone_decodes_of_every_opcode_is_what_was_encoded() {
    let capstone = Capstone::new().arm64().mode(arch::arm64::ArchMode::Arm).build().unwrap();
    let mut all = samples::of_opcodes(false);
    // Capstone calls these `mov` even where that has another encoding.
    all.retain(|instruction| !(text(instruction).starts_with("or") && text(instruction).contains("zr, #")));
    let decode = |instruction: &Instruction| {
        let decoded = capstone.disasm_all(&word(instruction).to_le_bytes(), 0).unwrap();
        let decoded = decoded.first().unwrap_or_else(|| panic!("{} is not decoded", text(instruction)));
        let (mnemonic, operands) = (decoded.mnemonic().unwrap(), decoded.op_str().unwrap());
        match operands.rsplit_once('#') {
            Some((start, address)) if instruction.form.fields().any(|field| matches!(field, Field::Label(_))) => {
                format!("{mnemonic} {start}.+{address}")
            }
            _ => format!("{mnemonic} {operands}"),
        }
    };
    assert_same(&all, &assemble(&AArch64, &listing(all.iter().map(decode))).unwrap());
}

#[test]
fn operands_that_do_not_fit_are_refused() {
    use llc_machine_ir::Operand::Imm;
    let encoded = |opcode, operands: &[_]| lower(opcode, operands, |_| unreachable!()).ok()?.encode().map(|it| it.0);
    let (x0, x1, sp) = (X[0].into(), X[1].into(), SP.into());
    assert_eq!(encoded(MOV_X, &[x0, sp]), Some(0x9100_03e0));
    assert_eq!(encoded(SUB_X, &[sp, sp, x1]), Some(0xcb21_63ff));
    assert_eq!(encoded(ADD_X, &[x0, x1, sp]), None);
    assert_eq!(encoded(ADD_IMM_X, &[x0, XZR.into(), Imm(1)]), None);
    assert_eq!(encoded(STR_PRE_X, &[x0, x0, x0, Imm(8)]), None);
    assert_eq!(encoded(LDP_X, &[x0, x0, x1, Imm(0)]), None);
    assert_eq!(encoded(LD2_4S, &[V[0].into(), V[2].into(), x0]), None);
    assert_eq!(encoded(MUL_LANE_8H, &[V[0].into(), V[0].into(), V[16].into(), Imm(0)]), None);
    let offsets = [-257, -256, 255, 257, 32760, 32768].map(|offset| takes_number(LDR_X, 2, offset));
    assert_eq!(offsets, [false, true, true, false, true, false]);
    let addends = [-4095, 4097, 0xff_f000, 0x100_0000, i64::MIN].map(|addend| takes_number(ADD_IMM_X, 2, addend));
    assert_eq!(addends, [true, false, true, false, false]);
}

#[test]
fn rows_have_the_documented_operands() {
    use OperandInfo::*;
    let row = |opcode: llc_machine_ir::Opcode| &TABLE[opcode.target_index().unwrap()];
    assert_eq!(row(STR_W).operands, [Use(GENERAL), Address, Address]);
    assert_eq!(row(LDR_POST_X).operands, [Def(GENERAL), Def(GENERAL), Tied(GENERAL, 1), Immediate]);
    assert_eq!(row(STR_PRE_X).operands, [EarlyDef(GENERAL), Use(GENERAL), Tied(GENERAL, 0), Immediate]);
    assert_eq!(row(TBZ_X).operands, [Use(GENERAL), Immediate, Block]);
    assert_eq!([LDP_Q, LDRSH_X, LD3_8H, LD2R_4S, ST4_LANE_H].map(|opcode| row(opcode).memory_bytes), [32, 2, 48, 8, 8]);
    assert!(row(LDRB_W).properties.contains(Properties::ZEROES_UPPER_BITS | Properties::LOADS));
    assert_eq!([Shape::X, Shape::V4S, Shape::Q].map(|shape| family::ADD.of(shape)), [Some(ADD_X), Some(ADD_4S), None]);
}
