//! Infers the attributes of functions from their code, callees first.
//!
//! Within a component, calls between members are supposed to have each property, which holds if nothing else breaks it.
//! Only an [exact](is_exact) definition tells anything of the function that will run.

mod behaviour;
mod memory;
mod parameters;
mod results;

use llc_ir::AttributeKind::{self, Memory, Naked, NoRecurse, NoReturn, NoUnwind, OptNone, Writable};
use llc_ir::{Attribute, AttributeList, AttributeSet, GlobalId, MemoryEffects, Operation, Statistic, Value};
use llc_opt_analysis::call_graph::{CallGraph, is_exact};
use llc_opt_analysis::{ComponentContext, ModuleContext};
use llc_opt_core::attributes::{self, Region, SetEdits};
use llc_opt_core::{Function, View, cleanup, edges};
use rustc_hash::FxHashMap;

use crate::callers::Callers;

static REFINED: Statistic = Statistic { pass: "function-attrs", description: "functions given attributes" };
static NOT_RECURSIVE: Statistic = Statistic { pass: "rpo-function-attrs", description: "functions marked norecurse" };
static INVOKES: Statistic = Statistic { pass: "prune-eh", description: "invokes turned into calls" };
static DEAD_ENDS: Statistic = Statistic { pass: "prune-eh", description: "blocks cut short after a call" };

/// The members of a component whose attributes may be inferred.
struct Group<'a> {
    views: Vec<View<'a>>,
    places: FxHashMap<GlobalId, usize>,
}

impl<'a> Group<'a> {
    fn of(context: &'a ComponentContext) -> Group<'a> {
        let module = context.shared.module;
        let tells = |view: &View| {
            is_exact(module, view.function())
                && !view.attributes().function.has_any(&[OptNone, Naked])
                && view.is_ordinary(module)
        };
        let views: Vec<View> = context.members.iter().map(|member| member.view(module)).filter(tells).collect();
        Group { places: views.iter().map(|view| view.function()).zip(0..).collect(), views }
    }

    /// The place of the member that `instruction` calls.
    fn callee(&self, view: View, instruction: Value) -> Option<usize> {
        let (callee, site) = (view.direct_callee(instruction)?, view.call_site(instruction));
        let fits = view.module.globals[callee].value_type == site.function_type && site.bundles.is_empty();
        self.places.get(&callee).copied().filter(|_| fits)
    }

    /// Whether `test` holds for every instruction but the calls of members.
    fn all(&self, mut test: impl FnMut(View, Value) -> bool) -> bool {
        self.views
            .iter()
            .all(|&view| view.all_instructions().all(|it| test(view, it) || self.callee(view, it).is_some()))
    }

    fn lists(&self, context: &ComponentContext) -> Vec<AttributeList> {
        self.views.iter().map(|view| view.module.attributes[context.attributes_of(view.function())].clone()).collect()
    }
}

fn add_flag(set: &mut AttributeSet, kind: AttributeKind) {
    if !set.has(kind) {
        *set = set.with([Attribute::flag(kind)]);
    }
}

pub fn run(context: &mut ComponentContext) {
    let count = refine(context, |group, lists| {
        let effects = memory::effects(group);
        lists.iter_mut().for_each(|list| restrict_memory(list, effects));
        behaviour::infer(group, lists);
        parameters::infer(group, lists);
        results::infer(group, lists);
    });
    context.statistics.add(&REFINED, count);
}

/// Returns how many members `infer` changed the attributes of.
fn refine(context: &mut ComponentContext, infer: impl FnOnce(&Group, &mut [AttributeList])) -> usize {
    let (module, group) = (context.shared.module, Group::of(context));
    let mut lists = group.lists(context);
    infer(&group, &mut lists);
    let interned = group.views.iter().zip(lists).map(|(view, list)| (view.function(), module.attributes.intern(list)));
    let changed: Vec<_> = interned.filter(|&(member, id)| id != context.attributes_of(member)).collect();
    context.new_attributes.extend(changed.iter().copied());
    changed.len()
}

fn restrict_memory(list: &mut AttributeList, effects: MemoryEffects) {
    let effects = MemoryEffects(effects.0 & list.function.memory().0);
    if effects != list.function.memory() {
        list.function = list.function.with([Attribute::integer(Memory, effects.0)]);
    }
    if !Region::Arguments.of(effects).writes() {
        list.parameters.iter_mut().for_each(|set| *set = set.without(&[Writable]));
    }
}

/// `prune-eh`: finds the functions that cannot throw or return, and removes the code that waits for them to.
pub fn prune_exceptions(context: &mut ComponentContext) {
    refine(context, |group, lists| {
        behaviour::infer_no_unwind(group, lists);
        behaviour::infer_no_return(group, lists);
    });
    let (module, pending) = (context.shared.module, &*context.new_attributes);
    let call_is = |function: &Function, call, kind| {
        let inferred = function.direct_callee(call).and_then(|callee| pending.get(&callee));
        function.view(module).call_is(call, kind)
            || inferred.is_some_and(|&list| module.attributes[list].function.has(kind))
    };
    for function in context.members.iter_mut() {
        if function.view(module).attributes().function.has(OptNone) || !function.is_ordinary(module) {
            continue;
        }
        for call in
            function.all_instructions().filter(|&it| function.operation(it).call_site().is_some()).collect::<Vec<_>>()
        {
            if matches!(function.operation(call), Operation::Invoke(_))
                && !function.is_removed(call)
                && call_is(function, call, NoUnwind)
            {
                edges::invoke_to_call(module, function, call);
                context.statistics.add(&INVOKES, 1);
            }
            let next = function.next(call).filter(|&next| function.operation(next) != Operation::Unreachable);
            if let Some(next) =
                next.filter(|_| call_is(function, call, NoReturn) && !function.view(module).is_must_tail_call(call))
            {
                edges::make_unreachable(module, function, next);
                context.statistics.add(&DEAD_ENDS, 1);
            }
        }
        cleanup::erase_unreachable_blocks(function);
    }
}

/// `rpo-function-attrs`: a local function that only functions without recursion call has none either.
pub fn run_top_down(ModuleContext { program, statistics, .. }: &mut ModuleContext) {
    let callers = Callers::of(program);
    for component in CallGraph::of(program).components().into_iter().rev() {
        let (module, &[function]) = (&mut program.module, &component[..]) else { continue };
        let is_marked = |function| module.attributes_of(function).function.has(NoRecurse);
        if !is_marked(function)
            && callers.all_of(function).is_some_and(|calls| calls.iter().all(|it| is_marked(it.caller)))
        {
            let old = crate::header(module, function).attributes;
            let new = attributes::edited(module, old, |list| add_flag(&mut list.function, NoRecurse));
            crate::header_mut(module, function).attributes = new;
            statistics.add(&NOT_RECURSIVE, 1);
        }
    }
}
