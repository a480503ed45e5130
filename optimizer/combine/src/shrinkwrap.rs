//! `libcalls-shrinkwrap`: a mathematical function whose result is unused is called only where it might set `errno`.

use llc_ir::{BinaryOp, Cursor, FloatPredicate, Operation, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::fold::Float;
use llc_opt_core::{Library, cleanup, edges, weights};

static WRAPPED: Statistic = Statistic { pass: "libcalls-shrinkwrap", description: "Number of calls made conditional" };

/// Arguments for which no error is possible. The bounds need not be tight.
fn safe_interval(library: Library) -> Option<[f64; 2]> {
    use Library::*;
    let below_one = 1.0 - f64::from(f32::EPSILON);
    Some(match library {
        Sqrt | Sqrtf => [0.0, f64::INFINITY],
        Log | Logf | Log2 | Log2f | Log10 | Log10f => [f32::MIN_POSITIVE.into(), f64::INFINITY],
        Log1p | Log1pf => [-below_one, f64::INFINITY],
        Asin | Asinf | Acos | Acosf => [-1.0, 1.0],
        Acosh | Acoshf => [1.0, f64::INFINITY],
        Atanh | Atanhf => [-below_one, below_one],
        Sin | Sinf | Cos | Cosf => [f32::MIN.into(), f32::MAX.into()],
        Exp | Exp2 | Expm1 | Sinh | Cosh => [-708.0, 708.0],
        Expf | Exp2f | Expm1f | Sinhf | Coshf => [-87.0, 87.0],
        _ => return None,
    })
}

pub fn run(context: &mut Context) {
    let view = context.view();
    if view.optimizes_for_size() || context.options.keeps_library_calls {
        return;
    }
    let is_unused_call =
        |&it: &Value| view.ty(it).is_float() && matches!(view.operation(it), Operation::Call(_)) && !view.is_used(it);
    // One that is alone in its block has been wrapped before.
    let is_bare = |&it: &Value| {
        view.previous(it).is_some() || view.next(it).is_some_and(|next| view.operation(next) != Operation::Jump)
    };
    let candidates = view.all_instructions().filter(is_unused_call).filter(is_bare);
    let calls: Vec<_> = candidates.filter_map(|it| Some((it, safe_interval(view.library_call(it)?)?))).collect();
    context.count(&WRAPPED, calls.len());
    // From the back, so that each split moves little.
    calls.into_iter().rev().for_each(|(call, interval)| wrap(context, call, interval));
}

fn wrap(context: &mut Context, call: Value, interval: [f64; 2]) {
    let (module, function) = (context.module, &mut *context.function);
    let (head, argument, ty) = (function.block(call), function.operand(call, 1), function.ty(call));
    cleanup::keep_slots_ahead(module, function, call);
    let rest = function.split_block(function.next(call).expect("a call is no terminator"));
    let rare = function.split_block(call);
    edges::append_jump(module, function, rare, rest);
    let [low, high] = interval
        .map(|bound| function.float(ty, Float::from_f64(ty, bound).expect("the type is float or double").bits()));
    let branch = {
        let mut builder = function.at(module, Cursor::End(head), function.location(call));
        let (is_low, is_high) =
            (builder.fcmp(FloatPredicate::Olt, argument, low), builder.fcmp(FloatPredicate::Ogt, argument, high));
        let is_outside = builder.binary(BinaryOp::Or, is_low, is_high);
        // The call may be given poison, and a branch may not.
        let is_outside = builder.freeze(is_outside);
        builder.branch(is_outside, rare, rest)
    };
    weights::set(function, branch, &[1, 2000]);
}
