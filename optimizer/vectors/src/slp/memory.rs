//! Which accesses are neighbours in memory, and whether they can be brought together in their block.

use llc_ir::Value;
use llc_opt_analysis::alias::{self, AliasAnalysis};
use llc_opt_core::address::Base;
use llc_opt_core::{Effect, View};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::tree::Bundle;
use crate::lanewise::{is_memory_lane, lane_bytes};

/// How many instructions may lie between the first and the last access of a bundle.
const MAX_SPAN: usize = 512;

pub fn is_simple_access(view: View, value: Value) -> bool {
    view.operation(value).access().is_some_and(|access| access.is_plain())
        && view.accessed(value).is_some_and(|(_, ty)| is_memory_lane(ty))
}

/// The first and the last of some instructions of one block.
pub fn span(view: View, instructions: &[Value]) -> (Value, Value) {
    instructions.iter().fold((instructions[0], instructions[0]), |(first, last), &it| {
        (if view.comes_before(it, first) { it } else { first }, if view.comes_before(last, it) { it } else { last })
    })
}

/// Addresses that differ by a number have the same `base`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub base: usize,
    offset: i64,
}

impl Address {
    pub fn distance_to(self, other: Address) -> Option<i64> {
        other.offset.checked_sub(self.offset).filter(|_| self.base == other.base)
    }
}

type Terms = SmallVec<[(Value, u8, i64); 2]>;

#[derive(Default)]
pub struct Addresses {
    of_accesses: FxHashMap<Value, Address>,
    bases: FxHashMap<(Base, Terms), usize>,
}

impl Addresses {
    pub fn of(&mut self, view: View, access: Value) -> Address {
        *self.of_accesses.entry(access).or_insert_with(|| {
            let address = alias::Address::of(view, view.accessed(access).expect("it is a load or a store").0);
            let mut terms: Terms = address.terms().map(|term| (term.value, term.extension as u8, term.scale)).collect();
            terms.sort_unstable();
            let fresh = self.bases.len();
            Address { base: *self.bases.entry((address.base, terms)).or_insert(fresh), offset: address.offset }
        })
    }

    /// For two loads of one type.
    pub fn lanes_apart(&mut self, view: View, from: Value, to: Value) -> Option<i64> {
        self.of(view, from).distance_to(self.of(view, to))?.checked_div(lane_bytes(view.ty(from)))
    }

    pub fn sorted_if_adjacent(&mut self, view: View, loads: &[Value]) -> Option<Bundle> {
        let mut sorted: SmallVec<[_; 8]> = loads.iter().map(|&load| (self.of(view, load), load)).collect();
        sorted.sort_unstable();
        let size = lane_bytes(view.ty(loads[0]));
        let is_adjacent = sorted.windows(2).all(|pair| pair[0].0.distance_to(pair[1].0) == Some(size));
        is_adjacent.then(|| sorted.iter().map(|it| it.1).collect())
    }
}

/// Moves the accesses of one tree.
pub struct Motion<'a, 'c> {
    view: View<'a>,
    aliases: &'a mut AliasAnalysis<'c>,
    budget: &'a mut usize,
    /// The tree's stores, and the last of them, where they all go.
    stores: Option<(Bundle, Value)>,
}

impl<'a, 'c> Motion<'a, 'c> {
    pub fn new(view: View<'a>, aliases: &'a mut AliasAnalysis<'c>, budget: &'a mut usize) -> Motion<'a, 'c> {
        Motion { view, aliases, budget, stores: None }
    }

    pub fn spend(&mut self, effort: usize) {
        *self.budget = self.budget.saturating_sub(effort);
    }

    /// The place for the vector store.
    pub fn sink_stores(&mut self, stores: &[Value]) -> Option<Value> {
        let (first, last) = span(self.view, stores);
        self.can_move(stores, first, last).then_some(())?;
        self.stores = Some((stores.into(), last));
        Some(last)
    }

    /// The place for the vector load: that of the last load, or else of the first.
    pub fn join_loads(&mut self, loads: &[Value]) -> Option<Value> {
        let (view, (first, last)) = (self.view, span(self.view, loads));
        // Only through a phi can a load feed stores that come before it.
        if self.stores.as_ref().is_some_and(|it| view.block(it.1) == view.block(last) && view.comes_before(it.1, last))
        {
            return None;
        }
        [(first, last), (last, first)].into_iter().find(|&(from, to)| self.can_move(loads, from, to)).map(|it| it.1)
    }

    /// Whether all of `accesses`, which lie between `from` and `to`, can go to `to`. The tree's stores are not in the
    /// way of its loads: they move further.
    fn can_move(&mut self, accesses: &[Value], from: Value, to: Value) -> bool {
        let view = self.view;
        let (sinks, writes) = (view.comes_before(from, to), view.effect(from).writes());
        let path = std::iter::successors(Some(from), |&it| if sinks { view.next(it) } else { view.previous(it) });
        let mut moving = Bundle::new();
        for instruction in path.take(MAX_SPAN) {
            let effect = view.effect(instruction);
            let is_ours = self.stores.as_ref().is_some_and(|it| it.0.contains(&instruction));
            if accesses.contains(&instruction) {
                moving.push(instruction);
                if instruction == to {
                    return true;
                }
            } else if (writes || !sinks) && !view.always_continues(instruction) {
                return false;
            } else if !is_ours && (effect.writes() || writes && effect.reads()) {
                self.spend(moving.len());
                let mut effects = moving.iter().map(|&it| self.aliases.interference(view, instruction, it));
                if effects.any(|effect| effect.writes() || writes && effect != Effect::NONE) {
                    return false;
                }
            }
        }
        false
    }
}
