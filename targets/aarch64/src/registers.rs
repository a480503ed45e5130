//! The registers of AArch64 and their classes.
//!
//! A call preserves only the lower halves of v8 to v15, so each of those is two units, and its lower half is a register
//! of its own, `d8` to `d15`. The classes of up to 8 bytes have these in place of the whole registers. Instructions
//! take either: which part they mean is up to the opcode.

use llc_machine_ir::{Bank, ClassId, PhysReg, PhysRegInfo, RegisterClass, RegisterInfo, Units};

pub const GENERAL: Bank = Bank(0);
pub const VECTOR: Bank = Bank(1);

pub const X: [PhysReg; 31] = PhysReg::numbered_from(0);
/// Reads as zero, and drops what is written to it. Most instructions take either this or [`SP`].
pub const XZR: PhysReg = PhysReg(31);
pub const SP: PhysReg = PhysReg(32);
pub const V: [PhysReg; 32] = PhysReg::numbered_from(33);
/// As [`V`], but with the lower halves of v8 to v15.
pub const D: [PhysReg; 32] = {
    let mut registers = V;
    registers.split_at_mut(16).0.split_at_mut(8).1.copy_from_slice(&PhysReg::numbered_from::<8>(FIRST_HALF));
    registers
};

/// Never allocated, so that frames and long sequences have a register. A linker's stub may spoil it too.
pub const SCRATCH: PhysReg = X[16];
pub const PLATFORM: PhysReg = X[18];
pub const FRAME_POINTER: PhysReg = X[29];
pub const LINK: PhysReg = X[30];

const FIRST_HALF: u8 = 65;
const COUNT: usize = 73;

pub const GPR32: ClassId = ClassId(0);
pub const GPR64: ClassId = ClassId(1);
pub const FPR16: ClassId = ClassId(2);
pub const FPR32: ClassId = ClassId(3);
pub const FPR64: ClassId = ClassId(4);
pub const FPR128: ClassId = ClassId(5);

/// Caller-saved before callee-saved, and among those the ones that carry no argument first.
const GENERAL_ORDER: [PhysReg; 29] = pick(
    &X,
    [8, 9, 10, 11, 12, 13, 14, 15, 17, 18, 0, 1, 2, 3, 4, 5, 6, 7, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 30],
);
#[rustfmt::skip]
const VECTOR_ORDER: [usize; 32] = [
    0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 8, 9, 10, 11, 12, 13, 14, 15,
];
const NARROW_ORDER: [PhysReg; 32] = pick(&D, VECTOR_ORDER);

const NAMES: [&str; COUNT] = [
    "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16", "x17",
    "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "x30", "xzr", "sp", "q0", "q1",
    "q2", "q3", "q4", "q5", "q6", "q7", "q8", "q9", "q10", "q11", "q12", "q13", "q14", "q15", "q16", "q17", "q18",
    "q19", "q20", "q21", "q22", "q23", "q24", "q25", "q26", "q27", "q28", "q29", "q30", "q31", "d8", "d9", "d10",
    "d11", "d12", "d13", "d14", "d15",
];

pub static REGISTERS: RegisterInfo = RegisterInfo {
    registers: &describe_all(),
    classes: &[
        RegisterClass { name: "gpr32", bank: GENERAL, bytes: 4, registers: &GENERAL_ORDER },
        RegisterClass { name: "gpr64", bank: GENERAL, bytes: 8, registers: &GENERAL_ORDER },
        RegisterClass { name: "fpr16", bank: VECTOR, bytes: 2, registers: &NARROW_ORDER },
        RegisterClass { name: "fpr32", bank: VECTOR, bytes: 4, registers: &NARROW_ORDER },
        RegisterClass { name: "fpr64", bank: VECTOR, bytes: 8, registers: &NARROW_ORDER },
        RegisterClass { name: "fpr128", bank: VECTOR, bytes: 16, registers: &pick(&V, VECTOR_ORDER) },
    ],
    unit_count: COUNT,
    stack_pointer: SP,
    frame_pointer: FRAME_POINTER,
};

pub const ALL_UNITS: Units = Units((1 << COUNT) - 1);

pub const fn bank_of(register: PhysReg) -> Bank {
    if register.0 <= SP.0 { GENERAL } else { VECTOR }
}

/// The register's number within its bank. The zero register has 31 and the stack pointer 32.
pub const fn number_of(register: PhysReg) -> u8 {
    match register.0 {
        FIRST_HALF.. => register.0 - FIRST_HALF + 8,
        number if number > SP.0 => number - V[0].0,
        number => number,
    }
}

/// Each register has the unit of its own number; for v8 to v15 that is the upper half, and they have the lower too.
pub const fn units_of(registers: &[PhysReg]) -> Units {
    let [register, rest @ ..] = registers else { return Units::NONE };
    let lower = if register.0 > SP.0 { D[number_of(*register) as usize] } else { *register };
    Units(1 << register.0 | 1 << lower.0 | units_of(rest).0)
}

pub const fn pick<const N: usize>(registers: &[PhysReg], numbers: [usize; N]) -> [PhysReg; N] {
    let (mut picked, mut index) = ([XZR; N], 0);
    while index < N {
        picked[index] = registers[numbers[index]];
        index += 1;
    }
    picked
}

const fn describe(register: PhysReg) -> PhysRegInfo {
    let (bank, number) = (bank_of(register), number_of(register) as u16);
    let dwarf_number = match register {
        SP => 31,
        _ => number + 64 * bank.0 as u16,
    };
    PhysRegInfo { name: NAMES[register.0 as usize], bank, units: units_of(&[register]), dwarf_number }
}

const fn describe_all() -> [PhysRegInfo; COUNT] {
    let (mut all, mut index) = ([const { describe(XZR) }; COUNT], 0);
    while index < COUNT {
        all[index] = describe(PhysReg(index as u8));
        index += 1;
    }
    all
}
