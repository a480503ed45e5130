//! Turns a machine instruction into an instruction of the processor, in the shortest form that holds its operands.

use llc_emit::{Stream, Value};
use llc_ir::{Error, Result};
use llc_machine_ir::{MachineFunction, Opcode, Operand, OperandInfo, Reference, op};

use super::form::{self, FORMS};
use super::instruction::{Argument, Base, Instruction, Memory, Prefixes, Register, sign_extend};
use super::shape::{Class, Field, Scheme};
use crate::address::Address;
use crate::condition::Condition;
use crate::opcodes::*;
use crate::registers::{RAX, RBP, RSP, number_of};

/// The value of a number, a symbol or a block.
#[inline]
pub fn value_of(function: &MachineFunction, operand: Operand, stream: &mut Stream) -> Value {
    let modifier = operand.as_symbol().and_then(|symbol| modifier(symbol.reference));
    Value { modifier, ..stream.operand_value(function, operand) }
}

fn modifier(reference: Reference) -> Option<&'static str> {
    Some(match reference {
        Reference::Direct => return None,
        Reference::Got => "GOTPCREL",
        Reference::FromGot => "GOTOFF",
        Reference::GotIndex => "GOT",
        Reference::TlsGeneralDynamic => "TLSGD",
        Reference::TlsLocalDynamic => "TLSLD",
        Reference::TlsModuleOffset => "DTPOFF",
        Reference::TlsInitialExec => "GOTTPOFF",
        Reference::TlsLocalExec => "TPOFF",
    })
}

/// Fills in `instruction`, which is large, in place. `value` does what [`value_of`] does.
#[inline]
pub fn lower(
    instruction: &mut Instruction,
    opcode: Opcode,
    operands: &[Operand],
    has_avx: bool,
    value: &mut impl FnMut(Operand) -> Value,
) -> Result<()> {
    let opcode = match (opcode, operands) {
        (MOV_R64_I, [_, Operand::Imm(0..=0xffff_ffff), ..]) => MOV_R32_I,
        _ => opcode,
    };
    match Details::of(opcode) {
        Some(details) => lower_generated(instruction, opcode, details, operands, value),
        None => lower_manual(instruction, opcode, operands, has_avx, value),
    }
}

#[inline]
fn lower_generated(
    instruction: &mut Instruction,
    opcode: Opcode,
    details: &Details,
    operands: &[Operand],
    value: &mut impl FnMut(Operand) -> Value,
) -> Result<()> {
    let info = &TABLE[opcode.target_index().expect("a generated opcode is the target's")];
    let candidates = match details.has_condition {
        true => &details.candidates()[Condition::from_operand(operands[info.operands.len() - 1]) as usize..][..1],
        false => details.candidates(),
    };
    let (&general, shorter) = candidates.split_last().expect("an opcode has a form");
    *instruction = Instruction::new(&FORMS[usize::from(general)]);
    instruction.prefixes.set(Prefixes::LOCK, details.is_locked);
    let mut has_immediate = false;
    for (index, source) in details.sources.into_iter().enumerate() {
        let Some(kind) = info.operands.get(usize::from(source)) else { continue };
        let operands = &operands[usize::from(source)..];
        instruction.arguments[index] = match (kind, instruction.form.shape.fields[index]) {
            (OperandInfo::Address, _) => set_memory(instruction, operands, value),
            (_, Field::Immediate { extended, .. }) => {
                has_immediate = true;
                set_immediate(instruction, operands[0], extended, value)
            }
            (_, field) => register(field.class().expect("any other field takes a register"), operands[0]),
        };
    }
    if instruction.form.shape.scheme == Scheme::Vex {
        shorten_vector_prefix(instruction, details, shorter);
    } else if has_immediate {
        choose_immediate_form(instruction, candidates)
            .ok_or_else(|| Error::new(format!("the immediate of {} is out of range", info.name)))?;
    }
    Ok(())
}

#[inline]
fn choose_immediate_form(instruction: &mut Instruction, candidates: &[u16]) -> Option<()> {
    candidates.iter().find_map(|&candidate| {
        instruction.form = &FORMS[usize::from(candidate)];
        instruction.is_well_formed().then_some(())
    })
}

/// The two-byte prefix cannot extend the register in `r/m`, so one of the first eight should stand there.
fn shorten_vector_prefix(instruction: &mut Instruction, details: &Details, shorter: &[u16]) {
    let is_extended = |argument| matches!(argument, Argument::Register(Register { number: 8.., .. }));
    let [first, second, third, _] = instruction.arguments;
    if let [forward] = *shorter {
        let source = if third == Argument::Implied { second } else { third };
        if !is_extended(source) || is_extended(first) {
            instruction.form = &FORMS[usize::from(forward)];
        }
    } else if details.is_symmetric() && instruction.form.shape.map == 1 && is_extended(third) && !is_extended(second) {
        instruction.arguments.swap(1, 2);
    }
}

#[inline]
fn number(operand: Operand) -> u8 {
    match operand {
        // A position in the x87 stack.
        Operand::Imm(position) => position as u8,
        _ => number_of(operand.as_physical().expect("registers are allocated and slots laid out")),
    }
}

#[inline]
fn register(class: Class, operand: Operand) -> Argument {
    Argument::Register(Register::new(class, number(operand)))
}

/// A number counts modulo the width. It is kept signed, unless it is a count or a mask for a wider operation.
#[inline]
fn set_immediate(
    instruction: &mut Instruction,
    operand: Operand,
    bytes: u8,
    value: &mut impl FnMut(Operand) -> Value,
) -> Argument {
    instruction.immediate = match operand {
        Operand::Imm(number) if bytes == 1 && instruction.form.shape.fields[0].class() != Some(Class::Byte) => {
            Value::number(number & 0xff)
        }
        Operand::Imm(number) => Value::number(sign_extend(number, bytes)),
        _ => value(operand),
    };
    Argument::Immediate
}

#[inline]
fn set_memory(
    instruction: &mut Instruction,
    operands: &[Operand],
    value: &mut impl FnMut(Operand) -> Value,
) -> Argument {
    let address = Address::from_operands(operands);
    let present = |operand: Operand| (!matches!(operand, Operand::None)).then(|| number(operand));
    let displacement = match address.displacement {
        Operand::Imm(offset) => Value::number(i32::try_from(offset).expect("a displacement fits 32 bits").into()),
        symbol => value(symbol),
    };
    let needs_displacement = |base: u8| base & 7 == RBP.0;
    let (base, index, scale) = match (present(address.base), present(address.index), address.scale) {
        // Without a base, there are always four bytes of displacement.
        (None, Some(index), 1) => (Some(index), None, 1),
        (None, Some(index), 2) => (Some(index), Some(index), 1),
        (Some(base), Some(index), 1)
            if index == RSP.0 || (needs_displacement(base) && displacement.as_number() == Some(0)) =>
        {
            (Some(index), Some(base), 1)
        }
        (base, None, _) => (base, None, 1),
        as_given => as_given,
    };
    assert_ne!(index, Some(RSP.0), "the stack pointer is no index");
    instruction.memory = Memory {
        base: base.map_or(if address.is_relative { Base::InstructionPointer } else { Base::None }, Base::Register),
        index: index.map(|index| Register::new(Class::Qword, index)),
        scale: scale.trailing_zeros() as u8,
        is_narrow: false,
        segment: address.segment.number(),
        displacement,
    };
    Argument::Memory
}

fn lower_manual(
    instruction: &mut Instruction,
    opcode: Opcode,
    operands: &[Operand],
    has_avx: bool,
    value: &mut impl FnMut(Operand) -> Value,
) -> Result<()> {
    if let Some(idiom) = idiom(opcode, has_avx) {
        return lower(instruction, idiom, &[operands[0]; 3], has_avx, value);
    }
    if matches!(opcode, REP_BSF_R32_R32 | REP_BSF_R64_R64) {
        let scan = if opcode == REP_BSF_R32_R32 { BSF_R32_R32 } else { BSF_R64_R64 };
        lower(instruction, scan, operands, has_avx, value)?;
        instruction.prefixes |= Prefixes::REP;
        return Ok(());
    }
    let index = match opcode {
        JCC => form::JO_REL32_64 + Condition::from_operand(operands[1]) as usize,
        op::JUMP | TAIL_CALL_I => form::JMP_REL32_64,
        JMP_R64 | JMP_M64 | TAIL_CALL_R64 | TAIL_CALL_M64 => form::JMP_RM64,
        CALL_I => form::CALL_REL32_64,
        CALL_R64 | CALL_M64 => form::CALL_RM64,
        MOVABS_R64_I => form::MOV_R64_IMM64,
        RET => form::RETNQ,
        RET_I => form::RETNQ_IMM16,
        UD1_I => form::UD1_R32_RM32,
        REP_MOVSB => form::MOVSB_M8_M8,
        REP_MOVSQ => form::MOVSQ_M64_M64,
        REP_STOSB => form::STOSB_M8_AL,
        REP_STOSQ => form::STOSQ_M64_RAX,
        _ => panic!("opcode {} has no encoding", opcode.0),
    };
    *instruction = Instruction::new(&FORMS[index]);
    match opcode {
        JCC | op::JUMP | TAIL_CALL_I | CALL_I | RET_I => {
            (instruction.arguments[0], instruction.immediate) = (Argument::Immediate, value(operands[0]));
            if opcode == RET_I && !instruction.is_well_formed() {
                return Err(Error::unsupported("returning from a function that pops 64 KiB of arguments"));
            }
        }
        JMP_R64 | TAIL_CALL_R64 | CALL_R64 => instruction.arguments[0] = register(Class::Qword, operands[0]),
        JMP_M64 | TAIL_CALL_M64 | CALL_M64 => instruction.arguments[0] = set_memory(instruction, operands, value),
        MOVABS_R64_I => {
            instruction.arguments[..2].copy_from_slice(&[register(Class::Qword, operands[0]), Argument::Immediate]);
            instruction.immediate = value(operands[1]);
        }
        UD1_I => {
            let displacement = value(operands[0]);
            instruction.memory =
                Memory { base: Base::Register(RAX.0), is_narrow: true, displacement, ..Memory::default() };
            instruction.arguments[..2].copy_from_slice(&[register(Class::Dword, RAX.into()), Argument::Memory]);
        }
        _ => instruction.prefixes.set(Prefixes::REP, instruction.form.is_string_instruction()),
    }
    Ok(())
}

/// The opcode that makes a constant when it is given the same register throughout.
fn idiom(opcode: Opcode, has_avx: bool) -> Option<Opcode> {
    Some(match (opcode, has_avx) {
        (ZERO_R32, _) => XOR_R32_R32,
        (CARRY_MASK_R32, _) => SBB_R32_R32,
        (CARRY_MASK_R64, _) => SBB_R64_R64,
        (ZERO_X, false) => XORPS_X_X,
        (ZERO_X, true) => VXORPS_X_X_X,
        (ONES_X, false) => PCMPEQD_X_X,
        (ONES_X, true) => VPCMPEQD_X_X_X,
        (ONES_Y, _) => VPCMPEQD_Y_Y_Y,
        _ => return None,
    })
}
