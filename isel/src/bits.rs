//! Arithmetic on integers of up to 64 bits that are held in a full word.

use llc_machine_ir::{Leaf, MachineFunction, VReg};
use smallvec::SmallVec;

/// The low `bits` bits set.
#[inline]
pub const fn low_mask(bits: u32) -> u64 {
    if bits >= 64 { u64::MAX } else { (1 << bits) - 1 }
}

/// The low `bits` bits of `value`, read as signed. A width above 64 leaves it as it is.
#[inline]
pub const fn sign_extend(value: i64, bits: u32) -> i64 {
    let spare = 64u32.saturating_sub(bits);
    value << spare >> spare
}

/// The low `bits` bits of `value`, read as unsigned.
#[inline]
pub const fn zero_extend(value: i64, bits: u32) -> u64 {
    value as u64 & low_mask(bits)
}

/// A constant vector with lanes of one to eight whole bytes, as it lies in memory.
pub fn constant_bytes(function: &MachineFunction, vector: VReg) -> Option<SmallVec<[u8; 32]>> {
    let ty = function.ty(vector);
    let bytes_of = |lane: u64| lane.to_le_bytes().into_iter().take(ty.element().bytes() as usize);
    match function.leaf(vector)? {
        Leaf::Integer(lane) => Some((0..ty.lanes()).flat_map(|_| bytes_of(lane as u64)).collect()),
        Leaf::Words(lanes) => Some(function.words(lanes).iter().flat_map(|&lane| bytes_of(lane)).collect()),
        _ => None,
    }
}
