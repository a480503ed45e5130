//! Conversions of vectors to and from floating point.

use llc_machine_ir::{Hints, Opcode, Type, VReg, op};

use super::shuffle::Source;
use super::widths::narrow;
use crate::legalize::parts::Parts;
use crate::legalize::{Legalizer, Operation};

impl Legalizer<'_> {
    pub(super) fn convert_vector(&mut self, operation: Operation) -> Option<VReg> {
        let ([value], Operation { opcode, ty, .. }) = (self.inputs(operation), operation);
        let from = self.ty(value);
        if [from, ty].iter().any(|ty| matches!(ty.element(), Type::F16 | Type::BF16)) {
            let is_direct = matches!((from.element(), ty.element()), (Type::F16, Type::F32) | (Type::F32, Type::F16))
                && self.converts(op::CONVERT_FP16, narrow(Type::F32), narrow(Type::I16));
            return is_direct.then(|| self.convert_resizing(op::CONVERT_FP16, ty, value));
        }
        let words = ty.with_element(Type::I32);
        let signed = if ty.element().is_float() { op::SITOFP } else { op::FPTOSI };
        Some(match opcode {
            op::SITOFP | op::UITOFP if from.element_bits() < 32 => {
                let extended = self.convert(if opcode == op::SITOFP { op::SEXT } else { op::ZEXT }, words, value);
                self.convert(signed, ty, extended)
            }
            op::FPTOSI | op::FPTOUI if ty.element_bits() < 32 => {
                let converted = self.convert(signed, words, value);
                self.convert(op::TRUNC, ty, converted)
            }
            op::FPTOSI_SAT | op::FPTOUI_SAT if !self.converts_pieces(opcode, ty, from) => {
                self.convert_saturating(operation, value)
            }
            _ if self.converts_pieces(opcode, ty, from) && ty.element_bits() != from.element_bits() => {
                self.convert_resizing(op::CONVERT_LOW, ty, value)
            }
            _ if self.converts_pieces(opcode, ty, from) => {
                let to = self.piece_type(ty)?;
                let pieces: Parts = self.parts(value).iter().map(|&piece| self.convert(opcode, to, piece)).collect();
                self.join(ty, &pieces)
            }
            op::SITOFP | op::UITOFP
                if from.element_bits() < ty.element_bits() && self.converts_pieces(opcode, ty, ty.to_integer()) =>
            {
                let extension = if opcode == op::SITOFP { op::SEXT } else { op::ZEXT };
                let extended = self.convert(extension, ty.to_integer(), value);
                self.convert(opcode, ty, extended)
            }
            op::FPTOSI | op::FPTOUI
                if ty.element_bits() < from.element_bits() && self.converts_pieces(opcode, from.to_integer(), from) =>
            {
                let converted = self.convert(opcode, from.to_integer(), value);
                self.convert(op::TRUNC, ty, converted)
            }
            op::FPTOUI if self.converts_pieces(signed, ty, from) => self.float_to_unsigned(ty, value),
            op::UITOFP if self.converts_pieces(signed, ty, from) => {
                let pieces = self.parts(value);
                if operation.hints.contains(Hints::NON_NEGATIVE)
                    || self.unsigned_bits_of_all(&pieces) < from.element_bits()
                {
                    self.convert(signed, ty, value)
                } else {
                    self.unsigned_to_float(ty, value)
                }
            }
            _ => return None,
        })
    }

    fn converts_pieces(&self, opcode: Opcode, to: Type, from: Type) -> bool {
        let (Some(to), Some(from)) = (self.plain_piece_type(to), self.plain_piece_type(from)) else { return false };
        if to.element_bits() == from.element_bits() {
            return self.converts(opcode, to, from);
        }
        matches!(opcode, op::FPEXT | op::FPTRUNC | op::SITOFP | op::FPTOSI)
            && self.converts(op::CONVERT_LOW, narrow(to.element()), narrow(from.element()))
    }

    /// A conversion that doubles or halves the width of the lanes. The narrower ones are in narrow pieces.
    fn convert_resizing(&mut self, opcode: Opcode, ty: Type, value: VReg) -> VReg {
        let (pieces, to) = (self.parts(value), self.piece_type(ty).expect("the lanes fit registers"));
        let from = self.ty(pieces[0]);
        let lanes_of = |piece, count| (0..count).map(move |lane| Some((piece, lane)));
        let results: Parts = if to.element_bits() > from.element_bits() {
            let (from, pieces) = (narrow(from.element()), self.narrow_pieces(&pieces, ty.lanes()));
            let sources: Vec<Source> = pieces.iter().flat_map(|&piece| lanes_of(piece, from.lanes())).collect();
            let convert = |sources: &[Source]| {
                let low = self.gather(from, sources);
                self.value(opcode, to, &[low.into()])
            };
            sources[..ty.lanes() as usize].chunks(to.lanes() as usize).map(convert).collect()
        } else {
            let to = narrow(to.element());
            let converted = pieces.iter().map(|&piece| self.value(opcode, to, &[piece.into()]));
            let sources: Vec<Source> = converted.flat_map(|low| lanes_of(low, from.lanes())).collect();
            sources.chunks(to.lanes() as usize).map(|sources| self.gather(to, sources)).collect()
        };
        let results = self.regroup(&results, ty.lanes());
        self.join(ty, &results)
    }
}
