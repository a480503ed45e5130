//! Sets the budget of each call, from the level, the attributes, how often the call runs, and whether it is the last.

use llc_ir::AttributeKind::{Cold, InlineHint, MinSize, OptSize};
use llc_ir::{CallingConvention, GlobalId, Operation};
use llc_opt_analysis::call_graph::is_discardable;
use llc_opt_analysis::{ComponentContext, Shared};
use rustc_hash::FxHashMap;

use super::cost::{self, Budget};
use super::forecast::Forecast;
use super::{Site, attributes};

const DEFAULT_THRESHOLD: i32 = 225;
const SMALL_THRESHOLD: i32 = 50;
const SMALLEST_THRESHOLD: i32 = 5;
const HINT_THRESHOLD: i32 = 325;
const COLD_THRESHOLD: i32 = 45;
const HOT_THRESHOLD: i32 = 525;

/// Frequencies, for each call of the caller.
const COLD_BELOW: f32 = 0.02;
const HOT_FROM: f32 = 60.0;

/// The callee goes with its last call, so the program does not grow.
const LAST_CALL_CREDIT: i32 = 15_000;
/// What a callee may add to a frame of which there may be many.
const MAX_RECURSIVE_STACK_BYTES: u64 = 1024;

pub struct Judge<'a> {
    shared: &'a Shared<'a>,
    members: &'a FxHashMap<GlobalId, usize>,
    threshold: i32,
    /// Whether the user chose the threshold, which then also holds in functions that are optimized for size.
    is_chosen: bool,
    favours_hot_calls: bool,
    /// What the copies so far have done to the counts of references.
    gained_references: FxHashMap<GlobalId, i64>,
}

impl<'a> Judge<'a> {
    pub fn new(context: &ComponentContext<'a>, members: &'a FxHashMap<GlobalId, usize>) -> Judge<'a> {
        let of_pipeline = context.parameters.number("threshold").map(|it| it.clamp(-1, i32::MAX.into()) as i32);
        Judge {
            shared: context.shared,
            members,
            threshold: context.options.inline_threshold.or(of_pipeline).unwrap_or(DEFAULT_THRESHOLD),
            is_chosen: context.options.inline_threshold.is_some(),
            favours_hot_calls: context.parameters.switch("hot-calls", false),
            gained_references: FxHashMap::default(),
        }
    }

    /// `path` has the functions whose copies the call lies in.
    pub fn weigh(&self, site: Site, frequency: f32, path: impl Iterator<Item = GlobalId>) -> Option<Forecast> {
        let mut budget = self.budget(site, frequency);
        if self.members.contains_key(&site.callee.function()) {
            // Within a cycle, each copy brings more calls of the same kind.
            budget.threshold >>= path.filter(|function| self.members.contains_key(function)).count();
        }
        cost::estimate(site, budget).filter(|_| attributes::are_compatible(site, self.shared))
    }

    fn budget(&self, site @ Site { caller, call, callee }: Site, frequency: f32) -> Budget {
        let (ours, theirs) = (&caller.attributes().function, &callee.attributes().function);
        let is_recursive = self.members.len() > 1 || caller.mentions(caller.module, caller.function());
        let stack_bytes = if is_recursive { MAX_RECURSIVE_STACK_BYTES } else { u64::MAX };
        let mut threshold = match () {
            _ if self.is_chosen => self.threshold,
            _ if ours.has(MinSize) => self.threshold.min(SMALLEST_THRESHOLD),
            _ if ours.has(OptSize) => self.threshold.min(SMALL_THRESHOLD),
            _ => self.threshold,
        };
        let without_bonuses = |threshold| Budget { threshold, has_bonuses: false, credit: 0, stack_bytes };
        if is_last_word(site) || caller.call_site(call).convention == CallingConvention::COLD {
            return without_bonuses(0);
        }
        let credit = if self.is_last_call(site) { LAST_CALL_CREDIT } else { 0 };
        if ours.has(MinSize) {
            return Budget { credit, ..without_bonuses(threshold) };
        }
        if theirs.has(InlineHint) {
            threshold = threshold.max(HINT_THRESHOLD);
        }
        if self.favours_hot_calls && frequency >= HOT_FROM && !ours.has(OptSize) {
            threshold = threshold.max(HOT_THRESHOLD);
        } else if frequency < COLD_BELOW || theirs.has(Cold) && !self.is_chosen {
            // Even the last call stays, since it would make a caller that is not cold harder to inline.
            return without_bonuses(threshold.min(COLD_THRESHOLD));
        }
        Budget { threshold, has_bonuses: true, credit, stack_bytes }
    }

    fn references(&self, function: GlobalId) -> i64 {
        i64::from(self.shared.references[function]) + self.gained_references.get(&function).unwrap_or(&0)
    }

    fn is_last_call(&self, Site { caller, call, callee }: Site) -> bool {
        let is_local = caller.module.globals[callee.function()].linkage.is_local();
        is_local && caller.has_one_use(caller.callee(call)) && self.references(callee.function()) == 1
    }

    /// Counts a copy of `callee` that calls `targets`.
    pub fn note_copy(&mut self, callee: GlobalId, targets: impl Iterator<Item = GlobalId>) {
        *self.gained_references.entry(callee).or_default() -= 1;
        if self.references(callee) > 0 || !is_discardable(self.shared.module.globals[callee].linkage) {
            targets.for_each(|target| *self.gained_references.entry(target).or_default() += 1);
        }
    }
}

/// Whether `unreachable` follows the call, which thus runs once at most.
fn is_last_word(Site { caller, call, .. }: Site) -> bool {
    let block = caller.block_operands(call).first().copied().unwrap_or(caller.block(call));
    caller.operation(caller.terminator(block)) == Operation::Unreachable
}
