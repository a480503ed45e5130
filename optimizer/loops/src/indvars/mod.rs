//! Simplifies induction variables and what is computed from them.
//!
//! It goes over all loops three times: to fold what scalar evolution knows, to widen narrow variables, and to merge
//! equal ones and make exits test for equality. Nothing is erased within a stage, so the analysis stays true; edges
//! never change.

mod exits;
mod users;
mod widening;

use llc_ir::graph::Loops;
use llc_ir::{BinaryOp, Operation, Statistic, Value};
use llc_opt_analysis::evolution::{Evolution, Expander, Expression};
use llc_opt_analysis::loop_form::{self, Shape};
use llc_opt_analysis::{Context, poison};
use llc_opt_core::{Function, View, cleanup};
use smallvec::SmallVec;

static MERGED: Statistic =
    Statistic { pass: "indvars", description: "Number of congruent induction variables eliminated" };

/// How many phis of a header, and how many values that derive from each, are looked at.
const MAX_PHIS: usize = 64;
const MAX_DERIVED: usize = 256;

struct Stage<'a, 'b> {
    context: &'a mut Context<'b>,
    loops: &'a Loops,
    evolution: Evolution,
    expander: Expander,
    /// What may be dead once the stage ends.
    replaced: Vec<Value>,
}

pub fn run(context: &mut Context) {
    let loops = context.function.loops();
    let shapes: Vec<Shape> = loops.iter().rev().filter_map(|id| Shape::of(context.function, &loops, id)).collect();
    let evolution = Evolution::new(context.function);
    let mut stage = Stage { context, loops: &loops, evolution, expander: Expander::default(), replaced: Vec::new() };
    for &shape in &shapes {
        stage.simplify_users(shape);
        stage.replace_exit_values(shape);
        stage.fold_exits(shape);
    }
    stage.finish();
    shapes.iter().for_each(|&shape| stage.widen(shape));
    stage.finish();
    for &shape in &shapes {
        stage.merge_congruent(shape);
        stage.replace_exit_tests(shape);
    }
    stage.finish();
}

impl Stage<'_, '_> {
    fn finish(&mut self) {
        let (module, function) = (self.context.module, &mut *self.context.function);
        if self.replaced.is_empty() {
            return;
        }
        while let Some(value) = self.replaced.pop() {
            if cleanup::is_dead(module, function, value) {
                self.replaced.extend_from_slice(function.operands(value));
                llc_opt_core::debug::salvage(module, function, value);
                function.erase(value);
            } else if let Some(phi) = idle_counter(function, value) {
                self.replaced.extend_from_slice(function.operands(phi));
                function.discard(phi);
            }
        }
        (self.evolution, self.expander) = (Evolution::new(function), Expander::default());
    }

    fn replace(&mut self, old: Value, new: Value) {
        self.context.function.replace_uses(old, new);
        self.replaced.push(old);
    }

    fn expand(&mut self, expression: Expression, place: Value) -> Value {
        self.expander.expand(&mut self.evolution, self.context.module, self.context.function, expression, place)
    }

    /// The phis of the header that are recurrences.
    fn inductions(&mut self, shape: Shape) -> SmallVec<[Value; 8]> {
        let view = self.context.view();
        let phis = view.phis(shape.header).take(self.context.cap(MAX_PHIS));
        phis.filter(|&phi| self.evolution.recurrence_of(view, phi, shape.id).is_some()).collect()
    }

    /// The instructions in the loop that use `phi`, or a recurrence that is computed from it.
    fn derived(&mut self, shape: Shape, phi: Value) -> Vec<Value> {
        let (view, limit) = (self.context.view(), self.context.cap(MAX_DERIVED));
        let (mut found, mut next) = (vec![phi], 0);
        while let Some(&value) = found.get(next) {
            next += 1;
            let is_followed = value == phi
                || matches!(
                    view.operation(value),
                    Operation::Binary(_) | Operation::Cast(_) | Operation::GetElementPtr { .. }
                ) && view.ty(value).is_pointer() == view.ty(phi).is_pointer()
                    && self.evolution.recurrence_of(view, value, shape.id).is_some();
            for user in view.users(value).take(if is_followed { limit.saturating_sub(found.len()) } else { 0 }) {
                if !view.is_phi(user) && !self.is_invariant(shape, user) && !found.contains(&user) {
                    found.push(user);
                }
            }
        }
        found
    }

    fn is_invariant(&self, shape: Shape, value: Value) -> bool {
        loop_form::is_invariant(self.context.function, self.loops, shape.id, value)
    }

    /// Replaces a variable by another that is equal to it, or to its low bits.
    fn merge_congruent(&mut self, shape: Shape) {
        let mut phis = self.inductions(shape);
        phis.sort_by_key(|&phi| std::cmp::Reverse(self.context.function.ty(phi).bits()));
        for (index, &phi) in phis.iter().enumerate().skip(1) {
            let Some(&kept) = phis[..index].iter().find(|&&kept| self.can_stand_for(shape, kept, phi)) else {
                continue;
            };
            let (module, function) = (self.context.module, &mut *self.context.function);
            let [ours, theirs] = [kept, phi].map(|it| shape.start_and_next(function, it).1);
            let old_flags = function.flags(ours);
            if !self.evolution.is_never_poison(kept) {
                let is_twin =
                    function.ty(kept) == function.ty(phi) && function.operation(ours) == function.operation(theirs);
                let shared = function.flags(theirs) & function.flags(ours);
                function.set_flags(
                    ours,
                    if is_twin && function.operands(theirs) == [phi, function.operand(ours, 1)] {
                        shared
                    } else {
                        llc_ir::Flags::empty()
                    },
                );
            }
            if function.flags(ours) != old_flags {
                // The analysis has noted that the variable does not wrap, which is not so for its new users.
                (self.evolution, self.expander) = (Evolution::new(function), Expander::default());
            }
            let ty = function.ty(phi);
            let value = function.before(module, function.first_insertion_point(shape.header)).cast(
                llc_ir::CastOp::Trunc,
                kept,
                ty,
            );
            self.replace(phi, value);
            self.context.count(&MERGED, 1);
        }
    }

    fn can_stand_for(&mut self, shape: Shape, kept: Value, phi: Value) -> bool {
        let view = self.context.view();
        let ((start, next), (other_start, other_next)) =
            (shape.start_and_next(&view, kept), shape.start_and_next(&view, phi));
        let (ours, theirs, ty) = (self.evolution.of(view, kept), self.evolution.of(view, phi), view.ty(phi));
        let is_direct = !view.is_phi(next)
            && matches!(*view.operands(next), [first, step] if first == kept && self.is_invariant(shape, step));
        let is_narrower = ty.is_integer() && view.ty(kept).is_integer();
        is_direct
            && (start == other_start || view.as_int(start).is_some())
            && (ours == theirs || is_narrower && self.evolution.truncate(ours, ty) == theirs)
            && (self.evolution.is_never_poison(kept) || adds_no_poison(view, next, other_next))
    }
}

/// Whether the step `next`, once it has lost its flags, still adds, and adds poison only if the step `other` does.
fn adds_no_poison(view: View, next: Value, other: Value) -> bool {
    let amount = view.operand(next, 1);
    view.operation(next) != Operation::Binary(BinaryOp::Or)
        && (poison::is_never_poison(view, amount) || !view.is_phi(other) && view.operands(other).contains(&amount))
}

/// The phi of a cycle of two, of which `value` is one, that nothing else uses.
fn idle_counter(function: &Function, value: Value) -> Option<Value> {
    let only_user = |it| function.users(it).next().filter(|_| function.has_one_use(it));
    let other = only_user(value).filter(|&other| only_user(other) == Some(value))?;
    let (phi, step) = if function.is_phi(value) { (value, other) } else { (other, value) };
    let is_pure = matches!(function.operation(step), Operation::Binary(_) | Operation::GetElementPtr { .. });
    (function.is_phi(phi) && is_pure).then_some(phi)
}
