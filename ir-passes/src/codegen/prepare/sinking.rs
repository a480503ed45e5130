//! Brings to their users the two kinds of operand that the selector cannot reach: it looks through no phi, and repeats
//! no arithmetic that has several users.

use llc_ir::{BinaryOp, Body, Changed, IntPredicate, Operation, Statistic, UseCounts, Users, Value};

use crate::Context;

static ADDRESSES: Statistic = Statistic { pass: "codegenprepare", description: "Addresses sunk through a phi" };
static MASKS: Statistic = Statistic { pass: "codegenprepare", description: "Masks sunk to their tests" };

/// No more are sunk in one function, since each is moved past the other phis of its block.
const MOST_ADDRESSES: usize = 256;

pub(super) fn sink(context: &mut Context) -> Changed {
    let body = &mut *context.body;
    if body.block_count() == 1 {
        return Changed::Nothing;
    }
    let (mut phis, mut tests) = (Vec::new(), Vec::new());
    for value in body.values() {
        match body.operation(value) {
            Operation::Phi if joins_equal_addresses(body, value) => phis.push(value),
            Operation::ICmp(IntPredicate::Eq | IntPredicate::Ne) => {
                tests.extend(tested_bit(body, value).zip(Some(value)))
            }
            _ => {}
        }
    }
    phis.truncate(context.limits.cap(MOST_ADDRESSES));
    retain_addresses(body, &mut phis);
    sink_addresses(body, &phis);
    let masks = sink_masks(body, tests);
    context.statistics.add(&ADDRESSES, phis.len());
    context.statistics.add(&MASKS, masks);
    Changed::instructions_if(phis.len() + masks > 0)
}

/// Whether every input is the same pointer plus the same constant. That pointer then dominates the phi.
#[inline]
fn joins_equal_addresses(body: &Body, phi: Value) -> bool {
    let Some((&first, others)) = body.operands(phi).split_first().filter(|_| body.ty(phi).is_pointer()) else {
        return false;
    };
    let is_equal =
        |&other: &Value| body.operation(other) == body.operation(first) && body.operands(other) == body.operands(first);
    matches!(body.operation(first), Operation::GetElementPtr { .. })
        && others.iter().all(is_equal)
        && others.iter().any(|&other| other != first)
        && body.operands(first)[1..].iter().all(|&index| body.is_constant(index))
        && body.block_of(phi).is_some_and(|block| body.block_of(body.operand(first, 0)) != Some(block))
}

/// Keeps the phis that are only loaded from and stored to. Any other use needs the sum in a register all the same.
fn retain_addresses(body: &Body, phis: &mut Vec<Value>) {
    if phis.is_empty() {
        return;
    }
    let users = Users::of(body);
    let accesses = |phi, user| match body.operation(user) {
        Operation::Store(_) => body.operand(user, 0) != phi,
        operation => matches!(operation, Operation::Load(_)),
    };
    let is_pad = |block| body.operation(body.first_non_phi(block)).is_exception_pad();
    phis.retain(|&phi| {
        users.get(phi).iter().all(|&user| accesses(phi, user)) && !body.block_of(phi).is_some_and(is_pad)
    });
}

fn sink_addresses(body: &mut Body, phis: &[Value]) {
    for &phi in phis {
        let (address, block) = (body.operand(phi, 0), body.block_of(phi).expect("the phi is in a block"));
        let (operands, anchor) = (body.operands(address).to_vec(), body.first_non_phi(block));
        body.redefine(phi, body.operation(address), body.ty(phi), &operands, &[]);
        body.move_before(anchor, phi);
    }
}

/// The `and` with one bit that `compare` tests for zero. Every target does both in one instruction.
#[inline]
fn tested_bit(body: &Body, compare: Value) -> Option<Value> {
    let &[masked, zero] = body.operands(compare) else { return None };
    let is_bit = || body.as_integer(body.operand(masked, 1)).is_some_and(u64::is_power_of_two);
    let is_test = body.operation(masked) == Operation::Binary(BinaryOp::And) && body.is_zero(zero) && is_bit();
    (is_test && !body.is_removed(compare)).then_some(masked)
}

/// Gives each test its own copy of an `and` that is only tested. The selector drops the original.
fn sink_masks(body: &mut Body, mut tests: Vec<(Value, Value)>) -> usize {
    tests.sort_unstable();
    let (mut uses, mut sunk) = (None, 0);
    for group in tests.chunk_by(|one, other| one.0 == other.0).filter(|group| group.len() > 1) {
        if uses.get_or_insert_with(|| UseCounts::of(body)).get(group[0].0) as usize == group.len() {
            for &(masked, compare) in group {
                let copy = body.duplicate(masked);
                body.set_location(copy, body.location(compare));
                body.insert_before(compare, copy);
                body.operands_mut(compare)[0] = copy;
            }
            sunk += 1;
        }
    }
    sunk
}
