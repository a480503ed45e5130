//! The intrinsics that take more than one instruction, or that generic instructions can express.

use llc_ir::FloatPredicate;
use llc_isel::{Builder, Results};
use llc_machine_ir::{Align, MemoryAccess, Opcode, Slot, SlotKind, Type, VReg, op};
use smallvec::{SmallVec, smallvec};

use super::{Refusal, checked_machine, require};
use crate::condition::Condition;
use crate::features::{AVX2, SSE2};
use crate::opcodes::*;

type Translated = Result<Results, Refusal>;

pub(super) fn translate(builder: &mut Builder, name: &str, arguments: &[VReg], results: &[Type]) -> Translated {
    let opcode = match name {
        "rdtsc" => return read_pair(builder, RDTSC, arguments, results),
        "rdtscp" => return read_pair(builder, RDTSCP, arguments, results),
        "xgetbv" => return read_pair(builder, XGETBV, arguments, results),
        "sse2.maskmov.dqu" if results.is_empty() => return store_bytes(builder, arguments),
        "addcarry.32" => ADC_R32_R32,
        "addcarry.64" => ADC_R64_R64,
        "subborrow.32" => SBB_R32_R32,
        "subborrow.64" => SBB_R64_R64,
        _ if name.starts_with("avx2.gather.") => return gather(builder, arguments, results),
        _ => return compare_low_lanes(builder, scalar_predicate(name).ok_or(Refusal::Unknown)?, arguments, results),
    };
    let &[carry, sum] = results else { return Err(Refusal::Signature) };
    Ok(checked_machine(builder, opcode, Some(Condition::Below), &[sum, carry], arguments)?.into_iter().rev().collect())
}

/// An instruction that leaves an `i64` in `edx` and `eax`, and perhaps a second result in `ecx`.
fn read_pair(builder: &mut Builder, opcode: Opcode, arguments: &[VReg], results: &[Type]) -> Translated {
    let [Type::I64, extra @ ..] = results else { return Err(Refusal::Signature) };
    if extra.len() + 2 != builder.function.opcode_info(opcode).implicit_defs.len() {
        return Err(Refusal::Signature);
    }
    let mut values = checked_machine(builder, opcode, None, &[&[Type::I64], extra, &[Type::I64]].concat(), arguments)?;
    let high = builder.shl(values.remove(values.len() - 1), 32);
    values[0] = builder.or(values[0], high);
    Ok(values)
}

/// For `comi` and `ucomi`, which differ only in the exception that a quiet NaN raises.
fn scalar_predicate(name: &str) -> Option<FloatPredicate> {
    let single = name.strip_prefix("sse.").and_then(|rest| rest.strip_suffix(".ss"));
    let stem = single.or_else(|| name.strip_prefix("sse2.")?.strip_suffix(".sd"))?;
    Some(match stem.trim_start_matches('u').strip_prefix("comi")? {
        "eq" => FloatPredicate::Oeq,
        "neq" => FloatPredicate::Une,
        "lt" => FloatPredicate::Olt,
        "le" => FloatPredicate::Ole,
        "gt" => FloatPredicate::Ogt,
        "ge" => FloatPredicate::Oge,
        _ => return None,
    })
}

fn compare_low_lanes(
    builder: &mut Builder,
    predicate: FloatPredicate,
    arguments: &[VReg],
    results: &[Type],
) -> Translated {
    let (&[left, right], [Type::I32]) = (arguments, results) else { return Err(Refusal::Signature) };
    let ty = builder.ty(left);
    if ty != builder.ty(right) || !ty.is_vector() || !ty.element().is_float() {
        return Err(Refusal::Signature);
    }
    let [left, right] = [left, right].map(|vector| builder.extract_lane(vector, 0));
    let holds = builder.compare_floats(predicate, left, right);
    Ok(smallvec![builder.convert(op::ZEXT, Type::I32, holds)])
}

/// Lane by lane and without branches: a lane that is masked off is loaded from a copy of the fallback.
fn gather(builder: &mut Builder, arguments: &[VReg], results: &[Type]) -> Translated {
    require(builder, AVX2)?;
    let (&[fallback, base, indices, mask, scale], &[ty]) = (arguments, results) else { return Err(Refusal::Signature) };
    let (scale, index_type) = (builder.function.constant(scale).ok_or(Refusal::Signature)?, builder.ty(indices));
    let are_vectors =
        ty.is_vector() && ty.element_bits() >= 32 && index_type.is_vector() && index_type.element().is_integer();
    if !are_vectors || [fallback, mask, base].map(|it| builder.ty(it)) != [ty, ty, Type::I64] {
        return Err(Refusal::Signature);
    }
    let (element, slot) = (ty.element(), spare_slot(builder, ty));
    if builder.function.constant(mask).is_none_or(|lane| lane >= 0) {
        builder.store_slot(fallback, slot, 0);
    }
    let mut lanes: SmallVec<[VReg; 8]> = smallvec![builder.constant(element, 0); ty.lanes() as usize];
    for (lane, value) in (0..index_type.lanes()).zip(&mut lanes) {
        let index = builder.extract_lane(indices, lane);
        let index = builder.resize(op::SEXT, Type::I64, index);
        let offset = builder.with_constant(op::MUL, index, scale);
        let address = builder.add(base, offset);
        let address = unless_masked(builder, address, mask, lane, slot);
        *value = builder.load(element, address, MemoryAccess::unknown(element.bytes(), Align::ONE));
    }
    Ok(smallvec![builder.build_vector(&lanes)])
}

/// `maskmovdqu`, in the same way.
fn store_bytes(builder: &mut Builder, arguments: &[VReg]) -> Translated {
    require(builder, SSE2)?;
    let (&[bytes, mask, base], ty) = (arguments, Type::vector(Type::I8, 16)) else { return Err(Refusal::Signature) };
    if [bytes, mask, base].map(|it| builder.ty(it)) != [ty, ty, Type::I64] {
        return Err(Refusal::Signature);
    }
    let slot = spare_slot(builder, ty);
    for lane in 0..ty.lanes() {
        let (byte, address) = (builder.extract_lane(bytes, lane), builder.offset(base, lane.into()));
        let address = unless_masked(builder, address, mask, lane, slot);
        builder.store(byte, address, MemoryAccess::unknown(1, Align::ONE));
    }
    Ok(Results::new())
}

fn spare_slot(builder: &mut Builder, ty: Type) -> Slot {
    builder.function.frame.add_slot(SlotKind::Local, ty.bytes().into(), Align::at_least(16))
}

/// `address` if the lane of the mask is negative, else that of the same lane in `slot`.
fn unless_masked(builder: &mut Builder, address: VReg, mask: VReg, lane: u32, slot: Slot) -> VReg {
    let sign = builder.extract_lane(mask, lane);
    let (bits, spare) = (builder.bits_of(sign), builder.slot_address(slot, (lane * builder.ty(sign).bytes()) as i32));
    let is_enabled = builder.is_negative(bits);
    builder.select(is_enabled, address, spare)
}
