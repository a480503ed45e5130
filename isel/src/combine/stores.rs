//! Merges neighbouring stores of constants, or of the bytes of one number, into wider ones.
//!
//! A run is the stores through one pointer with no other access between them. Where none of them overlap, their order
//! does not matter, and each group is stored where the last of the run stands.

use llc_machine_ir::{AccessFlags, Inst, MemoryAccess, Type, VReg, op};

use super::Combiner;
use super::bytes::Base;
use crate::bits::{sign_extend, zero_extend};

const MAX_RUN: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Store {
    inst: Inst,
    base: Base,
    offset: i64,
    value: VReg,
    access: MemoryAccess,
}

impl Store {
    fn end(&self) -> i64 {
        self.offset + i64::from(self.access.bytes)
    }
}

impl Combiner<'_> {
    pub(super) fn note_store(&mut self, inst: Inst) {
        self.renames.apply_to(self.builder.function, inst);
        let [value, address] = self.builder.function.vregs_of(inst);
        let is_exact = |access: &MemoryAccess| access.bytes == self.builder.ty(value).bytes();
        let Some(access) = self.mergeable_access(inst).filter(is_exact) else { return self.merge_stores() };
        let (base, offset) = self.base_and_offset(address);
        let store = Store { inst, base, offset, value, access };
        let conflicts = |other: &Store| other.base != base || (other.offset < store.end() && offset < other.end());
        if self.stores.len() == MAX_RUN || self.stores.iter().any(conflicts) {
            self.merge_stores();
        }
        self.stores.push(store);
    }

    /// Ends the current run.
    #[inline]
    pub(super) fn merge_stores(&mut self) {
        if self.stores.len() > 1 {
            self.merge_run();
        }
        self.stores.clear();
    }

    fn merge_run(&mut self) {
        let mut run = std::mem::take(&mut self.stores);
        let last = run[run.len() - 1].inst;
        (self.builder.point, self.builder.location) =
            (self.builder.function.after(last), self.builder.function[last].location);
        run.sort_unstable_by_key(|store| store.offset);
        let mut start = 0;
        while start + 1 < run.len() {
            start += [8, 4, 2].into_iter().find_map(|bytes| self.merge_group(&run[start..], bytes)).unwrap_or(1);
        }
        self.stores = run;
    }

    /// Merges the first stores if they fill just `bytes` bytes, and tells how many they were.
    fn merge_group(&mut self, stores: &[Store], bytes: u32) -> Option<usize> {
        let (first, ty) = (stores[0], Type::integer(8 * bytes));
        let count = 1 + stores.iter().take(8).position(|store| store.end() == first.offset + i64::from(bytes))?;
        let group = &stores[..count];
        let is_scalar =
            |store: &Store| self.builder.ty(store.value).is_integer() || self.builder.ty(store.value) == Type::F32;
        let is_gapless = group.windows(2).all(|pair| pair[0].end() == pair[1].offset);
        if count == 1 || !is_gapless || !group.iter().all(is_scalar) || !self.may_access(ty, first.access.align) {
            return None;
        }
        let value = self.joined_constant(group, ty).or_else(|| self.whole_number(group, ty))?;
        let address = self.builder.function.vreg(first.inst, 1);
        self.builder.store(value, address, MemoryAccess { bytes, flags: AccessFlags::empty(), ..first.access });
        group.iter().for_each(|store| self.builder.function.remove(store.inst));
        self.combined += count;
        Some(count)
    }

    /// Two stores of words are no worse than making a long number and storing that.
    fn joined_constant(&mut self, group: &[Store], ty: Type) -> Option<VReg> {
        let mut number = 0;
        for store in group {
            let part = zero_extend(self.builder.function.constant(store.value)?, 8 * store.access.bytes);
            number |= part << (8 * (store.offset - group[0].offset));
        }
        let number = sign_extend(number as i64, ty.bits());
        (group.len() > 2 || i32::try_from(number).is_ok()).then(|| self.builder.constant(ty, number))
    }

    /// The number whose bytes the stores write, in either order.
    fn whole_number(&mut self, group: &[Store], ty: Type) -> Option<VReg> {
        let source = |store: &Store| {
            let [wide] = self.inputs(store.value, op::TRUNC).filter(|_| store.access.bytes == 1)?;
            let shifted = self.with_constant(wide, op::LSHR).or_else(|| self.with_constant(wide, op::ASHR));
            Some(shifted.unwrap_or((wide, 0)))
        };
        let (whole, last) =
            (source(&group[0]).filter(|it| self.builder.ty(it.0).bits() >= ty.bits())?.0, group.len() as i64 - 1);
        let has_order = |position: &dyn Fn(i64) -> i64| {
            (0..).zip(group).all(|(index, store)| source(store) == Some((whole, 8 * position(index))))
        };
        let is_swapped = has_order(&|index| last - index);
        if !is_swapped && !has_order(&|index| index) {
            return None;
        }
        let value = self.builder.convert(op::TRUNC, ty, whole);
        Some(if is_swapped { self.swap_bytes(value) } else { value })
    }
}
