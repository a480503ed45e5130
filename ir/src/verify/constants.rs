//! Each constant of a pool fits its type.

use rustc_hash::FxHashSet;

use super::operations;
use super::types::{is_data, is_exempt, show};
use crate::{Constant, ConstantId, ConstantPool, Error, Module, Result, Type};

pub struct Fault {
    pub constant: ConstantId,
    pub error: Error,
}

pub fn check(module: &Module, pool: &ConstantPool) -> Result<(), Fault> {
    pool.ids().try_for_each(|constant| check_one(module, pool, constant).map_err(|error| Fault { constant, error }))
}

/// The constants that contain `part`, itself among them.
pub fn users_of(pool: &ConstantPool, part: ConstantId) -> FxHashSet<ConstantId> {
    let mut users = FxHashSet::from_iter([part]);
    for id in pool.ids() {
        if pool[id].operands().iter().any(|operand| users.contains(operand)) {
            users.insert(id);
        }
    }
    users
}

#[inline]
fn check_one(module: &Module, pool: &ConstantPool, id: ConstantId) -> Result<()> {
    let (types, ty) = (&module.types, pool.ty(id));
    let fits = match &pool[id] {
        Constant::Integer(_) | Constant::WideInteger(_) => ty.is_integer(),
        Constant::Float(_) => ty.is_float(),
        Constant::Zero | Constant::Undef | Constant::Poison => is_data(module, ty) || ty == Type::TOKEN,
        Constant::Global(global) | Constant::DsoLocalEquivalent(global) | Constant::NoCfi(global) => {
            ty == module.globals[*global].pointer_type()
        }
        Constant::Aggregate(members) => has_members(module, pool, ty, members),
        Constant::Data(bytes) => types
            .as_array(ty)
            .is_some_and(|(element, length)| length.checked_mul(element.bytes().into()) == Some(bytes.len() as u64)),
        Constant::Splat(lane) => types.scalar_of(ty) != ty && types.scalar_of(ty) == pool.ty(*lane),
        Constant::BlockAddress { function, .. } => {
            let function = &module.globals[*function];
            let has_body = function.as_function().is_some_and(|function| function.has_body);
            require!(has_body, "'blockaddress' names '@{}', which has no body", function.display_name());
            ty.is_pointer()
        }
        Constant::SignedPointer(_) | Constant::External(_) | Constant::Intrinsic(_) | Constant::Literal(_) => {
            ty.is_pointer()
        }
        Constant::InlineAsm(asm) => ty.is_pointer() && types.as_function(asm.function_type).is_some(),
        Constant::Metadata(_) => ty == Type::METADATA,
        Constant::Expression(_) if is_exempt(module, ty) => true,
        Constant::Expression(expression) => {
            let opcode = expression.operation.opcode();
            return operations::check(module, pool, expression.operation, ty, &expression.operands)
                .map_err(|error| Error::new(format!("constant '{opcode}': {}", error.message())));
        }
    };
    require!(fits, "a constant does not fit its type '{}'", show(module, ty));
    Ok(())
}

fn has_members(module: &Module, pool: &ConstantPool, ty: Type, members: &[ConstantId]) -> bool {
    let mut found = members.iter().map(|&member| pool.ty(member));
    if let Some(structure) = module.types.as_struct(ty) {
        return found.eq(structure.fields.iter().copied());
    }
    let element = module.types.member(ty, 0);
    module.types.member_count(ty) == Some(members.len() as u64) && found.all(|member| Some(member) == element)
}
