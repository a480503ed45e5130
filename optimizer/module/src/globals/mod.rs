//! `globalopt`: simplifies the local variables and functions whose uses are all known.

pub mod callees;
mod constructors;
pub mod merging;
mod splitting;
mod usage;
mod variables;

use llc_ir::AttributeKind::{InAlloca, Naked, Preallocated};
use llc_ir::{CallingConvention, Constant, Features, GlobalId, GlobalKind, Module, Statistic, Statistics, UnnamedAddr};
use llc_opt_analysis::ModuleContext;
use llc_opt_analysis::call_graph::is_interposable;
use llc_opt_core::Program;
use llc_opt_core::attributes::SetEdits;

use self::usage::Usage;
use crate::callers::{Call, Callers};
use crate::dead_globals;

static REMOVED: Statistic = Statistic { pass: "globalopt", description: "globals removed" };
static ALIASES: Statistic = Statistic { pass: "globalopt", description: "calls through aliases made direct" };
static FAST: Statistic = Statistic { pass: "globalopt", description: "functions given fastcc" };

pub fn run(ModuleContext { program, statistics, .. }: &mut ModuleContext) {
    statistics.add(&ALIASES, call_aliasees(program));
    constructors::evaluate(program, statistics);
    statistics.add(&REMOVED, dead_globals::remove_unreachable(program));
    // The parts of what has been split get a round of their own.
    let mut may_have_died = false;
    for may_split in [true, false] {
        let (mut usages, mut has_split) = (Usage::of_all(program), false);
        for (global, usage) in usages.iter_mut().filter_map(|(global, usage)| Some((global, usage.as_mut()?))) {
            // A write to another variable may have taken a read of this one with it.
            usage.accesses.retain(|access| !access.body(program).is_removed(access.instruction));
            let is_simplified = variables::simplify(program, global, usage, statistics);
            has_split |= !is_simplified && may_split && splitting::split(program, global, usage, statistics);
            may_have_died |= is_simplified || has_split;
        }
        if !has_split {
            break;
        }
    }
    relax_functions(program, statistics);
    if may_have_died {
        statistics.add(&REMOVED, dead_globals::remove_unreachable(program));
    }
}

/// The function that calls to `alias` are sure to reach, or an equivalent one.
fn aliased_function(module: &Module, alias: GlobalId) -> Option<GlobalId> {
    let GlobalKind::Alias { aliasee } = module.globals[alias].kind else { return None };
    let Constant::Global(target) = module.constants[aliasee] else { return None };
    let function = &module.globals[target];
    // The linker may drop a comdat, and a local name in it then leads nowhere.
    let is_stable = !(function.linkage.is_local() && function.comdat.is_some());
    let are_fixed = !is_interposable(module, alias) && !is_interposable(module, target);
    (function.as_function().is_some() && is_stable && are_fixed).then_some(target)
}

/// Returns how many calls it changed.
fn call_aliasees(Program { module, functions }: &mut Program) -> usize {
    if !module.globals.keys().any(|global| aliased_function(module, global).is_some()) {
        return 0;
    }
    let mut count = 0;
    for function in functions.iter_mut() {
        let aliased = |call| Some((call, aliased_function(module, function.direct_callee(call)?)?));
        for (call, target) in function.all_instructions().filter_map(aliased).collect::<Vec<_>>() {
            let target = function.global(module, target);
            function.set_operand(call, 0, target);
            count += 1;
        }
    }
    count
}

/// A function that is only called has an address that does not matter, and may use any convention.
fn relax_functions(program: &mut Program, statistics: &mut Statistics) {
    let callers = Callers::of(program);
    for global in program.functions.ids() {
        let Some(calls) = callers.all_of(global) else { continue };
        program.module.globals[global].unnamed_addr = UnnamedAddr::Global;
        if may_be_fast(program, global, calls) {
            crate::header_mut(&mut program.module, global).convention = CallingConvention::FAST;
            for call in calls {
                let caller = program.functions.get_mut(call.caller).expect("it is a definition");
                caller.call_site_mut(call.instruction).convention = CallingConvention::FAST;
            }
            statistics.add(&FAST, 1);
        }
    }
}

fn may_be_fast(Program { module, functions }: &Program, global: GlobalId, calls: &[Call]) -> bool {
    let view = |function| functions.get(function).expect("it is a definition").view(module);
    let list = module.attributes_of(global);
    crate::header(module, global).convention == CallingConvention::C
        && !module.signature(global).is_variadic
        && !list.function.has(Naked)
        && !list.parameters.iter().any(|set| set.has_any(&[InAlloca, Preallocated]))
        && !view(global).contents().has_feature(Features::MUST_TAIL)
        && !calls.iter().any(|call| view(call.caller).is_must_tail_call(call.instruction))
}
