//! Spells the operands of inline assembly, with the modifiers of GCC's manual.

use llc_emit::{Stream, TemplateOperand};
use llc_ir::{Error, Result};
use llc_machine_ir::{AssemblyOperandKind, Operand, PhysReg};

use crate::encoding::form::View;
use crate::encoding::names::Register;
use crate::registers::{GENERAL, VECTOR, XZR, bank_of, number_of};

pub fn spell_operand(mention: TemplateOperand, stream: &mut Stream, text: &mut String) -> Result<()> {
    let TemplateOperand { function, inst, operand, modifier, .. } = mention;
    let operands = &function.operands(inst)[usize::from(operand.index)..];
    let spelling = match (operand.kind, operands[0], modifier) {
        (AssemblyOperandKind::Memory, base, None | Some('a')) => memory(base, operands[1]),
        (AssemblyOperandKind::Memory, ..) => None,
        (_, base @ Operand::Reg(_), Some('a')) => memory(base, Operand::Imm(0)),
        (_, operand @ Operand::Reg(_), _) => operand.as_physical().and_then(|physical| register(physical, modifier)),
        (_, Operand::Imm(0), Some('w' | 'x')) => register(XZR, modifier),
        (_, Operand::Imm(number), Some('n')) => Some(number.wrapping_neg().to_string()),
        (_, constant, None | Some('w' | 'x' | 'c' | 'a' | 'l' | 'A' | 'L')) => {
            text.push_str(if modifier == Some('L') { ":lo12:" } else { "" });
            let value = stream.operand_value(function, constant);
            stream.spell(value, text);
            return Ok(());
        }
        _ => None,
    };
    let unsuited = || Error::new(format!("the modifier '{}' does not suit its operand", modifier.unwrap_or(' ')));
    text.push_str(&spelling.ok_or_else(unsuited)?);
    Ok(())
}

/// Without a modifier, it is the whole register whatever the width of its value.
fn register(physical: PhysReg, modifier: Option<char>) -> Option<String> {
    let number = number_of(physical);
    let view = match (bank_of(physical), modifier) {
        (GENERAL, None | Some('x')) => View::X,
        (GENERAL, Some('w')) => View::W,
        (VECTOR, None) => return Some(format!("v{number}")),
        (VECTOR, Some(letter)) => View::Scalar("bhsdq".find(letter)? as u8),
        _ => return None,
    };
    Some(Register { view, number }.to_string())
}

fn memory(base: Operand, offset: Operand) -> Option<String> {
    let base = register(base.as_physical()?, None)?;
    Some(match offset.as_imm()? {
        0 => format!("[{base}]"),
        offset => format!("[{base}, #{offset}]"),
    })
}
