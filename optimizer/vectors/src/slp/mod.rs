//! `slp-vectorizer`: does like operations of straight-line code side by side (Larsen and Amarasinghe), bottom-up.
//!
//! A seed is a set of scalars that is wanted as a vector: what is stored to adjacent places, put into a vector, summed
//! up, paired by an operation, or carried by the phis of a block. From it grows a [tree](tree::Tree) of bundles, along the operands.
//!
//! Nothing is rescheduled. A bundle's vector is computed where its last scalar was, and a scalar that is needed earlier
//! simply stays, and saves nothing. So only memory accesses need a proof that they may move.

mod emit;
mod memory;
mod operands;
mod profit;
mod reductions;
mod seeds;
mod stores;
mod tree;

use std::sync::Arc;

use llc_ir::graph::Loops;
use llc_ir::{Block, Operation, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::alias::AliasAnalysis;

use self::memory::{Addresses, Motion};
use self::tree::{Grower, Tree};
use crate::costs::{Cost, Costs};

static TREES: Statistic = Statistic { pass: "slp-vectorizer", description: "Trees vectorized" };
static CAPPED: Statistic = Statistic { pass: "slp-vectorizer", description: "Functions whose budget ran out" };

/// How many scalars may be looked at for each instruction of the function, and for a small function in any case.
const EFFORT: usize = 32;
const LEAST_EFFORT: usize = 4096;

struct Vectorizer<'a, 'c> {
    context: &'a mut Context<'c>,
    costs: Costs<'c>,
    loops: Arc<Loops>,
    aliases: AliasAnalysis<'c>,
    addresses: Addresses,
    budget: usize,
}

/// What a sweep over a block finds.
#[derive(Default)]
struct Candidates {
    /// Runs of stores that no call divides.
    stores: Vec<Value>,
    run_ends: Vec<usize>,
    /// The ends of reductions and of chains of `insertelement`, and operations on a pair.
    roots: Vec<Value>,
}

pub fn run(context: &mut Context) {
    let Some(costs) = Costs::new(context.view(), context.target) else { return };
    let budget = context.cap(EFFORT) * context.function.instruction_count() + context.cap(LEAST_EFFORT);
    let (cfg, loops) = (context.function.cfg(), context.function.loops());
    let aliases = AliasAnalysis::new(context);
    let mut vectorizer = Vectorizer { context, costs, loops, aliases, addresses: Addresses::default(), budget };
    let mut candidates = Candidates::default();
    // Users come first, so that a tree starts at its root.
    for &block in cfg.reverse_post_order().iter().rev() {
        vectorizer.visit(block, &mut candidates);
        if vectorizer.budget == 0 {
            return vectorizer.context.count(&CAPPED, 1);
        }
    }
}

impl Vectorizer<'_, '_> {
    fn visit(&mut self, block: Block, candidates: &mut Candidates) {
        self.collect(block, candidates);
        let mut start = 0;
        for &end in &candidates.run_ends {
            self.try_stores(&candidates.stores[std::mem::replace(&mut start, end)..end]);
        }
        for &root in candidates.roots.iter().rev() {
            match self.context.function.operation(root) {
                _ if self.context.function.is_removed(root) => {}
                Operation::InsertElement => self.try_inserts(root),
                _ if reductions::is_root(self.context.view(), root) => self.try_reduction(root),
                _ => self.try_pair(root),
            }
        }
        self.try_phis(block);
    }

    fn collect(&self, block: Block, Candidates { stores, run_ends, roots }: &mut Candidates) {
        let view = self.context.view();
        stores.clear();
        run_ends.clear();
        roots.clear();
        for value in view.instructions(block) {
            let run_length = stores.len() - run_ends.last().unwrap_or(&0);
            match view.operation(value) {
                Operation::Store(_) if memory::is_simple_access(view, value) => {
                    run_ends.extend((run_length >= stores::MAX_RUN).then_some(stores.len()));
                    stores.push(value);
                }
                Operation::InsertElement if seeds::ends_inserts(view, value) => roots.push(value),
                Operation::Binary(_) | Operation::Call(_) if reductions::is_root(view, value) => roots.push(value),
                Operation::Binary(_) | Operation::FCmp(_) if seeds::pair(view, value).is_some() => roots.push(value),
                Operation::Call(_) if run_length > 0 && !view.always_continues(value) => run_ends.push(stores.len()),
                _ => {}
            }
        }
        run_ends.push(stores.len());
    }

    /// Lets `seed` start a tree.
    fn grow(&mut self, seed: impl FnOnce(&mut Grower) -> Option<tree::NodeId>) -> Option<Tree> {
        if self.budget == 0 {
            return None;
        }
        let view = self.context.view();
        let mut grower =
            Grower::new(view, self.costs, &mut self.addresses, Motion::new(view, &mut self.aliases, &mut self.budget));
        let root = seed(&mut grower)?;
        Some(grower.finish(root))
    }

    /// The same for scalars whose order is free. They are given that of the tree's loads, if those are out of order.
    fn grow_in_any_order(&mut self, scalars: &mut [Value], place: Value) -> Option<Tree> {
        let tree = self.grow(|grower| Some(grower.bundle(scalars, place, 0)))?;
        let Some(order) = tree.load_order(scalars.len()) else { return Some(tree) };
        let unordered = scalars.to_vec();
        order.iter().flatten().zip(unordered).for_each(|(&lane, scalar)| scalars[lane as usize] = scalar);
        self.grow(|grower| Some(grower.bundle(scalars, place, 0)))
    }

    /// Vectorizes `tree` if that and `extra` cost less than nothing. `consume` puts the root's vector to use, and erases
    /// the tree's consumers.
    fn commit(&mut self, mut tree: Tree, extra: Cost, consume: impl FnOnce(&mut Context, Value)) -> bool {
        if !tree.has_vector_work() || profit::cost(self.context.view(), self.costs, &self.loops, &mut tree, extra) >= 0
        {
            return false;
        }
        let emitted = emit::vectors(self.context.module, self.context.function, &tree);
        consume(self.context, emitted.root);
        emitted.retire_scalars(self.context.module, self.context.function, &tree);
        if tree.nodes.values().any(|node| node.ty(self.context.view()).element().is_pointer()) {
            self.aliases.forget();
        }
        self.context.count(&TREES, 1);
        true
    }
}
