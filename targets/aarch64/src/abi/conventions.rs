//! The calling conventions, as data. Each interoperates with LLVM's of the same name.
//!
//! The link register is both destroyed by a call and kept by a function, which is what gets it saved.

use llc_ir::{CallingConvention, Error, Result};
use llc_isel::PatchRegisters;
use llc_isel::call::{Convention, StackArguments};
use llc_machine_ir::{PhysReg, Units};

use crate::registers::*;

const fn range(registers: &'static [PhysReg], first: usize, last: usize) -> &'static [PhysReg] {
    registers.split_at(last + 1).0.split_at(first).1
}

const fn with(units: Units, more: &[PhysReg]) -> Units {
    Units(units.0 | units_of(more).0)
}

const fn all_but(kept: Units) -> Units {
    Units(ALL_UNITS.0 & !with(kept, &[SP, XZR, FRAME_POINTER]).0)
}

const SAVED: Units = with(units_of(range(&X, 19, 28)), range(&D, 8, 15));
const MOST_SAVED: Units = with(SAVED, range(&X, 9, 15));
const ALL_SAVED: Units = with(MOST_SAVED, range(&V, 8, 31));
const LINKAGE: &[PhysReg] = &[FRAME_POINTER, LINK];

pub const STANDARD: Convention = Convention {
    arguments: [range(&X, 0, 7), range(&V, 0, 7), &[]],
    floats_by_size: None,
    results: [range(&X, 0, 7), range(&V, 0, 7), &[]],
    clobbers: &all_but(SAVED),
    callee_saved: with(SAVED, LINKAGE),
    stack: StackArguments::Kept,
    nest: X[15],
    result_pointer: Some(X[8]),
    link: units_of(&[LINK]),
    has_register_blocks: true,
    allows_variadic: true,
    float_count: None,
    extended_bits: [32, 32],
};

const TAIL: Convention = Convention { stack: StackArguments::Popped { link_bytes: 0 }, ..STANDARD };

const PRESERVE_MOST: Convention =
    Convention { clobbers: &all_but(MOST_SAVED), callee_saved: with(MOST_SAVED, LINKAGE), ..STANDARD };

const PRESERVE_ALL: Convention =
    Convention { clobbers: &all_but(ALL_SAVED), callee_saved: with(ALL_SAVED, LINKAGE), ..STANDARD };

const UNPRESERVED_ARGUMENTS: [PhysReg; 22] =
    pick(&X, [20, 21, 22, 23, 24, 25, 26, 27, 28, 0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14]);

const PRESERVE_NONE: Convention = Convention {
    arguments: [&UNPRESERVED_ARGUMENTS, range(&V, 0, 7), &[]],
    clobbers: &all_but(Units::NONE),
    callee_saved: units_of(LINKAGE),
    stack: StackArguments::Forbidden,
    has_register_blocks: false,
    ..STANDARD
};

/// The arguments are the registers of the Glasgow Haskell Compiler's abstract machine.
const HASKELL: Convention = Convention {
    arguments: [range(&X, 19, 28), &[], &[]],
    floats_by_size: Some([range(&V, 8, 11), range(&V, 12, 15), range(&V, 4, 5)]),
    extended_bits: [64, 32],
    ..PRESERVE_NONE
};

/// Callers rely on no more than usual, since the dynamic linker keeps no more unless the symbol is marked.
const VECTOR: Convention = Convention { callee_saved: with(STANDARD.callee_saved, range(&V, 8, 23)), ..STANDARD };

/// Windows keeps the address of a thread's data in x18. Its variadic functions take their arguments in another way.
const WINDOWS: Convention =
    Convention { callee_saved: with(STANDARD.callee_saved, &[PLATFORM]), allows_variadic: false, ..STANDARD };

pub const PATCH_REGISTERS: PatchRegisters =
    PatchRegisters { scratch: &[X[17], LINK], clobbers: &units_of(&[SCRATCH, X[17], LINK]) };

pub fn named(convention: CallingConvention) -> Result<&'static Convention> {
    Ok(match convention {
        CallingConvention::C | CallingConvention::FAST | CallingConvention::COLD => &STANDARD,
        CallingConvention::GHC => &HASKELL,
        CallingConvention::AARCH64_VECTOR => &VECTOR,
        CallingConvention::WIN64 => &WINDOWS,
        CallingConvention::TAIL => &TAIL,
        CallingConvention::PRESERVE_MOST => &PRESERVE_MOST,
        CallingConvention::PRESERVE_ALL => &PRESERVE_ALL,
        CallingConvention::PRESERVE_NONE => &PRESERVE_NONE,
        _ => return Err(Error::unsupported(format_args!("the calling convention '{convention}'"))),
    })
}
