//! Encodes and prints the whole table, and has a decoder and other assemblers confirm the result.

mod samples;
pub mod tools;

use iced_x86::OpKind;
use llc_assembly_tests::{assemble, assemble_with, assert_none};
use llc_emit::Emission;
use llc_machine_ir::{Opcode, Operand};

use super::instruction::{Argument, Base, Instruction, Register};
use super::shape::{Class, Scheme, Shape};
use super::{Encoder, Printer};
use crate::X86_64;
use crate::address::Address;
use crate::opcodes::*;
use crate::registers::*;
use tools::{GNU, LLVM, decode, meaning};

fn bytes(instruction: &Instruction) -> Vec<u8> {
    Encoder::new(true).encode(instruction).unwrap().0.to_vec()
}

fn text(instruction: &Instruction, is_intel: bool) -> String {
    let mut text = String::new();
    Printer { text: &mut text, spell: &mut |_, _| unreachable!(), is_intel }.instruction(instruction).unwrap();
    text
}

fn listing(instructions: &[Instruction], is_intel: bool) -> String {
    let lines = instructions.iter().map(|instruction| text(instruction, is_intel) + "\n");
    String::from(if is_intel { ".intel_syntax noprefix\n" } else { "" }) + &lines.collect::<String>()
}

/// As the decoder names it.
fn register_name(register: Register) -> String {
    let name = register.to_string().to_uppercase().replace(['(', ')'], "");
    if register.class == Class::Byte {
        name.strip_suffix('B').map_or(name.clone(), |stem| format!("{stem}L"))
    } else {
        name
    }
}

fn decodes_as_itself(instruction: &Instruction) -> bool {
    let (all, form, memory) = (decode(&bytes(instruction)), instruction.form, &instruction.memory);
    let decoded = all[all.len() - 1];
    let registers = (0..decoded.op_count()).filter(|&index| decoded.op_kind(index) == OpKind::Register);
    let mut registers = registers.map(|index| format!("{:?}", decoded.op_register(index)));
    let has_argument = |argument| match argument {
        Argument::Register(register) => registers.any(|name| name == register_name(register)),
        Argument::Immediate => {
            let immediate = (0..decoded.op_count()).find_map(|index| decoded.try_immediate(index).ok());
            let is_same = |number: u64| {
                [8, 16, 32, 64]
                    .into_iter()
                    .any(|bits| number == instruction.immediate.offset as u64 & u64::MAX >> (64 - bits))
            };
            immediate.is_some_and(is_same)
        }
        Argument::Memory => {
            let end = if memory.base == Base::InstructionPointer { decoded.next_ip() } else { 0 };
            let base = if let Base::Register(number) = memory.base { usize::from(number) } else { 0 };
            decoded.memory_base().number() == base + usize::from(end != 0)
                && format!("{:?}", decoded.memory_index()) == memory.index.map_or("None".to_owned(), register_name)
                && decoded.memory_index_scale() == 1 << memory.scale
                && decoded.memory_displacement64().wrapping_sub(end) as u32 == memory.displacement.offset as u32
        }
        _ => true,
    };
    let is_renamed = form.shape.has(Shape::WAITS)
        || "movabs lcall ljmp pushfw popfw retfq".split(' ').any(|name| name == form.intel_name());
    let is_renamed = is_renamed || (form.intel_name() == "bsf" && decoded.mnemonic() == iced_x86::Mnemonic::Tzcnt);
    all.len() == 1 + usize::from(form.shape.has(Shape::WAITS))
        && !decoded.is_invalid()
        && (is_renamed || format!("{:?}", decoded.mnemonic()).eq_ignore_ascii_case(form.intel_name()))
        && instruction.arguments.into_iter().all(has_argument)
}

/// Checks that `code` means the same as the instructions and, if ours are to be the shortest, is nowhere shorter.
fn assert_same(instructions: &[Instruction], code: &[u8], are_shortest: bool) {
    let mut theirs = decode(code).into_iter();
    assert_none(instructions.iter().filter_map(|instruction| {
        let pairs: Vec<_> = decode(&bytes(instruction)).into_iter().zip(&mut theirs).collect();
        let (ours, theirs) = pairs[pairs.len() - 1];
        let is_same = meaning(&ours) == meaning(&theirs) && (!are_shortest || ours.len() <= theirs.len());
        let describe = |decoded: iced_x86::Instruction| format!("{} in {}", meaning(&decoded), decoded.len());
        (!is_same).then(|| format!("{}: {} against {}", text(instruction, false), describe(ours), describe(theirs)))
    }));
}

/// Assemblers may exchange the operands of these.
fn is_symmetric(instruction: &Instruction) -> bool {
    let name = instruction.form.intel_name();
    let is_symmetric_compare = name.starts_with("vcmp") && matches!(instruction.immediate.offset % 4, 0 | 3);
    (name == "xchg" || is_symmetric_compare) && !instruction.has_memory()
}

#[test]
fn every_opcode_and_form_decodes_as_itself() {
    let all = [samples::of_opcodes(), samples::of_forms()].concat();
    assert!(all.iter().all(Instruction::is_well_formed));
    assert_none(
        all.iter().filter(|instruction| !decodes_as_itself(instruction)).map(|instruction| text(instruction, false)),
    );
}

#[test]
fn capstone_finds_one_instruction_in_every_opcode() {
    let decode = tools::capstone();
    // Capstone does not know that `ud1` has operands.
    assert_none(samples::of_opcodes().iter().filter(|it| it.form.intel_name() != "ud1").filter_map(|instruction| {
        let (code, name) = (bytes(instruction), instruction.form.intel_name());
        let found = decode(&code);
        let is_whole = found.iter().map(|(_, length)| length).sum::<usize>() == code.len()
            && found.len() == 1 + usize::from(instruction.form.shape.has(Shape::WAITS));
        // Capstone has other names for some conditions and sizes, and puts predicates into the names of compares.
        let is_named_alike = found.last().is_some_and(|(mnemonic, _)| {
            mnemonic.replace("fn", "f").contains(&name.replace("fn", "f")[..2]) || name == "bsf"
        });
        (!is_whole || !is_named_alike).then(|| format!("{}: {found:?}", text(instruction, false)))
    }));
}

#[test]
fn other_assemblers_read_the_text_of_every_opcode_as_we_encode_it() {
    let mut all = samples::of_opcodes();
    all.retain(|instruction| !is_symmetric(instruction));
    for (tool, is_intel) in [(LLVM, false), (LLVM, true), (GNU, false), (GNU, true)] {
        if let Some(code) = assemble_with(tool, &listing(&all, is_intel)) {
            assert_same(&all, &code, true);
        }
    }
}

#[test]
fn llvm_reads_the_text_of_vector_forms_as_we_encode_them() {
    let mut all = samples::of_forms();
    all.retain(|instruction| instruction.form.shape.scheme != Scheme::Legacy && !is_symmetric(instruction));
    if let Some(code) = assemble_with(LLVM, &listing(&all, false)) {
        assert_same(&all, &code, false);
    }
}

#[test]
fn our_assembler_reads_the_text_of_every_form() {
    let mut all = [samples::of_opcodes(), samples::of_forms()].concat();
    all.retain(|instruction| !is_symmetric(instruction));
    for is_intel in [false, true] {
        assert_same(&all, &assemble(&X86_64, &listing(&all, is_intel)).unwrap(), false);
    }
}

#[test]
fn the_shortest_form_is_chosen() {
    let encoded = |opcode: Opcode, operands: &[Operand]| bytes(&samples::lowered(opcode, operands));
    let (rax, rcx, number) = (RAX.into(), RCX.into(), Operand::Imm);
    assert_eq!(encoded(MOV_R64_I, &[rax, number(0xffff_ffff)]), [0xb8, 0xff, 0xff, 0xff, 0xff]);
    assert_eq!(encoded(MOV_R64_I, &[rax, number(-1)]), [0x48, 0xc7, 0xc0, 0xff, 0xff, 0xff, 0xff]);
    assert_eq!(encoded(MOV_R64_I, &[rax, number(1 << 32)]), [0x48, 0xb8, 0, 0, 0, 0, 1, 0, 0, 0]);
    assert_eq!(encoded(AND_R32_I, &[rcx, rcx, number(0xffff_fff0)]), [0x83, 0xe1, 0xf0]);
    assert_eq!(encoded(CMP_R32_I, &[rax, number(128)]), [0x3d, 0x80, 0, 0, 0]);
    assert_eq!(encoded(SHL_R32_I, &[rcx, rcx, number(1)]), [0xd1, 0xe1]);
    assert_eq!(encoded(REP_BSF_R64_R64, &[rax, rcx]), [0xf3, 0x48, 0x0f, 0xbc, 0xc1]);
    let lea = |address: Address| encoded(LEA_R32_M, &[&[rax][..], &address.operands()].concat());
    assert_eq!(lea(Address::ZERO.with_index(RCX, 2)), [0x8d, 0x04, 0x09]);
    assert_eq!(lea(Address::register(RBP, 0).with_index(RCX, 1)), [0x8d, 0x04, 0x29]);
}

#[test]
fn padding_of_any_length_does_nothing() {
    for length in 0..32 {
        let mut padding = vec![0; length];
        X86_64.fill_with_nops(&mut padding);
        assert!(decode(&padding).iter().all(|decoded| decoded.mnemonic() == iced_x86::Mnemonic::Nop));
    }
}
