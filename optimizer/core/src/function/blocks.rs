//! Adding, splitting and erasing blocks. [`edges`](crate::edges) has the edits that also mend phis.

use std::iter::successors;

use llc_ir::{Block, Body, Operation, Value};
use smallvec::SmallVec;

use super::Function;

impl Function {
    pub fn add_block_after(&mut self, anchor: Block) -> Block {
        self.index.forget_graphs();
        self.body.add_block_after(anchor)
    }

    /// Ahead of the entry block, the new one becomes the entry.
    pub fn add_block_before(&mut self, anchor: Block) -> Block {
        let block = self.body.create_block();
        self.place_block(block, self.previous_block(anchor));
        block
    }

    /// Moves `block` behind another, or with `None` makes it the entry.
    pub fn place_block(&mut self, block: Block, after: Option<Block>) {
        self.index.forget_graphs();
        self.body.place_block(block, after);
    }

    /// Erases a block that no edge leads to, or will once its neighbours are erased. The caller sees to the phis of
    /// its successors. One whose address is taken stays, with nothing but `unreachable`.
    pub fn erase_block(&mut self, block: Block) {
        while let Some(instruction) = self.last(block) {
            self.discard(instruction);
        }
        self.index.forget_graphs();
        if self.label(block).is_none() {
            return self.body.remove_block(block);
        }
        self.extend(|body| {
            let end = body.create(Operation::Unreachable, llc_ir::Type::VOID, &[], &[]);
            body.append(block, end);
            body.retain_records(end, |_, _| false);
        });
    }

    /// Moves `first` and all after it to the end of another block, with their debug records. Phis are not updated.
    pub fn move_tail(&mut self, first: Value, to: Block) {
        self.index.forget_graphs();
        self.body.move_tail(first, to);
        self.renumber_from(first);
    }

    /// Moves `first` and all after it to a new block that follows, and updates the phis of the successors. The old
    /// block is left without a terminator. Takes time in proportion to what moves.
    pub fn split_block(&mut self, first: Value) -> Block {
        self.index.forget_graphs();
        let tail = self.body.split_block(first);
        self.renumber_from(first);
        tail
    }

    /// Moves all that precedes `first` to a new block ahead, which takes over the edges and the address and is left
    /// without a terminator. Takes time in proportion to what moves.
    pub fn split_head(&mut self, first: Value) -> Block {
        let old = self.block(first);
        let head = self.add_block_before(old);
        while let Some(instruction) = self.first(old).filter(|&it| it != first) {
            let records: SmallVec<[_; 2]> = self.records(instruction).cloned().collect();
            self.body.retain_records(instruction, |_, _| false);
            self.move_to(instruction, llc_ir::Cursor::End(head));
            records.into_iter().for_each(|record| self.add_record_before(instruction, record));
        }
        self.index.entering[head] = std::mem::take(&mut self.index.entering[old]);
        for &terminator in &self.index.entering[head] {
            self.body.replace_block_operand(terminator, old, head);
        }
        self.body.set_label(head, self.body.label(old));
        self.body.set_label(old, None);
        let name = self.block_name(old).to_vec();
        if !name.is_empty() {
            self.body.set_block_name(head, &name);
            self.body.set_block_name(old, b"");
        }
        head
    }

    /// Makes the phis of `block` receive from `new` what they received from `old`.
    pub fn replace_phi_predecessor(&mut self, block: Block, old: Block, new: Block) {
        self.index.revision += 1;
        self.body.replace_phi_predecessor(block, old, new);
    }

    /// A copy of the list, for a caller that edits.
    pub fn phi_list(&self, block: Block) -> SmallVec<[Value; 8]> {
        self.phis(block).collect()
    }

    /// Each once, in the order of their ids.
    pub fn distinct_predecessors(&self, block: Block) -> SmallVec<[Block; 4]> {
        distinct(self.predecessors(block).collect())
    }

    /// Each once, in the order of their ids.
    pub fn distinct_successors(&self, block: Block) -> SmallVec<[Block; 4]> {
        distinct(self.successors(block).into())
    }

    fn renumber_from(&mut self, first: Value) {
        let body: &Body = &self.body;
        successors(Some(first), |&it| body.next(it)).for_each(|it| self.index.order.forget(it));
        self.index.order.number(body, first);
    }
}

fn distinct(mut blocks: SmallVec<[Block; 4]>) -> SmallVec<[Block; 4]> {
    blocks.sort_unstable();
    blocks.dedup();
    blocks
}
