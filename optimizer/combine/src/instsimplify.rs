//! Replaces instructions by values that exist already, and makes no new ones.
//!
//! One sweep in reverse post-order meets operands first. Only phis that a back edge changes, and their users, come again.

use cranelift_entity::EntitySet;
use llc_ir::{Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::known_bits::Cache;
use llc_opt_analysis::simplify::Simplifier;
use llc_opt_core::cleanup;

static SIMPLIFIED: Statistic =
    Statistic { pass: "instsimplify", description: "Number of redundant instructions removed" };

pub fn run(context: &mut Context) {
    let (module, function) = (context.module, &mut *context.function);
    let cfg = function.cfg();
    let mut pending: Vec<Value> =
        cfg.reverse_post_order().iter().rev().flat_map(|&block| function.instructions_backwards(block)).collect();
    let (mut done, mut cache, mut count) = (EntitySet::with_capacity(function.value_count()), Cache::default(), 0);
    while let Some(instruction) = pending.pop() {
        done.insert(instruction);
        if function.is_removed(instruction) || cleanup::erase_if_dead(module, function, instruction) > 0 {
            continue;
        }
        if let Some(value) = (Simplifier { module, function, cache: Some(&cache) }).instruction(instruction) {
            pending.extend(function.users(instruction).filter(|&user| done.remove(user)));
            cache.forget(function, instruction);
            function.replace_uses(instruction, value);
            count += cleanup::erase_if_dead(module, function, instruction);
        }
    }
    context.count(&SIMPLIFIED, count);
}
