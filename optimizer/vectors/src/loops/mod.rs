//! `loop-vectorize`: runs several iterations of an innermost loop at once, one in each lane.
//!
//! The steps, of which each may turn the loop down, the cheapest first:
//!
//! 1. [`subject`] looks at its shape and instructions, and [`carried`] at its phis.
//! 2. [`accesses`] finds how addresses advance, and [`dependences`] how many iterations may overlap, under which
//!    [`guards`] at run time.
//! 3. [`linearize`] restates the body as [`recipes`] without control flow, and [`narrowing`] shrinks their integers.
//! 4. [`forms`] decides which are wanted as vectors, and [`choice`] compares the costs of the widths.
//! 5. [`skeleton`] puts the new loops, which [`widen`] fills, ahead of the old one. That stays for what remains, and
//!    for when a guard fails.
//!
//! All loops are planned before any is changed, so the function's graph is analysed once.

mod accesses;
mod affine;
mod carried;
mod choice;
mod dependences;
pub mod distribute;
mod forms;
mod groups;
mod guards;
mod linearize;
mod narrowing;
mod recipes;
mod request;
mod skeleton;
mod subject;
mod transfers;
mod widen;

use llc_ir::Statistic;
use llc_opt_analysis::Context;
use llc_opt_analysis::alias::AliasAnalysis;
use llc_opt_analysis::evolution::{Evolution, Expression};
use llc_opt_analysis::loop_form::Shape;

use self::accesses::Accesses;
use self::carried::Carried;
use self::choice::{Choice, Limits};
use self::dependences::Dependences;
use self::forms::Forms;
use self::guards::Guard;
use self::recipes::Recipes;
use self::request::Request;
use self::subject::Subject;
use crate::costs::Costs;

static VECTORIZED: Statistic = Statistic { pass: "loop-vectorize", description: "Loops vectorized" };
static GUARDED: Statistic = Statistic { pass: "loop-vectorize", description: "Loops with checks at run time" };

/// Why a loop is left as it is. `-stats` counts them.
type Refusal = &'static Statistic;

macro_rules! refusals {
    ($($name:ident = $text:literal;)*) => {
        $(static $name: Statistic = Statistic { pass: "loop-vectorize", description: concat!("Loops refused ", $text) };)*
    };
}

refusals! {
    UNWANTED = "by a hint";
    ODD_SHAPE = "for their control flow";
    ODD_INSTRUCTION = "for a call or a type";
    TOO_LARGE = "for their size";
    UNCOUNTED = "for want of a trip count";
    ODD_PHI = "for a value that one iteration hands to the next";
    DEPENDENT = "for a dependence through memory";
    TOO_COSTLY = "for their cost";
}

/// The analyses that all loops of a function share.
struct Analyses<'c> {
    evolution: Evolution,
    aliases: AliasAnalysis<'c>,
}

/// All that it takes to write the vector form of a loop.
struct Plan {
    shape: Shape,
    /// How many iterations, an `i64`, may run in vectors.
    limit: Expression,
    /// Whether the last iteration must run in the old loop, which the others then always lead to.
    needs_last_iteration: bool,
    accesses: Accesses,
    carried: Vec<Carried>,
    recipes: Recipes,
    forms: Forms,
    guards: Vec<Guard>,
    choice: Choice,
    /// Whether scopes of `noalias` start anew in each iteration.
    declares_scopes: bool,
}

pub fn run(context: &mut Context) {
    let (loops, dominators) = (context.function.loops(), context.function.dominators());
    let costs = Costs::new(context.view(), context.target);
    let (mut analyses, mut plans) = (None, Vec::new());
    for id in loops.iter().filter(|&id| costs.is_some() && loops.children(id).is_empty()) {
        let outcome = Shape::of_simple(context.function, &loops, id).ok_or(&ODD_SHAPE).and_then(|shape| {
            let request = Request::of(context, shape).ok_or(&UNWANTED)?;
            let subject = Subject::of(context, &loops, &dominators, shape)?;
            let analyses = analyses.get_or_insert_with(|| Analyses::new(context));
            plan(&subject, analyses, costs.ok_or(&TOO_COSTLY)?, request)
        });
        match outcome {
            Ok(plan) => plans.push(plan),
            Err(refusal) => context.count(refusal, 1),
        }
    }
    let Some(Analyses { mut evolution, .. }) = analyses else { return };
    let expand = |plan| skeleton::expand(context.module, context.function, &mut evolution, plan);
    let inputs: Vec<_> = plans.iter().map(expand).collect();
    for (plan, inputs) in plans.iter().zip(&inputs) {
        skeleton::build(context.module, context.function, plan, inputs);
        context.count(&VECTORIZED, 1);
        context.count(&GUARDED, usize::from(!plan.guards.is_empty()));
    }
}

impl<'c> Analyses<'c> {
    fn new(context: &Context<'c>) -> Analyses<'c> {
        Analyses { evolution: Evolution::new(context.function), aliases: AliasAnalysis::new(context) }
    }
}

fn plan(subject: &Subject, analyses: &mut Analyses, costs: Costs, request: Request) -> Result<Plan, Refusal> {
    let evolution = &mut analyses.evolution;
    let count = subject.count(evolution).ok_or(&UNCOUNTED)?;
    let carried = carried::classify(subject, evolution).ok_or(&ODD_PHI)?;
    let mut accesses = Accesses::of(subject, evolution, count);
    let ungrouped = groups::form(subject, &mut accesses);
    let mut dependences = Dependences::of(subject, analyses, &accesses, count, request.is_parallel);
    if let Some(ungrouped) = ungrouped.filter(|_| dependences.is_none()) {
        accesses = ungrouped;
        dependences = Dependences::of(subject, analyses, &accesses, count, request.is_parallel);
    }
    let (dependences, evolution) = (dependences.ok_or(&DEPENDENT)?, &mut analyses.evolution);
    let mut recipes = linearize::run(subject, evolution, &mut accesses, &carried).ok_or(&ODD_PHI)?;
    narrowing::run(subject.view, &mut recipes);
    let forms = Forms::of(&recipes, &accesses);

    let needs_last_iteration = subject.has_early_exits || accesses.groups.iter().any(|group| group.reads_ahead);
    let limit = if needs_last_iteration { count.back_edges } else { count.trips };
    let limits = Limits {
        request,
        width: dependences.max_width,
        smooth_lanes: dependences.smooth_lanes,
        exact: evolution.as_unsigned(limit),
        most: count.max_back_edges.saturating_add(u64::from(!needs_last_iteration)),
        guards: dependences.guard_count() + accesses.assumptions.len(),
        has_remainder: needs_last_iteration,
    };
    let choice =
        choice::choose(subject.view, costs, (&recipes, &forms, &accesses), &carried, limits).ok_or(&TOO_COSTLY)?;
    let guards =
        guards::make(subject, evolution, &accesses, &dependences, count, choice.stages[0].width()).ok_or(&DEPENDENT)?;
    let (shape, declares_scopes) = (subject.shape, subject.declares_scopes);
    Ok(Plan { shape, limit, needs_last_iteration, accesses, carried, recipes, forms, guards, choice, declares_scopes })
}
