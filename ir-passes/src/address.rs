//! What is known of addresses and of the objects that they point into.

use llc_ir::{Body, Module, Operation, Value};

/// The bytes that `value` adds to its pointer, if it is a `getelementptr` with constant scalar indices.
pub fn constant_offset(module: &Module, body: &Body, value: Value) -> Option<i64> {
    let Operation::GetElementPtr { source: mut ty } = body.operation(value) else { return None };
    let mut offset = 0i64;
    for (place, &index) in body.operands(value)[1..].iter().enumerate() {
        let index = body.as_signed(index)?;
        let step = if place > 0 && module.types.as_struct(ty).is_some() {
            let field = *module.field_offsets(ty).get(index as usize)?;
            ty = module.types.member(ty, index as u64)?;
            field as i64
        } else {
            if place > 0 {
                ty = module.types.as_array(ty)?.0;
            }
            index.checked_mul(module.checked_size_of(ty)? as i64)?
        };
        offset = offset.checked_add(step)?;
    }
    Some(offset)
}

/// The size of `value`, if it is an `alloca` of constant size.
pub fn alloca_bytes(module: &Module, body: &Body, value: Value) -> Option<u64> {
    let Operation::Alloca { allocated, .. } = body.operation(value) else { return None };
    module.checked_size_of(allocated)?.checked_mul(body.as_integer(body.operand(value, 0))?)
}
