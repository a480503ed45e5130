//! Dominance frontiers, by the method of Cooper, Harvey and Kennedy.

use cranelift_entity::EntityRef;
use llc_ir::Block;
use llc_ir::graph::{Cfg, Dominators};

const NONE: u32 = u32::MAX;

pub(super) struct Frontiers {
    /// For each block, where its list starts in `links`.
    heads: Vec<u32>,
    links: Vec<(Block, u32)>,
    /// For each block, the number of the search that last found it.
    visits: Vec<u32>,
    search: u32,
    found: Vec<Block>,
}

impl Frontiers {
    pub fn of(cfg: &Cfg, dominators: &Dominators) -> Frontiers {
        let (mut heads, mut links) = (vec![NONE; cfg.block_count()], Vec::<(Block, u32)>::new());
        for &join in cfg.reverse_post_order() {
            let top = dominators.immediate(join);
            for &source in cfg.predecessors(join) {
                let chain = std::iter::successors(Some(source), |&block| dominators.immediate(block));
                for block in chain.take_while(|&block| Some(block) != top) {
                    let head = &mut heads[block.index()];
                    if links.get(*head as usize).is_some_and(|&(known, _)| known == join) {
                        break;
                    }
                    links.push((join, std::mem::replace(head, links.len() as u32)));
                }
            }
        }
        Frontiers { visits: vec![0; heads.len()], heads, links, search: 0, found: Vec::new() }
    }

    /// The frontier of `blocks`, that of the frontier, and so on.
    pub fn iterated(&mut self, blocks: impl Iterator<Item = Block>) -> &[Block] {
        self.search += 1;
        self.found.clear();
        blocks.for_each(|block| self.add_frontier_of(block));
        let mut next = 0;
        while let Some(&block) = self.found.get(next) {
            next += 1;
            self.add_frontier_of(block);
        }
        &self.found
    }

    fn add_frontier_of(&mut self, block: Block) {
        let mut link = self.heads[block.index()];
        while let Some(&(member, next)) = self.links.get(link as usize) {
            link = next;
            if std::mem::replace(&mut self.visits[member.index()], self.search) != self.search {
                self.found.push(member);
            }
        }
    }
}
