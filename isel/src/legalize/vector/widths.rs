//! Registers of two widths.
//!
//! A vector that is longer than a narrow register is held in wide ones, if the target has them. What crosses lanes or
//! changes their size is mostly done on the narrow halves. Splitting what was just joined costs nothing.

use llc_machine_ir::{Operand, Type, VReg, op};
use smallvec::SmallVec;

use crate::bits::constant_bytes;
use crate::legalize::parts::Parts;
use crate::legalize::{Legalizer, Operation};

pub(in crate::legalize) const NARROW_BITS: u32 = 128;

/// The vector of `element` that fills a narrow register.
pub(super) fn narrow(element: Type) -> Type {
    Type::vector(element, NARROW_BITS / element.bits())
}

pub(super) fn is_wide(piece: Type) -> bool {
    piece.bits() > NARROW_BITS
}

/// The vector of `element` that is as wide as `piece`.
pub(super) fn with_lanes_of(element: Type, piece: Type) -> Type {
    Type::vector(element, piece.bits() / element.bits())
}

impl Legalizer<'_> {
    /// The type of the pieces that hold so many lanes of `element`.
    pub(in crate::legalize) fn piece_of(&self, element: Type, lanes: u32) -> Type {
        let bits = if lanes * element.bits() > NARROW_BITS { self.vector_bits } else { NARROW_BITS };
        Type::vector(element, bits / element.bits())
    }

    /// Whether a piece is wide, and the target has no integer arithmetic of that width.
    pub(super) fn is_only_carried(&self, piece: Type) -> bool {
        is_wide(piece) && !self.supports(op::ADD, piece.to_integer())
    }

    /// The lower (0) or upper (1) half of a wide piece.
    pub(super) fn half(&mut self, piece: VReg, half: u32) -> VReg {
        let piece = self.renames.resolve(piece);
        let ty = narrow(self.ty(piece).element());
        if let Some(bytes) = constant_bytes(self.function, piece) {
            return self.piece_from_bytes(ty, &bytes[(half * ty.bytes()) as usize..]);
        }
        if self.function.leaf(piece).is_some() {
            return self.undefined(ty);
        }
        let source = self.made_by(op::BITCAST, piece).map_or(piece, |[source]| source);
        match self.made_by::<2>(op::CONCAT, source) {
            Some(halves) => self.recast(ty.element(), halves[half as usize]),
            None => self.value(op::HALF, ty, &[piece.into(), Operand::Imm(half.into())]),
        }
    }

    pub(super) fn concatenate(&mut self, low: VReg, high: VReg) -> VReg {
        let ty = Type::vector(self.ty(low).element(), 2 * self.ty(low).lanes());
        let whole_of = |half: VReg, number: i64| {
            let [whole] = self.made_by(op::HALF, half)?;
            (self.function.imm(self.function.def(half)?, 2) == number).then_some(whole)
        };
        let is_undefined = |half| self.is_undefined(half);
        if let Some(whole) = whole_of(low, 0).filter(|&whole| is_undefined(high) || whole_of(high, 1) == Some(whole)) {
            return whole;
        }
        match [low, high].map(|half| constant_bytes(self.function, half)) {
            [Some(low), Some(high)] => self.piece_from_bytes(ty, &[&low[..], &high[..]].concat()),
            _ if is_undefined(low) && is_undefined(high) => self.undefined(ty),
            _ => self.value(op::CONCAT, ty, &[low.into(), high.into()]),
        }
    }

    /// The first `lanes` lanes of some pieces, in narrow ones.
    pub(super) fn narrow_pieces(&mut self, pieces: &[VReg], lanes: u32) -> Parts {
        let piece = self.ty(pieces[0]);
        let count = lanes.div_ceil(narrow(piece.element()).lanes());
        if !is_wide(piece) {
            return pieces[..count as usize].into();
        }
        (0..count).map(|index| self.half(pieces[index as usize / 2], index % 2)).collect()
    }

    /// The first `lanes` lanes of some pieces, in those that a vector of that length is held in.
    pub(super) fn regroup(&mut self, pieces: &[VReg], lanes: u32) -> Parts {
        let from = self.ty(pieces[0]);
        let to = self.piece_of(from.element(), lanes);
        if !is_wide(to) {
            return self.narrow_pieces(pieces, lanes);
        }
        let pieces = &pieces[..lanes.div_ceil(from.lanes()) as usize];
        if is_wide(from) {
            return pieces.into();
        }
        let undefined = self.undefined(from);
        pieces.chunks(2).map(|pair| self.concatenate(pair[0], pair.get(1).copied().unwrap_or(undefined))).collect()
    }

    /// Repeats an operation that works lane by lane for each half of its wide operands.
    pub(super) fn by_halves(&mut self, operation: Operation) -> VReg {
        let sources: SmallVec<[Operand; 3]> = self.function.operands(operation.inst)[1..].into();
        let [low, high] = [0, 1].map(|half| {
            let halve = |&source: &Operand| match source.as_virtual().filter(|&value| self.ty(value).is_vector()) {
                Some(piece) => self.half(piece, half).into(),
                None => source,
            };
            let halves: SmallVec<[Operand; 3]> = sources.iter().map(halve).collect();
            self.value(operation.opcode, narrow(operation.ty.element()), &halves)
        });
        self.concatenate(low, high)
    }
}
