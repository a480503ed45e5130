//! What a function tells its collector: the strategy, the roots, and the points at which it may be collected.

use cranelift_entity::EntitySet;
use llc_ir::{Align, Body, ConstantId, Error, GlobalId, Intrinsic, Module, Operation, Result, Type, Value};

use crate::expand::called_intrinsic;

pub const SHADOW_STACK: &str = "shadow-stack";
/// These ask nothing of a function but at its statepoints.
pub const STATEPOINT_STRATEGIES: [&str; 2] = ["statepoint-example", "coreclr"];

pub fn strategy(module: &Module, function: GlobalId) -> Option<&[u8]> {
    module.globals[function].as_function()?.gc.as_deref()
}

/// A stack slot that `llvm.gcroot` names.
#[derive(Clone, Copy)]
pub struct Root {
    pub alloca: Value,
    pub ty: Type,
    pub align: Align,
    /// What the collector is told of it, unless that is null.
    pub metadata: Option<ConstantId>,
}

pub fn root_calls<'a>(module: &'a Module, body: &'a Body) -> impl Iterator<Item = Value> + 'a {
    body.all_instructions().filter(|&call| called_intrinsic(module, body, call) == Some(Intrinsic::GcRoot))
}

/// In the order of their numbers: first those with metadata, so that a table of it needs no entry for the others.
pub fn roots(module: &Module, body: &Body) -> Result<Vec<Root>> {
    let root = |call| root_of(body, call).map_err(|error| error.at(body.position(call)));
    let (mut roots, mut seen) = (root_calls(module, body).map(root).collect::<Result<Vec<_>>>()?, EntitySet::new());
    roots.sort_by_key(|root| root.metadata.is_none());
    roots.retain(|root| seen.insert(root.alloca));
    Ok(roots)
}

fn root_of(body: &Body, call: Value) -> Result<Root> {
    let [alloca, metadata] = [0, 1].map(|index| body.arguments_of(call)[index]);
    let is_single = || body.as_integer(body.operand(alloca, 0)) == Some(1) && body.ty(alloca) == Type::PTR;
    let (ty, align) = match body.operation(alloca) {
        Operation::Alloca { allocated, align, .. } if body.block_of(alloca) == Some(body.entry()) && is_single() => {
            (allocated, align)
        }
        _ => return Err(Error::new("a root must be an 'alloca' of one object in the entry block")),
    };
    let metadata = body.constant_id(metadata).filter(|&id| body.constants.ty(id) == Type::PTR);
    let metadata = metadata.ok_or_else(|| Error::new("the metadata of a root must be a constant pointer"))?;
    Ok(Root { alloca, ty, align, metadata: Some(metadata).filter(|&id| !body.constants.is_zero(id)) })
}

/// Whether the collector may run during `instruction`.
pub fn is_safe_point(module: &Module, body: &Body, instruction: Value) -> bool {
    let is_leaf = || {
        body.call_attributes(module, instruction).iter().any(|list| list.function.string("gc-leaf-function").is_some())
    };
    body.operation(instruction).call_site().is_some() && body.intrinsic_of(module, instruction).is_none() && !is_leaf()
}
