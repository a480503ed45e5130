//! Finds the bytes of a slot that each of its uses touches.

use llc_ir::{Intrinsic, Operation, Value};
use llc_opt_core::{Use, View, intrinsics};
use smallvec::SmallVec;

use super::aggregates;
use crate::bytes;

/// How many pointers are followed behind a phi or a select.
const MAX_MERGED: usize = 32;

/// A longer copy within a slot keeps its bytes in memory.
const MAX_INNER_COPY: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A load or a store that stays in one piece.
    Scalar,
    /// A load or a store that may be put together from several.
    Integer,
    /// One end of a `memcpy`, `memmove` or `memset`.
    Bulk,
    /// Any use that needs these bytes to stay together in memory.
    Pinned,
}

#[derive(Clone, Copy, Debug)]
pub struct Slice {
    pub start: u64,
    pub end: u64,
    pub operand: Use,
    pub kind: Kind,
}

#[derive(Default)]
pub struct Survey {
    pub slices: Vec<Slice>,
    /// The `getelementptr`s that lead to the uses, each after its own pointer.
    pub offsets: Vec<(Value, i64)>,
    pub markers: Vec<Value>,
    /// Accesses to no byte of the slot.
    pub void_accesses: Vec<Value>,
    /// These three are pinned for now, and had better be restated.
    pub aggregates: Vec<Value>,
    pub inner_copies: Vec<Value>,
    pub merges: Vec<Value>,
    size: u64,
}

impl Survey {
    /// Fails with a use that may reach any byte.
    pub fn take(&mut self, view: View, slot: Value) -> Result<(), Value> {
        self.slices.clear();
        self.offsets.clear();
        let Survey { markers, void_accesses, aggregates, inner_copies, merges, .. } = self;
        [markers, void_accesses, aggregates, inner_copies, merges].into_iter().for_each(Vec::clear);
        let is_special = matches!(view.operation(slot), Operation::Alloca { is_swifterror: true, .. });
        self.size = view.alloca_bytes(slot).filter(|&size| size < 1 << 48 && !is_special).ok_or(slot)?;
        let (mut current, mut next) = (Some((slot, 0)), 0);
        while let Some((pointer, offset)) = current {
            for operand in view.uses(pointer) {
                self.add_use(view, operand, offset).ok_or(operand.user)?;
            }
            (current, next) = (self.offsets.get(next).copied(), next + 1);
        }
        self.pin_inner_copies(view);
        Ok(())
    }

    pub fn is_untyped(&self) -> bool {
        self.slices.iter().all(|slice| slice.kind == Kind::Bulk)
    }

    fn add_use(&mut self, view: View, operand: Use, offset: i64) -> Option<()> {
        let user = operand.user;
        match view.operation(user) {
            Operation::GetElementPtr { .. } => {
                self.offsets.push((user, offset.checked_add(view.constant_offset(user)?)?))
            }
            Operation::Store(_) if operand.index == 0 => return None,
            Operation::Load(access) | Operation::Store(access) => {
                let (_, ty) = view.accessed(user)?;
                let kind = if access.is_volatile || ty.as_compound().is_some() {
                    self.aggregates
                        .extend((access.is_plain() && aggregates::is_small(view.module, ty)).then_some(user));
                    Kind::Pinned
                } else if ty.is_integer() && bytes::is_whole_bytes(view.module, ty) && access.is_plain() {
                    if bytes::is_convertible(view.module, ty) { Kind::Integer } else { Kind::Scalar }
                } else {
                    Kind::Scalar
                };
                self.add_slice(operand, offset, view.module.store_size(ty), kind)?;
            }
            Operation::Call(_) if view.is_lifetime_marker(user) => self.markers.push(user),
            Operation::Call(_) if view.called_intrinsic(user).is_some_and(intrinsics::is_bulk_access) => {
                let length = view.as_integer(view.operand(user, 3)).filter(|_| operand.index <= 2)?;
                self.add_slice(
                    operand,
                    offset,
                    length,
                    if view.is_volatile(user) { Kind::Pinned } else { Kind::Bulk },
                )?;
            }
            Operation::Phi | Operation::Select => {
                let reach = self.reach_of_merge(view, user)?;
                let rest = self.size.checked_sub(u64::try_from(offset).ok()?).filter(|&rest| rest > 0)?;
                self.add_slice(operand, offset, reach.clamp(1, rest), Kind::Pinned)?;
            }
            _ => return None,
        }
        Some(())
    }

    /// An access that is out of bounds never runs, and neither does that part of one.
    fn add_slice(&mut self, operand: Use, offset: i64, bytes: u64, kind: Kind) -> Option<()> {
        let start = u64::try_from(offset).ok()?;
        let end = start.saturating_add(bytes);
        if (start >= self.size || bytes == 0) && kind != Kind::Pinned {
            self.void_accesses.push(operand.user);
        } else if start < end && (end <= self.size || matches!(kind, Kind::Integer | Kind::Bulk)) {
            self.slices.push(Slice { start, end: end.min(self.size), operand, kind });
        } else {
            return None;
        }
        Some(())
    }

    /// How many bytes are accessed through a phi or a select, if nothing else happens to it.
    fn reach_of_merge(&mut self, view: View, merge: Value) -> Option<u64> {
        let mut pointers = SmallVec::<[(Value, u64); 8]>::from_elem((merge, 0), 1);
        let (mut next, mut reach) = (0, 0);
        while let Some(&(pointer, offset)) = pointers.get(next) {
            next += 1;
            if !matches!(view.operation(pointer), Operation::GetElementPtr { .. }) && !self.merges.contains(&pointer) {
                self.merges.push(pointer);
            }
            for Use { user, index } in view.uses(pointer) {
                let (is_pointer, bytes) = match view.operation(user) {
                    Operation::GetElementPtr { .. } => (true, view.constant_offset(user)?.try_into().ok()?),
                    Operation::Phi | Operation::Select => (true, 0),
                    Operation::Store(_) if index == 0 => return None,
                    Operation::Load(_) | Operation::Store(_) => (false, view.module.store_size(view.accessed(user)?.1)),
                    Operation::Call(_)
                        if matches!(view.called_intrinsic(user)?, Intrinsic::Memcpy | Intrinsic::Memset) =>
                    {
                        (false, view.as_integer(view.operand(user, 3))?)
                    }
                    _ => return None,
                };
                let end = offset.checked_add(bytes)?;
                reach = reach.max(end);
                if is_pointer && !pointers.contains(&(user, end)) {
                    pointers.push((user, end));
                }
            }
            (pointers.len() <= MAX_MERGED && self.merges.len() <= 8 * MAX_MERGED).then_some(())?;
        }
        Some(reach)
    }

    /// Both ends of a copy cannot be cut at once.
    fn pin_inner_copies(&mut self, view: View) {
        self.slices.sort_unstable_by_key(|slice| (slice.operand.user, slice.operand.index));
        for ends in self.slices.chunk_by_mut(|first, second| first.operand.user == second.operand.user) {
            if let [first @ Slice { kind: Kind::Bulk, .. }, second] = ends {
                let length = view.as_integer(view.operand(first.operand.user, 3));
                self.inner_copies.extend(length.filter(|&it| it <= MAX_INNER_COPY).map(|_| first.operand.user));
                (first.kind, second.kind) = (Kind::Pinned, Kind::Pinned);
            }
        }
        if !self.void_accesses.is_empty() {
            self.void_accesses.sort_unstable();
            self.void_accesses.dedup();
            self.slices.retain(|slice| self.void_accesses.binary_search(&slice.operand.user).is_err());
        }
    }
}
