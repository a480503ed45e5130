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

impl DebugRecord {
    /// Its values, and the address of an assignment.
    pub fn operands(&self) -> impl Iterator<Item = Value> + '_ {
        self.values.iter().copied().chain(self.assignment.and_then(|assignment| assignment.address))
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.values.iter_mut().chain(self.assignment.as_mut().and_then(|assignment| assignment.address.as_mut()))
    }

    pub fn nodes_mut(&mut self) -> impl Iterator<Item = &mut NodeId> {
        let assignment = self.assignment.iter_mut().flat_map(|it| [&mut it.id, &mut it.address_expression]);
        std::iter::once(&mut self.variable).chain(&mut self.expression).chain(assignment)
    }
}

/// What only `#dbg_assign` has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub id: NodeId,
    pub address: Option<Value>,
    pub address_expression: NodeId,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecordId(u32);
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

    pub fn map_nodes(&mut self, map: impl Fn(&mut NodeId)) {
        for location in &mut self.locations {
            std::iter::once(&mut location.scope).chain(&mut location.inlined_at).for_each(&map);
        }
        self.records.values_mut().flat_map(|(record, _)| record.nodes_mut()).for_each(map);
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
        self.record_ids(instruction).map(|id| self.record(id))
    }

    #[inline]
    pub fn record_ids(&self, instruction: Value) -> impl Iterator<Item = RecordId> {
        successors(self.debug.lists[instruction].first.expand(), |&id| self.debug.records[id].1.expand())
    }

    #[inline]
    pub fn record(&self, id: RecordId) -> &DebugRecord {
        &self.debug.records[id].0
    }

    pub fn record_mut(&mut self, id: RecordId) -> &mut DebugRecord {
        &mut self.debug.records[id].0
    }

    /// How many records have ever been added. Their ids count up.
    pub fn record_count(&self) -> usize {
        self.debug.records.len()
    }

    /// Keeps those records of `instruction` that `keep` accepts. The others are left without operands.
    pub fn retain_records(&mut self, instruction: Value, mut keep: impl FnMut(RecordId, &DebugRecord) -> bool) {
        let (mut next, mut kept) = (self.debug.lists[instruction].first, RecordList::default());
        while let Some(id) = next.expand() {
            let (record, link) = &mut self.debug.records[id];
            next = std::mem::take(link);
            if keep(id, record) {
                kept = self.debug.join(kept, RecordList { first: id.into(), last: id.into() });
            } else {
                (record.values, record.assignment) = Default::default();
            }
        }
        self.debug.lists[instruction] = kept;
    }

    /// Puts the records of `from` ahead of those of `to`.
    pub fn move_records(&mut self, from: Value, to: Value) {
        if self.debug.lists[from].first.is_some() {
            let moved = std::mem::take(&mut self.debug.lists[from]);
            self.debug.lists[to] = self.debug.join(moved, self.debug.lists[to]);
        }
    }

    /// Adds a record ahead of those that `instruction` has, and so right behind the instruction before it.
    pub fn prepend_record(&mut self, instruction: Value, record: DebugRecord) {
        let added = self.debug.single(record);
        self.debug.lists[instruction] = self.debug.join(added, self.debug.lists[instruction]);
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
