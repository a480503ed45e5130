//! Inlines calls, callees first, so that each callee is judged as it is after its own simplification.
//!
//! The calls that a copy brings are considered too, since they may now have constant arguments. Each remembers the
//! functions that it came through, so that recursion is not unrolled.

mod attributes;
mod copy;
mod cost;
mod forecast;
mod judge;
pub mod personalities;
mod rules;
mod scopes;
mod unwinding;

use llc_ir::{AttributeKind, AttributeListId, GlobalId, Module, Statistic, Value};
use llc_opt_analysis::call_graph::{CallGraph, References};
use llc_opt_analysis::heat::Heat;
use llc_opt_analysis::{ComponentContext, ModuleContext};
use llc_opt_core::{Function, View, cleanup};
use rustc_hash::FxHashMap;

use self::copy::Copier;
use self::forecast::Forecast;
use self::judge::Judge;
use self::rules::Request;

static INLINED: Statistic = Statistic { pass: "inline", description: "calls inlined" };
static FORCED: Statistic = Statistic { pass: "always-inline", description: "calls inlined" };
static CAPPED: Statistic = Statistic { pass: "inline", description: "functions too large to inline more into" };

/// A caller grows past this many instructions only by calls that must be inlined.
const MAX_CALLER_SIZE: usize = 100_000;
/// What a caller that is that large may still gain.
const MIN_GROWTH: usize = 100;
/// How many copies deep a call may lie, which bounds the growth within a cycle.
const MAX_DEPTH: usize = 24;

/// A direct call to a definition.
#[derive(Clone, Copy)]
struct Site<'a> {
    caller: View<'a>,
    call: Value,
    callee: View<'a>,
}

pub fn run(context: &mut ComponentContext) {
    let (module, shared) = (context.shared.module, context.shared);
    let places: FxHashMap<GlobalId, usize> = context.members.iter().map(|it| it.function()).zip(0..).collect();
    let mut judge = Judge::new(context, &places);
    for index in 0..context.members.len() {
        let global = context.members[index].function();
        let attributes = context.attributes_of(global);
        let (earlier, rest) = context.members.split_at_mut(index);
        let (caller, later) = rest.split_first_mut().expect("it is a member");
        let find = |global| match places.get(&global) {
            Some(&place) if place < index => Some(&*earlier[place]),
            Some(&place) => later.get(place.checked_sub(index + 1)?).map(|it| &**it),
            None => shared.functions.get(global),
        };
        let max_size = context.options.limits.cap(MAX_CALLER_SIZE).max(caller.instruction_count() + MIN_GROWTH);
        let mut inliner = Inliner::new(module, attributes, Some(&mut judge), max_size);
        inliner.run(caller, &find);
        context.new_attributes.insert(global, inliner.attributes);
        context.statistics.add(&INLINED, inliner.history.len());
        context.statistics.add(&CAPPED, usize::from(caller.instruction_count() >= max_size));
    }
}

/// Inlines the calls that are marked `alwaysinline`, and no others.
pub fn run_forced(ModuleContext { program, statistics, .. }: &mut ModuleContext) {
    if !program.module.attributes.iter().any(|(_, list)| list.function.has(AttributeKind::AlwaysInline)) {
        return;
    }
    let (graph, mut references) = (CallGraph::of(program), References::of(program));
    let components = graph.components();
    let borrowers = personalities::lend(&mut program.module, &graph, &components);
    for global in components.concat() {
        let mut caller = program.functions.take(global).expect("it is a definition");
        let mut inliner = Inliner::new(&program.module, crate::header(&program.module, global).attributes, None, 0);
        inliner.run(&mut caller, &|global| program.functions.get(global));
        let (attributes, count) = (inliner.attributes, inliner.history.len());
        crate::header_mut(&mut program.module, global).attributes = attributes;
        statistics.add(&FORCED, count);
        if count > 0 {
            references.recount(&caller);
        }
        program.functions.insert(caller);
    }
    references.drop_orphans(program);
    personalities::take_back(program, &borrowers);
    program.retain_globals(|global| !references.is_dropped(global));
}

/// A call that waits for its turn.
#[derive(Clone, Copy)]
struct Candidate {
    call: Value,
    /// The copy that brought it.
    origin: Option<usize>,
    /// How often it runs for each call of the caller.
    frequency: f32,
}

/// The work on one caller.
struct Inliner<'a, 'j> {
    module: &'a Module,
    /// The caller's, as its callees have left them.
    attributes: AttributeListId,
    /// Without one, only what must be is inlined.
    judge: Option<&'a mut Judge<'j>>,
    max_size: usize,
    /// For each copy, its function and the copy that its call was in.
    history: Vec<(GlobalId, Option<usize>)>,
    /// The next one is last.
    pending: Vec<Candidate>,
    copier: Copier,
}

impl<'a, 'j> Inliner<'a, 'j> {
    fn new(module: &'a Module, attributes: AttributeListId, judge: Option<&'a mut Judge<'j>>, max_size: usize) -> Self {
        let copier =
            Copier::new(judge.is_some() || !module.attributes[attributes].function.has(AttributeKind::OptNone));
        Inliner { module, attributes, judge, max_size, history: Vec::new(), pending: Vec::new(), copier }
    }

    fn run<'f>(&mut self, caller: &mut Function, find: &dyn Fn(GlobalId) -> Option<&'f Function>) {
        let module = self.module;
        let is_wanted = |call| {
            let callee = caller.direct_callee(call).and_then(find).map(|callee| callee.view(module));
            callee.and_then(|callee| self.wants(Site { caller: caller.view(module), call, callee })).is_some()
        };
        if !caller.all_instructions().any(is_wanted) || !self.takes(caller) {
            return;
        }
        cleanup::erase_unreachable_blocks(caller);
        let calls: Vec<Value> =
            caller.all_instructions().filter(|&it| is_plain_call(caller.view(module), it)).collect();
        let heat = self.heat_of(caller.view(module));
        let candidate = |call| Candidate { call, origin: None, frequency: heat.of_block(caller.block(call)) };
        self.pending = calls.into_iter().rev().map(candidate).collect();

        while let Some(candidate) = self.pending.pop() {
            let callee = caller.direct_callee(candidate.call).filter(|&it| !self.has_come_through(candidate, it));
            let Some(callee) = callee.and_then(find).map(|callee| callee.view(module)) else { continue };
            let site = Site { caller: caller.view(module), call: candidate.call, callee };
            if let Some(forecast) = self.decide(site, candidate) {
                self.inline(caller, candidate, callee, &forecast);
            }
        }
        if self.copier.has_changed_edges() {
            cleanup::erase_unreachable_blocks(caller);
        }
    }

    fn wants(&self, site: Site) -> Option<Request> {
        rules::request(site).filter(|&request| request == Request::Forced || self.judge.is_some())
    }

    /// Other passes follow in a walk of the call graph, and they have been told that the caller is ordinary.
    fn takes(&self, function: &Function) -> bool {
        if self.judge.is_some() { function.is_ordinary(self.module) } else { !rules::has_funclets(function) }
    }

    fn heat_of(&self, function: View) -> Heat {
        if self.judge.is_some() { Heat::of(function) } else { Heat::UNIFORM }
    }

    fn path(&self, candidate: Candidate) -> impl Iterator<Item = GlobalId> {
        std::iter::successors(candidate.origin, |&copy| self.history[copy].1).map(|copy| self.history[copy].0)
    }

    fn has_come_through(&self, candidate: Candidate, callee: GlobalId) -> bool {
        self.path(candidate).enumerate().any(|(depth, function)| depth == MAX_DEPTH || function == callee)
    }

    fn decide(&self, site: Site, candidate: Candidate) -> Option<Forecast> {
        let forecast = match (self.wants(site)?, &self.judge) {
            (Request::Allowed, Some(judge)) if site.caller.instruction_count() < self.max_size => {
                judge.weigh(site, candidate.frequency, self.path(candidate))?
            }
            (Request::Allowed, _) => return None,
            (Request::Forced, _) => Forecast::of(site),
        };
        // In a walk, the caller's attributes change too late for the passes that follow.
        let is_fit = self.judge.is_none() || attributes::keeps_promises(site);
        (is_fit && self.takes(&site.callee) && rules::can_copy(site, &forecast)).then_some(forecast)
    }

    fn inline(&mut self, caller: &mut Function, candidate: Candidate, callee: View, forecast: &Forecast) {
        let module = self.module;
        self.attributes = attributes::merged(module, self.attributes, &callee.attributes().function);
        let calls = self.copier.inline(caller, candidate.call, callee, forecast);
        if let Some(judge) = &mut self.judge {
            judge.note_copy(callee.function(), calls.iter().filter_map(|&(_, copy)| caller.direct_callee(copy)));
        }
        let origin = Some(self.history.len());
        self.history.push((callee.function(), candidate.origin));

        let is_defined = |call| caller.direct_callee(call).is_none_or(|it| !module.globals[it].is_declaration());
        let mut heat = None;
        for (original, call) in calls.into_iter().rev().filter(|&(_, call)| is_defined(call)) {
            let share = heat.get_or_insert_with(|| self.heat_of(callee)).of_block(callee.block(original));
            self.pending.push(Candidate { call, origin, frequency: candidate.frequency * share });
        }
    }
}

/// Whether it is a `call` or an `invoke` of what may be a function of the module.
fn is_plain_call(view: View, instruction: Value) -> bool {
    view.operation(instruction).call_site().is_some()
        && view.called_intrinsic(instruction).is_none()
        && view.inline_asm_of(instruction).is_none()
}
