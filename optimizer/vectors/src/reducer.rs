//! The operations whose operands may be combined in any order, and so across the lanes of a vector.

use llc_ir::{BinaryOp, Builder, Flags, Intrinsic, Type, Value};
use llc_opt_core::{Int, View};

use crate::lanewise::Lanewise;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reducer {
    pub operation: Lanewise,
    across: Intrinsic,
}

impl Reducer {
    /// If `operation` is associative and commutative under `flags`.
    pub fn new(operation: Lanewise, flags: Flags) -> Option<Reducer> {
        use {BinaryOp::*, Intrinsic::*, Lanewise::*};
        let (reorders, is_ordered) = (flags.contains(Flags::REASSOC), flags.contains(Flags::NNAN | Flags::NSZ));
        let across = match operation {
            Binary(Add) => VectorReduceAdd,
            Binary(Mul) => VectorReduceMul,
            Binary(And) => VectorReduceAnd,
            Binary(Or) => VectorReduceOr,
            Binary(Xor) => VectorReduceXor,
            Binary(FAdd) if reorders => VectorReduceFAdd,
            Binary(FMul) if reorders => VectorReduceFMul,
            Call(SMax) => VectorReduceSMax,
            Call(SMin) => VectorReduceSMin,
            Call(UMax) => VectorReduceUMax,
            Call(UMin) => VectorReduceUMin,
            Call(MaxNum) if is_ordered => VectorReduceFMax,
            Call(MinNum) if is_ordered => VectorReduceFMin,
            Call(Maximum) => VectorReduceFMaximum,
            Call(Minimum) => VectorReduceFMinimum,
            _ => return None,
        };
        Some(Reducer { operation, across })
    }

    pub fn of(view: View, value: Value) -> Option<Reducer> {
        Reducer::new(Lanewise::of(view, value)?, view.flags(value))
    }

    /// What changes nothing. `None` where an operand may as well be taken twice.
    pub fn identity(self, builder: &mut Builder, ty: Type) -> Option<Value> {
        let (one, minus_zero) = if ty.element() == Type::F32 {
            (1f32.to_bits().into(), (-0f32).to_bits().into())
        } else {
            (1f64.to_bits().into(), (-0f64).to_bits().into())
        };
        Some(match self.operation {
            Lanewise::Binary(BinaryOp::Add | BinaryOp::Xor) => builder.body.zero(ty),
            Lanewise::Binary(BinaryOp::Mul) => Int::one(ty.element_bits()).to_value(builder.body, ty),
            Lanewise::Binary(BinaryOp::FAdd) => builder.body.float(ty, minus_zero),
            Lanewise::Binary(BinaryOp::FMul) => builder.body.float(ty, one),
            _ => return None,
        })
    }

    /// Of `flags`, only those of fast maths survive a change of order.
    pub fn combine(self, builder: &mut Builder, left: Value, right: Value, flags: Flags) -> Value {
        let lane = builder.body.ty(left).element();
        self.operation.build(builder, lane, &[left, right], flags & Flags::FAST)
    }

    pub fn across_lanes(self, builder: &mut Builder, vector: Value, flags: Flags) -> Value {
        let lane = builder.body.ty(vector).element();
        let start = self.identity(builder, lane).filter(|_| lane.is_float());
        let result = match start {
            Some(start) => builder.call_intrinsic(self.across, lane, &[start, vector]),
            None => builder.call_intrinsic(self.across, lane, &[vector]),
        };
        builder.body.set_flags(result, flags & Flags::FAST);
        result
    }
}
