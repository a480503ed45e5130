//! Permutations of words and bytes without `pshufb`.
//!
//! SSE2 can move words within each half of a register and pairs of words anywhere. Bytes move as words.

use llc_machine_ir::VReg;

use super::code::Code;
use super::mask::{ANY, Mask, Pick, distinct, selector};
use super::shuffle::interleaving;
use crate::opcodes::*;

impl Code<'_, '_> {
    pub(super) fn permute_words(&mut self, value: VReg, mask: &Mask) -> VReg {
        if mask.stays_in_halves() {
            return self.permute_in_halves(value, mask);
        }
        if let Some((words, pairs)) = pairs_last(mask) {
            let paired = self.permute_in_halves(value, &words);
            return self.permute(paired, &pairs);
        }
        if let Some((pairs, words)) = pairs_first(mask) {
            let moved = self.permute(value, &pairs);
            return self.permute_in_halves(moved, &words);
        }
        if let Some((sorted, rest)) = sorted_by_destination(mask) {
            let sorted = self.permute_in_halves(value, &sorted);
            return self.permute_words(sorted, &rest);
        }
        let from_half = |half| mask.map(|_, pick| if pick / 4 == half { pick } else { ANY });
        let halves = [0, 1].map(|half| self.permute(value, &from_half(half)));
        self.shuffle(halves, &mask.map(|lane, pick| lane + pick / 4 * 8))
    }

    fn permute_in_halves(&mut self, mut value: VReg, mask: &Mask) -> VReg {
        for (opcode, picks) in [PSHUFLW_X_X_I, PSHUFHW_X_X_I].into_iter().zip(mask.chunks(4)) {
            if selector(picks) != selector(&[ANY; 4]) {
                value = self.with_immediate(opcode, &[value], selector(picks));
            }
        }
        value
    }

    pub(super) fn permute_bytes(&mut self, value: VReg, mask: &Mask) -> VReg {
        for half in (0..2).filter(|&half| mask.takes_only(|pick| pick / 8 == half)) {
            if let Some(words) = mask.map(|byte, pick| pick % 8 * 2 + byte % 2).coarser() {
                let doubled = self.binary(interleaving(16, half), value, value);
                return self.permute(doubled, &words);
            }
        }
        if let Some(words) = mask.map(|_, pick| pick ^ 1).coarser() {
            let moved = self.permute(value, &words);
            let [left, right] = [PSLLW_X_I, PSRLW_X_I].map(|shift| self.with_immediate(shift, &[moved], 8));
            return self.binary(POR_X_X, left, right);
        }
        if let Some(packed) = self.pack_alternate_lanes([value; 2], mask) {
            return packed;
        }
        let zero = self.zero();
        let words = [0, 1].map(|half| match mask.takes_only(|pick| pick / 8 != half) {
            true => zero,
            false => self.binary(interleaving(16, half), value, zero),
        });
        let [low, high] = [&mask[..8], &mask[8..]].map(|picks| self.shuffle(words, &picks.iter().copied().collect()));
        self.binary(PACKUSWB_X_X, low, high)
    }
}

/// A permutation within halves that forms the pairs of the result, and one that moves those.
fn pairs_last(mask: &Mask) -> Option<(Mask, Mask)> {
    let (mut words, mut pairs) = ([ANY; 8], [ANY; 4]);
    for (place, wanted) in mask.chunks(2).enumerate().filter(|(_, wanted)| *wanted != [ANY; 2]) {
        let &[half] = &distinct(wanted.iter().filter(|&&pick| pick != ANY).map(|pick| pick / 4))[..] else {
            return None;
        };
        let has_room = |&pair: &u8| {
            let held = &words[2 * usize::from(pair)..];
            wanted.iter().zip(held).all(|(&wanted, &held)| wanted == ANY || held == ANY || held == wanted)
        };
        pairs[place] = (2 * half..2 * half + 2).find(has_room)?;
        for (held, &wanted) in words[2 * usize::from(pairs[place])..].iter_mut().zip(wanted) {
            *held = wanted.min(*held);
        }
    }
    Some((words.into_iter().collect(), pairs.into_iter().collect()))
}

/// A permutation of pairs that brings each half of the result its words, and one within halves.
fn pairs_first(mask: &Mask) -> Option<(Mask, Mask)> {
    let mut pairs = [ANY; 4];
    for (half, slots) in (0..).zip(pairs.chunks_mut(2)) {
        let wanted = distinct(words_for(mask, half).map(|pick| pick / 2));
        slots.get_mut(..wanted.len())?.copy_from_slice(&wanted);
        if slots[0] % 2 == 1 && slots[0] != ANY {
            slots.swap(0, 1);
        }
    }
    let place =
        |lane: u8, pick: Pick| lane / 4 * 4 + 2 * u8::from(pairs[usize::from(lane / 4 * 2)] != pick / 2) + pick % 2;
    Some((pairs.into_iter().collect(), mask.map(place)))
}

/// A permutation within halves that puts the words for each half of the result in one pair, and what is then left.
fn sorted_by_destination(mask: &Mask) -> Option<(Mask, Mask)> {
    let mut words = [ANY; 8];
    for (pair, slots) in (0..).zip(words.chunks_mut(2)) {
        let wanted = distinct(words_for(mask, pair % 2).filter(|pick| pick / 4 == pair / 2));
        slots.get_mut(..wanted.len())?.copy_from_slice(&wanted);
    }
    let place = |lane: u8, pick: Pick| {
        let first = pick / 4 * 4 + lane / 4 * 2;
        first + u8::from(words[usize::from(first)] != pick)
    };
    Some((words.into_iter().collect(), mask.map(place)))
}

/// What one half of the result takes.
fn words_for(mask: &Mask, half: u8) -> impl Iterator<Item = Pick> {
    mask.taken().filter(move |(lane, _)| lane / 4 == half).map(|(_, pick)| pick)
}
