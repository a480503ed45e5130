//! Shuffles of 128 bits, or of both halves of 256 alike.
//!
//! A mask is made as coarse as it can be, and then tried against the instructions from the cheapest on. The last case
//! of each function takes any mask, by way of simpler shuffles.

use llc_machine_ir::{Opcode, VReg};

use super::code::Code;
use super::mask::{ANY, Mask, ZERO, distinct, selector};
use crate::features::{AVX2, SSE3, SSE41, SSSE3};
use crate::opcodes::*;

/// The low and the high interleaving, for lanes of 8 to 64 bits.
pub(super) const INTERLEAVE: [[Opcode; 2]; 4] = [
    [PUNPCKLBW_X_X, PUNPCKHBW_X_X],
    [PUNPCKLWD_X_X, PUNPCKHWD_X_X],
    [PUNPCKLDQ_X_X, PUNPCKHDQ_X_X],
    [PUNPCKLQDQ_X_X, PUNPCKHQDQ_X_X],
];

pub(super) fn interleaving(lanes: u8, half: u8) -> Opcode {
    INTERLEAVE[(16 / lanes).ilog2() as usize][usize::from(half)]
}

impl Code<'_, '_> {
    pub(super) fn shuffle(&mut self, [first, second]: [VReg; 2], mask: &Mask) -> VReg {
        let mask = mask.coarsest();
        let lanes = mask.lanes();
        if mask.takes_only(|pick| pick < lanes) {
            self.permute(first, &mask)
        } else if mask.takes_only(|pick| pick >= lanes) {
            self.permute(second, &mask.commuted())
        } else if mask.has_zeros() && !self.has(SSSE3) {
            let merged = self.shuffle([first, second], &mask.without_zeros());
            self.clear_zeros(merged, &mask)
        } else if mask.has_zeros() {
            self.merge_with_or([first, second], &mask)
        } else {
            self.merge_at_once([first, second], &mask)
                .or_else(|| self.merge_at_once([second, first], &mask.commuted()))
                .unwrap_or_else(|| self.merge([first, second], &mask))
        }
    }

    /// A shuffle of one input.
    pub(super) fn permute(&mut self, value: VReg, mask: &Mask) -> VReg {
        let mask = &mask.coarsest();
        let lanes = mask.lanes();
        if mask.matches(|lane| lane) {
            return value;
        }
        if mask.has_zeros() {
            return self.permute_with_zeros(value, mask);
        }
        if let Some(broadcast) = self.broadcast(lanes).filter(|_| !self.is_wide && mask.matches(|_| 0)) {
            return self.unary(broadcast, value);
        }
        if lanes <= 4 {
            return self.with_immediate(PSHUFD_X_X_I, &[value], selector(&mask.refined(4)));
        }
        if let Some(half) = (0..2).find(|half| mask.matches(|lane| (half * lanes + lane) / 2)) {
            return self.binary(interleaving(lanes, half), value, value);
        }
        let keeps_a_half = |half| lanes == 8 && mask.taken().all(|(lane, pick)| lane / 4 != half || pick == lane);
        match self.shift_bytes(value, mask) {
            Some(shifted) => shifted,
            None if mask.stays_in_halves() && (keeps_a_half(0) || keeps_a_half(1)) => self.permute_words(value, mask),
            None if self.has(SSSE3) => self.look_up_bytes(value, mask),
            None if lanes == 8 => self.permute_words(value, mask),
            None => self.permute_bytes(value, mask),
        }
    }

    /// The instruction that repeats the first of so many lanes. Each can take it from memory.
    pub(super) fn broadcast(&self, lanes: u8) -> Option<Opcode> {
        let (opcode, feature) = match lanes {
            2 => (MOVDDUP_X_X, SSE3),
            4 => (VBROADCASTSS_X_X, AVX2),
            8 => (VPBROADCASTW_X_X, AVX2),
            _ => (VPBROADCASTB_X_X, AVX2),
        };
        self.has(feature).then_some(opcode)
    }

    fn permute_with_zeros(&mut self, value: VReg, mask: &Mask) -> VReg {
        let lanes = mask.lanes();
        if mask.taken().next().is_none() {
            return self.zero();
        }
        if !self.is_wide && **mask == [0, ZERO] {
            return self.unary(MOVQ_X_X, value);
        }
        if let Some(shifted) = self.shift_bytes(value, mask) {
            return shifted;
        }
        for (half, place) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            if mask.matches(|lane| if lane % 2 == place { (half * lanes + lane) / 2 } else { ZERO }) {
                let mut inputs = [self.zero(); 2];
                inputs[usize::from(place)] = value;
                return self.binary(interleaving(lanes, half), inputs[0], inputs[1]);
            }
        }
        if self.has(SSSE3) && !mask.is_in_place() {
            return self.look_up_bytes(value, mask);
        }
        let permuted = self.permute(value, &mask.without_zeros());
        self.clear_zeros(permuted, mask)
    }

    pub(super) fn clear_zeros(&mut self, value: VReg, mask: &Mask) -> VReg {
        let kept = self.lane_mask(mask, |pick| pick != ZERO);
        self.binary(PAND_X_X, value, kept)
    }

    /// A constant with ones in the lanes whose pick is wanted.
    fn lane_mask(&mut self, mask: &Mask, is_wanted: impl Fn(u8) -> bool) -> VReg {
        let each = 16 / mask.len();
        self.constant(|byte| if is_wanted(mask[byte % 16 / each]) { u8::MAX } else { 0 })
    }

    /// A shift of the whole register, or of each lane of some size, by whole bytes.
    fn shift_bytes(&mut self, value: VReg, mask: &Mask) -> Option<VReg> {
        const SHIFTS: [(u8, [Opcode; 2]); 4] = [
            (8, [PSLLQ_X_I, PSRLQ_X_I]),
            (4, [PSLLD_X_I, PSRLD_X_I]),
            (2, [PSLLW_X_I, PSRLW_X_I]),
            (16, [PSLLDQ_X_I, PSRLDQ_X_I]),
        ];
        let mask = mask.refined(16);
        let distance = mask.taken().next().map(|(byte, pick)| pick as i8 - byte as i8).filter(|&it| it != 0)?;
        let (size, opcodes) = SHIFTS.into_iter().find(|&(size, _)| {
            mask.matches(|byte| byte.checked_add_signed(distance).filter(|it| it / size == byte / size).unwrap_or(ZERO))
        })?;
        let amount = distance.unsigned_abs() * if size == 16 { 1 } else { 8 };
        Some(self.with_immediate(opcodes[usize::from(distance > 0)], &[value], amount))
    }

    fn look_up_bytes(&mut self, value: VReg, mask: &Mask) -> VReg {
        let mask = mask.refined(16);
        let table = self.constant(|byte| mask[byte % 16].min(0x80));
        self.binary(PSHUFB_X_X, value, table)
    }

    /// Two inputs, in this order and by one instruction.
    fn merge_at_once(&mut self, inputs @ [first, second]: [VReg; 2], mask: &Mask) -> Option<VReg> {
        let lanes = mask.lanes();
        if let Some(half) = (0..2).find(|half| mask.matches(|lane| (half * lanes + lane) / 2 + lane % 2 * lanes)) {
            return Some(self.binary(interleaving(lanes, half), first, second));
        }
        if lanes <= 8 && self.has(SSE41) && mask.is_in_place() {
            // `blendps` alone has bits of its own for the upper half.
            let (opcode, bits) = match lanes {
                8 => (PBLENDW_X_X_I, second_input_bits(mask)),
                _ => (BLENDPS_X_X_I, second_input_bits(&mask.refined(4)) * if self.is_wide { 0x11 } else { 1 }),
            };
            return Some(self.with_immediate(opcode, &inputs, bits));
        }
        if lanes <= 4 && mask.matches(|lane| if lane == 0 { lanes } else { lane }) {
            return Some(self.binary(if lanes == 2 { MOVSD_X_X } else { MOVSS_X_X }, first, second));
        }
        if lanes <= 4 && mask.taken().all(|(lane, pick)| pick / lanes == lane / (lanes / 2)) {
            return Some(self.with_immediate(SHUFPS_X_X_I, &inputs, selector(&mask.refined(4))));
        }
        let mut moved = mask.taken().filter(|&(lane, pick)| pick != lane);
        if let (4, Some((lane, pick @ 4..)), None) = (lanes, moved.next(), moved.next())
            && self.has(SSE41)
            && !self.is_wide
        {
            return Some(self.with_immediate(INSERTPS_X_X_I, &inputs, (pick - 4) << 6 | lane << 4));
        }
        let distance = mask.taken().next().and_then(|(lane, pick)| pick.checked_sub(lane))?;
        let is_window = distance < lanes && mask.matches(|lane| lane + distance) && (lanes > 4 || self.has(SSSE3));
        is_window.then(|| self.window(inputs, distance * (16 / lanes)))
    }

    /// The sixteen bytes of two inputs that follow the first `skipped`.
    fn window(&mut self, [first, second]: [VReg; 2], skipped: u8) -> VReg {
        if self.has(SSSE3) {
            return self.with_immediate(PALIGNR_X_X_I, &[second, first], skipped);
        }
        let low = self.with_immediate(PSRLDQ_X_I, &[first], skipped);
        let high = self.with_immediate(PSLLDQ_X_I, &[second], 16 - skipped);
        self.binary(POR_X_X, low, high)
    }

    fn merge(&mut self, inputs @ [first, second]: [VReg; 2], mask: &Mask) -> VReg {
        let lanes = mask.lanes();
        if lanes == 4 {
            return self.merge_four(inputs, mask);
        }
        if !mask.is_in_place() {
            if let Some(half) = (0..2).find(|&half| mask.takes_only(|pick| pick % lanes / (lanes / 2) == half)) {
                let interleaved = self.binary(interleaving(lanes, half), first, second);
                return self.permute(interleaved, &mask.map(|_, pick| pick % (lanes / 2) * 2 + pick / lanes));
            }
            if let Some(packed) = self.pack_alternate_lanes(inputs, mask) {
                return packed;
            }
            if self.has(SSSE3) {
                return self.merge_with_or(inputs, mask);
            }
        }
        let [first, second] = [0, 1].map(|input| self.permute(inputs[usize::from(input)], &mask.of_input(input, ANY)));
        let takes_first = self.lane_mask(mask, |pick| pick < lanes);
        self.select_bits(takes_first, first, second)
    }

    fn merge_with_or(&mut self, inputs: [VReg; 2], mask: &Mask) -> VReg {
        let [first, second] = [0, 1].map(|input| self.permute(inputs[usize::from(input)], &mask.of_input(input, ZERO)));
        self.binary(POR_X_X, first, second)
    }

    /// Any four lanes of two inputs take two instructions.
    fn merge_four(&mut self, inputs @ [first, second]: [VReg; 2], mask: &Mask) -> VReg {
        let wanted = [0, 1].map(|input| distinct(mask.of_input(input, ANY).taken().map(|(_, pick)| pick)));
        if wanted[1].len() > 2 {
            return self.merge_four([second, first], &mask.commuted());
        }
        if wanted[0].len() <= 2 {
            let gathered = [0, 1, 2, 3].map(|lane| wanted[lane / 2].get(lane % 2).copied().unwrap_or(ANY));
            let gathered = self.with_immediate(SHUFPS_X_X_I, &inputs, selector(&gathered));
            let place = |pick: u8| pick / 4 * 2 + u8::from(wanted[usize::from(pick / 4)][0] != pick % 4);
            return self.permute(gathered, &mask.map(|_, pick| place(pick)));
        }
        // The one lane of the second input is first put beside its neighbour.
        let (lone, pick) = mask.taken().find(|&(_, pick)| pick >= 4).expect("both inputs are used");
        let pair = self.with_immediate(SHUFPS_X_X_I, &[second, first], selector(&[pick, ANY, mask.at(lone ^ 1), ANY]));
        let rest = mask.map(|lane, pick| if lane / 2 == lone / 2 { 2 * (lane ^ lone) } else { pick });
        self.with_immediate(SHUFPS_X_X_I, &if lone < 2 { [pair, first] } else { [first, pair] }, selector(&rest))
    }

    /// For a mask of bytes or words that takes only even or only odd ones.
    pub(super) fn pack_alternate_lanes(&mut self, inputs: [VReg; 2], mask: &Mask) -> Option<VReg> {
        let parity = (0..2).find(|&parity| mask.takes_only(|pick| pick % 2 == parity))?;
        let (is_bytes, rest) = (mask.lanes() == 16, mask.map(|_, pick| pick / 2));
        if self.has(SSSE3) && !rest.is_in_place() {
            return None;
        }
        let mut isolate = |value| match (is_bytes, parity) {
            (true, 0) => self.clear_zeros(value, &Mask::new(16, |byte| if byte % 2 == 0 { byte } else { ZERO })),
            (true, _) => self.with_immediate(PSRLW_X_I, &[value], 8),
            (false, _) => {
                let raised = if parity == 0 { self.with_immediate(PSLLD_X_I, &[value], 16) } else { value };
                self.with_immediate(PSRAD_X_I, &[raised], 16)
            }
        };
        let first = isolate(inputs[0]);
        let second = if inputs[1] == inputs[0] { first } else { isolate(inputs[1]) };
        let packed = self.binary(if is_bytes { PACKUSWB_X_X } else { PACKSSDW_X_X }, first, second);
        Some(self.permute(packed, &rest))
    }
}

/// The immediate of a blend.
pub(super) fn second_input_bits(mask: &Mask) -> u8 {
    mask.taken().map(|(lane, pick)| (pick / mask.lanes()) << lane).sum()
}
