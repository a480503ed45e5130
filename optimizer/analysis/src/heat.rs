//! Guesses how often each block runs, from branch weights where there are any, and otherwise from the code's shape.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use llc_ir::graph::{Cfg, Frequencies, Loops, Probability};
use llc_ir::{AttributeKind, Block, IntPredicate, Operation, Value};
use llc_opt_core::{View, weights};
use smallvec::{SmallVec, smallvec};

/// The weight of an edge, by where it is sure to lead.
const DOOMED: u64 = 1;
const COLD: u64 = 1 << 16;
const USUAL: u64 = 1 << 20;
/// How many times likelier a loop is to go on than to be left by one of its exits.
const TRIPS: u64 = 31;
/// For a test that usually fails: whether a pointer is null, or a result is an error code.
const RARELY_TRUE: [u64; 2] = [3, 5];

pub struct Heat(Option<Frequencies>);

impl Heat {
    pub const UNIFORM: Heat = Heat(None);

    pub fn of(view: View) -> Heat {
        if view.next_block(view.entry()).is_none() {
            return Heat::UNIFORM;
        }
        let odds = Odds::of(view);
        Heat(Some(Frequencies::of(&view.cfg(), &odds.loops, |block| odds.edges(block))))
    }

    /// For each call of the function.
    pub fn of_block(&self, block: Block) -> f32 {
        self.0.as_ref().map_or(1.0, |frequencies| frequencies.of_block(block))
    }
}

/// How likely each edge is.
pub struct Odds<'a> {
    view: View<'a>,
    loops: Arc<Loops>,
    prospects: SecondaryMap<Block, u64>,
}

impl<'a> Odds<'a> {
    pub fn of(view: View<'a>) -> Odds<'a> {
        Odds { view, loops: view.loops(), prospects: prospects(view, &view.cfg()) }
    }

    pub fn edges(&self, block: Block) -> impl Iterator<Item = (Block, Probability)> + use<'a> {
        let weights = edge_weights(self.view, &self.loops, &self.prospects, block);
        let total = weights.iter().sum();
        let probabilities = weights.into_iter().map(move |weight| Probability::from_ratio(weight, total));
        self.view.function.successors(block).iter().copied().zip(probabilities)
    }
}

/// For each block, the weight of the likeliest way on.
fn prospects(view: View, cfg: &Cfg) -> SecondaryMap<Block, u64> {
    let is_cold =
        |it: Value| view.operation(it).call_site().is_some() && view.call_has(view.module, it, AttributeKind::Cold);
    let mut prospects = SecondaryMap::with_default(USUAL);
    for &block in cfg.reverse_post_order().iter().rev() {
        let onward = cfg.successors(block).iter().map(|&successor| prospects[successor]).max().unwrap_or(USUAL);
        prospects[block] = match view.operation(view.terminator(block)) {
            Operation::Unreachable => DOOMED,
            _ if view.landing_pad(block).is_some() => DOOMED,
            _ if view.instructions(block).any(is_cold) => onward.min(COLD),
            _ => onward,
        };
    }
    prospects
}

fn edge_weights(view: View, loops: &Loops, prospects: &SecondaryMap<Block, u64>, block: Block) -> SmallVec<[u64; 2]> {
    let (terminator, successors) = (view.terminator(block), view.successors(block));
    match view.operation(terminator) {
        Operation::Invoke(_) => return smallvec![USUAL, DOOMED],
        _ if successors.len() == 1 => return smallvec![USUAL],
        _ => {}
    }
    weights::get(view.module, &view, terminator).unwrap_or_else(|| {
        let leaves = |to| loops.innermost(block).is_some_and(|it| !loops.contains(it, to));
        let weight = |&to: &Block| prospects[to] * if leaves(to) { 1 } else { TRIPS };
        let weights: SmallVec<_> = successors.iter().map(weight).collect();
        match is_rarely_true(view, terminator).filter(|_| weights[0] == weights[1]) {
            Some(true) => RARELY_TRUE.into(),
            Some(false) => RARELY_TRUE.into_iter().rev().collect(),
            None => weights,
        }
    })
}

/// Whether the condition of a branch rarely holds or rarely fails, if its form tells.
fn is_rarely_true(view: View, terminator: Value) -> Option<bool> {
    let condition = *view.operands(terminator).first().filter(|_| view.operation(terminator) == Operation::Branch)?;
    let Operation::ICmp(predicate) = view.operation(condition) else { return None };
    let right = view.operand(condition, 1);
    match (predicate, view.as_signed(right)) {
        (IntPredicate::Eq | IntPredicate::Ne, number)
            if matches!(number, Some(0 | -1)) || view.ty(right).is_pointer() =>
        {
            Some(predicate == IntPredicate::Eq)
        }
        (IntPredicate::Slt, Some(0 | 1)) => Some(true),
        (IntPredicate::Sgt, Some(0 | -1)) => Some(false),
        _ => None,
    }
}
