//! How much may be read at a pointer and how it is aligned, and so whether a load may run where it did not.

use llc_ir::AttributeKind::{
    self, ByRef, ByVal, Dereferenceable, NoAlias, NoFree, NoSync, SanitizeAddress, SanitizeHwAddress, SanitizeMemTag,
    SanitizeThread, StructRet, Writable,
};
use llc_ir::{Align, AttachmentKind, AttributeSet, Constant, Intrinsic, Linkage, Operation, Type, Value};
use llc_opt_core::View;
use llc_opt_core::address::Base;
use llc_opt_core::attributes::SetEdits;

use crate::alias::Address;

/// How many instructions are searched for an access that shows a pointer to be good.
const MAX_SCANNED: usize = 24;

/// Their checks would report an access that the program does not make.
const SANITIZERS: &[AttributeKind] = &[SanitizeAddress, SanitizeHwAddress, SanitizeThread, SanitizeMemTag];

/// Those of `value`, if it is an argument.
pub fn parameter_attributes<'a>(view: View<'a>, value: Value) -> Option<&'a AttributeSet> {
    let Operation::Argument(index) = view.operation(value) else { return None };
    Some(view.attributes().parameter(index as usize))
}

/// The greatest number that an attribute or an attachment states of `value`.
fn promised(view: View, value: Value, attribute: AttributeKind, attachment: AttachmentKind) -> Option<u64> {
    match view.operation(value) {
        Operation::Argument(_) => parameter_attributes(view, value)?.integer(attribute),
        Operation::Call(_) | Operation::Invoke(_) => {
            view.call_attributes(view.module, value).iter().filter_map(|list| list.result.integer(attribute)).max()
        }
        _ => view.metadata(view.module).node(view.attachment(value, attachment)?).operands.first()?.as_integer(),
    }
}

/// The global behind the address of a thread's variable.
fn without_thread(view: View, base: Base) -> Base {
    let call = base.as_value().filter(|&it| view.called_intrinsic(it) == Some(Intrinsic::ThreadLocalAddress));
    call.and_then(|call| view.constant_id(view.operand(call, 1))).map_or(base, Base::Constant)
}

/// The exact size of the object that starts at `base`. An allocation may also have failed.
pub fn object_size(view: View, base: Base) -> Option<u64> {
    match without_thread(view, base) {
        Base::Value(value) => match parameter_attributes(view, value) {
            Some(set) => view.module.checked_size_of(set.ty(ByVal)?),
            None => view.alloca_bytes(value).or_else(|| view.allocated_bytes(value)),
        },
        Base::Constant(id) => match view.constants[id] {
            Constant::Literal(content) => view.module.checked_size_of(view.constants.ty(content)),
            Constant::Global(global) => {
                let global = &view.module.globals[global];
                global.as_variable()?.initializer.filter(|_| !global.linkage.is_interposable())?;
                view.module.checked_size_of(global.value_type)
            }
            _ => None,
        },
    }
}

/// How many bytes from `base` on may be read, wherever it is defined.
pub fn dereferenceable_bytes(view: View, base: Base) -> u64 {
    let size_of = |ty| view.module.checked_size_of(ty);
    let bytes = match without_thread(view, base) {
        Base::Value(value) => {
            let in_memory = |set: &AttributeSet| [ByVal, ByRef, StructRet].iter().find_map(|&it| size_of(set.ty(it)?));
            let promised = promised(view, value, Dereferenceable, AttachmentKind::DEREFERENCEABLE);
            view.alloca_bytes(value).or(promised.max(parameter_attributes(view, value).and_then(in_memory)))
        }
        Base::Constant(_) => match without_thread(view, base).as_global(view).map(|it| &view.module.globals[it]) {
            Some(global) if global.linkage == Linkage::ExternWeak => None,
            Some(global) => global.as_variable().and_then(|_| size_of(global.value_type)),
            None => object_size(view, base),
        },
    };
    bytes.unwrap_or(0)
}

pub fn base_align(view: View, base: Base) -> Align {
    let align = match without_thread(view, base) {
        Base::Value(value) => match view.operation(value) {
            Operation::Alloca { align, .. } => Some(align),
            _ => promised(view, value, AttributeKind::Align, AttachmentKind::ALIGN).and_then(Align::from_bytes),
        },
        Base::Constant(id) => match view.constants[id] {
            Constant::Literal(content) => Some(view.module.align_of(view.constants.ty(content))),
            Constant::Global(global) => {
                let global = &view.module.globals[global];
                let is_sized = view.module.checked_size_of(global.value_type).is_some();
                global.as_variable().and(global.align.or(is_sized.then(|| view.module.align_of(global.value_type))))
            }
            _ => None,
        },
    };
    align.unwrap_or(Align::ONE)
}

pub fn known_align(view: View, pointer: Value) -> Align {
    let address = Address::of(view, pointer);
    let align = base_align(view, address.base).at_offset(address.offset);
    address.terms().fold(align, |align, term| align.at_offset(term.scale))
}

/// Whether `bytes` at `pointer` may be read with this alignment, wherever the pointer is defined.
pub fn is_dereferenceable(view: View, pointer: Value, bytes: u64, align: Align) -> bool {
    let (base, offset) = view.base_and_offset(pointer);
    is_dereferenceable_at(view, base, offset, bytes, align)
}

/// The same for an offset from a base.
pub fn is_dereferenceable_at(view: View, base: Base, offset: i64, bytes: u64, align: Align) -> bool {
    let end = u64::try_from(offset).ok().and_then(|offset| offset.checked_add(bytes));
    end.is_some_and(|end| dereferenceable_bytes(view, base) >= end) && base_align(view, base).at_offset(offset) >= align
}

/// Whether the object at `base` may be written wherever it may be read. Another thread may still be looking at it.
pub fn is_writable(view: View, base: Base) -> bool {
    base.as_value().is_some_and(|value| match view.operation(value) {
        Operation::Alloca { .. } => true,
        Operation::Call(_) | Operation::Invoke(_) => view.result_has(value, NoAlias),
        _ => {
            parameter_attributes(view, value).is_some_and(|set| set.has(ByVal) || set.has(Writable) && set.has(NoAlias))
        }
    })
}

pub fn is_sanitized(view: View) -> bool {
    view.attributes().function.has_any(SANITIZERS)
}

/// Whether a load of `ty` may be put right before `place`: the pointer is dereferenceable, or has just been accessed.
pub fn can_load_before(view: View, pointer: Value, ty: Type, align: Align, place: Value) -> bool {
    let (base, offset) = view.base_and_offset(pointer);
    can_load_at_before(view, (base, offset), view.module.store_size(ty), align, place)
}

/// The same for some bytes at an offset from a base.
pub fn can_load_at_before(view: View, (base, offset): (Base, i64), bytes: u64, align: Align, place: Value) -> bool {
    if is_sanitized(view) {
        return false;
    }
    let covers = |instruction| {
        let (access, (other, ty)) = view.operation(instruction).access().zip(view.accessed(instruction))?;
        let (other_base, start) = view.base_and_offset(other);
        let distance = u64::try_from(offset.checked_sub(start)?).ok().filter(|_| other_base == base)?;
        let fits = distance.checked_add(bytes)? <= view.module.store_size(ty);
        Some(fits && !access.is_volatile && access.align.at_offset(distance as i64) >= align)
    };
    let may_free = |instruction| {
        view.operation(instruction).call_site().is_some()
            && view.effect(instruction).writes()
            && !(view.call_is(instruction, NoFree) && view.call_is(instruction, NoSync))
    };
    let previous = |&instruction: &Value| {
        view.previous(instruction).or_else(|| view.last(view.single_predecessor(view.block(instruction))?))
    };
    let earlier = std::iter::successors(previous(&place), previous).take(MAX_SCANNED);
    is_dereferenceable_at(view, base, offset, bytes, align)
        || earlier.take_while(|&it| !may_free(it)).any(|it| covers(it) == Some(true))
}

/// [`View::is_speculatable`], and loads from what is dereferenceable. Such a load may still see other contents.
pub fn is_speculatable(view: View, instruction: Value) -> bool {
    let Operation::Load(access) = view.operation(instruction) else { return view.is_speculatable(instruction) };
    let bytes = view.module.store_size(view.ty(instruction));
    !view.effect(instruction).writes()
        && !is_sanitized(view)
        && is_dereferenceable(view, view.operand(instruction, 0), bytes, access.align)
}

/// The same for an instruction that moves to right before `place`.
pub fn is_speculatable_before(view: View, instruction: Value, place: Value) -> bool {
    match view.operation(instruction) {
        Operation::Load(access) if !view.effect(instruction).writes() => {
            can_load_before(view, view.operand(instruction, 0), view.ty(instruction), access.align, place)
        }
        _ => view.is_speculatable(instruction),
    }
}
