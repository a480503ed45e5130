//! Cuts values into the parts that registers carry, and puts them together again.
//!
//! Both are done with ordinary operations on the whole value. The legalizer cuts the value at the same places, so that
//! nothing is left of them.

use llc_ir::Result;
use llc_machine_ir::{Hints, Type, VReg, op};
use smallvec::SmallVec;

use super::convention::{Parameter, Parts, Passing, extended_type};
use crate::{Builder, Selection};

pub type Values = SmallVec<[VReg; 8]>;

/// Extends a value as its parameter asks, and appends its parts.
pub fn split_parameter(
    builder: &mut Builder,
    target: &dyn Selection,
    (parameter, value): (&Parameter, VReg),
    extended_bits: u32,
    parts: &mut Values,
) -> Result<()> {
    let extended =
        builder.convert(parameter.extension.unwrap_or(op::ANYEXT), extended_type(parameter, extended_bits), value);
    split(builder, target, extended, parts)
}

pub fn split(builder: &mut Builder, target: &dyn Selection, value: VReg, parts: &mut Values) -> Result<()> {
    let whole = builder.ty(value);
    match target.passing(builder.function, whole)? {
        Passing::Lanes => {
            for lane in 0..whole.lanes() {
                let element = builder.extract_lane(value, lane);
                split(builder, target, element, parts)?;
            }
        }
        Passing::Parts(Parts { ty, .. }) if ty == whole => parts.push(value),
        Passing::Parts(Parts { ty, .. }) if whole.is_vector() && !ty.is_vector() => {
            parts.push(builder.bitcast(ty, value))
        }
        // C's `bool` is a whole byte, even where no attribute says so.
        Passing::Parts(Parts { ty, .. }) if whole == Type::I1 => parts.push(builder.convert(op::ZEXT, ty, value)),
        Passing::Parts(Parts { ty, count, .. }) if whole.is_vector() => {
            let conversion = if whole.element_bits() == ty.element_bits() { op::BITCAST } else { op::ANYEXT };
            let widened = builder.convert(conversion, whole.with_element(ty.element()), value);
            for first in (0..count).map(|index| index * ty.lanes()) {
                parts.push(pick_lanes(builder, widened, first, ty.lanes()));
            }
        }
        Passing::Parts(Parts { ty, count, .. }) => {
            let widened = builder.convert(op::ANYEXT, Type::integer(ty.bits() * count), value);
            for index in 0..count {
                let shifted = builder.with_constant(op::LSHR, widened, (index * ty.bits()).into());
                parts.push(builder.convert(op::TRUNC, ty, shifted));
            }
        }
    }
    Ok(())
}

/// Takes the parts of a parameter. What its extension promises is kept as a hint.
pub fn join_parameter(
    builder: &mut Builder,
    target: &dyn Selection,
    parameter: &Parameter,
    extended_bits: u32,
    parts: &mut dyn Iterator<Item = VReg>,
) -> Result<VReg> {
    let extended = join(builder, target, extended_type(parameter, extended_bits), parts)?;
    let value = builder.convert(op::TRUNC, parameter.ty, extended);
    if let Some(truncation) = builder.function.def(value).filter(|_| value != extended) {
        let is_signed = parameter.extension == Some(op::SEXT);
        builder.function[truncation].hints = if is_signed { Hints::NO_SIGNED_WRAP } else { Hints::NO_UNSIGNED_WRAP };
    }
    Ok(value)
}

pub fn join(
    builder: &mut Builder,
    target: &dyn Selection,
    whole: Type,
    parts: &mut dyn Iterator<Item = VReg>,
) -> Result<VReg> {
    let Passing::Parts(Parts { ty, count, .. }) = target.passing(builder.function, whole)? else {
        let lanes = (0..whole.lanes()).map(|_| join(builder, target, whole.element(), parts));
        let lanes = lanes.collect::<Result<Values>>()?;
        return Ok(builder.build_vector(&lanes));
    };
    let parts: Values = parts.take(count as usize).collect();
    if ty == whole {
        return Ok(parts[0]);
    }
    if whole.is_vector() && !ty.is_vector() {
        return Ok(builder.bitcast(whole, parts[0]));
    }
    if whole.is_vector() {
        let joined = concatenate(builder, &parts);
        let lanes = pick_lanes(builder, joined, 0, whole.lanes());
        return Ok(builder.convert(
            if whole.element_bits() == ty.element_bits() { op::BITCAST } else { op::TRUNC },
            whole,
            lanes,
        ));
    }
    let wide = Type::integer(ty.bits() * count);
    let mut joined = builder.constant(wide, 0);
    for (index, &part) in parts.iter().enumerate() {
        let extended = builder.convert(op::ZEXT, wide, part);
        let shifted = builder.with_constant(op::SHL, extended, index as i64 * i64::from(ty.bits()));
        joined = builder.binary(op::OR, joined, shifted);
    }
    Ok(builder.convert(op::TRUNC, whole, joined))
}

/// `count` lanes from `first` on. Those past the end are undefined.
pub fn pick_lanes(builder: &mut Builder, vector: VReg, first: u32, count: u32) -> VReg {
    let ty = builder.ty(vector);
    if first == 0 && count == ty.lanes() {
        return vector;
    }
    let nothing = builder.undefined(ty);
    builder.shuffle(vector, nothing, (first..first + count).map(|lane| (lane < ty.lanes()).then_some(lane)))
}

/// Joins vectors of one type, whose number is a power of two.
pub fn concatenate(builder: &mut Builder, vectors: &[VReg]) -> VReg {
    if let [only] = *vectors {
        return only;
    }
    let (low, high) = vectors.split_at(vectors.len() / 2);
    let (low, high) = (concatenate(builder, low), concatenate(builder, high));
    builder.shuffle(low, high, (0..2 * builder.ty(low).lanes()).map(Some))
}
