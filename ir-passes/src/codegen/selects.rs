//! `select-optimize`: turns a `select` into a branch where that is faster than a conditional move.
//!
//! A conditional move waits for its condition and for both operands; a branch waits for neither, but may be predicted
//! wrongly. So a branch is chosen only with a reason: a profile that says it is predictable, a costly operand that it can
//! skip, or a slow condition that each iteration of a loop would hand to the next.

use llc_ir::{AttachmentKind, BinaryOp, Block, Body, Builder, Changed, Intrinsic, Module, Opcode, Operation};
use llc_ir::{Result, Statistic, Type, UseCounts, Value};
use smallvec::SmallVec;

use crate::Context;

static CONVERTED: Statistic = Statistic { pass: "select-optimize", description: "Selects turned into branches" };

/// A branch is predictable if it goes one way this many times as often as the other.
const PREDICTABLE_RATIO: u64 = 99;
/// The cycles that a branch of unknown odds is expected to lose: a quarter of those of a wrong prediction.
const EXPECTED_PENALTY: u32 = 5;
/// How many instructions are followed from a `select` back to its phi.
const LONGEST_CHAIN: u32 = 5;
const MOST_IN_GROUP: usize = 16;

/// Adjacent selects on one condition, which share a branch.
type Group = SmallVec<[Value; 4]>;

pub fn run(context: &mut Context) -> Result<Changed> {
    let (module, body) = (context.module, &mut *context.body);
    if !body.contents().has(Opcode::Select) || crate::optimizes_for_size(module, body) {
        return Ok(Changed::Nothing);
    }
    let mut judge = Judge { module, uses: None };
    let mut groups: Vec<Group> = Vec::new();
    // Backwards, so that splitting a block many times moves each instruction once.
    for last in body.values().rev().filter(|&value| ends_group(body, value)) {
        let earlier = |&select: &Value| body.previous(select).filter(|&other| are_alike(body, select, other));
        let group: Group = std::iter::successors(Some(last), earlier).take(MOST_IN_GROUP).collect();
        let is_unpredictable = |&select: &Value| body.attachment(select, AttachmentKind::UNPREDICTABLE).is_some();
        if !group.iter().any(is_unpredictable) && group.iter().any(|&select| judge.wants_branch(body, select)) {
            groups.push(group.into_iter().rev().collect());
        }
    }
    for group in &groups {
        context.statistics.add(&CONVERTED, group.len());
        convert(body, &mut judge, group);
    }
    Ok(Changed::control_flow_if(!groups.is_empty()))
}

fn are_alike(body: &Body, select: Value, other: Value) -> bool {
    body.operation(other) == Operation::Select && body.operand(other, 0) == body.operand(select, 0)
}

#[inline]
fn ends_group(body: &Body, value: Value) -> bool {
    matches!(body.operation(value), Operation::Select)
        && body.ty(body.operand(value, 0)) == Type::I1
        && body.next(value).is_some_and(|next| !are_alike(body, value, next))
}

struct Judge<'a> {
    module: &'a Module,
    uses: Option<UseCounts>,
}

impl Judge<'_> {
    fn wants_branch(&mut self, body: &Body, select: Value) -> bool {
        // A choice between truth values is a logical operation.
        body.ty(select) != Type::I1
            && (self.is_predictable(body, select)
                || (1..=2).any(|side| self.is_worth_skipping(body, select, body.operand(select, side)))
                || delays_loop(body, select))
    }

    fn is_predictable(&self, body: &Body, select: Value) -> bool {
        let Some(weights) = body.branch_weights(self.module, select) else { return false };
        let (least, most) = (weights.clone().min().unwrap_or(0), weights.max().unwrap_or(0));
        u64::from(most) > PREDICTABLE_RATIO * u64::from(least)
    }

    fn is_worth_skipping(&mut self, body: &Body, select: Value, operand: Value) -> bool {
        let is_costly = match body.operation(operand) {
            Operation::Binary(BinaryOp::FDiv | BinaryOp::FRem) => true,
            Operation::Binary(operation) => operation.is_division() && !body.is_constant(body.operand(operand, 1)),
            Operation::Call(_) => body.intrinsic_of(self.module, operand) == Some(Intrinsic::Sqrt),
            _ => false,
        };
        is_costly
            && body.block_of(operand) == body.block_of(select)
            && self.uses.get_or_insert_with(|| UseCounts::of(body)).get(operand) == 1
    }
}

/// Whether the select depends on its own last result much later through its condition than through its operands.
fn delays_loop(body: &Body, select: Value) -> bool {
    let latency = |operand| carried_latency(body, select, body.operand(select, operand), LONGEST_CHAIN);
    latency(0).is_some_and(|condition| condition >= EXPECTED_PENALTY + latency(1).max(latency(2)).unwrap_or(0))
}

/// The cycles from a phi that receives `select` to `value`. Loads are not followed: a loop that loads by what it chose
/// is a search, and its choices are as good as random.
fn carried_latency(body: &Body, select: Value, value: Value, depth: u32) -> Option<u32> {
    let own = match body.operation(value) {
        Operation::Phi => return body.operands(value).iter().take(2).any(|&input| input == select).then_some(0),
        _ if depth == 0 => return None,
        Operation::Binary(operation) if operation.is_division() || operation == BinaryOp::FDiv => 14,
        Operation::Binary(operation) if operation.is_float() || operation == BinaryOp::Mul => 3,
        Operation::FCmp(_) => 3,
        Operation::Binary(_) | Operation::ICmp(_) | Operation::Cast(_) => 1,
        _ => return None,
    };
    let inputs = body.operands(value).iter().filter_map(|&operand| carried_latency(body, select, operand, depth - 1));
    Some(own + inputs.max()?)
}

fn convert(body: &mut Body, judge: &mut Judge, group: &[Value]) {
    let (first, module) = (group[0], judge.module);
    let skipped = [1, 2].map(|side| -> Group {
        let operands = group.iter().map(|&select| body.operand(select, side));
        operands.filter(|&operand| judge.is_worth_skipping(body, first, operand)).collect()
    });
    let head = body.block_of(first).expect("a select is in a block");
    let (condition, location, join) = (body.operand(first, 0), body.location(first), body.split_block(first));
    let arms: [Block; 2] = skipped.map(|operands| {
        let arm = body.add_block_after(head);
        let jump = Builder::at_end(module, body, arm, location).jump(join);
        operands.into_iter().for_each(|operand| body.move_before(jump, operand));
        arm
    });
    let branch = Builder::at_end(module, body, head, location).branch(condition, arms[0], arms[1]);
    if let Some(weights) = group.iter().find_map(|&select| body.attachment(select, AttachmentKind::PROF)) {
        body.attach(branch, AttachmentKind::PROF, weights);
    }
    for &select in group {
        // An earlier member of the group is a phi by now.
        let inputs = [0, 1].map(|side| match body.operand(select, side + 1) {
            member if group.contains(&member) => body.operand(member, side),
            other => other,
        });
        body.redefine(select, Operation::Phi, body.ty(select), &inputs, &arms);
        body.detach(select, AttachmentKind::PROF);
    }
}
