//! Turns the stack slots that are only loaded and stored whole into SSA values.

use llc_ir::{Statistic, Value};
use llc_opt_analysis::{Context, promote};

static PROMOTED: Statistic = Statistic { pass: "mem2reg", description: "Number of allocas promoted" };

/// A slot whose address was kept in another becomes free in the next round.
const MAX_ROUNDS: usize = 8;

pub fn run(context: &mut Context) {
    for _ in 0..context.cap(MAX_ROUNDS) {
        let view = context.view();
        let is_promotable = |&it: &Value| view.is_static_alloca(it) && promote::promotable_type(view, it).is_some();
        let slots: Vec<Value> = view.instructions(view.entry()).filter(is_promotable).collect();
        if slots.is_empty() {
            return;
        }
        promote::promote(context.module, context.function, &slots);
        context.count(&PROMOTED, slots.len());
    }
}
