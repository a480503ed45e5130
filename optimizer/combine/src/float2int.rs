//! Computes in integers what is converted to floats, added, multiplied, and then converted back or compared, if every
//! step is exact.

use llc_ir::{
    BinaryOp, Body, Builder, CastOp, FloatPredicate, IntPredicate, Opcode, Operation, Statistic, Type, Value,
};
use llc_opt_analysis::fold::Float;
use llc_opt_analysis::{Context, range};
use llc_opt_core::{View, cleanup};

static CONVERTED: Statistic =
    Statistic { pass: "float2int", description: "Number of float computations made integers" };

const MAX_DEPTH: u32 = 8;

pub fn run(context: &mut Context) {
    let (module, function) = (context.module, &mut *context.function);
    if !function.contents().has(Opcode::SiToFp) && !function.contents().has(Opcode::UiToFp) {
        return;
    }
    let is_root = |&it: &Value| {
        let ends_floats = match function.operation(it) {
            Operation::FCmp(predicate) => integer_predicate(predicate).is_some(),
            operation => matches!(operation, Operation::Cast(CastOp::FpToSi | CastOp::FpToUi)),
        };
        ends_floats
            && !function.ty(it).is_vector()
            && function
                .operands(it)
                .iter()
                .all(|&operand| magnitude(function.view(module), operand, MAX_DEPTH).is_some())
    };
    let roots: Vec<Value> = function.all_instructions().filter(is_root).collect();
    for &root in &roots {
        let result = finish(&mut function.before(module, root), root);
        function.replace_uses(root, result);
        cleanup::erase_with_operands(module, function, root);
    }
    context.count(&CONVERTED, roots.len());
}

/// There are no NaNs, so it does not matter whether the predicate is ordered.
fn integer_predicate(predicate: FloatPredicate) -> Option<IntPredicate> {
    use IntPredicate::*;
    [Eq, Sgt, Sge, Slt, Sle, Ne].get((predicate as usize & FloatPredicate::Ord as usize).checked_sub(1)?).copied()
}

fn whole_number(body: &Body, value: Value) -> Option<i64> {
    Float::of_value(body, value)?.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i64)
}

/// A bound on the size of `value`, if it is an integer that both its type and an `i64` hold exactly.
fn magnitude(view: View, value: Value, depth: u32) -> Option<u128> {
    let operand = |index| magnitude(view, view.operand(value, index), depth.checked_sub(1)?);
    let bound = match view.operation(value) {
        Operation::Constant(_) => whole_number(&view, value)?.unsigned_abs().into(),
        Operation::Cast(CastOp::UiToFp) => range::of(view, view.operand(value, 0))?.unsigned_max().unsigned(),
        Operation::Cast(CastOp::SiToFp) => {
            let (least, most) = range::of(view, view.operand(value, 0))?.bounds(true);
            least.signed().unsigned_abs().max(most.signed().unsigned_abs())
        }
        _ if !view.has_one_use(value) => return None,
        Operation::FNeg => operand(0)?,
        Operation::Binary(BinaryOp::FAdd | BinaryOp::FSub) => operand(0)? + operand(1)?,
        Operation::Binary(BinaryOp::FMul) => operand(0)? * operand(1)?,
        _ => return None,
    };
    (bound <= 1 << Float::precision(view.ty(value))?.min(62)).then_some(bound)
}

fn finish(builder: &mut Builder, root: Value) -> Value {
    let first = convert(builder, builder.body.operand(root, 0));
    match builder.body.operation(root) {
        Operation::FCmp(predicate) => {
            let second = convert(builder, builder.body.operand(root, 1));
            builder.icmp(integer_predicate(predicate).expect("the root was checked"), first, second)
        }
        _ => builder.resize(CastOp::SExt, first, builder.body.ty(root)),
    }
}

fn convert(builder: &mut Builder, value: Value) -> Value {
    let operand = |builder: &mut Builder, index| convert(builder, builder.body.operand(value, index));
    match builder.body.operation(value) {
        Operation::Cast(op) => builder.resize(
            if op == CastOp::SiToFp { CastOp::SExt } else { CastOp::ZExt },
            builder.body.operand(value, 0),
            Type::I64,
        ),
        Operation::FNeg => {
            let (zero, inner) = (builder.body.zero(Type::I64), operand(builder, 0));
            builder.binary(BinaryOp::Sub, zero, inner)
        }
        Operation::Binary(op) => {
            let (left, right) = (operand(builder, 0), operand(builder, 1));
            builder.binary(
                [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul][op as usize - BinaryOp::FAdd as usize],
                left,
                right,
            )
        }
        _ => builder.body.signed(Type::I64, whole_number(builder.body, value).expect("the tree was checked")),
    }
}
