//! `loop-reduce`: chooses the induction variables of each innermost loop by what the target's addresses can do.
//!
//! The optimizer leaves one canonical counter and derives all else from it. This pass [finds](survey) the values that
//! grow by a fixed step and how they are used, [picks](choice) the cheapest set of variables from which all those uses
//! can be served, and [rebuilds](rewrite) the uses from that set. One cost model thus replaces multiplications by
//! additions, merges redundant variables and counts down to zero, each only where it is worth its registers.
//!
//! Loops are taken in reverse post-order. New code therefore reads only values of loops that are done, and one snapshot
//! of the users serves them all.

mod affine;
mod choice;
mod exit;
mod linear;
mod rewrite;
mod survey;

use llc_ir::graph::{Dominators, Loop, Loops};
use llc_ir::{Block, Body, Changed, Opcode, Operation, Replacements, Result, Statistic, Users, Value};

use self::affine::Recurrences;
use self::survey::Survey;
use crate::Context;

static REDUCED: Statistic = Statistic { pass: "loop-reduce", description: "Loops given other induction variables" };
static SKIPPED: Statistic = Statistic { pass: "loop-reduce", description: "Loops skipped for their many uses" };

/// The most distinct uses of induction variables in a loop.
const MOST_GROUPS: usize = 48;

pub fn run(context: &mut Context) -> Result<Changed> {
    let (module, body) = (context.module, &mut *context.body);
    if !body.contents().has(Opcode::Phi)
        || module.layout().pointer_bits(0) != 64
        || !context.analyses.cfg(body).has_cycles()
    {
        return Ok(Changed::Nothing);
    }
    let (loops, dominators) = (context.analyses.loops(body), context.analyses.dominators(body));
    let (mut recurrences, mut users, mut replacements) = (Recurrences::default(), None, Replacements::new());
    let (block_count, mut changed) = (body.block_count(), Changed::Nothing);
    for id in loops.iter().filter(|&id| loops.children(id).is_empty()) {
        let Some(shape) = Shape::of(body, loops, dominators, id) else { continue };
        if !recurrences.find_variables(module, body, &shape) {
            continue;
        }
        // At a second return, a new variable would have moved on where the value that it stands for has not.
        let calls_setjmp = |&block| body.instructions(block).any(|it| body.returns_twice(module, it));
        if loops.blocks(id).iter().any(calls_setjmp) {
            continue;
        }
        let users = users.get_or_insert_with(|| Users::of(body));
        let most_groups = context.limits.cap(MOST_GROUPS).max(2);
        let survey = Survey::of(module, body, &shape, users, &mut recurrences, most_groups);
        let plan = survey.as_ref().and_then(|survey| choice::choose(body, context.target, &shape, survey));
        let Some((survey, plan)) = survey.as_ref().zip(plan) else {
            context.statistics.add(&SKIPPED, 1);
            continue;
        };
        context.statistics.add(&REDUCED, usize::from(plan.changes_variables));
        rewrite::apply(module, body, &shape, survey, &plan, &mut replacements);
        changed = Changed::Instructions;
    }
    replacements.apply(body);
    Ok(changed | Changed::control_flow_if(body.block_count() != block_count))
}

/// A loop with one edge into it and one back edge.
struct Shape<'a> {
    loops: &'a Loops,
    dominators: &'a Dominators,
    id: Loop,
    header: Block,
    entering: Block,
    latch: Block,
}

/// A point in a function. Ordinals grow along a block, and its phis have 0.
#[derive(Clone, Copy)]
struct Place {
    block: Block,
    ordinal: u32,
}

impl Place {
    fn end_of(block: Block) -> Place {
        Place { block, ordinal: u32::MAX }
    }
}

impl<'a> Shape<'a> {
    /// The edges are read from a phi, since an earlier loop may have split the one that enters.
    fn of(body: &Body, loops: &'a Loops, dominators: &'a Dominators, id: Loop) -> Option<Shape<'a>> {
        let header = loops.header(id);
        let &[first, second] = body.block_operands(body.phis(header).next()?) else { return None };
        let (entering, latch) = if loops.contains(id, first) { (second, first) } else { (first, second) };
        let is_plain = |block| {
            matches!(body.operation(body.terminator(block)), Operation::Jump | Operation::Branch | Operation::Switch)
        };
        (is_plain(entering) && is_plain(latch)).then_some(Shape { loops, dominators, id, header, entering, latch })
    }

    fn blocks(&self) -> &'a [Block] {
        self.loops.blocks(self.id)
    }

    fn contains(&self, block: Block) -> bool {
        self.loops.contains(self.id, block)
    }

    fn is_invariant(&self, body: &Body, value: Value) -> bool {
        body.block_of(value).is_none_or(|block| !self.contains(block))
    }

    /// Whether every iteration that goes on to another runs `block`.
    fn always_runs(&self, block: Block) -> bool {
        self.dominators.dominates(block, self.latch)
    }

    /// Whether what is inserted at `first` has run whenever `second` is reached.
    fn precedes(&self, first: Place, second: Place) -> bool {
        if first.block == second.block {
            first.ordinal <= second.ordinal
        } else {
            self.dominators.dominates(first.block, second.block)
        }
    }
}
