//! Loads and stores of odd sizes, and reinterpretations of bits, which are defined by way of memory.
//!
//! An access never touches a byte outside its type's size, and a store fills the last byte up with zeros.

use llc_ir::Ordering;
use llc_machine_ir::{Align, Inst, Leaf, MemoryAccess, Slot, SlotKind, Type, VReg, op};

use super::parts::Parts;
use super::{Legalizer, Operation};

/// Where a value lies, or a part of it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    address: VReg,
    access: MemoryAccess,
}

impl Legalizer<'_> {
    /// `None` for an atomic access, which cannot be taken apart.
    fn place(&self, inst: Inst, ty: Type) -> Option<Place> {
        let access = self.function.access(inst).copied().unwrap_or(MemoryAccess::unknown(ty.bytes(), Align::ONE));
        let stays_whole = matches!(ty.bytes(), 1 | 2 | 4 | 8);
        (stays_whole || access.ordering == Ordering::NotAtomic)
            .then(|| Place { address: self.function.vreg(inst, 1), access })
    }

    pub(super) fn is_misaligned(&self, inst: Inst) -> bool {
        matches!(self.function[inst].opcode(), op::LOAD | op::STORE)
            && self.function.access(inst).map_or(1, |it| it.align.bytes())
                < self.ty(self.function.vreg(inst, 0)).bytes().into()
    }

    /// The most bytes of an integer that one access may take.
    fn widest_chunk(&self, place: Place) -> u32 {
        if self.needs_alignment { place.access.align.bytes().min(8) as u32 } else { 8 }
    }

    /// The pieces of a vector. One that is a single piece gets here only if it is misaligned, and goes as an integer.
    fn memory_piece_type(&self, ty: Type) -> Option<Type> {
        self.plain_piece_type(ty).filter(|_| !(self.needs_alignment && self.fits_register(ty)))
    }

    pub(super) fn load_at(&mut self, ty: Type, place: Place, offset: u32) -> VReg {
        let address = self.offset(place.address, offset.into());
        self.load(ty, address, place.access.part(offset, ty.bytes()))
    }

    pub(super) fn store_at(&mut self, value: VReg, place: Place, offset: u32) {
        let (address, bytes) = (self.offset(place.address, offset.into()), self.ty(value).bytes());
        self.store(value, address, place.access.part(offset, bytes));
    }

    pub(super) fn lower_load(&mut self, operation: Operation) -> Option<VReg> {
        let (ty, place) = (operation.ty, self.place(operation.inst, operation.ty)?);
        if let Some(piece) = self.memory_piece_type(ty) {
            return Some(self.load_pieces(ty, piece, place));
        }
        if !ty.is_integer() {
            let bits = self.load_at(Type::integer(ty.bits()), place, 0);
            return Some(self.bitcast(ty, bits));
        }
        let zero = self.constant(Type::I64, 0);
        let mut words: Parts = smallvec::smallvec![zero; ty.bits().div_ceil(64) as usize];
        for (offset, bytes) in chunks(ty.bytes(), self.widest_chunk(place)) {
            let chunk = self.load_at(Type::integer(8 * bytes), place, offset);
            if bytes == ty.bytes() {
                return Some(self.convert(op::TRUNC, ty, chunk));
            }
            let chunk = self.convert(op::ZEXT, Type::I64, chunk);
            let (chunk, word) = (self.shl(chunk, offset % 8 * 8), &mut words[offset as usize / 8]);
            *word = self.or(*word, chunk);
        }
        Some(self.join_words(ty, &words))
    }

    pub(super) fn lower_store(&mut self, inst: Inst) {
        let value = self.function.vreg(inst, 0);
        let ty = self.ty(value);
        let Some(place) = self.place(inst, ty) else { return self.give_up(inst, self.unsupported(inst)) };
        if self.memory_piece_type(ty).is_some() {
            return self.store_pieces(value, place);
        }
        if !ty.is_integer() {
            let bits = self.bitcast(Type::integer(ty.bits()), value);
            return self.store_at(bits, place, 0);
        }
        let value = self.convert(op::ZEXT, Type::integer(8 * ty.bytes()), value);
        if ty.bytes().is_power_of_two() && ty.bytes() <= self.widest_chunk(place) {
            return self.store_at(value, place, 0);
        }
        let words = self.words(op::ANYEXT, value);
        for (offset, bytes) in chunks(ty.bytes(), self.widest_chunk(place)) {
            let chunk = self.lshr(words[offset as usize / 8], offset % 8 * 8);
            let chunk = self.convert(op::TRUNC, Type::integer(8 * bytes), chunk);
            self.store_at(chunk, place, offset);
        }
    }

    /// Between scalars.
    pub(super) fn lower_bitcast(&mut self, operation: Operation) -> VReg {
        let ([value], ty) = (self.inputs(operation), operation.ty);
        if let Some(leaf @ (Leaf::Integer(_) | Leaf::Words(_))) = self.function.leaf(value) {
            return self.function.new_leaf(ty, leaf);
        }
        let (from, pair) = (self.ty(value), Type::vector(Type::I64, 2));
        if ty.bits() == pair.bits() && self.converts(op::BITCAST, pair, if ty.is_float() { ty } else { from }) {
            let pair = self.bitcast(pair, value);
            return self.bitcast(ty, pair);
        }
        if ty.bits() <= 64 {
            let bits = self.bits_of(value);
            return self.bitcast(ty, bits);
        }
        let slot = self.scratch_slot(ty.bytes());
        self.store_slot(value, slot, 0);
        self.load_slot(ty, slot, 0)
    }

    /// A slot for values that are read back at once. All rules share it.
    pub(super) fn scratch_slot(&mut self, bytes: u32) -> Slot {
        const ALIGN: Align = Align::at_least(16);
        let frame = &mut self.builder.function.frame;
        let slot = *self.scratch.get_or_insert_with(|| frame.add_slot(SlotKind::Local, 0, ALIGN));
        frame.slots[slot].bytes = frame.slots[slot].bytes.max(ALIGN.round_up(bytes.into()));
        slot
    }
}

/// Covers `total` bytes with the fewest offsets and sizes, each size a power of two up to `largest`.
pub(super) fn chunks(total: u32, largest: u32) -> impl Iterator<Item = (u32, u32)> {
    let chunk_at = move |offset: u32| (offset < total).then(|| (offset, largest.min(1 << (total - offset).ilog2())));
    std::iter::successors(chunk_at(0), move |&(offset, bytes)| chunk_at(offset + bytes))
}
