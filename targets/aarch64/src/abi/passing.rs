//! The registers that a value of each type travels in.
//!
//! The standard knows vectors of 8 and 16 bytes. For the others, such as `<4 x i8>`, this follows what llc does.

use llc_ir::{Error, Result};
use llc_isel::call::{File, Passing};
use llc_machine_ir::{MachineFunction, Type};

use crate::features::{FP, NEON};

#[inline]
pub fn of(function: &MachineFunction, ty: Type) -> Result<Passing> {
    if ty.is_integer() {
        let part = Type::integer(ty.bits().next_power_of_two().clamp(8, 64));
        return Ok(Passing::parts(part, ty.bits().div_ceil(64), File::Integer));
    }
    let (needed, name) = if ty.is_vector() { (NEON, "neon") } else { (FP, "fp-armv8") };
    match ty {
        _ if !function.has_features(needed) => {
            Err(Error::unsupported(format_args!("passing '{ty}' without the feature '{name}'")))
        }
        Type::F16 | Type::BF16 | Type::F32 | Type::F64 | Type::F128 => Ok(Passing::parts(ty, 1, File::Float)),
        _ if ty.is_vector() => {
            Ok(of_vector(ty).map_or(Passing::Lanes, |(part, count)| Passing::parts(part, count, File::Float)))
        }
        _ => Err(Error::unsupported(format_args!("the type {ty}"))),
    }
}

/// The type and the number of the parts. Short vectors of integers get wider lanes, and others more lanes.
pub fn of_vector(ty: Type) -> Option<(Type, u32)> {
    let (lanes, lane_bits) = (ty.lanes(), ty.element_bits());
    let element = if lane_bits == 16 { Type::I16 } else { ty.element() };
    let fills_register = |bits| bits == 64 || bits == 128;
    let is_usual = matches!(lane_bits, 8 | 16 | 32 | 64);
    let filled = |bits: u32| Type::vector(element, bits / lane_bits);
    match lanes * lane_bits {
        64 if lanes == 1 => Some((Type::F64, 1)),
        bits if !lanes.is_power_of_two() => {
            (is_usual && fills_register(bits.next_power_of_two())).then(|| (filled(bits.next_power_of_two()), 1))
        }
        bits @ 128.. if is_usual => Some((filled(128), bits / 128)),
        _ if is_usual && (lanes == 1 || ty.element().is_float()) => Some((filled(64), 1)),
        _ if lanes == 1 => None,
        _ => {
            let widened =
                [8, 16, 32, 64].into_iter().find(|&bits| bits >= lane_bits && fills_register(bits * lanes))?;
            Some((Type::vector(Type::integer(widened), lanes), 1))
        }
    }
}
