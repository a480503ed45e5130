//! Constants, names, metadata and debug records. Debug information counts as no edit, so that it cannot steer passes.

use llc_ir::{
    AttachmentKind, Block, Constant, ConstantId, ConstantPool, DebugRecord, GlobalId, IndexList, Location, LocationId,
    MetadataTable, Module, NodeId, RecordId, Type, Value,
};
use smallvec::SmallVec;

use super::Function;
use crate::Int;

macro_rules! forward_to_body {
    ($(fn $name:ident($($parameter:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {
        $(#[inline] pub fn $name(&mut self, $($parameter: $ty),*) $(-> $result)? { self.body.$name($($parameter),*) })*
    };
}

impl Function {
    forward_to_body! {
        fn constant_value(id: ConstantId) -> Value;
        fn constant(ty: Type, constant: Constant) -> Value;
        fn integer(ty: Type, value: u64) -> Value;
        fn signed(ty: Type, value: i64) -> Value;
        fn boolean(value: bool) -> Value;
        fn float(ty: Type, bits: u128) -> Value;
        fn zero(ty: Type) -> Value;
        fn poison(ty: Type) -> Value;
        fn global(module: &Module, global: GlobalId) -> Value;
        fn mask(lanes: &[Option<u32>]) -> Value;
        fn add_indices(indices: &[u32]) -> IndexList;
        fn set_name(value: Value, name: &[u8]);
        fn set_block_name(block: Block, name: &[u8]);
        fn attach(instruction: Value, kind: AttachmentKind, node: NodeId);
        fn detach(instruction: Value, kind: AttachmentKind);
        fn copy_annotations(from: Value, to: Value);
        fn add_location(location: Location) -> LocationId;
        fn set_location(instruction: Value, location: LocationId);
        fn move_records(from: Value, to: Value);
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.constant(ty, Constant::Undef)
    }

    /// A constant of type `ty`, which is a splat if that is a vector.
    #[inline]
    pub fn int(&mut self, ty: Type, value: Int) -> Value {
        value.to_value(&mut self.body, ty)
    }

    /// An integer constant of at most 128 bits, or a splat of one without undefined lanes.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<Int> {
        Int::of_value(self, value)
    }

    pub fn constants_mut(&mut self) -> &mut ConstantPool {
        &mut self.body.constants
    }

    /// Where new nodes go.
    pub fn metadata_mut(&mut self) -> &mut MetadataTable {
        &mut self.body.local_metadata
    }

    pub fn retain_attachments(&mut self, instruction: Value, mut keep: impl FnMut(AttachmentKind, NodeId) -> bool) {
        for attachment in SmallVec::<[_; 4]>::from_slice(self.attachments(instruction)) {
            if !keep(attachment.kind, attachment.node) {
                self.detach(instruction, attachment.kind);
            }
        }
    }

    /// The debug records that name `value`, each once.
    pub fn describers(&self, value: Value) -> SmallVec<[RecordId; 4]> {
        let Some(listed) = self.index.describers.get(&value) else { return SmallVec::new() };
        let mut records = listed.clone();
        records.retain(|record| self.record(*record).operands().any(|operand| operand == value));
        records.sort_unstable();
        records.dedup();
        records
    }

    pub fn edit_record(&mut self, id: RecordId, edit: impl FnOnce(&mut DebugRecord)) {
        edit(self.body.record_mut(id));
        self.index.note_record(&self.body, id);
    }

    /// Adds a record behind those that `instruction`, which is no phi, has.
    pub fn add_record_before(&mut self, instruction: Value, record: DebugRecord) {
        self.extend(|body| body.add_record_before(instruction, record));
    }

    /// Adds a record ahead of those that `instruction`, which is no phi, has.
    pub fn prepend_record(&mut self, instruction: Value, record: DebugRecord) {
        self.extend(|body| body.prepend_record(instruction, record));
    }

    pub fn retain_records(&mut self, instruction: Value, keep: impl FnMut(RecordId, &DebugRecord) -> bool) {
        self.body.retain_records(instruction, keep);
    }

    pub(super) fn forward_records(&mut self, old: Value, new: Value) {
        if self.index.describers.is_empty() {
            return;
        }
        let Some(records) = self.index.describers.remove(&old) else { return };
        for &record in &records {
            self.body.record_mut(record).operands_mut().filter(|it| **it == old).for_each(|it| *it = new);
        }
        if !self.is_constant(new) {
            self.index.describers.entry(new).or_default().extend(records);
        }
    }
}
