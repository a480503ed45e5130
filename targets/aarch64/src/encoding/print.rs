//! Prints an instruction as both GNU's and LLVM's assemblers read it.

use std::fmt::{self, Write};

use llc_emit::Value;

use super::form::{Field, Form, Number};
use super::instruction::Instruction;
use super::names::Register;
use crate::shift::Shift;

/// `spell` appends the text of a value that has labels and no modifier.
pub fn print(instruction: &Instruction, spell: &dyn Fn(Value, &mut String), text: &mut String) -> fmt::Result {
    let form = instruction.form;
    text.push_str(mnemonic(form));
    // The condition of a branch is part of its mnemonic.
    let mut separators = ["", "\t"].into_iter().skip(usize::from(!form.mnemonic().ends_with('.')));
    for (index, (field, value)) in form.fields().zip(instruction.values).enumerate() {
        let symbol = instruction.symbol_at(index);
        if symbol.is_none() && value == 0 && form.is_optional(index) {
            continue;
        }
        if !text.ends_with('[') && !matches!(field, Field::Lane(..) | Field::Close | Field::WriteBack) {
            text.push_str(separators.next().unwrap_or(", "));
        }
        match symbol {
            Some(&symbol) => {
                // LLVM takes a shift only behind a number that is marked as one.
                text.push_str(if field == Field::Number(Number::HighAddend) { "#" } else { "" });
                symbol.modifier.map_or(Ok(()), |modifier| write!(text, ":{modifier}:"))?;
                spell(Value { modifier: None, ..symbol }, text);
            }
            None => print_field(field, value, text)?,
        }
    }
    Ok(())
}

/// GNU as takes only the plain logical instructions with a number, so that is inverted instead.
fn mnemonic(form: &Form) -> &'static str {
    let is_inverted = matches!(form.fields().last(), Some(Field::Number(Number::InvertedLogical(_))));
    let plain = [("bic", "and"), ("bics", "ands"), ("orn", "orr"), ("eon", "eor")];
    plain.iter().find(|(name, _)| is_inverted && *name == form.mnemonic()).map_or(form.mnemonic(), |&(_, name)| name)
}

fn print_field(field: Field, value: i64, text: &mut String) -> fmt::Result {
    let number = value as u8;
    match field {
        Field::Register(view, ..) | Field::Successor(view) => write!(text, "{}", Register { view, number }),
        Field::List(view, _, count) => {
            for offset in 0..count {
                let register = Register { view, number: (number + offset) % 32 };
                write!(text, "{} {register}", if offset == 0 { '{' } else { ',' })?;
            }
            text.write_str(" }")
        }
        Field::Lane(..) => write!(text, "[{value}]"),
        Field::Number(Number::InvertedLogical(bits)) => print_field(Field::Number(Number::Logical(bits)), !value, text),
        Field::Number(Number::Logical(32)) => write!(text, "#{:#x}", value as u32),
        Field::Number(Number::Logical(_) | Number::ByteMask) => write!(text, "#{value:#x}"),
        Field::Number(Number::Move(32)) => write!(text, "#{}", value as i32),
        Field::Number(Number::Float | Number::VectorFloat) => write!(text, "#{:?}", f64::from_bits(value as u64)),
        Field::Number(_) => write!(text, "#{value}"),
        Field::Modifier(_) => match Shift::unpack(value) {
            Some((shift, 0)) if shift.extension().is_some() => text.write_str(Shift::NAMED[shift as usize].1),
            Some((shift, amount)) => write!(text, "{} #{amount}", Shift::NAMED[shift as usize].1),
            None => write!(text, "{value}"),
        },
        Field::Name(names, _) => write!(text, "{}", names.show(value)),
        Field::Label(_) => write!(text, ".{value:+}"),
        Field::Exactly(number) => write!(text, "#{number}"),
        Field::FloatZero => text.write_str("#0.0"),
        Field::Twelve => text.write_str("lsl #12"),
        Field::Open => text.write_char('['),
        Field::Close => text.write_char(']'),
        Field::WriteBack => text.write_char('!'),
    }
}
