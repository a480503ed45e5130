//! Finds a number that is put together from loads of its bytes, in either order, and loads it at once.

use llc_machine_ir::{Inst, Leaf, MemoryAccess, Properties, SymbolRef, Type, VReg, op};
use smallvec::SmallVec;

use super::Combiner;

/// How far apart the first load and the last `or` may be.
const MAX_DISTANCE: usize = 48;

/// What addresses are known to be a constant apart by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Base {
    Value(VReg),
    Leaf(Leaf),
}

/// A load of one byte, and which byte of the number it gives.
struct Byte {
    load: Inst,
    offset: i64,
    position: u32,
}

impl Combiner<'_> {
    pub(super) fn base_and_offset(&self, address: VReg) -> (Base, i64) {
        match self.builder.function.leaf(address) {
            Some(Leaf::Slot(slot, offset)) => (Base::Leaf(Leaf::Slot(slot, 0)), offset.into()),
            Some(Leaf::Symbol(symbol)) => {
                (Base::Leaf(Leaf::Symbol(SymbolRef { offset: 0, ..symbol })), symbol.offset.into())
            }
            _ => {
                let step = |(base, offset): (VReg, i64)| match self.with_constant(base, op::ADD) {
                    Some((inner, more)) if more.unsigned_abs() < 1 << 32 => (inner, offset + more),
                    _ => (base, offset),
                };
                let (base, offset) = step(step((address, 0)));
                (Base::Value(base), offset)
            }
        }
    }

    /// The access that an instruction has, if others may be merged with it.
    pub(super) fn mergeable_access(&self, inst: Inst) -> Option<MemoryAccess> {
        self.builder.function.access(inst).copied().filter(|access| access.is_plain() && access.address_space == 0)
    }

    pub(super) fn loaded_bytes(&mut self, inst: Inst) -> Option<VReg> {
        let [result, left, right] = self.builder.function.vregs_of(inst);
        let (mut bytes, mut base) = (SmallVec::<[Byte; 8]>::new(), None);
        self.collect_bytes(left, 0, 0, &mut base, &mut bytes)?;
        self.collect_bytes(right, 0, 0, &mut base, &mut bytes)?;
        bytes.sort_unstable_by_key(|byte| byte.offset);
        let (count, first) = (bytes.len() as u32, &bytes[0]);
        let has_order = |position: &dyn Fn(u32) -> u32| {
            (0..)
                .zip(&bytes)
                .all(|(index, byte)| byte.offset == first.offset + i64::from(index) && byte.position == position(index))
        };
        let is_swapped = has_order(&|index| count - 1 - index);
        let is_whole = count.is_power_of_two()
            && 8 * count <= self.builder.ty(result).bits()
            && (is_swapped || has_order(&|index| index));
        let (ty, align) = (Type::integer(8 * count), self.mergeable_access(first.load)?.align);
        if !is_whole || self.is_inside_larger(inst) || !self.are_unchanged(&bytes, inst) || !self.may_access(ty, align)
        {
            return None;
        }
        let address = self.renames.resolve(self.builder.function.vreg(first.load, 1));
        let mut value = self.builder.load(ty, address, MemoryAccess::unknown(count, align));
        if is_swapped {
            value = self.swap_bytes(value);
        }
        Some(self.builder.convert(op::ZEXT, self.builder.ty(result), value))
    }

    /// The low half of a number should not be loaded by itself first.
    fn is_inside_larger(&self, inst: Inst) -> bool {
        let (function, value) = (&*self.builder.function, self.builder.function.vreg(inst, 0));
        let later = std::iter::successors(function[inst].next(), |&inst| function[inst].next());
        let is_joined =
            |user: Inst| function[user].opcode() == op::OR && function.virtual_reads(user).any(|it| it == value);
        self.has_one_use(value) && later.take(6).any(is_joined)
    }

    pub(super) fn may_access(&self, ty: Type, align: llc_machine_ir::Align) -> bool {
        align.bytes() >= ty.bytes().into() || self.target.allows_unaligned(self.builder.function.options.features)
    }

    pub(super) fn swap_bytes(&mut self, value: VReg) -> VReg {
        match self.builder.ty(value) {
            Type::I16 if self.supports(op::ROTL, Type::I16) => self.builder.with_constant(op::ROTL, value, 8),
            Type::I16 => {
                let word = self.builder.convert(op::ANYEXT, Type::I32, value);
                let swapped = self.builder.unary(op::BSWAP, word);
                let lowered = self.builder.lshr(swapped, 16);
                self.builder.convert(op::TRUNC, Type::I16, lowered)
            }
            _ => self.builder.unary(op::BSWAP, value),
        }
    }

    /// Adds the bytes of `value`, which is moved up by `position` of them. None may be shifted out of its type.
    fn collect_bytes(
        &self,
        value: VReg,
        position: u32,
        depth: u32,
        base: &mut Option<Base>,
        bytes: &mut SmallVec<[Byte; 8]>,
    ) -> Option<()> {
        let function = &*self.builder.function;
        let def = function.def(value).filter(|_| depth < 12 && bytes.len() < 8 && self.has_one_use(value))?;
        let (input, known) = (|index| self.renames.resolve(function.vreg(def, index)), bytes.len());
        match function[def].opcode() {
            op::OR => {
                self.collect_bytes(input(1), position, depth + 1, base, bytes)?;
                self.collect_bytes(input(2), position, depth + 1, base, bytes)?;
            }
            op::ZEXT => self.collect_bytes(input(1), position, depth + 1, base, bytes)?,
            op::SHL => {
                let amount =
                    function.constant(input(2)).filter(|amount| (0..64).contains(amount) && amount % 8 == 0)?;
                self.collect_bytes(input(1), position + amount as u32 / 8, depth + 1, base, bytes)?;
            }
            op::LOAD if function.ty(value) == Type::I8 && self.mergeable_access(def).is_some() => {
                let (own, offset) = self.base_and_offset(input(1));
                (*base.get_or_insert(own) == own).then(|| bytes.push(Byte { load: def, offset, position }))?;
            }
            _ => return None,
        }
        bytes[known..].iter().all(|byte| 8 * (byte.position - position + 1) <= function.ty(value).bits()).then_some(())
    }

    /// Whether all the loads lie shortly before `end`, with no store behind any of them.
    fn are_unchanged(&self, bytes: &[Byte], end: Inst) -> bool {
        let function = &*self.builder.function;
        let earlier = std::iter::successors(function[end].previous(), |&inst| function[inst].previous());
        let quiet = earlier.take(MAX_DISTANCE).take_while(|&inst| !function[inst].has(Properties::OBSERVABLE));
        quiet.filter(|&inst| bytes.iter().any(|byte| byte.load == inst)).take(bytes.len()).count() == bytes.len()
    }
}
