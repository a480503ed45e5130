//! A flat snapshot of a function's edges, with the depth-first orders that the other algorithms start from.

use cranelift_entity::EntityRef;

use super::lists::Lists;
use super::{Block, Graph, NONE};

/// The distinct edges between the reachable blocks of a function.
///
/// A block that was made after the snapshot counts as unreachable.
#[derive(Clone, Debug)]
pub struct Cfg {
    nodes: Vec<Node>,
    successors: Vec<Block>,
    predecessors: Lists<Block>,
    reverse_post_order: Vec<Block>,
    /// The depth-first spanning tree in preorder: each block with the index of its parent in this list.
    spanning_tree: Vec<(Block, u32)>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    successors_start: u32,
    successors_end: u32,
    preorder: u32,
    /// The index in reverse post-order. During the search: the last block that listed this one as a successor.
    position: u32,
}

impl Cfg {
    pub fn of(graph: &impl Graph) -> Cfg {
        let count = graph.block_count();
        let mut cfg = Cfg {
            nodes: vec![Node { successors_start: 0, successors_end: 0, preorder: NONE, position: NONE }; count],
            successors: Vec::with_capacity(2 * count),
            predecessors: Lists::empty(),
            reverse_post_order: Vec::with_capacity(count),
            spanning_tree: Vec::with_capacity(count),
        };
        if count > 0 {
            cfg.search(graph);
            cfg.finish();
        }
        cfg
    }

    fn search(&mut self, graph: &impl Graph) {
        // Each entry is a block and its next edge.
        let mut stack = Vec::with_capacity(self.nodes.len());
        stack.push(self.discover(graph, graph.entry(), NONE));
        while let Some((block, next)) = stack.last_mut() {
            let node = self.nodes[block.index()];
            if *next == node.successors_end {
                self.reverse_post_order.push(*block);
                stack.pop();
                continue;
            }
            let successor = self.successors[*next as usize];
            *next += 1;
            if self.nodes[successor.index()].preorder == NONE {
                stack.push(self.discover(graph, successor, node.preorder));
            }
        }
    }

    fn discover(&mut self, graph: &impl Graph, block: Block, parent: u32) -> (Block, u32) {
        let start = self.successors.len() as u32;
        for successor in graph.successors(block) {
            if std::mem::replace(&mut self.nodes[successor.index()].position, block.as_u32()) != block.as_u32() {
                self.successors.push(successor);
            }
        }
        let node = &mut self.nodes[block.index()];
        node.successors_start = start;
        node.successors_end = self.successors.len() as u32;
        node.preorder = self.spanning_tree.len() as u32;
        self.spanning_tree.push((block, parent));
        (block, start)
    }

    fn finish(&mut self) {
        self.reverse_post_order.reverse();
        for (position, block) in self.reverse_post_order.iter().enumerate() {
            self.nodes[block.index()].position = position as u32;
        }
        let edges_from = |&source: &Block| self.successors(source).iter().map(move |target| (target.index(), source));
        self.predecessors = Lists::group(self.nodes.len(), self.reverse_post_order.iter().flat_map(edges_from));
    }

    /// The bound on block ids when the snapshot was taken.
    pub fn block_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn entry(&self) -> Block {
        self.reverse_post_order[0]
    }

    /// The distinct successors, in the order of the block's edges.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        let Some(node) = self.nodes.get(block.index()) else { return &[] };
        &self.successors[node.successors_start as usize..node.successors_end as usize]
    }

    /// The distinct reachable predecessors, in reverse post-order.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.get(block.index())
    }

    /// The reachable blocks, each before its successors except along edges that close a cycle.
    pub fn reverse_post_order(&self) -> &[Block] {
        &self.reverse_post_order
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.position(block) != NONE
    }

    /// The index of the block in [`Cfg::reverse_post_order`]; `u32::MAX` if it is unreachable.
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.nodes.get(block.index()).map_or(NONE, |node| node.position)
    }

    /// Whether any block can be reached from itself.
    pub fn has_cycles(&self) -> bool {
        // Predecessors are in reverse post-order, so one that closes a cycle comes last.
        let closes_cycle =
            |block| self.predecessors(block).last().is_some_and(|&last| self.position(last) >= self.position(block));
        self.reverse_post_order.iter().copied().any(closes_cycle)
    }

    pub(super) fn spanning_tree(&self) -> &[(Block, u32)] {
        &self.spanning_tree
    }

    /// The index of a reachable block in [`Cfg::spanning_tree`].
    pub(super) fn preorder_number(&self, block: Block) -> u32 {
        self.nodes[block.index()].preorder
    }
}
