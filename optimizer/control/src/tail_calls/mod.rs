//! `tailcallelim`: marks the calls that cannot touch their caller's frame as `tail`, and makes loops of those by which
//! a function ends in itself.

mod recursion;

use cranelift_entity::EntitySet;
use llc_ir::{AttributeKind, Block, Intrinsic, Operation, Statistic, TailKind, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::capture::{self, Fate, Leak};
use llc_opt_core::View;
use llc_opt_core::attributes::{IN_MEMORY, SetEdits};

static MARKED: Statistic = Statistic { pass: "tailcallelim", description: "Number of calls marked as tail calls" };
static ELIMINATED: Statistic = Statistic { pass: "tailcallelim", description: "Number of tail calls removed" };

pub fn run(context: &mut Context) {
    let view = context.view();
    if view.attributes().function.string("disable-tail-calls") == Some("true") || capture::calls_setjmp(view) {
        return;
    }
    let calls = calls_clear_of_frame(view);
    calls.iter().for_each(|&call| context.function.call_site_mut(call).tail = TailKind::Tail);
    context.count(&MARKED, calls.len());
    let eliminated = recursion::eliminate(context.module, context.function);
    context.count(&ELIMINATED, eliminated);
}

/// The unmarked calls that are handed nothing of the frame, and come before any of it escapes.
fn calls_clear_of_frame(view: View) -> Vec<Value> {
    let is_candidate = |&it: &Value| {
        matches!(view.operation(it), Operation::Call(_))
            && view.call_site(it).tail == TailKind::None
            && view.call_site(it).bundles.is_empty()
            && !view.is_marker(it)
            && view.called_intrinsic(it) != Some(Intrinsic::StackRestore)
    };
    let mut calls: Vec<Value> = view.all_instructions().filter(is_candidate).collect();
    if calls.is_empty() {
        return calls;
    }
    let (touching, escapes) = uses_of_frame(view);
    let mut exposed = EntitySet::<Value>::new();
    let mut entered = EntitySet::<Block>::new();
    let mut pending = escapes;
    while let Some(first) = pending.pop() {
        let mut rest = std::iter::successors(Some(first), |&it| view.next(it));
        if rest.all(|instruction| exposed.insert(instruction)) {
            let successors = view.successors(view.block(first)).iter().filter(|&&to| entered.insert(to));
            pending.extend(successors.filter_map(|&to| view.first(to)));
        }
    }
    calls.retain(|&call| !touching.contains(call) && !exposed.contains(call));
    calls
}

/// The instructions that are given an address in the frame, and those among them by which others may get it.
fn uses_of_frame(view: View) -> (EntitySet<Value>, Vec<Value>) {
    let (mut pending, mut touching, mut escapes) = (Vec::new(), EntitySet::new(), Vec::new());
    pending.extend(
        view.arguments().zip(&view.attributes().parameters).filter(|it| it.1.has_any(IN_MEMORY)).map(|it| it.0),
    );
    for instruction in view.all_instructions() {
        match view.called_intrinsic(instruction) {
            Some(Intrinsic::VaStart | Intrinsic::FrameAddress | Intrinsic::AddressOfReturnAddress) => {
                escapes.push(instruction)
            }
            _ if matches!(view.operation(instruction), Operation::Alloca { .. }) => pending.push(instruction),
            _ => {}
        }
    }
    while let Some(pointer) = pending.pop() {
        for operand in view.uses(pointer) {
            let is_new = touching.insert(operand.user);
            let is_passed_back = || {
                view.operation(operand.user).call_site().is_some()
                    && operand
                        .index
                        .checked_sub(1)
                        .is_some_and(|it| view.argument_has(operand.user, it, AttributeKind::Returned))
            };
            match capture::fate(view, operand) {
                Fate::Derived => pending.extend(is_new.then_some(operand.user)),
                Fate::Leaked(Leak::Escape) => escapes.push(operand.user),
                _ if is_passed_back() => escapes.push(operand.user),
                _ => {}
            }
        }
    }
    (touching, escapes)
}
