//! The module block, and the tables that it leaves behind for reading bodies.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::block_addresses::BlockAddresses;
use super::codes::{self, block};
use super::constants::ModuleValues;
use super::globals::GlobalReader;
use super::metadata::{self, Item};
use super::record::{Fields, Records, unknown};
use super::stream::{BlockInfo, Cursor, Entry, Span, malformed};
use super::types::TypeList;
use super::{Input, Producer, attributes, body};
use crate::{AttachmentKind, AttributeListId, Body, BodySource, GlobalId, Module, Result, SyncScope, upgrade};

/// What the numbers in a file stand for.
#[derive(Default)]
pub struct Tables {
    pub types: TypeList,
    pub attribute_lists: Vec<AttributeListId>,
    pub values: ModuleValues,
    pub metadata: Vec<Item>,
    pub attachment_kinds: FxHashMap<u64, AttachmentKind>,
    pub bundle_tags: Vec<Box<[u8]>>,
    pub sync_scopes: Vec<SyncScope>,
}

/// The function blocks of a file, still undecoded.
pub(super) struct Bodies {
    pub input: Input,
    pub producer: Producer,
    pub tables: Tables,
    pub spans: SecondaryMap<GlobalId, Option<Span>>,
    pub block_addresses: BlockAddresses,
    has_old_intrinsics: bool,
}

impl BodySource for Bodies {
    fn load(&self, module: &Module, function: GlobalId, body: &mut Body) -> Result<()> {
        let span = self.spans[function].ok_or_else(|| malformed("a function has no block"))?;
        body::read(self, module, span, body).map_err(|error| self.producer.explain(error))?;
        if self.has_old_intrinsics {
            upgrade::calls(module, body);
        }
        Ok(())
    }

    fn size_hint(&self, function: GlobalId) -> usize {
        const BYTES_PER_INSTRUCTION: usize = 6;
        self.spans[function].map_or(0, |span| span.byte_count() / BYTES_PER_INSTRUCTION)
    }
}

pub(super) fn read(mut input: Input, span: Span, strings: Option<Span>, producer: Producer) -> Result<Module> {
    let (records, blocks) = survey(input.open(span))?;
    if let Some(&info) = blocks.iter().find(|span| span.id == block::INFO) {
        input.info = BlockInfo::read(input.bytes(), info)?;
    }
    let mut module = Module::default();
    let reader = Reader { input: &input, blocks: &blocks };
    let tables = reader.read(&records, strings, &mut module)?;

    let functions = || blocks.iter().filter(|span| span.id == block::FUNCTION);
    if functions().count() != module.definitions().count() {
        return Err(malformed("function blocks and definitions differ in number"));
    }
    let mut spans = SecondaryMap::with_capacity(module.globals.len());
    module.definitions().zip(functions()).for_each(|(function, &span)| spans[function] = Some(span));
    let block_addresses = BlockAddresses::of_module(&module);
    let has_old_intrinsics = upgrade::declarations(&mut module);
    module.set_body_source(Box::new(Bodies { input, producer, tables, spans, block_addresses, has_old_intrinsics }));
    Ok(module)
}

/// Splits the module block into its own records and its nested blocks, so that each is read after what it needs.
fn survey(mut cursor: Cursor) -> Result<(Records, Vec<Span>)> {
    let (mut records, mut blocks, mut record) = (Records::default(), Vec::new(), Vec::new());
    loop {
        match cursor.next(&mut record)? {
            Entry::Record(code) => _ = records.push(code, &record),
            Entry::Block(span) => blocks.push(span),
            Entry::End => return Ok((records, blocks)),
        }
    }
}

struct Reader<'a> {
    input: &'a Input,
    blocks: &'a [Span],
}

impl<'a> Reader<'a> {
    fn read(&self, records: &Records, strings: Option<Span>, module: &mut Module) -> Result<Tables> {
        let mut tables = Tables { attribute_lists: vec![AttributeListId::EMPTY], ..Tables::default() };
        if let Some(cursor) = self.only(block::TYPES)? {
            tables.types = TypeList::read(cursor, &module.types)?;
        }
        if let (Some(groups), Some(lists)) = (self.only(block::ATTRIBUTE_GROUPS)?, self.only(block::ATTRIBUTE_LISTS)?) {
            let groups = attributes::read_groups(groups, &tables.types)?;
            tables.attribute_lists = attributes::read_lists(lists, &groups, &module.attributes)?;
        }
        self.read_names(&mut tables, module)?;

        let mut globals = GlobalReader::new(&tables, self.string_table(strings)?);
        records.iter().try_for_each(|(code, fields)| globals.read(code, fields, module))?;
        let values = ModuleValues::read(self.only(block::CONSTANTS)?, &tables.types, module)?;
        globals.finish(&values, module)?;
        tables.values = values;

        for &span in self.blocks.iter().filter(|span| span.id == block::METADATA) {
            metadata::read_in_module(self.input.open(span), &mut tables, module)?;
        }
        Ok(tables)
    }

    /// Opens a block that a module has at most one of.
    fn only(&self, id: u32) -> Result<Option<Cursor<'a>>> {
        let mut spans = self.blocks.iter().filter(|span| span.id == id);
        match (spans.next(), spans.next()) {
            (first, None) => Ok(first.map(|&span| self.input.open(span))),
            _ => Err(malformed("a block is repeated")),
        }
    }

    fn records(&self, id: u32) -> Result<Records> {
        self.only(id)?.map_or_else(|| Ok(Records::default()), Records::read)
    }

    fn string_table(&self, span: Option<Span>) -> Result<&'a [u8]> {
        let Some(mut cursor) = span.map(|span| self.input.open(span)) else { return Ok(&[]) };
        cursor.next_record(&mut Vec::new())?;
        Ok(cursor.blob())
    }

    fn read_names(&self, tables: &mut Tables, module: &Module) -> Result<()> {
        let name = |fields: Fields| fields.bytes::<Arc<[u8]>>();
        for (code, mut fields) in self.records(block::ATTACHMENT_KINDS)?.iter() {
            if code != codes::metadata::KIND {
                return Err(unknown("attachment kind record", code));
            }
            tables.attachment_kinds.insert(fields.next()?, module.intern_attachment_kind(&name(fields)));
        }
        tables.bundle_tags = self.records(block::BUNDLE_TAGS)?.iter().map(|(_, fields)| fields.bytes()).collect();
        for (_, fields) in self.records(block::SYNC_SCOPES)?.iter() {
            tables.sync_scopes.push(module.intern_sync_scope(&name(fields))?);
        }
        if tables.sync_scopes.is_empty() {
            tables.sync_scopes = vec![SyncScope::SINGLE_THREAD, SyncScope::SYSTEM];
        }
        Ok(())
    }
}
