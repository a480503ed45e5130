//! Shuffles of 256 bits, with AVX2.
//!
//! Most of its instructions do the same in each half. A mask that crosses the middle is brought to that form by moving
//! halves or quarters first or last.

use llc_machine_ir::VReg;

use super::code::Code;
use super::mask::{ANY, Mask, ZERO, distinct, selector};
use super::shuffle::second_input_bits;
use crate::opcodes::*;

/// Exchanges the two middle quarters, which is its own inverse.
const MIDDLE_EXCHANGED: [u8; 4] = [0, 2, 1, 3];

impl Code<'_, '_> {
    pub(super) fn shuffle_wide(&mut self, inputs @ [first, second]: [VReg; 2], mask: &Mask) -> VReg {
        let mask = &mask.coarsest();
        let lanes = mask.lanes();
        if lanes <= 8
            && mask.is_in_place()
            && !mask.has_zeros()
            && distinct(mask.taken().map(|it| it.1 / lanes)).len() == 2
        {
            return self.with_immediate(VPBLENDD_X_X_X_I, &inputs, second_input_bits(&mask.refined(8)));
        }
        if mask.takes_only(|pick| pick < lanes) {
            return self.permute_wide(first, mask);
        }
        if mask.takes_only(|pick| pick >= lanes) {
            return self.permute_wide(second, &mask.commuted());
        }
        if lanes == 2 {
            return self.pick_halves(inputs, mask);
        }
        if let Some(narrow) = mask.in_each_half() {
            return self.shuffle(inputs, &narrow);
        }
        if let Some(narrow) = Mask::new(lanes, |lane| mask.at(exchanged(lane, lanes))).in_each_half() {
            let merged = self.shuffle(inputs, &narrow);
            return self.exchange_middle(merged);
        }
        if let Some(narrow) = mask.map(|_, pick| exchanged(pick, lanes)).in_each_half() {
            let inputs = inputs.map(|input| self.exchange_middle(input));
            return self.shuffle(inputs, &narrow);
        }
        if let Some((halves, rest)) = by_source_halves(mask)
            && let Some(narrow) = rest.in_each_half()
        {
            let inputs = halves.map(|halves| self.shuffle_wide(inputs, &halves));
            return self.shuffle(inputs, &narrow);
        }
        let blends = lanes <= 8 && !mask.has_zeros();
        let rest = if blends { ANY } else { ZERO };
        let parts = [0, 1].map(|input| self.permute_wide(inputs[usize::from(input)], &mask.of_input(input, rest)));
        if blends {
            return self.with_immediate(VPBLENDD_X_X_X_I, &parts, second_input_bits(&mask.refined(8)));
        }
        self.binary(POR_X_X, parts[0], parts[1])
    }

    fn permute_wide(&mut self, value: VReg, mask: &Mask) -> VReg {
        let mask = &mask.coarsest();
        let lanes = mask.lanes();
        if let Some(narrow) = mask.refined(lanes.max(4)).in_each_half() {
            return self.permute(value, &narrow);
        }
        if lanes == 2 && mask.has_zeros() {
            return self.pick_halves([value; 2], mask);
        }
        if lanes > 2 && mask.matches(|_| 0) {
            let opcode = self.broadcast(lanes / 2).filter(|_| lanes > 4).unwrap_or(VBROADCASTSD_Y_X);
            return self.unary(opcode, value);
        }
        if lanes <= 4 && !mask.has_zeros() {
            return self.with_immediate(VPERMQ_Y_Y_I, &[value], selector(&mask.refined(4)));
        }
        if mask.stays_in_halves() {
            let bytes = mask.refined(32);
            let table = self.constant(|byte| if bytes[byte] < ZERO { bytes[byte] % 16 } else { 0x80 });
            return self.binary(PSHUFB_X_X, value, table);
        }
        if lanes == 8 && !mask.has_zeros() {
            let table = self.constant(|byte| if byte % 4 == 0 { mask[byte / 4] % 8 } else { 0 });
            return self.binary(VPERMD_Y_Y_Y, table, value);
        }
        let (halves, rest) = by_source_halves(mask).expect("one input has two halves");
        let [first, second] = halves.map(|halves| self.permute_wide(value, &halves));
        self.shuffle_wide([first, second], &rest)
    }

    fn exchange_middle(&mut self, value: VReg) -> VReg {
        self.with_immediate(VPERMQ_Y_Y_I, &[value], selector(&MIDDLE_EXCHANGED))
    }

    /// Puts a pack's result in order: it works on each half by itself.
    pub(super) fn order_packed(&mut self, packed: VReg) -> VReg {
        if self.is_wide { self.exchange_middle(packed) } else { packed }
    }

    fn pick_halves(&mut self, inputs: [VReg; 2], mask: &Mask) -> VReg {
        const ZEROED: u8 = 8;
        match **mask {
            [0, 2] => self.with_immediate(VINSERTI128_Y_Y_X_I, &inputs, 1),
            _ => self.with_immediate(VPERM2I128_Y_Y_Y_I, &inputs, mask[0].min(ZEROED) | mask[1].min(ZEROED) << 4),
        }
    }
}

/// Where a lane of either input is once the middle quarters are exchanged.
fn exchanged(lane: u8, lanes: u8) -> u8 {
    let quarter = lanes / 4;
    lane / lanes * lanes + MIDDLE_EXCHANGED[usize::from(lane % lanes / quarter)] * quarter + lane % quarter
}

/// If each half of the result draws on at most two halves: the masks that gather those in two registers, and the mask on
/// these, which stays within halves.
fn by_source_halves(mask: &Mask) -> Option<([Mask; 2], Mask)> {
    let half = mask.lanes() / 2;
    let sources = [0, 1].map(|own| {
        let mut sources = distinct(mask.taken().filter(|(lane, _)| lane / half == own).map(|(_, pick)| pick / half));
        sources.sort_by_key(|source| (source % 2 != own, *source));
        sources
    });
    if sources.iter().any(|sources| sources.len() > 2) {
        return None;
    }
    let gathered = [0, 1].map(|rank| sources.iter().map(|sources| sources.get(rank).copied().unwrap_or(ANY)).collect());
    let place = |lane: u8, pick: u8| {
        let rank = u8::from(sources[usize::from(lane / half)][0] != pick / half);
        rank * mask.lanes() + lane / half * half + pick % half
    };
    Some((gathered, mask.map(place)))
}
