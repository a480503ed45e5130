//! Rewrites instructions into fewer, cheaper or more canonical ones, which are the forms that LLVM uses.
//!
//! There is one sweep, in reverse post-order, with a stack for what a rewrite touches, and no fixed point around it.
//! An instruction is first simplified, then tried with the rules in `rules/`, and then given to the functions for its
//! kind. Each of those returns what replaces it, or the instruction itself if it changed that in place. They decide
//! before they build, so an attempt that fails leaves nothing behind. No edge is added or removed during the sweep.

mod addresses;
mod aggregates;
mod allocations;
mod arithmetic;
mod building;
mod casts;
mod choices;
mod compares;
mod demanded;
mod floats;
mod intrinsics;
mod inversion;
mod library;
mod logic;
mod memory;
mod overflow;
mod permutations;
mod phis;
mod selects;
mod sinking;
mod terminators;
mod vectors;

use std::sync::{Arc, LazyLock};

use cranelift_entity::EntitySet;
use llc_ir::graph::{Cfg, Dominators};
use llc_ir::{Module, Operation, Statistic, Value};
use llc_opt_analysis::globals::GlobalFacts;
use llc_opt_analysis::known_bits::{Cache, Facts};
use llc_opt_analysis::rules::RuleSet;
use llc_opt_analysis::simplify::Simplifier;
use llc_opt_analysis::{Context, Options};
use llc_opt_core::{Function, View, cleanup, debug, edges};

static COMBINED: Statistic = Statistic { pass: "instcombine", description: "Number of insts combined" };
static ERASED: Statistic = Statistic { pass: "instcombine", description: "Number of dead inst eliminated" };
static SUNK: Statistic = Statistic { pass: "instcombine", description: "Number of instructions sunk" };
static CAPPED: Statistic = Statistic { pass: "instcombine", description: "Number of sweeps cut short" };

/// The sweep ends after so many visits for each instruction, on average.
const MAX_VISITS: usize = 40;
/// A value with more uses is not visited again when it loses one, since a visit may look at all of them.
const MAX_REMAINING_USES: u32 = 8;

pub static RULES: LazyLock<RuleSet> = LazyLock::new(|| {
    RuleSet::parse(&[
        include_str!("rules/sums.rules"),
        include_str!("rules/products.rules"),
        include_str!("rules/shifts.rules"),
        include_str!("rules/bits.rules"),
        include_str!("rules/casts.rules"),
        include_str!("rules/compares.rules"),
        include_str!("rules/selects.rules"),
        include_str!("rules/intrinsics.rules"),
    ])
});

pub fn run(context: &mut Context) {
    let budget = (context.function.instruction_count() + 8) * context.cap(MAX_VISITS);
    let counts = combine(context.module, context.function, context.options, context.globals, budget);
    for (statistic, count) in [
        (&COMBINED, counts.combined),
        (&ERASED, counts.erased),
        (&SUNK, counts.sunk),
        (&CAPPED, counts.is_capped.into()),
    ] {
        context.count(statistic, count);
    }
}

#[derive(Default)]
pub struct Counts {
    pub combined: usize,
    pub erased: usize,
    pub sunk: usize,
    pub is_capped: bool,
}

/// One sweep of at most `budget` visits.
pub fn combine(
    module: &Module,
    function: &mut Function,
    options: &Options,
    globals: &GlobalFacts,
    budget: usize,
) -> Counts {
    let mut combiner = Combiner {
        module,
        options,
        globals,
        cfg: function.cfg(),
        dominators: function.dominators(),
        cache: Cache::default(),
        pending: Vec::with_capacity(function.instruction_count() + 16),
        is_pending: EntitySet::with_capacity(function.value_count()),
        made: Vec::new(),
        place: function.terminator(function.entry()),
        dead_invokes: Vec::new(),
        counts: Counts::default(),
        function,
    };
    combiner.seed();
    combiner.sweep(budget);
    let Combiner { function, dead_invokes, counts, .. } = combiner;
    for invoke in dead_invokes {
        if matches!(function.operation(invoke), Operation::Invoke(_)) && !function.is_removed(invoke) {
            edges::invoke_to_call(module, function, invoke);
            cleanup::erase_with_operands(module, function, invoke);
        }
    }
    counts
}

struct Combiner<'a> {
    module: &'a Module,
    function: &'a mut Function,
    options: &'a Options,
    globals: &'a GlobalFacts,
    cfg: Arc<Cfg>,
    dominators: Arc<Dominators>,
    cache: Cache,
    pending: Vec<Value>,
    is_pending: EntitySet<Value>,
    /// What the present visit has added, in order.
    made: Vec<Value>,
    /// New instructions go before this one, and get its source location.
    place: Value,
    /// Unused ones, which go when the sweep is over, since each takes an edge with it.
    dead_invokes: Vec<Value>,
    counts: Counts,
}

impl Combiner<'_> {
    /// Goes backwards, and so erases whole chains of dead instructions before they can pass for uses.
    fn seed(&mut self) {
        for &block in self.cfg.reverse_post_order().iter().rev() {
            let mut next = self.function.last(block);
            while let Some(instruction) = next {
                next = self.function.previous(instruction);
                if cleanup::is_dead(self.module, self.function, instruction) {
                    debug::salvage(self.module, self.function, instruction);
                    self.function.erase(instruction);
                    self.counts.erased += 1;
                } else {
                    self.is_pending.insert(instruction);
                    self.pending.push(instruction);
                }
            }
        }
    }

    fn sweep(&mut self, budget: usize) {
        for _ in 0..budget {
            let Some(instruction) = self.pending.pop() else { return };
            self.is_pending.remove(instruction);
            if !self.function.is_removed(instruction) {
                self.visit(instruction);
            }
            while let Some(new) = self.made.pop() {
                self.revisit(new);
            }
        }
        self.counts.is_capped = !self.pending.is_empty();
    }

    fn visit(&mut self, instruction: Value) {
        if cleanup::is_dead(self.module, self.function, instruction) {
            self.counts.erased += 1;
            return self.erase(instruction);
        }
        self.place = instruction;
        self.facts().refresh(instruction);
        match self.simplifier().instruction(instruction).or_else(|| self.rewrite(instruction)) {
            None => return self.sink(instruction),
            Some(_) if self.function.is_removed(instruction) => {}
            Some(value) if value == instruction => self.changed(instruction),
            Some(value) => self.replace(instruction, value),
        }
        self.counts.combined += 1;
    }

    fn rewrite(&mut self, it: Value) -> Option<Value> {
        use Operation::*;
        match self.function.operation(it) {
            Binary(op) if op.is_float() => self.float_binary(it, op),
            Binary(op) => self.binary(it, op),
            FNeg => self.float_negation(it),
            Cast(op) => self.cast(it, op),
            ICmp(_) => self.compare(it),
            FCmp(predicate) => self.float_compare(it, predicate),
            Select => self.select(it),
            Freeze => self.freeze(it),
            Phi => self.phi(it),
            Alloca { .. } => self.alloca(it),
            Load(access) => self.load(it, access),
            Store(access) => self.store(it, access),
            GetElementPtr { source } => self.address(it, source),
            ExtractElement => self.extract_element(it),
            InsertElement => self.insert_element(it),
            ShuffleVector => self.shuffle(it),
            ExtractValue(list) => self.extract_value(it, list),
            InsertValue(list) => self.insert_value(it, list),
            Call(_) | Invoke(_) => self.call(it),
            Jump => self.merge_stores(it),
            Branch => self.branch(it),
            Switch => self.switch(it),
            Unreachable => self.unreachable(it),
            _ => None,
        }
    }

    #[inline]
    fn view(&self) -> View<'_> {
        self.function.view(self.module)
    }

    #[inline]
    fn facts(&self) -> Facts<'_> {
        Facts { view: self.view(), cache: Some(&self.cache) }
    }

    #[inline]
    fn simplifier(&mut self) -> Simplifier<'_> {
        Simplifier { module: self.module, function: self.function, cache: Some(&self.cache) }
    }

    #[inline]
    fn revisit(&mut self, value: Value) {
        if self.function.block_of(value).is_some() && self.is_pending.insert(value) {
            self.pending.push(value);
        }
    }

    /// For an instruction that has been changed in place.
    fn changed(&mut self, instruction: Value) {
        self.cache.forget(self.function, instruction);
        self.pending.extend(self.function.users(instruction).filter(|&user| self.is_pending.insert(user)));
        self.revisit(instruction);
    }

    /// For a value that has lost a use. It may be dead now, or free for its last user to change.
    fn released(&mut self, value: Value) {
        if self.function.block_of(value).is_some() && self.function.use_count(value) <= MAX_REMAINING_USES {
            if let Some(user) = self.only_user(value) {
                self.revisit(user);
            }
            self.revisit(value);
        }
    }

    #[inline]
    fn only_user(&self, value: Value) -> Option<Value> {
        self.function.has_one_use(value).then(|| self.function.users(value).next())?
    }

    fn replace(&mut self, old: Value, new: Value) {
        self.cache.forget(self.function, old);
        self.pending.extend(self.function.users(old).filter(|&user| self.is_pending.insert(user)));
        self.function.replace(old, new);
        self.release_operands(old);
    }

    fn erase(&mut self, instruction: Value) {
        debug::salvage(self.module, self.function, instruction);
        self.function.erase(instruction);
        self.release_operands(instruction);
    }

    fn release_operands(&mut self, instruction: Value) {
        (0..self.function.operands(instruction).len())
            .for_each(|index| self.released(self.function.operand(instruction, index)));
    }

    /// Erases the instruction in hand, which has no uses.
    fn erased(&mut self, instruction: Value) -> Option<Value> {
        self.erase(instruction);
        Some(instruction)
    }

    /// Changes the instruction in hand.
    fn with_operand(&mut self, instruction: Value, index: usize, value: Value) -> Option<Value> {
        let old = self.function.operand(instruction, index);
        self.function.set_operand(instruction, index, value);
        self.released(old);
        Some(instruction)
    }
}
