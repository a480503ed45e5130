//! The range of a result, from those of the operands. A pointer counts as a number of which only 0 is told apart.

use llc_ir::{BinaryOp, CastOp, Flags, Intrinsic, Operation, Type, Value};
use llc_opt_analysis::range::{self, Range};
use llc_opt_analysis::simplify;
use llc_opt_core::{Function, Int, View};
use smallvec::SmallVec;

const POINTER_BITS: u32 = 64;

/// `None` for a type that has no ranges.
#[inline]
pub fn width(ty: Type) -> Option<u32> {
    match ty {
        Type::PTR => Some(POINTER_BITS),
        _ => ty.is_integer().then(|| ty.bits()).filter(|&bits| bits <= Int::MAX_BITS),
    }
}

/// A scalar integer constant, or the null pointer.
#[inline]
pub fn number(function: &Function, value: Value) -> Option<Int> {
    match function.ty(value) {
        Type::PTR => function.is_zero(value).then_some(Int::zero(POINTER_BITS)),
        ty => function.as_int(value).filter(|_| !ty.is_vector()),
    }
}

/// The constant that a value of type `ty` must be, if there is only one.
pub fn constant(function: &mut Function, ty: Type, range: Range) -> Option<Value> {
    let number = range.as_single()?;
    if ty.is_pointer() { number.is_zero().then(|| function.zero(ty)) } else { Some(function.int(ty, number)) }
}

pub fn not_null() -> Range {
    Range::single(Int::zero(POINTER_BITS)).inverse()
}

pub fn truth(answer: Option<bool>) -> Range {
    answer.map_or(Range::full(1), |holds| Range::single(Int::new(1, holds.into())))
}

/// What is promised of a value of `bits` bits, whatever its operands.
pub fn promised(view: View, value: Value, bits: u32) -> Range {
    match view.ty(value).is_pointer() {
        true if simplify::is_non_null(view, value) => not_null(),
        true => Range::full(bits),
        false => range::declared(view, value).unwrap_or(Range::full(bits)),
    }
}

/// The operation and signedness of `llvm.sadd.with.overflow` and its like.
pub fn checked_operation(intrinsic: Intrinsic) -> Option<(BinaryOp, bool)> {
    use Intrinsic::*;
    let op = match intrinsic {
        SAddWithOverflow | UAddWithOverflow => BinaryOp::Add,
        SSubWithOverflow | USubWithOverflow => BinaryOp::Sub,
        SMulWithOverflow | UMulWithOverflow => BinaryOp::Mul,
        _ => return None,
    };
    Some((op, matches!(intrinsic, SAddWithOverflow | SSubWithOverflow | SMulWithOverflow)))
}

/// One of the two fields that such a call gives.
pub fn checked_field((op, is_signed): (BinaryOp, bool), field: u32, left: Range, right: Range) -> Range {
    match field {
        0 => left.binary(op, Flags::empty(), right),
        _ => truth(left.never_overflows(op, is_signed, right).then_some(false)),
    }
}

/// For an instruction of `bits` bits. `None` if the ranges of its operands say nothing. `range_of` is asked only about
/// values that have a [`width`].
pub fn result(view: View, value: Value, bits: u32, mut range_of: impl FnMut(Value) -> Range) -> Option<Range> {
    let mut of = |operand: Value| width(view.ty(operand)).map(|_| range_of(operand));
    let (operands, flags) = (view.operands(value), view.flags(value));
    Some(match view.operation(value) {
        Operation::Binary(op) => of(operands[0])?.binary(op, flags, of(operands[1])?),
        Operation::Cast(op @ (CastOp::ZExt | CastOp::SExt | CastOp::Trunc)) => {
            let mut source = of(operands[0])?;
            if flags.contains(Flags::NNEG) {
                source = source.intersect(Range::inclusive(Int::zero(source.bits()), Int::signed_max(source.bits())));
            }
            source.cast(op, bits)
        }
        Operation::ICmp(predicate) => truth(of(operands[0])?.compare(predicate, of(operands[1])?)),
        Operation::Select => match of(operands[0])?.as_single() {
            Some(condition) => of(operands[1 + usize::from(condition.is_zero())])?,
            None => of(operands[1])?.union(of(operands[2])?),
        },
        Operation::GetElementPtr { .. } => {
            let avoids_null =
                flags.contains(Flags::NUW) || flags.contains(Flags::INBOUNDS) && !view.is_null_valid(Type::PTR);
            (avoids_null && !of(operands[0])?.contains(Int::zero(bits))).then(not_null)?
        }
        Operation::ExtractValue(path) => {
            let checked = checked_operation(view.called_intrinsic(operands[0])?)?;
            let arguments = view.arguments_of(operands[0]);
            checked_field(checked, view.indices(path)[0], of(arguments[0])?, of(arguments[1])?)
        }
        Operation::Call(_) => {
            let intrinsic =
                view.called_intrinsic(value).filter(|it| (Intrinsic::Abs..=Intrinsic::USubSat).contains(it))?;
            let arguments: Option<SmallVec<[Range; 3]>> = view.arguments_of(value).iter().map(|&it| of(it)).collect();
            Range::intrinsic(intrinsic, bits, &arguments?)
        }
        _ => return None,
    })
}
