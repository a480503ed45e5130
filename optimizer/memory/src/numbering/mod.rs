//! What early-cse and gvn share: a walk down the dominator tree that replaces each value by an earlier, equal one.

mod equalities;
mod expressions;

use std::sync::Arc;

use cranelift_entity::EntitySet;
use equalities::Equalities;
pub use expressions::Expression;
use expressions::Table;
use llc_ir::graph::Dominators;
use llc_ir::{Block, Intrinsic, Module, Operation, Value};
use llc_opt_analysis::alias::AliasAnalysis;
use llc_opt_analysis::{Context, simplify};
use llc_opt_core::{Function, View, cleanup, edges, hints, merge};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// How many values of one expression are tried for a block that the walk has left.
const MAX_CANDIDATES: usize = 8;

pub struct Numbering<'a> {
    pub module: &'a Module,
    pub function: &'a mut Function,
    pub aliases: AliasAnalysis<'a>,
    /// As at the start. Ask through [`Numbering::dominates`].
    pub dominators: Arc<Dominators>,
    /// For each block that has been put on an edge, the source of that.
    origins: FxHashMap<Block, Block>,
    table: Table,
    equalities: Equalities,
    /// Instructions with an operand that has changed.
    changed: EntitySet<Value>,
    /// What may be dead. It goes at the end, so that the walk never loses its place.
    doubtful: Vec<Value>,
    pub simplified: usize,
    pub reused: usize,
    pub substituted: usize,
}

impl<'a> Numbering<'a> {
    pub fn new(context: &'a mut Context) -> Numbering<'a> {
        Numbering {
            module: context.module,
            aliases: AliasAnalysis::new(context),
            dominators: context.function.dominators(),
            origins: FxHashMap::default(),
            table: Table::with_capacity(context.function.instruction_count() / 2),
            equalities: Equalities::default(),
            changed: EntitySet::new(),
            doubtful: Vec::new(),
            simplified: 0,
            reused: 0,
            substituted: 0,
            function: context.function,
        }
    }

    #[inline]
    pub fn view(&self) -> View<'_> {
        self.function.view(self.module)
    }

    /// The block that stands for `block` in the graph as it was.
    #[inline]
    pub fn origin(&self, block: Block) -> Block {
        if self.origins.is_empty() { block } else { self.origins.get(&block).copied().unwrap_or(block) }
    }

    /// Whether `value` may be used at the end of `block`.
    #[inline]
    pub fn dominates(&self, value: Value, block: Block) -> bool {
        match self.function.block_of(value) {
            Some(home) if self.origin(home) != home => home == block,
            Some(home) => self.dominators.dominates(home, self.origin(block)),
            None => !self.function.is_removed(value),
        }
    }

    /// A block that runs only on the way from `source` to `block`. The edge is split if need be.
    pub fn block_on_edge(&mut self, source: Block, block: Block) -> Option<Block> {
        if self.function.operation(self.function.terminator(source)) == Operation::Jump {
            return Some(source);
        }
        let middle = edges::split_edge(self.module, self.function, source, block)?;
        self.origins.insert(middle, source);
        let leads_back = |to: Block| self.dominators.dominates(self.origin(to), source);
        if leads_back(block) && !self.function.successors(source).iter().any(|&to| to != middle && leads_back(to)) {
            hints::transfer(self.function, source, middle);
        }
        Some(middle)
    }

    /// Learns what holds on entering `block`.
    pub fn enter(&mut self, block: Block) {
        let source = {
            let is_outside = |&source: &Block| !self.dominators.dominates(block, self.origin(source));
            let mut entering = self.function.predecessors(block).filter(is_outside);
            entering.next().filter(|_| entering.next().is_none())
        };
        if let Some(source) = source {
            self.equalities.enter(self.module, self.function, &self.dominators, source, block);
        }
    }

    /// Applies what is known to the operands of `instruction`, and removes it if it is dead or simplifies. Returns
    /// whether it is still of interest. Unless `simplifies_all`, only a change of its operands is a reason to try.
    #[inline]
    pub fn prepare(&mut self, instruction: Value, block: Block, simplifies_all: bool) -> bool {
        if cleanup::is_dead(self.module, self.function, instruction) {
            self.doubtful.push(instruction);
            return false;
        }
        if !self.equalities.is_empty() {
            self.substitute_operands(instruction, block);
        }
        match self.function.operation(instruction) {
            Operation::Switch => self.equalities.note_switch(self.function, instruction),
            Operation::Call(_) if self.view().called_intrinsic(instruction) == Some(Intrinsic::Assume) => {
                let fact = (self.function.operand(instruction, 1), true);
                self.equalities.assume(self.module, self.function, &self.dominators, fact, block);
                return false;
            }
            _ if simplifies_all || self.changed.contains(instruction) => return !self.simplify(instruction),
            _ => {}
        }
        true
    }

    #[inline]
    fn substitute_operands(&mut self, instruction: Value, block: Block) {
        let is_phi = self.function.is_phi(instruction);
        for index in 0..self.function.operands(instruction).len() {
            let operand = self.function.operand(instruction, index);
            let place = if is_phi { self.origin(self.function.block_operands(instruction)[index]) } else { block };
            let Some(equal) = self.equalities.find(&self.dominators, operand, place) else { continue };
            if !self.function.is_removed(equal) && self.view().operand_may_vary(instruction, index) {
                self.function.set_operand(instruction, index, equal);
                self.changed.insert(instruction);
                self.doubtful.push(operand);
                self.substituted += 1;
            }
        }
    }

    fn simplify(&mut self, instruction: Value) -> bool {
        let Some(value) = simplify::instruction(self.module, self.function, instruction) else { return false };
        let is_removable = self.view().is_removable(instruction);
        if is_removable {
            self.replace(instruction, value);
            self.simplified += 1;
        }
        is_removable
    }

    pub fn replace(&mut self, old: Value, new: Value) {
        self.function.users(old).for_each(|user| _ = self.changed.insert(user));
        self.function.replace_uses(old, new);
        self.erase(old);
    }

    pub fn erase(&mut self, instruction: Value) {
        self.function.erase(instruction);
        let function = &*self.function;
        self.doubtful.extend(function.operands(instruction).iter().filter(|&&operand| !function.is_used(operand)));
    }

    /// Weakens the promises of `kept` to those of `other`, for which it comes to stand. A phi that has replaced the
    /// same expression passes that on.
    pub fn weaken(&mut self, kept: Value, other: Value) {
        if !self.function.is_phi(kept) || self.function.is_phi(other) {
            return self.weaken_instruction(kept, other);
        }
        let mut parts = SmallVec::<[Value; 8]>::from_elem(kept, 1);
        let mut seen = FxHashSet::default();
        while let Some(part) = parts.pop() {
            if !self.function.is_phi(part) {
                self.weaken_instruction(part, other);
            } else if seen.insert(part) {
                parts.extend_from_slice(self.function.operands(part));
            }
        }
    }

    fn weaken_instruction(&mut self, kept: Value, other: Value) {
        let flags = self.function.flags(kept);
        merge::reuse(self.module, self.function, kept, other);
        if self.function.flags(kept) != flags {
            self.aliases.forget_addresses();
        }
    }

    pub fn reuse(&mut self, kept: Value, other: Value) {
        self.weaken(kept, other);
        self.replace(other, kept);
        self.reused += 1;
    }

    /// An equal value that comes before, for the block in hand.
    #[inline]
    pub fn find(&self, expression: &Expression, block: Block) -> Option<Value> {
        self.table.values(expression).next().filter(|&value| self.dominates(value, block))
    }

    /// The same for the end of a block that the walk has left.
    pub fn find_earlier(&self, expression: &Expression, block: Block) -> Option<Value> {
        self.table.values(expression).take(MAX_CANDIDATES).find(|&value| self.dominates(value, block))
    }

    #[inline]
    pub fn add(&mut self, expression: Expression, value: Value) {
        self.table.add(expression, value);
    }

    /// Replaces an instruction that reads no memory if an equal value is at hand. If not, returns its expression.
    #[inline]
    pub fn number(&mut self, instruction: Value, block: Block) -> Option<Expression> {
        let expression = Expression::of(self.view(), instruction);
        if let Some(earlier) = self.find(&expression, block) {
            self.reuse(earlier, instruction);
        } else if let Some(outcome) = self.decide_by_inverse(instruction, block) {
            self.replace(instruction, outcome);
            self.simplified += 1;
        } else {
            return Some(expression);
        }
        None
    }

    #[inline]
    fn decide_by_inverse(&mut self, compare: Value, block: Block) -> Option<Value> {
        let inverse = match self.function.operation(compare) {
            _ if self.equalities.is_empty() => return None,
            Operation::ICmp(predicate) => Operation::ICmp(predicate.inverse()),
            Operation::FCmp(predicate) => Operation::FCmp(predicate.inverse()),
            _ => return None,
        };
        let opposite =
            self.find(&Expression::like(self.view(), compare, inverse, self.function.operands(compare)), block)?;
        let outcome = self.function.as_integer(self.equalities.find(&self.dominators, opposite, block)?)?;
        Some(self.function.boolean(outcome == 0))
    }

    /// Erases what has died, and tells how many values were simplified, reused and substituted.
    pub fn finish(mut self) -> [usize; 3] {
        while let Some(value) = self.doubtful.pop() {
            self.simplified += cleanup::erase_if_dead(self.module, self.function, value);
        }
        [self.simplified, self.reused, self.substituted]
    }
}
