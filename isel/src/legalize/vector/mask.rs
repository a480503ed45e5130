//! Vectors of `i1`: the compares that make them, the logic on them, and the selections that use them.

use llc_ir::IntPredicate;
use llc_machine_ir::{Operand, Type, VReg, op};

use super::widths::with_lanes_of;
use crate::legalize::parts::Parts;
use crate::legalize::{Legalizer, Operation};

impl Legalizer<'_> {
    /// The pieces of a mask, with lanes of `bits`.
    pub(in crate::legalize) fn mask(&mut self, value: VReg, bits: u32) -> Parts {
        let (value, lanes, element) = (self.settle(value), self.ty(value).lanes(), Type::integer(bits));
        if self.function.leaf(value).is_some() {
            return self.leaf_pieces(value, self.piece_of(element, lanes));
        }
        let mut pieces = self.parts(value);
        while self.ty(pieces[0]).element_bits() > bits {
            pieces = self.pack_pairs(op::PACK_SIGNED, &pieces, lanes);
        }
        self.extend_pieces(op::SEXT_PART, pieces, Type::vector(element, lanes))
    }

    /// The width that a mask has been given already.
    pub(in crate::legalize) fn mask_bits(&self, value: VReg) -> Option<u32> {
        self.parts.of(self.renames.resolve(value)).first().map(|&piece| self.ty(piece).element_bits())
    }

    /// Masks of one type, in the narrowest width that any of them has.
    pub(super) fn masks_alike<const N: usize>(&mut self, values: [VReg; N]) -> [Parts; N] {
        self.catch_up();
        match values.iter().filter_map(|&value| self.mask_bits(value)).min() {
            Some(bits) => values.map(|value| self.mask(value, bits)),
            None => values.map(|value| self.parts(value)),
        }
    }

    pub(super) fn combine_masks(&mut self, operation: Operation) -> Option<VReg> {
        let opcode = match operation.opcode {
            op::ADD | op::SUB | op::XOR => op::XOR,
            op::MUL | op::AND | op::UMIN | op::SMAX => op::AND,
            op::OR | op::UMAX | op::SMIN => op::OR,
            op::COPY => return Some(self.freeze_mask(operation)),
            _ => return None,
        };
        let [left, right] = self.masks_alike(self.inputs(operation));
        let pieces: Parts = left.iter().zip(right).map(|(&left, right)| self.binary(opcode, left, right)).collect();
        Some(self.join(operation.ty, &pieces))
    }

    /// A poisoned lane may hold any bits, but a frozen one must be a proper mask.
    fn freeze_mask(&mut self, operation: Operation) -> VReg {
        let [mut pieces] = self.input_parts(operation);
        for piece in &mut pieces {
            let copy = self.builder.copy_of(self.builder.ty(*piece), *piece);
            let compares = [op::MASK_EQ, op::MASK_SGT, op::FCMP_MASK];
            let is_compare = compares.iter().any(|&opcode| self.made_by::<0>(opcode, *piece).is_some());
            *piece = if is_compare { copy } else { self.sign_fill(copy) };
        }
        self.join(operation.ty, &pieces)
    }

    pub(super) fn compare_pieces(&mut self, operation: Operation) -> Option<VReg> {
        let inputs = self.inputs::<2>(operation);
        let [left, right] = match self.ty(inputs[0]).element() {
            Type::F16 | Type::BF16 => return None,
            Type::I1 => self.masks_alike(inputs),
            _ => inputs.map(|input| self.parts(input)),
        };
        let compare = |(&left, right): (&VReg, VReg)| {
            if operation.opcode == op::ICMP {
                return self.compare_integers(self.function.int_predicate(operation.inst), left, right);
            }
            let (ty, predicate) = (self.ty(left).to_integer(), Operand::Imm(self.function.imm(operation.inst, 3)));
            self.value(op::FCMP_MASK, ty, &[left.into(), right.into(), predicate])
        };
        let pieces: Parts = left.iter().zip(right).map(compare).collect();
        Some(self.join(operation.ty, &pieces))
    }

    fn compare_integers(&mut self, predicate: IntPredicate, left: VReg, right: VReg) -> VReg {
        match predicate {
            IntPredicate::Eq => self.binary(op::MASK_EQ, left, right),
            IntPredicate::Sgt => self.binary(op::MASK_SGT, left, right),
            IntPredicate::Ugt => self.binary(op::MASK_UGT, left, right),
            IntPredicate::Slt | IntPredicate::Ult | IntPredicate::Uge => {
                self.compare_integers(predicate.swapped(), right, left)
            }
            IntPredicate::Ule if self.supports(op::UMIN, self.ty(left)) => {
                let least = self.binary(op::UMIN, left, right);
                self.binary(op::MASK_EQ, least, left)
            }
            _ => {
                let opposite = self.compare_integers(predicate.inverse(), left, right);
                self.not(opposite)
            }
        }
    }

    /// An unsigned order is the signed order of the operands with their top bits flipped.
    pub(super) fn compare_unsigned(&mut self, operands: [VReg; 2]) -> VReg {
        let ty = self.ty(operands[0]);
        let is_small = operands.iter().all(|&value| super::unsigned_bits(self.function, value) < ty.element_bits());
        let flip = if is_small { self.constant(ty, 0) } else { self.sign_bit(ty) };
        let [left, right] = operands.map(|value| self.xor(value, flip));
        self.binary(op::MASK_SGT, left, right)
    }

    pub(super) fn select_pieces(&mut self, operation: Operation) -> VReg {
        let [condition, if_true, if_false] = self.inputs(operation);
        let is_uniform = !self.ty(condition).is_vector();
        let [if_true, if_false] = match operation.ty.element() {
            Type::I1 if is_uniform => self.masks_alike([if_true, if_false]),
            Type::I1 => {
                let [if_true, if_false, _] = self.masks_alike([if_true, if_false, condition]);
                [if_true, if_false]
            }
            _ => [if_true, if_false].map(|value| self.parts(value)),
        };
        let element = self.ty(if_true[0]).element().to_integer();
        let masks = if is_uniform {
            let lane = self.convert(op::SEXT, Type::I32, condition);
            let mask = self.splat(with_lanes_of(Type::I32, self.ty(if_true[0])), lane);
            Parts::from_elem(self.recast(element, mask), if_true.len())
        } else {
            self.mask(condition, element.bits())
        };
        let pieces: Parts =
            (0..masks.len()).map(|index| self.blend(masks[index], if_true[index], if_false[index])).collect();
        self.join(operation.ty, &pieces)
    }

    pub(super) fn blend(&mut self, mut mask: VReg, mut if_true: VReg, mut if_false: VReg) -> VReg {
        if let Some([opposite, _]) = self.made_by(op::XOR, mask).filter(|&[_, ones]| self.is(ones, -1)) {
            (mask, if_true, if_false) = (opposite, if_false, if_true);
        }
        let ty = self.ty(if_true);
        let (opcode, inverts, other) = match [if_true, if_false].map(|value| self.function.constant(value)) {
            [_, Some(0)] => (op::AND, false, if_true),
            [Some(-1), _] => (op::OR, false, if_false),
            [Some(0), _] => (op::AND, true, if_false),
            [_, Some(-1)] => (op::OR, true, if_true),
            _ => return self.value(op::BLEND, ty, &[mask.into(), if_true.into(), if_false.into()]),
        };
        let (mask, other) = (if inverts { self.not(mask) } else { mask }, self.bits_of(other));
        let result = self.binary(opcode, mask, other);
        self.bitcast(ty, result)
    }
}
