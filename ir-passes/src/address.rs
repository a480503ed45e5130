//! What is known of addresses and of the objects that they point into.

use llc_ir::{Body, Module, Operation, Value};

/// Splits what a `getelementptr` adds to its pointer. Returns the constant bytes, and hands `variable` each other index
/// with its stride. Gives up if `variable` does, or on a type of unknown size.
pub fn split_offset(
    module: &Module,
    body: &Body,
    value: Value,
    mut variable: impl FnMut(Value, i64) -> Option<()>,
) -> Option<i64> {
    let Operation::GetElementPtr { source: mut ty } = body.operation(value) else { return None };
    let mut offset = 0i64;
    for (place, &index) in body.operands(value)[1..].iter().enumerate() {
        if place > 0 && module.types.as_struct(ty).is_some() {
            let field = body.as_integer(index)?;
            offset = offset.checked_add(*module.field_offsets(ty).get(field as usize)? as i64)?;
            ty = module.types.member(ty, field)?;
            continue;
        }
        if place > 0 {
            ty = module.types.as_array(ty)?.0;
        }
        let stride = module.checked_size_of(ty)? as i64;
        match body.as_signed(index) {
            Some(index) => offset = offset.checked_add(index.checked_mul(stride)?)?,
            None => variable(index, stride)?,
        }
    }
    Some(offset)
}

/// The bytes that `value` adds to its pointer, if it is a `getelementptr` with constant scalar indices.
pub fn constant_offset(module: &Module, body: &Body, value: Value) -> Option<i64> {
    split_offset(module, body, value, |_, _| None)
}

/// The size of `value`, if it is an `alloca` of constant size.
pub fn alloca_bytes(module: &Module, body: &Body, value: Value) -> Option<u64> {
    let Operation::Alloca { allocated, .. } = body.operation(value) else { return None };
    module.checked_size_of(allocated)?.checked_mul(body.as_integer(body.operand(value, 0))?)
}
