//! Instructions of every row, with the registers and numbers that encode differently.

use llc_machine_ir::{Opcode, Operand, OperandInfo, PhysReg};

use crate::encoding::form::{FORMS, Field, Form, Number, Range, Reach, View};
use crate::encoding::instruction::Instruction;
use crate::encoding::lower::lower;
use crate::opcodes::*;
use crate::registers::{SP, V, VECTOR};
use crate::shift::Shift;
use crate::system;

/// Each bit of each place is set in one variant and clear in another.
const REGISTERS: [[u8; 5]; 3] = [[0, 10, 20, 6, 28], [21, 5, 11, 25, 3], [30, 31, 14, 19, 8]];

#[rustfmt::skip]
const NUMBERS: &[i64] = &[
    0, 1, 2, 3, 5, 7, 8, 15, 16, 21, 31, 32, 42, 63, 64, 127, 170, 255, 0x550, 4095, 0x5000, 0x7ff8, 0xffff, 0x00ff_00ff,
    0x1234_0000, 0xff00_0000_00ff_ff00_u64 as i64, 0x0ff0_0ff0_0ff0_0ff0, -1, -16, -256, -4095, -0x12_0000,
];

fn candidates(field: Field, opcode: Opcode) -> Vec<i64> {
    match field {
        Field::Number(Number::Float | Number::VectorFloat) => {
            [1.0, -0.1328125, 31.0, 2.625].map(|number: f64| number.to_bits() as i64).to_vec()
        }
        // Other assemblers turn a plain shift in an extending form into another form.
        Field::Modifier(_) => {
            let extends = TABLE[opcode.target_index().unwrap()].name.contains("_EXTEND");
            let shifts = Shift::NAMED.iter().map(|&(shift, _)| shift).filter(|&shift| !extends || shift != Shift::Lsl);
            shifts.flat_map(|shift| [0, 1, 2, 3, 4, 8, 16, 24, 31, 48].map(|amount| shift.pack(amount))).collect()
        }
        Field::Name(..) if opcode == MSR => vec![system::THREAD_POINTER, system::system(3, 1, 15, 2, 7)],
        Field::Name(names, _) if !names.table().is_empty() => names.table().iter().map(|&(_, value)| value).collect(),
        Field::Label(_) => vec![4, -0x8000, 0x5554, 0xf_fffc, -0x800_0000, 3],
        _ => NUMBERS.to_vec(),
    }
}

/// All but `ADRP`, which takes only symbols. Each value of a field that can be encoded occurs if `is_thorough`.
pub fn of_opcodes(is_thorough: bool) -> Vec<Instruction> {
    let mut all = Vec::new();
    for (opcode, form) in (0..).map(Opcode::target).zip(&FORMS) {
        if form.fields().any(|field| field == Field::Label(Reach::Page)) {
            continue;
        }
        let mut variants = REGISTERS.len();
        for variant in 0.. {
            let (operands, choices) = machine_operands(opcode, form, variant);
            // Without the stack pointer, the text of these is that of another move.
            if !matches!(opcode, MOV_SP_W | MOV_SP_X) || operands.contains(&SP.into()) {
                all.push(lower(opcode, &operands, |_| unreachable!()).unwrap());
            }
            variants = if is_thorough { variants.max(choices) } else { variants };
            if variant + 1 >= variants {
                break;
            }
        }
    }
    all
}

/// Also tells the most values that any field has to choose from.
fn machine_operands(opcode: Opcode, form: &Form, variant: usize) -> (Vec<Operand>, usize) {
    let kinds = TABLE[opcode.target_index().unwrap()].operands;
    let (mut operands, mut numbers) = (vec![Operand::None; kinds.len()], REGISTERS[variant % 3].into_iter());
    let (mut previous, mut choices) = (0, 0);
    let is_paired = form.fields().any(|field| matches!(field, Field::Successor(_)));
    for &(field, source) in form.layout().fields.iter().filter(|(_, source)| usize::from(*source) < kinds.len()) {
        let slots = &mut operands[usize::from(source)..];
        match field {
            Field::Register(view, _, range) => {
                let number = match (numbers.next().unwrap(), range) {
                    (31, Range::WithStack) => 32,
                    (number, _) if is_paired => number % 28 / 2 * 2,
                    (31, Range::Named) => 29,
                    (number, Range::Low) => number % 16,
                    (number, _) => number,
                };
                (slots[0], previous) = (register(view, number), number.into());
            }
            Field::Successor(view) => slots[0] = register(view, previous as u8 + 1),
            Field::List(view, _, count) => {
                let first = numbers.next().unwrap();
                (0..count).for_each(|offset| slots[usize::from(offset)] = register(view, (first + offset) % 32));
            }
            _ => {
                let mut valid = candidates(field, opcode);
                valid.retain(|&value| field.bits(value, previous).is_some());
                (previous, choices) = (valid[variant % valid.len()], choices.max(valid.len()));
                slots[0] = Operand::Imm(previous);
            }
        }
    }
    for (index, &kind) in kinds.iter().enumerate() {
        if let OperandInfo::Tied(_, definition) = kind {
            operands[index] = operands[usize::from(definition)];
        }
        if let OperandInfo::Def(bank) | OperandInfo::Use(bank) | OperandInfo::Tied(bank, _) = kind {
            assert_eq!(bank == VECTOR, V.contains(&operands[index].as_physical().unwrap()));
        }
    }
    (operands, choices)
}

fn register(view: View, number: u8) -> Operand {
    if matches!(view, View::W | View::X) { PhysReg(number).into() } else { V[usize::from(number)].into() }
}
