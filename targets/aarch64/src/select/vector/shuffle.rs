//! Shuffles.
//!
//! A mask is tried against each permuting instruction, at every lane size from the coarsest on, and in the 64-bit form
//! too if its upper half does not matter. What none does is inserted lane by lane or looked up in a table.

use llc_isel::select::mask::{ANY, Mask, Pick, ZERO};
use llc_machine_ir::{Inst, VReg};
use smallvec::SmallVec;

use super::{BYTES, arranged};
use crate::opcodes::*;
use crate::select::Select;

/// The two inputs of a shuffle, and then zero.
type Inputs = [VReg; 3];

/// What an instruction on so many lanes picks for a place, numbered through both of its operands.
type Pattern = fn(u8, u8) -> Pick;

const PERMUTATIONS: [(Family, Pattern); 6] = [
    (family::ZIP1, |place, lanes| place / 2 + place % 2 * lanes),
    (family::ZIP2, |place, lanes| (lanes + place) / 2 + place % 2 * lanes),
    (family::UZP1, |place, _| 2 * place),
    (family::UZP2, |place, _| 2 * place + 1),
    (family::TRN1, |place, lanes| (place & !1) + place % 2 * lanes),
    (family::TRN2, |place, lanes| (place | 1) + place % 2 * lanes),
];

/// With the width within which each reverses the lanes.
const REVERSALS: [(Family, u32); 3] = [(family::REV16, 16), (family::REV32, 32), (family::REV64, 64)];

fn lane_bits(mask: &Mask) -> u32 {
    128 / u32::from(mask.lanes())
}

/// Each place that matters, with the index of its input and the lane there. Any lane of zero will do.
fn sources(mask: &Mask) -> impl Iterator<Item = (u8, usize, Option<u8>)> + Clone {
    (0..).zip(mask.iter().copied()).filter(|&(_, pick)| pick != ANY).map(|(place, pick)| match pick {
        ZERO => (place, 2, None),
        _ => (place, usize::from(pick / mask.lanes()), Some(pick % mask.lanes())),
    })
}

/// The operands with which an instruction on `lanes` lanes does the shuffle.
fn operands_for(inputs: Inputs, mask: &Mask, lanes: u8, pattern: impl Fn(u8) -> Pick) -> Option<[VReg; 2]> {
    let mut chosen = [None; 2];
    for (place, input, lane) in sources(mask) {
        let pick = (place < lanes).then(|| pattern(place))?;
        if lane.is_some_and(|lane| lane != pick % lanes)
            || *chosen[usize::from(pick / lanes)].get_or_insert(input) != input
        {
            return None;
        }
    }
    Some([chosen[0].or(chosen[1]), chosen[1].or(chosen[0])].map(|input| inputs[input.unwrap_or(2)]))
}

impl Select<'_, '_> {
    pub(super) fn shuffle(&mut self, inst: Inst) -> VReg {
        let ([first, second], mask) = self.shuffle_of(inst);
        let inputs = [first, second, self.new_constant(BYTES, 0)];
        if let Some([unchanged, _]) = operands_for(inputs, &mask, mask.lanes(), |place| place) {
            return unchanged;
        }
        if let Some(lane) = self.repeated_by(inst) {
            return self.repeat_lane(lane);
        }
        let coarser = |mask: &Mask| mask.coarser().filter(|coarser| coarser.lanes() >= 2);
        let masks: SmallVec<[Mask; 4]> = std::iter::successors(Some(mask), coarser).collect();
        let coarsest = &masks[masks.len() - 1];
        if let &[low @ (0 | 2), high @ (0 | 2)] = &**coarsest
            && let Some(joined) = self.narrow_above(inputs[usize::from(low / 2)], inputs[usize::from(high / 2)])
        {
            return joined;
        }
        let bytes = coarsest.refined(16);
        (masks.iter().rev().find_map(|mask| self.permute(inputs, mask)))
            .or_else(|| self.extract_bytes(inputs, &masks[0].refined(16)))
            .or_else(|| self.replace_lanes(inputs, coarsest))
            .unwrap_or_else(|| self.look_up(inputs, &bytes))
    }

    fn permute(&mut self, inputs: Inputs, mask: &Mask) -> Option<VReg> {
        let (bits, (_, pick)) = (lane_bits(mask), mask.taken().next()?);
        if let Some([vector, _]) = operands_for(inputs, mask, mask.lanes(), |_| pick % mask.lanes()) {
            let opcode = arranged(family::DUP_LANE, mask.lanes().into(), bits);
            return Some(self.simd(opcode, &[vector], &[(pick % mask.lanes()).into()]));
        }
        for (family, width) in REVERSALS.into_iter().filter(|&(_, width)| width > bits) {
            if let Some([vector, _]) =
                operands_for(inputs, mask, mask.lanes(), |place| place ^ (width / bits - 1) as u8)
            {
                return Some(self.lanewise(family, bits, &[vector]));
            }
        }
        for lanes in [mask.lanes(), mask.lanes() / 2].into_iter().filter(|&lanes| lanes > 1) {
            for (family, pattern) in PERMUTATIONS {
                if let Some(operands) = operands_for(inputs, mask, lanes, |place| pattern(place, lanes)) {
                    return Some(self.simd(arranged(family, lanes.into(), bits), &operands, &[]));
                }
            }
        }
        None
    }

    /// A run of bytes that goes from the end of one register on into another.
    fn extract_bytes(&mut self, inputs: Inputs, bytes: &Mask) -> Option<VReg> {
        let (place, pick) = bytes.taken().next()?;
        [(EXT_16B, 16), (EXT_8B, 8)].into_iter().find_map(|(opcode, lanes)| {
            let start = pick.wrapping_sub(place) % lanes;
            let operands = operands_for(inputs, bytes, lanes, |place| start + place)?;
            Some(self.simd(opcode, &operands, &[start.into()]))
        })
    }

    /// Starts from the input that has most lanes in place, if no more instructions are left than a table would take.
    fn replace_lanes(&mut self, inputs: Inputs, mask: &Mask) -> Option<VReg> {
        let misplaced = |base: usize| {
            sources(mask).filter(move |&(place, input, lane)| input != base || lane.is_some_and(|lane| lane != place))
        };
        let base = (0..inputs.len()).min_by_key(|&base| misplaced(base).count())?;
        (misplaced(base).count() <= tables(mask).count()).then(|| {
            misplaced(base).fold(inputs[base], |vector, (place, input, lane)| {
                self.insert_lane((vector, place), (inputs[input], lane.unwrap_or(0)), lane_bits(mask))
            })
        })
    }

    /// An index out of range gives zero in `tbl`, and keeps the byte in `tbx`. Unlike one `tbl` of two registers, the two
    /// leave the allocator a free choice.
    fn look_up(&mut self, inputs: Inputs, bytes: &Mask) -> VReg {
        let mut result = None;
        for input in tables(bytes) {
            let (table, indices) = (inputs[usize::from(input)], self.new_vector(&bytes.of_input(input, ZERO)));
            result = Some(match result {
                None => self.simd(TBL_16B, &[table, indices], &[]),
                Some(others) => self.simd(TBX_16B, &[others, table, indices], &[]),
            });
        }
        result.unwrap_or(inputs[2])
    }
}

/// The inputs that any lane is taken from.
fn tables(mask: &Mask) -> impl Iterator<Item = u8> {
    (0..2).filter(|&input| mask.taken().any(|(_, pick)| pick / mask.lanes() == input))
}
