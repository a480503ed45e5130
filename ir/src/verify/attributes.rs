//! The attributes that decide how a value is passed or returned.

use super::types::{require_size, show};
use crate::AttributeKind::{self, ByRef, ByVal, InAlloca, Nest, Preallocated, SignExt, StructRet, ZeroExt};
use crate::{AttributeList, AttributeSet, Module, Result, Type};

/// Each says in its own way what a pointer stands for.
const POINTER_ROLES: [AttributeKind; 6] = [ByVal, StructRet, ByRef, InAlloca, Preallocated, Nest];

/// Checks the attributes of a function or call against the types of its result and arguments.
#[inline]
pub fn check(
    module: &Module,
    list: &AttributeList,
    result: Type,
    arguments: impl ExactSizeIterator<Item = Type>,
) -> Result<()> {
    check_extension(module, &list.result, result)?;
    require!(!has_pointer_role(&list.result), "the result has an attribute that is only for parameters");
    require!(list.parameters.len() <= arguments.len(), "there are attributes after the last parameter");
    for (index, (set, ty)) in list.parameters.iter().zip(arguments).enumerate() {
        check_extension(module, set, ty)?;
        if has_pointer_role(set) {
            check_pointer_role(module, list, index, ty)?;
        }
    }
    Ok(())
}

#[inline]
fn has_pointer_role(set: &AttributeSet) -> bool {
    POINTER_ROLES.iter().fold(false, |has_any, &kind| has_any | set.has(kind))
}

#[inline]
fn check_extension(module: &Module, set: &AttributeSet, ty: Type) -> Result<()> {
    if set.has(SignExt) || set.has(ZeroExt) {
        require!(ty.is_integer(), "'signext' and 'zeroext' do not apply to '{}'", show(module, ty));
        require!(set.has(SignExt) != set.has(ZeroExt), "'signext' and 'zeroext' exclude each other");
    }
    Ok(())
}

fn check_pointer_role(module: &Module, list: &AttributeList, index: usize, ty: Type) -> Result<()> {
    let set = &list.parameters[index];
    let mut roles = POINTER_ROLES.into_iter().filter(|&kind| set.has(kind));
    let Some(role) = roles.next() else { return Ok(()) };
    require!(roles.next().is_none(), "'{role}' excludes another attribute of its parameter");
    require!(ty.is_pointer(), "'{role}' does not apply to '{}'", show(module, ty));
    require!(role != StructRet || index < 2, "'sret' must be on the first or second parameter");
    if matches!(role, StructRet | Nest) {
        require!(!list.parameters[..index].iter().any(|set| set.has(role)), "only one parameter can be '{role}'");
    }
    match set.ty(role) {
        Some(pointee) if role != StructRet => require_size(module, pointee),
        None if role != Nest => Err(super::violation(format_args!("'{role}' must state a type"))),
        _ => Ok(()),
    }
}
