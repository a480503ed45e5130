//! Drives a pass that changes the blocks of loops, from the innermost outwards.
//!
//! A round plans for as many loops as do not contain one another, and then carries the plans out. The graph is analysed
//! once for each round, and their number is capped, so the count of loops does not multiply the cost.

use cranelift_entity::SecondaryMap;
use llc_ir::graph::{Loop, Loops};
use llc_ir::{Block, Statistic};
use llc_opt_analysis::Context;
use llc_opt_analysis::evolution::Evolution;
use llc_opt_analysis::loop_form::{self, Shape};
use llc_opt_core::cleanup;

static CAPPED: Statistic =
    Statistic { pass: "loops", description: "Number of functions in which a loop pass ran out of rounds" };

const MAX_ROUNDS: usize = 8;

pub trait Transformation {
    type Plan;

    /// Whether a loop that has been changed, or a copy of one, may be worth another look.
    fn revisits(plan: &Self::Plan) -> bool;

    /// May add instructions, but neither erases any nor edits edges.
    fn plan(
        &mut self,
        context: &mut Context,
        evolution: &mut Evolution,
        loops: &Loops,
        shape: Shape,
    ) -> Option<Self::Plan>;

    /// Of the blocks outside the loop, it may only add to the phis of exit blocks and split the preheader.
    fn apply(&mut self, context: &mut Context, loops: &Loops, shape: Shape, plan: Self::Plan);
}

pub fn run<T: Transformation>(context: &mut Context, transformation: &mut T) {
    let mut is_done = SecondaryMap::<Block, bool>::new();
    for round in 0..context.cap(MAX_ROUNDS) {
        if round > 0 {
            loop_form::simplify(context.module, context.function);
            loop_form::close(context.function);
        }
        let (loops, mut evolution) = (context.function.loops(), Evolution::new(context.function));
        let (mut waits, mut plans, mut goes_on) = (SecondaryMap::<Loop, bool>::new(), Vec::new(), false);
        for id in loops.iter().rev() {
            let header = loops.header(id);
            if !waits[id] && !is_done[header] {
                let shape = Shape::of(context.function, &loops, id);
                let plan = shape.and_then(|shape| transformation.plan(context, &mut evolution, &loops, shape));
                is_done[header] = !plan.as_ref().is_some_and(T::revisits);
                waits[id] = plan.is_some();
                plans.extend(plan.map(|plan| (id, plan)));
            }
            goes_on |= !is_done[header];
            if let Some(parent) = loops.parent(id) {
                waits[parent] |= waits[id];
            }
        }
        if plans.is_empty() {
            return;
        }
        for (id, plan) in plans {
            let shape = Shape::of(context.function, &loops, id).expect("a loop keeps its shape while others change");
            transformation.apply(context, &loops, shape, plan);
        }
        cleanup::erase_unreachable_blocks(context.function);
        if !goes_on {
            return;
        }
    }
    context.count(&CAPPED, 1);
}
