//! Finds out whether the contents of a place are known on every path to the end of a block.
//!
//! An address is a sum of values, so it crosses an edge by replacing those that are phis, whether or not an instruction
//! computes the result. The search gives up at the first path that fails, which most do within a few steps.

use llc_ir::{Block, Value};
use rustc_hash::FxHashMap;

use super::Gvn;
use crate::contents::{Contents, Outcome, Query, Scanner};

/// A join with more edges is seldom worth the search.
pub(super) const MAX_PREDECESSORS: usize = 128;

/// The blocks that lie between a join and the instructions that tell the contents.
#[derive(Default)]
pub(super) struct Region {
    /// With what is asked at their ends.
    blocks: Vec<(Block, Query)>,
    indices: FxHashMap<Block, usize>,
    pub answers: Vec<(Block, Contents)>,
}

impl Region {
    pub fn clear(&mut self) {
        self.truncate(0, 0);
    }

    fn truncate(&mut self, blocks: usize, answers: usize) {
        self.blocks.drain(blocks..).for_each(|(block, _)| _ = self.indices.remove(&block));
        self.answers.truncate(answers);
    }

    pub fn contains(&self, block: Block) -> bool {
        self.indices.contains_key(&block)
    }

    /// Fails if the block is also asked for something else.
    fn add(&mut self, block: Block, query: &Query) -> Option<()> {
        let index = *self.indices.entry(block).or_insert(self.blocks.len());
        if index == self.blocks.len() {
            self.blocks.push((block, *query));
        }
        self.blocks[index].1.is_same(query).then_some(())
    }
}

impl Gvn<'_> {
    pub(super) fn scan(&mut self, last: Option<Value>, query: &mut Query) -> Outcome {
        let view = self.values.function.view(self.values.module);
        Scanner { view, aliases: &mut self.values.aliases, budget: &mut self.budget }.scan(last, query)
    }

    pub(super) fn contents_of(&mut self, outcome: Outcome, query: &Query) -> Option<Contents> {
        outcome.contents(self.values.module, self.values.function, query.ty)
    }

    /// What `query`, at the start of `block`, asks of the end of its predecessor.
    pub(super) fn translate(&mut self, query: &Query, source: Block, block: Block) -> Option<Query> {
        self.budget.step()?;
        let is_back_edge = self.is_back_edge(source, block);
        let (view, aliases) = (self.values.function.view(self.values.module), &mut self.values.aliases);
        let (mut query, old) = (*query, query.place.address);
        let is_local = |value| view.block_of(value) == Some(block);
        if old.values().any(is_local) {
            let address =
                old.substituted(view, |it| if is_local(it) { view.incoming_from(it, source) } else { Some(it) })?;
            // To carry an element of an array from one iteration to the next saves little, and hinders vectorizing.
            query.takes_loads &= !is_back_edge || address.distance_from(&old).is_none_or(|step| step == 0);
            query.place = aliases.moved(view, &query.place, address);
        }
        if is_back_edge {
            aliases.carry_tags(view, &mut query.place, block);
        }
        Some(query)
    }

    /// Extends the region to all that leads to the end of `source`, or leaves it as it is. A path that comes round to
    /// the start of the join, and asks what is being asked there, needs nothing.
    pub(super) fn is_available(&mut self, source: Block, query: &Query, join: (Block, &Query)) -> bool {
        let (blocks, answers) = (self.region.blocks.len(), self.region.answers.len());
        let is_available = self.explore(source, query, join).is_some();
        if !is_available {
            self.region.truncate(blocks, answers);
        }
        is_available
    }

    fn explore(&mut self, start: Block, query: &Query, (join, wanted): (Block, &Query)) -> Option<()> {
        let mut next = self.region.blocks.len();
        self.region.add(start, query)?;
        while let Some(&(block, mut query)) = self.region.blocks.get(next) {
            next += 1;
            match self.scan(self.values.function.last(block), &mut query) {
                Outcome::Clear if block == join => query.is_same(wanted).then_some(())?,
                Outcome::Clear => {
                    (1..=MAX_PREDECESSORS).contains(&self.values.function.predecessors(block).len()).then_some(())?;
                    for source in self.values.function.distinct_predecessors(block) {
                        let query = self.translate(&query, source, block)?;
                        self.region.add(source, &query)?;
                    }
                }
                outcome => {
                    let contents = self.contents_of(outcome, &query)?;
                    self.region.answers.push((block, contents));
                }
            }
        }
        Some(())
    }
}
