//! Counts a short loop whose test is no recurrence, such as `for (bit = 1; bit < 256; bit <<= 1)`, by running it.

use llc_ir::{CastOp, Operation, Value};
use llc_opt_core::{Int, View};
use smallvec::SmallVec;

use crate::loop_form::Shape;

const MAX_ITERATIONS: u64 = 80;
const MAX_DEPTH: u32 = 5;

type State = SmallVec<[(Value, Option<Int>); 4]>;

/// The first iteration in which `condition` is not `goes_on_if`.
pub(super) fn count(view: View, shape: Shape, condition: Value, goes_on_if: bool) -> Option<u64> {
    let start = |phi| Some((phi, Some(view.as_int(shape.start_and_next(&view, phi).0)?)));
    let mut state: State =
        view.phis(shape.header).filter(|&phi| view.ty(phi).is_integer()).filter_map(start).take(8).collect();
    for iteration in 0..MAX_ITERATIONS {
        if evaluate(view, &state, condition, MAX_DEPTH)?.is_one() != goes_on_if {
            return Some(iteration);
        }
        let next = |phi| evaluate(view, &state, shape.start_and_next(&view, phi).1, MAX_DEPTH);
        let later = state.iter().map(|&(phi, _)| (phi, next(phi))).collect();
        (std::mem::replace(&mut state, later) != state).then_some(())?;
    }
    None
}

fn evaluate(view: View, state: &State, value: Value, depth: u32) -> Option<Int> {
    let bits = Some(view.ty(value)).filter(|ty| ty.is_integer() && ty.bits() <= Int::MAX_BITS)?.bits();
    let operand = |index| evaluate(view, state, view.operand(value, index), depth.checked_sub(1)?);
    match view.operation(value) {
        Operation::Phi => state.iter().find(|known| known.0 == value)?.1,
        Operation::Binary(op) => operand(0)?.binary(op, view.flags(value), operand(1)?),
        Operation::Cast(CastOp::Trunc | CastOp::ZExt) => Some(operand(0)?.resize(bits)),
        Operation::Cast(CastOp::SExt) => Some(operand(0)?.resize_signed(bits)),
        Operation::ICmp(predicate) => Some(Int::new(1, operand(0)?.compare(predicate, operand(1)?).into())),
        Operation::Select => operand(if operand(0)?.is_one() { 1 } else { 2 }),
        _ => view.as_int(value),
    }
}
