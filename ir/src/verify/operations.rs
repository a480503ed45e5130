//! The types of the operations that only compute a value, which instructions and constant expressions share.

use super::types::{have_same_shape, is_data, is_primitive, require_equal, require_size, show};
use crate::{Body, CastOp, Constant, ConstantId, ConstantPool, Error, Module, Operation, Result, Type, Value};

/// Where the operands of an operation are kept.
pub trait Operands {
    type Id: Copy;

    fn type_of(&self, id: Self::Id) -> Type;
    fn constant_of(&self, id: Self::Id) -> Option<(&ConstantPool, ConstantId)>;
}

impl Operands for Body {
    type Id = Value;

    #[inline]
    fn type_of(&self, value: Value) -> Type {
        self.ty(value)
    }

    #[inline]
    fn constant_of(&self, value: Value) -> Option<(&ConstantPool, ConstantId)> {
        Some((&self.constants, self.constant_id(value)?))
    }
}

impl Operands for ConstantPool {
    type Id = ConstantId;

    fn type_of(&self, id: ConstantId) -> Type {
        self.ty(id)
    }

    fn constant_of(&self, id: ConstantId) -> Option<(&ConstantPool, ConstantId)> {
        Some((self, id))
    }
}

#[inline(always)]
pub fn check<O: Operands>(
    module: &Module,
    store: &O,
    operation: Operation,
    ty: Type,
    operands: &[O::Id],
) -> Result<()> {
    let type_of = |id| store.type_of(id);
    let has_result_type = |id| require_equal(module, "an operand", type_of(id), ty);
    let applies = |holds: bool, ty: Type| {
        require!(holds, "it does not apply to '{}'", show(module, ty));
        Ok(())
    };
    let has_lane = |vector: Type, lane: Type, index: Type| {
        applies(vector.is_vector(), vector)?;
        require!(index.is_integer(), "the index must be an integer");
        require_equal(module, "the element", lane, vector.element())
    };
    match (operation, operands) {
        (Operation::Binary(op), &[left, right]) => {
            applies(if op.is_float() { ty.element().is_float() } else { ty.element().is_integer() }, ty)?;
            has_result_type(left).and_then(|()| has_result_type(right))
        }
        (Operation::FNeg, &[value]) => applies(ty.element().is_float(), ty).and_then(|()| has_result_type(value)),
        (Operation::Cast(op), &[value]) => {
            let from = type_of(value);
            require!(
                is_cast(module, op, from, ty),
                "cannot convert '{}' to '{}'",
                show(module, from),
                show(module, ty)
            );
            Ok(())
        }
        (Operation::ICmp(_) | Operation::FCmp(_), &[left, right]) => {
            let compared = type_of(left);
            let wants_float = matches!(operation, Operation::FCmp(_));
            applies(is_primitive(compared) && compared.element().is_float() == wants_float, compared)?;
            require_equal(module, "the second operand", type_of(right), compared)?;
            require_equal(module, "the result", ty, compared.with_element(Type::I1))
        }
        (Operation::Select, &[condition, if_true, if_false]) => {
            applies(is_data(module, ty), ty)?;
            if type_of(condition) != Type::I1 {
                require_equal(module, "the condition", type_of(condition), ty.with_element(Type::I1))?;
            }
            has_result_type(if_true).and_then(|()| has_result_type(if_false))
        }
        (Operation::Freeze, &[value]) => applies(is_data(module, ty), ty).and_then(|()| has_result_type(value)),
        (Operation::GetElementPtr { source }, &[base, ref indices @ ..]) => {
            check_address_shape(store, ty, base, indices)?;
            check_address_path(module, store, source, indices)
        }
        (Operation::ExtractElement, &[vector, index]) => has_lane(type_of(vector), ty, type_of(index)),
        (Operation::InsertElement, &[vector, lane, index]) => {
            has_result_type(vector).and_then(|()| has_lane(ty, type_of(lane), type_of(index)))
        }
        (Operation::ShuffleVector, &[first, second, mask]) => {
            let source = type_of(first);
            applies(source.is_vector(), source)?;
            require_equal(module, "the second operand", type_of(second), source)?;
            require!(ty.is_vector() && ty.element() == source.element(), "the result must have the operands' element");
            require_equal(module, "the mask", type_of(mask), ty.with_element(Type::I32))?;
            let is_mask = store.constant_of(mask).is_some_and(|(pool, id)| picks_lanes(pool, id, 2 * source.lanes()));
            require!(is_mask, "the mask must be constant, and pick lanes that the operands have");
            Ok(())
        }
        _ => Err(wrong_operand_count()),
    }
}

#[cold]
pub fn wrong_operand_count() -> Error {
    Error::new("it has the wrong number of operands")
}

#[inline]
fn is_cast(module: &Module, op: CastOp, from: Type, to: Type) -> bool {
    let (source, result) = (from.element(), to.element());
    let are_integers = source.is_integer() && result.is_integer();
    let are_floats = source.is_float() && result.is_float();
    let converts_lane = match op {
        CastOp::BitCast if source.is_pointer() => return source == result && from.lanes() == to.lanes(),
        CastOp::BitCast => return from.bits() != 0 && from.bits() == to.bits() || is_idle_cast(module, from, to),
        CastOp::Trunc => are_integers && source.bits() > result.bits(),
        CastOp::ZExt | CastOp::SExt => are_integers && source.bits() < result.bits(),
        CastOp::FpTrunc => are_floats && source.bits() > result.bits(),
        CastOp::FpExt => are_floats && source.bits() < result.bits(),
        CastOp::FpToUi | CastOp::FpToSi => source.is_float() && result.is_integer(),
        CastOp::UiToFp | CastOp::SiToFp => source.is_integer() && result.is_float(),
        CastOp::PtrToInt | CastOp::PtrToAddr => source.is_pointer() && result.is_integer(),
        CastOp::IntToPtr => source.is_integer() && result.is_pointer(),
        CastOp::AddrSpaceCast => source.is_pointer() && result.is_pointer() && source != result,
    };
    converts_lane && have_same_shape(from, to)
}

/// A value that is no aggregate can be cast to its own type even if that has no width.
fn is_idle_cast(module: &Module, from: Type, to: Type) -> bool {
    from == to && is_data(module, from) && !module.types.is_aggregate(from)
}

/// A `getelementptr` gives a vector exactly if an operand is one.
#[inline]
fn check_address_shape<O: Operands>(store: &O, ty: Type, base: O::Id, indices: &[O::Id]) -> Result<()> {
    let base = store.type_of(base);
    require!(base.element().is_pointer() && base.element() == ty.element(), "the base must be a pointer");
    let mut has_vector = false;
    let mut fits = |operand: Type| {
        has_vector |= operand.is_vector();
        !operand.is_vector() || have_same_shape(operand, ty)
    };
    let mut lengths_agree = fits(base);
    for &index in indices {
        require!(store.type_of(index).element().is_integer(), "an index must be an integer");
        lengths_agree &= fits(store.type_of(index));
    }
    require!(lengths_agree && has_vector == ty.is_vector(), "its vectors must all have the same length");
    Ok(())
}

#[inline]
fn check_address_path<O: Operands>(module: &Module, store: &O, source: Type, indices: &[O::Id]) -> Result<()> {
    require_size(module, source)?;
    let mut ty = source;
    for &index in indices.iter().skip(1) {
        let field = || {
            let (pool, id) = store.constant_of(index).filter(|_| store.type_of(index).element() == Type::I32)?;
            let number = pool.lane_bits(id, 0).filter(|_| !matches!(pool[id], Constant::Aggregate(_)))?;
            module.types.member(ty, number as u64)
        };
        let member = match module.types.as_array(ty) {
            Some((element, _)) => Some(element),
            None if ty.is_vector() => Some(ty.element()),
            None => field(),
        };
        ty = member.ok_or_else(|| Error::new(format!("an index names no member of '{}'", show(module, ty))))?;
    }
    Ok(())
}

fn picks_lanes(pool: &ConstantPool, mask: ConstantId, lanes: u32) -> bool {
    let is_lane = |&id: &ConstantId| match pool[id] {
        Constant::Integer(lane) => lane < lanes.into(),
        Constant::Zero | Constant::Undef | Constant::Poison => true,
        _ => false,
    };
    match pool[mask] {
        Constant::Aggregate(_) | Constant::Splat(_) => pool[mask].operands().iter().all(is_lane),
        _ => is_lane(&mask),
    }
}
