//! The registers that a value of each type travels in.
//!
//! The ABI speaks only of C's types. For the others, such as `i24` or `<3 x i8>`, this follows what llc does, so that
//! objects of both compilers link together.

use llc_ir::{Error, Result};
use llc_isel::call::{File, Parts, Passing};
use llc_isel::legalize::Legality;
use llc_machine_ir::{Features, MachineFunction, Type};

use crate::X86_64;
use crate::features::{AVX, AVX512F, SSE2, X87};

const XMM_BITS: u32 = 128;

#[inline]
pub fn of(function: &MachineFunction, ty: Type) -> Result<Passing> {
    if ty.is_integer() {
        return Ok(match ty.bits() {
            bits @ ..=64 => Passing::parts(Type::integer(bits.next_power_of_two().max(8)), 1, File::Integer),
            128 => Passing::Parts(Parts { ty: Type::I64, count: 2, file: File::Integer, is_indivisible: true }),
            bits => Passing::parts(Type::I64, bits.div_ceil(64), File::Integer),
        });
    }
    let (needed, name) = if ty.element() == Type::F80 { (X87, "x87") } else { (SSE2, "sse2") };
    if !function.has_features(needed) {
        return Err(Error::unsupported(format_args!("passing '{ty}' without the feature '{name}'")));
    }
    match ty {
        Type::F80 => Ok(Passing::parts(ty, 1, File::Extended)),
        Type::F16 | Type::BF16 | Type::F32 | Type::F64 | Type::F128 => Ok(Passing::parts(ty, 1, File::Float)),
        _ if ty.is_vector() => Ok(of_vector(ty, X86_64.vector_bits(function.options.features))),
        _ => Err(Error::unsupported(format_args!("the type {ty}"))),
    }
}

fn of_vector(ty: Type, widest: u32) -> Passing {
    let (lanes, lane_bits) = (ty.lanes(), ty.element_bits());
    let fills_register = |bits: u32| bits == XMM_BITS || bits == widest;
    let in_registers = |element: Type, bits: u32| {
        let part_bits = bits.clamp(XMM_BITS, widest);
        Passing::parts(Type::vector(element, part_bits / element.bits()), bits.div_ceil(part_bits), File::Float)
    };
    if lanes == 1 || lane_bits > 64 {
        return Passing::Lanes;
    }
    if lane_bits < 8 || !lane_bits.is_power_of_two() {
        let widened = [8, 16, 32, 64].into_iter().find(|&bits| bits > lane_bits && fills_register(bits * lanes));
        return widened.map_or(Passing::Lanes, |bits| in_registers(Type::integer(bits), bits * lanes));
    }
    let is_small_float = ty.element().is_float() && lane_bits == 16;
    let bits = lanes.next_power_of_two() * lane_bits;
    if lanes.is_power_of_two() || fills_register(bits) || (is_small_float && bits < XMM_BITS) {
        in_registers(if is_small_float { Type::I16 } else { ty.element() }, bits)
    } else {
        Passing::Lanes
    }
}

/// Other compilers pass a vector in the widest registers that the features offer, which we may not have.
pub fn check_public(function: &MachineFunction, ty: Type) -> Result<()> {
    let features = function.options.features;
    if ty.bits() > X86_64.vector_bits(features) && offered_bits(features) > X86_64.vector_bits(features) {
        return Err(Error::unsupported(format_args!("passing '{ty}' in a {}-bit register", offered_bits(features))));
    }
    Ok(())
}

fn offered_bits(features: Features) -> u32 {
    XMM_BITS << (u32::from(features.contains(AVX)) + u32::from(features.contains(AVX512F)))
}
