//! Source locations and debug records.
//!
//! A record takes effect just before the instruction that it hangs on, but is neither an instruction nor a use, so it
//! cannot change the code. A record that names a [removed](Body::is_removed) instruction says that the value is lost.

use std::iter::successors;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use crate::keyword::keywords;
use crate::{Block, Body, Field, Node, NodeId, NodeKind, Value};

/// An entry of a body's location table, or none. Equal locations may have different ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LocationId(pub u32);

impl LocationId {
    pub const NONE: LocationId = LocationId(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub line: u32,
    pub column: u16,
    pub is_implicit: bool,
    pub atom_rank: u8,
    pub atom_group: u64,
    pub scope: NodeId,
    /// A `DILocation` node: see [`Location::of_node`].
    pub inlined_at: Option<NodeId>,
}

impl Location {
    /// `None` unless `node` is a `DILocation` with a scope.
    pub fn of_node(node: Node) -> Option<Location> {
        Some(Location {
            line: node.number(Field::Line) as u32,
            column: u16::try_from(node.number(Field::Column)).unwrap_or(0),
            is_implicit: node.number(Field::IsImplicitCode) != 0,
            atom_rank: node.number(Field::AtomRank) as u8,
            atom_group: node.number(Field::AtomGroup),
            scope: node.node(Field::Scope).filter(|_| node.kind == NodeKind::Location)?,
            inlined_at: node.node(Field::InlinedAt),
        })
    }
}

keywords! {
    pub enum RecordKind {
        Value = "dbg_value", Declare = "dbg_declare", DeclareValue = "dbg_declare_value", Assign = "dbg_assign",
        Label = "dbg_label",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DebugRecord {
    pub kind: RecordKind,
    /// One value, any number if `is_list`, or none for a label or a value that is lost.
    pub values: SmallVec<[Value; 2]>,
    /// Whether the values are a `DIArgList`.
    pub is_list: bool,
    /// A `DILocalVariable`, or a `DILabel`.
    pub variable: NodeId,
    /// `None` for a label.
    pub expression: Option<NodeId>,
    pub assignment: Option<Assignment>,
    pub location: LocationId,
}

/// What only `#dbg_assign` has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub id: NodeId,
    pub address: Option<Value>,
    pub address_expression: NodeId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct RecordId(u32);
entity_impl!(RecordId, "record");

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RecordList {
    first: PackedOption<RecordId>,
    last: PackedOption<RecordId>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct DebugTables {
    locations: Vec<Location>,
    records: PrimaryMap<RecordId, (DebugRecord, PackedOption<RecordId>)>,
    lists: SecondaryMap<Value, RecordList>,
}

impl DebugTables {
    pub fn clear(&mut self) {
        self.locations.clear();
        self.records.clear();
        self.lists.clear();
    }

    fn single(&mut self, record: DebugRecord) -> RecordList {
        let id = self.records.push((record, None.into())).into();
        RecordList { first: id, last: id }
    }

    fn join(&mut self, front: RecordList, back: RecordList) -> RecordList {
        let Some(joint) = front.last.expand() else { return back };
        self.records[joint].1 = back.first;
        RecordList { first: front.first, last: back.last.expand().unwrap_or(joint).into() }
    }
}

impl Body {
    pub fn add_location(&mut self, location: Location) -> LocationId {
        self.debug.locations.push(location);
        LocationId(self.debug.locations.len() as u32)
    }

    /// The table that ids index, from 1.
    pub fn locations(&self) -> &[Location] {
        &self.debug.locations
    }

    pub fn resolve_location(&self, id: LocationId) -> Option<&Location> {
        self.debug.locations.get((id.0 as usize).checked_sub(1)?)
    }

    #[inline]
    pub fn location(&self, instruction: Value) -> LocationId {
        self.values[instruction].location
    }

    #[inline]
    pub fn set_location(&mut self, instruction: Value, location: LocationId) {
        self.values[instruction].location = location;
    }

    pub fn has_records(&self) -> bool {
        !self.debug.records.is_empty()
    }

    /// The records that take effect just before `instruction`, in order.
    #[inline]
    pub fn records(&self, instruction: Value) -> impl Iterator<Item = &DebugRecord> {
        let records = &self.debug.records;
        successors(self.debug.lists[instruction].first.expand(), |&id| records[id].1.expand()).map(|id| &records[id].0)
    }

    /// Every record, in the order of creation, those of removed blocks included.
    pub fn all_records_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut DebugRecord> {
        self.debug.records.values_mut().map(|(record, _)| record)
    }

    /// Adds a record after those that `instruction` has.
    pub fn add_record_before(&mut self, instruction: Value, record: DebugRecord) {
        let added = self.debug.single(record);
        self.debug.lists[instruction] = self.debug.join(self.debug.lists[instruction], added);
    }

    /// Adds a record to the instruction that is next appended to `block`.
    pub fn append_record(&mut self, block: Block, record: DebugRecord) {
        let added = self.debug.single(record);
        self.blocks[block].trailing_records = self.debug.join(self.blocks[block].trailing_records, added);
    }

    #[inline]
    pub(super) fn adopt_trailing_records(&mut self, block: Block, instruction: Value) {
        if self.blocks[block].trailing_records.first.is_some() {
            let trailing = std::mem::take(&mut self.blocks[block].trailing_records);
            self.debug.lists[instruction] = self.debug.join(trailing, self.debug.lists[instruction]);
        }
    }

    pub(super) fn leave_records_behind(&mut self, removed: Value, block: Block, next: Option<Value>) {
        if self.debug.lists[removed].first.is_none() {
            return;
        }
        let left = std::mem::take(&mut self.debug.lists[removed]);
        match next {
            Some(next) => self.debug.lists[next] = self.debug.join(left, self.debug.lists[next]),
            None => self.blocks[block].trailing_records = self.debug.join(left, self.blocks[block].trailing_records),
        }
    }
}
