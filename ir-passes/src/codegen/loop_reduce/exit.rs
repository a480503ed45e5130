//! Decides when the test that ends a loop may be made on a variable with a longer step.
//!
//! `x == 0` and `k * x == 0` differ where the product wraps, so that needs a reason why it does not.

use llc_ir::{BinaryOp, Body, CastOp, IntPredicate, Module, Operation, Value};

use super::Shape;
use super::affine::Affine;
use super::linear::{Linear, Term};
use super::survey::{Group, Kind};

/// A loop that accesses memory at up to this stride faults long before its address can wrap.
const LONGEST_STEP: u64 = 1 << 12;
/// What counts as small. No sum of a few small multiples of small numbers, times a step, comes near 2^63.
const SMALL_BITS: u32 = 33;
const SMALL_FACTOR: u64 = 1 << 8;
const SMALL_DEPTH: u32 = 3;

/// A compare that runs in each iteration and leaves the loop when its operands are equal.
pub struct Counter {
    pub group: usize,
    /// A 64-bit value that first becomes zero when the operands are equal.
    pub wide: Affine,
    /// For a narrow compare, how far its operands are apart at first.
    pub distance: Option<Linear>,
    /// Whether a multiple of `wide` could wrap to zero, did not a sweep through memory end the loop before.
    needs_sweep: bool,
}

impl Counter {
    pub fn find(module: &Module, body: &Body, shape: &Shape, groups: &[Group]) -> Option<Counter> {
        let (index, group) = groups.iter().enumerate().rfind(|(_, group)| ends_loop(body, shape, group))?;
        let Affine { start, step } = &group.affine;
        let stride = step.as_constant()?;
        if group.bits == 64 {
            let is_bounded = is_small_sum(body, start) || has_one_way_out(module, body, shape);
            return is_bounded.then(|| Counter {
                group: index,
                wide: group.affine.clone(),
                distance: None,
                needs_sweep: true,
            });
        }
        // Any other stride could meet the bound only after going round.
        if group.bits > 32 || !stride.unsigned_abs().is_power_of_two() {
            return None;
        }
        let distance = start.times(-stride.signum()).wrapped(group.bits);
        let extended = match distance.as_constant() {
            Some(constant) => Linear::constant(constant & ((1 << group.bits) - 1)),
            None => Linear::term(Term::Distance, 1),
        };
        let wide = Affine { start: extended.times(-stride.signum()), step: step.clone() };
        Some(Counter { group: index, wide, distance: Some(distance), needs_sweep: false })
    }

    /// The factor by which the test can be scaled to a 64-bit variable with this step.
    pub fn factor_for(&self, shape: &Shape, groups: &[Group], step: &Linear) -> Option<i64> {
        let stride = step.as_constant()?.unsigned_abs();
        let sweeps = |group: &Group| {
            group.kind == Kind::Address
                && group
                    .affine
                    .step
                    .as_constant()
                    .is_some_and(|own| (stride..=LONGEST_STEP).contains(&own.unsigned_abs()))
                && group.uses.iter().any(|access| shape.always_runs(access.place.block))
        };
        let is_safe = stride <= LONGEST_STEP && (!self.needs_sweep || groups.iter().any(sweeps));
        step.ratio_to(&self.wide.step).filter(|_| is_safe)
    }
}

fn ends_loop(body: &Body, shape: &Shape, group: &Group) -> bool {
    let (compare, block) = (group.uses[0].user, group.uses[0].place.block);
    if group.kind != Kind::Equality || !shape.always_runs(block) {
        return false;
    }
    let branch = body.terminator(block);
    let if_equal = usize::from(body.operation(compare) == Operation::ICmp(IntPredicate::Ne));
    body.operation(branch) == Operation::Branch
        && body.operand(branch, 0) == compare
        && !shape.contains(body.block_operands(branch)[if_equal])
}

/// Whether only one edge leaves the loop, and nothing in it can jump out, end the program or wait for ever.
fn has_one_way_out(module: &Module, body: &Body, shape: &Shape) -> bool {
    let exits = shape.blocks().iter().flat_map(|&block| body.successors(block)).filter(|&&to| !shape.contains(to));
    let goes_on = |instruction| match body.operation(instruction) {
        Operation::Call(_) => {
            body.call_has(module, instruction, llc_ir::AttributeKind::WillReturn)
                && body.call_has(module, instruction, llc_ir::AttributeKind::NoUnwind)
        }
        operation => operation.access().is_none_or(|access| access.is_plain()),
    };
    exits.count() == 1
        && !shape.loops.has_irreducible_cycles()
        && shape.blocks().iter().all(|&block| body.instructions(block).all(goes_on))
}

fn is_small_number(number: i64) -> bool {
    number.unsigned_abs() < 1 << SMALL_BITS
}

fn is_small_sum(body: &Body, sum: &Linear) -> bool {
    is_small_number(sum.constant)
        && sum.terms.iter().all(|&(term, factor)| {
            factor.unsigned_abs() <= SMALL_FACTOR
                && matches!(term, Term::Value(value) if is_small(body, value, SMALL_DEPTH))
        })
}

fn is_small(body: &Body, value: Value, depth: u32) -> bool {
    let is_small_unsigned = |value| match body.operation(value) {
        Operation::Cast(CastOp::ZExt) => body.ty(body.operand(value, 0)).bits() < SMALL_BITS,
        _ => body.as_signed(value).is_some_and(|number| number >= 0 && is_small_number(number)),
    };
    match (body.operation(value), body.operands(value)) {
        (Operation::Cast(CastOp::ZExt | CastOp::SExt), &[narrow]) => body.ty(narrow).bits() < SMALL_BITS,
        (Operation::Binary(BinaryOp::And), &[left, right]) => is_small_unsigned(left) || is_small_unsigned(right),
        (Operation::Binary(BinaryOp::Add | BinaryOp::Sub), &[left, right]) => {
            depth > 0 && is_small(body, left, depth - 1) && is_small(body, right, depth - 1)
        }
        _ => body.as_signed(value).is_some_and(is_small_number),
    }
}
