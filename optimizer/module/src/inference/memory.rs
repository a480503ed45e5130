//! What a group of functions may do to the memory that their callers can see.

use llc_ir::{Constant, MemoryEffects, Operation, Ordering, Value};
use llc_opt_core::address::Base;
use llc_opt_core::attributes::Region;
use llc_opt_core::{Effect, View};

use super::Group;
use crate::origins::{origins, pointer_arguments};

pub fn effects(group: &Group) -> MemoryEffects {
    // What the members pass to one another is accessed as their own arguments are.
    let (mut total, mut passed) = (0, 0);
    for &view in &group.views {
        for instruction in view.all_instructions() {
            if group.callee(view, instruction).is_none() {
                total |= of_instruction(view, instruction);
            } else {
                for (index, pointer) in pointer_arguments(view, instruction) {
                    passed |= through(view, pointer, Effect::BOTH);
                    if view.argument_has(instruction, index, llc_ir::AttributeKind::ByVal) {
                        total |= through(view, pointer, Effect::READ);
                    }
                }
            }
            if total == MemoryEffects::ANY.0 {
                return MemoryEffects::ANY;
            }
        }
    }
    let of_arguments = Region::Arguments.of(MemoryEffects(total));
    let masks = [(of_arguments.reads(), MemoryEffects::READ), (of_arguments.writes(), MemoryEffects::WRITE)];
    MemoryEffects(masks.iter().filter(|(applies, _)| *applies).fold(total, |total, (_, mask)| total | passed & mask.0))
}

fn of_instruction(view: View, instruction: Value) -> u64 {
    let operation = view.operation(instruction);
    match operation.access().zip(view.accessed(instruction)) {
        Some((access, (pointer, _))) if access.ordering <= Ordering::Unordered => {
            let beside = if access.is_volatile { Region::Inaccessible.with(Effect::BOTH).0 } else { 0 };
            through(view, pointer, view.effect(instruction)) | beside
        }
        _ if operation.call_site().is_some() => of_call(view, instruction),
        _ if view.effect(instruction) == Effect::NONE => 0,
        _ => MemoryEffects::ANY.0,
    }
}

fn of_call(view: View, call: Value) -> u64 {
    // These only seem to write, so that they stay in their place.
    if view.is_marker(call)
        && view.called_intrinsic(call) != Some(llc_ir::Intrinsic::SideEffect)
        && pointer_arguments(view, call).next().is_none()
    {
        return 0;
    }
    let effects = view.call_effects(call);
    // The callee may have a copy of one of our arguments.
    let total = Region::Arguments.removed_from(effects).0 | Region::Arguments.with(Region::Other.of(effects)).0;
    let of_argument = |(index, pointer)| through(view, pointer, view.argument_effect(call, index));
    pointer_arguments(view, call).map(of_argument).fold(total, |total, more| total | more)
}

fn through(view: View, pointer: Value, effect: Effect) -> u64 {
    let on = |regions: &[Region]| regions.iter().fold(0, |total, region| total | region.with(effect).0);
    let of_origin = |origin| match origin {
        Base::Value(value) => match view.operation(value) {
            Operation::Alloca { .. } => 0,
            Operation::Argument(_) => on(&[Region::Arguments]),
            _ => on(&[Region::Arguments, Region::Errno, Region::Other]),
        },
        Base::Constant(id) => match view.constants[id] {
            Constant::Literal(_) | Constant::Undef | Constant::Poison => 0,
            Constant::Zero if !view.is_null_valid(view.constants.ty(id)) => 0,
            Constant::Global(global) => match view.module.globals[global].as_variable() {
                Some(variable) if variable.is_constant => 0,
                Some(_) if view.module.globals[global].linkage.is_local() => on(&[Region::Other]),
                _ => on(&[Region::Errno, Region::Other]),
            },
            _ => on(&[Region::Errno, Region::Other]),
        },
    };
    if effect == Effect::NONE {
        0
    } else {
        origins(view, pointer).into_iter().map(of_origin).fold(0, |total, more| total | more)
    }
}
