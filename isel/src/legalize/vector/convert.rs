//! Conversions of vectors. Lanes change their width one doubling or halving at a time.

use llc_machine_ir::{Hints, Opcode, Operand, Type, VReg, op};

use super::shuffle::Source;
use super::{signed_bits, unsigned_bits};
use crate::bits::low_mask;
use crate::legalize::parts::Parts;
use crate::legalize::{Legalizer, Operation};

impl Legalizer<'_> {
    pub(super) fn resize_vector(&mut self, operation: Operation) -> VReg {
        let ([value], Operation { opcode, ty, .. }) = (self.inputs(operation), operation);
        let (from, bits) = (self.ty(value), ty.element_bits());
        let mut pieces = if from.element() == Type::I1 { self.mask(value, bits) } else { self.parts(value) };
        if from.element() == Type::I1 && opcode == op::ZEXT {
            pieces.iter_mut().for_each(|piece| *piece = self.lshr(*piece, bits - 1));
        } else if ty.element() == Type::I1 {
            for piece in &mut pieces {
                let raised = self.shl(*piece, from.element_bits() - 1);
                *piece = self.sign_fill(raised);
            }
        } else if opcode == op::TRUNC {
            pieces = self.truncate_pieces(pieces, bits);
        }
        let is_signed = opcode == op::SEXT && unsigned_bits_of_all(self, &pieces) == from.element_bits();
        let extension = if is_signed { op::SEXT_HALF } else { op::ZEXT_HALF };
        while self.ty(pieces[0]).element_bits() < bits {
            let wider = self.register_of(Type::integer(2 * self.ty(pieces[0]).element_bits()));
            pieces = self.spread(&pieces, ty.lanes(), |this, piece, half| {
                this.value(extension, wider, &[piece.into(), Operand::Imm(half.into())])
            });
        }
        self.join(ty, &pieces)
    }

    fn truncate_pieces(&mut self, mut pieces: Parts, bits: u32) -> Parts {
        while self.ty(pieces[0]).element_bits() > bits {
            let from = self.ty(pieces[0]);
            let narrower = self.register_of(Type::integer(from.element_bits() / 2));
            // Where packing needs lanes that fit, clearing the upper bits once serves all further steps.
            let is_unfit = unsigned_bits_of_all(self, &pieces) > bits;
            if narrower.element_bits() > bits && is_unfit && !self.converts(op::PACK, narrower, from) {
                pieces.iter_mut().for_each(|piece| *piece = self.with_constant(op::AND, *piece, low_mask(bits) as i64));
            }
            pieces = self.pack_pairs(op::PACK, &pieces).into_iter().map(|piece| self.settle(piece)).collect();
        }
        pieces
    }

    /// A truncating pack, for a target that has only saturating ones, or none.
    pub(super) fn expand_pack(&mut self, operation: Operation) -> VReg {
        let (inputs @ [low, high], ty) = (self.inputs(operation), operation.ty);
        let (bits, from) = (ty.element_bits(), self.ty(low));
        let [has_signed, has_unsigned] =
            [op::PACK_SIGNED, op::PACK_UNSIGNED].map(|opcode| self.converts(opcode, ty, from));
        let fit_signed = inputs.iter().all(|&input| signed_bits(self.function, input) <= bits);
        let opcode = match (has_signed, has_unsigned) {
            (true, _) if fit_signed => op::PACK_SIGNED,
            (_, true) => op::PACK_UNSIGNED,
            (true, false) => op::PACK_SIGNED,
            (false, false) => {
                let [low, high] = inputs.map(|input| self.recast(ty.element(), input));
                return self.shuffle(low, high, (0..ty.lanes()).map(|lane| Some(2 * lane)));
            }
        };
        let mut fit = |input| match opcode {
            op::PACK_UNSIGNED if unsigned_bits(self.function, input) > bits => {
                self.with_constant(op::AND, input, low_mask(bits) as i64)
            }
            op::PACK_SIGNED if signed_bits(self.function, input) > bits => {
                let raised = self.shl(input, bits);
                self.ashr(raised, bits)
            }
            _ => input,
        };
        let first = fit(low);
        let second = if high == low { first } else { fit(high) };
        self.value(opcode, ty, &[first.into(), second.into()])
    }

    /// Interleaves lanes with their upper halves.
    pub(super) fn expand_half_extension(&mut self, operation: Operation) -> VReg {
        let ([value], half) = (self.inputs(operation), self.function.imm(operation.inst, 2) as u32);
        let from = self.ty(value);
        let upper = if operation.opcode == op::SEXT_HALF { self.sign_fill(value) } else { self.constant(from, 0) };
        let lanes = (0..from.lanes()).map(|lane| Some((half * from.lanes() + lane) / 2 + lane % 2 * from.lanes()));
        let interleaved = self.shuffle(value, upper, lanes);
        self.bitcast(operation.ty, interleaved)
    }

    pub(super) fn convert_vector(&mut self, operation: Operation) -> Option<VReg> {
        let ([value], Operation { opcode, ty, .. }) = (self.inputs(operation), operation);
        let from = self.ty(value);
        if [from, ty].iter().any(|ty| matches!(ty.element(), Type::F16 | Type::BF16)) {
            return None;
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
            _ if self.converts_pieces(opcode, ty, from) => self.convert_pieces(opcode, ty, value),
            op::FPTOSI_SAT | op::FPTOUI_SAT => self.convert_saturating(operation, value),
            op::FPTOUI if self.converts_pieces(signed, ty, from) => self.float_to_unsigned(ty, value),
            op::UITOFP if self.converts_pieces(signed, ty, from) => {
                let pieces = self.parts(value);
                if operation.hints.contains(Hints::NON_NEGATIVE)
                    || unsigned_bits_of_all(self, &pieces) < from.element_bits()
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
        if to.element() == Type::I1 {
            return false;
        }
        let (to, from) = (self.register_of(to.element()), self.register_of(from.element()));
        if to.lanes() == from.lanes() {
            return self.converts(opcode, to, from);
        }
        matches!(opcode, op::FPEXT | op::FPTRUNC | op::SITOFP | op::FPTOSI) && self.converts(op::CONVERT_LOW, to, from)
    }

    fn convert_pieces(&mut self, opcode: Opcode, ty: Type, value: VReg) -> VReg {
        let pieces = self.parts(value);
        let (to, from) = (self.register_of(ty.element()), self.ty(pieces[0]));
        let lanes_of = |piece, start, count| (start..start + count).map(move |lane| Some((piece, lane)));
        let results: Parts = match to.lanes().cmp(&from.lanes()) {
            std::cmp::Ordering::Equal => pieces.iter().map(|&piece| self.convert(opcode, to, piece)).collect(),
            std::cmp::Ordering::Less => self.spread(&pieces, ty.lanes(), |this, piece, half| {
                let low = this.gather(from, &lanes_of(piece, half * to.lanes(), to.lanes()).collect::<Vec<_>>());
                this.value(op::CONVERT_LOW, to, &[low.into()])
            }),
            std::cmp::Ordering::Greater => {
                let halves = pieces.iter().map(|&piece| self.value(op::CONVERT_LOW, to, &[piece.into()]));
                let sources: Vec<Source> = halves.flat_map(|half| lanes_of(half, 0, from.lanes())).collect();
                sources.chunks(to.lanes() as usize).map(|sources| self.gather(to, sources)).collect()
            }
        };
        self.join(ty, &results)
    }
}

fn unsigned_bits_of_all(legalizer: &Legalizer, pieces: &[VReg]) -> u32 {
    pieces.iter().map(|&piece| unsigned_bits(legalizer.function, piece)).max().unwrap_or(0)
}
