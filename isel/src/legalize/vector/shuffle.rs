//! Shuffles, as shuffles of two pieces each.

use llc_machine_ir::{Type, VReg, op};
use smallvec::SmallVec;

use super::lanes::the_only;
use super::widths::{is_wide, narrow};
use crate::legalize::parts::Parts;
use crate::legalize::{Legalizer, Operation};

/// A lane of a piece, or an undefined one.
pub(super) type Source = Option<(VReg, u32)>;

impl Legalizer<'_> {
    pub(super) fn lower_shuffle(&mut self, operation: Operation) -> VReg {
        let (inputs, ty) = (self.inputs::<2>(operation), operation.ty);
        let mask: Vec<Option<u32>> = self.function.shuffle_mask(operation.inst).collect();
        let from = self.ty(inputs[0]);
        let locate = |lane: u32| ((lane / from.lanes()) as usize, lane % from.lanes());
        // A shuffle that fits a register as it stands is one that the target has turned down.
        let is_refused = from == ty && self.fits_register(ty);
        if self.piece_type(ty).is_none() || self.piece_type(from).is_none() || is_refused && !is_wide(ty) {
            let (lanes, undefined) = (inputs.map(|input| self.lanes(input)), self.undefined(ty.element()));
            let pick =
                |lane: &Option<u32>| lane.map(locate).map_or(undefined, |(input, lane)| lanes[input][lane as usize]);
            return self.join_lanes(ty, &mask.iter().map(pick).collect::<Parts>());
        }
        let is_mask = ty.element() == Type::I1;
        let pieces = if is_mask { self.masks_alike(inputs) } else { inputs.map(|input| self.parts(input)) };
        let given = self.ty(pieces[0][0]);
        let wanted = self.piece_of(given.element(), ty.lanes());
        let is_splat = the_only(mask.iter().flatten()).is_some();
        let is_done_wide = is_wide(wanted) && (is_wide(given) || is_splat) && self.supports(op::SHUFFLE, wanted);
        let piece = if is_done_wide { wanted } else { narrow(given.element()) };
        let pieces = pieces.map(|pieces| match is_done_wide {
            false => self.narrow_pieces(&pieces, from.lanes()),
            true if is_wide(given) => pieces,
            true => {
                let high = self.undefined(given);
                Parts::from_elem(self.concatenate(pieces[0], high), 1)
            }
        });
        let source = |lane: &Option<u32>| {
            lane.map(locate).map(|(input, lane)| (pieces[input][(lane / piece.lanes()) as usize], lane % piece.lanes()))
        };
        let sources: Vec<Source> = mask.iter().map(source).collect();
        let results: Parts =
            sources.chunks(piece.lanes() as usize).map(|sources| self.gather(piece, sources)).collect();
        let results = self.regroup(&results, ty.lanes());
        self.join(ty, &results)
    }

    /// A piece that starts with the given lanes of other pieces. They are merged in pairs until one is left.
    pub(super) fn gather(&mut self, ty: Type, sources: &[Source]) -> VReg {
        let is_defined = |&(piece, _): &(VReg, u32)| !self.is_undefined(piece);
        let mut sources: SmallVec<[Source; 16]> = sources.iter().map(|source| source.filter(is_defined)).collect();
        sources.resize(ty.lanes() as usize, None);
        loop {
            let mut pieces = Parts::new();
            for &(piece, _) in sources.iter().flatten() {
                if !pieces.contains(&piece) {
                    pieces.push(piece);
                }
            }
            let is_in_place = (0..).zip(&sources).all(|(place, source)| source.is_none_or(|(_, lane)| lane == place));
            match pieces[..] {
                [] => return self.undefined(ty),
                [only] if is_in_place => return only,
                _ => pieces.chunks(2).for_each(|pair| self.merge(ty, pair, &mut sources)),
            }
        }
    }

    /// Shuffles the lanes that come from one or two pieces to their places, and notes that they are now there.
    fn merge(&mut self, ty: Type, pair: &[VReg], sources: &mut [Source]) {
        let number = |source: &Source| {
            let (piece, lane) = (*source)?;
            Some(pair.iter().position(|&one| one == piece)? as u32 * ty.lanes() + lane)
        };
        let second = pair.get(1).copied().unwrap_or_else(|| self.undefined(ty));
        let merged = self.shuffle(pair[0], second, sources.iter().map(number));
        for (place, source) in (0..).zip(sources).filter(|(_, source)| number(source).is_some()) {
            *source = Some((merged, place));
        }
    }
}
