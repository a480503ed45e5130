//! Whether functions throw, return, recurse, free memory or synchronize.

use llc_ir::AttributeKind::{self, *};
use llc_ir::{AttributeList, Operation, Ordering, SyncScope, Value};
use llc_opt_core::{Effect, View};

use super::{Group, add_flag};

pub fn infer(group: &Group, lists: &mut [AttributeList]) {
    infer_no_unwind(group, lists);
    infer_no_return(group, lists);
    infer_jointly(group, lists, NoFree, |view, it| {
        !is_call(view, it) || view.call_is(it, NoFree) || !view.effect(it).writes()
    });
    infer_jointly(group, lists, NoSync, |view, it| !synchronizes(view, it));
    for (&view, list) in group.views.iter().zip(lists) {
        let only_reads = !Effect::of(list.function.memory()).writes();
        if !list.function.has(WillReturn) && (list.function.has(MustProgress) && only_reads || always_ends(view)) {
            add_flag(&mut list.function, WillReturn);
        }
        if !list.function.has(NoRecurse) && view.all_instructions().all(|it| !may_come_back(view, it)) {
            add_flag(&mut list.function, NoRecurse);
        }
    }
}

fn infer_jointly(group: &Group, lists: &mut [AttributeList], kind: AttributeKind, keeps: fn(View, Value) -> bool) {
    if !lists.iter().all(|list| list.function.has(kind)) && group.all(keeps) {
        lists.iter_mut().for_each(|list| add_flag(&mut list.function, kind));
    }
}

pub fn infer_no_unwind(group: &Group, lists: &mut [AttributeList]) {
    infer_jointly(group, lists, NoUnwind, |view, instruction| match view.operation(instruction) {
        Operation::Invoke(_) => {
            view.call_is(instruction, NoUnwind) || stops_all(view, view.block_operands(instruction)[1])
        }
        _ => !view.may_throw(instruction),
    });
}

/// Whether a landing pad has a clause for any exception: a null type, or an empty filter.
fn stops_all(view: View, pad: llc_ir::Block) -> bool {
    let is_total = |&clause: &Value| match view.module.types.as_array(view.ty(clause)) {
        Some((_, length)) => length == 0,
        None => view.is_zero(clause),
    };
    view.operands(view.first_non_phi(pad)).iter().any(is_total)
}

pub fn infer_no_return(group: &Group, lists: &mut [AttributeList]) {
    for (&view, list) in group.views.iter().zip(lists) {
        let stops = |it| is_call(view, it) && view.call_is(it, NoReturn);
        let returns =
            |block| view.operation(view.terminator(block)) == Operation::Return && !view.instructions(block).any(stops);
        if !view.blocks().any(returns) {
            add_flag(&mut list.function, NoReturn);
        }
    }
}

fn is_call(view: View, instruction: Value) -> bool {
    view.operation(instruction).call_site().is_some()
}

fn synchronizes(view: View, instruction: Value) -> bool {
    match view.operation(instruction) {
        Operation::Fence { scope, .. } => scope != SyncScope::SINGLE_THREAD,
        _ if is_call(view, instruction) => {
            !view.call_is(instruction, NoSync)
                && (view.effect(instruction) != Effect::NONE || view.call_is(instruction, Convergent))
        }
        operation => {
            operation.access().is_some_and(|access| access.is_volatile || access.ordering > Ordering::Unordered)
        }
    }
}

fn always_ends(view: View) -> bool {
    let goes_on = |it| if is_call(view, it) { view.call_is(it, WillReturn) } else { !view.is_volatile(it) };
    view.all_instructions().all(goes_on) && !view.cfg().has_cycles()
}

/// Whether it is a call that may lead back to the function that makes it.
fn may_come_back(view: View, instruction: Value) -> bool {
    let is_defined = || view.direct_callee(instruction).is_some_and(|it| !view.module.globals[it].is_declaration());
    let stays_out =
        || if is_defined() { view.call_is(instruction, NoRecurse) } else { view.call_is(instruction, NoCallback) };
    is_call(view, instruction) && !stays_out()
}
