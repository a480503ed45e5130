//! The body of a function.
//!
//! Arguments, constants and instructions are rows of one table, so that one side table covers them all. Blocks and the
//! instructions in them are doubly linked lists. Nothing is allocated for each instruction, and no use lists are kept:
//! passes that need uses take a snapshot ([`UseCounts`], [`Users`]) and batch their edits ([`Replacements`]).

mod annotations;
mod builder;
mod calls;
mod constants;
mod contents;
mod debug;
mod edit;
mod renumber;
mod uses;

use std::iter::successors;

use annotations::Annotations;
pub use builder::{Builder, Cursor};
pub use calls::{Bundle, CallSite, TailKind};
pub use contents::{Contents, Features};
use cranelift_entity::packed_option::{PackedOption, ReservedValue};
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
pub use debug::{Assignment, DebugRecord, Location, LocationId, RecordId, RecordKind};
use debug::{DebugTables, RecordList};
pub use uses::{Replacements, UseCounts, Users};

use crate::graph::Graph;
use crate::span::Span;
use crate::{
    Attachment, Block, BlockLabel, CallSiteId, ConstantId, ConstantPool, Flags, GlobalId, IndexList, MetadataTable,
    Operation, Type,
};

/// An argument, a constant or an instruction, even one without a result. Arguments come first, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, Debug)]
struct ValueData {
    operation: Operation,
    ty: Type,
    flags: Flags,
    operands: Span,
    blocks: Span,
    block: PackedOption<Block>,
    previous: PackedOption<Value>,
    next: PackedOption<Value>,
    location: LocationId,
}

#[derive(Clone, Copy, Debug, Default)]
struct BlockData {
    first: PackedOption<Value>,
    last: PackedOption<Value>,
    previous: PackedOption<Block>,
    next: PackedOption<Block>,
    label: PackedOption<BlockLabel>,
    /// Debug records that wait for the next instruction to be appended.
    trailing_records: RecordList,
}

#[derive(Clone, Debug)]
pub struct Body {
    function: GlobalId,
    argument_count: u32,
    values: PrimaryMap<Value, ValueData>,
    blocks: PrimaryMap<Block, BlockData>,
    first_block: PackedOption<Block>,
    last_block: PackedOption<Block>,
    operand_pool: Vec<Value>,
    block_pool: Vec<Block>,
    /// Each list is its length and then its indices.
    index_pool: Vec<u32>,
    call_sites: PrimaryMap<CallSiteId, CallSite>,
    constant_values: SecondaryMap<ConstantId, PackedOption<Value>>,
    contents: Contents,
    annotations: Annotations,
    debug: DebugTables,
    /// The body's own constants. [`Body::constant_value`] makes an operand of one.
    pub constants: ConstantPool,
    /// Metadata that only this body refers to.
    pub local_metadata: MetadataTable,
    /// What is attached to the function itself, such as its `!dbg` subprogram.
    pub function_attachments: Vec<Attachment>,
}

impl Default for Body {
    fn default() -> Body {
        Body {
            function: GlobalId::reserved_value(),
            argument_count: 0,
            values: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            first_block: None.into(),
            last_block: None.into(),
            operand_pool: Vec::new(),
            block_pool: Vec::new(),
            index_pool: Vec::new(),
            call_sites: PrimaryMap::new(),
            constant_values: SecondaryMap::new(),
            contents: Contents::NONE,
            annotations: Annotations::default(),
            debug: DebugTables::default(),
            constants: ConstantPool::default(),
            local_metadata: MetadataTable::local(),
            function_attachments: Vec::new(),
        }
    }
}

impl Body {
    /// Empties the body and keeps its buffers.
    pub fn clear(&mut self) {
        self.argument_count = 0;
        self.values.clear();
        self.blocks.clear();
        (self.first_block, self.last_block) = Default::default();
        self.operand_pool.clear();
        self.block_pool.clear();
        self.index_pool.clear();
        self.call_sites.clear();
        self.constant_values.clear();
        self.contents = Contents::NONE;
        self.annotations.clear();
        self.debug.clear();
        self.constants.clear();
        self.local_metadata.clear();
        self.function_attachments.clear();
    }

    /// Starts the body of `function`, with its arguments and no blocks.
    pub fn reset(&mut self, function: GlobalId, parameters: &[Type]) {
        self.clear();
        self.function = function;
        self.argument_count = parameters.len() as u32;
        for (index, &ty) in parameters.iter().enumerate() {
            self.create(Operation::Argument(index as u32), ty, &[], &[]);
        }
    }

    pub fn function(&self) -> GlobalId {
        self.function
    }

    /// What has ever been added to the body. Removing an instruction takes nothing out.
    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    /// The size of a side table indexed by [`Value`].
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// The size of a side table indexed by [`Block`]. Removed blocks count.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// Every value in the order of creation, removed instructions included.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<> {
        self.values.keys()
    }

    pub fn arguments(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<> {
        (0..self.argument_count).map(Value)
    }

    pub fn argument(&self, index: usize) -> Value {
        debug_assert!(index < self.argument_count as usize);
        Value::new(index)
    }

    #[inline]
    pub fn operation(&self, value: Value) -> Operation {
        self.values[value].operation
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    #[inline]
    pub fn flags(&self, value: Value) -> Flags {
        self.values[value].flags
    }

    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        &self.operand_pool[self.values[value].operands.range()]
    }

    #[inline]
    pub fn operand(&self, value: Value, index: usize) -> Value {
        self.operands(value)[index]
    }

    /// The destinations of a terminator, or the incoming blocks of a phi.
    #[inline]
    pub fn block_operands(&self, value: Value) -> &[Block] {
        &self.block_pool[self.values[value].blocks.range()]
    }

    /// The indices of an `extractvalue` or `insertvalue`.
    pub fn indices(&self, list: IndexList) -> &[u32] {
        let start = list.0 as usize;
        &self.index_pool[start + 1..][..self.index_pool[start] as usize]
    }

    /// The block that an instruction is in. `None` for a removed one, an argument or a constant.
    #[inline]
    pub fn block_of(&self, value: Value) -> Option<Block> {
        self.values[value].block.expand()
    }

    /// Whether `value` is an instruction that is in no block.
    #[inline]
    pub fn is_removed(&self, value: Value) -> bool {
        self.block_of(value).is_none() && self.operation(value).is_instruction()
    }

    /// The next instruction in the block.
    #[inline]
    pub fn next(&self, instruction: Value) -> Option<Value> {
        self.values[instruction].next.expand()
    }

    #[inline]
    pub fn previous(&self, instruction: Value) -> Option<Value> {
        self.values[instruction].previous.expand()
    }

    #[inline]
    pub fn first(&self, block: Block) -> Option<Value> {
        self.blocks[block].first.expand()
    }

    #[inline]
    pub fn last(&self, block: Block) -> Option<Value> {
        self.blocks[block].last.expand()
    }

    /// The last instruction of a block that is complete.
    #[inline]
    pub fn terminator(&self, block: Block) -> Value {
        self.last(block).expect("a block ends in a terminator")
    }

    /// The first instruction of a complete block that is no phi.
    pub fn first_non_phi(&self, block: Block) -> Value {
        let mut instructions = self.instructions(block);
        instructions.find(|&value| self.operation(value) != Operation::Phi).expect("a block ends in a terminator")
    }

    #[inline]
    pub fn instructions(&self, block: Block) -> impl Iterator<Item = Value> + '_ {
        successors(self.first(block), |&instruction| self.next(instruction))
    }

    #[inline]
    pub fn instructions_backwards(&self, block: Block) -> impl Iterator<Item = Value> + '_ {
        successors(self.last(block), |&instruction| self.previous(instruction))
    }

    /// The instructions of all blocks, in order.
    #[inline]
    pub fn all_instructions(&self) -> impl Iterator<Item = Value> + '_ {
        self.blocks().flat_map(|block| self.instructions(block))
    }

    pub fn phis(&self, block: Block) -> impl Iterator<Item = Value> + '_ {
        self.instructions(block).take_while(|&value| self.operation(value) == Operation::Phi)
    }

    /// The edges of a phi.
    pub fn incoming(&self, phi: Value) -> impl DoubleEndedIterator<Item = (Value, Block)> + ExactSizeIterator + '_ {
        self.operands(phi).iter().copied().zip(self.block_operands(phi).iter().copied())
    }

    /// What a phi receives from `predecessor`. Takes time in proportion to its edges.
    pub fn incoming_from(&self, phi: Value, predecessor: Block) -> Option<Value> {
        self.incoming(phi).find(|&(_, block)| block == predecessor).map(|(value, _)| value)
    }

    /// The case constants of a `switch`, with their destinations. The default is its first block operand.
    pub fn cases(&self, switch: Value) -> impl DoubleEndedIterator<Item = (Value, Block)> + ExactSizeIterator + '_ {
        self.incoming(switch).skip(1)
    }

    pub fn entry(&self) -> Block {
        self.first_block.expect("a body has an entry block")
    }

    /// The blocks in layout order, the entry first.
    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = Block> + '_ {
        successors(self.first_block.expand(), |&block| self.next_block(block))
    }

    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].next.expand()
    }

    pub fn previous_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].previous.expand()
    }

    pub fn last_block(&self) -> Option<Block> {
        self.last_block.expand()
    }

    /// Whether `block` is in the layout.
    pub fn is_placed(&self, block: Block) -> bool {
        self.blocks[block].previous.is_some() || self.first_block.expand() == Some(block)
    }

    /// The destinations of the block's terminator, one for each edge. None if it has no terminator yet.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.last(block)
            .filter(|&last| self.operation(last) != Operation::Phi)
            .map_or(&[], |last| self.block_operands(last))
    }

    /// The label by which `blockaddress` constants name the block, if any does.
    pub fn label(&self, block: Block) -> Option<BlockLabel> {
        self.blocks[block].label.expand()
    }
}

impl Graph for Body {
    fn block_count(&self) -> usize {
        self.block_count()
    }

    fn entry(&self) -> Block {
        self.entry()
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.successors(block).iter().copied()
    }
}
