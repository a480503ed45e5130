//! Finds the forms of a mnemonic, and fills one with the operands of a statement.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::operand::Operand;
use crate::encoding::form::{FORMS, Field, Form, View};
use crate::encoding::instruction::Instruction;

static BY_MNEMONIC: LazyLock<FxHashMap<&str, Vec<&Form>>> = LazyLock::new(|| {
    let mut index = FxHashMap::<_, Vec<_>>::default();
    FORMS.iter().for_each(|form| index.entry(form.mnemonic()).or_default().push(form));
    index
});

pub fn forms(mnemonic: &str) -> Option<&'static [&'static Form]> {
    BY_MNEMONIC.get(mnemonic).map(Vec::as_slice)
}

/// The instruction of this form with these operands, if it can be encoded.
pub fn fill(form: &'static Form, mut operands: &[Operand]) -> Option<Instruction> {
    let mut instruction = Instruction::new(form);
    for (index, field) in form.fields().enumerate() {
        match (field, operands.first()) {
            (Field::Number(_) | Field::Label(_), Some(Operand::Value(value))) if value.as_number().is_none() => {
                instruction.symbol = Some((index, *value));
            }
            (_, Some(operand)) if let Some(value) = value_for(field, operand) => instruction.values[index] = value,
            // A modifier for the upper bits of an addend implies their shift.
            (Field::Twelve, None) if instruction.symbol.is_some() => continue,
            _ if form.is_optional(index) => continue,
            _ => return None,
        }
        operands = &operands[1..];
    }
    (operands.is_empty() && instruction.encode().is_some()).then_some(instruction)
}

fn value_for(field: Field, operand: &Operand) -> Option<i64> {
    match (field, operand) {
        (Field::Register(view, ..) | Field::Successor(view), Operand::Register(register)) => {
            is_written_as(view, register.view).then_some(register.number.into())
        }
        (Field::List(view, _, count), Operand::List(first, length)) => {
            (is_written_as(view, first.view) && count == *length).then_some(first.number.into())
        }
        (Field::Lane(..), Operand::Lane(number)) | (Field::Modifier(_), Operand::Shift(number)) => Some(*number),
        (Field::Number(_), Operand::Value(value)) => value.as_number(),
        (Field::Number(_), Operand::Float(number)) => Some(number.to_bits() as i64),
        (Field::Name(names, _), Operand::Word(word)) => names.value_of(word),
        (Field::Name(names, _), Operand::Value(value)) if names.takes_numbers() => value.as_number(),
        (Field::Exactly(number), Operand::Value(value)) => (value.as_number()? == number.into()).then_some(0),
        (Field::FloatZero, Operand::Float(number)) => (number.to_bits() == 0).then_some(0),
        (Field::Twelve, Operand::Shift(12)) | (Field::WriteBack, Operand::WriteBack) => Some(0),
        (Field::Open, Operand::Open) | (Field::Close, Operand::Close) => Some(0),
        _ => None,
    }
}

/// A lane may be taken from `v0.4s` as well as from `v0.s`.
fn is_written_as(expected: View, written: View) -> bool {
    expected == written || matches!((expected, written), (View::Element(size), View::Vector(_, other)) if size == other)
}
