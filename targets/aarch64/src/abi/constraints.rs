//! The constraint codes of inline assembly, as GCC's manual has them for AArch64, and the names of registers.

use llc_isel::Constraint;
use llc_machine_ir::{PhysReg, Type};

use super::passing;
use crate::opcodes::{ADD_IMM_X, AND_IMM_W, AND_IMM_X, MOV_IMM_W, MOV_IMM_X, takes_number};
use crate::registers::*;

/// In the order of their encoding.
const CONDITIONS: [&str; 14] = ["eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];

pub fn meaning(code: &str, ty: Type) -> Option<Constraint> {
    let one_of = |registers: &'static [PhysReg]| Some(Constraint::OneOf(registers, held_in(registers[0], ty)?));
    match code {
        "r" => held_in(X[0], ty).map(Constraint::Register),
        "w" => held_in(V[0], ty).map(Constraint::Register),
        "x" => one_of(&V[..16]),
        "y" => one_of(&V[..8]),
        "Q" => Some(Constraint::Memory),
        "S" => Some(Constraint::Immediate),
        "Z" | "z" | "Y" => Some(Constraint::Number(0, 0)),
        "I" => Some(Constraint::NumberIf(|number| number >= 0 && takes_number(ADD_IMM_X, 2, number))),
        "J" => Some(Constraint::NumberIf(|number| number <= 0 && takes_number(ADD_IMM_X, 2, number))),
        "K" => Some(Constraint::NumberIf(|number| takes_number(AND_IMM_W, 2, number))),
        "L" => Some(Constraint::NumberIf(|number| takes_number(AND_IMM_X, 2, number))),
        "M" => Some(Constraint::NumberIf(|number| takes_number(MOV_IMM_W, 1, number))),
        "N" => Some(Constraint::NumberIf(|number| takes_number(MOV_IMM_X, 1, number))),
        _ => {
            let name = code.strip_prefix('{')?.strip_suffix('}')?;
            if let Some(suffix) = name.strip_prefix("@cc") {
                let suffix =
                    [("hs", "cs"), ("lo", "cc")].iter().find(|alias| alias.0 == suffix).map_or(suffix, |alias| alias.1);
                return CONDITIONS
                    .iter()
                    .position(|&known| known == suffix)
                    .map(|number| Constraint::Condition(number as u8));
            }
            let register = register_named(name)?;
            Some(Constraint::Fixed(register, held_in(register, ty)?))
        }
    }
}

/// The type as which a register like this one holds a value of type `ty`.
fn held_in(register: PhysReg, ty: Type) -> Option<Type> {
    if bank_of(register) == GENERAL {
        return (ty.bits() <= 64).then(|| Type::integer(ty.bits().next_power_of_two().max(8)));
    }
    match ty.is_vector().then(|| passing::of_vector(ty)).flatten() {
        Some((part, 1)) if part.bits() == ty.bits() && ty.bits() == 128 => Some(part),
        _ if ty.is_float() && ty != Type::F80 => Some(ty),
        _ => [Type::F32, Type::F64, Type::F128].into_iter().find(|held| held.bits() >= ty.bits()),
    }
}

/// The register of which `name` is any part.
pub fn register_named(name: &str) -> Option<PhysReg> {
    let name = name.to_ascii_lowercase();
    match name.as_str() {
        "sp" | "wsp" => Some(SP),
        "fp" => Some(FRAME_POINTER),
        "lr" => Some(LINK),
        "xzr" | "wzr" => Some(XZR),
        _ => {
            let (letter, number) = name.split_at_checked(1)?;
            let bank: &[PhysReg] = if "xwr".contains(letter) { &X } else { "vqdshb".contains(letter).then_some(&V)? };
            bank.get(number.parse::<usize>().ok()?).copied()
        }
    }
}
