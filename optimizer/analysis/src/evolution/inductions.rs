//! Recognizes the phis that step, and tells whether they wrap.
//!
//! Here `NSW` says that adding the step never leaves the range of signed numbers, and `NUW` that it never leaves that
//! of unsigned ones. The step counts as signed for both, so an unsigned number that counts down to zero has `NUW`.

use llc_ir::graph::Loop;
use llc_ir::{BinaryOp, CastOp, Flags, Operation, Value};
use llc_opt_core::View;
use smallvec::SmallVec;

use super::{Evolution, Expression, Interval, Recurrence};
use crate::loop_form::{self, Shape};

const BOTH: Flags = Flags::NSW.union(Flags::NUW);

/// How many instructions may lie between a phi and its next value.
const MAX_CHAIN: u32 = 16;

/// How many uses are searched for one that must not be poison.
const MAX_USES: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Induction {
    pub id: Loop,
    pub start: Value,
    pub step: Expression,
    /// They hold unless the phi is poison.
    pub flags: Flags,
    /// Whether the loop cannot go on with a phi that is poison.
    pub is_checked: bool,
}

impl Evolution {
    pub(super) fn translate_phi(&mut self, view: View, phi: Value) -> Option<Expression> {
        let block = view.block(phi);
        let id = self.loops.innermost(block).filter(|&id| self.loops.header(id) == block)?;
        let shape = Shape::of(&view, &self.loops, id)?;
        let (first, next) = shape.start_and_next(&view, phi);
        let unknown = self.unknown(view, phi);
        self.of_values.insert((phi, 0, false), unknown);
        let Some((step, flags)) = self.distance_from(view, phi, next, id, &mut { MAX_CHAIN }) else {
            return self.follower(view, first, next, id);
        };
        let start = self.of_operand(view, phi, first, view.ty(phi), false);
        (self.is_invariant(start, id) && self.is_invariant(step, id)).then_some(())?;
        let (expression, is_checked) = (self.recurrence(start, step, id), self.is_checked(view, shape, phi, next));
        if expression != start {
            self.inductions.insert(phi, Induction { id, start: first, step, flags, is_checked });
            self.entries[expression].flags |= if is_checked { flags } else { Flags::empty() };
        }
        Some(expression)
    }

    /// A phi that holds what another recurrence was in the iteration before.
    fn follower(&mut self, view: View, first: Value, next: Value, id: Loop) -> Option<Expression> {
        let Recurrence { start: second, step, .. } = self.recurrence_of(view, next, id)?;
        let start = self.of(view, first);
        (self.add(start, step) == second).then(|| self.recurrence(start, step, id))
    }

    /// What is added on the way from `phi` to `value`, and how that cannot wrap.
    fn distance_from(
        &mut self,
        view: View,
        phi: Value,
        value: Value,
        id: Loop,
        fuel: &mut u32,
    ) -> Option<(Expression, Flags)> {
        let ty = Some(view.ty(phi)).filter(|ty| ty.is_integer()).unwrap_or(llc_ir::Type::I64);
        if value == phi {
            return Some((self.constant(ty, 0), BOTH));
        }
        *fuel = fuel.checked_sub(1)?;
        let block = view.block_of(value).filter(|&block| self.loops.innermost(block) == Some(id))?;
        if view.is_phi(value) {
            (block != self.loops.header(id)).then_some(())?;
            let mut each = view.operands(value).iter().map(|&it| self.distance_from(view, phi, it, id, fuel));
            let first = each.next()??;
            return each.try_fold(first, |all, one| one.filter(|one| one.0 == all.0).map(|one| (all.0, all.1 & one.1)));
        }
        let (earlier, amount, flags) = self.as_step(view, value, id)?;
        let (before, their_flags) = self.distance_from(view, phi, earlier, id, fuel)?;
        let total = self.add(before, amount);
        let is_exact = match [before, amount, total].map(|it| self.as_constant(it)) {
            [Some(0), ..] => true,
            [Some(before), Some(amount), total] => before.checked_add(amount) == total,
            _ => false,
        };
        Some((total, if is_exact { flags & their_flags } else { Flags::empty() }))
    }

    /// For an instruction that adds an invariant to something: that something, the invariant, and how it cannot wrap.
    fn as_step(&mut self, view: View, value: Value, id: Loop) -> Option<(Value, Expression, Flags)> {
        let (flags, operands) = (view.flags(value), view.operands(value));
        let is_fixed = |this: &Self, operand: Value| {
            let is_outside = |&it: &Value| loop_form::is_invariant(&view, &this.loops, id, it);
            is_outside(&operand)
                || !view.is_phi(operand)
                    && view.is_speculatable(operand)
                    && view.operands(operand).iter().all(is_outside)
        };
        let (op, side) = match view.operation(value) {
            Operation::GetElementPtr { .. } if operands[1..].iter().all(|&it| is_fixed(self, it)) => {
                let flags = if flags.contains(Flags::NUSW) { Flags::NUW } else { Flags::empty() };
                return Some((operands[0], self.offset_of(view, value)?, flags));
            }
            Operation::Binary(op @ (BinaryOp::Add | BinaryOp::Or)) => (op, usize::from(is_fixed(self, operands[1]))),
            Operation::Binary(BinaryOp::Sub) => (BinaryOp::Sub, 1),
            _ => return None,
        };
        (is_fixed(self, operands[side]) && (op != BinaryOp::Or || flags.contains(Flags::DISJOINT))).then_some(())?;
        let (mut flags, amount) = (if op == BinaryOp::Or { BOTH } else { flags & BOTH }, self.of(view, operands[side]));
        if !flags.is_empty() {
            let least = self.bounds(view, amount, None).signed.low;
            flags.set(Flags::NUW, flags.contains(Flags::NUW) && least >= 0);
            if op == BinaryOp::Sub && least == Interval::full(self.bits(amount), true).low {
                flags = Flags::empty();
            }
        }
        Some((operands[1 - side], self.scale(amount, if op == BinaryOp::Sub { -1 } else { 1 }), flags))
    }

    fn is_checked(&self, view: View, shape: Shape, phi: Value, next: Value) -> bool {
        let precedes_latch = |user| {
            let block = view.block(user);
            self.loops.contains(shape.id, block) && self.dominators.dominates(block, shape.latch)
        };
        let runs_first = |user| {
            let mut earlier = view.instructions(shape.header).take_while(|&it| it != user);
            view.block(user) == shape.header && earlier.all(|it| view.always_continues(it))
        };
        must_not_be_poison(view, next, precedes_latch) || must_not_be_poison(view, phi, runs_first)
    }

    /// For a phi that is a recurrence: whether its loop could not go on if it were poison.
    pub fn is_never_poison(&self, phi: Value) -> bool {
        self.inductions.get(&phi).is_some_and(|induction| induction.is_checked)
    }

    /// How the recurrence of `value` in the loop `id` cannot wrap, provided that the value is poison in no iteration.
    pub fn flags_of(&mut self, view: View, mut value: Value, id: Loop) -> Flags {
        let (expression, mut flags) = (self.of(view, value), BOTH);
        let known = self.entries[expression].flags;
        for _ in 0..MAX_CHAIN {
            if let Some(induction) = self.inductions.get(&value) {
                return known | if induction.id == id { flags & induction.flags } else { Flags::empty() };
            }
            if let Operation::Cast(op @ (CastOp::SExt | CastOp::ZExt)) = view.operation(value)
                && self.recurrence_of(view, value, id).is_some()
            {
                // An extension is only a recurrence if its operand does not wrap.
                return known | flags & if op == CastOp::ZExt { BOTH } else { Flags::NSW };
            }
            if view.operation(value) == Operation::Cast(CastOp::Trunc) && self.has_small_step(view, value, id) {
                return known | flags & view.flags(value);
            }
            let Some((earlier, _, own)) = self.as_step(view, value, id) else { break };
            (value, flags) = (earlier, flags & own);
        }
        known
    }

    /// Whether a truncation keeps the step of its operand.
    fn has_small_step(&mut self, view: View, truncation: Value, id: Loop) -> bool {
        let [narrow, wide] = [truncation, view.operand(truncation, 0)].map(|it| {
            let step = self.recurrence_of(view, it, id)?.step;
            self.as_constant(step)
        });
        narrow.is_some() && narrow == wide
    }

    /// For a value that has just been stepped by the constant `step`, whether it did so without wrapping.
    pub(super) fn flags_of_last_step(&mut self, view: View, value: Value, id: Loop, step: Expression) -> Flags {
        self.as_step(view, value, id).filter(|found| found.1 == step).map_or(Flags::empty(), |found| found.2)
    }
}

/// Whether poison in `value` reaches a branch or an address in an instruction that `is_reached` accepts.
fn must_not_be_poison(view: View, value: Value, is_reached: impl Fn(Value) -> bool) -> bool {
    let (mut poisoned, mut fuel) = (SmallVec::<[Value; 8]>::from_elem(value, 1), MAX_USES);
    while let Some(value) = poisoned.pop() {
        for operand in view.uses(value).take(fuel) {
            fuel -= 1;
            match (view.operation(operand.user), operand.index) {
                (Operation::Branch | Operation::Switch | Operation::Load(_), 0) | (Operation::Store(_), 1)
                    if is_reached(operand.user) =>
                {
                    return true;
                }
                (Operation::Select, 0)
                | (
                    Operation::Binary(_) | Operation::Cast(_) | Operation::ICmp(_) | Operation::GetElementPtr { .. },
                    _,
                ) => {
                    poisoned.push(operand.user);
                }
                _ => {}
            }
        }
    }
    false
}
