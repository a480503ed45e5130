//! The `branch_weights` of branches, switches and selects.

use llc_ir::{AttachmentKind, Metadata, Module, NodeKind, Operation, Type, Value};
use smallvec::SmallVec;

use crate::Function;

/// One for each destination, or two for a `select`. `None` if there are not as many.
pub fn get(module: &Module, function: &Function, instruction: Value) -> Option<SmallVec<[u64; 2]>> {
    let is_select = function.operation(instruction) == Operation::Select;
    let count = if is_select { 2 } else { function.block_operands(instruction).len() };
    let weights = function.branch_weights(module, instruction).filter(|weights| weights.len() == count)?;
    Some(weights.map(u64::from).collect())
}

/// Scales them down to 32 bits.
pub fn set(function: &mut Function, instruction: Value, weights: &[u64]) {
    let excess = weights.iter().max().map_or(0, |most| 32u32.saturating_sub(most.leading_zeros()));
    let table = function.metadata_mut();
    let numbers = weights.iter().map(|weight| Metadata::Integer(Type::I32, weight >> excess));
    let operands: SmallVec<[_; 3]> = [table.add_string(b"branch_weights")].into_iter().chain(numbers).collect();
    let node = table.add_node(NodeKind::Tuple, false, &operands);
    function.attach(instruction, AttachmentKind::PROF, node);
}

/// For a `br` or a `select` whose condition has been inverted.
pub fn swap(module: &Module, function: &mut Function, instruction: Value) {
    if let Some(&[if_true, if_false]) = get(module, function, instruction).as_deref() {
        set(function, instruction, &[if_false, if_true]);
    }
}
