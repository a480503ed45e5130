//! Copies code within one function, as unrolling, unswitching and threading do.

use cranelift_entity::EntityRef;
use llc_ir::{
    AttachmentKind, Block, Body, Constant, Cursor, Intrinsic, Metadata, Module, NodeId, NodeKind, RecordId, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Function, edges};

/// What stands for each value and block in one copy. The others stand for themselves.
#[derive(Clone, Default)]
pub struct Copies {
    pub values: FxHashMap<Value, Value>,
    pub blocks: FxHashMap<Block, Block>,
    /// A `noalias` scope holds for one run of the code that declares it, so a copy of that code declares another.
    scopes: FxHashMap<NodeId, NodeId>,
}

pub(crate) fn place(body: &mut Body, instruction: Value, cursor: Cursor) {
    match cursor {
        Cursor::Before(anchor) => body.insert_before(anchor, instruction),
        Cursor::End(block) => body.append(block, instruction),
    }
}

impl Copies {
    pub fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }

    /// Puts copies of `blocks` behind `after`, in order. Phis that already stand for something are left out. The phis
    /// of successors outside are not told: see [`Copies::add_exit_edges`].
    pub fn copy_blocks(&mut self, module: &Module, function: &mut Function, blocks: &[Block], mut after: Block) {
        for &block in blocks {
            after = function.add_block_after(after);
            self.blocks.insert(block, after);
        }
        function.extend(|body| {
            let (first_record, mut made) = (body.record_count(), Vec::new());
            for &block in blocks {
                let mut next = body.first(block);
                while let Some(original) = next {
                    next = body.next(original);
                    if body.operation(original) != llc_ir::Operation::Phi || !self.values.contains_key(&original) {
                        made.push(self.duplicate(module, body, original, Cursor::End(self.blocks[&block])));
                    }
                }
            }
            made.into_iter().for_each(|copy| self.adjust(module, body, copy));
            self.adjust_records(body, first_record);
        });
    }

    /// Copies one instruction with its debug records, on operands that have been copied before it.
    pub fn copy_instruction(&mut self, module: &Module, function: &mut Function, original: Value, at: Cursor) -> Value {
        function.extend(|body| {
            let first_record = body.record_count();
            let copy = self.duplicate(module, body, original, at);
            self.adjust(module, body, copy);
            self.adjust_records(body, first_record);
            copy
        })
    }

    /// Tells the phis of the blocks that were not copied of the edges that come from the copies of `blocks`.
    pub fn add_exit_edges(&self, function: &mut Function, blocks: &[Block]) {
        for &block in blocks {
            for exit in SmallVec::<[Block; 4]>::from_slice(function.successors(block)) {
                if !self.blocks.contains_key(&exit) {
                    edges::add_edge_like(function, self.block(block), exit, block, |value| self.value(value));
                }
            }
        }
    }

    /// Has `blocks` use new `noalias` scopes for those that the blocks `declaring` declare, so that their accesses say
    /// nothing of those elsewhere. The new scopes are declared before `place`, or else beside the old ones.
    pub fn separate_scopes(
        module: &Module,
        function: &mut Function,
        declaring: &[Block],
        blocks: &[Block],
        place: Option<Value>,
    ) {
        let mut declarations: Vec<Value> = declaring.iter().flat_map(|&block| function.instructions(block)).collect();
        declarations.retain(|&it| declared_scopes(module, function, it).is_some());
        if declarations.is_empty() {
            return;
        }
        let mut copies = Copies::default();
        function.extend(|body| {
            for declaration in declarations {
                let copy = body.duplicate(declaration);
                body.insert_before(place.unwrap_or(declaration), copy);
                copies.add_scopes(module, body, declaration);
                copies.adjust(module, body, copy);
            }
            for &block in blocks {
                let mut next = body.first(block);
                while let Some(instruction) = next {
                    next = body.next(instruction);
                    copies.adjust_tags(module, body, instruction);
                }
            }
        });
    }

    fn duplicate(&mut self, module: &Module, body: &mut Body, original: Value, cursor: Cursor) -> Value {
        let copy = body.duplicate(original);
        place(body, copy, cursor);
        for record in body.records(original).cloned().collect::<SmallVec<[_; 2]>>() {
            body.add_record_before(copy, record);
        }
        if !body.name(original).is_empty() {
            let name = body.name(original).to_vec();
            body.set_name(copy, &name);
        }
        self.add_scopes(module, body, original);
        self.values.insert(original, copy);
        copy
    }

    /// Makes a new scope for each that `original` declares.
    fn add_scopes(&mut self, module: &Module, body: &mut Body, original: Value) {
        if let Some(list) = declared_scopes(module, body, original) {
            let operands = body.metadata(module).node(list).operands;
            for scope in operands.iter().filter_map(|it| it.as_node()).collect::<Vec<_>>() {
                let mut operands = body.metadata(module).node(scope).operands.to_vec();
                let fresh = body.local_metadata.reserve_node();
                operands.iter_mut().take(1).for_each(|identity| *identity = Metadata::Node(fresh));
                body.local_metadata.define_node(fresh, NodeKind::Tuple, true, &operands);
                self.scopes.insert(scope, fresh);
            }
        }
    }

    fn adjust(&self, module: &Module, body: &mut Body, copy: Value) {
        body.operands_mut(copy).iter_mut().for_each(|operand| *operand = self.value(*operand));
        body.block_operands_mut(copy).iter_mut().for_each(|block| *block = self.block(*block));
        if self.scopes.is_empty() {
            return;
        }
        if let Some(list) = declared_scopes(module, body, copy).and_then(|list| self.scope_list(module, body, list)) {
            body.operands_mut(copy)[1] =
                body.constant(llc_ir::Type::METADATA, Constant::Metadata(Metadata::Node(list)));
        }
        self.adjust_tags(module, body, copy);
    }

    fn adjust_tags(&self, module: &Module, body: &mut Body, access: Value) {
        for kind in [AttachmentKind::ALIAS_SCOPE, AttachmentKind::NOALIAS] {
            if let Some(list) = body.attachment(access, kind).and_then(|list| self.scope_list(module, body, list)) {
                body.attach(access, kind, list);
            }
        }
    }

    /// `None` if it names no scope that has been copied.
    fn scope_list(&self, module: &Module, body: &mut Body, list: NodeId) -> Option<NodeId> {
        let fresh = |scope: &Metadata| self.scopes.get(&scope.as_node()?).map(|&fresh| Metadata::Node(fresh));
        let scopes = body.metadata(module).node(list).operands;
        scopes.iter().find_map(fresh)?;
        let scopes: Vec<_> = scopes.iter().map(|scope| fresh(scope).unwrap_or(*scope)).collect();
        Some(body.local_metadata.add_node(NodeKind::Tuple, false, &scopes))
    }

    fn adjust_records(&self, body: &mut Body, first: usize) {
        for record in (first..body.record_count()).map(RecordId::new) {
            body.record_mut(record).operands_mut().for_each(|operand| *operand = self.value(*operand));
        }
    }
}

fn declared_scopes(module: &Module, body: &Body, value: Value) -> Option<NodeId> {
    body.intrinsic_of(module, value).filter(|&intrinsic| intrinsic == Intrinsic::NoAliasScopeDecl)?;
    if let Constant::Metadata(list) = body.as_constant(body.operand(value, 1))? { list.as_node() } else { None }
}
