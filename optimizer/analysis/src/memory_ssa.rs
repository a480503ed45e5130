//! Memory as one variable in SSA form: each instruction that may write gives a new state, and a phi joins states.
//!
//! A search for what last wrote a location then skips all other instructions, and the blocks without writes. The form is
//! a snapshot that stays true while instructions are erased or write less. Edges must not change.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use llc_ir::{Block, Intrinsic, Value};
use llc_opt_core::{Effect, View};

use crate::alias::{AliasAnalysis, Location, Place};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State(u32);
entity_impl!(State, "state");

impl State {
    pub const ENTRY: State = State(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    Entry,
    Write {
        instruction: Value,
        previous: State,
    },
    /// Of the states at the ends of the block's predecessors.
    Phi(Block),
}

pub struct MemorySsa {
    definitions: PrimaryMap<State, Definition>,
    /// What each write defines, and what each other access reads.
    of_access: SecondaryMap<Value, PackedOption<State>>,
    at_end: SecondaryMap<Block, PackedOption<State>>,
    /// The number of the search that last came to each state.
    visits: Vec<u32>,
    search: u32,
    pending: Vec<State>,
    /// How many states one question may visit.
    limit: usize,
    /// How many questions got the cautious answer because of that.
    pub capped: usize,
}

/// Some hints claim to write only so that they stay in place.
fn effect(view: View, instruction: Value) -> Effect {
    match view.effect(instruction) {
        Effect::BOTH
            if matches!(view.called_intrinsic(instruction), Some(Intrinsic::Assume | Intrinsic::NoAliasScopeDecl)) =>
        {
            Effect::NONE
        }
        effect => effect,
    }
}

impl MemorySsa {
    /// A block gets a phi if its predecessors disagree, or if it starts a cycle.
    pub fn of(view: View, limit: usize) -> MemorySsa {
        let (cfg, mut definitions) = (view.cfg(), PrimaryMap::new());
        let mut of_access = SecondaryMap::with_capacity(view.value_count());
        let mut at_end = SecondaryMap::<Block, PackedOption<State>>::with_capacity(view.block_count());
        definitions.push(Definition::Entry);
        for &block in cfg.reverse_post_order() {
            let mut incoming = cfg.predecessors(block).iter().map(|&predecessor| at_end[predecessor].expand());
            let first = incoming.next().unwrap_or(Some(State::ENTRY));
            let common = first.filter(|_| incoming.all(|state| state == first));
            let mut state = common.unwrap_or_else(|| definitions.push(Definition::Phi(block)));
            for instruction in view.instructions(block) {
                let effect = effect(view, instruction);
                if effect.writes() {
                    state = definitions.push(Definition::Write { instruction, previous: state });
                }
                if effect != Effect::NONE {
                    of_access[instruction] = state.into();
                }
            }
            at_end[block] = state.into();
        }
        let visits = vec![0; definitions.len()];
        MemorySsa { definitions, of_access, at_end, visits, search: 0, pending: Vec::new(), limit, capped: 0 }
    }

    pub fn definition(&self, state: State) -> Definition {
        self.definitions[state]
    }

    /// `None` for an instruction that is new, or does not touch memory.
    pub fn state_before(&self, instruction: Value) -> Option<State> {
        self.of_access[instruction].expand().map(|state| match self.definitions[state] {
            Definition::Write { instruction: own, previous } if own == instruction => previous,
            _ => state,
        })
    }

    pub fn state_at_end(&self, block: Block) -> Option<State> {
        self.at_end[block].expand()
    }

    /// Has `new` stand for the write `old`, whose place it takes.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.of_access[new] = self.of_access[old].take().into();
        if let Some(state) = self.of_access[new].expand()
            && let Definition::Write { instruction, .. } = &mut self.definitions[state]
            && *instruction == old
        {
            *instruction = new;
        }
    }

    pub fn states(&self) -> impl Iterator<Item = State> + use<> {
        self.definitions.keys()
    }

    /// Whether `is_harmless` accepts every write that may run between `earlier` and `later`, which it dominates.
    pub fn all_writes_between(
        &mut self,
        view: View,
        (earlier, later): (Value, Value),
        mut is_harmless: impl FnMut(Value) -> bool,
    ) -> bool {
        let Some((stop, start)) = self.state_before(earlier).zip(self.state_before(later)) else { return false };
        let mut budget = self.limit;
        self.is_clear(view, (start, stop), &mut budget, |definition| match definition {
            Definition::Write { instruction, .. } if instruction == earlier => Step::Stop,
            Definition::Write { instruction, .. } if !is_harmless(instruction) => Step::Fail,
            _ => Step::Continue,
        })
    }

    /// Whether `location` may be written between `earlier` and `later`, which it dominates. Its pointer must keep its
    /// value meanwhile, as one does that is defined before `earlier`.
    pub fn is_written_between(
        &mut self,
        view: View,
        aliases: &mut AliasAnalysis,
        ends: (Value, Value),
        location: &Location,
    ) -> bool {
        let mut place = None;
        !self.all_writes_between(view, ends, |write| {
            let place = place.get_or_insert_with(|| aliases.place(view, location));
            !writes(view, aliases, write, place)
        })
    }

    /// The nearest state that dominates `instruction`, and since which nothing has written `location`. If that is a
    /// write, it may have.
    pub fn clobber(
        &mut self,
        view: View,
        aliases: &mut AliasAnalysis,
        instruction: Value,
        location: &Location,
    ) -> Option<State> {
        let (mut state, mut budget) = (self.state_before(instruction)?, self.limit);
        let mut place = aliases.place(view, location);
        loop {
            let earlier = match self.definitions[state] {
                Definition::Entry => None,
                Definition::Write { instruction, previous } => {
                    Some(previous).filter(|_| !writes(view, aliases, instruction, &place))
                }
                Definition::Phi(block) => self.skip_phi(view, aliases, (state, block), &mut place, &mut budget),
            };
            match earlier {
                Some(earlier) if budget > 0 => (state, budget) = (earlier, budget - 1),
                _ => return Some(state),
            }
        }
    }

    /// The state at the end of the block's dominator, if nothing writes `place` from there on.
    fn skip_phi(
        &mut self,
        view: View,
        aliases: &mut AliasAnalysis,
        (phi, block): (State, Block),
        place: &mut Place,
        budget: &mut usize,
    ) -> Option<State> {
        let stop = self.at_end[view.dominators().immediate(block)?].expand()?;
        if view.loops().has_irreducible_cycles() {
            aliases.carry(view, place, view.entry());
        } else if view.loops().is_header(block) {
            aliases.carry(view, place, block);
        }
        let is_clear = self.is_clear(view, (phi, stop), budget, |definition| match definition {
            Definition::Write { instruction, .. } if writes(view, aliases, instruction, place) => Step::Fail,
            _ => Step::Continue,
        });
        is_clear.then_some(stop)
    }

    /// Follows all paths back from the first state to the second.
    fn is_clear(
        &mut self,
        view: View,
        (start, stop): (State, State),
        budget: &mut usize,
        mut judge: impl FnMut(Definition) -> Step,
    ) -> bool {
        self.search += 1;
        self.visits[stop.index()] = self.search;
        self.pending.clear();
        self.pending.push(start);
        while let Some(state) = self.pending.pop() {
            if std::mem::replace(&mut self.visits[state.index()], self.search) == self.search {
                continue;
            }
            let definition = self.definitions[state];
            let cost = if let Definition::Phi(block) = definition { view.predecessors(block).len() } else { 1 };
            let Some(rest) = budget.checked_sub(cost) else {
                self.capped += 1;
                return false;
            };
            *budget = rest;
            match (judge(definition), definition) {
                (Step::Stop, _) => {}
                (Step::Fail, _) | (_, Definition::Entry) => return false,
                (_, Definition::Write { previous, .. }) => self.pending.push(previous),
                (_, Definition::Phi(block)) => {
                    self.pending.extend(view.predecessors(block).filter_map(|source| self.at_end[source].expand()));
                }
            }
        }
        true
    }
}

enum Step {
    Continue,
    /// This path is done.
    Stop,
    Fail,
}

fn writes(view: View, aliases: &mut AliasAnalysis, instruction: Value, place: &Place) -> bool {
    !view.is_removed(instruction) && aliases.effect_on_place(view, instruction, place, Effect::WRITE).writes()
}
