//! Names, metadata attachments and text positions. Each table stays empty until something is put in it.

use cranelift_entity::SecondaryMap;

use crate::span::Span;
use crate::{Attachment, AttachmentKind, Block, Body, MetadataView, Module, NodeId, Position, Value};

#[derive(Clone, Debug, Default)]
pub(super) struct Annotations {
    value_names: SecondaryMap<Value, Span>,
    block_names: SecondaryMap<Block, Span>,
    name_pool: Vec<u8>,
    attachments: SecondaryMap<Value, Span>,
    attachment_pool: Vec<Attachment>,
    positions: SecondaryMap<Value, Option<Position>>,
}

impl Annotations {
    pub fn attachments_mut(&mut self) -> &mut [Attachment] {
        &mut self.attachment_pool
    }

    pub fn clear(&mut self) {
        self.value_names.clear();
        self.block_names.clear();
        self.name_pool.clear();
        self.attachments.clear();
        self.attachment_pool.clear();
        self.positions.clear();
    }
}

impl Body {
    /// Empty if the value is unnamed.
    pub fn name(&self, value: Value) -> &[u8] {
        &self.annotations.name_pool[self.annotations.value_names[value].range()]
    }

    /// Names need not be unique: the printer makes them so.
    pub fn set_name(&mut self, value: Value, name: &[u8]) {
        self.annotations.value_names[value] = Span::push(&mut self.annotations.name_pool, name);
    }

    /// Empty if the block is unnamed.
    pub fn block_name(&self, block: Block) -> &[u8] {
        &self.annotations.name_pool[self.annotations.block_names[block].range()]
    }

    pub fn set_block_name(&mut self, block: Block, name: &[u8]) {
        self.annotations.block_names[block] = Span::push(&mut self.annotations.name_pool, name);
    }

    /// Where the instruction is in a text input.
    pub fn position(&self, value: Value) -> Option<Position> {
        self.annotations.positions[value]
    }

    pub fn set_position(&mut self, value: Value, position: Position) {
        self.annotations.positions[value] = Some(position);
    }

    /// Reads the metadata that this body refers to.
    pub fn metadata<'a>(&'a self, module: &'a Module) -> MetadataView<'a> {
        MetadataView::new(&module.metadata_table, Some(&self.local_metadata))
    }

    /// All but `!dbg`, which is the instruction's [location](Body::location).
    #[inline]
    pub fn attachments(&self, instruction: Value) -> &[Attachment] {
        &self.annotations.attachment_pool[self.annotations.attachments[instruction].range()]
    }

    #[inline]
    pub fn attachment(&self, instruction: Value, kind: AttachmentKind) -> Option<NodeId> {
        find(self.attachments(instruction), kind)
    }

    /// Whether any instruction has, or has had, an attachment of this kind.
    pub fn uses_attachment(&self, kind: AttachmentKind) -> bool {
        find(&self.annotations.attachment_pool, kind).is_some()
    }

    pub fn function_attachment(&self, kind: AttachmentKind) -> Option<NodeId> {
        find(&self.function_attachments, kind)
    }

    /// Adds an attachment, or replaces the one of its kind.
    pub fn attach(&mut self, instruction: Value, kind: AttachmentKind, node: NodeId) {
        let Annotations { attachments, attachment_pool, .. } = &mut self.annotations;
        let span = &mut attachments[instruction];
        match attachment_pool[span.range()].iter_mut().find(|attachment| attachment.kind == kind) {
            Some(attachment) => attachment.node = node,
            None => span.append(attachment_pool, Attachment { kind, node }),
        }
    }

    pub fn detach(&mut self, instruction: Value, kind: AttachmentKind) {
        let Some(place) = self.attachments(instruction).iter().position(|known| known.kind == kind) else { return };
        let span = &mut self.annotations.attachments[instruction];
        self.annotations.attachment_pool[span.range()][place..].rotate_left(1);
        span.truncate(span.range().len() - 1);
    }

    /// Gives `to` the attachments and text position of `from`.
    pub fn copy_annotations(&mut self, from: Value, to: Value) {
        if !self.attachments(from).is_empty() {
            let Annotations { attachments, attachment_pool, .. } = &mut self.annotations;
            attachments[to] = attachments[from].duplicate(attachment_pool);
        }
        if let Some(position) = self.position(from) {
            self.set_position(to, position);
        }
    }

    /// The `branch_weights` of `!prof`. The caller checks that there are as many as it expects.
    pub fn branch_weights<'a>(
        &'a self,
        module: &'a Module,
        instruction: Value,
    ) -> Option<impl ExactSizeIterator<Item = u32> + Clone + 'a> {
        let metadata = self.metadata(module);
        let (&tag, rest) = metadata.node(self.attachment(instruction, AttachmentKind::PROF)?).operands.split_first()?;
        // A second string says where the weights came from.
        let weights = if metadata.string(*rest.first()?).is_some() { &rest[1..] } else { rest };
        (metadata.string(tag)? == b"branch_weights")
            .then(|| weights.iter().map(|weight| weight.as_integer().unwrap_or(0).min(u32::MAX.into()) as u32))
    }
}

fn find(attachments: &[Attachment], kind: AttachmentKind) -> Option<NodeId> {
    attachments.iter().find(|attachment| attachment.kind == kind).map(|attachment| attachment.node)
}
