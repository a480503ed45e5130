//! Unrolls loops: fully if their count is small, and otherwise by a factor if their body is. It also peels off the
//! first iterations where that makes the others simpler.

mod copying;
mod peeling;
mod simulation;

use llc_ir::graph::Loops;
use llc_ir::{Block, Operation, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::evolution::{Evolution, Expander};
use llc_opt_analysis::loop_form::{self, Shape, hints};
use llc_opt_core::View;
use smallvec::SmallVec;

use crate::deletion;
use crate::rounds::{self, Transformation};
use crate::size::Size;

static FULL: Statistic = Statistic { pass: "loop-unroll", description: "Number of loops completely unrolled" };
static PARTIAL: Statistic = Statistic { pass: "loop-unroll", description: "Number of loops unrolled by a factor" };
static RUN_TIME: Statistic =
    Statistic { pass: "loop-unroll", description: "Number of loops unrolled with run-time trip counts" };
static PEELED: Statistic = Statistic { pass: "loop-unroll", description: "Number of loops peeled" };

/// The size that a loop may grow to if it goes, at -O2 and -O3; if it stays; and if its source asks.
const FULL_SIZES: [u32; 2] = [150, 300];
const PARTIAL_SIZE: u32 = 28;
const REQUESTED_SIZE: u32 = 16 * 1024;

/// The compare and the branch, which are not repeated.
const BACK_EDGE_SIZE: u32 = 2;

const RUN_TIME_FACTOR: u32 = 8;

/// A loop whose count is not known is only unrolled fully if it has at most so many iterations.
const MAX_BOUND: u64 = 8;

/// Each conditional exit whose count is a constant, with that count.
type KnownExits = SmallVec<[(Block, u64); 2]>;

enum Plan {
    Full {
        trips: u32,
        exits: KnownExits,
        has_inner_loops: bool,
    },
    Partial {
        factor: u32,
        exits: KnownExits,
    },
    /// With the number of times that the back edge is taken.
    RunTime {
        factor: u32,
        count: Value,
    },
    /// With the comparisons that the remaining iterations agree on.
    Peel {
        count: u32,
        decided: SmallVec<[(Value, bool); 2]>,
    },
}

struct Unrolling {
    full_size: u32,
    partial_size: u32,
    max_trips: u64,
    is_partial_allowed: bool,
    is_run_time_allowed: bool,
    is_bound_allowed: bool,
    is_peeling_allowed: bool,
    /// How many instructions unrolling may still add to the function.
    budget: u64,
}

/// What the source or the command line asks of one loop.
#[derive(Clone, Copy)]
struct Request {
    factor: Option<u32>,
    is_enabled: bool,
    is_full: bool,
}

/// `loop-unroll-full`, which runs before the vectorizer and so leaves loops as they are unless they go.
pub fn run_full(context: &mut Context) {
    let mut unrolling = Unrolling::new(context, false);
    rounds::run(context, &mut unrolling);
}

pub fn run(context: &mut Context) {
    let mut unrolling = Unrolling::new(context, true);
    rounds::run(context, &mut unrolling);
}

fn unrolled_size(size: Size, factor: u64) -> u64 {
    u64::from(size.total.max(BACK_EDGE_SIZE + 1) - BACK_EDGE_SIZE)
        .saturating_mul(factor)
        .saturating_add(BACK_EDGE_SIZE.into())
}

impl Request {
    /// `None` if unrolling is forbidden.
    fn of(context: &Context, latch: Block) -> Option<Request> {
        let get = |name| hints::get(context.view(), latch, name);
        let factor =
            context.options.unroll_count.or(get("llvm.loop.unroll.count").map(|it| it as u32)).filter(|&it| it > 0);
        let request = Request {
            factor,
            is_enabled: get("llvm.loop.unroll.enable").is_some(),
            is_full: get("llvm.loop.unroll.full").is_some(),
        };
        let is_forbidden = get("llvm.loop.unroll.disable").is_some()
            || !request.is_explicit() && get("llvm.loop.disable_nonforced").is_some();
        (!is_forbidden && factor != Some(1)).then_some(request)
    }

    fn is_explicit(self) -> bool {
        self.factor.is_some() || self.is_enabled || self.is_full
    }
}

impl Unrolling {
    fn new(context: &Context, is_late: bool) -> Unrolling {
        let (parameters, chosen) = (context.parameters, context.options.unroll_threshold);
        let size = |normal| chosen.unwrap_or(if context.view().optimizes_for_size() { 0 } else { normal });
        Unrolling {
            full_size: size(FULL_SIZES[usize::from(parameters.switch("O3", false))]),
            partial_size: size(PARTIAL_SIZE),
            max_trips: parameters.number("full-unroll-max").map_or(u64::MAX, |it| it as u64),
            is_partial_allowed: is_late && parameters.switch("partial", true),
            is_run_time_allowed: is_late && parameters.switch("runtime", true),
            is_bound_allowed: is_late && parameters.switch("upperbound", true),
            is_peeling_allowed: parameters.switch("peeling", true),
            budget: 8 * context.function.instruction_count() as u64 + 4 * u64::from(REQUESTED_SIZE),
        }
    }

    fn full_trips(
        &self,
        context: &mut Context,
        loops: &Loops,
        shape: Shape,
        size: Size,
        request: Request,
        (most, is_exact): (u64, bool),
    ) -> Option<u32> {
        let trips = most.checked_add(1).filter(|&trips| trips <= self.max_trips)?;
        let is_requested = request.is_full || request.is_enabled || request.factor.is_some_and(|it| trips <= it.into());
        let is_small_bound = (self.is_bound_allowed || is_requested) && trips <= MAX_BOUND;
        ((is_exact || is_small_bound || trips == 1) && (is_requested || request.factor.is_none())).then_some(())?;
        let limit = if is_requested { REQUESTED_SIZE } else { self.full_size };
        let fits = trips == 1
            || unrolled_size(size, trips) < limit.into()
            || simulation::pays(context, loops, shape, trips, limit);
        fits.then_some(trips as u32)
    }

    /// The greatest factor that fits, if the loop has a constant count: one that divides it, or else a power of two.
    fn partial_factor(&self, size: Size, trips: u64, limit: u32) -> u32 {
        let fitting = (2..=trips.min(limit.into())).rev().filter(|&factor| unrolled_size(size, factor) <= limit.into());
        let fallback = || fitting.clone().find(|factor| factor.is_power_of_two() && *factor <= RUN_TIME_FACTOR.into());
        fitting.clone().find(|&factor| trips.is_multiple_of(factor)).or_else(fallback).unwrap_or(1) as u32
    }

    fn by_factor(
        &self,
        context: &mut Context,
        evolution: &mut Evolution,
        shape: Shape,
        size: Size,
        request: Request,
        exits: KnownExits,
    ) -> Option<Plan> {
        let view = context.view();
        let limit = if request.is_explicit() { REQUESTED_SIZE } else { self.partial_size };
        let requested = request.factor.filter(|&factor| unrolled_size(size, factor.into()) <= limit.into());
        (requested.is_some() || request.is_enabled || !request.is_explicit() && !size.has_calls).then_some(())?;
        if let Some(count) = exits.iter().map(|exit| exit.1).min() {
            let factor = requested
                .unwrap_or_else(|| self.partial_factor(size, count.saturating_add(1), limit.min(self.full_size)));
            return (self.is_partial_allowed && factor > 1).then_some(Plan::Partial { factor, exits });
        }
        let fits = |&factor: &u32| unrolled_size(size, factor.into()) <= limit.into();
        let factor = requested.or_else(|| [RUN_TIME_FACTOR, RUN_TIME_FACTOR / 2, 2].into_iter().find(fits))?;
        let counts = evolution.counts(view, shape.id);
        let is_counted = matches!(counts.exits[..], [only] if only.block == shape.latch) && factor.is_power_of_two();
        let is_allowed =
            self.is_run_time_allowed && hints::get(view, shape.latch, "llvm.loop.unroll.runtime.disable").is_none();
        let is_worthwhile = |&count: &_| {
            evolution.bits(count) > factor.ilog2()
                && (request.is_explicit() || evolution.cost(count) <= 6 && counts.max.is_none_or(|it| it >= MAX_BOUND))
        };
        let Some(count) = counts.exact.filter(|_| is_counted && is_allowed).filter(is_worthwhile) else {
            return (requested.is_some() && self.is_partial_allowed).then_some(Plan::Partial { factor, exits });
        };
        let place = view.terminator(shape.preheader);
        let count = Expander::default().expand(evolution, context.module, context.function, count, place);
        // Freezing also keeps the count in use while other loops change.
        Some(Plan::RunTime { factor, count: context.function.before(context.module, place).freeze(count) })
    }
}

fn known_exits(view: View, evolution: &mut Evolution, shape: Shape) -> KnownExits {
    let counts = evolution.counts(view, shape.id);
    let branches = counts.exits.iter().filter(|exit| view.operation(view.terminator(exit.block)) == Operation::Branch);
    branches.filter_map(|exit| Some((exit.block, evolution.as_unsigned(exit.exact?)?))).collect()
}

impl Transformation for Unrolling {
    type Plan = Plan;

    /// The copies of an inner loop may have constant counts now.
    fn revisits(plan: &Plan) -> bool {
        matches!(plan, Plan::Full { has_inner_loops: true, .. })
    }

    fn plan(&mut self, context: &mut Context, evolution: &mut Evolution, loops: &Loops, shape: Shape) -> Option<Plan> {
        let (view, request) = (context.view(), Request::of(context, shape.latch)?);
        let limit = if request.is_explicit() {
            REQUESTED_SIZE
        } else {
            self.full_size.max(self.partial_size).saturating_mul(2)
        };
        let size = Size::of_loop(view, loops, shape.id, limit).filter(|_| deletion::has_plain_latch(&view, shape))?;
        let (exits, has_inner_loops) = (known_exits(view, evolution, shape), !loops.children(shape.id).is_empty());
        let most = evolution.counts(view, shape.id).max.map(|most| (most, exits.iter().any(|exit| exit.1 == most)));
        let plan = match most.and_then(|most| self.full_trips(context, loops, shape, size, request, most)) {
            Some(trips) => Plan::Full { trips, exits, has_inner_loops },
            None if has_inner_loops && !request.is_explicit() => return None,
            None => {
                let room = (self.full_size / size.total.max(1)).saturating_sub(1);
                let may_peel = self.is_peeling_allowed && !request.is_explicit();
                let peeling = may_peel.then(|| peeling::plan(context.view(), evolution, loops, shape, room)).flatten();
                peeling.or_else(|| self.by_factor(context, evolution, shape, size, request, exits))?
            }
        };
        let (Plan::Full { trips: copies, .. }
        | Plan::Partial { factor: copies, .. }
        | Plan::RunTime { factor: copies, .. }
        | Plan::Peel { count: copies, .. }) = plan;
        let instructions = loop_form::instructions(context.function, loops, shape.id).count() as u64;
        self.budget = self.budget.checked_sub(instructions * u64::from(copies))?;
        Some(plan)
    }

    fn apply(&mut self, context: &mut Context, loops: &Loops, shape: Shape, plan: Plan) {
        let statistic = match plan {
            Plan::Full { .. } => &FULL,
            Plan::Partial { .. } => &PARTIAL,
            Plan::RunTime { .. } => &RUN_TIME,
            Plan::Peel { .. } => &PEELED,
        };
        context.count(statistic, 1);
        let mut copier = copying::Copier { module: context.module, function: context.function, loops, shape };
        match plan {
            Plan::Full { trips, exits, .. } => copier.unroll_fully(trips, &exits),
            Plan::Partial { factor, exits } => copier.unroll_by(factor, &exits),
            Plan::RunTime { factor, count } => copier.unroll_with_remainder(factor, count),
            Plan::Peel { count, decided } => copier.peel(count, &decided),
        }
    }
}
