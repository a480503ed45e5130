//! `tlshoist`: computes the address of a thread-local variable once, and outside all loops.
//!
//! In a shared library each computation is a call. Hoisting may run one on a path that needed none, so it is done only
//! under `-tls-load-hoist` or the attribute of that name. A variable that is named without `llvm.threadlocal.address` is
//! already reached once, from the entry.

use std::collections::BTreeMap;

use llc_ir::{Changed, GlobalId, Intrinsic, Linkage, LocationId, Replacements, Result, Statistic, Value};

use crate::Context;
use crate::expand::called_intrinsic;
use crate::placement::{before_all, loop_depth, reachable_instructions};

static HOISTED: Statistic = Statistic { pass: "tlshoist", description: "Addresses shared or taken out of loops" };
static SKIPPED: Statistic = Statistic { pass: "tlshoist", description: "Variables left alone for their number" };

/// No more are hoisted in one function.
const MOST_VARIABLES: usize = 256;

pub fn run(context: &mut Context) -> Result<Changed> {
    let (module, body, analyses) = (context.module, &mut *context.body, &*context.analyses);
    let has_attribute = || module.attributes_of(body.function()).function.string("tls-load-hoist").is_some();
    let has_addresses = body.contents().has_intrinsic(Intrinsic::ThreadLocalAddress);
    if !has_addresses || !(context.options.hoists_thread_locals || has_attribute()) {
        return Ok(Changed::Nothing);
    }
    let mut calls: BTreeMap<GlobalId, Vec<Value>> = BTreeMap::new();
    for call in reachable_instructions(body, analyses) {
        if called_intrinsic(module, body, call) == Some(Intrinsic::ThreadLocalAddress)
            && let Some(variable) = body.as_global(body.arguments_of(call)[0])
            // The program may have tested that a weak variable exists.
            && module.globals[variable].linkage != Linkage::ExternWeak
        {
            calls.entry(variable).or_default().push(call);
        }
    }
    calls.retain(|_, calls| calls.len() > 1 || loop_depth(body, analyses, calls[0]) > 0);
    let (mut replacements, most) = (Replacements::new(), context.limits.cap(MOST_VARIABLES));
    for calls in calls.values().take(most) {
        let (anchor, shared) = (before_all(body, analyses, calls, 0), body.duplicate(calls[0]));
        body.insert_before(anchor, shared);
        body.set_location(shared, if calls.contains(&anchor) { body.location(anchor) } else { LocationId::NONE });
        for &call in calls {
            replacements.replace(call, shared);
            body.remove(call);
        }
        context.statistics.add(&HOISTED, calls.len());
    }
    context.statistics.add(&SKIPPED, calls.len().saturating_sub(most));
    Ok(Changed::instructions_if(replacements.apply(body)))
}
