//! A body that can be edited cheaply.
//!
//! Reading goes through `Deref` to the [`Body`]. Every edit goes through a method here, which keeps the lists current,
//! drops the graph analyses if an edge changed, and counts up the revision. So a pass need not say what it changed, and
//! cannot be wrong about it.

mod annotations;
mod blocks;
mod index;
mod instructions;
mod order;
mod uses;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use index::Index;
use llc_ir::graph::{Cfg, Dominators, Loops};
use llc_ir::{
    Block, Body, Builder, Changed, Cursor, GlobalNumbers, LocationId, MetadataTable, Module, Operation, Value,
};
pub use uses::Use;

#[derive(Clone)]
pub struct Function {
    body: Body,
    index: Index,
}

impl Deref for Function {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        &self.body
    }
}

impl Function {
    pub fn new(body: Body) -> Function {
        let mut index = Index::default();
        index.catch_up(&body);
        Function { body, index }
    }

    /// Lets `change` do anything to the body, and then builds the lists anew.
    pub fn rewrite<T>(&mut self, change: impl FnOnce(&mut Body) -> T) -> T {
        let result = change(&mut self.body);
        self.index = self.index.successor();
        self.index.catch_up(&self.body);
        result
    }

    /// The same for a pass of the code generator, which says whether it changed anything.
    pub fn try_rewrite(&mut self, change: impl FnOnce(&mut Body) -> llc_ir::Result<Changed>) -> llc_ir::Result<()> {
        if change(&mut self.body)? != Changed::Nothing {
            self.rewrite(|_| ());
        }
        Ok(())
    }

    /// See [`Body::share_metadata`].
    pub fn share_metadata(&mut self, table: &mut MetadataTable) {
        self.body.share_metadata(table);
    }

    pub fn verify(&self, module: &Module) -> llc_ir::Result<()> {
        let graphs = std::cell::OnceCell::new();
        llc_ir::verify::Verifier::default().body(module, &self.body, &|| {
            let (cfg, dominators) = graphs.get_or_init(|| (self.cfg(), self.dominators()));
            (cfg, dominators)
        })
    }

    /// Lets `add` make blocks, instructions and debug records. It must put each instruction in a block, and may change
    /// only what it has made.
    pub fn extend<T>(&mut self, add: impl FnOnce(&mut Body) -> T) -> T {
        let result = add(&mut self.body);
        self.index.catch_up(&self.body);
        result
    }

    /// A builder that inserts before `instruction`, with its source location.
    pub fn before<'a>(&'a mut self, module: &'a Module, instruction: Value) -> Building<'a> {
        self.at(module, Cursor::Before(instruction), self.location(instruction))
    }

    pub fn at<'a>(&'a mut self, module: &'a Module, cursor: Cursor, location: LocationId) -> Building<'a> {
        Building { builder: Builder { module, body: &mut self.body, cursor, location }, index: &mut self.index }
    }

    pub(crate) fn renumber_globals(&mut self, numbers: &GlobalNumbers) {
        self.body.renumber_globals(numbers);
    }

    /// Grows with every edit.
    pub fn revision(&self) -> u64 {
        self.index.revision
    }

    /// Grows with every edit of a block or an edge.
    pub fn graph_revision(&self) -> u64 {
        self.index.graph_revision
    }

    /// How often an indirect call has been given a function to call.
    pub fn resolved_calls(&self) -> u32 {
        self.index.resolved_calls
    }

    pub fn instruction_count(&self) -> usize {
        self.index.instruction_count
    }

    /// How many instructions have been erased since the lists were built.
    pub(crate) fn erased_count(&self) -> usize {
        self.index.erased_count
    }

    /// The operands that name `value`, in no particular order. Debug records are no uses.
    #[inline]
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> + '_ {
        self.index.uses.of(value)
    }

    /// A user comes once for each operand that names `value`.
    #[inline]
    pub fn users(&self, value: Value) -> impl Iterator<Item = Value> + '_ {
        self.uses(value).map(|it| it.user)
    }

    #[inline]
    pub fn use_count(&self, value: Value) -> u32 {
        self.index.uses.count(value)
    }

    #[inline]
    pub fn is_used(&self, value: Value) -> bool {
        self.use_count(value) > 0
    }

    #[inline]
    pub fn has_one_use(&self, value: Value) -> bool {
        self.use_count(value) == 1
    }

    /// The block in which an operand is read: for a phi, the one that the value comes from.
    pub fn block_of_use(&self, Use { user, index }: Use) -> Block {
        if self.is_phi(user) { self.block_operands(user)[index] } else { self.block(user) }
    }

    /// The block of an instruction that is in one.
    #[inline]
    pub fn block(&self, instruction: Value) -> Block {
        self.block_of(instruction).expect("the instruction is in a block")
    }

    #[inline]
    pub fn is_phi(&self, value: Value) -> bool {
        self.operation(value) == Operation::Phi
    }

    /// One for each edge, in no particular order, whether or not it can be reached.
    #[inline]
    pub fn predecessors(&self, block: Block) -> impl ExactSizeIterator<Item = Block> + Clone + '_ {
        self.index.entering[block].iter().map(|&terminator| self.block(terminator))
    }

    /// The source of the only edge to `block`.
    pub fn single_predecessor(&self, block: Block) -> Option<Block> {
        if let [terminator] = self.index.entering[block][..] { Some(self.block(terminator)) } else { None }
    }

    pub fn landing_pad(&self, block: Block) -> Option<Value> {
        Some(self.first_non_phi(block)).filter(|&first| self.operation(first).is_exception_pad())
    }

    /// The first instruction before which others may be put: it follows the phis and the landing pad.
    pub fn first_insertion_point(&self, block: Block) -> Value {
        let first = self.first_non_phi(block);
        self.next(first).filter(|_| self.operation(first).is_exception_pad()).unwrap_or(first)
    }

    /// For two instructions of one block, in constant time.
    #[inline]
    pub fn comes_before(&self, first: Value, second: Value) -> bool {
        debug_assert_eq!(self.block_of(first), self.block_of(second));
        self.index.order.comes_before(first, second)
    }

    /// Whether an instruction that stands right before `place` may use `value`.
    pub fn is_available_before(&self, dominators: &Dominators, value: Value, place: Value) -> bool {
        let Some(home) = self.block_of(value) else { return !self.is_removed(value) };
        let block = self.block(place);
        match self.operation(value) {
            Operation::Invoke(_) | Operation::CallBr(_) => {
                self.edge_dominates(dominators, home, self.successors(home)[0], block)
            }
            _ if home == block => self.comes_before(value, place),
            _ => dominators.dominates(home, block),
        }
    }

    /// Whether there is one edge from `from` to `to`, and every path to `block` takes it.
    pub fn edge_dominates(&self, dominators: &Dominators, from: Block, to: Block, block: Block) -> bool {
        let mut from_outside = self.predecessors(to).filter(|&source| !dominators.dominates(to, source));
        dominators.dominates(to, block) && from_outside.next() == Some(from) && from_outside.next().is_none()
    }

    /// This and the analyses below are kept until an edge changes. A pass may hold on to them while it edits; to ask
    /// again after each edit of the graph takes quadratic time.
    pub fn cfg(&self) -> Arc<Cfg> {
        self.index.graphs.cfg.get_or_init(|| Cfg::of(&self.body).into()).clone()
    }

    pub fn dominators(&self) -> Arc<Dominators> {
        self.index.graphs.dominators.get_or_init(|| Dominators::of(&self.cfg()).into()).clone()
    }

    pub fn loops(&self) -> Arc<Loops> {
        let find = |cfg: &Cfg| if cfg.has_cycles() { Loops::of(cfg, &self.dominators()) } else { Loops::none() };
        self.index.graphs.loops.get_or_init(|| find(&self.cfg()).into()).clone()
    }
}

/// A [`Builder`] whose work joins the function's lists when it is dropped. Through its `body`, one may change only what
/// it has made.
pub struct Building<'a> {
    builder: Builder<'a>,
    index: &'a mut Index,
}

impl<'a> Deref for Building<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl DerefMut for Building<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl Drop for Building<'_> {
    fn drop(&mut self) {
        self.index.catch_up(self.builder.body);
    }
}
