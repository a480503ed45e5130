//! Reuses values, loads and calls that only read, in one cheap walk down the dominator tree.
//!
//! Each write and each join starts a new *generation* of memory, within which an address keeps its contents. With
//! `<memssa>`, the writes between two generations are also asked whether they touch the address.

use cranelift_entity::SecondaryMap;
use llc_ir::{AttachmentKind, Block, Operation, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::alias::{AliasAnalysis, Location, Tags};
use llc_opt_analysis::memory_ssa::MemorySsa;
use llc_opt_core::{Effect, View};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::numbering::{Expression, Numbering};

const PASS: &str = "early-cse";
static SIMPLIFIED: Statistic = Statistic { pass: PASS, description: "Number of instructions simplified or dead" };
static REUSED: Statistic = Statistic { pass: PASS, description: "Number of instructions reused" };
static SUBSTITUTED: Statistic = Statistic { pass: PASS, description: "Number of operands known from a condition" };
static LOADS: Statistic = Statistic { pass: PASS, description: "Number of loads removed" };
static STORES: Statistic = Statistic { pass: PASS, description: "Number of stores removed" };
static CAPPED: Statistic = Statistic { pass: PASS, description: "Number of searches for writes cut short" };

/// How many writes between two accesses are looked at.
const MAX_WRITES: usize = 100;

pub fn run(context: &mut Context) {
    let limit = context.parameters.switch("memssa", false).then(|| context.cap(MAX_WRITES));
    let mut walk = Walk {
        values: Numbering::new(context),
        limit,
        memory: None,
        accesses: FxHashMap::default(),
        call_generations: FxHashMap::default(),
        generation: 0,
        generation_count: 0,
        unread_store: None,
        loads: 0,
        stores: 0,
    };
    let (dominators, mut at_end) = (walk.values.dominators.clone(), SecondaryMap::<Block, u32>::new());
    for &block in dominators.preorder() {
        match walk.values.function.single_predecessor(block) {
            Some(source) => walk.generation = at_end[source],
            None => walk.start_generation(),
        }
        walk.visit_block(block);
        at_end[block] = walk.generation;
    }
    let Walk { values, memory, loads, stores, .. } = walk;
    let counts = values.finish().into_iter().chain([loads, stores, memory.map_or(0, |memory| memory.capped)]);
    for (statistic, count) in [&SIMPLIFIED, &REUSED, &SUBSTITUTED, &LOADS, &STORES, &CAPPED].into_iter().zip(counts) {
        context.count(statistic, count);
    }
}

struct Walk<'a> {
    values: Numbering<'a>,
    /// `None` without `<memssa>`.
    limit: Option<usize>,
    memory: Option<MemorySsa>,
    /// The loads and stores of each pointer with their generations, the latest last.
    accesses: FxHashMap<Value, SmallVec<[(Value, u32); 2]>>,
    call_generations: FxHashMap<Value, u32>,
    generation: u32,
    generation_count: u32,
    /// The last store of the block, if nothing can have seen it.
    unread_store: Option<Value>,
    loads: usize,
    stores: usize,
}

impl Walk<'_> {
    fn start_generation(&mut self) {
        self.generation_count += 1;
        self.generation = self.generation_count;
    }

    fn visit_block(&mut self, block: Block) {
        self.values.enter(block);
        self.unread_store = None;
        let mut next = self.values.function.first(block);
        while let Some(instruction) = next {
            next = self.values.function.next(instruction);
            if self.values.prepare(instruction, block, true) {
                self.visit(instruction, block);
            }
        }
    }

    fn visit(&mut self, instruction: Value, block: Block) {
        let view = self.values.view();
        let effect = match view.operation(instruction) {
            Operation::Load(access) if access.is_plain() => return self.visit_load(instruction, block),
            Operation::Store(access) if access.is_plain() => return self.visit_store(instruction, block),
            _ => view.effect(instruction),
        };
        let is_expression = !effect.writes() && Expression::can_describe(view, instruction);
        if effect != Effect::NONE || self.unread_store.is_some() && !view.always_continues(instruction) {
            self.unread_store = None;
        }
        if effect.writes() {
            self.start_generation();
        } else if is_expression && effect.reads() {
            self.visit_reading_call(instruction, block);
        } else if is_expression && let Some(expression) = self.values.number(instruction, block) {
            self.values.add(expression, instruction);
        }
    }

    /// Whether memory is of `generation` still, or else no write since `earlier` disturbs `later`.
    fn is_undisturbed(
        &mut self,
        (earlier, generation): (Value, u32),
        later: Value,
        disturbs: impl Fn(View, &mut AliasAnalysis, Value) -> bool,
    ) -> bool {
        let Some(limit) = self.limit.filter(|_| generation != self.generation) else {
            return generation == self.generation;
        };
        let Numbering { module, function, aliases, .. } = &mut self.values;
        let view = function.view(module);
        let memory = self.memory.get_or_insert_with(|| MemorySsa::of(view, limit));
        memory.all_writes_between(view, (earlier, later), |write| {
            view.is_removed(write) || !disturbs(view, aliases, write)
        })
    }

    /// The latest load or store of the same pointer as `access`, if it dominates that and has a value that `suits`.
    fn current_value(
        &mut self,
        access: Value,
        block: Block,
        suits: impl Fn(View, Value) -> bool,
    ) -> Option<(Value, Value)> {
        let view = self.values.view();
        let known = self.accesses.get_mut(&view.accessed(access)?.0)?;
        while known.last().is_some_and(|&(earlier, _)| !self.values.dominates(earlier, block)) {
            known.pop();
        }
        let &(earlier, generation) = known.last()?;
        let value =
            if matches!(view.operation(earlier), Operation::Load(_)) { earlier } else { view.operand(earlier, 0) };
        suits(view, value).then_some(())?;
        let location = Location::of(view, access)?;
        let is_invariant = view.attachment(access, AttachmentKind::INVARIANT_LOAD).is_some();
        // A store gives the memory its own type, so its tags say nothing of the writes before it.
        let location = if view.ty(access) == llc_ir::Type::VOID {
            Location::new(location.pointer, location.size)
        } else {
            location
        };
        let disturbs = |view: View, aliases: &mut AliasAnalysis, write| {
            let mut place = aliases.place(view, &location);
            if may_be_of_other_scopes(view, write, earlier, access) {
                aliases.carry_tags(view, &mut place, view.block(earlier));
            }
            aliases.effect_on_place(view, write, &place, Effect::WRITE).writes()
        };
        (is_invariant || self.is_undisturbed((earlier, generation), access, disturbs)).then_some((earlier, value))
    }

    fn remember(&mut self, access: Value, pointer: Value) {
        self.accesses.entry(pointer).or_default().push((access, self.generation));
    }

    fn visit_load(&mut self, load: Value, block: Block) {
        match self.current_value(load, block, |view, value| view.ty(value) == view.ty(load)) {
            Some((earlier, value)) => {
                self.values.weaken(earlier, load);
                self.values.replace(load, value);
                self.loads += 1;
            }
            None => {
                self.remember(load, self.values.function.operand(load, 0));
                self.unread_store = None;
            }
        }
    }

    fn visit_store(&mut self, store: Value, block: Block) {
        let same = self.current_value(store, block, |view, value| value == view.operand(store, 0));
        let function = &*self.values.function;
        if same.is_some_and(|(earlier, _)| Tags::of(function, store).keeps_type_of(Tags::of(function, earlier))) {
            self.stores += 1;
            return self.values.erase(store);
        }
        let view = self.values.view();
        let is_overwritten = |&earlier: &Value| view.accessed(earlier) == view.accessed(store);
        if let Some(earlier) = self.unread_store.replace(store).filter(is_overwritten) {
            self.stores += 1;
            self.values.erase(earlier);
        }
        self.start_generation();
        self.remember(store, self.values.function.operand(store, 1));
    }

    fn visit_reading_call(&mut self, call: Value, block: Block) {
        let expression = Expression::of(self.values.view(), call);
        let earlier =
            self.values.find_earlier(&expression, block).and_then(|it| Some((it, *self.call_generations.get(&it)?)));
        let is_current = |&(earlier, generation): &(Value, u32)| {
            let disturbs = |view: View, aliases: &mut AliasAnalysis, write: Value| {
                may_be_of_other_scopes(view, write, earlier, call) || aliases.interference(view, write, call).writes()
            };
            self.is_undisturbed((earlier, generation), call, disturbs)
        };
        match earlier.filter(is_current) {
            Some((earlier, _)) => self.values.reuse(earlier, call),
            None => {
                self.values.add(expression, call);
                self.call_generations.insert(call, self.generation);
            }
        }
    }
}

/// Whether `later` names `noalias` scopes, and a cycle that starts after `earlier` may have declared them anew since
/// `write`.
fn may_be_of_other_scopes(view: View, write: Value, earlier: Value, later: Value) -> bool {
    let tags = Tags::of(&view, later);
    tags.scopes.or(tags.excluded_scopes).is_some() && {
        let loops = view.loops();
        loops.has_irreducible_cycles()
            || loops.innermost(view.block(write)).is_some_and(|id| !loops.contains(id, view.block(earlier)))
    }
}
