//! Which types exist, and where each may be used.

pub use crate::print::type_name as show;
use crate::{Body, Compound, Error, Module, Result, Type, Value};

const SCALABLE: &str = "a scalable vector";

/// Whether `ty` is a number, a pointer or a fixed vector of those.
#[inline]
pub fn is_primitive(ty: Type) -> bool {
    let element = ty.element();
    element.is_integer() || element.is_pointer() || element.is_float()
}

/// Whether a phi or an aggregate can hold a value of `ty`.
#[inline]
pub fn is_data(module: &Module, ty: Type) -> bool {
    is_primitive(ty) || module.types.get(ty).is_some_and(|compound| !matches!(compound, Compound::Function(_)))
}

/// Whether both are scalars, or both vectors of one length.
#[inline]
pub fn have_same_shape(first: Type, second: Type) -> bool {
    first.is_vector() == second.is_vector() && first.lanes() == second.lanes()
}

#[inline]
pub fn require_equal(module: &Module, what: &str, found: Type, expected: Type) -> Result<()> {
    require!(found == expected, "{what} has type '{}', not '{}'", show(module, found), show(module, expected));
    Ok(())
}

#[inline]
pub fn require_size(module: &Module, ty: Type) -> Result<()> {
    if is_primitive(ty) || module.checked_size_of(ty).is_some() { Ok(()) } else { Err(why_no_size(module, ty)) }
}

/// Descends to the part that is to blame.
#[cold]
fn why_no_size(module: &Module, mut ty: Type) -> Error {
    while let Some(&part) = module.types.parts(ty).iter().find(|&&part| module.checked_size_of(part).is_none()) {
        ty = part;
    }
    let name = show(module, ty);
    match module.types.get(ty) {
        Some(Compound::ScalableVector { .. }) => Error::unsupported(SCALABLE),
        Some(Compound::TargetExtension { .. }) => Error::unsupported(format_args!("the type '{name}'")),
        Some(Compound::Array { .. } | Compound::Struct(_)) => {
            Error::new(format!("the type '{name}' is too large: its size must be below 2^63 bytes"))
        }
        _ => Error::new(format!("the type '{name}' has no size")),
    }
}

/// The rules know only fixed vectors. An instruction that fails them on a scalable one may well be valid.
#[cold]
pub fn explain(module: &Module, body: &Body, instruction: Value, error: Error) -> Error {
    let is_scalable = |&value: &Value| module.types.as_scalable_vector(body.ty(value)).is_some();
    if body.operands(instruction).iter().chain([&instruction]).any(is_scalable) {
        return Error::unsupported(SCALABLE);
    }
    error
}

pub fn check_table(module: &Module) -> Result<()> {
    for ty in module.types.iter() {
        if let Some(&part) = module.types.parts(ty).iter().find(|&&part| !is_data(module, part)) {
            return Err(Error::new(format!("an array or structure cannot hold '{}'", show(module, part))));
        }
        let Some(function) = module.types.as_function(ty) else { continue };
        let is_result = matches!(function.result, Type::VOID | Type::TOKEN) || is_data(module, function.result);
        require!(is_result, "a function cannot return '{}'", show(module, function.result));
        for &parameter in &function.parameters {
            let is_parameter = matches!(parameter, Type::METADATA | Type::TOKEN) || is_data(module, parameter);
            require!(is_parameter, "a function cannot take '{}'", show(module, parameter));
        }
    }
    Ok(())
}
