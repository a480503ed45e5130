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
    if is_primitive(ty) || module.checked_size_of(ty).is_some() { Ok(()) } else { require_exemption(module, ty) }
}

/// The innermost part of `ty` that has no size, or else `ty`.
fn part_without_size(module: &Module, mut ty: Type) -> Type {
    while let Some(&part) = module.types.parts(ty).iter().find(|&&part| module.checked_size_of(part).is_none()) {
        ty = part;
    }
    ty
}

/// Whether `ty` is or holds a type that the rules do not know, and the module [allows](Module::allows_foreign_types) it.
pub fn is_exempt(module: &Module, ty: Type) -> bool {
    use Compound::{MatrixTile, ScalableVector, TargetExtension};
    let part = || module.types.get(part_without_size(module, ty));
    module.allows_foreign_types && matches!(part(), Some(ScalableVector { .. } | TargetExtension { .. } | MatrixTile))
}

#[cold]
fn require_exemption(module: &Module, whole: Type) -> Result<()> {
    if is_exempt(module, whole) { Ok(()) } else { Err(why_no_size(module, part_without_size(module, whole))) }
}

fn why_no_size(module: &Module, ty: Type) -> Error {
    let name = show(module, ty);
    match module.types.get(ty) {
        Some(Compound::ScalableVector { .. }) => Error::unsupported(SCALABLE),
        Some(Compound::TargetExtension { .. } | Compound::MatrixTile) => {
            Error::unsupported(format_args!("the type '{name}'"))
        }
        Some(Compound::Array { .. } | Compound::Struct(_)) => {
            Error::new(format!("the type '{name}' is too large: its size must be below 2^63 bytes"))
        }
        _ => Error::new(format!("the type '{name}' has no size")),
    }
}

/// The rules know only fixed vectors. An instruction that fails them on a foreign type may well be valid.
#[cold]
pub fn excuse(module: &Module, body: &Body, instruction: Value, error: Error) -> Result<()> {
    let types = || body.operands(instruction).iter().chain([&instruction]).map(|&value| body.ty(value));
    if types().any(|ty| is_exempt(module, ty)) {
        return Ok(());
    }
    let refusal = |ty| match module.types.get(ty)? {
        Compound::ScalableVector { .. } | Compound::MatrixTile => Some(why_no_size(module, ty)),
        _ => None,
    };
    Err(types().find_map(refusal).unwrap_or(error))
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
