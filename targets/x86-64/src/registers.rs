//! The registers of x86-64 and their classes.
//!
//! Every register is one unit: the high bytes (`ah`) are not allocated, and an `xmm` register is its `ymm` register.
//! The x87 stack is allocated as seven flat registers, which the stackifier turns into stack positions.

use llc_machine_ir::{Bank, ClassId, PhysReg, PhysRegInfo, RegisterClass, RegisterInfo, Units};

pub const GENERAL: Bank = Bank(0);
pub const VECTOR: Bank = Bank(1);
pub const X87: Bank = Bank(2);

/// General registers are numbered as instructions encode them.
pub const RAX: PhysReg = PhysReg(0);
pub const RCX: PhysReg = PhysReg(1);
pub const RDX: PhysReg = PhysReg(2);
pub const RBX: PhysReg = PhysReg(3);
pub const RSP: PhysReg = PhysReg(4);
pub const RBP: PhysReg = PhysReg(5);
pub const RSI: PhysReg = PhysReg(6);
pub const RDI: PhysReg = PhysReg(7);
pub const R8: PhysReg = PhysReg(8);
pub const R9: PhysReg = PhysReg(9);
pub const R10: PhysReg = PhysReg(10);
pub const R11: PhysReg = PhysReg(11);
pub const R12: PhysReg = PhysReg(12);
pub const R13: PhysReg = PhysReg(13);
pub const R14: PhysReg = PhysReg(14);
pub const R15: PhysReg = PhysReg(15);
pub const XMM: [PhysReg; 16] = PhysReg::numbered_from(16);
pub const FP: [PhysReg; 7] = PhysReg::numbered_from(32);

const COUNT: usize = 39;

pub const GR32: ClassId = ClassId(0);
pub const GR64: ClassId = ClassId(1);
pub const FR32: ClassId = ClassId(2);
pub const FR64: ClassId = ClassId(3);
pub const VR128: ClassId = ClassId(4);
pub const VR256: ClassId = ClassId(5);
pub const FP80: ClassId = ClassId(6);

/// Caller-saved before callee-saved, and those that need no REX prefix first among each.
const GENERAL_ORDER: [PhysReg; 15] = [RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, RBP, R14, R15, R12, R13];

const NAMES: [&str; COUNT] = [
    "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13",
    "xmm14", "xmm15", "fp0", "fp1", "fp2", "fp3", "fp4", "fp5", "fp6",
];

pub static REGISTERS: RegisterInfo = RegisterInfo {
    registers: &describe_all(),
    classes: &[
        RegisterClass { name: "gr32", bank: GENERAL, bytes: 4, registers: &GENERAL_ORDER },
        RegisterClass { name: "gr64", bank: GENERAL, bytes: 8, registers: &GENERAL_ORDER },
        RegisterClass { name: "fr32", bank: VECTOR, bytes: 4, registers: &XMM },
        RegisterClass { name: "fr64", bank: VECTOR, bytes: 8, registers: &XMM },
        RegisterClass { name: "vr128", bank: VECTOR, bytes: 16, registers: &XMM },
        RegisterClass { name: "vr256", bank: VECTOR, bytes: 32, registers: &XMM },
        RegisterClass { name: "fp80", bank: X87, bytes: 10, registers: &FP },
    ],
    unit_count: COUNT,
    stack_pointer: RSP,
    frame_pointer: RBP,
};

pub const ALL_UNITS: Units = Units((1 << COUNT) - 1);

pub const fn bank_of(register: PhysReg) -> Bank {
    Bank(register.0 / 16)
}

/// The register's number within its bank.
pub const fn number_of(register: PhysReg) -> u8 {
    register.0 % 16
}

pub const fn units_of(registers: &[PhysReg]) -> Units {
    let (mut units, mut index) = (0, 0);
    while index < registers.len() {
        units |= 1 << registers[index].0;
        index += 1;
    }
    Units(units)
}

const fn describe_all() -> [PhysRegInfo; COUNT] {
    const FIRST_EIGHT_IN_DWARF: [u16; 8] = [0, 2, 1, 3, 7, 6, 4, 5];
    let mut all = [const { PhysRegInfo { name: "", bank: GENERAL, units: Units::NONE, dwarf_number: 0 } }; COUNT];
    let mut index = 0;
    while index < COUNT {
        let dwarf_number = match index {
            0..8 => FIRST_EIGHT_IN_DWARF[index],
            8..16 => index as u16,
            _ => index as u16 + 1,
        };
        let (bank, units) = (bank_of(PhysReg(index as u8)), Units::single(index as u8));
        all[index] = PhysRegInfo { name: NAMES[index], bank, units, dwarf_number };
        index += 1;
    }
    all
}
