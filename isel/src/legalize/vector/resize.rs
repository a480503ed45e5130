//! Extensions and truncations of integer lanes.
//!
//! Targets narrow lanes by packing two pieces into one, often only with saturation. What is known of the lanes' range
//! decides how much must be done to make them fit first, and a clamp to the new range is left to the pack itself.

use llc_machine_ir::{Hints, Opcode, Operand, Type, VReg, op};

use super::widths::{narrow, with_lanes_of};
use super::{signed_bits, unsigned_bits};
use crate::bits::low_mask;
use crate::legalize::parts::Parts;
use crate::legalize::{Legalizer, Operation};

impl Legalizer<'_> {
    pub(super) fn resize_vector(&mut self, operation: Operation) -> VReg {
        let ([value], Operation { opcode, ty, .. }) = (self.inputs(operation), operation);
        let (from, bits) = (self.ty(value), ty.element_bits());
        if opcode == op::TRUNC
            && let Some(result) = self.compute_narrow(ty, value)
        {
            return result;
        }
        let mut pieces = if from.element() == Type::I1 { self.mask(value, bits) } else { self.parts(value) };
        if from.element() == Type::I1 {
            let amount = if opcode == op::ZEXT { bits - 1 } else { 0 };
            pieces.iter_mut().for_each(|piece| *piece = self.lshr(*piece, amount));
        } else if ty.element() == Type::I1 {
            for piece in &mut pieces {
                let raised = self.shl(*piece, from.element_bits() - 1);
                *piece = self.sign_fill(raised);
            }
        } else if opcode == op::TRUNC {
            pieces = self.pack_clamped(value, ty).unwrap_or_else(|| self.truncate_pieces(pieces, ty));
        } else {
            let is_signed = opcode == op::SEXT && self.unsigned_bits_of_all(&pieces) == from.element_bits();
            pieces = self.extend_pieces(if is_signed { op::SEXT_PART } else { op::ZEXT_PART }, pieces, ty);
        }
        self.join(ty, &pieces)
    }

    /// Takes steps as large as the target has, until the pieces are those of `ty`.
    pub(super) fn extend_pieces(&mut self, extension: Opcode, mut pieces: Parts, ty: Type) -> Parts {
        while self.ty(pieces[0]).element() != ty.element() {
            let from = narrow(self.ty(pieces[0]).element());
            let is_direct = self.converts(extension, narrow(ty.element()), from);
            let element = if is_direct { ty.element() } else { Type::integer(2 * from.element_bits()) };
            let to = Some(self.piece_of(element, ty.lanes())).filter(|&to| self.converts(extension, to, from));
            let (to, sources) = (to.unwrap_or(narrow(element)), self.narrow_pieces(&pieces, ty.lanes()));
            let extend = |first: u32| {
                let (source, part) = (sources[(first / from.lanes()) as usize], first % from.lanes() / to.lanes());
                self.value(extension, to, &[source.into(), Operand::Imm(part.into())])
            };
            let extended: Parts = (0..ty.lanes()).step_by(to.lanes() as usize).map(extend).collect();
            pieces = self.regroup(&extended, ty.lanes());
        }
        pieces
    }

    fn truncate_pieces(&mut self, mut pieces: Parts, ty: Type) -> Parts {
        let bits = ty.element_bits();
        while self.ty(pieces[0]).element_bits() > bits {
            let from = self.ty(pieces[0]).element_bits();
            // Where packing needs lanes that fit, clearing the upper bits once serves all further steps.
            if from / 2 > bits && !self.packs(op::PACK, from) && self.unsigned_bits_of_all(&pieces) > bits {
                pieces.iter_mut().for_each(|piece| *piece = self.with_constant(op::AND, *piece, low_mask(bits) as i64));
            }
            pieces = self.pack_pairs(op::PACK, &pieces, ty.lanes()).iter().map(|&piece| self.settle(piece)).collect();
        }
        pieces
    }

    /// Truncates a vector that is clamped to the signed or unsigned range of the lanes of `ty`.
    fn pack_clamped(&mut self, value: VReg, ty: Type) -> Option<Parts> {
        let (bits, from) = (ty.element_bits(), self.ty(value).element_bits());
        let greatest = low_mask(bits) as i64;
        let ranges = [(op::PACK_UNSIGNED, 0, greatest), (op::PACK_SIGNED, !(greatest >> 1), greatest >> 1)];
        let (last_step, unclamped) = ranges
            .into_iter()
            .find_map(|(opcode, least, greatest)| Some((opcode, self.unclamped(value, least, greatest)?)))?;
        let step = |from: u32| if from / 2 == bits { last_step } else { op::PACK_SIGNED };
        let widths = [64, 32, 16].into_iter().filter(|&width| bits < width && width <= from);
        if !widths.clone().all(|width| self.packs(step(width), width)) {
            return None;
        }
        let mut pieces = self.parts(unclamped);
        for width in widths {
            pieces = self.pack_pairs(step(width), &pieces, ty.lanes());
        }
        Some(pieces)
    }

    /// Whether the target has a pack for lanes of `bits`.
    fn packs(&self, opcode: Opcode, bits: u32) -> bool {
        self.converts(opcode, narrow(Type::integer(bits / 2)), narrow(Type::integer(bits)))
    }

    /// Combines the pieces of a vector in pairs with one of the packing opcodes. An odd one out is its own partner.
    pub(super) fn pack_pairs(&mut self, opcode: Opcode, pieces: &[VReg], lanes: u32) -> Parts {
        let element = Type::integer(self.ty(pieces[0]).element_bits() / 2);
        let mut to = self.piece_of(element, lanes);
        if self.is_only_carried(to) {
            to = narrow(element);
        }
        let pieces = if to == narrow(element) { self.narrow_pieces(pieces, lanes) } else { pieces.into() };
        let pack = |pair: &[VReg]| {
            let packed = self.value(opcode, to, &[pair[0].into(), pair[pair.len() - 1].into()]);
            self.set_hints(packed, if pair.len() == 1 { Hints::LOWER_HALF } else { Hints::empty() });
            packed
        };
        let packed: Parts = pieces.chunks(2).map(pack).collect();
        self.regroup(&packed, lanes)
    }

    /// A pack that the target lacks, by way of another or of a shuffle.
    pub(super) fn lower_pack(&mut self, operation: Operation) -> VReg {
        let (inputs @ [low, high], ty) = (self.inputs(operation), operation.ty);
        if operation.opcode != op::PACK {
            return self.value(op::PACK, ty, &[low.into(), high.into()]);
        }
        let bits = ty.element_bits();
        let fit_signed = inputs.iter().all(|&input| signed_bits(self.function, input) <= bits);
        let opcode = match [op::PACK_SIGNED, op::PACK_UNSIGNED].map(|opcode| self.packs(opcode, 2 * bits)) {
            [true, _] if fit_signed => op::PACK_SIGNED,
            [_, true] => op::PACK_UNSIGNED,
            [true, false] => op::PACK_SIGNED,
            [false, false] => {
                let [low, high] = inputs.map(|input| self.recast(ty.element(), input));
                return self.shuffle(low, high, (0..ty.lanes()).map(|lane| Some(2 * lane)));
            }
        };
        let mut fit = |input| match opcode {
            op::PACK_UNSIGNED if unsigned_bits(self.function, input) > bits => {
                self.with_constant(op::AND, input, low_mask(bits) as i64)
            }
            op::PACK_SIGNED if signed_bits(self.function, input) > bits => self.sign_extended_half(input),
            _ => input,
        };
        let first = fit(low);
        let second = if high == low { first } else { fit(high) };
        self.value(opcode, ty, &[first.into(), second.into()])
    }

    /// The lower half of each lane, extended in place.
    fn sign_extended_half(&mut self, piece: VReg) -> VReg {
        let bits = self.ty(piece).element_bits() / 2;
        let raised = match self.made_by(op::LSHR_UNIFORM, piece) {
            Some([raised, amount]) if self.is(amount, bits.into()) => raised,
            _ => self.shl(piece, bits),
        };
        self.ashr(raised, bits)
    }

    /// Doubles the width of lanes by interleaving them with their upper halves.
    pub(super) fn expand_extension(&mut self, operation: Operation) -> VReg {
        let ([value], part) = (self.inputs(operation), self.function.imm(operation.inst, 2) as u32);
        let from = self.ty(value);
        debug_assert_eq!(operation.ty, with_lanes_of(Type::integer(2 * from.element_bits()), from));
        let upper = if operation.opcode == op::SEXT_PART { self.sign_fill(value) } else { self.constant(from, 0) };
        let lanes = (0..from.lanes()).map(|lane| Some((part * from.lanes() + lane) / 2 + lane % 2 * from.lanes()));
        let interleaved = self.shuffle(value, upper, lanes);
        self.bitcast(operation.ty, interleaved)
    }

    pub(super) fn unsigned_bits_of_all(&self, pieces: &[VReg]) -> u32 {
        pieces.iter().map(|&piece| unsigned_bits(self.function, piece)).max().unwrap_or(0)
    }
}
