//! `jump-threading`: leads an edge past a branch whose outcome is known on that edge, by copying the block between.
//!
//! A round goes forwards with one [`Ranges`], so that a copy can be threaded on through the blocks that follow. Blocks
//! are merged only between rounds. No edge is led into or through the header of a cycle, which would give the cycle a
//! second entry.

mod evaluate;
mod loads;
mod selects;

use cranelift_entity::EntitySet;
use llc_ir::{AttributeKind, Block, Module, Operation, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::globals::GlobalFacts;
use llc_opt_core::{Function, View, cleanup, edges};
use smallvec::SmallVec;

use crate::ranges::{self, Ranges};
use crate::{duplicate, shapes};

static THREADED: Statistic = Statistic { pass: "jump-threading", description: "Number of jumps threaded" };
static FOLDED: Statistic = Statistic { pass: "jump-threading", description: "Number of terminators folded" };
static CAPPED: Statistic =
    Statistic { pass: "jump-threading", description: "Number of functions left after the last round" };

const MAX_ROUNDS: usize = 6;
/// What a copy may cost, and under `minsize`.
const MAX_COST: usize = 6;
const MAX_SMALL_COST: usize = 3;
/// What it is worth besides to avoid a `switch`.
const SWITCH_BONUS: usize = 6;
const MAX_PREDECESSORS: usize = 512;
const MAX_PHIS: usize = 76;
/// How often one block is worked on in a round.
const MAX_VISITS: usize = 64;

struct Threader<'a> {
    module: &'a Module,
    function: &'a mut Function,
    globals: &'a GlobalFacts,
    ranges: Ranges,
    headers: EntitySet<Block>,
    max_cost: usize,
    threaded: usize,
    folded: usize,
}

pub fn run(context: &mut Context) {
    let is_small = context.view().attributes().function.has(AttributeKind::MinSize);
    let max_cost = if is_small { MAX_SMALL_COST } else { MAX_COST };
    for _ in 0..context.cap(MAX_ROUNDS) {
        merge_chains(context.function);
        let (cfg, revision) = (context.function.cfg(), context.function.graph_revision());
        if cfg.reverse_post_order().len() < 3 {
            return;
        }
        let (ranges, headers) =
            (Ranges::new(context.view(), context.cap(ranges::MAX_DEPTH)), shapes::cycle_headers(&cfg));
        let (module, function) = (context.module, &mut *context.function);
        let mut threader =
            Threader { module, function, globals: context.globals, ranges, headers, max_cost, threaded: 0, folded: 0 };
        for &block in cfg.reverse_post_order() {
            _ = (0..MAX_VISITS).all(|_| threader.visit(block));
        }
        let Threader { threaded, folded, .. } = threader;
        context.count(&THREADED, threaded);
        context.count(&FOLDED, folded);
        if context.function.graph_revision() == revision {
            return;
        }
        cleanup::erase_unreachable_blocks(context.function);
    }
    context.count(&CAPPED, 1);
}

/// Joins the blocks that follow one another, so that a branch is in the block of the phis that decide it.
fn merge_chains(function: &mut Function) {
    let mut next = Some(function.entry());
    while let Some(block) = next {
        if function.single_predecessor(block).is_some() {
            cleanup::fold_single_entry_phis(function, block);
        }
        while shapes::jump_target(function, block).and_then(|it| edges::merge_into_predecessor(function, it)).is_some()
        {
        }
        next = function.next_block(block);
    }
}

impl Threader<'_> {
    fn view(&self) -> View<'_> {
        self.function.view(self.module)
    }

    fn visit(&mut self, block: Block) -> bool {
        let edge_count = self.function.predecessors(block).len();
        if edge_count == 0 && block != self.function.entry() {
            // Its edges would keep the blocks behind it from being decided.
            edges::make_unreachable(self.module, self.function, self.function.terminator(block));
            return false;
        }
        if !matches!(self.function.operation(self.function.terminator(block)), Operation::Branch | Operation::Switch) {
            return self.unfold_own_select(block);
        }
        self.fold(block)
            || edge_count <= MAX_PREDECESSORS
                && !self.headers.contains(block)
                && (self.thread_edges(block)
                    || self.thread_through_predecessor(block)
                    || self.unfold_incoming_select(block)
                    || self.unfold_own_select(block)
                    || self.forward_tested_load(block))
    }

    fn fold(&mut self, block: Block) -> bool {
        if let Some(destination) = self.destination(block, &[]) {
            edges::jump_to(self.module, self.function, block, destination);
        } else if !edges::fold_terminator(self.module, self.function, block) {
            return false;
        }
        self.folded += 1;
        true
    }

    /// What a copy of `block` costs, if it is at most `limit`.
    fn cost(&self, block: Block, limit: usize) -> Option<usize> {
        let is_switch = self.function.operation(self.function.terminator(block)) == Operation::Switch;
        let bonus = if is_switch { SWITCH_BONUS } else { 0 };
        self.function.phis(block).nth(MAX_PHIS).is_none().then_some(())?;
        duplicate::cost(self.view(), block, limit + bonus).map(|cost| cost.saturating_sub(bonus))
    }

    /// Gives each group of predecessors that have one destination a copy of `block`.
    fn thread_edges(&mut self, block: Block) -> bool {
        let sources = self.function.distinct_predecessors(block);
        if sources.len() < 2 || self.cost(block, self.max_cost).is_none() {
            return false;
        }
        let mut known = SmallVec::<[(Block, Block); 4]>::new();
        for &source in &sources {
            known.extend(self.destination(block, &[source, block]).map(|destination| (destination, source)));
        }
        known.sort_unstable();
        let threaded = self.threaded;
        for group in known.chunk_by(|first, second| first.0 == second.0) {
            let mut sources: SmallVec<[Block; 4]> = group.iter().map(|it| it.1).collect();
            if self.function.predecessors(block).all(|source| sources.contains(&source)) {
                edges::jump_to(self.module, self.function, block, group[0].0);
                self.folded += 1;
                return true;
            }
            sources.retain(|source| edges::can_redirect(self.function, *source));
            if !sources.is_empty() && !self.headers.contains(group[0].0) {
                self.thread(&sources, block, Some(group[0].0));
            }
        }
        self.threaded > threaded
    }

    /// For a block whose one predecessor branches too, and has one edge that decides the branch of `block`.
    fn thread_through_predecessor(&mut self, block: Block) -> bool {
        let Some(middle) = self.function.single_predecessor(block) else { return false };
        if self.function.operation(self.function.terminator(middle)) != Operation::Branch
            || !(2..=MAX_VISITS).contains(&self.function.predecessors(middle).len())
            || self.headers.contains(middle)
            || self.function.successors(middle).iter().any(|&it| self.headers.contains(it))
            || self.cost(block, self.max_cost).and_then(|cost| self.cost(middle, self.max_cost - cost)).is_none()
        {
            return false;
        }
        for source in self.function.distinct_predecessors(middle) {
            let destination = self.destination(block, &[source, middle, block]);
            if let Some(destination) = destination.filter(|&it| !self.headers.contains(it) && it != middle)
                && let Some(copy) = self.thread(&[source], middle, None)
            {
                self.thread(&[copy], block, Some(destination));
                return true;
            }
        }
        false
    }

    fn thread(&mut self, sources: &[Block], block: Block, destination: Option<Block>) -> Option<Block> {
        self.ranges.note_copy(self.function.view(self.module), block);
        duplicate::thread(self.module, self.function, sources, block, destination).inspect(|_| self.threaded += 1)
    }

    /// The value that the terminator of `block` tests, itself or against a constant.
    fn tested_value(&self, block: Block) -> Value {
        let condition = self.function.operand(self.function.terminator(block), 0);
        match self.function.operation(condition) {
            Operation::ICmp(_) if self.function.is_constant(self.function.operand(condition, 1)) => {
                self.function.operand(condition, 0)
            }
            Operation::Cast(_) => self.function.operand(condition, 0),
            _ => condition,
        }
    }
}
