//! A function block: its values and blocks by number, and the blocks nested in it.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::codes::{self, block, function as code};
use super::constants::ConstantReader;
use super::metadata::{self, Item, Items};
use super::module::{Bodies, Tables};
use super::record::{Fields, unknown};
use super::stream::{Cursor, Entry, Span, malformed};
use crate::{
    AttachmentKind, Block, Body, Bundle, ConstantId, Flags, Location, LocationId, Module, Operation, Result, Type,
    Value,
};

/// No record is shorter than this, which bounds the values and blocks that a function can have.
const LEAST_RECORD_BITS: usize = 2;

/// What a function-level value id stands for.
#[derive(Clone, Copy)]
enum Slot {
    Unseen,
    /// Made a value only when an instruction uses it.
    Constant(ConstantId),
    Value(Value),
}

pub struct BodyReader<'a> {
    pub module: &'a Module,
    pub tables: &'a Tables,
    pub body: &'a mut Body,
    /// The operands and blocks of the instruction that is being read.
    pub operands: Vec<Value>,
    pub blocks: Vec<Block>,
    /// The bundles that wait for the next call, and their operands.
    pub bundles: Vec<Bundle>,
    pub bundle_operands: Vec<Value>,
    pub local_metadata: Vec<Item>,
    /// Every instruction so far. `None` for a call that became a debug record.
    pub instructions: Vec<Option<Value>>,
    pub last_location: LocationId,
    /// The block that instructions go to.
    pub block: Block,
    /// The values of the function, which are numbered after the `outer_count` of the module.
    slots: Vec<Slot>,
    outer_count: u32,
    imported: FxHashMap<u32, Value>,
    next_id: u32,
    most_slots: usize,
}

pub(super) fn read(bodies: &Bodies, module: &Module, span: Span, body: &mut Body) -> Result<()> {
    let mut reader = BodyReader::new(module, &bodies.tables, body, span);
    let (mut cursor, mut record) = (bodies.input.open(span), Vec::with_capacity(64));
    let mut has_address_users = false;
    loop {
        match cursor.next(&mut record)? {
            Entry::Record(code::BLOCK_ADDRESS_USERS) => has_address_users = true,
            Entry::Record(code) => reader.record(code, Fields(&record))?,
            Entry::Block(span) => reader.nested_block(span.id, bodies.input.open(span), &mut record)?,
            Entry::End => break,
        }
    }
    reader.check_complete()?;
    bodies.label_blocks(body, has_address_users)
}

impl<'a> BodyReader<'a> {
    fn new(module: &'a Module, tables: &'a Tables, body: &'a mut Body, span: Span) -> BodyReader<'a> {
        let expected = span.byte_count() / 4;
        let mut slots = Vec::with_capacity(body.arguments().len() + expected);
        slots.extend(body.arguments().map(Slot::Value));
        let outer_count = tables.values.len() as u32;
        BodyReader {
            module,
            tables,
            body,
            operands: Vec::with_capacity(16),
            blocks: Vec::with_capacity(16),
            bundles: Vec::new(),
            bundle_operands: Vec::new(),
            local_metadata: Vec::new(),
            instructions: Vec::with_capacity(expected),
            last_location: LocationId::NONE,
            block: Block::new(0),
            outer_count,
            imported: FxHashMap::with_capacity_and_hasher((expected / 16).min(256), Default::default()),
            next_id: outer_count + slots.len() as u32,
            most_slots: slots.len() + span.byte_count() * 8 / LEAST_RECORD_BITS,
            slots,
        }
    }

    #[inline]
    fn record(&mut self, code: u32, mut fields: Fields) -> Result<()> {
        self.operands.clear();
        self.blocks.clear();
        match code {
            code::DECLARE_BLOCKS => self.declare_blocks(fields.small()?),
            code::LOCATION => self.location(fields),
            code::SAME_LOCATION => self.apply_location(),
            code::BUNDLE => self.bundle(fields),
            code::DEBUG_VALUE
            | code::DEBUG_SIMPLE_VALUE
            | code::DEBUG_DECLARE
            | code::DEBUG_DECLARE_VALUE
            | code::DEBUG_ASSIGN
            | code::DEBUG_LABEL => self.debug_record(code, fields),
            _ if self.block.index() >= self.body.block_count() => Err(malformed("an instruction is in no block")),
            _ => self.instruction(code, &mut fields),
        }
    }

    fn declare_blocks(&mut self, count: usize) -> Result<()> {
        if self.body.block_count() > 0 || count > self.most_slots {
            return Err(malformed("a function declares blocks that it does not have"));
        }
        (0..count).for_each(|_| _ = self.body.add_block());
        Ok(())
    }

    fn check_complete(&self) -> Result<()> {
        if self.body.block_count() == 0 || self.block.index() != self.body.block_count() {
            return Err(malformed("a block has no terminator"));
        }
        if self.slots.len() > self.next_slot() {
            return Err(malformed("a value is used and never defined"));
        }
        Ok(())
    }

    #[inline]
    fn next_slot(&self) -> usize {
        (self.next_id - self.outer_count) as usize
    }

    /// Appends an instruction with the operands and blocks that have been collected.
    #[inline(always)]
    pub fn add(&mut self, (operation, flags): (Operation, Flags), ty: Type) -> Result<()> {
        let has_id = ty != Type::VOID;
        let instruction = match self.slots.get(self.next_slot()) {
            Some(&Slot::Value(placeholder)) if has_id => self.fill(placeholder, operation, ty)?,
            _ => self.body.create(operation, ty, &self.operands, &self.blocks),
        };
        if has_id {
            let index = self.next_slot();
            match self.slots.get_mut(index) {
                Some(slot) => *slot = Slot::Value(instruction),
                None => self.slots.push(Slot::Value(instruction)),
            }
            self.next_id += 1;
        }
        self.body.set_flags(instruction, flags);
        self.body.append(self.block, instruction);
        self.instructions.push(Some(instruction));
        if operation.is_terminator() {
            self.block = Block::new(self.block.index() + 1);
        }
        Ok(())
    }

    fn fill(&mut self, placeholder: Value, operation: Operation, ty: Type) -> Result<Value> {
        if self.body.ty(placeholder) != ty {
            return Err(malformed("a value is used with another type than it has"));
        }
        self.body.redefine(placeholder, operation, ty, &self.operands, &self.blocks);
        Ok(placeholder)
    }

    /// The id that a field names by its distance back from the next id. A later id wraps around.
    #[inline]
    pub fn relative_id(&self, distance: u64) -> u32 {
        self.next_id.wrapping_sub(distance as u32)
    }

    /// Value `id`. If it is not defined yet, it is taken to have type `ty`; the verifier checks the type otherwise.
    #[inline]
    pub fn value(&mut self, id: u32, ty: Type) -> Result<Value> {
        match self.slots.get(id.wrapping_sub(self.outer_count) as usize) {
            Some(&Slot::Value(value)) => Ok(value),
            _ => self.value_on_first_use(id, ty),
        }
    }

    fn value_on_first_use(&mut self, id: u32, ty: Type) -> Result<Value> {
        let Some(index) = id.checked_sub(self.outer_count) else { return self.module_value(id) };
        let index = index as usize;
        if index >= self.most_slots {
            return Err(unknown("value", id));
        }
        if index >= self.slots.len() {
            self.slots.resize(index + 1, Slot::Unseen);
        }
        let value = match self.slots[index] {
            Slot::Constant(constant) => self.body.constant_value(constant),
            _ => self.body.create(Operation::Placeholder, ty, &[], &[]),
        };
        self.slots[index] = Slot::Value(value);
        Ok(value)
    }

    fn module_value(&mut self, id: u32) -> Result<Value> {
        if let Some(&value) = self.imported.get(&id) {
            return Ok(value);
        }
        let constant = self.tables.values.import(self.module, id.into(), &mut self.body.constants)?;
        let value = self.body.constant_value(constant.id);
        self.imported.insert(id, value);
        Ok(value)
    }

    /// Collects an operand whose type follows from the instruction.
    #[inline(always)]
    pub fn operand_of_type(&mut self, fields: &mut Fields, ty: Type) -> Result<()> {
        let value = self.value(self.relative_id(fields.next()?), ty)?;
        self.operands.push(value);
        Ok(())
    }

    /// Collects an operand that states its type if it is not defined yet, and returns that type.
    #[inline(always)]
    pub fn operand(&mut self, fields: &mut Fields) -> Result<Type> {
        let id = self.relative_id(fields.next()?);
        let stated = if id >= self.next_id { self.ty(fields)? } else { Type::VOID };
        let value = self.value(id, stated)?;
        self.operands.push(value);
        Ok(self.body.ty(value))
    }

    /// Collects a block operand.
    #[inline]
    pub fn block_operand(&mut self, fields: &mut Fields) -> Result<()> {
        let block = self.numbered_block(fields.next()?)?;
        self.blocks.push(block);
        Ok(())
    }

    #[inline]
    fn numbered_block(&self, number: u64) -> Result<Block> {
        if number < self.body.block_count() as u64 {
            Ok(Block::new(number as usize))
        } else {
            Err(unknown("block", number))
        }
    }

    #[inline]
    pub fn ty(&self, fields: &mut Fields) -> Result<Type> {
        self.tables.types.next(fields)
    }

    pub fn metadata(&self) -> Items<'_> {
        Items { outer: &self.tables.metadata, own: &self.local_metadata }
    }

    fn nested_block(&mut self, id: u32, cursor: Cursor, record: &mut Vec<u64>) -> Result<()> {
        match id {
            block::CONSTANTS => self.constants(cursor, record),
            block::METADATA => metadata::read_in_function(
                cursor,
                self.tables,
                self.module,
                &mut self.local_metadata,
                &mut self.body.local_metadata,
            ),
            block::NAMES => self.names(cursor, record),
            block::ATTACHMENTS => self.attachments(cursor, record),
            _ => Ok(()),
        }
    }

    fn constants(&mut self, cursor: Cursor, record: &mut Vec<u64>) -> Result<()> {
        if self.slots.len() > self.next_slot() {
            return Err(malformed("a constant is used before its block"));
        }
        let reader = ConstantReader {
            module: self.module,
            types: &self.tables.types,
            outer: &self.tables.values,
            first_id: self.next_id as usize,
            pool: &mut self.body.constants,
        };
        let constants = reader.read(cursor, record)?;
        self.slots.extend(constants.iter().map(|constant| Slot::Constant(constant.id)));
        self.next_id += constants.len() as u32;
        Ok(())
    }

    fn names(&mut self, mut cursor: Cursor, record: &mut Vec<u64>) -> Result<()> {
        let mut name = Vec::new();
        while let Some(code) = cursor.next_record(record)? {
            let mut fields = Fields(record);
            let number = fields.next()?;
            name.clear();
            name.extend(fields.0.iter().map(|&byte| byte as u8));
            match (code, self.slots.get(number.wrapping_sub(self.outer_count.into()) as usize)) {
                (codes::name::VALUE, Some(&Slot::Value(value))) => self.body.set_name(value, &name),
                (codes::name::BLOCK, _) => self.body.set_block_name(self.numbered_block(number)?, &name),
                _ => return Err(malformed("a name is for no value")),
            }
        }
        Ok(())
    }

    fn attachments(&mut self, mut cursor: Cursor, record: &mut Vec<u64>) -> Result<()> {
        while let Some(code) = cursor.next_record(record)? {
            let mut fields = Fields(record);
            if code != codes::metadata::ATTACHMENT {
                return Err(unknown("attachment record", code));
            }
            // Pairs of a kind and a node, after the number of an instruction unless they are for the function.
            let is_for_function = fields.len().is_multiple_of(2);
            let instruction = if is_for_function { None } else { fields.choice(&self.instructions, "instruction")? };
            while !fields.is_empty() {
                let attachment = self.metadata().attachment(self.tables, &mut fields)?;
                match instruction {
                    None if is_for_function => self.body.function_attachments.push(attachment),
                    None => {}
                    Some(instruction) if attachment.kind == AttachmentKind::DBG => {
                        let location = Location::of_node(self.body.metadata(self.module).node(attachment.node));
                        let location = location.map_or(LocationId::NONE, |location| self.body.add_location(location));
                        self.body.set_location(instruction, location);
                    }
                    Some(instruction) => self.body.attach(instruction, attachment.kind, attachment.node),
                }
            }
        }
        Ok(())
    }
}
