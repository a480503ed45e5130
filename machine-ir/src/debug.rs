//! Where the source's variables are.
//!
//! Nothing here is an instruction or a use, so none of it can change the code. Until registers are allocated, *events*
//! hang behind instructions and say which value a variable or a register takes there; an instruction that is removed or
//! moved leaves its events where it was. `livedebugvalues` turns them into *spans* over numbered *steps*, and gives each
//! instruction its step in place of its location. Later passes may then copy and reorder code as they like.

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use llc_ir::{GlobalId, LocationId, NodeId};
use smallvec::SmallVec;

use crate::{Block, Inst, MachineFunction, Opcode, PhysReg, Point, Slot, VReg};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(u32);
entity_impl!(VariableId, "variable");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MeaningId(u32);
entity_impl!(MeaningId, "meaning");

/// A variable of one call, inlined or not, or a range of its bits.
#[derive(Clone, Debug)]
pub struct Variable {
    /// A `DILocalVariable`.
    pub node: NodeId,
    pub inlined_at: Option<NodeId>,
    /// The number of that call in [`DebugInfo::callers`].
    pub call: u32,
    pub fragment: Option<Range<u32>>,
    /// The variable's other fragments that share bits with this one.
    pub overlapping: SmallVec<[VariableId; 2]>,
    /// Where it is throughout, if it lives in the frame.
    pub home: Option<MeaningId>,
    pub is_parameter: bool,
}

/// What a variable is computed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Lost,
    Value(VReg),
    /// The value that its [`Place`] holds.
    Placed,
    Number(i64),
    Global(GlobalId, i32),
    /// The address of a slot, plus an offset.
    Slot(Slot, i32),
}

/// How to get a variable's value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Meaning {
    pub source: Source,
    /// Generic operations with a constant, in order, that stand for instructions that are gone. That of an extension is
    /// the width that it starts from.
    pub steps: SmallVec<[(Opcode, i64); 2]>,
    /// The `DIExpression` that follows them.
    pub expression: NodeId,
    /// Whether all that gives the variable's address.
    pub is_address: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Event {
    Record(VariableId, MeaningId),
    /// The first register takes the value of the second, whether or not a copy is left to do that.
    Copy(VReg, VReg),
    Receive(VReg, PhysReg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// The [`Source`] needs none.
    Anywhere,
    Register(PhysReg),
    /// In so many bytes at its start.
    Slot(Slot, u8),
}

/// Where a variable is before each of some steps of one block.
#[derive(Clone, Debug)]
pub struct Span {
    pub variable: VariableId,
    pub meaning: MeaningId,
    pub place: Place,
    pub steps: Range<u32>,
}

/// An instruction as it stood when the spans were made.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub location: LocationId,
    pub block: Block,
}

pub type Events = SmallVec<[Event; 1]>;

#[derive(Default)]
pub struct DebugInfo {
    pub variables: PrimaryMap<VariableId, Variable>,
    pub meanings: PrimaryMap<MeaningId, Meaning>,
    /// Whether there are events to look after.
    pub is_tracking: bool,
    /// For each inlined call, the call that it stands in, which has a lower number. Zero is the function itself.
    pub callers: Vec<u32>,
    /// The call of each of the IR's locations.
    pub call_of_location: Vec<u32>,
    pub at_start: SecondaryMap<Block, Events>,
    pub behind: SecondaryMap<Inst, Events>,
    /// The virtual register that an instruction's first operand was, if a variable has to do with it.
    pub results: SecondaryMap<Inst, PackedOption<VReg>>,
    /// What has taken the place of a register or a slot.
    pub replaced_values: SecondaryMap<VReg, PackedOption<VReg>>,
    pub replaced_slots: SecondaryMap<Slot, PackedOption<Slot>>,
    /// If there are any, the location of an instruction counts these from 1.
    pub steps: Vec<Step>,
    pub spans: Vec<Span>,
    /// The part of `spans` that lies in each block of the steps.
    pub spans_of_block: SecondaryMap<Block, Range<u32>>,
    /// The base register and the offset of each slot in the finished frame.
    pub slot_addresses: SecondaryMap<Slot, Option<(PhysReg, i64)>>,
}

impl DebugInfo {
    /// The step that an instruction with this location stands for.
    pub fn step(&self, location: LocationId) -> Option<u32> {
        location.0.checked_sub(1).filter(|_| !self.steps.is_empty())
    }

    /// The entry of the IR's table that an instruction's location stands for.
    pub fn source_location(&self, location: LocationId) -> LocationId {
        self.step(location).map_or(location, |step| self.steps[step as usize].location)
    }
}

impl MachineFunction {
    /// The events that take effect at a point.
    pub fn events_at(&mut self, point: Point) -> &mut Events {
        let block = self.block_of(point);
        let previous = match point {
            Point::Before(inst) => self[inst].previous(),
            Point::End(_) => self[block].last(),
        };
        match previous {
            Some(inst) => &mut self.debug.behind[inst],
            None => &mut self.debug.at_start[block],
        }
    }

    /// For an instruction that is about to go.
    #[cold]
    pub(crate) fn leave_events(&mut self, inst: Inst) {
        if self.debug.behind.get(inst).is_some_and(|events| !events.is_empty()) {
            let events = std::mem::take(&mut self.debug.behind[inst]);
            self.events_at(Point::Before(inst)).extend(events);
        }
    }
}
