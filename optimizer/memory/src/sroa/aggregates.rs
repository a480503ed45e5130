//! Restates loads and stores of aggregates, and copies within a slot, as accesses that can be cut.

use llc_ir::{Align, Flags, Intrinsic, Module, Operation, Type, Value};
use llc_opt_analysis::alias::Tags;
use llc_opt_core::Function;
use smallvec::SmallVec;

use crate::bulk::{Aligned, Bulk, Source};
use crate::bytes::Inserter;

/// How many members, at any depth, an aggregate may have to be taken apart.
const MAX_MEMBERS: usize = 256;

struct Leaf {
    path: SmallVec<[u32; 4]>,
    ty: Type,
    offset: u64,
}

/// The members that are no aggregates, in order. `None` if there are too many.
fn leaves(module: &Module, ty: Type) -> Option<Vec<Leaf>> {
    let (mut pending, mut leaves, mut budget) =
        (vec![Leaf { path: SmallVec::new(), ty, offset: 0 }], vec![], MAX_MEMBERS);
    while let Some(outer) = pending.pop() {
        if !module.types.is_aggregate(outer.ty) {
            leaves.push(Some(outer).filter(|it| it.ty.as_compound().is_none())?);
            continue;
        }
        let count = module.types.member_count(outer.ty)?;
        budget = budget.checked_sub(count.try_into().ok()?)?;
        for index in (0..count).rev() {
            let path = outer.path.iter().copied().chain([index as u32]).collect();
            let offset = outer.offset + module.field_offset(outer.ty, index);
            pending.push(Leaf { path, ty: module.types.member(outer.ty, index)?, offset });
        }
    }
    Some(leaves)
}

pub fn is_small(module: &Module, ty: Type) -> bool {
    leaves(module, ty).is_some()
}

/// Replaces a plain load or store of a small aggregate by one for each member.
pub fn unpack(module: &Module, function: &mut Function, access: Value) {
    let (pointer, ty) = function.view(module).accessed(access).expect("it is a load or a store");
    let whole = Aligned { pointer, align: function.operation(access).access().map_or(Align::ONE, |it| it.align) };
    let is_load = matches!(function.operation(access), Operation::Load(_));
    let mut value = if is_load { function.poison(ty) } else { function.operand(access, 0) };
    let mut code = Inserter { module, function, place: access };
    for leaf in leaves(module, ty).expect("the aggregate is small") {
        let (at, path) = (code.advance(whole, leaf.offset), code.function.add_indices(&leaf.path));
        if is_load {
            let member = code.load(leaf.ty, at, Tags::default());
            value = code.add(Operation::InsertValue(path), Flags::empty(), ty, &[value, member]);
        } else {
            let member = code.add(Operation::ExtractValue(path), Flags::empty(), leaf.ty, &[value]);
            code.store(member, at, Tags::default());
        }
    }
    if is_load {
        function.replace(access, value);
    } else {
        function.erase(access);
        erase_chain(function, value);
    }
}

/// Unused `insertvalue`s would let the addresses in them seem to escape.
fn erase_chain(function: &mut Function, mut value: Value) {
    while matches!(function.operation(value), Operation::InsertValue(_)) && !function.is_used(value) {
        function.erase(value);
        value = function.operand(value, 0);
    }
}

/// Has a copy of constant length go through a new slot, which it returns.
pub fn copy_through_temporary(module: &Module, function: &mut Function, call: Value) -> Value {
    let copy = Bulk::of(function.view(module), call).expect("it is a copy");
    let (bytes, align) = (copy.bytes(function.view(module)).expect("its length is constant"), copy.destination.align);
    let slot = function.before(module, call).entry_alloca(module.types.array(Type::I8, bytes), align);
    let (middle, copy) =
        (Aligned { pointer: slot, align }, Bulk { intrinsic: Intrinsic::Memcpy, tags: Tags::default(), ..copy });
    let mut code = Inserter { module, function, place: call };
    code.bulk(&Bulk { destination: middle, ..copy });
    code.bulk(&Bulk { source: Source::Memory(middle), ..copy });
    function.erase(call);
    slot
}
