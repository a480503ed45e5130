//! Finds how many first iterations differ from the others: in a phi that then stays the same, or in a comparison.

use llc_ir::graph::Loops;
use llc_ir::{IntPredicate, Operation, Value};
use llc_opt_analysis::evolution::Evolution;
use llc_opt_analysis::loop_form::{self, Shape, hints};
use llc_opt_core::View;
use smallvec::SmallVec;

use super::Plan;

const MAX_COUNT: u32 = 3;

/// There is `room` for so many copies of the loop.
pub(super) fn plan(view: View, evolution: &mut Evolution, loops: &Loops, shape: Shape, room: u32) -> Option<Plan> {
    let most =
        evolution.counts(view, shape.id).max.map_or(MAX_COUNT, |most| most.min(MAX_COUNT.into()) as u32).min(room);
    let is_done = ["llvm.loop.peeled.count", "llvm.loop.isvectorized"]
        .iter()
        .any(|name| hints::get(view, shape.latch, name).is_some());
    (most > 0 && !is_done).then_some(())?;
    shape.latch_exit(&view, loops)?;
    let mut count =
        view.phis(shape.header).filter_map(|phi| settles_after(view, loops, shape, phi, most)).max().unwrap_or(0);
    let mut decided = SmallVec::new();
    for user in loop_form::instructions(&view, loops, shape.id).filter(|&it| it != view.terminator(shape.latch)) {
        if matches!(view.operation(user), Operation::Branch | Operation::Select)
            && let compare = view.operand(user, 0)
            && !decided.iter().any(|&(known, _)| known == compare)
            && let Some((needed, answer)) = is_decided_after(view, evolution, loops, shape, compare, most)
        {
            count = count.max(needed);
            decided.push((compare, answer));
        }
    }
    (count > 0).then_some(Plan::Peel { count, decided })
}

/// After how many iterations a phi has its last value.
fn settles_after(view: View, loops: &Loops, shape: Shape, mut phi: Value, most: u32) -> Option<u32> {
    for count in 1..=most {
        let next = shape.start_and_next(&view, phi).1;
        if loop_form::is_invariant(&view, loops, shape.id, next) {
            return Some(count);
        }
        phi = Some(next).filter(|&next| view.is_phi(next) && view.block(next) == shape.header)?;
    }
    None
}

/// After how many iterations a comparison of a counter stays the same, and what it is then.
fn is_decided_after(
    view: View,
    evolution: &mut Evolution,
    loops: &Loops,
    shape: Shape,
    compare: Value,
    most: u32,
) -> Option<(u32, bool)> {
    use IntPredicate::*;
    let (Operation::ICmp(predicate), &[left, right]) = (view.operation(compare), view.operands(compare)) else {
        return None;
    };
    (loop_form::is_invariant(&view, loops, shape.id, right) && view.ty(left).is_integer()).then_some(())?;
    let recurrence = evolution.recurrence_of(view, left, shape.id)?;
    let (step, moving, limit) =
        (evolution.as_constant(recurrence.step)?, evolution.of(view, left), evolution.of(view, right));
    let distance = evolution.constant_difference(limit, recurrence.start)?;
    let meeting = u32::try_from(distance.checked_div(step)?).ok().filter(|&it| it <= most)?;
    if predicate.is_equality() {
        let never_returns = [true, false].into_iter().any(|is_signed| evolution.never_wraps(view, moving, is_signed));
        return (never_returns && distance % step == 0 && meeting < most).then_some((meeting + 1, predicate == Ne));
    }
    let answer = matches!(predicate, Sgt | Sge | Ugt | Uge) == (step > 0);
    evolution.never_wraps(view, moving, predicate.is_signed()).then_some(())?;
    let count = (0..=most).find(|&count| {
        let value = evolution.add_constant(recurrence.start, step.wrapping_mul(count.into()));
        evolution.proves(view, if answer { predicate } else { predicate.inverse() }, value, limit, shape.preheader)
    });
    count.filter(|&count| count > 0).map(|count| (count, answer))
}
