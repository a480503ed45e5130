//! The parts of values that fit no register.
//!
//! A wide integer is held in `i64` words, lowest first; the bits of the last that lie above its width are undefined.
//! For vectors, see [`super::vector`].

use cranelift_entity::SecondaryMap;
use llc_machine_ir::{Block, Inst, Leaf, Operand, Point, Properties, Type, VReg, op};
use smallvec::{SmallVec, smallvec};

use super::Legalizer;

pub(super) type Parts = SmallVec<[VReg; 4]>;

#[derive(Default)]
pub(super) struct PartTable {
    /// For each value, where its parts start and end.
    ranges: SecondaryMap<VReg, (u32, u32)>,
    parts: Vec<VReg>,
}

impl PartTable {
    pub fn len(&self) -> usize {
        self.parts.len()
    }

    /// Empty for a value whose definition has not been met.
    pub fn of(&self, value: VReg) -> &[VReg] {
        let (start, end) = self.ranges[value];
        &self.parts[start as usize..end as usize]
    }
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
            return if ty.is_vector() { self.leaf_vector_parts(value) } else { self.leaf_words(ty, leaf) };
        }
        debug_assert!(!self.parts.of(value).is_empty(), "{value} is used before it is defined");
        self.parts.of(value).iter().map(|&part| self.renames.resolve(part)).collect()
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
        let (part, count) = match self.piece_type(ty) {
            Some(mut piece) => {
                if ty.element() == Type::I1 {
                    let known = self.function.phi_inputs(original).find_map(|(value, _)| self.mask_bits(value));
                    piece = known.map_or(piece, |bits| self.piece_of(Type::integer(bits), ty.lanes()));
                }
                (piece, ty.lanes().div_ceil(piece.lanes()))
            }
            None if ty.is_vector() => (ty.element(), ty.lanes()),
            None => (Type::I64, ty.bits().div_ceil(64)),
        };
        let values: Parts = (0..count).map(|_| self.function.new_value(part)).collect();
        let parts = values.iter().map(|&value| self.emit(op::PHI, &[Operand::def(value)])).collect();
        self.split_phis.push(SplitPhi { original, parts });
        let joined = self.join(ty, &values);
        self.renames.add(result, joined);
    }

    /// A phi comes before those of its parts, so theirs have inputs by the time that they are split again.
    pub(super) fn connect_phis(&mut self) {
        for SplitPhi { original, parts } in std::mem::take(&mut self.split_phis) {
            let part = self.ty(self.function.vreg(parts[0], 0));
            let mut operands: Vec<_> = parts.iter().map(|&phi| self.function.operands(phi).to_vec()).collect();
            for (value, predecessor) in self.function.phi_inputs(original).collect::<Vec<_>>() {
                self.move_to_end_of(predecessor);
                let is_mask = part.is_vector() && self.ty(value).element() == Type::I1;
                let inputs = if is_mask { self.mask(value, part.element_bits()) } else { self.parts(value) };
                self.catch_up();
                for (operands, input) in operands.iter_mut().zip(inputs) {
                    operands.extend([input.into(), Operand::Block(predecessor)]);
                }
            }
            for (&phi, operands) in parts.iter().zip(&operands) {
                self.function.set_operands(phi, operands);
            }
        }
    }

    /// Goes on building in a block that has been swept, where it is still sure to leave by any of its edges.
    fn move_to_end_of(&mut self, block: Block) {
        let function = &*self.builder.function;
        let is_call = |inst: Inst| function[inst].has(Properties::UNWINDS);
        let is_argument =
            |inst: Inst| function.operands(inst).first().is_some_and(|first| first.as_physical().is_some());
        let mut first =
            function.insts_backwards(block).find(|&inst| is_call(inst)).or(function.first_terminator(block));
        while let Some(earlier) = first.and_then(|inst| function[inst].previous()).filter(|&inst| is_argument(inst)) {
            first = Some(earlier);
        }
        self.last_legal = first.map_or(function[block].last(), |inst| function[inst].previous());
        self.builder.point = first.map_or(Point::End(block), Point::Before);
    }

    /// Makes an instruction that only moves its operands, such as a copy to a physical register, take their parts.
    pub(super) fn pass_single_parts(&mut self, inst: Inst) {
        let is_held_whole = |ty: Type| self.plain_piece_type(ty).filter(|piece| piece.bits() >= ty.bits());
        let is_refused = self.find_type(inst, |ty| !self.fits_register(ty) && is_held_whole(ty).is_none()).is_some();
        if is_refused || self.find_type(inst, |ty| !self.fits_register(ty)).is_none() {
            return self.give_up(inst, self.unsupported(inst));
        }
        let mut operands = self.function.operands(inst).to_vec();
        for operand in operands.iter_mut().filter_map(Operand::as_reg_mut) {
            let Some(value) = operand.reg.as_virtual().filter(|&value| !self.fits_register(self.ty(value))) else {
                continue;
            };
            operand.reg = match self.plain_piece_type(self.ty(value)).filter(|_| operand.is_def()) {
                Some(piece) => {
                    let part = self.function.new_value(piece);
                    let joined = self.join(self.ty(value), &[part]);
                    self.renames.add(value, joined);
                    part.into()
                }
                None => self.parts(value)[0].into(),
            };
        }
        let clone = self.builder.function.insert_clone(self.builder.point, inst);
        self.function.set_operands(clone, &operands);
    }
}
