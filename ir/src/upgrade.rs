//! Turns what earlier versions of LLVM wrote into the IR of version 22. Both readers use it, so no pass sees an old form.

use std::sync::Arc;

use crate::{
    Align, Attribute, AttributeKind, AttributeListId, AttributeSet, Body, CastOp, Constant, ConstantId, ConstantPool,
    Expression, FunctionType, GlobalKind, Intrinsic, MemoryEffects, Module, Operation, Payload, RecordKind, Type,
    Value,
};

/// What `kind` means when it is stated without a value. `None` if it needs one.
pub fn bare_attribute(kind: AttributeKind) -> Option<Attribute> {
    const ASYNCHRONOUS: u64 = 2;
    match kind {
        AttributeKind::NoCapture => Some(Attribute::integer(AttributeKind::Captures, 0)),
        AttributeKind::UwTable => Some(Attribute::integer(kind, ASYNCHRONOUS)),
        _ => (kind.payload() == Payload::None).then(|| Attribute::flag(kind)),
    }
}

/// Merges the attributes that `memory` replaced, and renames those that were strings.
pub fn function_attributes(attributes: &mut Vec<Attribute>) {
    let (mut allowed, mut frame_pointer, mut allows_null) = (MemoryEffects::ANY, None, false);
    attributes.retain(|attribute| {
        match attribute {
            Attribute::Known(kind, _) => match MemoryEffects::of_old_attribute(*kind) {
                Some(effects) => allowed.0 &= effects.0,
                None => return true,
            },
            Attribute::String { key, value } => match (&**key, &**value == b"true") {
                (b"no-frame-pointer-elim", true) => frame_pointer = Some("all"),
                (b"no-frame-pointer-elim", false) => frame_pointer = frame_pointer.or(Some("none")),
                (b"no-frame-pointer-elim-non-leaf", _) if frame_pointer == Some("all") => {}
                (b"no-frame-pointer-elim-non-leaf", _) => frame_pointer = Some("non-leaf"),
                (b"null-pointer-is-valid", is_valid) => allows_null = is_valid,
                _ => return true,
            },
        }
        false
    });
    attributes.extend((allowed != MemoryEffects::ANY).then(|| Attribute::integer(AttributeKind::Memory, allowed.0)));
    attributes.extend(allows_null.then(|| Attribute::flag(AttributeKind::NullPointerIsValid)));
    let key = "frame-pointer".as_bytes();
    attributes.extend(frame_pointer.map(|value| Attribute::String { key: key.into(), value: value.as_bytes().into() }));
}

/// The debug record that a call to `intrinsic` stands for.
pub fn record_kind(intrinsic: Intrinsic) -> Option<RecordKind> {
    match intrinsic {
        Intrinsic::DbgDeclare | Intrinsic::DbgAddr => Some(RecordKind::Declare),
        Intrinsic::DbgValue => Some(RecordKind::Value),
        Intrinsic::DbgAssign => Some(RecordKind::Assign),
        Intrinsic::DbgLabel => Some(RecordKind::Label),
        _ => None,
    }
}

/// Interns an expression, or its first operand if it only changed the type that a pointer pointed to.
pub fn expression(pool: &mut ConstantPool, ty: Type, expression: Expression) -> ConstantId {
    if let [first, ref rest @ ..] = *expression.operands
        && pool.ty(first) == ty
        && expression.in_range.is_none()
        && only_retypes(expression.operation, || rest.iter().all(|&index| pool.is_zero(index)))
    {
        return first;
    }
    pool.intern(ty, Constant::Expression(Arc::new(expression)))
}

fn only_retypes(operation: Operation, are_indices_zero: impl FnOnce() -> bool) -> bool {
    match operation {
        Operation::GetElementPtr { .. } => are_indices_zero(),
        _ => operation == Operation::Cast(CastOp::BitCast),
    }
}

/// How the operands of an intrinsic have changed.
#[derive(Clone, Copy)]
enum Change {
    /// This one is gone. If any pointers are listed, it was their alignment.
    Remove(usize, &'static [usize]),
    /// These follow.
    Append(&'static [(Type, u64)]),
}

impl Change {
    fn of(intrinsic: Intrinsic, signature: &FunctionType) -> Option<Change> {
        use Intrinsic::*;
        Some(match (intrinsic, signature.parameters.len()) {
            (LifetimeStart | LifetimeEnd, 2) => Change::Remove(0, &[]),
            (Memcpy | Memmove, 5) => Change::Remove(3, &[0, 1]),
            (Memset, 5) => Change::Remove(3, &[0]),
            (MaskedLoad | MaskedGather, 4) => Change::Remove(1, &[0]),
            (MaskedStore | MaskedScatter, 4) => Change::Remove(2, &[1]),
            (Ctlz | Cttz, 1) | (ObjectSize, 3) => Change::Append(&[(Type::I1, 0)]),
            (ObjectSize, 2) => Change::Append(&[(Type::I1, 0), (Type::I1, 0)]),
            (Prefetch, 3) => Change::Append(&[(Type::I32, 1)]),
            (VarAnnotation | PtrAnnotation, 4) => Change::Append(&[(Type::PTR, 0)]),
            _ => return None,
        })
    }

    fn function_type(self, module: &Module, old: &FunctionType) -> Type {
        let mut parameters = old.parameters.to_vec();
        match self {
            Change::Remove(index, _) => _ = parameters.remove(index),
            Change::Append(added) => parameters.extend(added.iter().map(|&(ty, _)| ty)),
        }
        module.types.function(old.result, &parameters, old.is_variadic)
    }

    fn attributes(self, module: &Module, old: AttributeListId, align: Option<Align>) -> AttributeListId {
        let Change::Remove(index, pointers) = self else { return old };
        let mut list = module.attributes[old].clone();
        list.parameters.resize(list.parameters.len().max(index + 1), AttributeSet::default());
        list.parameters.remove(index);
        for (&pointer, align) in pointers.iter().zip(std::iter::repeat(align).map_while(|align| align)) {
            let stated = [Attribute::integer(AttributeKind::Align, align.bytes())];
            list.parameters[pointer] = AttributeSet::new([list.parameters[pointer].as_slice(), &stated].concat());
        }
        module.attributes.intern(list)
    }
}

/// Gives the intrinsics their present types, and functions the section that an attribute once named. Returns whether
/// any type has changed, so that bodies need [`calls`].
pub fn declarations(module: &mut Module) -> bool {
    let mut has_changed = false;
    for id in module.globals.keys() {
        if let Some(section) = module.attributes_of(id).function.string("implicit-section-name") {
            module.globals[id].section = Some(section.as_bytes().into());
        }
        let global = &module.globals[id];
        let (Some(intrinsic), Some(function)) = (global.intrinsic(), global.as_function()) else { continue };
        let Some(change) = Change::of(intrinsic, module.signature(id)).filter(|_| !function.has_body) else { continue };
        let attributes = change.attributes(module, function.attributes, None);
        module.globals[id].value_type = change.function_type(module, module.signature(id));
        if let GlobalKind::Function(function) = &mut module.globals[id].kind {
            function.attributes = attributes;
        }
        has_changed = true;
    }
    has_changed
}

/// Gives the calls to intrinsics their present operands.
pub fn calls(module: &Module, body: &mut Body) {
    let mut markers = Vec::new();
    for call in body.values() {
        let Some(intrinsic) = body.intrinsic_of(module, call) else { continue };
        let Some(signature) = module.types.as_function(body.call_site(call).function_type) else { continue };
        if let Some(change) = Change::of(intrinsic, signature) {
            change_call(module, body, call, change);
            body.call_site_mut(call).function_type = change.function_type(module, signature);
            let is_marker = matches!(intrinsic, Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd);
            markers.extend((is_marker && signature.result == Type::VOID).then_some(call));
        }
    }
    point_at_allocas(body, &markers);
}

fn change_call(module: &Module, body: &mut Body, call: Value, change: Change) {
    let mut operands = body.operands(call).to_vec();
    match change {
        Change::Remove(index, _) => {
            let stated = body.as_integer(operands.remove(1 + index));
            // For a vector of addresses, zero meant the alignment of a lane.
            let lanes = match body.intrinsic_of(module, call) {
                Some(Intrinsic::MaskedGather) => Some(body.ty(call)),
                Some(Intrinsic::MaskedScatter) => Some(body.ty(operands[1])),
                _ => None,
            };
            let natural =
                lanes.filter(|ty| ty.is_vector() && stated == Some(0)).map(|ty| module.align_of(ty.element()));
            let align = stated.and_then(Align::from_bytes).or(natural);
            let site = body.call_site_mut(call);
            site.attributes = change.attributes(module, site.attributes, align);
        }
        Change::Append(added) => {
            let end = 1 + body.arguments_of(call).len();
            let constant = |value| if value == 0 { Constant::Zero } else { Constant::Integer(value) };
            operands.splice(end..end, added.iter().map(|&(ty, value)| body.constant(ty, constant(value))));
        }
    }
    body.set_operands(call, &operands);
}

/// A lifetime marker now names its `alloca` directly. If one does not, all go, for it might revive any slot.
fn point_at_allocas(body: &mut Body, markers: &[Value]) {
    const MOST_CASTS: usize = 8;
    let source = |&pointer: &Value| {
        let (&first, rest) = body.operands(pointer).split_first()?;
        let are_indices_zero = || rest.iter().all(|&index| body.is_zero(index));
        (only_retypes(body.operation(pointer), are_indices_zero) && body.ty(first) == body.ty(pointer)).then_some(first)
    };
    let alloca_of = |&marker: &Value| {
        let mut pointers = std::iter::successors(Some(body.operand(marker, 1)), source).take(MOST_CASTS);
        pointers.find(|&pointer| matches!(body.operation(pointer), Operation::Alloca { .. }))
    };
    let allocas: Option<Vec<Value>> = markers.iter().map(alloca_of).collect();
    for (index, &marker) in markers.iter().enumerate() {
        match &allocas {
            Some(allocas) => body.operands_mut(marker)[1] = allocas[index],
            None if body.operation(marker).is_terminator() => {}
            None => body.remove(marker),
        }
    }
}
