//! Instructions of every opcode and every form, with the registers, addresses and numbers that encode differently.

use llc_emit::Value;
use llc_machine_ir::{Opcode, Operand, OperandInfo, PhysReg, Properties};

use crate::address::{Address, Segment};
use crate::encoding::form::{FORMS, Form};
use crate::encoding::instruction::{Argument, Base, Instruction, Memory, Register};
use crate::encoding::lower::lower;
use crate::encoding::shape::{Class, Field, Scheme, Shape};
use crate::opcodes::*;
use crate::registers::*;

const VARIANTS: usize = 8;
const NUMBERS: [[u8; 4]; VARIANTS] = [
    [0, 1, 2, 3],
    [9, 15, 6, 1],
    [5, 12, 7, 13],
    [13, 8, 10, 11],
    [3, 7, 14, 6],
    [0, 14, 1, 9],
    [6, 0, 8, 2],
    [12, 5, 3, 8],
];
const IMMEDIATES: [i64; VARIANTS] = [1000, 1, -1, 127, 128, 3, -0x8000_0000, 0x7fff_ffff];

fn address(variant: usize) -> Address {
    let displaced = |displacement| Address { displacement: Operand::Imm(displacement), ..Address::ZERO };
    [
        Address::register(RAX, 0),
        Address::register(RSP, 127),
        Address::register(R13, 0),
        Address::register(R12, -129).with_index(R12, 4),
        Address::register(RBP, -128).with_index(RSI, 1),
        displaced(64).with_index(R9, 8),
        Address { segment: Segment::Fs, ..displaced(40) },
        Address { is_relative: true, ..displaced(-7) },
    ][variant]
}

pub fn lowered(opcode: Opcode, operands: &[Operand]) -> Instruction {
    let mut instruction = Instruction::new(&FORMS[0]);
    lower(&mut instruction, opcode, operands, false, &mut |operand| Value::number(operand.as_imm().unwrap())).unwrap();
    instruction
}

/// All but those that need a symbol or a block.
pub fn of_opcodes() -> Vec<Instruction> {
    let needs_label = |opcode| matches!(opcode, JCC | CALL_I | TAIL_CALL_I | TLS_GENERAL_DYNAMIC | TLS_LOCAL_DYNAMIC);
    let opcodes = (0..).map(Opcode::target).zip(&TABLE);
    let encodable =
        opcodes.filter(|(opcode, info)| !needs_label(*opcode) && !info.properties.contains(Properties::PSEUDO));
    let sample = |opcode, variant| lowered(opcode, &machine_operands(opcode, variant));
    encodable.flat_map(|(opcode, _)| (0..VARIANTS).map(move |variant| sample(opcode, variant))).collect()
}

fn machine_operands(opcode: Opcode, variant: usize) -> Vec<Operand> {
    let info = &TABLE[opcode.target_index().unwrap()];
    let (mut numbers, mut address) = (NUMBERS[variant].into_iter(), address(variant).operands().into_iter());
    let mut operands: Vec<Operand> = Vec::new();
    for kind in info.operands {
        operands.push(match *kind {
            OperandInfo::Def(bank) | OperandInfo::EarlyDef(bank) | OperandInfo::Use(bank) => {
                PhysReg(bank.0 * 16 + numbers.next().unwrap()).into()
            }
            OperandInfo::Tied(_, definition) => operands[usize::from(definition)],
            OperandInfo::Address => address.next().unwrap(),
            _ if info.name.contains("CC_") => Operand::Imm(NUMBERS[variant][0].into()),
            _ if info.name.contains("_ST") || opcode == RET_I => Operand::Imm(variant.max(1) as i64),
            _ => Operand::Imm(IMMEDIATES[variant]),
        });
    }
    operands
}

/// All but the relative branches.
pub fn of_forms() -> Vec<Instruction> {
    let forms = FORMS.iter().filter(|form| !matches!(form.shape.fields[0], Field::Relative(_)));
    forms.flat_map(|form| (0..4).map(move |variant| of_form(form, variant))).collect()
}

fn of_form(form: &'static Form, variant: usize) -> Instruction {
    let (shape, mut instruction) = (&form.shape, Instruction::new(form));
    for (index, field) in form.fields().enumerate() {
        instruction.arguments[index] = match (field, field.class()) {
            (Field::Fixed(class, number), _) => Argument::Register(Register::new(class, number)),
            (Field::Memory | Field::VectorMemory(_) | Field::AbsoluteMemory, _) => Argument::Memory,
            (Field::RmOrMemory(_), _) if variant % 2 == 1 => Argument::Memory,
            (_, Some(class)) => Argument::Register(register(class, shape, variant, index)),
            (Field::Immediate { .. }, _) if instruction.arguments.contains(&Argument::Immediate) => {
                Argument::SecondImmediate(5)
            }
            (Field::Immediate { bytes, .. }, _) => {
                instruction.immediate = Value::number(0x2c << (8 * (bytes - 1)));
                Argument::Immediate
            }
            _ => Argument::Implied,
        };
        if instruction.arguments[index] == Argument::Memory {
            instruction.memory = memory(field, shape, variant);
        }
    }
    let has_memory = instruction.has_memory();
    let decorations = &mut instruction.decorations;
    decorations.mask = if shape.has(Shape::NEEDS_MASK) || (shape.has(Shape::MASKING) && variant > 1) { 7 } else { 0 };
    decorations.is_zeroing = shape.has(Shape::ZEROING) && variant == 2 && instruction.arguments[0] != Argument::Memory;
    decorations.is_broadcast = shape.broadcast_bytes > 0 && variant == 3;
    let rounding =
        [(Shape::ROUNDING, 2), (Shape::SUPPRESSES_EXCEPTIONS, 4)].into_iter().find(|&(flag, _)| shape.has(flag));
    decorations.rounding = rounding.filter(|_| variant == 2 && !has_memory).map(|(_, mode)| mode);
    instruction
}

fn register(class: Class, shape: &Shape, variant: usize, index: usize) -> Register {
    let number = NUMBERS[variant + 1][index];
    Register::new(
        class,
        match class {
            Class::Xmm | Class::Ymm | Class::Zmm if shape.scheme == Scheme::Evex && (variant + index) % 2 == 1 => {
                number + 16
            }
            Class::Mmx | Class::Debug => number % 8,
            Class::X87 => 1 + number % 7,
            Class::Mask | Class::Tile => (2 * (variant + index) % 8) as u8,
            Class::Segment => [0, 3, 4, 5][variant],
            Class::Control => [0, 3, 4, 8][variant],
            Class::Bound => number % 4,
            _ => number,
        },
    )
}

fn memory(field: Field, shape: &Shape, variant: usize) -> Memory {
    let (base, displacement) = [(0, 0), (13, 128), (4, -3), (11, -64)][variant];
    let index = match field {
        Field::AbsoluteMemory => return Memory { displacement: Value::number(1 << 40), ..Memory::default() },
        Field::VectorMemory(class) => Some(Register::new(class, if shape.scheme == Scheme::Evex { 20 } else { 4 })),
        _ => (variant == 3).then_some(Register::new(Class::Qword, 10)),
    };
    let is_narrow = shape.has(Shape::ADDRESS_SIZE_PREFIX);
    let index = index.filter(|_| !is_narrow);
    Memory {
        base: Base::Register(base),
        index,
        scale: u8::from(index.is_some()),
        is_narrow,
        segment: None,
        displacement: Value::number(displacement),
    }
}
