//! Shows what the analyses of memory find, for tests and for the curious.

use std::fmt::Write;

use llc_ir::{Value, print};
use llc_opt_analysis::alias::{Alias, AliasAnalysis, Location};
use llc_opt_analysis::globals::GlobalFacts;
use llc_opt_analysis::memory_ssa::{Definition, MemorySsa, State};
use llc_opt_core::{Effect, View};

const MAX_VISITS: usize = 1000;

fn title(view: View, what: &str) -> String {
    format!("{what} for function: {}\n", view.module.globals[view.function.function()].display_name())
}

fn text(view: View, value: Value) -> String {
    print::instruction(view.module, &view, value)
}

/// How each access relates to each earlier one, and what each call may do to it.
pub fn aliases(view: View, globals: &GlobalFacts) -> String {
    let (mut out, mut aliases) = (title(view, "Aliases"), AliasAnalysis::with(globals));
    let described = |instruction| (instruction, text(view, instruction), Location::of(view, instruction));
    let touching: Vec<_> =
        view.all_instructions().filter(|&it| view.effect(it) != Effect::NONE).map(described).collect();
    for (index, (first, first_text, first_location)) in touching.iter().enumerate() {
        for (second, second_text, second_location) in &touching[index + 1..] {
            let answer = match (first_location, second_location) {
                (Some(first), Some(second)) => alias_name(aliases.alias(view, first, second)),
                (Some(_), None) => effect_name(aliases.interference(view, *second, *first)).into(),
                _ => effect_name(aliases.interference(view, *first, *second)).into(),
            };
            _ = writeln!(out, "  {answer}: {first_text} <-> {second_text}");
        }
    }
    out
}

fn alias_name(alias: Alias) -> String {
    match alias {
        Alias::No => "NoAlias".into(),
        Alias::May => "MayAlias".into(),
        Alias::Partial(offset) => format!("PartialAlias (off {offset})"),
        Alias::Must => "MustAlias".into(),
    }
}

fn effect_name(effect: Effect) -> &'static str {
    ["NoModRef", "Ref", "Mod", "ModRef"][usize::from(effect.reads()) + 2 * usize::from(effect.writes())]
}

/// The states of memory, and for each load the one that it depends on.
pub fn memory_ssa(view: View, globals: &GlobalFacts) -> String {
    let (mut out, mut aliases) = (title(view, "MemorySSA"), AliasAnalysis::with(globals));
    let mut memory = MemorySsa::of(view, MAX_VISITS);
    let name = |state: State| if state == State::ENTRY { "liveOnEntry".into() } else { state.as_u32().to_string() };
    let mut states = memory.states().skip(1).peekable();
    for &block in view.cfg().reverse_post_order() {
        if let Some(phi) = states.next_if(|&state| memory.definition(state) == Definition::Phi(block)) {
            let cfg = view.cfg();
            let incoming = cfg.predecessors(block).iter().filter_map(|&source| memory.state_at_end(source));
            _ = writeln!(out, "  {} = MemoryPhi({})", name(phi), incoming.map(name).collect::<Vec<_>>().join(", "));
        }
        for instruction in view.instructions(block) {
            let Some(before) = memory.state_before(instruction) else { continue };
            let write = Definition::Write { instruction, previous: before };
            let role = match states.next_if(|&state| memory.definition(state) == write) {
                Some(state) => format!("{} = MemoryDef({})", name(state), name(before)),
                None => {
                    let clobber = Location::of(view, instruction)
                        .and_then(|it| memory.clobber(view, &mut aliases, instruction, &it));
                    format!("MemoryUse({})", name(clobber.unwrap_or(before)))
                }
            };
            _ = writeln!(out, "  {role}: {}", text(view, instruction));
        }
    }
    out
}
