//! Copies code from one body to another: to inline it, to change a signature, or to shed what edits have left behind.
//!
//! Nodes of the module's metadata are shared, and the source's own are copied. Inlining also copies those that stand for
//! one instance of the code: places of inlining, loops, assignments and `noalias` scopes.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use llc_ir::{
    AttachmentKind, Block, Body, Constant, Cursor, Field, Location, LocationId, Metadata, Module, NodeId, NodeKind,
    Operation, RecordId, Type, Value,
};
use rustc_hash::FxHashMap;

pub struct Importer<'a> {
    module: &'a Module,
    source: &'a Body,
    values: SecondaryMap<Value, PackedOption<Value>>,
    blocks: SecondaryMap<Block, PackedOption<Block>>,
    locations: Vec<LocationId>,
    nodes: FxHashMap<NodeId, NodeId>,
    /// Nodes that have an id and no operands yet, and whether the tuples in them are copied too.
    unfilled: Vec<(NodeId, bool)>,
    purpose: Purpose,
}

#[derive(Clone, Copy)]
enum Purpose {
    Move,
    /// With the location of the call, as a node, and for instructions that have none.
    Inline(Option<(NodeId, LocationId)>),
}

impl<'a> Importer<'a> {
    /// For a body that will replace `source`.
    pub fn new(module: &'a Module, source: &'a Body) -> Importer<'a> {
        Importer {
            module,
            source,
            values: SecondaryMap::with_capacity(source.value_count()),
            blocks: SecondaryMap::with_capacity(source.block_count()),
            locations: vec![LocationId::NONE; source.locations().len() + 1],
            nodes: FxHashMap::default(),
            unfilled: Vec::new(),
            purpose: Purpose::Move,
        }
    }

    /// For a call in `body` that has the location `at`. Without one, the copy has no debug information.
    pub fn for_call(module: &'a Module, source: &'a Body, body: &mut Body, at: LocationId) -> Importer<'a> {
        let call = body.resolve_location(at).copied().map(|location| (location_node(body, location), at));
        Importer { purpose: Purpose::Inline(call), ..Importer::new(module, source) }
    }

    /// A copy of `source` without its removed instructions and unused constants.
    pub fn compacted(module: &Module, source: &Body) -> Body {
        let (mut body, mut importer) = (Body::default(), Importer::new(module, source));
        body.reset(source.function(), &source.arguments().map(|it| source.ty(it)).collect::<Vec<_>>());
        source.arguments().for_each(|argument| importer.bind(argument, argument));
        importer.copy_function(&mut body);
        body
    }

    pub fn bind(&mut self, original: Value, copy: Value) {
        self.values[original] = copy.into();
    }

    /// Leads the edges to a block that is not copied elsewhere.
    pub fn bind_block(&mut self, original: Block, instead: Block) {
        self.blocks[original] = instead.into();
    }

    pub fn block(&self, original: Block) -> Block {
        self.blocks[original].expect("the block has been copied")
    }

    /// What stands for `original` in `body`: poison for what is neither bound, nor copied, nor a constant.
    #[inline]
    pub fn value(&mut self, body: &mut Body, original: Value) -> Value {
        if let Some(copy) = self.values[original].expand() {
            return copy;
        }
        let copy = match self.source.constant_id(original).map(|id| (id, &self.source.constants[id])) {
            Some((_, &Constant::Metadata(metadata))) => {
                let is_scopes = self.is_inlining() && self.names_scopes(metadata);
                let metadata = self.metadata(body, metadata, is_scopes);
                self.fill_nodes(body);
                body.constant(Type::METADATA, Constant::Metadata(metadata))
            }
            Some((id, _)) => {
                let id = body.constants.import(&self.source.constants, id);
                body.constant_value(id)
            }
            None => body.poison(self.source.ty(original)),
        };
        self.bind(original, copy);
        copy
    }

    /// Copies all blocks behind those that `body` has, and what is attached to the function.
    pub fn copy_function(&mut self, body: &mut Body) {
        let source = self.source;
        for argument in source.arguments().filter(|&argument| !source.name(argument).is_empty()) {
            self.values[argument].expand().inspect(|&copy| body.set_name(copy, source.name(argument)));
        }
        body.function_attachments = source.function_attachments.clone();
        for place in 0..source.function_attachments.len() {
            body.function_attachments[place].node = self.node(body, source.function_attachments[place].node, false);
        }
        self.copy_blocks(body, &source.blocks().collect::<Vec<_>>(), body.last_block());
    }

    /// Puts copies of `blocks` behind `after`, in order. Phis forget the edges from other blocks.
    pub fn copy_blocks(&mut self, body: &mut Body, blocks: &[Block], mut after: Option<Block>) {
        let (source, first_block, first_record) = (self.source, body.block_count(), body.record_count());
        for &block in blocks {
            let copy = body.create_block();
            body.place_block(copy, after.replace(copy));
            body.set_label(copy, source.label(block));
            if !source.block_name(block).is_empty() {
                body.set_block_name(copy, source.block_name(block));
            }
            self.bind_block(block, copy);
        }
        for &block in blocks {
            let end = Cursor::End(self.block(block));
            source.instructions(block).for_each(|original| self.copy_instruction(body, original, end));
        }
        let originals = blocks.iter().flat_map(|&block| source.instructions(block));
        originals.for_each(|original| self.adjust(body, original, first_block));
        self.adjust_records(body, first_record);
    }

    /// Puts copies of the instructions of the entry block, which has no successors, before `anchor`.
    pub fn copy_entry_before(&mut self, body: &mut Body, anchor: Value) {
        let (source, first_record) = (self.source, body.record_count());
        for original in source.instructions(source.entry()) {
            self.copy_instruction(body, original, Cursor::Before(anchor));
            self.adjust(body, original, 0);
        }
        self.adjust_records(body, first_record);
    }

    fn adjust_records(&mut self, body: &mut Body, first_record: usize) {
        for id in (first_record..body.record_count()).map(RecordId::new) {
            let mut record = body.record(id).clone();
            record.operands_mut().for_each(|operand| *operand = self.value(body, *operand));
            record.nodes_mut().for_each(|node| *node = self.node(body, *node, false));
            record.location = self.location(body, record.location);
            *body.record_mut(id) = record;
        }
        self.fill_nodes(body);
    }

    fn is_inlining(&self) -> bool {
        matches!(self.purpose, Purpose::Inline(_))
    }

    fn keeps_debug_information(&self) -> bool {
        !matches!(self.purpose, Purpose::Inline(None))
    }

    /// Its operands are still those of the source.
    fn copy_instruction(&mut self, body: &mut Body, original: Value, cursor: Cursor) {
        let source = self.source;
        let mut site = || {
            let callee = source.callee(original);
            let callee = if source.is_constant(callee) { self.value(body, callee) } else { body.zero(Type::PTR) };
            body.add_call_site(self.module, callee, source.call_site(original).clone())
        };
        let operation = match source.operation(original) {
            Operation::Call(_) => Operation::Call(site()),
            Operation::Invoke(_) => Operation::Invoke(site()),
            Operation::CallBr(_) => Operation::CallBr(site()),
            Operation::ExtractValue(list) => Operation::ExtractValue(body.add_indices(source.indices(list))),
            Operation::InsertValue(list) => Operation::InsertValue(body.add_indices(source.indices(list))),
            operation => operation,
        };
        let copy =
            body.create(operation, source.ty(original), source.operands(original), source.block_operands(original));
        crate::copies::place(body, copy, cursor);
        body.set_flags(copy, source.flags(original));
        self.bind(original, copy);
        self.copy_annotations(body, original, copy);
    }

    fn copy_annotations(&mut self, body: &mut Body, original: Value, copy: Value) {
        use AttachmentKind as Kind;
        let source = self.source;
        let location = self.location(body, source.location(original));
        body.set_location(copy, location);
        if !source.name(original).is_empty() {
            body.set_name(copy, source.name(original));
        }
        for attachment in source.attachments(original) {
            let is_instance =
                matches!(attachment.kind, Kind::LOOP | Kind::ACCESS_GROUP | Kind::ALIAS_SCOPE | Kind::NOALIAS);
            let node = self.node(body, attachment.node, is_instance && self.is_inlining());
            body.attach(copy, attachment.kind, node);
        }
        if source.has_records() && self.keeps_debug_information() {
            source.records(original).for_each(|record| body.add_record_before(copy, record.clone()));
        }
    }

    fn adjust(&mut self, body: &mut Body, original: Value, first_block: usize) {
        let copy = self.values[original].expect("it has been copied");
        if body.operation(copy) == Operation::Phi {
            body.retain_incoming(copy, |_, from| {
                self.blocks[from].expand().is_some_and(|it| it.index() >= first_block)
            });
        }
        for index in 0..body.operands(copy).len() {
            body.operands_mut(copy)[index] = self.value(body, body.operand(copy, index));
        }
        body.block_operands_mut(copy).iter_mut().for_each(|block| *block = self.block(*block));
    }

    fn location(&mut self, body: &mut Body, id: LocationId) -> LocationId {
        let call = match self.purpose {
            Purpose::Inline(None) => return LocationId::NONE,
            Purpose::Inline(call) => call,
            Purpose::Move => None,
        };
        let Some(&location) = self.source.resolve_location(id) else { return call.map_or(id, |(_, at)| at) };
        if self.locations[id.0 as usize] == LocationId::NONE {
            let inlined_at = location.inlined_at.map(|node| self.node(body, node, false)).or(call.map(|call| call.0));
            let scope = self.node(body, location.scope, false);
            self.locations[id.0 as usize] = body.add_location(Location { scope, inlined_at, ..location });
        }
        self.locations[id.0 as usize]
    }

    /// Whether it is a list of nodes, as `llvm.experimental.noalias.scope.decl` takes.
    fn names_scopes(&self, metadata: Metadata) -> bool {
        self.source.metadata(self.module).operands(metadata).first().is_some_and(|first| first.as_node().is_some())
    }

    fn node(&mut self, body: &mut Body, node: NodeId, copies_tuples: bool) -> NodeId {
        let is_copied = node.is_local()
            || self.is_inlining()
                && match self.source.metadata(self.module).node(node).kind {
                    NodeKind::Tuple => copies_tuples,
                    kind => matches!(kind, NodeKind::Location | NodeKind::AssignId),
                };
        if !is_copied {
            return node;
        }
        *self.nodes.entry(node).or_insert_with(|| {
            self.unfilled.push((node, copies_tuples));
            body.local_metadata.reserve_node()
        })
    }

    fn metadata(&mut self, body: &mut Body, metadata: Metadata, copies_tuples: bool) -> Metadata {
        let view = self.source.metadata(self.module);
        match metadata {
            Metadata::Node(node) => Metadata::Node(self.node(body, node, copies_tuples)),
            _ if !metadata.is_local() => metadata,
            Metadata::Constant(id) => {
                let (pool, id) = view.constant(id);
                body.local_metadata.add_constant(pool, id)
            }
            _ => body.local_metadata.add_string(view.string(metadata).unwrap_or_default()),
        }
    }

    fn fill_nodes(&mut self, body: &mut Body) {
        let mut operands = Vec::new();
        while let Some((id, copies_tuples)) = self.unfilled.pop() {
            let node = self.source.metadata(self.module).node(id);
            operands.clear();
            operands.extend(node.operands.iter().map(|&operand| self.metadata(body, operand, copies_tuples)));
            if let (NodeKind::Location, Purpose::Inline(Some((call, _)))) = (node.kind, self.purpose)
                && node.node(Field::InlinedAt).is_none()
            {
                operands[place_of(Field::InlinedAt)] = Metadata::Node(call);
            }
            body.local_metadata.define_node(self.nodes[&id], node.kind, node.is_distinct, &operands);
        }
    }
}

fn place_of(field: Field) -> usize {
    NodeKind::Location.place_of(field).expect("a location has this field")
}

/// It is distinct, so that two calls in one place stay two.
fn location_node(body: &mut Body, location: Location) -> NodeId {
    let mut operands = vec![Metadata::Null; NodeKind::Location.schema().len()];
    operands[place_of(Field::Line)] = Metadata::Number(location.line.into());
    operands[place_of(Field::Column)] = Metadata::Number(location.column.into());
    operands[place_of(Field::Scope)] = Metadata::Node(location.scope);
    operands[place_of(Field::InlinedAt)] = location.inlined_at.map_or(Metadata::Null, Metadata::Node);
    body.local_metadata.add_node(NodeKind::Location, true, &operands)
}
