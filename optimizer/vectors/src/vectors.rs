//! Makes vectors of scalars and of other vectors, and reads the instructions that take them apart.

use llc_ir::{AttachmentKind, Body, Builder, Constant, Operation, Type, Value};
use smallvec::SmallVec;

use crate::lanewise::widened;

/// For each lane of a shuffle, the lane of its sources that it takes. `None` is poison.
pub type Mask = SmallVec<[Option<u32>; 16]>;

/// What a vector access may keep of the scalar accesses that it stands for, if they all agree.
const MEMORY_ATTACHMENTS: [AttachmentKind; 6] = [
    AttachmentKind::TBAA,
    AttachmentKind::ALIAS_SCOPE,
    AttachmentKind::NOALIAS,
    AttachmentKind::NONTEMPORAL,
    AttachmentKind::INVARIANT_LOAD,
    AttachmentKind::ACCESS_GROUP,
];

pub fn mask_of(lanes: impl IntoIterator<Item = u32>) -> Mask {
    lanes.into_iter().map(Some).collect()
}

pub fn is_identity(mask: &[Option<u32>], source: Type) -> bool {
    mask.len() == source.lanes() as usize && (0..).zip(mask).all(|(lane, it)| it.is_none_or(|it| it == lane))
}

/// The vector and the lane of an `extractelement` whose index is a number within bounds.
pub fn as_extract(body: &Body, value: Value) -> Option<(Value, u32)> {
    let &[vector, index] = body.operands(value) else { return None };
    (body.operation(value) == Operation::ExtractElement).then_some((vector, lane_of(body, vector, index)?))
}

/// The same for an `insertelement`, with the scalar in the middle.
pub fn as_insert(body: &Body, value: Value) -> Option<(Value, Value, u32)> {
    let &[vector, scalar, index] = body.operands(value) else { return None };
    (body.operation(value) == Operation::InsertElement).then_some((vector, scalar, lane_of(body, vector, index)?))
}

fn lane_of(body: &Body, vector: Value, index: Value) -> Option<u32> {
    let ty = body.ty(vector);
    body.as_integer(index).filter(|&lane| ty.is_vector() && lane < ty.lanes().into()).map(|lane| lane as u32)
}

/// Whether it costs nothing to put into a vector. An address would need a relocation.
pub fn is_number(body: &Body, value: Value) -> bool {
    matches!(
        body.as_constant(value),
        Some(Constant::Integer(_) | Constant::Float(_) | Constant::Zero | Constant::Undef | Constant::Poison)
    )
}

pub fn permute(builder: &mut Builder, vector: Value, mask: &[Option<u32>]) -> Value {
    let ty = builder.body.ty(vector);
    if is_identity(mask, ty) {
        return vector;
    }
    let unused = builder.body.poison(ty);
    builder.shuffle(vector, unused, mask)
}

pub fn reverse(builder: &mut Builder, vector: Value) -> Value {
    let lanes = builder.body.ty(vector).lanes();
    permute(builder, vector, &mask_of((0..lanes).rev()))
}

pub fn splat(builder: &mut Builder, scalar: Value, lanes: u32) -> Value {
    let ty = widened(builder.body.ty(scalar), lanes);
    match builder.body.constant_id(scalar) {
        _ if lanes == 1 => scalar,
        Some(id) if is_number(builder.body, scalar) => builder.body.constant(ty, Constant::Splat(id)),
        _ => {
            let empty = builder.body.poison(ty);
            let first = builder.insert_element(empty, scalar, 0);
            permute(builder, first, &mask_of((0..lanes).map(|_| 0)))
        }
    }
}

pub fn gather(builder: &mut Builder, scalars: &[Value]) -> Value {
    if scalars.iter().all(|&it| it == scalars[0]) {
        return splat(builder, scalars[0], scalars.len() as u32);
    }
    let body = &mut *builder.body;
    let lane = body.ty(scalars[0]);
    let hole = body.constants.intern(lane, Constant::Poison);
    let numbers = scalars.iter().map(|&it| body.constant_id(it).filter(|_| is_number(body, it)).unwrap_or(hole));
    let numbers = Constant::Aggregate(numbers.collect());
    let mut vector = body.constant(Type::vector(lane, scalars.len() as u32), numbers);
    for (lane, &scalar) in (0..).zip(scalars) {
        if !is_number(builder.body, scalar) {
            vector = builder.insert_element(vector, scalar, lane);
        }
    }
    vector
}

/// Puts vectors of one type end to end. There are a power of two of them.
pub fn concatenate(builder: &mut Builder, vectors: &[Value]) -> Value {
    let mut level = SmallVec::<[Value; 8]>::from_slice(vectors);
    while level.len() > 1 {
        let mask = mask_of(0..2 * builder.body.ty(level[0]).lanes());
        level = level.chunks(2).map(|pair| builder.shuffle(pair[0], pair[1], &mask)).collect();
    }
    level[0]
}

pub fn inherit_memory_attachments(body: &mut Body, access: Value, scalars: &[Value]) {
    for kind in MEMORY_ATTACHMENTS {
        if let Some(node) = body.attachment(scalars[0], kind)
            && scalars.iter().all(|&scalar| body.attachment(scalar, kind) == Some(node))
        {
            body.attach(access, kind, node);
        }
    }
}
