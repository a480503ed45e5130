//! Walks each body once, to find what its own blocks hold and what it needs of the module's tables.

use llc_ir::{
    Attachment, AttachmentKind, AttributeListId, Body, Constant, DebugRecord, GlobalId, Location, LocationId, Metadata,
    MetadataConstant, Module, NodeId, Operation, RecordKind, SyncScope, Type, Value,
};

use crate::FirstUses;
use crate::constants::{ConstantList, Labels, StandIn};
use crate::metadata::MetadataList;

/// What a run of functions needs of the module's tables, each kind in the order of first use.
#[derive(Default)]
pub struct Uses<'a> {
    pub types: FirstUses<Type>,
    pub attribute_lists: FirstUses<AttributeListId>,
    pub attachment_kinds: FirstUses<AttachmentKind>,
    pub bundle_tags: FirstUses<&'a [u8]>,
    pub sync_scopes: FirstUses<SyncScope>,
    /// Integers, and the strings and nodes of the module. They may be repeated.
    pub metadata: Vec<Metadata>,
    /// The other constants that metadata wraps, each with the body that can tell what it is.
    pub wrapped_constants: Vec<(&'a Body, MetadataConstant)>,
    /// A function, and another that takes the address of one of its blocks.
    pub address_users: FirstUses<(GlobalId, GlobalId)>,
}

impl<'a> Uses<'a> {
    /// Adds what later functions use.
    pub fn append(&mut self, later: Uses<'a>) {
        self.types.extend(later.types);
        self.attribute_lists.extend(later.attribute_lists);
        self.attachment_kinds.extend(later.attachment_kinds);
        self.bundle_tags.extend(later.bundle_tags);
        self.sync_scopes.extend(later.sync_scopes);
        self.metadata.extend(later.metadata);
        self.wrapped_constants.extend(later.wrapped_constants);
        self.address_users.extend(later.address_users);
    }
}

/// What a debug record names as metadata, and the IR keeps in another form.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum RecordOperand<'a> {
    Location(&'a Location),
    Value(Value),
    /// It comes after its values.
    List(&'a [Value]),
    /// An empty tuple, for a value that is lost.
    Lost,
}

/// What the blocks nested in a function's block hold.
pub struct Plan<'a> {
    pub body: &'a Body,
    pub constants: ConstantList,
    pub metadata: MetadataList<'a>,
    /// They are numbered after the nodes.
    pub record_operands: FirstUses<RecordOperand<'a>>,
    pub has_attachments: bool,
    pub has_names: bool,
}

/// Whether `value` is an instruction that is no longer in the function.
#[inline]
pub fn is_lost(body: &Body, value: Value) -> bool {
    body.operation(value).is_instruction() && body.block_of(value).is_none_or(|block| !body.is_placed(block))
}

/// The value of a record that has the short form, provided that the value is defined by then.
#[inline]
pub fn simple_value(record: &DebugRecord) -> Option<Value> {
    record.values.first().copied().filter(|_| record.kind == RecordKind::Value && !record.is_list)
}

pub fn batch<'a>(module: &'a Module, labels: &Labels, bodies: &[&'a Body]) -> (Uses<'a>, Vec<Plan<'a>>) {
    let (mut uses, mut is_defined) = (Uses::default(), Vec::new());
    let survey = |&body: &&'a Body| {
        is_defined.clear();
        is_defined.resize(if body.has_records() { body.value_count() } else { 0 }, false);
        let plan = Plan {
            body,
            constants: ConstantList::new(&body.constants),
            metadata: MetadataList::new(body.metadata(module), true),
            record_operands: FirstUses::default(),
            has_attachments: false,
            has_names: false,
        };
        Surveyor { body, plan, uses: &mut uses, is_defined: &mut is_defined, last_place: None }.run(labels)
    };
    let plans = bodies.iter().map(survey).collect();
    (uses, plans)
}

struct Surveyor<'a, 'b> {
    body: &'a Body,
    plan: Plan<'a>,
    uses: &'b mut Uses<'a>,
    /// For a body with debug records: the instructions that have been passed.
    is_defined: &'b mut [bool],
    /// The nodes of the last location.
    last_place: Option<(NodeId, Option<NodeId>)>,
}

impl<'a> Surveyor<'a, '_> {
    fn run(mut self, labels: &Labels) -> Plan<'a> {
        let body = self.body;
        self.attachments(&body.function_attachments);
        self.plan.has_names = body.arguments().any(|argument| !body.name(argument).is_empty());
        for block in body.blocks() {
            self.plan.has_names |= !body.block_name(block).is_empty();
            body.instructions(block).for_each(|instruction| self.instruction(instruction));
        }
        self.plan.constants.complete(&body.constants, labels, &mut self.uses.types);
        self.plan.metadata.complete();
        if body.constants.has_block_addresses() {
            self.note_foreign_blocks(labels);
        }
        self.plan
    }

    #[inline]
    fn instruction(&mut self, instruction: Value) {
        let body = self.body;
        if body.ty(instruction) != Type::VOID {
            self.uses.types.insert(body.ty(instruction));
            self.plan.has_names = self.plan.has_names || !body.name(instruction).is_empty();
        }
        body.operands(instruction).iter().for_each(|&operand| self.operand(operand));
        match body.operation(instruction) {
            Operation::Alloca { allocated: ty, .. } | Operation::GetElementPtr { source: ty } => {
                self.uses.types.insert(ty);
            }
            Operation::Call(_) | Operation::Invoke(_) | Operation::CallBr(_) => {
                let site = body.call_site(instruction);
                self.uses.types.insert(site.function_type);
                self.uses.attribute_lists.insert(site.attributes);
                site.bundles.iter().for_each(|bundle| _ = self.uses.bundle_tags.insert(&bundle.tag));
            }
            Operation::Fence { scope, .. } => _ = self.uses.sync_scopes.insert(scope),
            operation => {
                if let Some(access) = operation.access().filter(|access| access.is_atomic()) {
                    self.uses.sync_scopes.insert(access.scope);
                }
            }
        }
        self.location(body.location(instruction));
        self.attachments(body.attachments(instruction));
        // Records are written after the instruction that they take effect before.
        if let Some(is_defined) = self.is_defined.get_mut(instruction.as_u32() as usize) {
            *is_defined = true;
            body.records(instruction).for_each(|record| self.record(record));
        }
    }

    #[inline]
    fn operand(&mut self, value: Value) {
        let Some(id) = self.body.constant_id(value) else { return };
        match self.body.constants[id] {
            Constant::Metadata(metadata) => self.metadata(metadata),
            _ => self.plan.constants.add(&self.body.constants, id, &mut self.uses.types),
        }
    }

    #[inline]
    fn location(&mut self, id: LocationId) -> Option<&'a Location> {
        let location = self.body.resolve_location(id)?;
        let place = (location.scope, location.inlined_at);
        if self.last_place.replace(place) != Some(place) {
            self.nodes([Some(location.scope), location.inlined_at]);
        }
        Some(location)
    }

    #[inline]
    fn attachments(&mut self, attachments: &[Attachment]) {
        for attachment in attachments {
            self.plan.has_attachments = true;
            self.uses.attachment_kinds.insert(attachment.kind);
            self.metadata(Metadata::Node(attachment.node));
        }
    }

    fn nodes<const COUNT: usize>(&mut self, nodes: [Option<NodeId>; COUNT]) {
        nodes.into_iter().flatten().for_each(|node| self.metadata(Metadata::Node(node)));
    }

    fn metadata(&mut self, root: Metadata) {
        self.plan.metadata.add(root, &mut |outside| match outside {
            Metadata::Constant(constant) => self.uses.wrapped_constants.push((self.body, constant)),
            _ => self.uses.metadata.push(outside),
        });
    }

    /// A record without a location says nothing that could be used, and is not written.
    fn record(&mut self, record: &'a DebugRecord) {
        let Some(location) = self.location(record.location) else { return };
        self.plan.record_operands.insert(RecordOperand::Location(location));
        self.nodes([Some(record.variable), record.expression]);
        match simple_value(record) {
            Some(value) if !self.comes_later(value) => self.described(value),
            _ if record.is_list => {
                record.values.iter().for_each(|&value| self.wrap(Some(value)));
                self.plan.record_operands.insert(RecordOperand::List(&record.values));
            }
            _ if record.kind == RecordKind::Label => {}
            _ => self.wrap(record.values.first().copied()),
        }
        if let Some(assignment) = record.assignment {
            self.nodes([Some(assignment.id), Some(assignment.address_expression)]);
            self.wrap(assignment.address);
        }
    }

    fn comes_later(&self, value: Value) -> bool {
        self.body.operation(value).is_instruction()
            && !self.is_defined[value.as_u32() as usize]
            && !is_lost(self.body, value)
    }

    fn described(&mut self, value: Value) {
        match is_lost(self.body, value) {
            true => self.plan.constants.add_stand_in(StandIn::Poison(self.body.ty(value)), &mut self.uses.types),
            false => self.operand(value),
        }
    }

    fn wrap(&mut self, value: Option<Value>) {
        value.into_iter().for_each(|value| self.described(value));
        self.plan.record_operands.insert(value.map_or(RecordOperand::Lost, RecordOperand::Value));
    }

    fn note_foreign_blocks(&mut self, labels: &Labels) {
        for &id in self.plan.constants.records() {
            if let Constant::BlockAddress { function, label } = self.body.constants[id]
                && function != self.body.function()
                && labels.place(function, label).is_some()
            {
                self.uses.address_users.insert((function, self.body.function()));
            }
        }
    }
}
