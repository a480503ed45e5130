//! `aggressive-instcombine`: idioms that span many instructions, and are too rare to look for in every `instcombine`.

mod accesses;
mod population;

use llc_ir::{BinaryOp, CastOp, Operation, Statistic, Type, Value};
use llc_opt_analysis::Context;
use llc_opt_core::cleanup;

static LOADS: Statistic = Statistic { pass: "aggressive-instcombine", description: "Number of groups of loads merged" };
static STORES: Statistic =
    Statistic { pass: "aggressive-instcombine", description: "Number of groups of stores merged" };
static COUNTS: Statistic =
    Statistic { pass: "aggressive-instcombine", description: "Number of popcount idioms recognized" };

pub fn run(context: &mut Context) {
    let function = &*context.function;
    let is_candidate = |&it: &Value| match function.operation(it) {
        Operation::Binary(BinaryOp::Or | BinaryOp::LShr) => function.ty(it).is_integer() && function.ty(it) != Type::I1,
        Operation::Store(_) => matches!(function.operation(function.operand(it, 0)), Operation::Cast(CastOp::Trunc)),
        _ => false,
    };
    let candidates: Vec<Value> = function.all_instructions().filter(is_candidate).collect();
    // From the back, so that a whole tree is met before its parts.
    for candidate in candidates.into_iter().rev() {
        let (statistic, result) = match context.function.operation(candidate) {
            _ if context.function.is_removed(candidate) => continue,
            Operation::Binary(BinaryOp::Or) => (&LOADS, accesses::merge_loads(context, candidate)),
            Operation::Binary(_) => (&COUNTS, population::count(context, candidate)),
            _ => {
                let is_merged = accesses::merge_stores(context, candidate).is_some();
                context.count(&STORES, is_merged.into());
                continue;
            }
        };
        if let Some(result) = result {
            context.function.replace_uses(candidate, result);
            cleanup::erase_with_operands(context.module, context.function, candidate);
            context.count(statistic, 1);
        }
    }
}
