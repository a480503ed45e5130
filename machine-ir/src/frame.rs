//! The stack frame: its slots, what it must provide, and how to unwind it.

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;

use crate::{Align, Block, PhysReg};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);
entity_impl!(Slot, "%stack.");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotKind {
    /// An `alloca` or a temporary.
    Local,
    /// A local that may be overrun. It lies next to the canary, above the other locals.
    Buffer,
    /// The stack protector's canary.
    Canary,
    /// Made by the register allocator. Its address is never taken.
    Spill,
    /// An argument in the caller's frame, `offset` bytes from the first one.
    Incoming { is_constant: bool },
    /// Where the return address is on entry.
    ReturnAddress,
    /// The outgoing arguments, which start at the stack pointer.
    Outgoing,
    /// Merged into another slot, or never used. It takes no room.
    Unused,
}

#[derive(Clone, Copy, Debug)]
pub struct SlotData {
    pub kind: SlotKind,
    pub bytes: u64,
    pub align: Align,
    /// See [`SlotKind::Incoming`]. For the slots that `prologepilog` places, where it put them.
    pub offset: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct UnwindStateId(u32);
entity_impl!(UnwindStateId, "unwind");

/// All that an unwinder needs at one point of the code. Since it is whole, blocks can be laid out in any order;
/// emission writes the difference from the state before.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UnwindState {
    /// The canonical frame address, the caller's stack pointer before the call, is `base + offset`.
    pub base: PhysReg,
    pub offset: i64,
    /// The registers that are saved, each with its place from the canonical frame address.
    pub saved: SmallVec<[(PhysReg, i32); 6]>,
    pub is_return_address_signed: bool,
}

impl UnwindState {
    /// With nothing saved.
    pub fn new(base: PhysReg, offset: i64) -> UnwindState {
        UnwindState { base, offset, saved: SmallVec::new(), is_return_address_signed: false }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub slots: PrimaryMap<Slot, SlotData>,
    /// The slot that [`Frame::reserve_outgoing`] grows.
    pub outgoing: Option<Slot>,
    /// Whether the stack pointer moves in the body: by a dynamic `alloca` or by being restored.
    pub has_dynamic_size: bool,
    /// Whether the code or its attributes ask for a frame pointer. The target may have other reasons for one.
    pub needs_frame_pointer: bool,
    /// Whether there is a call other than a tail call, or inline assembly that wants the stack as a call does.
    pub has_calls: bool,
    /// Whether every callee-saved register must be saved, used or not.
    pub saves_all_registers: bool,
    /// How many bytes of arguments the function removes from the stack when it returns.
    ///
    /// A tail call first stores its stack arguments as any call does. Its epilogue then moves `argument_bytes` of them
    /// to `stack_shift` bytes above the first incoming argument (below, if negative), and the return address with
    /// them. Going through the outgoing area means that no argument can overwrite another's source.
    pub popped_bytes: u32,
    /// The size of the stack arguments, if `machine-sanmd` has measured it.
    pub recorded_argument_bytes: u32,
    /// Where shrink-wrapping wants the prologue, if not in the entry block.
    pub prologue_block: Option<Block>,
    pub unwind_states: PrimaryMap<UnwindStateId, UnwindState>,
    /// The bytes of stack that the function takes, once `prologepilog` has laid it out.
    pub size: u64,
}

impl Frame {
    pub fn add_slot(&mut self, kind: SlotKind, bytes: u64, align: Align) -> Slot {
        self.slots.push(SlotData { kind, bytes, align, offset: 0 })
    }

    /// The area of outgoing arguments, grown to hold those of one more call.
    pub fn reserve_outgoing(&mut self, bytes: u64, align: Align) -> Slot {
        let slot = self.outgoing.unwrap_or_else(|| self.add_slot(SlotKind::Outgoing, 0, Align::ONE));
        self.outgoing = Some(slot);
        let data = &mut self.slots[slot];
        data.align = data.align.max(align);
        data.bytes = data.align.round_up(data.bytes.max(bytes));
        slot
    }

    /// The size and alignment of the area of outgoing arguments. They are final after legalization.
    pub fn outgoing_area(&self) -> (u64, Align) {
        self.outgoing.map_or((0, Align::ONE), |slot| (self.slots[slot].bytes, self.slots[slot].align))
    }
}
