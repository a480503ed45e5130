//! The passes that put loops into the [form](loop_form) that the others need.

use llc_ir::Statistic;
use llc_opt_analysis::{Context, loop_form};

static BLOCKS: Statistic =
    Statistic { pass: "loop-simplify", description: "Number of preheaders, latches and exit blocks added" };
static PHIS: Statistic = Statistic { pass: "lcssa", description: "Number of phis added to close loops" };

pub fn simplify(context: &mut Context) {
    let added = loop_form::simplify(context.module, context.function);
    context.count(&BLOCKS, added);
}

pub fn close(context: &mut Context) {
    let added = loop_form::close(context.function);
    context.count(&PHIS, added);
}
