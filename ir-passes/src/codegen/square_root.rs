//! `partially-inline-libcalls`: takes a square root with the target's instruction.
//!
//! The library function also sets `errno` for a negative operand, so it is still called for one.

use llc_ir::{Body, Builder, Changed, FloatPredicate, Intrinsic, Module, Result, Statistic, Type, Value};

use crate::Context;
use crate::expand::{expand_each, rarely};
use crate::library::Library;

static INLINED: Statistic = Statistic { pass: "partially-inline-libcalls", description: "Square roots inlined" };

pub fn run(context: &mut Context) -> Result<Changed> {
    let Some(library) = Library::of(context.module, context.body, &["sqrt", "sqrtf", "sqrtl"]) else {
        return Ok(Changed::Nothing);
    };
    let target = context.target;
    let operand_of = |module: &Module, body: &Body, call: Value| {
        let (name, ty) = (library.called_by(module, body, call)?, body.ty(call));
        let &[operand] = body.arguments_of(call) else { return None };
        let has_own_type = match name {
            "sqrtf" => ty == Type::F32,
            "sqrt" => ty == Type::F64,
            _ => ty.bits() > 64,
        };
        (has_own_type && body.ty(operand) == ty && target.has_square_root(ty)).then_some(operand)
    };
    expand_each(context, &INLINED, operand_of, |builder, call, operand| {
        let ty = builder.body.ty(call);
        let root = |builder: &mut Builder| builder.call_intrinsic(Intrinsic::Sqrt, ty, &[operand]);
        if !builder.body.call_memory(builder.module, call).may_write() {
            return Ok(Some(root(builder)));
        }
        let call_library = |builder: &mut Builder| {
            let copy = builder.body.duplicate(call);
            builder.body.append(builder.block(), copy);
            copy
        };
        let zero = builder.body.zero(ty);
        let is_negative = builder.fcmp(FloatPredicate::Ult, operand, zero);
        Ok(Some(rarely(builder, is_negative, call_library, root)))
    })
}
