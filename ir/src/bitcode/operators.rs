//! The numbers of operators and the bits of their flags, which instructions and constant expressions share.

use super::record::{look_up, unknown};
use crate::{BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Operation, Result};

const FIRST_INTEGER_PREDICATE: u64 = 32;

// What each bit of a field of flags means, from the lowest.
const WRAP: &[Flags] = &[Flags::NUW, Flags::NSW];
const ADDRESS: &[Flags] = &[Flags::INBOUNDS.union(Flags::NUSW), Flags::NUSW, Flags::NUW];
const FAST_MATH: &[Flags] =
    &[Flags::FAST, Flags::NNAN, Flags::NINF, Flags::NSZ, Flags::ARCP, Flags::CONTRACT, Flags::AFN, Flags::REASSOC];

/// Integer and float operators share numbers; the type of the operands tells them apart.
#[inline]
pub fn binary(code: u64, is_float: bool, bits: u64) -> Result<(Operation, Flags)> {
    use BinaryOp::*;
    let op = match (is_float, code) {
        (false, _) => {
            *look_up(&[Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor], code, "operator")?
        }
        (true, 0) => FAdd,
        (true, 1) => FSub,
        (true, 2) => FMul,
        (true, 4) => FDiv,
        (true, 6) => FRem,
        (true, _) => return Err(unknown("floating-point operator", code)),
    };
    let flags = match op {
        _ if bits == 0 => Flags::empty(),
        Add | Sub | Mul | Shl => spread(bits, WRAP),
        UDiv | SDiv | LShr | AShr => spread(bits, &[Flags::EXACT]),
        Or => spread(bits, &[Flags::DISJOINT]),
        URem | SRem | And | Xor => Flags::empty(),
        FAdd | FSub | FMul | FDiv | FRem => fast_math(bits),
    };
    Ok((Operation::Binary(op), flags))
}

#[inline]
pub fn cast(code: u64, bits: u64) -> Result<(Operation, Flags)> {
    use CastOp::*;
    let op = *look_up(CastOp::ALL, code, "cast")?;
    let flags = match op {
        Trunc => spread(bits, WRAP),
        ZExt | UiToFp => spread(bits, &[Flags::NNEG]),
        FpTrunc | FpExt => fast_math(bits),
        _ => Flags::empty(),
    };
    Ok((Operation::Cast(op), flags))
}

#[inline]
pub fn compare(code: u64, bits: u64) -> Result<(Operation, Flags)> {
    Ok(match code.checked_sub(FIRST_INTEGER_PREDICATE) {
        Some(code) => {
            (Operation::ICmp(*look_up(IntPredicate::ALL, code, "predicate")?), spread(bits, &[Flags::SAMESIGN]))
        }
        None => (Operation::FCmp(*look_up(FloatPredicate::ALL, code, "predicate")?), fast_math(bits)),
    })
}

pub fn unary(code: u64, bits: u64) -> Result<(Operation, Flags)> {
    Ok((*look_up(&[Operation::FNeg], code, "unary operator")?, fast_math(bits)))
}

#[inline]
pub fn gep_flags(bits: u64) -> Flags {
    spread(bits, ADDRESS)
}

#[inline]
pub fn fast_math(bits: u64) -> Flags {
    spread(bits, FAST_MATH)
}

/// The number of a binary or unary operator, a cast or a predicate.
#[inline]
pub fn code_of(operation: Operation) -> u64 {
    match operation {
        Operation::Binary(op) if op.is_float() => [0, 1, 2, 4, 6][op as usize - BinaryOp::FAdd as usize],
        Operation::Binary(op) => op as u64,
        Operation::Cast(op) => op as u64,
        Operation::ICmp(predicate) => FIRST_INTEGER_PREDICATE + predicate as u64,
        Operation::FCmp(predicate) => predicate as u64,
        _ => 0,
    }
}

/// The field that holds those of `flags` that `operation` can have.
#[inline]
pub fn bits_of(operation: Operation, flags: Flags) -> u64 {
    use crate::Opcode::*;
    match operation.opcode() {
        _ if flags.is_empty() => 0,
        Add | Sub | Mul | Shl | Trunc => gather(flags, WRAP),
        UDiv | SDiv | LShr | AShr => gather(flags, &[Flags::EXACT]),
        Or => gather(flags, &[Flags::DISJOINT]),
        ZExt | UiToFp => gather(flags, &[Flags::NNEG]),
        ICmp => gather(flags, &[Flags::SAMESIGN]),
        GetElementPtr if flags.contains(Flags::INBOUNDS) => gather(flags | Flags::NUSW, ADDRESS),
        GetElementPtr => gather(flags, ADDRESS),
        // The lowest bit, which stands for all the others, is no longer written.
        FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp | FpTrunc | FpExt | Select | Phi | Call => {
            gather(flags, FAST_MATH) & !1
        }
        _ => 0,
    }
}

/// A bit for each of the `meanings` that `flags` has.
#[inline]
fn gather(flags: Flags, meanings: &[Flags]) -> u64 {
    meanings.iter().rev().fold(0, |bits, &meaning| bits << 1 | u64::from(flags.contains(meaning)))
}

/// The union of the `meanings` whose bit is set.
#[inline]
fn spread(bits: u64, meanings: &[Flags]) -> Flags {
    let set = meanings.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 != 0);
    set.fold(Flags::empty(), |flags, (_, &meaning)| flags | meaning)
}
