//! Erases instructions whose results are never read, and those that only they read.

use llc_ir::{Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_core::cleanup;

static ERASED: Statistic = Statistic { pass: "dce", description: "Number of insts removed" };

pub fn run(context: &mut Context) {
    let function = &mut *context.function;
    let unused: Vec<Value> = function.all_instructions().filter(|&it| !function.is_used(it)).collect();
    let erased = unused.into_iter().map(|it| cleanup::erase_if_dead(context.module, function, it)).sum();
    context.count(&ERASED, erased);
}
