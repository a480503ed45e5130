//! Metadata blocks, of the module and of functions.
//!
//! Nodes refer to one another in any order. What an operand names before it is defined is taken for a node and given an
//! empty place in the table, so that a block is read in one sweep. LLVM puts nothing else that late.

use super::codes::metadata as code;
use super::debug_nodes;
use super::module::Tables;
use super::record::{Fields, Records, look_up, unknown};
use super::stream::{Bits, Cursor, malformed};
use crate::{Attachment, ConstantPool, Metadata, MetadataTable, Module, NamedMetadata, NodeId, NodeKind, Result, Type};

/// Low guesses for typical input. Room that is never touched costs nothing, and growing copies.
const BITS_PER_ITEM: usize = 128;
const BITS_PER_OPERAND: usize = 12;
/// No writer gets an item into fewer.
const LEAST_RECORD_BITS: usize = 8;

/// What a metadata id stands for.
pub enum Item {
    /// A node or a string.
    Plain(Metadata),
    /// A value by its id, which may be that of a later instruction.
    Value { ty: Type, id: u32 },
    /// A `DIArgList`: the ids of `Value` items.
    List(Box<[u64]>),
}

/// The items that are in scope: those of the module, and after them a function's own.
#[derive(Clone, Copy)]
pub struct Items<'a> {
    pub outer: &'a [Item],
    pub own: &'a [Item],
}

impl<'a> Items<'a> {
    #[inline]
    pub fn get(self, id: u64) -> Result<&'a Item> {
        match id.checked_sub(self.outer.len() as u64) {
            Some(index) => look_up(self.own, index, "metadata"),
            None => Ok(&self.outer[id as usize]),
        }
    }

    #[inline]
    pub fn node(self, id: u64) -> Result<NodeId> {
        match self.get(id)? {
            Item::Plain(Metadata::Node(node)) => Ok(*node),
            _ => Err(malformed("metadata is no node where one is needed")),
        }
    }

    /// A node numbered from one, where zero is none.
    #[inline]
    pub fn optional_node(self, number: u64) -> Result<Option<NodeId>> {
        number.checked_sub(1).map(|id| self.node(id)).transpose()
    }

    #[inline]
    pub fn attachment(self, tables: &Tables, fields: &mut Fields) -> Result<Attachment> {
        let kind = fields.next()?;
        let kind = *tables.attachment_kinds.get(&kind).ok_or_else(|| unknown("attachment kind", kind))?;
        Ok(Attachment { kind, node: self.node(fields.next()?)? })
    }
}

pub fn read_in_module(cursor: Cursor, tables: &mut Tables, module: &mut Module) -> Result<()> {
    let (mut table, mut own) = (std::mem::take(&mut module.metadata_table), Vec::new());
    let records = read_block(cursor, tables, module, &mut own, &mut table)?;
    module.metadata_table = table;
    if tables.metadata.is_empty() {
        std::mem::swap(&mut tables.metadata, &mut own);
    }
    tables.metadata.append(&mut own);

    let items = Items { outer: &tables.metadata, own: &[] };
    let mut name = Box::default();
    for (code, mut fields) in records.iter() {
        match code {
            code::NAME => name = fields.bytes(),
            code::NAMED_NODES => {
                let nodes = fields.0.iter().map(|&id| items.node(id)).collect::<Result<_>>()?;
                module.named_metadata.push(NamedMetadata { name: std::mem::take(&mut name), nodes });
            }
            code::GLOBAL_ATTACHMENT => {
                let global = tables
                    .values
                    .as_global(fields.next()?)
                    .ok_or_else(|| malformed("an attachment is for no global"))?;
                while !fields.is_empty() {
                    module.globals[global].attachments.push(items.attachment(tables, &mut fields)?);
                }
            }
            _ => {}
        }
    }
    Ok(())
}

pub fn read_in_function(
    cursor: Cursor,
    tables: &Tables,
    module: &Module,
    own: &mut Vec<Item>,
    table: &mut MetadataTable,
) -> Result<()> {
    read_block(cursor, tables, module, own, table).map(|_| ())
}

/// Adds the block's items to `own` and its nodes to `table`. Returns the records, of which some define no item.
fn read_block(
    mut cursor: Cursor,
    tables: &Tables,
    module: &Module,
    own: &mut Vec<Item>,
    table: &mut MetadataTable,
) -> Result<Records> {
    let bits = cursor.remaining();
    own.reserve(bits / BITS_PER_ITEM);
    table.make_room(bits / BITS_PER_ITEM, bits / BITS_PER_OPERAND);
    let (defined, most) = (own.len(), own.len() + bits / LEAST_RECORD_BITS);
    let operands = Vec::with_capacity(32);
    let mut reader = NodeReader { tables, module, own, defined, most, table, operands };
    let (mut records, mut record) = (Records::default(), Vec::with_capacity(32));
    while let Some(code) = cursor.next_record(&mut record)? {
        let mut fields = Fields(&record);
        match code {
            code::STRINGS => read_strings(fields, cursor.blob(), &mut reader)?,
            code::VALUE => reader.add(Item::Value { ty: tables.types.next(&mut fields)?, id: fields.small()? })?,
            code::ARGUMENT_LIST => reader.add(Item::List(fields.0.into()))?,
            code::INDEX | code::INDEX_OFFSET => {}
            code::NAME | code::NAMED_NODES | code::GLOBAL_ATTACHMENT => _ = records.push(code, &record),
            _ => reader.define(code, fields)?,
        }
    }
    if reader.defined < reader.own.len() { Err(malformed("metadata is used and never defined")) } else { Ok(records) }
}

/// The blob holds the lengths of the strings as a bitstream, and then their bytes.
fn read_strings(mut fields: Fields, blob: &[u8], reader: &mut NodeReader) -> Result<()> {
    const LENGTH_BITS: u32 = 6;
    let overrun = || malformed("metadata strings run past their blob");
    let count: usize = fields.small()?;
    let (lengths, mut bytes) = blob.split_at_checked(fields.small()?).ok_or_else(overrun)?;
    if count > lengths.len() * 8 / LENGTH_BITS as usize {
        return Err(overrun());
    }
    let mut lengths = Bits::new(lengths);
    reader.own.reserve(count);
    reader.table.make_room_for_strings(count, bytes.len());
    for _ in 0..count {
        let string = bytes.split_off(..lengths.variable(LENGTH_BITS) as usize).ok_or_else(overrun)?;
        let string = reader.table.add_string(string);
        reader.add(Item::Plain(string))?;
    }
    Ok(())
}

/// Module-level value `id` as an operand of a node in `table`.
pub fn wrap_constant(tables: &Tables, module: &Module, id: u32, table: &mut MetadataTable) -> Result<Metadata> {
    if tables.values.as_global(id.into()).is_none() {
        return Ok(table.add_constant(&module.constants, tables.values.as_constant(id.into())?.id));
    }
    let mut pool = ConstantPool::default();
    let global = tables.values.import(module, id.into(), &mut pool)?;
    Ok(table.add_constant(&pool, global.id))
}

/// Fills in nodes.
pub struct NodeReader<'a> {
    tables: &'a Tables,
    module: &'a Module,
    own: &'a mut Vec<Item>,
    /// How many of them have had their record. The others are nodes that have only been named.
    defined: usize,
    /// How many the block has room for.
    most: usize,
    pub table: &'a mut MetadataTable,
    /// The operands of the node that is being read.
    pub operands: Vec<Metadata>,
}

impl NodeReader<'_> {
    /// Adds an item that is no node.
    #[inline]
    fn add(&mut self, item: Item) -> Result<()> {
        if self.defined < self.own.len() {
            return Err(crate::Error::unsupported("a string or value in metadata between a node's use and its record"));
        }
        self.own.push(item);
        self.defined += 1;
        Ok(())
    }

    /// Takes the items up to `place` for nodes.
    #[inline]
    fn suppose(&mut self, place: usize) {
        while self.own.len() <= place {
            self.own.push(Item::Plain(Metadata::Node(self.table.reserve_node())));
        }
    }

    fn define(&mut self, code: u32, fields: Fields) -> Result<()> {
        self.suppose(self.defined);
        let Item::Plain(Metadata::Node(node)) = self.own[self.defined] else { unreachable!("it is taken for a node") };
        self.defined += 1;
        self.operands.clear();
        let (kind, is_distinct) = if let code::TUPLE | code::DISTINCT_TUPLE = code {
            for &number in fields.0 {
                let operand = self.operand(number)?;
                self.operands.push(operand);
            }
            (NodeKind::Tuple, code == code::DISTINCT_TUPLE)
        } else {
            debug_nodes::read(self, code, fields)?
        };
        self.table.define_node(node, kind, is_distinct, &self.operands);
        Ok(())
    }

    /// An operand numbered from one, where zero is null.
    #[inline]
    pub fn operand(&mut self, number: u64) -> Result<Metadata> {
        let Some(id) = number.checked_sub(1) else { return Ok(Metadata::Null) };
        if let Some(place) = (id as usize).checked_sub(self.tables.metadata.len()).filter(|&place| place < self.most) {
            self.suppose(place);
        }
        match *(Items { outer: &self.tables.metadata, own: self.own }).get(id)? {
            Item::Plain(metadata) => Ok(metadata),
            Item::Value { id, .. } => wrap_constant(self.tables, self.module, id, self.table),
            Item::List(_) => Err(malformed("an argument list is the operand of a node")),
        }
    }
}
