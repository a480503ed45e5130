//! The forest of natural loops.
//!
//! Loops are found innermost first, by walking backwards from their latches; a union-find steps over finished inner
//! loops, so the depth of nesting costs nothing. The blocks are then laid out with each loop in one piece, which makes
//! membership a range check.

use cranelift_entity::EntityRef;

use super::lists::Lists;
use super::{Block, Cfg, Dominators, NONE};

/// A natural loop. Outer loops have smaller ids than the loops inside them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loop(u32);
cranelift_entity::entity_impl!(Loop, "loop");

/// The natural loops of a function. All back edges to one header make one loop.
#[derive(Clone, Debug)]
pub struct Loops {
    loops: Vec<LoopData>,
    /// Indexed by block; empty if there is no loop.
    members: Vec<Member>,
    layout: Vec<Block>,
    children: Lists<Loop>,
    has_irreducible_cycles: bool,
}

#[derive(Clone, Copy, Debug)]
struct LoopData {
    header: Block,
    parent: u32,
    depth: u32,
    /// The blocks are `layout[first..first + size]`.
    first: u32,
    size: u32,
}

#[derive(Clone, Copy, Debug)]
struct Member {
    innermost: u32,
    /// The index in the layout.
    place: u32,
}

impl Loops {
    /// The forest of a function without cycles.
    pub fn none() -> Loops {
        Loops {
            loops: Vec::new(),
            members: Vec::new(),
            layout: Vec::new(),
            children: Lists::empty(),
            has_irreducible_cycles: false,
        }
    }

    pub fn of(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut forest = Loops::none();
        forest.find_headers(cfg, dominators);
        if !forest.is_empty() {
            forest.find_bodies(cfg, dominators);
            forest.lay_out(cfg);
            let nested = forest.iter().filter_map(|inner| Some((forest.parent(inner)?.index(), inner)));
            forest.children = Lists::group(forest.loops.len(), nested);
        }
        forest
    }

    fn find_headers(&mut self, cfg: &Cfg, dominators: &Dominators) {
        for (position, &block) in cfg.reverse_post_order().iter().enumerate() {
            let mut is_header = false;
            for &source in cfg.predecessors(block).iter().rev() {
                if cfg.position(source) < position as u32 {
                    break;
                }
                let is_back_edge = dominators.dominates(block, source);
                is_header |= is_back_edge;
                self.has_irreducible_cycles |= !is_back_edge;
            }
            if is_header {
                self.loops.push(LoopData { header: block, parent: NONE, depth: 1, first: 0, size: 1 });
            }
        }
    }

    fn find_bodies(&mut self, cfg: &Cfg, dominators: &Dominators) {
        self.members = vec![Member { innermost: NONE, place: NONE }; cfg.block_count()];
        let mut outermost: Vec<u32> = (0..self.loops.len() as u32).collect();
        let mut pending = Vec::new();
        for current in (0..self.loops.len()).rev() {
            let header = self.loops[current].header;
            self.members[header.index()].innermost = current as u32;
            pending.extend(cfg.predecessors(header).iter().filter(|&&latch| dominators.dominates(header, latch)));
            while let Some(block) = pending.pop() {
                let member = &mut self.members[Block::index(block)];
                if member.innermost == NONE {
                    member.innermost = current as u32;
                    self.loops[current].size += 1;
                    pending.extend_from_slice(cfg.predecessors(block));
                    continue;
                }
                let inner = find_root(&mut outermost, member.innermost) as usize;
                if inner != current {
                    outermost[inner] = current as u32;
                    self.loops[inner].parent = current as u32;
                    self.loops[current].size += self.loops[inner].size;
                    pending.extend_from_slice(cfg.predecessors(self.loops[inner].header));
                }
            }
        }
    }

    /// A header reserves room for its whole loop in its parent; sizes are counted up again as that room fills.
    fn lay_out(&mut self, cfg: &Cfg) {
        self.layout = cfg.reverse_post_order().to_vec();
        let mut top_level = LoopData { header: cfg.entry(), parent: NONE, depth: 0, first: 0, size: 0 };
        for &block in cfg.reverse_post_order() {
            let innermost = self.members[block.index()].innermost as usize;
            let headed = self.loops.get(innermost).copied().filter(|data| data.header == block);
            let (owner, size) = headed.map_or((innermost, 1), |data| (data.parent as usize, data.size));
            let owner = self.loops.get_mut(owner).unwrap_or(&mut top_level);
            let (place, depth) = (owner.first + owner.size, owner.depth + 1);
            owner.size += size;
            if let Some(data) = headed {
                self.loops[innermost] = LoopData { depth, first: place, size: 1, ..data };
            }
            self.members[block.index()].place = place;
            self.layout[place as usize] = block;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    pub fn len(&self) -> usize {
        self.loops.len()
    }

    /// All loops, outer before inner: in the reverse post-order of their headers.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + Clone + use<> {
        (0..self.loops.len() as u32).map(Loop)
    }

    /// Whether some cycle can be entered at more than one block. Such a cycle is no loop of this forest.
    pub fn has_irreducible_cycles(&self) -> bool {
        self.has_irreducible_cycles
    }

    #[inline]
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.members.get(block.index()).filter(|member| member.innermost != NONE).map(|member| Loop(member.innermost))
    }

    /// The number of loops around the block.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |innermost| self.loops[innermost.index()].depth)
    }

    #[inline]
    pub fn is_header(&self, block: Block) -> bool {
        self.innermost(block).is_some_and(|innermost| self.header(innermost) == block)
    }

    #[inline]
    pub fn header(&self, of: Loop) -> Block {
        self.loops[of.index()].header
    }

    #[inline]
    pub fn parent(&self, of: Loop) -> Option<Loop> {
        let parent = self.loops[of.index()].parent;
        (parent != NONE).then_some(Loop(parent))
    }

    pub fn children(&self, of: Loop) -> &[Loop] {
        self.children.get(of.index())
    }

    /// Whether the block is in the loop or in one nested in it.
    #[inline]
    pub fn contains(&self, of: Loop, block: Block) -> bool {
        let data = &self.loops[of.index()];
        self.members.get(block.index()).is_some_and(|member| member.place.wrapping_sub(data.first) < data.size)
    }

    /// The blocks of the loop and of those nested in it. The header is first, every block follows its dominators, and
    /// each nested loop is in one piece.
    pub fn blocks(&self, of: Loop) -> &[Block] {
        let data = &self.loops[of.index()];
        &self.layout[data.first as usize..][..data.size as usize]
    }
}

/// Union-find's `find`, with path halving.
fn find_root(links: &mut [u32], mut node: u32) -> u32 {
    while links[node as usize] != node {
        links[node as usize] = links[links[node as usize] as usize];
        node = links[node as usize];
    }
    node
}
