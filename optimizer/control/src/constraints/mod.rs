//! `constraint-elimination`: decides comparisons from chains of others, as in `i < n`, `n <= length`, so `i < length`.
//!
//! A walk down the dominator tree keeps the inequalities that hold. They have the form `a <= b + n`, which covers
//! bounds checks and needs only a search of a graph (as in Bodík, Gupta and Sarkar's ABCD).

mod knowledge;
mod system;

use std::sync::Arc;

use knowledge::{Knowledge, Mark, is_tracked};
use llc_ir::graph::Dominators;
use llc_ir::{BinaryOp, Block, Flags, IntPredicate, Intrinsic, Module, Operation, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::simplify::Comparison;
use llc_opt_core::{Function, View};

use crate::ranges::{Counter, facts};
use crate::{refine, shapes};

static REMOVED: Statistic = Statistic { pass: "constraint-elimination", description: "Number of instructions removed" };

/// How many inequalities one proof may look at.
const MAX_STEPS: usize = 40;

struct Eliminator<'a> {
    module: &'a Module,
    function: &'a mut Function,
    dominators: Arc<Dominators>,
    knowledge: Knowledge,
}

pub fn run(context: &mut Context) {
    let (cfg, dominators, mut knowledge) =
        (context.function.cfg(), context.function.dominators(), Knowledge::default());
    knowledge.max_steps = context.cap(MAX_STEPS);
    let mut eliminator =
        Eliminator { module: context.module, function: context.function, dominators: dominators.clone(), knowledge };
    let (mut open, mut count) = (Vec::<(Block, Mark)>::new(), 0);
    for &block in dominators.preorder() {
        while let Some((_, mark)) = open.pop_if(|(above, _)| !dominators.dominates(*above, block)) {
            eliminator.knowledge.roll_back(mark);
        }
        open.push((block, eliminator.knowledge.mark()));
        if let [from, latches @ ..] = cfg.predecessors(block)
            && latches.iter().all(|&latch| dominators.dominates(block, latch))
        {
            eliminator.enter(*from, block);
        }
        let mut next = eliminator.function.first(block);
        while let Some(instruction) = next {
            next = eliminator.function.next(instruction);
            count += usize::from(eliminator.visit(instruction));
        }
    }
    context.count(&REMOVED, count);
}

impl Eliminator<'_> {
    /// For an edge that dominates `block`.
    fn enter(&mut self, from: Block, block: Block) {
        let view = self.function.view(self.module);
        for comparison in comparisons_on_edge(view, from, block) {
            self.knowledge.assume(view, comparison);
            for asked in [comparison, comparison.swapped()] {
                if asked.predicate == IntPredicate::Ne && self.counts_up_to(asked.left, asked.right, block) {
                    let view = self.function.view(self.module);
                    self.knowledge.assume(view, Comparison { predicate: IntPredicate::Ult, ..asked });
                }
            }
        }
        let view = self.function.view(self.module);
        for phi in view.phis(block).filter(|&phi| is_tracked(view, phi)) {
            assume_invariant(view, &mut self.knowledge, phi);
        }
    }

    /// Whether `phi` steps by one from below `bound`, and the loop goes round only through `block`, where they differ.
    fn counts_up_to(&self, phi: Value, bound: Value, block: Block) -> bool {
        let view = self.function.view(self.module);
        let Some(Counter { start, entry, step, .. }) = Counter::of(view, phi) else { return false };
        let header = view.block(phi);
        let is_fixed = |value| shapes::is_defined_ahead(view, value, header);
        step.is_one()
            && block != header
            && is_fixed(start)
            && is_fixed(bound)
            && view.predecessors(header).all(|source| source == entry || self.dominators.dominates(block, source))
            && self.knowledge.is_ordered(view, false, start, 0, bound)
    }

    fn visit(&mut self, instruction: Value) -> bool {
        let view = self.function.view(self.module);
        let replacement = match view.operation(instruction) {
            Operation::ICmp(_) if !self.knowledge.is_empty() => {
                let comparison = Comparison::of(&view, instruction).filter(|it| is_tracked(view, it.left));
                comparison.and_then(|it| self.knowledge.decide(view, it)).map(|holds| self.function.boolean(holds))
            }
            Operation::Binary(BinaryOp::Sub) if !self.knowledge.is_empty() && is_tracked(view, instruction) => {
                let [left, right] = [0, 1].map(|index| view.operand(instruction, index));
                if self.knowledge.is_ordered(view, false, right, 0, left) {
                    self.function.add_flags(instruction, Flags::NUW);
                }
                None
            }
            Operation::Call(_) => self.visit_call(instruction),
            _ => None,
        };
        replacement.inspect(|&new| self.function.replace(instruction, new)).is_some()
    }

    fn visit_call(&mut self, call: Value) -> Option<Value> {
        use Intrinsic::*;
        let view = self.function.view(self.module);
        let intrinsic = view.called_intrinsic(call)?;
        let predicate = match intrinsic {
            Assume => {
                comparisons_of(view, view.operand(call, 1), true)
                    .into_iter()
                    .for_each(|it| self.knowledge.assume(view, it));
                return None;
            }
            UMin => IntPredicate::Ule,
            SMin => IntPredicate::Sle,
            SMax => IntPredicate::Sge,
            UMax | USubSat | USubWithOverflow => IntPredicate::Uge,
            _ => return None,
        };
        let (left, right) = (view.operand(call, 1), view.operand(call, 2));
        (is_tracked(view, left) && !self.knowledge.is_empty()).then_some(())?;
        let mut holds = |left, right| self.knowledge.decide(view, Comparison { predicate, left, right }) == Some(true);
        if matches!(intrinsic, USubSat | USubWithOverflow) {
            return holds(left, right)
                .then(|| refine::without_overflow(self.module, self.function, call, BinaryOp::Sub, false));
        }
        holds(left, right).then_some(left).or_else(|| holds(right, left).then_some(right))
    }
}

/// What the latch demands of the next value of a counter holds of the counter, if it holds of the start.
fn assume_invariant(view: View, knowledge: &mut Knowledge, phi: Value) {
    let Some(Counter { start, entry, next, step }) = Counter::of(view, phi) else { return };
    let header = view.block(phi);
    let Some(latch) = view.predecessors(header).find(|&source| source != entry) else { return };
    for test in comparisons_on_edge(view, latch, header).into_iter().flat_map(|it| [it, it.swapped()]) {
        let predicate =
            if test.predicate == IntPredicate::Ne && step.is_one() { IntPredicate::Ult } else { test.predicate };
        if test.left == next
            && [start, test.right].into_iter().all(|it| shapes::is_defined_ahead(view, it, header))
            && [start, test.right].into_iter().all(|it| knowledge.is_defined(view, it))
            && knowledge.proves(view, Comparison { predicate, left: start, right: test.right })
        {
            knowledge.assume(view, Comparison { predicate, left: phi, right: test.right });
        }
    }
}

type Comparisons = smallvec::SmallVec<[Comparison; 2]>;

fn comparisons_on_edge(view: View, from: Block, to: Block) -> Comparisons {
    let terminator = view.terminator(from);
    match (view.operation(terminator), view.block_operands(terminator)) {
        (Operation::Branch, &[if_true, if_false]) if if_true != if_false => {
            comparisons_of(view, view.operand(terminator, 0), to == if_true)
        }
        _ => Comparisons::new(),
    }
}

fn comparisons_of(view: View, condition: Value, outcome: bool) -> Comparisons {
    let mut all = Comparisons::new();
    facts::for_each_part(&view, condition, outcome, |part, outcome| {
        let Some(comparison) = Comparison::of(&view, part).filter(|it| is_tracked(view, it.left)) else { return };
        let comparison = comparison.given(outcome);
        all.push(comparison);
        if view.flags(part).contains(Flags::SAMESIGN) {
            all.push(Comparison { predicate: shapes::other_signedness(comparison.predicate), ..comparison });
        }
    });
    all
}
