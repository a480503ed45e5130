//! The calling conventions, as data. Each interoperates with LLVM's of the same name.

use llc_ir::{CallingConvention, Error, Result};
use llc_isel::PatchRegisters;
use llc_isel::call::{Convention, StackArguments};
use llc_machine_ir::{MachineFunction, PhysReg, Units};

use crate::features::AVX;
use crate::registers::*;

const fn first<const N: usize>(registers: &'static [PhysReg; N], count: usize) -> &'static [PhysReg] {
    registers.split_at(count).0
}

const fn all_but(kept: Units) -> Units {
    Units(ALL_UNITS.0 & !kept.0 & !units_of(&[RSP]).0)
}

const fn both(one: Units, other: Units) -> Units {
    Units(one.0 | other.0)
}

const SYSTEM_V_SAVED: Units = units_of(&[RBX, RBP, R12, R13, R14, R15]);

const SYSTEM_V: Convention = Convention {
    arguments: [&[RDI, RSI, RDX, RCX, R8, R9], first(&XMM, 8), &[]],
    floats_by_size: None,
    results: [&[RAX, RDX, RCX], first(&XMM, 4), first(&FP, 2)],
    clobbers: &all_but(SYSTEM_V_SAVED),
    callee_saved: SYSTEM_V_SAVED,
    stack: StackArguments::Kept,
    nest: R10,
    result_pointer: None,
    link: Units::NONE,
    has_register_blocks: false,
    allows_variadic: true,
    float_count: Some(RAX),
    extended_bits: [32, 8],
};

const TAIL: Convention = Convention { stack: StackArguments::Popped { link_bytes: 8 }, ..SYSTEM_V };

/// Callers do not count on rax, in which a function returns the address of its results without saying so.
const MOST_SAVED: Units = both(SYSTEM_V_SAVED, units_of(&[RCX, RDX, RSI, RDI, R8, R9, R10]));

const PRESERVE_MOST: Convention =
    Convention { clobbers: &all_but(MOST_SAVED), callee_saved: both(MOST_SAVED, units_of(&[RAX])), ..SYSTEM_V };

const PRESERVE_ALL: Convention = Convention {
    clobbers: &all_but(both(MOST_SAVED, units_of(&XMM))),
    callee_saved: both(PRESERVE_MOST.callee_saved, units_of(&XMM)),
    ..SYSTEM_V
};

/// The callee keeps nearly everything, as LLVM's callers expect. Ours do without.
const COLD: Convention = Convention {
    clobbers: SYSTEM_V.clobbers,
    callee_saved: both(both(MOST_SAVED, units_of(&[R11])), units_of(&XMM)),
    ..SYSTEM_V
};

/// Its eleventh and twelfth arguments would be in r11 and rax, which prologues and tail calls need.
const PRESERVE_NONE: Convention = Convention {
    arguments: [&[R12, R13, R14, R15, RDI, RSI, RDX, RCX, R8, R9], first(&XMM, 8), &[]],
    clobbers: &all_but(units_of(&[RBP])),
    callee_saved: units_of(&[RBP]),
    stack: StackArguments::Forbidden,
    ..SYSTEM_V
};

/// The arguments are the registers of the Glasgow Haskell Compiler's abstract machine.
const HASKELL: Convention = Convention {
    arguments: [&[R13, RBP, R12, RBX, R14, RSI, RDI, R8, R9, R15], first(&XMM, 7).split_at(1).1, &[]],
    clobbers: &all_but(Units::NONE),
    callee_saved: Units::NONE,
    stack: StackArguments::Forbidden,
    float_count: None,
    extended_bits: [64, 8],
    ..SYSTEM_V
};

const WINDOWS_GENERAL_SAVED: Units = both(SYSTEM_V_SAVED, units_of(&[RSI, RDI]));
const WINDOWS_SAVED: Units = both(WINDOWS_GENERAL_SAVED, units_of(XMM.split_at(6).1));

const WINDOWS: Convention = Convention {
    arguments: [&[RCX, RDX, R8, R9], first(&XMM, 4), &[]],
    clobbers: &all_but(WINDOWS_SAVED),
    callee_saved: WINDOWS_SAVED,
    stack: StackArguments::Positional,
    float_count: None,
    extended_bits: [8, 8],
    ..SYSTEM_V
};

/// With AVX, a caller may hold more in a vector register than the callee keeps.
const WINDOWS_WITH_AVX: Convention = Convention { clobbers: &all_but(WINDOWS_GENERAL_SAVED), ..WINDOWS };
const PRESERVE_ALL_WITH_AVX: Convention = Convention { clobbers: PRESERVE_MOST.clobbers, ..PRESERVE_ALL };

/// No value stays on the x87 stack across a call of any kind.
pub const PATCH_REGISTERS: PatchRegisters =
    PatchRegisters { scratch: &[R11], clobbers: &both(units_of(&[R11]), units_of(&FP)) };

pub fn named(function: &MachineFunction, convention: CallingConvention) -> Result<&'static Convention> {
    use CallingConvention as Named;
    let has_avx = function.has_features(AVX);
    Ok(match convention {
        Named::C | Named::FAST | Named::X86_64_SYSV => &SYSTEM_V,
        // The conventions of 32-bit code mean nothing here.
        Named::X86_STDCALL | Named::X86_FASTCALL | Named::X86_THISCALL => &SYSTEM_V,
        Named::COLD => &COLD,
        Named::TAIL => &TAIL,
        Named::GHC => &HASKELL,
        Named::PRESERVE_MOST => &PRESERVE_MOST,
        Named::PRESERVE_ALL if has_avx => &PRESERVE_ALL_WITH_AVX,
        Named::PRESERVE_ALL => &PRESERVE_ALL,
        Named::PRESERVE_NONE => &PRESERVE_NONE,
        Named::WIN64 if has_avx => &WINDOWS_WITH_AVX,
        Named::WIN64 => &WINDOWS,
        _ => return Err(Error::unsupported(format_args!("the calling convention '{convention}'"))),
    })
}
