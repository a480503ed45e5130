//! Calls: their arguments, the constraints of inline assembly, and what `musttail` needs.

use super::types::{is_data, require_equal, show};
use super::{attributes, intrinsics};
use crate::AttributeKind::{self, ByRef, ByVal, InAlloca, InReg, Preallocated, StructRet};
use crate::{
    Body, CallingConvention, CastOp, Constant, Error, FunctionType, InlineAsm, Module, Operation, Result, TailKind,
    Type, Value,
};

/// What a `musttail` call must pass as its caller received it.
const PASSING_ATTRIBUTES: [AttributeKind; 9] = [
    StructRet,
    ByVal,
    ByRef,
    InAlloca,
    Preallocated,
    InReg,
    AttributeKind::SwiftSelf,
    AttributeKind::SwiftAsync,
    AttributeKind::SwiftError,
];

/// `call` is a `call`, an `invoke` or a `callbr`.
pub fn check(module: &Module, body: &Body, call: Value) -> Result<()> {
    let (site, callee, arguments) = (body.call_site(call), body.callee(call), body.arguments_of(call));
    let signature =
        module.types.as_function(site.function_type).ok_or_else(|| Error::new("it has no function type"))?;
    require!(body.ty(callee).is_pointer(), "the callee must be a pointer");
    require_equal(module, "the result", body.ty(call), signature.result)?;
    let (given, wanted) = (arguments.len(), signature.parameters.len());
    require!(given == wanted || given > wanted && signature.is_variadic, "it takes {wanted} arguments, not {given}");
    for (&argument, &parameter) in arguments.iter().zip(&signature.parameters) {
        require_equal(module, "an argument", body.ty(argument), parameter)?;
    }
    let types = arguments.iter().map(|&argument| body.ty(argument));
    attributes::check(module, &module.attributes[site.attributes], signature.result, types.clone())?;

    if let Some(intrinsic) = body.intrinsic_of(module, call) {
        return intrinsics::check(module, body, call, intrinsic);
    }
    if let Some(ty) = types.into_iter().find(|&ty| !is_data(module, ty)) {
        return Err(Error::new(format!("only an intrinsic can take '{}'", show(module, ty))));
    }
    match body.as_constant(callee) {
        Some(Constant::InlineAsm(asm)) => {
            require_equal(module, "the inline assembly", asm.function_type, site.function_type)?;
            require!(site.tail != TailKind::MustTail, "inline assembly cannot be 'musttail'");
            check_constraints(module, body, call, asm)
        }
        _ if matches!(body.operation(call), Operation::CallBr(_)) => Err(Error::new("it must call inline assembly")),
        _ if site.tail == TailKind::MustTail => check_must_tail(module, body, call, signature),
        _ => Ok(()),
    }
}

/// Each constraint stands for a result, an argument or a destination. What its letters mean is up to the target.
fn check_constraints(module: &Module, body: &Body, call: Value, asm: &InlineAsm) -> Result<()> {
    let mut arguments = body.arguments_of(call).iter();
    let (mut results, mut labels) = (0, 0);
    for constraint in asm.constraints.split(|&byte| byte == b',').filter(|_| !asm.constraints.is_empty()) {
        match constraint {
            [] => return Err(Error::new("inline assembly has an empty constraint")),
            [b'~', ..] => {}
            [b'!', ..] => labels += 1,
            [b'=', b'*', ..] | [b'*', ..] => {
                let is_pointer = arguments.next().is_some_and(|&argument| body.ty(argument).is_pointer());
                require!(is_pointer, "an indirect constraint must have a pointer argument");
            }
            [b'=', ..] => results += 1,
            _ => require!(arguments.next().is_some(), "inline assembly has more input constraints than arguments"),
        }
    }
    require!(arguments.next().is_none(), "inline assembly has more arguments than input constraints");
    let returned = match module.types.as_struct(body.ty(call)) {
        Some(structure) => Some(structure.fields.len()).filter(|&fields| fields > 1),
        None => Some(usize::from(body.ty(call) != Type::VOID)),
    };
    require!(returned == Some(results), "the result of inline assembly does not match its output constraints");
    let destinations = match body.operation(call) {
        Operation::CallBr(_) => body.block_operands(call).len() - 1,
        _ => 0,
    };
    // Before LLVM 15, the destinations were arguments.
    require!(
        labels == destinations || labels == 0,
        "inline assembly must have a label constraint for each destination"
    );
    Ok(())
}

fn check_must_tail(module: &Module, body: &Body, call: Value, callee: &FunctionType) -> Result<()> {
    require!(is_returned_at_once(body, call), "a 'musttail' call must be followed by a 'ret' of its result");
    let (site, caller) = (body.call_site(call), module.signature(body.function()));
    let convention = module.globals[body.function()].as_function().map(|function| function.convention);
    require!(convention == Some(site.convention), "a 'musttail' call must have its caller's convention");
    let returns_alike = caller.result == callee.result && caller.is_variadic == callee.is_variadic;
    require!(returns_alike, "a 'musttail' call must have its caller's result type, and be variadic if that is");
    // Under these conventions the callee frees its arguments, so they may differ.
    if matches!(site.convention, CallingConvention::TAIL | CallingConvention::SWIFT_TAIL) {
        require!(!caller.is_variadic, "a 'musttail' call under '{}' cannot be variadic", site.convention);
        return Ok(());
    }
    require!(caller.parameters == callee.parameters, "a 'musttail' call must have its caller's parameter types");
    let (received, passed) = (module.attributes_of(body.function()), &module.attributes[site.attributes]);
    for index in 0..caller.parameters.len() {
        for kind in PASSING_ATTRIBUTES {
            let is_alike = received.parameter(index).value(kind) == passed.parameter(index).value(kind);
            require!(is_alike, "a 'musttail' call must have '{kind}' where its caller does");
        }
    }
    Ok(())
}

fn is_returned_at_once(body: &Body, call: Value) -> bool {
    let is_cast =
        |&next: &Value| body.operation(next) == Operation::Cast(CastOp::BitCast) && body.operands(next) == [call];
    let result = body.next(call).filter(is_cast).unwrap_or(call);
    body.next(result).is_some_and(|next| {
        body.operation(next) == Operation::Return
            && body.operands(next).iter().all(|&value| value == result || body.is_undefined(value))
    })
}
