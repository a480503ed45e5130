//! The operands and result of each instruction, taken by itself.

use super::calls;
use super::operations::{self, wrong_operand_count};
use super::types::{is_data, is_primitive, require_equal, require_size, show};
use crate::{Access, AtomicOp, Body, Error, IndexList, Module, Operation, Ordering, Result, Type, Value};

/// `cases` is scratch space.
#[inline(always)]
pub fn check(module: &Module, body: &Body, instruction: Value, cases: &mut Vec<Value>) -> Result<()> {
    use Operation::*;
    let (operation, ty, operands) = (body.operation(instruction), body.ty(instruction), body.operands(instruction));
    let has_type = |what, value, expected| require_equal(module, what, body.ty(value), expected);
    let is_address = |value| {
        require!(body.ty(value).is_pointer(), "the address must be a pointer");
        Ok(())
    };
    match (operation, operands) {
        (Load(access), &[address]) => {
            require!(!matches!(access.ordering, Ordering::Release | Ordering::AcqRel), "a load cannot release");
            is_address(address).and_then(|()| check_access(module, access, ty))
        }
        (Store(access), &[value, address]) => {
            require!(!matches!(access.ordering, Ordering::Acquire | Ordering::AcqRel), "a store cannot acquire");
            is_address(address).and_then(|()| check_access(module, access, body.ty(value)))
        }
        (Alloca { allocated, .. }, &[count]) => {
            require!(body.ty(count).is_integer() && ty.is_pointer(), "the count must be an integer");
            require_size(module, allocated)
        }
        (Fence { ordering, .. }, []) => {
            require!(ordering > Ordering::Monotonic, "it must acquire or release");
            Ok(())
        }
        (CmpXchg { access, failure, .. }, &[address, expected, new]) => {
            is_address(address).and_then(|()| has_type("the new value", new, body.ty(expected)))?;
            check_exchange(module, access, failure, body.ty(expected), ty)
        }
        (AtomicRmw(op, access), &[address, value]) => {
            is_address(address).and_then(|()| has_type("the operand", value, ty))?;
            check_update(module, op, access, ty)
        }
        (Phi, _) => {
            require!(is_data(module, ty), "it does not apply to '{}'", show(module, ty));
            require!(operands.len() == body.block_operands(instruction).len(), "each value must have a block");
            operands.iter().try_for_each(|&value| has_type("an incoming value", value, ty))
        }
        (ExtractValue(path), &[aggregate]) => {
            has_type("the result", instruction, member(module, body, aggregate, path)?)
        }
        (InsertValue(path), &[aggregate, value]) => {
            has_type("the aggregate", aggregate, ty)?;
            has_type("the member", value, member(module, body, aggregate, path)?)
        }
        (VaArg, &[list]) => is_address(list).and_then(|()| require_size(module, ty)),
        (Call(_), [_, ..]) => calls::check(module, body, instruction),
        (LandingPad { is_cleanup }, _) => check_landing_pad(module, body, instruction, is_cleanup),
        (CatchPad | CleanupPad, &[parent, ..]) => {
            has_type("the parent", parent, Type::TOKEN).and_then(|()| require_personality(module, body))
        }
        _ if operation.is_terminator() => check_terminator(module, body, instruction, cases),
        _ => operations::check(module, body, operation, ty, operands),
    }
}

fn check_terminator(module: &Module, body: &Body, terminator: Value, cases: &mut Vec<Value>) -> Result<()> {
    use Operation::*;
    let destinations = body.block_operands(terminator);
    for &destination in destinations {
        require!(body.previous_block(destination).is_some(), "it leads to the entry block, or out of the function");
    }
    let has_type = |what, value, expected| require_equal(module, what, body.ty(value), expected);
    match (body.operation(terminator), body.operands(terminator), destinations.len()) {
        (Jump, [], 1) | (Unreachable, [], 0) => Ok(()),
        (Branch, &[condition], 2) => has_type("the condition", condition, Type::I1),
        (Return, operands @ ([] | [_]), 0) => {
            let returned = operands.first().map_or(Type::VOID, |&value| body.ty(value));
            require_equal(module, "the returned value", returned, module.signature(body.function()).result)
        }
        (Switch, &[condition, ref values @ ..], count) if count == 1 + values.len() => {
            require!(body.ty(condition).is_integer(), "the condition must be an integer");
            for &value in values {
                has_type("a case", value, body.ty(condition))?;
                let is_number = body.constant_id(value).is_some_and(|id| body.constants.words(id).is_some());
                require!(is_number, "a case must be a constant integer");
            }
            // Equal constants are one value.
            values.clone_into(cases);
            cases.sort_unstable();
            require!(cases.is_sorted_by(|first, second| first < second), "two cases have the same value");
            Ok(())
        }
        (IndirectBr, &[address], _) => {
            require!(body.ty(address).is_pointer(), "the address must be a pointer");
            Ok(())
        }
        (Invoke(_), [_, ..], 2) | (CallBr(_), [_, ..], 1..) => calls::check(module, body, terminator),
        (Resume, [_], 0) => require_personality(module, body),
        (CatchSwitch { .. }, &[pad], 1..) | (CatchRet, &[pad], 1) | (CleanupRet, &[pad], 0 | 1) => {
            has_type("the pad", pad, Type::TOKEN).and_then(|()| require_personality(module, body))
        }
        _ => Err(wrong_operand_count()),
    }
}

#[inline]
fn check_access(module: &Module, access: Access, ty: Type) -> Result<()> {
    if access.is_atomic() { check_atomic_type(module, ty) } else { require_size(module, ty) }
}

fn check_atomic_type(module: &Module, ty: Type) -> Result<()> {
    let bits = module.layout().bits_of(ty);
    let is_possible = is_primitive(ty) && bits >= 8 && bits.is_power_of_two();
    require!(is_possible, "'{}' cannot be atomic: its size must be a power of two bytes", show(module, ty));
    Ok(())
}

fn check_exchange(module: &Module, access: Access, failure: Ordering, value: Type, result: Type) -> Result<()> {
    require!(value.is_integer() || value.is_pointer(), "it does not apply to '{}'", show(module, value));
    require!(access.ordering.min(failure) >= Ordering::Monotonic, "its orderings must be monotonic or stronger");
    require!(!matches!(failure, Ordering::Release | Ordering::AcqRel), "it cannot release when it fails");
    require!(module.types.parts(result) == [value, Type::I1], "the result must be the value and an 'i1'");
    check_atomic_type(module, value)
}

fn check_update(module: &Module, op: AtomicOp, access: Access, ty: Type) -> Result<()> {
    let applies = match op {
        AtomicOp::Xchg => !ty.is_vector(),
        _ if op.is_float() => ty.element().is_float(),
        _ => ty.is_integer(),
    };
    require!(applies, "'{op}' does not apply to '{}'", show(module, ty));
    require!(access.ordering >= Ordering::Monotonic, "its ordering must be monotonic or stronger");
    check_atomic_type(module, ty)
}

fn member(module: &Module, body: &Body, aggregate: Value, path: IndexList) -> Result<Type> {
    let (ty, indices) = (body.ty(aggregate), body.indices(path));
    let member = module.types.member_at(ty, indices).filter(|_| !indices.is_empty());
    member.ok_or_else(|| Error::new(format!("the indices name no member of '{}'", show(module, ty))))
}

fn check_landing_pad(module: &Module, body: &Body, pad: Value, is_cleanup: bool) -> Result<()> {
    let clauses = body.operands(pad);
    require!(is_cleanup || !clauses.is_empty(), "it must have a clause or be a cleanup");
    for &clause in clauses {
        let ty = body.ty(clause);
        let is_clause = body.is_constant(clause) && (ty.is_pointer() || module.types.as_array(ty).is_some());
        require!(is_clause, "a clause must be a constant pointer or array");
    }
    require_personality(module, body)
}

fn require_personality(module: &Module, body: &Body) -> Result<()> {
    let function = module.globals[body.function()].as_function();
    require!(function.is_some_and(|function| function.personality.is_some()), "the function has no personality");
    Ok(())
}
