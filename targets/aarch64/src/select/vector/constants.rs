//! Constant vectors: one instruction for the patterns that it can hold, and else a load from the pool.

use llc_isel::bits::{constant_bytes, low_mask};
use llc_machine_ir::{Opcode, Operand, Reg, VReg};
use smallvec::{SmallVec, smallvec};

use super::full;
use crate::constant;
use crate::opcodes::*;
use crate::select::{Select, number};
use crate::shift::Shift;

type Move = (Opcode, SmallVec<[Operand; 2]>);

impl Select<'_, '_> {
    pub(in crate::select) fn materialize_vector(&mut self, destination: Reg, leaf: VReg) {
        let bytes = constant_bytes(self.function, leaf).expect("a vector leaf is a constant");
        let (words, _) = bytes.as_chunks();
        match words.iter().all(|word| *word == words[0]).then(|| repeating(u64::from_le_bytes(words[0]))).flatten() {
            Some((opcode, operands)) => _ = self.define(opcode, destination, &operands),
            None => self.load_pooled(destination, &bytes),
        }
    }
}

/// The instruction that puts `word` in both halves of a register.
fn repeating(word: u64) -> Option<Move> {
    if constant::byte_mask(word).is_some() {
        return Some((MOVI_2D, smallvec![number(word as i64)]));
    }
    let float =
        |opcode, value: f64| constant::float(value).map(|_| (opcode, smallvec![number(value.to_bits() as i64)]));
    let Some(bits) = [8, 16, 32].into_iter().find(|&bits| word.rotate_left(bits) == word) else {
        return float(FMOV_IMM_2D, f64::from_bits(word));
    };
    shifted_byte([family::MOVI, family::MOVI_ONES], word & low_mask(bits), bits)
        .or_else(|| shifted_byte([family::MVNI, family::MVNI_ONES], !word & low_mask(bits), bits))
        .or_else(|| float(FMOV_IMM_4S, f32::from_bits(word as u32).into()))
}

/// A lane that is one byte with zeros below it or, if it has 32 bits, with ones.
fn shifted_byte([with_zeros, with_ones]: [Family; 2], lane: u64, bits: u32) -> Option<Move> {
    let amount = lane.checked_ilog2()? & !7;
    let (family, shift) = match lane & low_mask(amount) {
        0 => (with_zeros, Shift::Lsl),
        below if below == low_mask(amount) && bits == 32 && amount <= 16 => (with_ones, Shift::Msl),
        _ => return None,
    };
    Some((full(family, bits), smallvec![number((lane >> amount) as i64), shift.by(amount as u8)]))
}
