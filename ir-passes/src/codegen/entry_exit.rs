//! `ee-instrument` and `post-inline-ee-instrument`: call the hooks that `-finstrument-functions` and `-pg` ask for.
//!
//! They differ in the attributes that they read. An optimizer runs the first before it inlines, and drops those
//! attributes; here it serves IR that has not been through one.

use llc_ir::{AttributeKind, Builder, Changed, Error, Intrinsic, Result, Statistic, Type};

use crate::{Context, boundaries};

static EARLY: Statistic = Statistic { pass: "ee-instrument", description: "Functions instrumented" };
static LATE: Statistic = Statistic { pass: "post-inline-ee-instrument", description: "Functions instrumented" };

/// The hooks that take the function and its return address.
const TRACERS: [&str; 2] = ["__cyg_profile_func_enter", "__cyg_profile_func_exit"];
/// The hooks that take the return address, or find it by themselves and take nothing.
const COUNTERS: [&str; 5] = ["mcount", "_mcount", "__mcount", ".mcount", "__cyg_profile_func_enter_bare"];

pub fn before_inlining(context: &mut Context) -> Result<Changed> {
    instrument(context, &EARLY, ["instrument-function-entry", "instrument-function-exit"])
}

pub fn after_inlining(context: &mut Context) -> Result<Changed> {
    instrument(context, &LATE, ["instrument-function-entry-inlined", "instrument-function-exit-inlined"])
}

fn instrument(context: &mut Context, statistic: &'static Statistic, keys: [&str; 2]) -> Result<Changed> {
    let (module, body) = (context.module, &mut *context.body);
    let attributes = &module.attributes_of(body.function()).function;
    let [entry, exit] = keys.map(|key| attributes.string(key).filter(|name| !name.is_empty()));
    if entry.or(exit).is_none() || attributes.has(AttributeKind::Naked) {
        return Ok(Changed::Nothing);
    }
    if let Some(hook) = entry {
        let first = body.first_non_phi(body.entry());
        call_hook(Builder::before(module, body, first), hook)?;
    }
    if let Some(hook) = exit {
        for exit in boundaries::exits(body) {
            call_hook(Builder::before(module, body, exit), hook)?;
        }
    }
    context.statistics.add(statistic, 1);
    Ok(Changed::Instructions)
}

fn call_hook(mut builder: Builder, name: &str) -> Result<()> {
    let name = name.trim_start_matches('\x01');
    let hook = TRACERS.into_iter().chain(COUNTERS).find(|&hook| hook == name);
    let hook = hook.ok_or_else(|| Error::unsupported(format_args!("the instrumentation function '{name}'")))?;
    let depth = builder.body.zero(Type::I32);
    let mut arguments = vec![builder.call_intrinsic(Intrinsic::ReturnAddress, Type::PTR, &[depth])];
    if TRACERS.contains(&hook) {
        arguments.insert(0, builder.body.global(builder.module, builder.body.function()));
    }
    builder.call_external(hook, Type::VOID, &arguments);
    Ok(())
}
