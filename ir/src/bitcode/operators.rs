//! The numbers of operators and the bits of their flags, which instructions and constant expressions share.

use super::record::{look_up, unknown};
use crate::{BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Operation, Result};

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
        Add | Sub | Mul | Shl => spread(bits, &[Flags::NUW, Flags::NSW]),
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
    const IN_ORDER: &[CastOp] = &[
        Trunc,
        ZExt,
        SExt,
        FpToUi,
        FpToSi,
        UiToFp,
        SiToFp,
        FpTrunc,
        FpExt,
        PtrToInt,
        IntToPtr,
        BitCast,
        AddrSpaceCast,
        PtrToAddr,
    ];
    let op = *look_up(IN_ORDER, code, "cast")?;
    let flags = match op {
        Trunc => spread(bits, &[Flags::NUW, Flags::NSW]),
        ZExt | UiToFp => spread(bits, &[Flags::NNEG]),
        FpTrunc | FpExt => fast_math(bits),
        _ => Flags::empty(),
    };
    Ok((Operation::Cast(op), flags))
}

#[inline]
pub fn compare(code: u64, bits: u64) -> Result<(Operation, Flags)> {
    const FIRST_INTEGER_PREDICATE: u64 = 32;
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
    spread(bits, &[Flags::INBOUNDS.union(Flags::NUSW), Flags::NUSW, Flags::NUW])
}

#[inline]
pub fn fast_math(bits: u64) -> Flags {
    use Flags as F;
    spread(bits, &[F::FAST, F::NNAN, F::NINF, F::NSZ, F::ARCP, F::CONTRACT, F::AFN, F::REASSOC])
}

/// The union of the `meanings` whose bit is set.
#[inline]
fn spread(bits: u64, meanings: &[Flags]) -> Flags {
    let set = meanings.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 != 0);
    set.fold(Flags::empty(), |flags, (_, &meaning)| flags | meaning)
}
