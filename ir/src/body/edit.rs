//! Creating, changing, moving and removing instructions and blocks.

use super::{BlockData, ValueData};
use crate::span::Span;
use crate::{Block, BlockLabel, Body, Flags, IndexList, LocationId, Operation, Type, Value};

impl Body {
    /// A new instruction that is in no block yet.
    #[inline]
    pub fn create(&mut self, operation: Operation, ty: Type, operands: &[Value], blocks: &[Block]) -> Value {
        self.contents.note(operation, ty);
        self.values.push(ValueData {
            operation,
            ty,
            flags: Flags::empty(),
            operands: Span::push(&mut self.operand_pool, operands),
            blocks: Span::push(&mut self.block_pool, blocks),
            block: None.into(),
            previous: None.into(),
            next: None.into(),
            location: LocationId::NONE,
        })
    }

    /// Turns an instruction or placeholder into another, without flags. Its uses, place and annotations stay.
    pub fn redefine(&mut self, value: Value, operation: Operation, ty: Type, operands: &[Value], blocks: &[Block]) {
        self.contents.note(operation, ty);
        let data = &mut self.values[value];
        (data.operation, data.ty, data.flags) = (operation, ty, Flags::empty());
        data.operands.assign(&mut self.operand_pool, operands);
        data.blocks.assign(&mut self.block_pool, blocks);
    }

    /// A copy of `instruction` with its flags, location and attachments, in no block yet.
    pub fn duplicate(&mut self, instruction: Value) -> Value {
        let original = self.values[instruction];
        let operation = match original.operation {
            Operation::Call(site) => Operation::Call(self.call_sites.push(self.call_sites[site].clone())),
            Operation::Invoke(site) => Operation::Invoke(self.call_sites.push(self.call_sites[site].clone())),
            Operation::CallBr(site) => Operation::CallBr(self.call_sites.push(self.call_sites[site].clone())),
            operation => operation,
        };
        let copy = self.values.push(ValueData {
            operation,
            operands: original.operands.duplicate(&mut self.operand_pool),
            blocks: original.blocks.duplicate(&mut self.block_pool),
            block: None.into(),
            previous: None.into(),
            next: None.into(),
            ..original
        });
        self.copy_annotations(instruction, copy);
        copy
    }

    pub fn add_indices(&mut self, indices: &[u32]) -> IndexList {
        let list = IndexList(self.index_pool.len() as u32);
        self.index_pool.push(indices.len() as u32);
        self.index_pool.extend_from_slice(indices);
        list
    }

    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.contents.note(self.operation(value), ty);
        self.values[value].ty = ty;
    }

    #[inline]
    pub fn set_flags(&mut self, value: Value, flags: Flags) {
        self.values[value].flags = flags;
    }

    #[inline]
    pub fn operands_mut(&mut self, value: Value) -> &mut [Value] {
        &mut self.operand_pool[self.values[value].operands.range()]
    }

    #[inline]
    pub fn block_operands_mut(&mut self, value: Value) -> &mut [Block] {
        &mut self.block_pool[self.values[value].blocks.range()]
    }

    pub fn set_operands(&mut self, value: Value, operands: &[Value]) {
        self.values[value].operands.assign(&mut self.operand_pool, operands);
    }

    pub fn set_block_operands(&mut self, value: Value, blocks: &[Block]) {
        self.values[value].blocks.assign(&mut self.block_pool, blocks);
    }

    /// Adds an edge to a phi, or a case to a `switch`. This copies the others unless it was also the last to grow.
    pub fn add_incoming(&mut self, phi: Value, value: Value, block: Block) {
        self.values[phi].operands.append(&mut self.operand_pool, value);
        self.values[phi].blocks.append(&mut self.block_pool, block);
    }

    /// Makes room for `count` calls of [`Body::add_reserved_incoming`], which lasts until the operands are set anew.
    pub fn reserve_incoming(&mut self, phi: Value, count: usize) {
        let data = &mut self.values[phi];
        data.operands.reserve(&mut self.operand_pool, count);
        data.blocks.reserve(&mut self.block_pool, count);
    }

    pub fn add_reserved_incoming(&mut self, phi: Value, value: Value, block: Block) {
        self.values[phi].operands.append_reserved(&mut self.operand_pool, value);
        self.values[phi].blocks.append_reserved(&mut self.block_pool, block);
    }

    /// Removes the last edge of a phi, or the last case of a `switch`.
    pub fn pop_incoming(&mut self, phi: Value) {
        let data = &mut self.values[phi];
        let kept = data.operands.range().len() - 1;
        data.operands.truncate(kept);
        data.blocks.truncate(kept);
    }

    /// Keeps the edges of a phi that `keep` accepts.
    pub fn retain_incoming(&mut self, phi: Value, mut keep: impl FnMut(Value, Block) -> bool) {
        let data = &mut self.values[phi];
        let (values, blocks) =
            (&mut self.operand_pool[data.operands.range()], &mut self.block_pool[data.blocks.range()]);
        let mut kept = 0;
        for index in 0..values.len() {
            if keep(values[index], blocks[index]) {
                (values[kept], blocks[kept]) = (values[index], blocks[index]);
                kept += 1;
            }
        }
        data.operands.truncate(kept);
        data.blocks.truncate(kept);
    }

    /// Replaces `old` by `new` among the blocks of a terminator or phi.
    pub fn replace_block_operand(&mut self, value: Value, old: Block, new: Block) {
        self.block_operands_mut(value).iter_mut().filter(|block| **block == old).for_each(|block| *block = new);
    }

    /// Makes the phis of `block` receive from `new` what they received from `old`.
    pub fn replace_phi_predecessor(&mut self, block: Block, old: Block, new: Block) {
        let mut next = self.first(block);
        while let Some(phi) = next.filter(|&value| self.operation(value) == Operation::Phi) {
            self.replace_block_operand(phi, old, new);
            next = self.next(phi);
        }
    }

    #[inline]
    fn link(&mut self, instruction: Value, block: Block, previous: Option<Value>, next: Option<Value>) {
        let data = &mut self.values[instruction];
        debug_assert!(data.block.is_none(), "{instruction} is in a block already");
        (data.block, data.previous, data.next) = (block.into(), previous.into(), next.into());
        match previous {
            Some(previous) => self.values[previous].next = instruction.into(),
            None => self.blocks[block].first = instruction.into(),
        }
        match next {
            Some(next) => self.values[next].previous = instruction.into(),
            None => {
                self.blocks[block].last = instruction.into();
                self.adopt_trailing_records(block, instruction);
            }
        }
    }

    fn placed_block(&self, instruction: Value) -> Block {
        self.block_of(instruction).expect("the instruction is in a block")
    }

    #[inline]
    pub fn append(&mut self, block: Block, instruction: Value) {
        self.link(instruction, block, self.last(block), None);
    }

    pub fn prepend(&mut self, block: Block, instruction: Value) {
        self.link(instruction, block, None, self.first(block));
    }

    pub fn insert_before(&mut self, anchor: Value, instruction: Value) {
        self.link(instruction, self.placed_block(anchor), self.previous(anchor), Some(anchor));
    }

    /// Takes an instruction out of its block, if it is in one. It can be inserted again; its debug records stay behind.
    pub fn remove(&mut self, instruction: Value) {
        let data = &mut self.values[instruction];
        let Some(block) = data.block.take() else { return };
        let (previous, next) = (data.previous.take(), data.next.take());
        match previous {
            Some(previous) => self.values[previous].next = next.into(),
            None => self.blocks[block].first = next.into(),
        }
        match next {
            Some(next) => self.values[next].previous = previous.into(),
            None => self.blocks[block].last = previous.into(),
        }
        self.leave_records_behind(instruction, block, next);
    }

    pub fn move_before(&mut self, anchor: Value, instruction: Value) {
        self.remove(instruction);
        self.insert_before(anchor, instruction);
    }

    /// Moves `first` and all after it to the end of another block, with their debug records. Phis are not updated.
    pub fn move_tail(&mut self, first: Value, to: Block) {
        let from = self.placed_block(first);
        let previous = self.previous(first);
        match previous {
            Some(previous) => self.values[previous].next = None.into(),
            None => self.blocks[from].first = None.into(),
        }
        self.blocks[from].last = previous.into();
        let mut next = Some(first);
        while let Some(instruction) = next {
            next = self.next(instruction);
            self.values[instruction].block = None.into();
            self.append(to, instruction);
        }
    }

    /// Moves `first` and all after it to a new block that follows, and updates the phis of the successors. The old
    /// block is left without a terminator. To split one block many times in linear time, go backwards.
    pub fn split_block(&mut self, first: Value) -> Block {
        let old = self.placed_block(first);
        let new = self.add_block_after(old);
        self.move_tail(first, new);
        let mut successors = smallvec::SmallVec::<[Block; 4]>::from_slice(self.successors(new));
        successors.sort_unstable();
        successors.dedup();
        for successor in successors {
            self.replace_phi_predecessor(successor, old, new);
        }
        new
    }

    /// A new block that is not in the layout yet.
    pub fn create_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// A new block at the end of the layout.
    pub fn add_block(&mut self) -> Block {
        let block = self.create_block();
        self.place_block(block, self.last_block());
        block
    }

    pub fn add_block_after(&mut self, anchor: Block) -> Block {
        let block = self.create_block();
        self.place_block(block, Some(anchor));
        block
    }

    /// Puts or moves `block` after another, or with `None` makes it the entry.
    pub fn place_block(&mut self, block: Block, after: Option<Block>) {
        debug_assert_ne!(Some(block), after);
        self.unplace_block(block);
        let link = match after {
            Some(after) => &mut self.blocks[after].next,
            None => &mut self.first_block,
        };
        let next = std::mem::replace(link, block.into());
        match next.expand() {
            Some(next) => self.blocks[next].previous = block.into(),
            None => self.last_block = block.into(),
        }
        (self.blocks[block].previous, self.blocks[block].next) = (after.into(), next);
    }

    fn unplace_block(&mut self, block: Block) {
        if !self.is_placed(block) {
            return;
        }
        let (previous, next) = (self.blocks[block].previous.take(), self.blocks[block].next.take());
        match previous {
            Some(previous) => self.blocks[previous].next = next.into(),
            None => self.first_block = next.into(),
        }
        match next {
            Some(next) => self.blocks[next].previous = previous.into(),
            None => self.last_block = previous.into(),
        }
    }

    /// Removes a block and its instructions. The caller sees to the phis of its successors, and to its label.
    pub fn remove_block(&mut self, block: Block) {
        while let Some(instruction) = self.last(block) {
            self.remove(instruction);
        }
        self.unplace_block(block);
    }

    pub fn set_label(&mut self, block: Block, label: Option<BlockLabel>) {
        self.blocks[block].label = label.into();
    }
}
