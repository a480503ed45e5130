//! The constraint codes of inline assembly, as GCC's manual has them for x86, and the names of registers.

use llc_isel::Constraint;
use llc_isel::call::{File, Parts, Passing};
use llc_machine_ir::{MachineFunction, PhysReg, Type};

use super::passing;
use crate::condition::Condition;
use crate::registers::*;

/// The registers that have a high byte.
const QUARTET: &[PhysReg] = &[RAX, RCX, RDX, RBX];
/// Those that need no REX prefix.
const LEGACY: &[PhysReg] = &[RAX, RCX, RDX, RSI, RDI, RBX];

pub fn meaning(function: &MachineFunction, code: &str, ty: Type) -> Option<Constraint> {
    let fixed = |register| Some(Constraint::Fixed(register, held_in(function, register, ty)?));
    let one_of =
        |registers: &'static [PhysReg]| Some(Constraint::OneOf(registers, held_in(function, registers[0], ty)?));
    match code {
        "r" | "q" | "l" | "^jr" | "^jR" => held_in(function, RAX, ty).map(Constraint::Register),
        "x" | "v" | "^Yi" | "^Yt" | "^Y2" => held_in(function, XMM[0], ty).map(Constraint::Register),
        "Q" => one_of(QUARTET),
        "R" => one_of(LEGACY),
        // The stackifier knows `st` and `st(1)` as the first two registers, and finds a place for any other.
        "f" => one_of(&FP[2..]),
        "t" => fixed(FP[0]),
        "u" => fixed(FP[1]),
        "a" | "A" => fixed(RAX),
        "b" => fixed(RBX),
        "c" => fixed(RCX),
        "d" => fixed(RDX),
        "S" => fixed(RSI),
        "D" => fixed(RDI),
        "^Yz" => fixed(XMM[0]),
        "I" => Some(Constraint::Number(0, 31)),
        "J" => Some(Constraint::Number(0, 63)),
        "K" => Some(Constraint::Number(i8::MIN.into(), i8::MAX.into())),
        "M" => Some(Constraint::Number(0, 3)),
        "N" => Some(Constraint::Number(0, u8::MAX.into())),
        "O" => Some(Constraint::Number(0, 127)),
        "e" => Some(Constraint::Number(i32::MIN.into(), i32::MAX.into())),
        "L" | "Z" => Some(Constraint::Number(0, u32::MAX.into())),
        "C" | "G" => Some(Constraint::Number(0, 0)),
        "^Ws" => Some(Constraint::Immediate),
        _ => match code.strip_prefix('{')?.strip_suffix('}')? {
            "ah" | "bh" | "ch" | "dh" => None,
            name => match name.strip_prefix("@cc") {
                Some(suffix) => condition_named(suffix).map(|condition| Constraint::Condition(condition as u8)),
                None => fixed(register_named(name)?),
            },
        },
    }
}

/// The type as which a register like this one holds a value of type `ty`.
fn held_in(function: &MachineFunction, register: PhysReg, ty: Type) -> Option<Type> {
    match bank_of(register) {
        GENERAL => (ty.bits() <= 64).then(|| Type::integer(ty.bits().next_power_of_two().max(8))),
        X87 => matches!(ty, Type::F32 | Type::F64 | Type::F80).then_some(Type::F80),
        _ => match passing::of(function, ty) {
            Ok(Passing::Parts(Parts { ty: part, count: 1, file: File::Float, .. })) => Some(part),
            _ => [Type::F32, Type::F64, Type::F128].into_iter().find(|held| held.bits() >= ty.bits()),
        },
    }
}

fn condition_named(suffix: &str) -> Option<Condition> {
    let (is_negated, stem) = suffix.strip_prefix('n').map_or((false, suffix), |stem| (true, stem));
    let condition = match stem {
        "c" => Condition::Below,
        "z" => Condition::Equal,
        _ => Condition::ALL.into_iter().find(|condition| condition.suffix() == stem)?,
    };
    Some(if is_negated { condition.inverse() } else { condition })
}

/// The register of which `name` is any part.
pub fn register_named(name: &str) -> Option<PhysReg> {
    let name = name.trim_start_matches('%').to_ascii_lowercase();
    let numbered =
        |prefix: &str, suffixes: &[char]| name.strip_prefix(prefix)?.trim_end_matches(suffixes).parse::<usize>().ok();
    if let Some(number) = ["xmm", "ymm", "zmm"].into_iter().find_map(|prefix| numbered(prefix, &[])) {
        return XMM.get(number).copied();
    }
    if let Some(position) = numbered("st(", &[')']).or((name == "st").then_some(0)) {
        return FP.get(position).copied();
    }
    if let Some(number @ 8..16) = numbered("r", &['d', 'w', 'b']) {
        return Some(PhysReg(number as u8));
    }
    Some(match name.strip_prefix(['r', 'e']).unwrap_or(&name) {
        "ax" | "al" | "ah" => RAX,
        "cx" | "cl" | "ch" => RCX,
        "dx" | "dl" | "dh" => RDX,
        "bx" | "bl" | "bh" => RBX,
        "sp" | "spl" => RSP,
        "bp" | "bpl" => RBP,
        "si" | "sil" => RSI,
        "di" | "dil" => RDI,
        _ => return None,
    })
}
