//! `argpromotion`: passes a local function the values that it would load through a pointer parameter, so that the
//! caller's memory may become registers.

use cranelift_entity::EntitySet;
use llc_ir::AttributeKind::{ByVal, InAlloca, MinSize, NoAlias, Preallocated, StructRet, SwiftError};
use llc_ir::{Align, Block, Operation, Statistic, Type, Value};
use llc_opt_analysis::{ModuleContext, pointers};
use llc_opt_core::address::Base;
use llc_opt_core::attributes::SetEdits;
use llc_opt_core::{Function, Program, View};

use super::{Change, Parameter, Part, body_of, free_calls};
use crate::callers::{Call, Callers};

static PROMOTED: Statistic = Statistic { pass: "argpromotion", description: "pointer parameters replaced by values" };

/// More would soon be passed on the stack.
const MAX_PARTS: usize = 2;
/// How far a load is searched back for a write.
const MAX_SCANNED: usize = 256;

pub fn run(ModuleContext { program, statistics, .. }: &mut ModuleContext) {
    let callers = Callers::of(program);
    let change = |function: &Function| {
        let (view, calls) = (function.view(&program.module), free_calls(program, &callers, function)?);
        let fate = |index| parts(program, view, index, calls).map_or(Parameter::Kept, Parameter::Replaced);
        let parameters: Vec<Parameter> = (0..function.arguments().len()).map(fate).collect();
        let count = parameters.iter().filter(|it| !matches!(it, Parameter::Kept)).count();
        (count > 0 && function.is_ordinary(view.module)).then_some(())?;
        statistics.add(&PROMOTED, count);
        Some(Change { function: function.function(), parameters, drops_result: false })
    };
    let changes: Vec<Change> = program.functions.iter().filter_map(change).collect();
    super::apply(program, &callers, &changes);
}

fn parts(program: &Program, view: View, index: usize, calls: &[Call]) -> Option<Vec<Part>> {
    let (parameter, set) = (view.argument(index), view.attributes().parameter(index));
    (view.ty(parameter) == Type::PTR && !set.has_any(&[InAlloca, Preallocated, SwiftError])).then_some(())?;
    // `sret` may come no later than second.
    let precedes_result = index == 0 && view.attributes().parameter(1).has(StructRet);
    let most = if precedes_result || view.attributes().function.has(MinSize) { 1 } else { MAX_PARTS };
    let mut parts = loaded_parts(view, parameter, most).filter(|parts| !parts.is_empty())?;
    let is_private = set.has(NoAlias) || set.has(ByVal);
    for part in &mut parts {
        (is_private || part.loads.iter().all(|&load| precedes_all_writes(view, load))).then_some(())?;
        let is_readable = |view: View, (base, offset): (Base, i64)| {
            let bytes = view.module.store_size(part.ty);
            pointers::is_dereferenceable_at(view, base, offset.wrapping_add(part.offset), bytes, Align::ONE)
        };
        let is_given = |call: &Call| {
            let caller = body_of(program, call.caller).view(view.module);
            is_readable(caller, caller.base_and_offset(caller.arguments_of(call.instruction)[index]))
        };
        // The callee's loads tell of its own copy of an argument in memory, which may be aligned better.
        part.align = match certain_load(view, &part.loads).filter(|_| !set.has(ByVal)) {
            Some(align) => align,
            None if is_readable(view, (Base::Value(parameter), 0)) || calls.iter().all(is_given) => {
                set.align().unwrap_or(Align::ONE).at_offset(part.offset)
            }
            None => return None,
        };
    }
    (!pointers::is_sanitized(view)).then_some(parts)
}

/// `None` unless all that happens to `parameter` is that a few scalars are loaded through it.
fn loaded_parts(view: View, parameter: Value, most: usize) -> Option<Vec<Part>> {
    let (mut parts, mut pending) = (Vec::<Part>::new(), vec![(parameter, 0i64)]);
    while let Some((pointer, offset)) = pending.pop() {
        for user in view.users(pointer) {
            let (Operation::Load(access), ty) = (view.operation(user), view.ty(user)) else {
                pending.push((user, offset.checked_add(view.constant_offset(user)?)?));
                continue;
            };
            let is_scalar = ty == Type::PTR || (ty.is_integer() || ty.is_float()) && ty.bits() <= 64;
            (access.is_plain() && is_scalar && offset >= 0).then_some(())?;
            match parts.iter_mut().find(|part| (part.offset, part.ty) == (offset, ty)) {
                Some(part) => part.loads.push(user),
                None => parts.push(Part { offset, ty, align: Align::ONE, loads: vec![user] }),
            }
            (parts.len() <= most).then_some(())?;
        }
    }
    parts.sort_by_key(|part| part.offset);
    Some(parts)
}

/// The alignment of one of `loads` that runs whenever the function does.
fn certain_load(view: View, loads: &[Value]) -> Option<Align> {
    let mut certain = view.instructions(view.entry()).take(MAX_SCANNED).take_while(|&it| view.always_continues(it));
    Some(view.operation(certain.find(|it| loads.contains(it))?).access()?.align)
}

/// Whether nothing but the function's own stack slots is written on any path to `load`.
fn precedes_all_writes(view: View, load: Value) -> bool {
    let is_slot = |pointer| view.underlying_object(pointer).as_value().is_some_and(|it| view.is_static_alloca(it));
    let is_harmless = |it| match view.operation(it) {
        Operation::Store(access) if access.is_plain() => is_slot(view.operand(it, 1)),
        _ => !view.effect(it).writes() || view.is_marker(it),
    };
    let (mut seen, mut pending, mut count) = (EntitySet::<Block>::new(), vec![load], 0);
    while let Some(last) = pending.pop() {
        for instruction in std::iter::successors(Some(last), |&it| view.previous(it)) {
            count += 1;
            if count > MAX_SCANNED || !is_harmless(instruction) {
                return false;
            }
        }
        pending.extend(view.predecessors(view.block(last)).filter(|&it| seen.insert(it)).map(|it| view.terminator(it)));
    }
    true
}
