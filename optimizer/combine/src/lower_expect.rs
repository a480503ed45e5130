//! Turns `llvm.expect` into weights on the branches, switches and selects that its result decides.

use llc_ir::{BinaryOp, CastOp, Flags, Intrinsic, Operation, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::fold::Float;
use llc_opt_analysis::rules::Kind;
use llc_opt_core::{Function, Int, weights};

static LOWERED: Statistic =
    Statistic { pass: "lower-expect", description: "Number of 'expect' intrinsic instructions handled" };

/// The weight of the expected edge, against 1 for each other.
const LIKELY: u64 = 2000;
/// How many instructions may lie between the call and what it decides.
const MAX_DEPTH: u32 = 4;

pub fn run(context: &mut Context) {
    let (view, kinds) = (context.view(), [Intrinsic::Expect, Intrinsic::ExpectWithProbability]);
    if !kinds.iter().any(|&kind| view.contents().has_intrinsic(kind)) {
        return;
    }
    let is_hint = |&it: &Value| {
        matches!(view.operation(it), Operation::Call(_))
            && view.called_intrinsic(it).is_some_and(|it| kinds.contains(&it))
    };
    let calls: Vec<Value> = view.all_instructions().filter(is_hint).collect();
    context.count(&LOWERED, calls.len());
    let function = &mut *context.function;
    for call in calls {
        let arguments = function.arguments_of(call);
        let (value, probability) =
            (arguments[0], arguments.get(2).and_then(|&it| Float::of_value(function, it)?.as_f64()));
        if let Some(expected) = function.as_int(arguments[1]).filter(|_| function.ty(value).is_integer()) {
            weigh_users(function, call, expected, probability, MAX_DEPTH);
        }
        function.replace(call, value);
    }
}

fn weigh_users(function: &mut Function, value: Value, expected: Int, probability: Option<f64>, depth: u32) {
    let users: Vec<Value> = function.uses(value).filter(|it| it.index == 0).map(|it| it.user).collect();
    for user in users {
        let kind = match function.operation(user) {
            Operation::Branch | Operation::Select => {
                weigh(function, user, 2, expected.is_zero().into(), probability);
                continue;
            }
            Operation::Switch => {
                let case = function.cases(user).position(|(case, _)| function.as_int(case) == Some(expected));
                weigh(function, user, function.operands(user).len(), case.map_or(0, |case| case + 1), probability);
                continue;
            }
            Operation::ICmp(predicate) => Kind::Compare(predicate),
            Operation::Cast(op @ (CastOp::ZExt | CastOp::SExt | CastOp::Trunc)) => Kind::Cast(op),
            Operation::Binary(BinaryOp::Xor) => Kind::Binary(BinaryOp::Xor),
            _ => continue,
        };
        let other = function.operands(user).get(1).map_or(Some(expected), |&it| function.as_int(it));
        let bits = Some(function.ty(user).bits()).filter(|&bits| bits <= Int::MAX_BITS && depth > 0);
        if let Some(result) =
            other.zip(bits).and_then(|(other, bits)| kind.apply(Flags::empty(), bits, &[expected, other]))
        {
            weigh_users(function, user, result, probability, depth - 1);
        }
    }
}

fn weigh(function: &mut Function, instruction: Value, count: usize, expected: usize, probability: Option<f64>) {
    let scaled = |share: f64| (share * f64::from(i32::MAX - 1)) as u64 + 1;
    let (likely, unlikely) =
        probability.map_or((LIKELY, 1), |it| (scaled(it), scaled((1.0 - it) / (count.max(2) - 1) as f64)));
    let all: Vec<u64> = (0..count).map(|edge| if edge == expected { likely } else { unlikely }).collect();
    weights::set(function, instruction, &all);
}
