//! The intrinsics that rearrange, count or search the lanes of vectors.

use llc_ir::{IntPredicate, Intrinsic};
use llc_machine_ir::{Opcode, Type, VReg, op};
use smallvec::smallvec;

use crate::call::Values;
use crate::call::parts::pick_lanes;
use crate::{Builder, Results};

/// `None` for any other intrinsic.
pub(super) fn translate(
    builder: &mut Builder,
    intrinsic: Intrinsic,
    operands: &[VReg],
    types: &[Type],
) -> Option<Results> {
    use Intrinsic::*;
    let ty = *types.first()?;
    if !types_agree(builder, intrinsic, operands, types) {
        return None;
    }
    let number = |index: usize| builder.function.constant(operands[index]);
    let result = match intrinsic {
        VectorExtract => number(1).map(|first| pick_lanes(builder, operands[0], first as u32, ty.lanes()))?,
        VectorInsert => number(2).map(|first| insert(builder, operands[0], operands[1], first as u32))?,
        VectorReverse => builder.shuffle(operands[0], operands[0], (0..ty.lanes()).rev().map(Some)),
        VectorSplice | VectorSpliceLeft | VectorSpliceRight => {
            let (offset, lanes) = (number(2)?, i64::from(ty.lanes()));
            let first = if intrinsic == VectorSpliceRight || offset < 0 { lanes - offset.abs() } else { offset };
            let source = |lane| (0..2 * lanes).contains(&lane).then_some(lane as u32);
            builder.shuffle(operands[0], operands[1], (first..first + lanes).map(source))
        }
        VectorInterleave2 | VectorInterleave3 | VectorInterleave4 | VectorInterleave5 | VectorInterleave6
        | VectorInterleave7 | VectorInterleave8 => interleave(builder, operands, ty),
        VectorDeinterleave2 | VectorDeinterleave3 | VectorDeinterleave4 | VectorDeinterleave5 | VectorDeinterleave6
        | VectorDeinterleave7 | VectorDeinterleave8 => {
            let (count, vector) = (types.len() as u32, operands[0]);
            let lanes = |first| (0..ty.lanes()).map(move |lane| Some(first + lane * count));
            return Some((0..count).map(|first| builder.shuffle(vector, vector, lanes(first))).collect());
        }
        VectorPartialReduceAdd => add_pieces(builder, op::ADD, operands[0], operands[1]),
        VectorPartialReduceFAdd => add_pieces(builder, op::FADD, operands[0], operands[1]),
        StepVector => steps(builder, ty),
        GetActiveLaneMask => {
            let count = builder.binary(op::USUB_SAT, operands[1], operands[0]);
            first_lanes(builder, count, ty.lanes())
        }
        GetVectorLength if number(2)? == 0 => {
            let [count, most] = [0, 1].map(|index| builder.resize(op::ZEXT, Type::I64, operands[index]));
            let length = builder.binary(op::UMIN, count, most);
            builder.resize(op::ZEXT, ty, length)
        }
        LoopDependenceWarMask | LoopDependenceRawMask => {
            independent_lanes(builder, operands, ty.lanes(), intrinsic == LoopDependenceRawMask)
        }
        CttzElts => count_leading_zero_lanes(builder, operands[0], ty),
        VectorExtractLastActive => (0..builder.ty(operands[0]).lanes()).fold(operands[2], |last, lane| {
            let [element, is_active] = [0, 1].map(|index| builder.extract_lane(operands[index], lane));
            builder.select(is_active, element, last)
        }),
        VectorCompress => compress(builder, operands[0], operands[1], operands[2]),
        VectorMatch => find_any(builder, operands[0], operands[1], operands[2]),
        _ => return None,
    };
    Some(smallvec![result])
}

/// What the verifier's table of signatures cannot say.
fn types_agree(builder: &Builder, intrinsic: Intrinsic, operands: &[VReg], results: &[Type]) -> bool {
    let operands: Vec<Type> = operands.iter().map(|&operand| builder.ty(operand)).collect();
    let is_made_of = |whole: &[Type], parts: &[Type]| {
        let joined = parts.first().filter(|part| part.is_vector() && parts.iter().all(|other| other == *part));
        joined.and_then(|part| Type::checked_vector(part.element(), part.lanes() * parts.len() as u32)).as_slice()
            == whole
            && !whole.is_empty()
    };
    match intrinsic {
        _ if intrinsic.name().starts_with("vector.interleave") => is_made_of(results, &operands),
        _ if intrinsic.name().starts_with("vector.deinterleave") => is_made_of(&operands, results),
        Intrinsic::VectorPartialReduceAdd | Intrinsic::VectorPartialReduceFAdd | Intrinsic::VectorMatch => {
            operands[0].element() == operands[1].element()
        }
        _ => true,
    }
}

fn splat(builder: &mut Builder, element: VReg, lanes: u32) -> VReg {
    builder.build_vector(&vec![element; lanes as usize])
}

fn steps(builder: &mut Builder, ty: Type) -> VReg {
    let narrow = ty.with_element(Type::integer(ty.element_bits().min(64)));
    let steps = builder.vector_constant(narrow, &(0..ty.lanes().into()).collect::<Vec<u64>>());
    builder.convert(op::ZEXT, ty, steps)
}

fn insert(builder: &mut Builder, whole: VReg, part: VReg, first: u32) -> VReg {
    let (lanes, inserted) = (builder.ty(whole).lanes(), first..first.saturating_add(builder.ty(part).lanes()));
    let widened = pick_lanes(builder, part, 0, lanes);
    let source = |lane| Some(if inserted.contains(&lane) { lanes + lane - first } else { lane });
    builder.shuffle(whole, widened, (0..lanes).map(source))
}

fn interleave(builder: &mut Builder, vectors: &[VReg], ty: Type) -> VReg {
    let count = vectors.len() as u32;
    if let [first, second] = *vectors {
        return builder.shuffle(first, second, (0..ty.lanes()).map(|lane| Some(lane % 2 * ty.lanes() / 2 + lane / 2)));
    }
    let elements: Values =
        (0..ty.lanes()).map(|lane| builder.extract_lane(vectors[(lane % count) as usize], lane / count)).collect();
    builder.build_vector(&elements)
}

fn add_pieces(builder: &mut Builder, addition: Opcode, start: VReg, long: VReg) -> VReg {
    let lanes = builder.ty(start).lanes();
    (0..builder.ty(long).lanes() / lanes).fold(start, |sum, index| {
        let piece = pick_lanes(builder, long, index * lanes, lanes);
        builder.binary(addition, sum, piece)
    })
}

/// A mask of `lanes` lanes, the first `count` of them set.
fn first_lanes(builder: &mut Builder, count: VReg, lanes: u32) -> VReg {
    let count = builder.convert(op::ZEXT, Type::integer(builder.ty(count).bits().max(32)), count);
    let count = builder.with_constant(op::UMIN, count, lanes.into());
    let count = builder.convert(op::TRUNC, Type::I32, count);
    let (numbers, counts) = (steps(builder, Type::vector(Type::I32, lanes)), splat(builder, count, lanes));
    builder.compare(IntPredicate::Slt, numbers, counts)
}

/// The lanes for which an access through the first address does not overlap a later one through the second.
fn independent_lanes(builder: &mut Builder, operands: &[VReg], lanes: u32, is_symmetric: bool) -> VReg {
    let distance = builder.sub(operands[1], operands[0]);
    let distance = if is_symmetric { builder.unary(op::ABS, distance) } else { distance };
    let elements = builder.binary(op::SDIV, distance, operands[2]);
    let (is_harmless, all) =
        (builder.compare_constant(IntPredicate::Sle, elements, 0), builder.constant(Type::I64, -1));
    let count = builder.select(is_harmless, all, elements);
    first_lanes(builder, count, lanes)
}

fn count_leading_zero_lanes(builder: &mut Builder, vector: VReg, ty: Type) -> VReg {
    let is_set = builder.compare_constant(IntPredicate::Ne, vector, 0);
    let bits = builder.bitcast(Type::integer(builder.ty(vector).lanes()), is_set);
    let count = builder.unary(op::CTTZ, bits);
    builder.resize(op::ZEXT, ty, count)
}

fn compress(builder: &mut Builder, vector: VReg, mask: VReg, rest: VReg) -> VReg {
    let (ty, mut result, mut count) = (builder.ty(vector), rest, builder.constant(Type::I64, 0));
    for lane in 0..ty.lanes() {
        let [element, is_chosen] = [vector, mask].map(|source| builder.extract_lane(source, lane));
        let extended = builder.value(op::INSERT_ELEMENT, ty, &[result.into(), element.into(), count.into()]);
        result = builder.select(is_chosen, extended, result);
        let step = builder.convert(op::ZEXT, Type::I64, is_chosen);
        count = builder.add(count, step);
    }
    result
}

fn find_any(builder: &mut Builder, vector: VReg, needles: VReg, mask: VReg) -> VReg {
    let (lanes, mut found) = (builder.ty(vector).lanes(), builder.constant(builder.ty(mask), 0));
    for lane in 0..builder.ty(needles).lanes() {
        let needle = builder.shuffle(needles, needles, (0..lanes).map(|_| Some(lane)));
        let is_equal = builder.compare(IntPredicate::Eq, vector, needle);
        found = builder.or(found, is_equal);
    }
    builder.and(found, mask)
}
