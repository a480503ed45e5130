//! What is known of a memory access, and the one test of whether two may touch the same bytes.

use cranelift_entity::entity_impl;
use llc_ir::{GlobalId, Ordering};

use crate::{Align, Inst, MachineFunction, Properties, Slot, SlotKind};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AccessId(u32);
entity_impl!(AccessId, "access");

/// What an address points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryObject {
    Unknown,
    Slot(Slot),
    /// A variable, and so no alias of another.
    Global(GlobalId),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct AccessFlags: u8 {
        const VOLATILE = 1 << 0;
        /// Nothing changes these bytes while the function runs.
        const INVARIANT = 1 << 1;
        /// Cannot fault anywhere in the function.
        const DEREFERENCEABLE = 1 << 2;
        const NON_TEMPORAL = 1 << 3;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryAccess {
    pub object: MemoryObject,
    /// From the start of the object, if it is known.
    pub offset: Option<i32>,
    pub bytes: u32,
    pub align: Align,
    pub flags: AccessFlags,
    pub ordering: Ordering,
    pub address_space: u16,
}

impl MemoryAccess {
    pub const fn unknown(bytes: u32, align: Align) -> MemoryAccess {
        let (object, flags) = (MemoryObject::Unknown, AccessFlags::empty());
        MemoryAccess { object, offset: None, bytes, align, flags, ordering: Ordering::NotAtomic, address_space: 0 }
    }

    /// A load from the constant pool, the global offset table or the like.
    pub fn constant(bytes: u32, align: Align) -> MemoryAccess {
        let flags = AccessFlags::INVARIANT | AccessFlags::DEREFERENCEABLE;
        MemoryAccess { flags, ..MemoryAccess::unknown(bytes, align) }
    }

    /// The `bytes` bytes that lie `offset` further on.
    pub fn part(self, offset: u32, bytes: u32) -> MemoryAccess {
        let align = self.align.at_offset(offset.into());
        MemoryAccess { offset: self.offset.and_then(|start| start.checked_add_unsigned(offset)), bytes, align, ..self }
    }

    /// Whether it may be moved, merged, narrowed or dropped.
    pub fn is_plain(&self) -> bool {
        self.ordering == Ordering::NotAtomic && !self.flags.contains(AccessFlags::VOLATILE)
    }

    fn may_overlap_in_one_object(&self, other: &MemoryAccess) -> bool {
        let (Some(one), Some(two)) = (self.offset, other.offset) else { return true };
        let (one, two) = (i64::from(one), i64::from(two));
        one < two + i64::from(other.bytes) && two < one + i64::from(self.bytes)
    }
}

impl MachineFunction {
    #[inline]
    pub fn access(&self, inst: Inst) -> Option<&MemoryAccess> {
        self[inst].access.map(|id| &self.accesses[id])
    }

    pub fn set_access(&mut self, inst: Inst, access: MemoryAccess) {
        self[inst].access = self.accesses.push(access).into();
        if !access.is_plain() {
            self[inst].properties |= Properties::SIDE_EFFECTS;
        }
    }

    /// Gives `to` the memory access of `from`, whose work it takes over.
    pub fn inherit_access(&mut self, to: Inst, from: Inst) {
        let from = self[from];
        self[to].access = from.access;
        self[to].properties |= from.properties & Properties::SIDE_EFFECTS;
    }

    /// An access to part of a slot.
    pub fn slot_access(&self, slot: Slot, offset: i32, bytes: u32) -> MemoryAccess {
        let data = &self.frame.slots[slot];
        let mut flags = AccessFlags::DEREFERENCEABLE;
        flags.set(AccessFlags::INVARIANT, data.kind == SlotKind::Incoming { is_constant: true });
        let access = MemoryAccess::unknown(bytes, data.align.at_offset(offset.into()));
        MemoryAccess { object: MemoryObject::Slot(slot), offset: Some(offset), flags, ..access }
    }

    /// Whether the instruction only loads what cannot change and cannot fault, so that it may run anywhere.
    pub fn is_constant_load(&self, inst: Inst) -> bool {
        let wanted = AccessFlags::INVARIANT | AccessFlags::DEREFERENCEABLE;
        !self[inst].has(Properties::OBSERVABLE) && self.access(inst).is_some_and(|access| access.flags.contains(wanted))
    }

    /// Whether the order of two instructions may matter to memory or to the world outside.
    pub fn may_alias(&self, first: Inst, second: Inst) -> bool {
        let touches_memory = Properties::LOADS | Properties::STORES | Properties::SIDE_EFFECTS;
        let (one, other) = (&self[first], &self[second]);
        if !one.has(touches_memory) || !other.has(touches_memory) {
            return false;
        }
        let is_invariant = |inst: Inst| {
            !self[inst].has(Properties::OBSERVABLE)
                && self.access(inst).is_some_and(|access| access.flags.contains(AccessFlags::INVARIANT))
        };
        let both = one.properties | other.properties;
        if !both.intersects(Properties::STORES | Properties::SIDE_EFFECTS)
            || is_invariant(first)
            || is_invariant(second)
        {
            return false;
        }
        match (self.access(first), self.access(second)) {
            (Some(one), Some(other)) if !both.contains(Properties::SIDE_EFFECTS) => self.may_overlap(one, other),
            _ => true,
        }
    }

    fn may_overlap(&self, one: &MemoryAccess, other: &MemoryAccess) -> bool {
        match (one.object, other.object) {
            (MemoryObject::Unknown, MemoryObject::Slot(slot)) | (MemoryObject::Slot(slot), MemoryObject::Unknown) => {
                self.frame.slots[slot].kind != SlotKind::Spill
            }
            (MemoryObject::Unknown, _) | (_, MemoryObject::Unknown) => true,
            (first, second) => first == second && one.may_overlap_in_one_object(other),
        }
    }
}
