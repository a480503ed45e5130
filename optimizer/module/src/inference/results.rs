//! What is known of the results of functions: that they are an argument, fresh memory, or not null.

use llc_ir::AttributeKind::{self, *};
use llc_ir::{AttachmentKind, AttributeList, Flags, Linkage, Operation, Type, Value};
use llc_opt_analysis::{capture, pointers};
use llc_opt_core::View;
use llc_opt_core::attributes::{IN_MEMORY, SetEdits, parameter_mut};
use smallvec::SmallVec;

use super::{Group, add_flag};

/// A search for the sources of a result that meets more values gives up.
const MAX_SOURCES: usize = 64;

pub fn infer(group: &Group, lists: &mut [AttributeList]) {
    for (&view, list) in group.views.iter().zip(&mut *lists) {
        let mut results = results(view);
        let first = results.next().filter(|&first| results.all(|result| result == first));
        if let Some(Operation::Argument(index)) = first.map(|it| view.operation(it))
            && !list.parameters.iter().any(|set| set.has(Returned))
            && !list.parameter(index as usize).has_any(IN_MEMORY)
        {
            add_flag(parameter_mut(list, index as usize), Returned);
        }
    }
    infer_jointly(group, lists, NoAlias, is_fresh);
    infer_jointly(group, lists, NonNull, is_non_null);
}

fn results(view: View<'_>) -> impl Iterator<Item = Value> {
    let ends = view.function.blocks().map(move |block| view.terminator(block));
    ends.filter(move |&end| view.operation(end) == Operation::Return)
        .filter_map(move |end| view.operands(end).first().copied())
}

/// Gives the attribute to the members that return pointers, if all that those return deserves it.
fn infer_jointly(group: &Group, lists: &mut [AttributeList], kind: AttributeKind, deserves: fn(View, Value) -> bool) {
    let returns_pointer = |view: &View| view.module.signature(view.function()).result == Type::PTR;
    let holds = |&view: &View| {
        let is_member =
            |value| group.callee(view, value).is_some() && (kind != NoAlias || !capture::escapes(view, value));
        sources(view, kind).is_some_and(|sources| sources.into_iter().all(|it| is_member(it) || deserves(view, it)))
    };
    if group.views.iter().filter(|view| returns_pointer(view)).all(holds) {
        for (_, list) in group.views.iter().zip(lists).filter(|(view, _)| returns_pointer(view)) {
            add_flag(&mut list.result, kind);
        }
    }
}

/// What the results come from, through phis, selects and the offsets that keep `kind`.
fn sources(view: View, kind: AttributeKind) -> Option<SmallVec<[Value; 8]>> {
    let (mut seen, mut sources): (SmallVec<[Value; 8]>, _) = (results(view).collect(), SmallVec::new());
    let keeps =
        |offset| kind == NoAlias || view.flags(offset).contains(Flags::INBOUNDS) && !view.is_null_valid(Type::PTR);
    let mut place = 0;
    while let Some(&value) = seen.get(place) {
        place += 1;
        let inputs = match view.operation(value) {
            Operation::Phi => view.operands(value),
            Operation::Select => &view.operands(value)[1..],
            Operation::GetElementPtr { .. } if keeps(value) => &view.operands(value)[..1],
            _ => {
                sources.push(value);
                continue;
            }
        };
        for input in inputs {
            (seen.len() <= MAX_SOURCES).then_some(())?;
            if !seen.contains(input) {
                seen.push(*input);
            }
        }
    }
    Some(sources)
}

fn is_fresh(view: View, value: Value) -> bool {
    match view.operation(value) {
        Operation::Call(_) | Operation::Invoke(_) => view.result_has(value, NoAlias) && !capture::escapes(view, value),
        _ => view.is_zero(value) && !view.is_null_valid(Type::PTR) || view.is_undefined(value),
    }
}

fn is_non_null(view: View, value: Value) -> bool {
    let kinds: &[_] = if view.is_null_valid(Type::PTR) { &[NonNull] } else { &[NonNull, Dereferenceable] };
    match view.operation(value) {
        Operation::Call(_) | Operation::Invoke(_) => kinds.iter().any(|&kind| view.result_has(value, kind)),
        Operation::Argument(_) => pointers::parameter_attributes(view, value).is_some_and(|set| set.has_any(kinds)),
        Operation::Load(_) => view.attachment(value, AttachmentKind::NONNULL).is_some(),
        _ => view.as_global(value).is_some_and(|global| {
            let global = &view.module.globals[global];
            global.linkage != Linkage::ExternWeak && global.attachment(AttachmentKind::ABSOLUTE_SYMBOL).is_none()
        }),
    }
}
