//! The objects that a pointer may point into.

use llc_ir::{Intrinsic, Operation, Value};
use llc_opt_core::View;
use llc_opt_core::address::Base;
use smallvec::SmallVec;

/// A search that meets more phis and selects stops at them.
const MAX_MERGES: usize = 16;

/// Steps over offsets, phis and selects. Where the search gives up, one of those is among the results.
pub fn origins(view: View, pointer: Value) -> SmallVec<[Base; 2]> {
    let (mut found, mut merges) = (SmallVec::new(), SmallVec::<[Value; 4]>::new());
    let mut pending = SmallVec::<[Value; 4]>::from_elem(pointer, 1);
    while let Some(pointer) = pending.pop() {
        let base = view.underlying_object(pointer);
        match base.as_value().map(|value| (value, view.operation(value))) {
            Some((value, _)) if merges.contains(&value) => {}
            Some((value, operation @ (Operation::Phi | Operation::Select)))
                if merges.len() < MAX_MERGES && view.operands(value).len() <= MAX_MERGES =>
            {
                merges.push(value);
                pending.extend_from_slice(&view.operands(value)[usize::from(operation == Operation::Select)..]);
            }
            Some((value, _)) if view.called_intrinsic(value) == Some(Intrinsic::ThreadLocalAddress) => {
                pending.push(view.operand(value, 1));
            }
            _ if found.contains(&base) => {}
            _ => found.push(base),
        }
    }
    found
}

/// The arguments of a call that hold addresses, each after its index.
pub fn pointer_arguments(view: View<'_>, call: Value) -> impl Iterator<Item = (usize, Value)> {
    let arguments = view.function.arguments_of(call).iter().copied().enumerate();
    arguments.filter(move |&(_, argument)| view.ty(argument).element().is_pointer())
}
