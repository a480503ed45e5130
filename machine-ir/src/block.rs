//! Blocks and the edges between them.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use llc_ir::BlockLabel;
use llc_ir::graph::{Graph, Probability};
use smallvec::SmallVec;

use crate::{Align, Block, Inst, JumpTableId, MachineFunction, Operand, Point, Properties, Symbol, op};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EdgeKind {
    /// Named by a branch or by a jump table, and so can be redirected.
    Branch,
    /// Of an `indirectbr` or a `callbr`. It cannot be split.
    Indirect,
    /// Taken when the block's `UNWINDS` call throws. It cannot be split.
    Unwind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub to: Block,
    pub probability: Probability,
    pub kind: EdgeKind,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub(crate) first: PackedOption<Inst>,
    pub(crate) last: PackedOption<Inst>,
    pub(crate) successors: SmallVec<[Edge; 2]>,
    pub(crate) predecessors: SmallVec<[Block; 4]>,
    pub align: Align,
    /// The number by which `blockaddress` constants know the block. Such a block is never removed or merged away.
    pub label: Option<BlockLabel>,
    pub is_landing_pad: bool,
}

impl BlockData {
    #[inline]
    pub fn first(&self) -> Option<Inst> {
        self.first.expand()
    }

    #[inline]
    pub fn last(&self) -> Option<Inst> {
        self.last.expand()
    }

    /// Each successor once.
    #[inline]
    pub fn successors(&self) -> &[Edge] {
        &self.successors
    }

    /// Each predecessor once, in no particular order.
    #[inline]
    pub fn predecessors(&self) -> &[Block] {
        &self.predecessors
    }

    /// For putting them in another order.
    pub fn predecessors_mut(&mut self) -> &mut [Block] {
        &mut self.predecessors
    }

    pub fn edge_to(&self, to: Block) -> Option<&Edge> {
        self.successors.iter().find(|edge| edge.to == to)
    }
}

/// None of these edits phis, unless it says so.
impl MachineFunction {
    pub fn entry(&self) -> Block {
        self.layout[0]
    }

    /// A new block, at the end of the layout.
    pub fn new_block(&mut self) -> Block {
        let block = self.blocks.push(BlockData::default());
        self.layout.push(block);
        block
    }

    /// Adds an edge, or adds its probability to the one that is there.
    pub fn add_edge(&mut self, from: Block, edge: Edge) {
        // The shorter list tells as well as the longer, which keeps both huge switches and huge joins linear.
        let (successors, predecessors) = (self[from].successors(), self[edge.to].predecessors());
        let may_exist = successors.len() <= predecessors.len() || predecessors.contains(&from);
        if may_exist && let Some(known) = self[from].successors.iter_mut().find(|known| known.to == edge.to) {
            known.probability += edge.probability;
            known.kind = known.kind.max(edge.kind);
            return;
        }
        self[from].successors.push(edge);
        self[edge.to].predecessors.push(from);
    }

    pub fn add_branch_edge(&mut self, from: Block, to: Block, probability: Probability) {
        self.add_edge(from, Edge { to, probability, kind: EdgeKind::Branch });
    }

    pub fn remove_edge(&mut self, from: Block, to: Block) -> Edge {
        self.forget_predecessor(to, from);
        let index = self[from].successors.iter().position(|edge| edge.to == to).expect("the edge exists");
        self[from].successors.remove(index)
    }

    /// Removes all edges that leave a block, and returns them.
    pub fn take_successors(&mut self, from: Block) -> SmallVec<[Edge; 2]> {
        let edges = std::mem::take(&mut self[from].successors);
        for edge in &edges {
            self.forget_predecessor(edge.to, from);
        }
        edges
    }

    fn forget_predecessor(&mut self, block: Block, predecessor: Block) {
        let predecessors = &mut self[block].predecessors;
        let index = predecessors.iter().position(|&known| known == predecessor).expect("the edge exists");
        predecessors.swap_remove(index);
    }

    /// Ends a block with a jump, and adds the edge.
    pub fn append_jump(&mut self, from: Block, to: Block, probability: Probability) -> Inst {
        self.add_branch_edge(from, to, probability);
        self.insert(Point::End(from), op::JUMP, &[Operand::Block(to)])
    }

    /// The jump table that a terminator branches through.
    pub fn jump_table_of(&self, terminator: Inst) -> Option<JumpTableId> {
        self.operands(terminator).iter().find_map(|operand| match operand.as_symbol()?.symbol {
            Symbol::JumpTable(table) => Some(table),
            _ => None,
        })
    }

    /// Makes the branches from `from` to `old` go to `new`. A jump table changes for all its users, so tables are not
    /// redirected once a branch through one has been copied.
    pub fn redirect_edge(&mut self, from: Block, old: Block, new: Block) {
        let mut cursor = self[from].last();
        while let Some(terminator) = cursor.filter(|&inst| self[inst].has(Properties::TERMINATOR)) {
            for operand in self.operands_mut(terminator).iter_mut().filter(|operand| **operand == Operand::Block(old)) {
                *operand = Operand::Block(new);
            }
            if let Some(table) = self.jump_table_of(terminator) {
                self.jump_tables[table]
                    .targets
                    .iter_mut()
                    .filter(|target| **target == old)
                    .for_each(|target| *target = new);
            }
            cursor = self[terminator].previous();
        }
        let edge = self.remove_edge(from, old);
        debug_assert_eq!(edge.kind, EdgeKind::Branch);
        self.add_edge(from, Edge { to: new, ..edge });
    }

    /// Puts a new block on a branch edge, and mends the phis. It costs time in the successors of `from` and the
    /// predecessors of `to`.
    pub fn split_edge(&mut self, from: Block, to: Block) -> Block {
        let middle = self.new_block();
        self.redirect_edge(from, to, middle);
        self.append_jump(middle, to, Probability::ONE);
        self.rename_phi_predecessor(to, from, middle);
        middle
    }

    /// Puts a new block on each of many branch edges, in time linear in all that they touch. Edges from one block
    /// must be adjacent in the list. Returns the new blocks in its order.
    pub fn split_edges(&mut self, edges: &[(Block, Block)]) -> Vec<Block> {
        let middles: Vec<Block> = edges.iter().map(|_| self.new_block()).collect();
        // For a block, the source that last named it, and the new block between the two.
        let mut detours: SecondaryMap<Block, Option<(Block, Block)>> = SecondaryMap::with_capacity(self.blocks.len());
        let mut unused = middles.iter().copied();
        for group in edges.chunk_by(|one, other| one.0 == other.0) {
            let from = group[0].0;
            for (&(_, to), middle) in group.iter().zip(&mut unused) {
                detours[to] = Some((from, middle));
            }
            self.retarget_branches(from, |target| detours[target].filter(|it| it.0 == from).map_or(target, |it| it.1));
        }
        let mut arrivals: Vec<_> =
            edges.iter().zip(&middles).map(|(&(from, to), &middle)| (to, from, middle)).collect();
        arrivals.sort_unstable();
        for group in arrivals.chunk_by(|one, other| one.0 == other.0) {
            for predecessor in &mut self[group[0].0].predecessors {
                if let Ok(index) = group.binary_search_by_key(predecessor, |arrival| arrival.1) {
                    *predecessor = group[index].2;
                }
            }
        }
        for (to, from, middle) in arrivals {
            self[middle].predecessors.push(from);
            self[middle].successors.push(Edge { to, probability: Probability::ONE, kind: EdgeKind::Branch });
            self.insert(Point::End(middle), op::JUMP, &[Operand::Block(to)]);
        }
        middles
    }

    /// Maps the targets of a block's branches and edges, and leaves the lists of predecessors to the caller.
    fn retarget_branches(&mut self, from: Block, new_target: impl Fn(Block) -> Block) {
        let mut cursor = self[from].last();
        while let Some(terminator) = cursor.filter(|&inst| self[inst].has(Properties::TERMINATOR)) {
            for operand in self.operands_mut(terminator) {
                if let Operand::Block(target) = operand {
                    *target = new_target(*target);
                }
            }
            if let Some(table) = self.jump_table_of(terminator) {
                self.jump_tables[table].targets.iter_mut().for_each(|target| *target = new_target(*target));
            }
            cursor = self[terminator].previous();
        }
        self[from].successors.iter_mut().for_each(|edge| edge.to = new_target(edge.to));
    }

    /// Moves `first` and all behind it to a new block that takes over the successors, and mends their phis. The old
    /// block is left without a terminator.
    pub fn split_block_before(&mut self, first: Inst) -> Block {
        let (old, new) = (self[first].block(), self.new_block());
        self.move_tail(first, new);
        for edge in self.take_successors(old) {
            self.add_edge(new, edge);
            self.rename_phi_predecessor(edge.to, old, new);
        }
        new
    }

    pub fn rename_phi_predecessor(&mut self, block: Block, old: Block, new: Block) {
        let mut cursor = self[block].first();
        while let Some(phi) = cursor.filter(|&inst| self[inst].opcode() == op::PHI) {
            if let Some(operand) = self.operands_mut(phi).iter_mut().find(|operand| **operand == Operand::Block(old)) {
                *operand = Operand::Block(new);
            }
            cursor = self[phi].next();
        }
    }

    /// Removes the blocks that `is_dead` names, which no other block may branch to.
    pub fn remove_blocks(&mut self, is_dead: impl Fn(Block) -> bool) {
        for block in std::mem::take(&mut self.layout) {
            if is_dead(block) {
                while let Some(inst) = self[block].last() {
                    self.remove(inst);
                }
                self[block] = BlockData::default();
            } else {
                self[block].predecessors.retain(|predecessor| !is_dead(*predecessor));
                self.layout.push(block);
            }
        }
    }
}

impl Graph for MachineFunction {
    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    fn entry(&self) -> Block {
        self.layout[0]
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self[block].successors.iter().map(|edge| edge.to)
    }
}
