//! Puts the vector loops ahead of the old one.
//!
//! ```text
//! preheader ── too few iterations ──────────────┐
//! guards ───── one fails ───────────────────────┤
//! for each stage: its loop, if enough are left  │
//! done ─────── some are left ───────────────────┴─> the old loop
//! exit <────────────────────────────────────────────┘
//! ```

use llc_ir::{BinaryOp, Block, Builder, Cursor, IntPredicate, LocationId, Module, Type, Value};
use llc_opt_analysis::evolution::{Evolution, Expander};
use llc_opt_analysis::loop_form::hints;
use llc_opt_core::Function;

use super::choice::Stage;
use super::recipes::{Outcome, Update};
use super::widen::{self, State};
use super::{Plan, guards};

/// The values of a plan's expressions.
pub struct Inputs {
    limit: Value,
    /// What is computed from here to the end of the preheader is not needed if there are too few iterations.
    is_too_few: Value,
    guard_fails: Option<Value>,
    /// The start of each stream.
    pub streams: Vec<Value>,
    /// The start and the step of each induction.
    pub inductions: Vec<(Value, Value)>,
}

/// Changes no edge, so that the evolution stays good for the other loops.
pub fn expand(module: &Module, function: &mut Function, evolution: &mut Evolution, plan: &Plan) -> Inputs {
    let (place, mut expander) = (function.terminator(plan.shape.preheader), Expander::default());
    let mut expand =
        |function: &mut Function, expression| expander.expand(evolution, module, function, expression, place);
    let (limit, least) = (expand(function, plan.limit), function.integer(Type::I64, plan.choice.least_trips));
    let is_too_few = function.before(module, place).icmp(IntPredicate::Ult, limit, least);
    let guard_fails = guards::any_fails(module, function, &plan.guards, place, &mut expand);
    let streams = plan.accesses.streams.iter().map(|stream| expand(function, stream.start)).collect();
    let inductions =
        plan.recipes.inductions.iter().map(|it| (expand(function, it.start), expand(function, it.step))).collect();
    Inputs { limit, is_too_few, guard_fails, streams, inductions }
}

struct Skeleton<'a> {
    module: &'a Module,
    function: &'a mut Function,
    plan: &'a Plan,
    inputs: &'a Inputs,
    location: LocationId,
    /// The block that is being filled.
    block: Block,
}

pub fn build(module: &Module, function: &mut Function, plan: &Plan, inputs: &Inputs) {
    let (shape, jump) = (plan.shape, function.terminator(plan.shape.preheader));
    let location = function.location(function.terminator(shape.latch));
    let old_entry = function.add_block_before(shape.header);
    function.move_tail(jump, old_entry);
    function.replace_phi_predecessor(shape.header, shape.preheader, old_entry);

    let mut skeleton = Skeleton { module, function, plan, inputs, location, block: shape.preheader };
    let bypasses = skeleton.checks(old_entry);
    let mut state = State {
        index: skeleton.function.zero(Type::I64),
        carried: plan.carried.iter().map(|carried| carried.start).collect(),
        last_lanes: plan
            .recipes
            .outcomes
            .iter()
            .map(|it| skeleton.function.poison(skeleton.function.ty(it.0)))
            .collect(),
    };
    for (number, &stage) in plan.choice.stages.iter().enumerate() {
        state = skeleton.stage(stage, state, number == 0 && plan.choice.least_trips >= stage.width().into());
    }
    skeleton.resume(&state, &bypasses, old_entry);
    skeleton.mark_as_done(shape.latch, inputs.guard_fails.is_none());
}

impl Skeleton<'_> {
    fn at_end<T>(&mut self, add: impl FnOnce(&mut Builder) -> T) -> T {
        add(&mut self.function.at(self.module, Cursor::End(self.block), self.location))
    }

    /// Ends the block with a branch to `elsewhere` or else to a new block, and returns the one that it ended.
    fn leave_if(&mut self, condition: Value, elsewhere: Block) -> Block {
        let next = self.function.add_block_after(self.block);
        self.at_end(|builder| builder.branch(condition, elsewhere, next));
        std::mem::replace(&mut self.block, next)
    }

    /// Returns the blocks that lead straight to the old loop.
    fn checks(&mut self, old_entry: Block) -> Vec<Block> {
        let later = self.function.next(self.inputs.is_too_few);
        let (first, guards) = (self.block, self.function.add_block_after(self.block));
        later.into_iter().for_each(|later| self.function.move_tail(later, guards));
        let is_too_few = self.inputs.is_too_few;
        self.at_end(|builder| builder.branch(is_too_few, old_entry, guards));
        self.block = guards;
        [first].into_iter().chain(self.inputs.guard_fails.map(|fails| self.leave_if(fails, old_entry))).collect()
    }

    /// `is_sure` if there are enough iterations for it.
    fn stage(&mut self, stage: Stage, before: State, is_sure: bool) -> State {
        let (limit, width) = (self.inputs.limit, i64::from(stage.width()));
        // Each stage starts at a multiple of its width.
        let end = self.at_end(|builder| builder.binary_immediate(BinaryOp::And, limit, -width));
        let join = self.function.add_block_after(self.block);
        let skipping = (!is_sure).then(|| {
            let is_empty = self.at_end(|builder| builder.icmp(IntPredicate::Eq, end, before.index));
            self.leave_if(is_empty, join)
        });
        let body = self.function.add_block_after(self.block);
        let middle = self.function.add_block_after(body);
        let (plan, inputs, blocks) = (self.plan, self.inputs, [self.block, body, middle]);
        let mut after = self.at_end(|builder| {
            let after = widen::run(builder, plan, inputs, stage, blocks, (&before, end));
            builder.jump(join);
            after
        });
        self.mark_as_done(body, true);
        self.block = join;
        let states =
            after.carried.iter_mut().chain(&mut after.last_lanes).zip(before.carried.iter().chain(&before.last_lanes));
        for ((after, &before), skipping) in states.filter(|it| it.0 != it.1).zip(skipping.into_iter().cycle()) {
            *after = self.function.add_phi(join, self.function.ty(before), &[(*after, middle), (before, skipping)]);
        }
        after
    }

    fn resume(&mut self, state: &State, bypasses: &[Block], old_entry: Block) {
        let (plan, inputs, done) = (self.plan, self.inputs, self.block);
        for (index, carried) in plan.carried.iter().enumerate() {
            let value = match plan.recipes.updates[index] {
                Update::Induction(induction) => {
                    self.at_end(|it| widen::induction_at(it, inputs.inductions[induction], state.index))
                }
                Update::Recipe(_) => state.carried[index],
            };
            let incoming: Vec<_> =
                bypasses.iter().map(|&block| (carried.start, block)).chain([(value, done)]).collect();
            let resumed = self.function.add_phi(old_entry, self.function.ty(value), &incoming);
            let side = usize::from(self.function.block_operands(carried.phi)[1] == old_entry);
            self.function.set_operand(carried.phi, side, resumed);
        }
        let exit = self.function.successors(plan.shape.latch).iter().copied().find(|&it| it != plan.shape.header);
        let Some(exit) = exit.filter(|_| !plan.needs_last_iteration) else {
            self.at_end(|builder| builder.jump(old_entry));
            return;
        };
        for (&(phi, outcome), &last_lane) in plan.recipes.outcomes.iter().zip(&state.last_lanes) {
            let value = match outcome {
                Outcome::Invariant(value) => value,
                Outcome::Carried(index) => state.carried[index],
                Outcome::LastLane(_) => last_lane,
                Outcome::Induction(induction) => self.at_end(|builder| {
                    let last = builder.binary_immediate(BinaryOp::Add, state.index, -1);
                    widen::induction_at(builder, inputs.inductions[induction], last)
                }),
            };
            self.function.add_incoming(phi, value, done);
        }
        self.at_end(|builder| {
            let is_finished = builder.icmp(IntPredicate::Eq, state.index, inputs.limit);
            builder.branch(is_finished, exit, old_entry)
        });
    }

    /// A loop that is interleaved already, or is only a remainder, gains nothing from unrolling by a count.
    fn mark_as_done(&mut self, latch: Block, stays_rolled: bool) {
        let added = [("llvm.loop.isvectorized", Some(1)), ("llvm.loop.unroll.runtime.disable", None)];
        let dropped = ["llvm.loop.vectorize.", "llvm.loop.interleave."];
        hints::edit(self.module, self.function, latch, &dropped, &added[..1 + usize::from(stays_rolled)]);
    }
}
