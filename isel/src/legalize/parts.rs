//! The parts of values that fit no register.
//!
//! A wide integer is held in `i64` words, lowest first; the bits of the last that lie above its width are undefined.

use cranelift_entity::SecondaryMap;
use llc_machine_ir::{Inst, Leaf, Operand, Type, VReg, op};
use smallvec::{SmallVec, smallvec};

use super::Legalizer;

pub(super) type Parts = SmallVec<[VReg; 4]>;

#[derive(Default)]
pub(super) struct PartTable {
    /// For each value, where its parts start and end.
    ranges: SecondaryMap<VReg, (u32, u32)>,
    parts: Vec<VReg>,
}

/// A phi and those of its parts, which get their inputs once every block has been swept.
pub(super) struct SplitPhi {
    original: Inst,
    parts: SmallVec<[Inst; 4]>,
}

impl Legalizer<'_> {
    /// The parts of a value. One that fits a register is its own only part.
    pub(super) fn parts(&mut self, value: VReg) -> Parts {
        let value = self.settle(value);
        let ty = self.ty(value);
        if self.fits_register(ty) {
            return smallvec![value];
        }
        if let Some(leaf) = self.function.leaf(value) {
            return self.leaf_words(ty, leaf);
        }
        let (start, end) = self.parts.ranges[value];
        debug_assert!(start < end, "{value} is used before it is defined");
        self.parts.parts[start as usize..end as usize].iter().map(|&part| self.renames.resolve(part)).collect()
    }

    /// What stands for a value once all that has been built is legal.
    pub(super) fn settle(&mut self, value: VReg) -> VReg {
        self.catch_up();
        self.renames.resolve(value)
    }

    /// The value that has these parts.
    pub(super) fn join(&mut self, ty: Type, parts: &[VReg]) -> VReg {
        if self.fits_register(ty) {
            return parts[0];
        }
        let value = self.function.new_value(ty);
        let table = &mut self.parts;
        let start = table.parts.len() as u32;
        table.parts.extend_from_slice(parts);
        table.ranges[value] = (start, table.parts.len() as u32);
        value
    }

    fn leaf_words(&mut self, ty: Type, leaf: Leaf) -> Parts {
        let word = |index: usize| match leaf {
            Leaf::Integer(value) => self.constant(Type::I64, if index == 0 { value } else { value >> 63 }),
            Leaf::Words(words) => {
                let word = self.function.words(words)[index];
                self.constant(Type::I64, word as i64)
            }
            _ => self.undefined(Type::I64),
        };
        (0..ty.bits().div_ceil(64) as usize).map(word).collect()
    }

    pub(super) fn split_phi(&mut self, original: Inst) {
        let result = self.function.vreg(original, 0);
        let ty = self.ty(result);
        let (part_type, count) = (Type::I64, ty.bits().div_ceil(64));
        let values: Parts = (0..count).map(|_| self.function.new_value(part_type)).collect();
        let parts = values.iter().map(|&value| self.emit(op::PHI, &[Operand::def(value)])).collect();
        self.split_phis.push(SplitPhi { original, parts });
        let joined = self.join(ty, &values);
        self.renames.add(result, joined);
    }

    /// A phi comes before those of its parts, so theirs have inputs by the time that they are split again.
    pub(super) fn connect_phis(&mut self) {
        for SplitPhi { original, parts } in std::mem::take(&mut self.split_phis) {
            let mut operands: Vec<_> = parts.iter().map(|&phi| self.function.operands(phi).to_vec()).collect();
            for (value, predecessor) in self.function.phi_inputs(original).collect::<Vec<_>>() {
                (self.builder.point, self.last_legal) =
                    (llc_machine_ir::Point::End(predecessor), self.function[predecessor].last());
                for (operands, part) in operands.iter_mut().zip(self.parts(value)) {
                    operands.extend([part.into(), Operand::Block(predecessor)]);
                }
            }
            for (&phi, operands) in parts.iter().zip(&operands) {
                self.function.set_operands(phi, operands);
            }
        }
    }

    /// Makes an instruction that only moves its operands, such as a copy to a physical register, take their parts.
    pub(super) fn pass_single_parts(&mut self, inst: Inst) {
        self.give_up(inst, self.unsupported(inst));
    }
}
