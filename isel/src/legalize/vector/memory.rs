//! Vectors in memory and in bitcasts, where lanes follow each other without gaps, the first one lowest.

use llc_machine_ir::{Type, VReg, op};

use crate::legalize::memory::{Place, chunks};
use crate::legalize::parts::Parts;
use crate::legalize::{Legalizer, Operation};

impl Legalizer<'_> {
    /// The type of a vector's pieces, if they have the bits that it has in memory.
    pub(in crate::legalize) fn plain_piece_type(&self, ty: Type) -> Option<Type> {
        self.piece_type(ty).filter(|_| ty.element() != Type::I1)
    }

    pub(in crate::legalize) fn load_pieces(&mut self, ty: Type, piece: Type, place: Place) -> VReg {
        let (whole, rest) = (ty.bytes() / piece.bytes(), ty.bytes() % piece.bytes());
        let mut pieces: Parts = (0..whole).map(|index| self.load_at(piece, place, index * piece.bytes())).collect();
        let mut last = None;
        for (offset, bytes) in chunks(rest, 8) {
            let chunk = self.load_at(carrier(bytes), place, whole * piece.bytes() + offset);
            last = Some(match last {
                None => self.build_piece(&[chunk]),
                Some(earlier) => {
                    let earlier = self.recast(carrier(bytes), earlier);
                    self.insert_lane(earlier, offset / bytes, chunk)
                }
            });
        }
        pieces.extend(last.map(|last| self.recast(piece.element(), last)));
        self.join(ty, &pieces)
    }

    pub(in crate::legalize) fn store_pieces(&mut self, value: VReg, place: Place) {
        let (bytes, pieces, each) = (self.ty(value).bytes(), self.parts(value), self.vector_bits / 8);
        let whole = bytes / each;
        for index in 0..whole {
            self.store_at(pieces[index as usize], place, index * each);
        }
        for (offset, bytes) in chunks(bytes % each, 8) {
            let last = pieces[whole as usize];
            let element = if self.function.leaf(last).is_some() { carrier(bytes).to_integer() } else { carrier(bytes) };
            let last = self.recast(element, last);
            let chunk = self.lane_of_piece(last, offset / bytes);
            self.store_at(chunk, place, whole * each + offset);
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
                let built = self.build_piece(&[value]);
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

    /// A mask in as few pieces as can be, with lanes of at most `bits` whose signs the target can collect.
    fn mask_for_sign_bits(&mut self, mask: VReg, bits: u32) -> Parts {
        let mut bits = self.mask_bits(mask).map_or(bits, |own| own.min(bits));
        while bits > 8 && !self.converts(op::SIGN_BITS, Type::I32, self.register_of(Type::integer(bits))) {
            bits /= 2;
        }
        self.mask(mask, bits)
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
                let piece = self.register_of(Type::integer(piece.element_bits().max(16)));
                let starts = (0..ty.lanes()).step_by(piece.lanes() as usize);
                starts.map(|start| self.mask_from_bits(piece, &words, start)).collect()
            }
            Some(piece) => {
                let each = self.register_of(Type::I64).lanes() as usize;
                let built: Parts = words.chunks(each).map(|words| self.build_piece(words)).collect();
                built.into_iter().map(|built| self.recast(piece.element(), built)).collect()
            }
            None => (0..ty.lanes()).map(|lane| self.field(ty.element(), &words, lane * ty.element_bits())).collect(),
        };
        self.join(ty, &parts)
    }

    fn mask_from_bits(&mut self, piece: Type, words: &[VReg], start: u32) -> VReg {
        let bits = self.field(piece.element(), words, start);
        let own_bits: Vec<u64> = (0..piece.lanes()).map(|lane| 1 << lane).collect();
        let (bits, own_bits) = (self.splat(bits), self.vector_constant(piece, &own_bits));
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
