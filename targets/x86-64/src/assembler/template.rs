//! Spells the operands of inline assembly, with the modifiers of GCC's manual.

use llc_emit::{Stream, TemplateOperand, Value};
use llc_ir::{Error, Result};
use llc_machine_ir::{AssemblyOperandKind, Operand, PhysReg};

use crate::address::Segment;
use crate::encoding::instruction::{Base, Memory, Register};
use crate::encoding::shape::Class;
use crate::encoding::{Printer, value_of};
use crate::registers::{GENERAL, VECTOR, bank_of, number_of};

/// What a mention of an operand comes to.
enum Spelling {
    Register(Register),
    /// The same without `%`.
    RegisterName(Register),
    /// The same after `*`.
    IndirectRegister(Register),
    Memory(Memory),
    Immediate(Value),
    Bare(Value),
}

pub fn spell_operand(mention: TemplateOperand, stream: &mut Stream, text: &mut String) -> Result<()> {
    let TemplateOperand { function, inst, operand, modifier, is_intel_dialect: is_intel } = mention;
    let operands = &function.operands(inst)[usize::from(operand.index)..];
    let spelling = match operand.kind {
        AssemblyOperandKind::Register { bits } => register(allocated(operands[0]), bits, modifier),
        AssemblyOperandKind::Memory => {
            let segment = Segment::of_address_space(operands[2].as_imm().unwrap_or(0) as u16);
            memory(operands[0], value_of(function, operands[1], stream), segment, modifier)
        }
        AssemblyOperandKind::Immediate => {
            constant(value_of(function, operands[0], stream), modifier, function.options.is_position_independent())
        }
        AssemblyOperandKind::Block => Some(Spelling::Bare(value_of(function, operands[0], stream))),
    };
    let unsuited = || Error::new(format!("the modifier '{}' does not suit its operand", modifier.unwrap_or(' ')));
    let spell = &mut |value, text: &mut String| stream.spell(value, text);
    let mut printer = Printer { text, spell, is_intel };
    match spelling.ok_or_else(unsuited)? {
        Spelling::Register(register) => printer.register(register),
        Spelling::RegisterName(register) => printer.text.push_str(&register.to_string()),
        Spelling::IndirectRegister(register) => {
            printer.text.push_str(if is_intel { "" } else { "*" });
            printer.register(register);
        }
        Spelling::Memory(memory) => printer.memory(&memory)?,
        Spelling::Immediate(value) => printer.immediate(value)?,
        Spelling::Bare(value) => printer.value(value)?,
    }
    Ok(())
}

fn allocated(operand: Operand) -> PhysReg {
    operand.as_physical().expect("registers are allocated and slots laid out")
}

fn register(physical: PhysReg, bits: u32, modifier: Option<char>) -> Option<Spelling> {
    let number = number_of(physical);
    let natural = match (bank_of(physical), bits) {
        (GENERAL, ..=8) => Class::Byte,
        (GENERAL, ..=16) => Class::Word,
        (GENERAL, ..=32) => Class::Dword,
        (GENERAL, _) => Class::Qword,
        (VECTOR, ..=128) => Class::Xmm,
        (VECTOR, _) => Class::Ymm,
        _ => Class::X87,
    };
    let class = match (bank_of(physical), modifier) {
        (_, None | Some('P' | 'c')) => natural,
        (GENERAL, Some('b')) => Class::Byte,
        (GENERAL, Some('w')) => Class::Word,
        (GENERAL, Some('k')) => Class::Dword,
        (GENERAL, Some('q')) => Class::Qword,
        (GENERAL, Some('h')) => return Register::high_byte(number).map(Spelling::Register),
        (GENERAL, Some('V')) => return Some(Spelling::RegisterName(Register::new(Class::Qword, number))),
        (GENERAL, Some('A')) => return Some(Spelling::IndirectRegister(Register::new(Class::Qword, number))),
        (GENERAL, Some('a')) => {
            return Some(Spelling::Memory(Memory { base: Base::Register(number), ..Memory::default() }));
        }
        (VECTOR, Some('x')) => Class::Xmm,
        (VECTOR, Some('t')) => Class::Ymm,
        (VECTOR, Some('g')) => Class::Zmm,
        _ => return None,
    };
    Some(Spelling::Register(Register::new(class, number)))
}

/// Without a base, the address is a symbol's.
fn memory(base: Operand, displacement: Value, segment: Segment, modifier: Option<char>) -> Option<Spelling> {
    let base = match base {
        Operand::None if modifier == Some('P') => Base::None,
        Operand::None => Base::InstructionPointer,
        _ => Base::Register(number_of(allocated(base))),
    };
    let displacement = match modifier {
        // The widths of registers mean nothing here, but one template may serve both kinds of operands.
        None | Some('b' | 'h' | 'w' | 'k' | 'q' | 'x' | 't' | 'g' | 'a' | 'P') => displacement,
        Some('H') => displacement.offset_by(8),
        _ => return None,
    };
    Some(Spelling::Memory(Memory { base, displacement, segment: segment.number(), ..Memory::default() }))
}

fn constant(value: Value, modifier: Option<char>, is_position_independent: bool) -> Option<Spelling> {
    Some(match modifier {
        None | Some('b' | 'h' | 'w' | 'k' | 'q') => Spelling::Immediate(value),
        Some('a') if is_position_independent && value.plus.is_some() => {
            Spelling::Memory(Memory { base: Base::InstructionPointer, displacement: value, ..Memory::default() })
        }
        Some('a' | 'c' | 'l' | 'p' | 'P') => Spelling::Bare(value),
        Some('n') => Spelling::Bare(Value::number(value.as_number()?.wrapping_neg())),
        _ => return None,
    })
}
