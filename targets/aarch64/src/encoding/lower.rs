//! Turns a machine instruction into an instruction of the processor.

use llc_emit::Value;
use llc_ir::{Error, Result};
use llc_machine_ir::{Opcode, Operand, Reference};

use super::form::{Field, Form, Number};
use super::instruction::Instruction;
use crate::opcodes::*;
use crate::registers::{SP, number_of};

/// `value_of` gives the value of a symbol or a block, without a modifier. Operands that are left off the end are zero.
#[inline]
pub fn lower(opcode: Opcode, operands: &[Operand], mut value_of: impl FnMut(Operand) -> Value) -> Result<Instruction> {
    let form = Form::of(with_stack_pointer(opcode, operands).unwrap_or(opcode));
    let mut instruction = Instruction::new(form.unwrap_or_else(|| panic!("opcode {} has no encoding", opcode.0)));
    let mut symbol = None;
    for (index, &(field, source)) in instruction.form.layout().fields.iter().enumerate() {
        let Some(&operand) = operands.get(usize::from(source)) else { continue };
        match operand {
            Operand::Imm(number) => instruction.values[index] = number,
            Operand::Reg(_) => instruction.values[index] = number(operand).into(),
            _ => symbol = Some((index, field, operand)),
        }
        if let Field::List(_, _, count) = field {
            check_list(&operands[source.into()..][..count.into()])?;
        }
    }
    if let Some((index, field, operand)) = symbol {
        // The modifier of a halfword says what its shift would.
        let shift = instruction.values.get_mut(index + 1).map_or(0, std::mem::take);
        let modifier = operand.as_symbol().and_then(|symbol| modifier(field, symbol.reference, shift));
        instruction.symbol = Some((index, Value { modifier, ..value_of(operand) }));
    }
    Ok(instruction)
}

/// The opcode that does the same with the stack pointer as a register, if one is needed.
#[inline]
fn with_stack_pointer(opcode: Opcode, operands: &[Operand]) -> Option<Opcode> {
    let other = match opcode {
        MOV_X => MOV_SP_X,
        MOV_W => MOV_SP_W,
        ADD_X => ADD_EXTENDX_X,
        SUB_X => SUB_EXTENDX_X,
        CMP_X => CMP_EXTENDX_X,
        _ => return None,
    };
    operands[..2].iter().any(|operand| operand.as_physical() == Some(SP)).then_some(other)
}

#[inline]
fn number(operand: Operand) -> u8 {
    number_of(operand.as_physical().expect("registers are allocated"))
}

fn check_list(registers: &[Operand]) -> Result<()> {
    let are_consecutive = registers.windows(2).all(|pair| (number(pair[0]) + 1) % 32 == number(pair[1]));
    if are_consecutive { Ok(()) } else { Err(Error::new("the registers of a list are not consecutive")) }
}

/// Where a reference does not suit its field, it gets a modifier that the encoder then refuses.
fn modifier(field: Field, reference: Reference, shift: i64) -> Option<&'static str> {
    let (page, low, high) = match reference {
        Reference::Direct => (None, "lo12", "hi12"),
        Reference::Got => (Some("got"), "got_lo12", "got"),
        Reference::TlsGeneralDynamic | Reference::TlsLocalDynamic => (Some("tlsdesc"), "tlsdesc_lo12", "tlsdesc"),
        Reference::FromGot | Reference::GotIndex => unreachable!("the global offset table is reached by its pages"),
        Reference::TlsModuleOffset => (Some("dtprel"), "dtprel_lo12_nc", "dtprel_hi12"),
        Reference::TlsInitialExec => (Some("gottprel"), "gottprel_lo12", "gottprel"),
        Reference::TlsLocalExec => (Some("tprel"), "tprel_lo12_nc", "tprel_hi12"),
    };
    match field {
        Field::Label(_) => page,
        Field::Number(Number::HighAddend) => Some(high),
        Field::Number(Number::Halfword) if reference == Reference::Direct => {
            ["abs_g0_nc", "abs_g1_nc", "abs_g2_nc", "abs_g3"].get(shift as usize / 16).copied()
        }
        _ => Some(low),
    }
}
