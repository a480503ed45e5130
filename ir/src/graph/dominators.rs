//! Dominator and post-dominator trees.
//!
//! Immediate dominators come from Lengauer and Tarjan's algorithm with path compression, O(m log n) on every graph; the
//! iterative algorithm and Semi-NCA both have quadratic cases that generated code reaches. The tree is then numbered in
//! preorder, so that a dominance query is one comparison.

use cranelift_entity::EntityRef;

use super::lists::Lists;
use super::{Block, Cfg, Graph, NONE};

/// The dominator tree of the reachable blocks.
#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: Vec<Node>,
    children: Lists<Block>,
    preorder: Vec<Block>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: u32,
    /// An ancestor, spaced as in a skew-binary list so that a search upwards takes logarithmic time.
    jump: u32,
    depth: u32,
    /// The subtree is `preorder[first..first + size]`.
    first: u32,
    size: u32,
}

const UNREACHABLE: Node = Node { parent: NONE, jump: NONE, depth: 0, first: NONE, size: 0 };

impl Dominators {
    pub fn of(cfg: &Cfg) -> Dominators {
        let order = cfg.reverse_post_order();
        let mut nodes = vec![UNREACHABLE; cfg.block_count()];
        let Some((&entry, rest)) = order.split_first() else {
            return Dominators { nodes, children: Lists::empty(), preorder: Vec::new() };
        };
        let tree = cfg.spanning_tree();
        for (vertex, &(block, _)) in Search::run(cfg).iter().zip(tree).skip(1) {
            nodes[block.index()].parent = tree[vertex.dominator as usize].0.as_u32();
        }
        for block in rest.iter().rev() {
            nodes[block.index()].size += 1;
            let Node { parent, size, .. } = nodes[block.index()];
            nodes[parent as usize].size += size;
        }

        // Sizes are counted up again as children take their places after their parent.
        let mut preorder = vec![entry; order.len()];
        nodes[entry.index()] = Node { parent: NONE, jump: entry.as_u32(), depth: 0, first: 0, size: 1 };
        for &block in rest {
            let Node { parent, size, .. } = nodes[block.index()];
            let above = nodes[parent as usize];
            let far = nodes[above.jump as usize];
            let spans_match = above.depth - far.depth == far.depth - nodes[far.jump as usize].depth;
            let jump = if spans_match { far.jump } else { parent };
            let first = above.first + above.size;
            nodes[parent as usize].size += size;
            nodes[block.index()] = Node { parent, jump, depth: above.depth + 1, first, size: 1 };
            preorder[first as usize] = block;
        }
        let children =
            Lists::group(nodes.len(), rest.iter().map(|&block| (nodes[block.index()].parent as usize, block)));
        Dominators { nodes, children, preorder }
    }

    #[inline]
    fn node(&self, block: Block) -> &Node {
        self.nodes.get(block.index()).unwrap_or(&UNREACHABLE)
    }

    /// `None` for the entry and for unreachable blocks.
    #[inline]
    pub fn immediate(&self, block: Block) -> Option<Block> {
        let parent = self.node(block).parent;
        (parent != NONE).then(|| Block::from_u32(parent))
    }

    /// Whether every path from the entry to `block` passes through `dominator`. A block dominates itself, and an
    /// unreachable block, having no such path, is dominated by all.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let (above, below) = (self.node(dominator), self.node(block));
        below.first.wrapping_sub(above.first) < above.size || below.first == NONE
    }

    /// The blocks that this one immediately dominates, in reverse post-order.
    pub fn children(&self, block: Block) -> &[Block] {
        self.children.get(block.index())
    }

    /// The reachable blocks, each directly followed by those that it dominates.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// The reachable blocks that `block` dominates, itself first.
    pub fn subtree(&self, block: Block) -> &[Block] {
        let node = self.node(block);
        self.preorder.get(node.first as usize..node.first as usize + node.size as usize).unwrap_or(&[])
    }

    /// The number of strict dominators.
    pub fn depth(&self, block: Block) -> u32 {
        self.node(block).depth
    }

    /// The deepest block that dominates both. If one of them is unreachable, that is the other.
    pub fn nearest_common(&self, first: Block, second: Block) -> Block {
        if self.node(first).first == NONE {
            return second;
        }
        let mut ancestor = first;
        while !self.dominates(ancestor, second) {
            let node = self.node(ancestor);
            let overshoots = self.dominates(Block::from_u32(node.jump), second);
            ancestor = Block::from_u32(if overshoots { node.parent } else { node.jump });
        }
        ancestor
    }
}

/// The state of Lengauer and Tarjan's algorithm. All numbers are depth-first preorder numbers.
struct Search {
    vertices: Vec<Vertex>,
    path: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Vertex {
    semidominator: u32,
    /// The immediate dominator in the end; before that, the next vertex in the same bucket.
    dominator: u32,
    /// The first of the vertices whose semidominator this is.
    bucket: u32,
    /// The compressed link into the forest of finished vertices, and the vertex of least semidominator along it.
    ancestor: u32,
    best: u32,
}

impl Search {
    fn run(cfg: &Cfg) -> Vec<Vertex> {
        let tree = cfg.spanning_tree();
        let fresh =
            |number| Vertex { semidominator: number, dominator: NONE, bucket: NONE, ancestor: NONE, best: number };
        let mut search = Search { vertices: (0..tree.len() as u32).map(fresh).collect(), path: Vec::new() };
        for (number, &(block, parent)) in tree.iter().enumerate().skip(1).rev() {
            let mut semidominator = parent;
            for &predecessor in cfg.predecessors(block) {
                let best = search.best_above(cfg.preorder_number(predecessor));
                semidominator = semidominator.min(search.vertices[best as usize].semidominator);
            }
            let next = std::mem::replace(&mut search.vertices[semidominator as usize].bucket, number as u32);
            let vertex = &mut search.vertices[number];
            (vertex.semidominator, vertex.dominator, vertex.ancestor) = (semidominator, next, parent);
            search.empty_bucket(parent);
        }
        let mut vertices = search.vertices;
        for number in 1..vertices.len() {
            let Vertex { dominator, semidominator, .. } = vertices[number];
            if dominator != semidominator {
                vertices[number].dominator = vertices[dominator as usize].dominator;
            }
        }
        vertices
    }

    /// Gives each vertex in the bucket its immediate dominator, or a vertex that has the same one.
    fn empty_bucket(&mut self, owner: u32) {
        let mut next = std::mem::replace(&mut self.vertices[owner as usize].bucket, NONE);
        while next != NONE {
            let best = self.best_above(next);
            let dominator = if self.vertices[best as usize].semidominator < owner { best } else { owner };
            next = std::mem::replace(&mut self.vertices[next as usize].dominator, dominator);
        }
    }

    /// The vertex of least semidominator on the forest path from `start` up to, and without, its root.
    fn best_above(&mut self, start: u32) -> u32 {
        let vertices = &mut self.vertices;
        let mut top = start;
        loop {
            let ancestor = vertices[top as usize].ancestor;
            if ancestor == NONE || vertices[ancestor as usize].ancestor == NONE {
                break;
            }
            self.path.push(top);
            top = ancestor;
        }
        while let Some(below) = self.path.pop() {
            let Vertex { ancestor, best, .. } = vertices[top as usize];
            if vertices[best as usize].semidominator < vertices[vertices[below as usize].best as usize].semidominator {
                vertices[below as usize].best = best;
            }
            vertices[below as usize].ancestor = ancestor;
            top = below;
        }
        vertices[start as usize].best
    }
}

/// The dominator tree of the reversed graph, rooted at a virtual exit.
///
/// Blocks without successors lead to that exit, and so does the last block of each endless loop.
#[derive(Clone, Debug)]
pub struct PostDominators {
    tree: Dominators,
    exit: Block,
}

impl PostDominators {
    pub fn of(cfg: &Cfg) -> PostDominators {
        let reversed = Reversed { cfg, exits: exits(cfg) };
        PostDominators { tree: Dominators::of(&Cfg::of(&reversed)), exit: reversed.entry() }
    }

    /// `None` where only the virtual exit post-dominates the block.
    pub fn immediate(&self, block: Block) -> Option<Block> {
        self.tree.immediate(block).filter(|&parent| parent != self.exit)
    }

    /// Whether every path from `block` to the exit passes through `dominator`. False if either is unreachable.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.is_known(dominator) && self.is_known(block) && self.tree.dominates(dominator, block)
    }

    pub fn children(&self, block: Block) -> &[Block] {
        if self.is_known(block) { self.tree.children(block) } else { &[] }
    }

    /// The reachable blocks, each directly followed by those that it post-dominates.
    pub fn preorder(&self) -> &[Block] {
        &self.tree.preorder()[1..]
    }

    /// The number of strict post-dominators.
    pub fn depth(&self, block: Block) -> u32 {
        self.tree.depth(block).saturating_sub(1)
    }

    /// The nearest block that post-dominates both, if any does.
    pub fn nearest_common(&self, first: Block, second: Block) -> Option<Block> {
        Some(self.tree.nearest_common(first, second)).filter(|&common| self.is_known(common))
    }

    fn is_known(&self, block: Block) -> bool {
        self.tree.immediate(block).is_some()
    }
}

/// The predecessors of the virtual exit: enough of them that every reachable block leads to one.
fn exits(cfg: &Cfg) -> Vec<Block> {
    let post_order = cfg.reverse_post_order().iter().rev().copied();
    let true_exits = post_order.clone().filter(|&block| cfg.successors(block).is_empty());
    let mut leads_to_exit = vec![false; cfg.block_count()];
    let (mut exits, mut pending) = (Vec::new(), Vec::new());
    for candidate in true_exits.chain(post_order) {
        if !leads_to_exit[candidate.index()] {
            exits.push(candidate);
            pending.push(candidate);
        }
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut leads_to_exit[block.index()], true) {
                pending.extend_from_slice(cfg.predecessors(block));
            }
        }
    }
    exits
}

struct Reversed<'a> {
    cfg: &'a Cfg,
    exits: Vec<Block>,
}

impl Graph for Reversed<'_> {
    fn block_count(&self) -> usize {
        self.cfg.block_count() + 1
    }

    fn entry(&self) -> Block {
        Block::new(self.cfg.block_count())
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        if block == self.entry() { &self.exits } else { self.cfg.predecessors(block) }.iter().copied()
    }
}
