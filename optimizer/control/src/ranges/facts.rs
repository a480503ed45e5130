//! What conditions say of the values in them, and which of that holds in a block.
//!
//! A fact holds in the blocks that its edge dominates. The facts on one value are listed in the preorder of the
//! dominator tree, and each links to the nearest that encloses it, so a binary search and a short climb find those
//! that hold.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use llc_ir::graph::Dominators;
use llc_ir::{BinaryOp, Block, CastOp, Flags, IntPredicate, Intrinsic, Operation, Value};
use llc_opt_analysis::range::Range;
use llc_opt_analysis::simplify::Comparison;
use llc_opt_core::{Function, Int, View};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::transfer::{number, width};
use crate::shapes;

/// How many parts of one condition are read.
const MAX_PARTS: usize = 16;
/// How many facts that do not hold are passed on the way to one that does.
const MAX_CLIMB: usize = 32;

#[derive(Clone, Copy)]
pub enum Claim {
    Within(Range),
    /// The value stands so to another.
    Related(IntPredicate, Value),
    /// It is none of the cases of this `switch`.
    NoCase(Value),
}

pub struct Fact {
    scope: Block,
    /// The `llvm.assume` from which it holds, if not from the start of its block.
    start: Option<Value>,
    enclosing: Option<u32>,
    /// With those of the enclosing facts.
    pub range: Range,
    /// Unless it is only a range.
    pub claim: Option<Claim>,
}

pub struct Facts {
    pub dominators: Arc<Dominators>,
    /// Counts from 1. A block that was made later has 0.
    preorder: SecondaryMap<Block, u32>,
    /// An index into `lists`, whose first is empty.
    list_of: SecondaryMap<Value, u32>,
    lists: Vec<SmallVec<[u32; 3]>>,
    facts: Vec<Fact>,
}

impl Facts {
    pub fn of(view: View) -> Facts {
        let (cfg, dominators) = (view.cfg(), view.dominators());
        let (preorder, list_of, lists) = (SecondaryMap::new(), SecondaryMap::new(), vec![SmallVec::new()]);
        let mut facts = Facts { dominators: dominators.clone(), preorder, list_of, lists, facts: Vec::new() };
        let mut arms = FxHashMap::default();
        for (&block, position) in dominators.preorder().iter().zip(1..) {
            facts.preorder[block] = position;
            if let [from, rest @ ..] = cfg.predecessors(block)
                && rest.iter().all(|&latch| dominators.dominates(block, latch))
            {
                let mut add = |value, claim| facts.add(&view, value, claim, block, None);
                match arms.get(&(*from, block)) {
                    Some(&range) => limit(&view, view.operand(view.terminator(*from), 0), range, &mut add),
                    None => claims_of_edge(&view, *from, block, &mut add),
                }
            }
            if view.contents().has_intrinsic(Intrinsic::Assume) {
                for call in view.instructions(block).filter(|&it| view.called_intrinsic(it) == Some(Intrinsic::Assume))
                {
                    let mut add = |value, claim| facts.add(&view, value, claim, block, Some(call));
                    claims_of(&view, view.operand(call, 1), true, &mut add);
                }
            }
            note_arms(&view, block, &mut arms);
        }
        facts
    }

    /// Whether the block was there, and could be reached, when the facts were gathered.
    pub fn knows(&self, block: Block) -> bool {
        self.preorder[block] != 0
    }

    pub fn has_any_on(&self, value: Value) -> bool {
        self.list_of[value] != 0
    }

    fn add(&mut self, function: &Function, value: Value, claim: Claim, scope: Block, start: Option<Value>) {
        let Some(bits) = width(function.ty(value)).filter(|_| !function.is_constant(value)) else { return };
        if self.list_of[value] == 0 {
            self.list_of[value] = self.lists.len() as u32;
            self.lists.push(SmallVec::new());
        }
        let list = self.list_of[value] as usize;
        let enclosing =
            self.climb(self.lists[list].last().copied(), |fact| self.dominators.dominates(fact.scope, scope));
        let outer = enclosing.map_or(Range::full(bits), |index| self.facts[index as usize].range);
        let (range, claim) = match claim {
            Claim::Within(range) => (outer.intersect(range), None),
            _ => (outer, Some(claim)),
        };
        self.lists[list].push(self.facts.len() as u32);
        self.facts.push(Fact { scope, start, enclosing, range, claim });
    }

    fn climb(&self, first: Option<u32>, holds: impl Fn(&Fact) -> bool) -> Option<u32> {
        let outwards = std::iter::successors(first, |&index| self.facts[index as usize].enclosing);
        outwards.take(MAX_CLIMB).find(|&index| holds(&self.facts[index as usize]))
    }

    /// The facts on `value` that hold before `place`, which is in a known block, innermost first.
    pub fn before(&self, function: &Function, value: Value, place: Value) -> impl Iterator<Item = &Fact> + use<'_> {
        let (block, list) = (function.block(place), &self.lists[self.list_of[value] as usize]);
        let count = list.partition_point(|&it| self.preorder[self.facts[it as usize].scope] <= self.preorder[block]);
        let has_begun = |start| function.block_of(start) == Some(block) && function.comes_before(start, place);
        let innermost = self.climb(list[..count].last().copied(), |fact| {
            self.dominators.dominates(fact.scope, block) && (fact.scope != block || fact.start.is_none_or(has_begun))
        });
        let fact = |index: Option<u32>| index.map(|index| &self.facts[index as usize]);
        std::iter::successors(fact(innermost), move |inner| fact(inner.enclosing))
    }
}

/// Notes the numbers that lead to each destination of a `switch` but the default, in one sweep.
fn note_arms(function: &Function, block: Block, arms: &mut FxHashMap<(Block, Block), Range>) {
    let switch = function.terminator(block);
    if function.operation(switch) != Operation::Switch {
        return;
    }
    for (constant, to) in function.cases(switch).filter(|case| case.1 != function.successors(block)[0]) {
        let Some(single) = function.as_int(constant).map(Range::single) else { return };
        arms.entry((block, to)).and_modify(|range| *range = range.union(single)).or_insert(single);
    }
}

/// What taking an edge says.
pub fn claims_of_edge(function: &Function, from: Block, to: Block, claim: &mut impl FnMut(Value, Claim)) {
    let terminator = function.terminator(from);
    match (function.operation(terminator), function.block_operands(terminator)) {
        (Operation::Branch, &[if_true, if_false]) if if_true != if_false => {
            claims_of(function, function.operand(terminator, 0), to == if_true, claim);
        }
        (Operation::Switch, &[default, ref arms @ ..]) => {
            let value = function.operand(terminator, 0);
            let Some(bits) = width(function.ty(value)) else { return };
            let singles = |is_taken: bool| {
                let cases = function.cases(terminator).filter(move |case| (case.1 == to) == is_taken);
                cases.filter_map(|case| function.as_int(case.0)).map(Range::single)
            };
            if to != default {
                return limit(function, value, singles(true).fold(Range::empty(bits), Range::union), claim);
            }
            let taken = singles(false).fold(Range::empty(bits), |all, next| all.exact_union(next).unwrap_or(all));
            limit(function, value, taken.inverse(), claim);
            if !arms.contains(&default) {
                claim(value, Claim::NoCase(terminator));
            }
        }
        _ => {}
    }
}

/// Calls `visit` with a condition and with each part of it whose outcome follows.
pub fn for_each_part(function: &Function, condition: Value, outcome: bool, mut visit: impl FnMut(Value, bool)) {
    let mut pending = SmallVec::<[(Value, bool); 4]>::from_elem((condition, outcome), 1);
    for _ in 0..MAX_PARTS {
        let Some((part, outcome)) = pending.pop() else { return };
        visit(part, outcome);
        pending.extend(shapes::negated(function, part).map(|inner| (inner, !outcome)));
        pending.extend(shapes::logical_parts(function, part, outcome).into_iter().flatten().map(|it| (it, outcome)));
    }
}

pub fn claims_of(function: &Function, condition: Value, outcome: bool, claim: &mut impl FnMut(Value, Claim)) {
    for_each_part(function, condition, outcome, |part, outcome| {
        // A condition that is used once is never asked about.
        if !function.has_one_use(part) || matches!(function.operation(part), Operation::Cast(_)) {
            limit(function, part, Range::single(Int::new(1, outcome.into())), claim);
        }
        let Some(comparison) = Comparison::of(function, part) else { return };
        let Comparison { predicate, left, right } = comparison.given(outcome);
        match (number(function, left), number(function, right)) {
            (_, Some(bound)) => limit(function, left, Range::satisfying(predicate, bound), claim),
            (Some(bound), _) => limit(function, right, Range::satisfying(predicate.swapped(), bound), claim),
            _ => {
                claim(left, Claim::Related(predicate, right));
                claim(right, Claim::Related(predicate.swapped(), left));
            }
        }
    });
}

/// Claims that `value` is within `range`, and what follows for the value that it is computed from.
fn limit(function: &Function, mut value: Value, mut range: Range, claim: &mut impl FnMut(Value, Claim)) {
    for _ in 0..2 {
        claim(value, Claim::Within(range));
        let Some(source) = range_of_source(function, value, range) else { return };
        (value, range) = (function.operand(value, 0), source);
    }
    claim(value, Claim::Within(range));
}

fn range_of_source(function: &Function, value: Value, range: Range) -> Option<Range> {
    let constant = || function.as_int(function.operand(value, 1));
    let source_bits = || width(function.ty(function.operand(value, 0)));
    let flags = function.flags(value);
    Some(match function.operation(value) {
        Operation::Binary(BinaryOp::Add) => range.shifted(-constant()?),
        Operation::Binary(BinaryOp::Or) if flags.contains(Flags::DISJOINT) => range.shifted(-constant()?),
        Operation::Binary(BinaryOp::And) if !range.is_empty() && !range.contains(Int::zero(range.bits())) => {
            Range::inclusive(range.unsigned_min(), Int::all_ones(range.bits()))
        }
        Operation::Cast(op @ (CastOp::ZExt | CastOp::SExt)) => {
            let bits = source_bits()?;
            range.intersect(Range::full(bits).cast(op, range.bits())).cast(CastOp::Trunc, bits)
        }
        Operation::Cast(CastOp::Trunc) if flags.contains(Flags::NUW) => range.cast(CastOp::ZExt, source_bits()?),
        Operation::Cast(CastOp::Trunc) if flags.contains(Flags::NSW) => range.cast(CastOp::SExt, source_bits()?),
        _ => return None,
    })
}
