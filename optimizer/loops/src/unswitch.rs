//! Moves a test of what a loop does not change ahead of the loop.
//!
//! That is free if the test comes before any effect and one side leaves the loop. Otherwise the loop is copied, once
//! for each answer, if what the two versions have in common is small.

use llc_ir::graph::{Dominators, Loops};
use llc_ir::{Block, IntPredicate, Operation, Statistic, Value};
use llc_opt_analysis::evolution::{Evolution, Junction};
use llc_opt_analysis::loop_form::{self, Shape, hints};
use llc_opt_analysis::{Context, poison};
use llc_opt_core::{Function, View, edges};
use smallvec::SmallVec;

use crate::rounds::{self, Transformation};
use crate::size::{self, Size};
use crate::{deletion, tidy};

static TRIVIAL: Statistic =
    Statistic { pass: "simple-loop-unswitch", description: "Number of exits moved ahead of their loops" };
static COPIED: Statistic =
    Statistic { pass: "simple-loop-unswitch", description: "Number of loops copied for an invariant condition" };

/// How much a copy may add, and how large the loop may be at all.
const MAX_GROWTH: u32 = 50;
const MAX_SIZE: u32 = 1000;

/// With more conditions than this in a loop, each further one doubles the price of a copy.
const FREE_CONDITIONS: u32 = 8;

/// A branch that leaves the loop for `exit` if `condition` is `leaves_if`.
struct Guard {
    block: Block,
    exit: Block,
    condition: Value,
    leaves_if: bool,
}

/// An invariant that a branch, a select or a `switch` reads.
#[derive(Clone, Copy)]
struct Choice {
    value: Value,
    user: Value,
    /// How many copies it takes to be rid of the user.
    copies: u32,
}

enum Plan {
    Guards(SmallVec<[Guard; 2]>),
    Copy(Choice),
}

struct Unswitching {
    is_trivial_allowed: bool,
    may_copy: bool,
    /// How many instructions the copies may still add to the function.
    budget: usize,
}

pub fn run(context: &mut Context) {
    let may_copy = context.parameters.switch("nontrivial", false) && !context.view().optimizes_for_size();
    let (is_trivial_allowed, budget) =
        (context.parameters.switch("trivial", true), context.function.instruction_count() + 1000);
    rounds::run(context, &mut Unswitching { is_trivial_allowed, may_copy, budget });
}

impl Transformation for Unswitching {
    type Plan = Plan;

    fn revisits(_: &Plan) -> bool {
        true
    }

    fn plan(&mut self, context: &mut Context, _: &mut Evolution, loops: &Loops, shape: Shape) -> Option<Plan> {
        let view = context.view();
        let guards = if self.is_trivial_allowed { guards(view, loops, shape) } else { SmallVec::new() };
        if !guards.is_empty() {
            return Some(Plan::Guards(guards));
        }
        (self.may_copy && loops.blocks(shape.id).len() <= MAX_SIZE as usize).then_some(())?;
        let choices = choices(view, loops, shape);
        (!choices.is_empty() && hints::get(view, shape.latch, "llvm.loop.unswitch.nontrivial.disable").is_none())
            .then_some(())?;
        let (size, dominators) = (Size::of_loop(view, loops, shape.id, MAX_SIZE)?.total, view.dominators());
        let crowding = crowding(loops, shape, &choices);
        let priced = choices
            .iter()
            .take(16)
            .map(|&choice| (price(view, loops, &dominators, shape, choice, size, crowding), choice));
        let (_, choice) = priced.min_by_key(|it| it.0).filter(|it| it.0 < MAX_GROWTH)?;
        self.budget = self.budget.checked_sub(size as usize)?;
        Some(Plan::Copy(choice))
    }

    fn apply(&mut self, context: &mut Context, loops: &Loops, mut shape: Shape, plan: Plan) {
        match plan {
            Plan::Guards(guards) => {
                guards.iter().for_each(|guard| shape.preheader = hoist_guard(context, loops, shape, guard));
                context.count(&TRIVIAL, guards.len());
            }
            Plan::Copy(choice) => {
                copy(context, loops, shape, choice);
                context.count(&COPIED, 1);
            }
        }
    }
}

fn is_fixed(function: &Function, loops: &Loops, shape: Shape, value: Value) -> bool {
    !function.is_constant(value) && loop_form::is_invariant(function, loops, shape.id, value)
}

/// An invariant that makes `condition` be `answer` by being so itself.
fn deciding_part(
    function: &Function,
    loops: &Loops,
    shape: Shape,
    condition: Value,
    answer: bool,
    depth: u32,
) -> Option<Value> {
    match (Junction::of(function, condition), answer) {
        _ if is_fixed(function, loops, shape, condition) => Some(condition),
        (Some(Junction::Any(parts)), true) | (Some(Junction::All(parts)), false) if depth > 0 => {
            parts.into_iter().find_map(|part| deciding_part(function, loops, shape, part, answer, depth - 1))
        }
        _ => None,
    }
}

/// Follows the one way from the header for as long as nothing has an effect.
fn guards(view: View, loops: &Loops, shape: Shape) -> SmallVec<[Guard; 2]> {
    let (mut guards, mut block) = (SmallVec::new(), shape.header);
    loop {
        let (terminator, successors) = (view.terminator(block), view.successors(block));
        let mut next = Some(successors[0]).filter(|_| view.operation(terminator) == Operation::Jump);
        let guard = Shape { latch: block, ..shape }.latch_exit(&view, loops).and_then(|exit| {
            let (whole, leaves_if) = (view.operand(terminator, 0), successors[0] == exit);
            let condition = deciding_part(&view, loops, shape, whole, leaves_if, 3)?;
            let is_known = |phi| {
                view.incoming_from(phi, block).is_some_and(|it| loop_form::is_invariant(&view, loops, shape.id, it))
            };
            view.phis(exit).all(is_known).then_some(())?;
            next = (condition == whole).then_some(successors[usize::from(leaves_if)]);
            Some(Guard { block, exit, condition, leaves_if })
        });
        if guard.is_none() && next.is_none()
            || view.instructions(block).any(|it| it != terminator && !deletion::is_idle(view, it))
        {
            return guards;
        }
        guards.extend(guard);
        match next.filter(|&next| !loops.is_header(next)) {
            Some(next) => block = next,
            None => return guards,
        }
    }
}

/// Returns the new preheader.
fn hoist_guard(context: &mut Context, loops: &Loops, shape: Shape, guard: &Guard) -> Block {
    let (module, function) = (context.module, &mut *context.function);
    let preheader = edges::split_edge(module, function, shape.preheader, shape.header).expect("a preheader jumps");
    let (jump, branch) = (function.terminator(shape.preheader), function.terminator(guard.block));
    let is_whole = function.operand(branch, 0) == guard.condition;
    let condition = if is_whole { guard.condition } else { frozen(module, function, guard.condition, jump) };
    let destinations = if guard.leaves_if { [guard.exit, preheader] } else { [preheader, guard.exit] };
    function.redefine(jump, Operation::Branch, &[condition], &destinations);
    function.set_location(jump, function.location(branch));
    if let Some(weights) = function.attachment(branch, llc_ir::AttachmentKind::PROF).filter(|_| is_whole) {
        function.attach(jump, llc_ir::AttachmentKind::PROF, weights);
    }
    edges::add_edge_like(function, shape.preheader, guard.exit, guard.block, |value| value);
    let answer = function.boolean(!guard.leaves_if);
    substitute(function, loops.blocks(shape.id), guard.condition, answer);
    edges::fold_terminator(module, function, guard.block);
    preheader
}

fn frozen(module: &llc_ir::Module, function: &mut Function, value: Value, place: Value) -> Value {
    if poison::is_well_defined(function.view(module), value) {
        value
    } else {
        function.before(module, place).freeze(value)
    }
}

/// Walks the blocks, since a condition may have uses in any number of loops.
fn substitute(function: &mut Function, blocks: &[Block], old: Value, new: Value) {
    for &block in blocks {
        let mut next = function.first(block);
        while let Some(instruction) = next {
            next = function.next(instruction);
            while let Some(index) = function.operands(instruction).iter().position(|&it| it == old) {
                function.set_operand(instruction, index, new);
            }
        }
    }
}

fn choices(view: View, loops: &Loops, shape: Shape) -> SmallVec<[Choice; 4]> {
    let own = loops.blocks(shape.id).iter().filter(|&&block| loops.innermost(block) == Some(shape.id));
    let choice = |user: Value| {
        let operation = Some(view.operation(user))
            .filter(|it| matches!(it, Operation::Branch | Operation::Switch | Operation::Select))?;
        let (first, count) = (view.operand(user, 0), view.operands(user).len() as u32);
        let value = match operation {
            Operation::Branch => {
                [true, false].into_iter().find_map(|answer| deciding_part(&view, loops, shape, first, answer, 3))?
            }
            Operation::Select if view.ty(first).is_vector() || view.ty(user) == llc_ir::Type::I1 => return None,
            _ => Some(first).filter(|&it| count > 1 && is_fixed(&view, loops, shape, it))?,
        };
        Some(Choice { value, user, copies: if operation == Operation::Switch { count - 1 } else { 1 } })
    };
    own.flat_map(|&block| view.function.instructions(block)).filter_map(choice).collect()
}

/// Makes copies dearer where there are many already, or would be.
fn crowding(loops: &Loops, shape: Shape, choices: &[Choice]) -> u32 {
    let outermost = || loops.iter().take(4 * MAX_GROWTH as usize).filter(|&id| loops.parent(id).is_none()).count() / 2;
    let siblings = loops.parent(shape.id).map_or_else(outermost, |parent| loops.children(parent).len());
    (siblings.clamp(1, MAX_GROWTH as usize) as u32) << (choices.len() as u32).saturating_sub(FREE_CONDITIONS).min(8)
}

/// The size of what both versions keep, times the number of copies.
fn price(
    view: View,
    loops: &Loops,
    dominators: &Dominators,
    shape: Shape,
    choice: Choice,
    size: u32,
    crowding: u32,
) -> u32 {
    let (block, is_whole) = (view.block(choice.user), view.operand(choice.user, 0) == choice.value);
    if view.operation(choice.user) == Operation::Select {
        return size.saturating_mul(crowding);
    }
    let mut arms = view.distinct_successors(block);
    arms.retain(|arm| loops.contains(shape.id, *arm));
    let is_exit = is_whole && arms.len() == 1 && dominators.dominates(block, shape.latch);
    arms.retain(|arm| is_whole && *arm != shape.header && view.predecessors(*arm).all(|from| from == block));
    let is_shared = |&&block: &&Block| !arms.iter().any(|&arm| dominators.dominates(arm, block));
    let shared: u32 = loops.blocks(shape.id).iter().filter(is_shared).map(|&block| size::of_block(view, block)).sum();
    shared.saturating_mul(choice.copies).saturating_mul(if is_exit { 1 } else { crowding })
}

/// Whether the loop is sure to branch on `value`, which then cannot be poison.
fn is_tested_first(view: View, shape: Shape, value: Value) -> bool {
    let terminator = view.terminator(shape.header);
    matches!(view.operation(terminator), Operation::Branch | Operation::Switch)
        && view.operand(terminator, 0) == value
        && view.instructions(shape.header).all(|it| view.always_continues(it))
}

/// A `switch` loses one case at a time.
fn copy(context: &mut Context, loops: &Loops, shape: Shape, Choice { value, user, .. }: Choice) {
    let (module, function, blocks) = (context.module, &mut *context.function, loops.blocks(shape.id));
    let entrance = function.terminator(shape.preheader);
    let is_defined = is_tested_first(function.view(module), shape, value);
    let tested = if is_defined { value } else { frozen(module, function, value, entrance) };
    let case = (function.operation(user) == Operation::Switch).then(|| function.operand(user, 1));
    let condition = case.map_or(tested, |case| function.before(module, entrance).icmp(IntPredicate::Eq, tested, case));
    let copies = loop_form::version(module, function, shape, blocks, condition).copies;
    let others: Vec<Block> = blocks.iter().map(|&block| copies.block(block)).collect();
    let [yes, no] = [true, false].map(|answer| function.boolean(answer));
    substitute(function, blocks, value, case.unwrap_or(yes));
    if case.is_some() {
        let switch = copies.value(user);
        edges::forget_edge(function, function.block(switch), function.block_operands(switch)[1]);
        function.remove_incoming(switch, 1);
        function.detach(switch, llc_ir::AttachmentKind::PROF);
        // Were it undefined, another look at it could still find the case that has gone.
        function.set_operand(switch, 0, tested);
    } else {
        substitute(function, &others, value, no);
    }
    tidy::blocks(module, function, blocks);
    tidy::blocks(module, function, &others);
}
