//! A function block: the numbers of its values and blocks, its debug information, and the blocks nested in it.

use cranelift_entity::EntityRef;
use llc_ir::bitcode::codes::{self, block, function as code};
use llc_ir::{
    Block, Body, Constant, DebugRecord, Error, Location, Metadata, Operation, RecordKind, Result, Type, Value,
};

use crate::UNUSED;
use crate::abbreviations::{self, Format};
use crate::constants::{self, Constants, StandIn};
use crate::nodes::Scope;
use crate::stream::Stream;
use crate::survey::{Plan, RecordOperand, is_lost, simple_value};
use crate::tables::{Tables, number};

/// The ids of a function's values and blocks, in buffers that serve one function after another.
#[derive(Default)]
struct Ids {
    values: Vec<u32>,
    blocks: Vec<u32>,
    block_count: u32,
}

impl Ids {
    /// Arguments come first, then constants, then the instructions that have a result.
    fn assign(&mut self, body: &Body, first_argument: u32, constants: Constants) {
        self.values.clear();
        self.values.extend(body.values().map(|value| match body.operation(value) {
            Operation::Argument(index) => first_argument + index,
            Operation::Constant(constant) => constants.id(constant),
            _ => UNUSED,
        }));
        self.blocks.clear();
        self.blocks.resize(body.block_count(), UNUSED);
        self.block_count = 0;
        let mut next_id = constants.end_id();
        for block in body.blocks() {
            self.blocks[block.index()] = self.block_count;
            self.block_count += 1;
            for instruction in body.instructions(block).filter(|&instruction| body.ty(instruction) != Type::VOID) {
                self.values[instruction.index()] = next_id;
                next_id += 1;
            }
        }
    }
}

pub struct FunctionWriter<'a> {
    pub tables: &'a Tables<'a>,
    pub body: &'a Body,
    pub stream: &'a mut Stream,
    /// The id that the next instruction with a result gets. Operands are numbered backwards from it.
    pub next_id: u32,
    plan: &'a Plan<'a>,
    ids: &'a Ids,
    constants: Constants<'a>,
    metadata: Scope<'a>,
    last_location: Option<&'a Location>,
    /// Whether an instruction has named a value or block that is not in the function.
    has_stray_operand: bool,
}

impl<'a> FunctionWriter<'a> {
    pub fn write_all(tables: &Tables, plans: &[Plan], stream: &mut Stream) -> Result<()> {
        let (mut ids, first_argument) = (Ids::default(), tables.wrapped_constants().end_id());
        for plan in plans {
            let body = plan.body;
            let first_id = first_argument + body.arguments().len() as u32;
            let constants = Constants { list: &plan.constants, pool: &body.constants, first_id };
            ids.assign(body, first_argument, constants);
            let write = |stream: &mut Stream| {
                FunctionWriter {
                    tables,
                    body,
                    stream,
                    next_id: constants.end_id(),
                    plan,
                    ids: &ids,
                    constants,
                    metadata: Scope::of_function(tables, body.function(), &plan.metadata),
                    last_location: None,
                    has_stray_operand: false,
                }
                .write()
            };
            let written = stream.block(&abbreviations::FUNCTION, write);
            written.map_err(|error| error.in_function(tables.module.globals[body.function()].display_name()))?;
        }
        Ok(())
    }

    fn write(mut self) -> Result<()> {
        let body = self.body;
        self.stream.record(code::DECLARE_BLOCKS, [self.ids.block_count]);
        constants::write(self.tables, &[self.constants], self.stream)?;
        self.write_metadata();
        for instruction in body.all_instructions() {
            self.instruction(instruction)?;
            self.next_id += u32::from(body.ty(instruction) != Type::VOID);
            if let Some(location) = body.resolve_location(body.location(instruction)) {
                self.location(location);
            }
            body.records(instruction).for_each(|record| self.debug_record(record));
        }
        if let Some(users) = self.tables.address_users.get(&body.function()) {
            self.stream.record(code::BLOCK_ADDRESS_USERS, users.iter().map(|user| user.as_u32()));
        }
        if self.plan.has_names {
            self.write_names();
        }
        if self.plan.has_attachments {
            self.write_attachments();
        }
        if self.has_stray_operand {
            return Err(Error::new("an instruction uses a value or block that is not in the function"));
        }
        Ok(())
    }

    /// The value id of an operand. One of type `metadata` has a metadata id in its place.
    #[inline]
    pub fn id(&mut self, value: Value) -> u32 {
        match self.ids.values[value.index()] {
            UNUSED => self.metadata_id(value),
            id => id,
        }
    }

    #[cold]
    fn metadata_id(&mut self, value: Value) -> u32 {
        let Some(&Constant::Metadata(metadata)) = self.body.as_constant(value) else {
            self.has_stray_operand = true;
            return 0;
        };
        self.metadata.number(metadata).wrapping_sub(1)
    }

    #[inline]
    pub fn push_block(&mut self, block: Block) {
        let id = self.ids.blocks[block.index()];
        self.has_stray_operand |= id == UNUSED;
        self.stream.push(id);
    }

    #[inline]
    fn location(&mut self, location: &'a Location) {
        if self.last_location.replace(location) == Some(location) {
            return self.stream.end(code::SAME_LOCATION);
        }
        push_location(location, self.metadata, self.metadata.node_id(location.scope) + 1, self.stream);
        self.stream.end(code::LOCATION);
    }

    fn debug_record(&mut self, record: &'a DebugRecord) {
        let Some(location) = self.body.resolve_location(record.location) else { return };
        self.push_record_operand(RecordOperand::Location(location));
        self.stream.push(self.metadata.node_id(record.variable));
        self.stream.extend(record.expression.map(|expression| self.metadata.node_id(expression)));
        let simple = simple_value(record).map(|value| described_id(self.body, self.ids, self.constants, value));
        if let Some(id) = simple.filter(|&id| id < self.next_id) {
            return self.stream.record(code::DEBUG_SIMPLE_VALUE, [self.next_id - id]);
        }
        let wrapped = |value: Option<Value>| value.map_or(RecordOperand::Lost, RecordOperand::Value);
        match record.kind {
            RecordKind::Label => {}
            _ if record.is_list => self.push_record_operand(RecordOperand::List(&record.values)),
            _ => self.push_record_operand(wrapped(record.values.first().copied())),
        }
        if let Some(assignment) = record.assignment {
            self.stream.extend([assignment.id, assignment.address_expression].map(|node| self.metadata.node_id(node)));
            self.push_record_operand(wrapped(assignment.address));
        }
        self.stream.end(match record.kind {
            RecordKind::Value => code::DEBUG_VALUE,
            RecordKind::Declare => code::DEBUG_DECLARE,
            RecordKind::DeclareValue => code::DEBUG_DECLARE_VALUE,
            RecordKind::Assign => code::DEBUG_ASSIGN,
            RecordKind::Label => code::DEBUG_LABEL,
        });
    }

    fn push_record_operand(&mut self, operand: RecordOperand<'a>) {
        self.stream.push(self.metadata.end_id() + number(&self.plan.record_operands, operand));
    }

    fn write_metadata(&mut self) {
        use codes::metadata as code;
        let FunctionWriter { tables, body, plan, ids, constants, metadata, .. } = *self;
        if plan.metadata.strings.is_empty() && plan.metadata.node_count() == 0 && plan.record_operands.is_empty() {
            return;
        }
        let wrapped_id = |&value| metadata.end_id() + number(&plan.record_operands, RecordOperand::Value(value));
        self.stream.block(&abbreviations::METADATA, |stream| {
            metadata.write_strings(stream);
            metadata.write_nodes(stream);
            for &operand in &plan.record_operands {
                match operand {
                    RecordOperand::Location(location) => {
                        let is_distinct = false;
                        stream.push(is_distinct);
                        push_location(location, metadata, metadata.node_id(location.scope), stream);
                        stream.end(code::LOCATION);
                    }
                    RecordOperand::Value(value) => {
                        let id = described_id(body, ids, constants, value);
                        stream.record(code::VALUE, [tables.ty(body.ty(value)), id]);
                    }
                    RecordOperand::List(values) => stream.record(code::ARGUMENT_LIST, values.iter().map(wrapped_id)),
                    RecordOperand::Lost => stream.end(code::TUPLE),
                }
            }
        });
    }

    /// Readers make names unique.
    fn write_names(&mut self) {
        let (body, ids) = (self.body, self.ids);
        self.stream.block(&abbreviations::NAMES, |stream| {
            let mut write = |code, id, name: &[u8]| {
                if id != UNUSED && !name.is_empty() {
                    stream.push(id);
                    stream.record(code, name.iter().copied());
                }
            };
            body.arguments().for_each(|value| write(codes::name::VALUE, ids.values[value.index()], body.name(value)));
            for block in body.blocks() {
                write(codes::name::BLOCK, ids.blocks[block.index()], body.block_name(block));
                for value in body.instructions(block) {
                    write(codes::name::VALUE, ids.values[value.index()], body.name(value));
                }
            }
        });
    }

    fn write_attachments(&mut self) {
        static FORMAT: Format = Format::plain(block::ATTACHMENTS);
        let (body, metadata) = (self.body, self.metadata);
        self.stream.block(&FORMAT, |stream| {
            let own = (None, &body.function_attachments[..]);
            let others =
                body.all_instructions().zip(0u32..).map(|(value, place)| (Some(place), body.attachments(value)));
            for (place, attachments) in [own].into_iter().chain(others).filter(|(_, all)| !all.is_empty()) {
                stream.extend(place);
                metadata.push_attachments(attachments, stream);
                stream.end(codes::metadata::ATTACHMENT);
            }
        });
    }
}

/// The value id of what a debug record describes.
fn described_id(body: &Body, ids: &Ids, constants: Constants, value: Value) -> u32 {
    match ids.values[value.index()] {
        UNUSED if is_lost(body, value) => constants.stand_in_id(StandIn::Poison(body.ty(value))),
        id => id,
    }
}

/// A node and the location of an instruction differ only in how they number the scope.
#[inline]
fn push_location(location: &Location, metadata: Scope, scope: u32, stream: &mut Stream) {
    let inlined_at = metadata.number(location.inlined_at.map_or(Metadata::Null, Metadata::Node));
    stream.extend([location.line, location.column.into(), scope, inlined_at, location.is_implicit.into()]);
    stream.extend([location.atom_group, location.atom_rank.into()]);
}
