//! How a file refers to what lies outside a machine function: opcodes, globals, and places in the IR.
//!
//! The ids of block labels, source locations and metadata depend on whether the module came as text or as bitcode. A file
//! therefore counts blocks and instructions of the IR, which are the same in both.

use std::collections::hash_map::Entry;

use llc_ir::{BlockLabel, Body, DebugRecord, Error, GlobalId, LocationId, Module, NodeId, Result};
use llc_machine_ir::{Opcode, Properties, Target, op, spell_name};
use rustc_hash::FxHashMap;

use crate::cursor::Cursor;

/// What all functions of a file share.
pub struct Links<'a> {
    pub(crate) module: &'a Module,
    pub(crate) unnamed_globals: Vec<GlobalId>,
    pub(crate) opcodes: FxHashMap<String, Opcode>,
}

impl<'a> Links<'a> {
    pub fn new(module: &'a Module, target: &dyn Target) -> Links<'a> {
        let unnamed = module.globals.iter().filter(|(_, global)| global.name().is_empty());
        let rows = op::TABLE.iter().zip(0..).chain(target.opcodes().iter().zip(Opcode::FIRST_TARGET..));
        let opcodes = rows.map(|(info, number)| {
            let prefix = if info.properties.contains(Properties::GENERIC) { "G_" } else { "" };
            ([prefix, info.name].concat(), Opcode(number))
        });
        Links { module, unnamed_globals: unnamed.map(|(id, _)| id).collect(), opcodes: opcodes.collect() }
    }

    /// Without its `@`.
    pub(crate) fn global_name(&self, global: GlobalId) -> String {
        let named = || spell_name(self.module.globals[global].name()).to_string();
        self.unnamed_globals.binary_search(&global).map_or_else(|_| named(), |number| number.to_string())
    }

    pub(crate) fn read_global_name(&self, cursor: &mut Cursor) -> Result<GlobalId> {
        if cursor.sees_number() {
            return Ok(self.unnamed_globals[cursor.index("global", self.unnamed_globals.len())? as usize]);
        }
        let (start, name) = (*cursor, cursor.name()?);
        self.module.find_global(&name).ok_or_else(|| start.error(format!("the module has no '@{}'", spell_name(&name))))
    }

    pub(crate) fn read_global(&self, cursor: &mut Cursor) -> Result<GlobalId> {
        cursor.expect("@").and_then(|()| self.read_global_name(cursor))
    }
}

/// Ids in the order of the IR, and the first place of each.
pub(crate) struct Places<T> {
    pub ids: Vec<T>,
    firsts: FxHashMap<T, usize>,
}

impl<T: Copy + Eq + std::hash::Hash> Places<T> {
    fn of(ids: impl Iterator<Item = T>) -> Places<T> {
        let ids: Vec<T> = ids.collect();
        Places { firsts: ids.iter().enumerate().rev().map(|(place, &id)| (id, place)).collect(), ids }
    }

    pub fn first(&self, id: T) -> Result<usize> {
        self.firsts.get(&id).copied().ok_or_else(|| Error::unsupported("writing a place that the input does not have"))
    }
}

pub(crate) struct Outline {
    /// One for each block.
    pub labels: Places<Option<BlockLabel>>,
    /// One for each instruction and debug record.
    pub locations: Places<LocationId>,
    pub location_count: usize,
    /// The metadata that the debug records name.
    pub nodes: Places<NodeId>,
}

/// The outlines of the bodies that one function has asked about. Most ask about none.
pub(crate) struct Outlines<'a> {
    module: &'a Module,
    known: FxHashMap<GlobalId, Outline>,
}

impl Outlines<'_> {
    pub fn new(module: &Module) -> Outlines<'_> {
        Outlines { module, known: FxHashMap::default() }
    }

    pub fn of(&mut self, function: GlobalId) -> Result<&Outline> {
        let entry = match self.known.entry(function) {
            Entry::Occupied(entry) => return Ok(entry.into_mut()),
            Entry::Vacant(entry) => entry,
        };
        let mut body = Body::default();
        self.module.load_body(function, &mut body)?;
        let locations = |value| body.records(value).map(|record| record.location).chain([body.location(value)]);
        let nodes = |record: &DebugRecord| {
            let inlined_at = body.resolve_location(record.location).and_then(|location| location.inlined_at);
            [Some(record.variable), inlined_at, record.expression, record.assignment.map(|it| it.address_expression)]
        };
        let records = body.all_instructions().flat_map(|value| body.records(value));
        Ok(entry.insert(Outline {
            location_count: body.locations().len(),
            nodes: Places::of(records.flat_map(nodes).flatten()),
            labels: Places::of(body.blocks().map(|block| body.label(block))),
            locations: Places::of(body.all_instructions().flat_map(locations)),
        }))
    }

    /// Reads `%ir-block.N`, which must be a block of `function` whose address is taken.
    pub fn read_label(&mut self, function: GlobalId, cursor: &mut Cursor) -> Result<BlockLabel> {
        let start = *cursor;
        let labels = &self.of(function).map_err(|error| error.at(start.position()))?.labels.ids;
        cursor.expect("%ir-block.")?;
        let label = labels[cursor.index("IR block", labels.len())? as usize];
        label.ok_or_else(|| start.error("the module does not take the address of this block"))
    }
}
