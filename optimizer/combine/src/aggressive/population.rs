//! The parallel count of bits: sums of pairs, of nibbles and of bytes, which a product then gathers in the top byte.

use llc_ir::BinaryOp::{self, *};
use llc_ir::{Intrinsic, Operation, Value};
use llc_opt_analysis::Context;
use llc_opt_core::Function;

pub fn count(context: &mut Context, root: Value) -> Option<Value> {
    let ty = context.function.ty(root);
    let counted = matches!(ty.bits(), 16 | 32 | 64).then(|| counted_by(context.function, root))??;
    Some(context.function.before(context.module, root).call_intrinsic(Intrinsic::Ctpop, ty, &[counted]))
}

fn counted_by(function: &Function, root: Value) -> Option<Value> {
    let bits = function.ty(root).bits();
    let split = |value, op: BinaryOp| {
        (function.operation(value) == Operation::Binary(op))
            .then(|| [function.operand(value, 0), function.operand(value, 1)])
    };
    let with = |value, op, number: u64| {
        split(value, op).filter(|&[_, right]| function.as_integer(right) == Some(number)).map(|[left, _]| left)
    };
    let repeated = |byte: u64| (byte * 0x0101_0101_0101_0101) >> (64 - bits);
    // The one value of which a sum adds the low and the high halves.
    let halves = |sum, low: &dyn Fn(Value) -> Option<Value>, shift| {
        let [left, right] = split(sum, Add)?;
        [(left, right), (right, left)].into_iter().find_map(|(first, second)| {
            low(first).filter(|&it| low(second).and_then(|it| with(it, LShr, shift)) == Some(it))
        })
    };
    let bytes = with(with(with(root, LShr, (bits - 8).into())?, Mul, repeated(1))?, And, repeated(0x0f))?;
    let nibbles = halves(bytes, &Some, 4)?;
    let pairs = halves(nibbles, &|half| with(half, And, repeated(0x33)), 2)?;
    let [value, odd] = split(pairs, Sub)?;
    (with(with(odd, And, repeated(0x55))?, LShr, 1)? == value).then_some(value)
}
