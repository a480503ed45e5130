//! What the passes that guard or move stack slots share.

use cranelift_entity::EntitySet;
use llc_ir::{Body, Intrinsic, Module, Operation, Type, Users, Value};

use crate::address::constant_offset;

/// Whether `pointer`, which has `bytes` bytes behind it, is used for anything but accesses that stay within those.
pub fn is_exposed(module: &Module, body: &Body, users: &Users, pointer: Value, bytes: u64) -> bool {
    let mut pending = vec![(pointer, bytes)];
    while let Some((pointer, room)) = pending.pop() {
        for &user in users.get(pointer) {
            let fits = |value| value != pointer && module.store_size(body.ty(value)) <= room;
            let is_safe = match body.operation(user) {
                Operation::Load(_) => fits(user),
                Operation::Store(_) => fits(body.operand(user, 0)),
                Operation::AtomicRmw(..) => fits(body.operand(user, 1)),
                Operation::CmpXchg { .. } => fits(body.operand(user, 2)),
                Operation::GetElementPtr { .. } => {
                    let room = constant_offset(module, body, user).and_then(|offset| room.checked_sub(offset as u64));
                    pending.extend(room.map(|room| (user, room)));
                    room.is_some()
                }
                _ => is_lifetime_marker(module, body, user),
            };
            if !is_safe {
                return true;
            }
        }
    }
    false
}

/// Turns an `alloca` into the address `offset` bytes from `base`. Its uses and debug records stay as they are.
pub fn relocate(body: &mut Body, alloca: Value, base: Value, offset: i64) {
    let offset = body.signed(Type::I64, offset);
    body.redefine(alloca, Operation::GetElementPtr { source: Type::I8 }, Type::PTR, &[base, offset], &[]);
}

/// Only an `alloca` has a lifetime, so those that have been replaced must lose their markers.
pub fn remove_lifetime_markers(module: &Module, body: &mut Body, allocas: impl IntoIterator<Item = Value>) {
    let mut is_chosen = EntitySet::new();
    is_chosen.extend(allocas);
    let marks_one = |&value: &Value| {
        is_lifetime_marker(module, body, value) && body.arguments_of(value).iter().any(|&it| is_chosen.contains(it))
    };
    for marker in body.all_instructions().filter(marks_one).collect::<Vec<_>>() {
        body.remove(marker);
    }
}

fn is_lifetime_marker(module: &Module, body: &Body, value: Value) -> bool {
    matches!(body.intrinsic_of(module, value), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
}
