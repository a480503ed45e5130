//! Vectors in memory and in bitcasts, where lanes follow each other without gaps, the first one lowest.

use std::ops::Range;

use llc_machine_ir::{Type, VReg, op};

use super::widths::{is_wide, narrow, with_lanes_of};
use crate::legalize::memory::{Place, chunks};
use crate::legalize::parts::Parts;
use crate::legalize::{Legalizer, Operation};

impl Legalizer<'_> {
    /// The type of a vector's pieces, if they have the bits that it has in memory.
    pub(in crate::legalize) fn plain_piece_type(&self, ty: Type) -> Option<Type> {
        self.piece_type(ty).filter(|_| ty.element() != Type::I1)
    }

    pub(in crate::legalize) fn load_pieces(&mut self, ty: Type, piece: Type, place: Place) -> VReg {
        let starts = (0..ty.bytes()).step_by(piece.bytes() as usize);
        let pieces: Parts = starts.map(|start| self.load_piece(piece, place, start..ty.bytes())).collect();
        self.join(ty, &pieces)
    }

    /// Loads as many of the `bytes` at `place` as a piece holds.
    fn load_piece(&mut self, piece: Type, place: Place, bytes: Range<u32>) -> VReg {
        if bytes.len() as u32 >= piece.bytes() {
            return self.load_at(piece, place, bytes.start);
        }
        if is_wide(piece) {
            let half = narrow(piece.element());
            let [low, high] =
                [0, half.bytes()].map(|skipped| self.load_piece(half, place, bytes.start + skipped..bytes.end));
            return self.concatenate(low, high);
        }
        let mut loaded = self.undefined(piece);
        for (offset, size) in chunks(bytes.len() as u32, 8) {
            let chunk = self.load_at(carrier(size), place, bytes.start + offset);
            let earlier = self.recast(carrier(size), loaded);
            loaded = self.insert_lane(earlier, offset / size, chunk);
        }
        self.recast(piece.element(), loaded)
    }

    pub(in crate::legalize) fn store_pieces(&mut self, value: VReg, place: Place) {
        let bytes = self.ty(value).bytes();
        for (index, piece) in (0..).zip(self.parts(value)) {
            self.store_piece(piece, place, index * self.ty(piece).bytes()..bytes);
        }
    }

    fn store_piece(&mut self, piece: VReg, place: Place, bytes: Range<u32>) {
        let ty = self.ty(piece);
        if bytes.len() as u32 >= ty.bytes() {
            return self.store_at(piece, place, bytes.start);
        }
        if is_wide(ty) {
            for half in 0..2 {
                let value = self.half(piece, half);
                self.store_piece(value, place, bytes.start + half * ty.bytes() / 2..bytes.end);
            }
            return;
        }
        for (offset, size) in chunks(bytes.len() as u32, 8) {
            let element = if self.function.leaf(piece).is_some() { carrier(size).to_integer() } else { carrier(size) };
            let recast = self.recast(element, piece);
            let chunk = self.lane_of_piece(recast, offset / size);
            self.store_at(chunk, place, bytes.start + offset);
        }
    }

    pub(super) fn bitcast_vector(&mut self, operation: Operation) -> VReg {
        let ([value], to) = (self.inputs(operation), operation.ty);
        let from = self.ty(value);
        let is_lane = |ty| matches!(ty, Type::I16 | Type::I32 | Type::I64 | Type::F32 | Type::F64);
        match (self.plain_piece_type(from), self.plain_piece_type(to)) {
            (Some(_), Some(piece)) => {
                let pieces: Parts =
                    self.parts(value).into_iter().map(|part| self.recast(piece.element(), part)).collect();
                self.join(to, &pieces)
            }
            (Some(_), None) if is_lane(to) => {
                let piece = self.parts(value)[0];
                let piece = self.recast(to, piece);
                self.lane_of_piece(piece, 0)
            }
            (None, Some(piece)) if is_lane(from) => {
                let built = self.build_piece(narrow(from), &[value]);
                let piece = self.recast(piece.element(), built);
                self.join(to, &[piece])
            }
            _ if to.is_integer() => self.vector_to_integer(to, value),
            _ if from.is_integer() => self.integer_to_vector(to, value),
            _ => {
                let bits = self.bitcast(Type::integer(to.bits()), value);
                self.bitcast(to, bits)
            }
        }
    }

    fn vector_to_integer(&mut self, ty: Type, vector: VReg) -> VReg {
        let (from, mut fields) = (self.ty(vector), Fields::default());
        if self.plain_piece_type(from).is_some() {
            for piece in self.parts(vector) {
                let piece = self.recast(Type::I64, piece);
                fields.words.extend((0..self.ty(piece).lanes()).map(|lane| self.lane_of_piece(piece, lane)));
            }
        } else if let Some(piece) = self.piece_type(from) {
            for piece in self.mask_for_sign_bits(vector, piece.element_bits()) {
                let signs = self.sign_bits(piece);
                if from.lanes() <= self.ty(piece).lanes() {
                    return self.convert(op::TRUNC, ty, signs);
                }
                let (signs, count) = (self.convert(op::ZEXT, Type::I64, signs), self.ty(piece).lanes());
                fields.append(self, signs, count);
            }
        } else {
            for lane in self.lanes(vector) {
                let lane = self.bits_of(lane);
                for (index, word) in (0..).zip(self.words(op::ZEXT, lane)) {
                    fields.append(self, word, (from.element_bits() - 64 * index).min(64));
                }
            }
        }
        self.join_words(ty, &fields.words)
    }

    /// A mask in pieces whose signs the target can collect: its own if that is one, else as few as can be.
    fn mask_for_sign_bits(&mut self, mask: VReg, mut bits: u32) -> Parts {
        let collects = |this: &Self, piece: Type| this.converts(op::SIGN_BITS, Type::I32, piece);
        let (own, lanes) = (self.parts(mask), self.ty(mask).lanes());
        if own.len() == 1 && collects(self, self.ty(own[0])) {
            return own;
        }
        bits = bits.min(self.ty(own[0]).element_bits());
        while bits > 8 && !collects(self, narrow(Type::integer(bits))) {
            bits /= 2;
        }
        let pieces = self.mask(mask, bits);
        if collects(self, self.ty(pieces[0])) { pieces } else { self.narrow_pieces(&pieces, lanes) }
    }

    fn sign_bits(&mut self, mask: VReg) -> VReg {
        if let Some([opposite, _]) = self.made_by(op::XOR, mask).filter(|&[_, ones]| self.is(ones, -1)) {
            let (signs, count) = (self.value(op::SIGN_BITS, Type::I32, &[opposite.into()]), self.ty(mask).lanes());
            return self.with_constant(op::XOR, signs, (1 << count) - 1);
        }
        let tested = self.made_by(op::MASK_SGT, mask).filter(|&[zero, _]| self.is(zero, 0));
        self.value(op::SIGN_BITS, Type::I32, &[tested.map_or(mask, |[_, tested]| tested).into()])
    }

    fn integer_to_vector(&mut self, ty: Type, integer: VReg) -> VReg {
        let words = self.words(op::ANYEXT, integer);
        let parts: Parts = match self.piece_type(ty) {
            Some(piece) if ty.element() == Type::I1 => {
                // A lane must have room for a bit for each lane of its piece.
                let piece = self.piece_of(Type::integer(piece.element_bits().max(16)), ty.lanes());
                let starts = (0..ty.lanes()).step_by(piece.lanes() as usize);
                starts.map(|start| self.mask_from_bits(piece, &words, start)).collect()
            }
            Some(piece) => {
                let of_words = with_lanes_of(Type::I64, piece);
                let built: Parts =
                    words.chunks(of_words.lanes() as usize).map(|words| self.build_piece(of_words, words)).collect();
                built.into_iter().map(|built| self.recast(piece.element(), built)).collect()
            }
            None => (0..ty.lanes()).map(|lane| self.field(ty.element(), &words, lane * ty.element_bits())).collect(),
        };
        self.join(ty, &parts)
    }

    fn mask_from_bits(&mut self, piece: Type, words: &[VReg], start: u32) -> VReg {
        let bits = self.field(piece.element(), words, start);
        let own_bits: Vec<u64> = (0..piece.lanes()).map(|lane| 1 << lane).collect();
        let (bits, own_bits) = (self.splat(piece, bits), self.vector_constant(piece, &own_bits));
        let tested = self.and(bits, own_bits);
        self.binary(op::MASK_EQ, tested, own_bits)
    }

    /// The scalar whose bits lie in `words` from bit `start` on.
    fn field(&mut self, ty: Type, words: &[VReg], start: u32) -> VReg {
        let (amount, zero) = (self.constant(Type::I64, (start % 64).into()), self.constant(Type::I64, 0));
        let words = &words[start as usize / 64..=((start + ty.bits() - 1) as usize / 64).min(words.len() - 1)];
        let word = |index: usize| words.get(index).copied().unwrap_or(zero);
        let shifted: Parts = (0..ty.bits().div_ceil(64) as usize)
            .map(|index| self.shift_in(false, word(index), word(index + 1), amount))
            .collect();
        let bits = self.join_words(ty.to_integer(), &shifted);
        self.bitcast(ty, bits)
    }
}

/// The scalar in which so many bytes travel to and from a vector register. Floats live in those registers already.
fn carrier(bytes: u32) -> Type {
    match bytes {
        8 => Type::F64,
        4 => Type::F32,
        _ => Type::integer(8 * bytes),
    }
}

/// An integer that is put together from its low end.
#[derive(Default)]
struct Fields {
    words: Parts,
    bits: u32,
}

impl Fields {
    /// `word` has no bit set but its lowest `bits`.
    fn append(&mut self, legalizer: &mut Legalizer, word: VReg, bits: u32) {
        let used = self.bits % 64;
        self.bits += bits;
        let Some(last) = self.words.last_mut().filter(|_| used > 0) else { return self.words.push(word) };
        let shifted = legalizer.shl(word, used);
        *last = legalizer.or(*last, shifted);
        if used + bits > 64 {
            self.words.push(legalizer.lshr(word, 64 - used));
        }
    }
}
