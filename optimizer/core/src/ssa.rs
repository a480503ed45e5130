//! Restores SSA form for one variable that is defined in several blocks.
//!
//! A search goes backwards from the use to the definitions, and supposes a phi in each block on the way. Those that
//! would receive one value are struck out before any is made (Braun et al., without the recursion). It needs no
//! dominators, so it works while the graph is being edited.

use llc_ir::{Block, Type, Value};
use rustc_hash::FxHashMap;

use crate::{Function, Use};

pub struct SsaUpdater {
    ty: Type,
    at_end: FxHashMap<Block, Value>,
    at_start: FxHashMap<Block, Value>,
    pub new_phis: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Known(Value),
    /// What is at the start of a block of the search.
    Node(usize),
}

#[derive(Default)]
struct Search {
    nodes: FxHashMap<Block, usize>,
    blocks: Vec<Block>,
    /// For each node: itself, or what it has been found to equal.
    equals: Vec<Source>,
    /// For each node, where its edges end in `edges`.
    ends: Vec<usize>,
    edges: Vec<(Source, Block)>,
}

impl SsaUpdater {
    pub fn new(ty: Type) -> SsaUpdater {
        SsaUpdater { ty, at_end: FxHashMap::default(), at_start: FxHashMap::default(), new_phis: Vec::new() }
    }

    /// Says what the variable holds at the end of `block`. All definitions come before the first question.
    pub fn define(&mut self, block: Block, value: Value) {
        self.at_end.insert(block, value);
    }

    /// For an instruction that has gained copies in other blocks: gives each use outside its own block the right one.
    pub fn repair(function: &mut Function, original: Value, copies: &[(Value, Block)]) {
        let home = function.block(original);
        let uses: Vec<Use> = function.uses(original).filter(|&it| function.block_of_use(it) != home).collect();
        if uses.is_empty() {
            return;
        }
        let mut updater = SsaUpdater::new(function.ty(original));
        copies.iter().chain([&(original, home)]).for_each(|&(value, block)| updater.define(block, value));
        uses.into_iter().for_each(|it| updater.rewrite(function, it));
    }

    /// Sets an operand, which must come before any definition in its user's block unless that is a phi.
    pub fn rewrite(&mut self, function: &mut Function, operand: Use) {
        let block = function.block_of_use(operand);
        let value = match function.is_phi(operand.user) {
            true => self.value_at_end(function, block),
            false => self.value_at_start(function, block),
        };
        function.set_operand(operand.user, operand.index, value);
    }

    pub fn value_at_end(&mut self, function: &mut Function, block: Block) -> Value {
        self.at_end.get(&block).copied().unwrap_or_else(|| self.value_at_start(function, block))
    }

    /// A path without a definition gives `undef`.
    pub fn value_at_start(&mut self, function: &mut Function, block: Block) -> Value {
        if !self.at_start.contains_key(&block) {
            let mut search = self.search(function, block);
            search.strike_out(function.undef(self.ty));
            self.make_phis(function, &mut search);
        }
        self.at_start[&block]
    }

    fn search(&self, function: &Function, start: Block) -> Search {
        let mut search = Search::default();
        search.node(start);
        while let Some(&block) = search.blocks.get(search.ends.len()) {
            for from in function.predecessors(block) {
                let known = self.at_end.get(&from).or_else(|| self.at_start.get(&from));
                let source = known.map_or_else(|| search.node(from), |&value| Source::Known(value));
                search.edges.push((source, from));
            }
            search.ends.push(search.edges.len());
        }
        search
    }

    fn make_phis(&mut self, function: &mut Function, search: &mut Search) {
        let count = search.blocks.len();
        let needed: Vec<usize> = (0..count).filter(|&node| search.equals[node] == Source::Node(node)).collect();
        for &node in &needed {
            search.equals[node] = Source::Known(function.add_phi(search.blocks[node], self.ty, &[]));
        }
        for node in needed {
            let phi = search.value(Source::Node(node));
            let edges = search.edges_of(node).map(|edge| (search.value(search.edges[edge].0), search.edges[edge].1));
            function.set_incoming(phi, &edges.collect::<Vec<_>>());
            self.new_phis.push(phi);
        }
        self.at_start.extend((0..count).map(|node| (search.blocks[node], search.value(Source::Node(node)))));
    }
}

impl Search {
    fn node(&mut self, block: Block) -> Source {
        Source::Node(*self.nodes.entry(block).or_insert_with(|| {
            self.equals.push(Source::Node(self.blocks.len()));
            self.blocks.push(block);
            self.blocks.len() - 1
        }))
    }

    fn edges_of(&self, node: usize) -> std::ops::Range<usize> {
        node.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[node]
    }

    fn resolve(&mut self, mut source: Source) -> Source {
        while let Source::Node(node) = source
            && self.equals[node] != source
        {
            if let Source::Node(next) = self.equals[node] {
                self.equals[node] = self.equals[next];
            }
            source = self.equals[node];
        }
        source
    }

    fn value(&mut self, source: Source) -> Value {
        let Source::Known(value) = self.resolve(source) else { panic!("every phi has been made") };
        value
    }

    /// Later nodes lie nearer to the definitions, so a round settles all but what waits for a loop.
    fn strike_out(&mut self, undefined: Value) {
        let mut open: Vec<usize> = (0..self.blocks.len()).rev().collect();
        loop {
            let count = open.len();
            open.retain(|&node| {
                let own = Source::Node(node);
                let mut others =
                    self.edges_of(node).map(|edge| self.resolve(self.edges[edge].0)).filter(|&it| it != own);
                let first = others.next().unwrap_or(Source::Known(undefined));
                let is_needed = others.any(|source| source != first);
                self.equals[node] = if is_needed { own } else { first };
                is_needed
            });
            if open.len() == count {
                return;
            }
        }
    }
}
