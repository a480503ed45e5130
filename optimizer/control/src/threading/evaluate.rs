//! Works out where a terminator goes when its block is reached by a given path.

use llc_ir::{Block, Operation, Value};
use llc_opt_analysis::fold;
use llc_opt_analysis::range::Range;
use llc_opt_analysis::simplify::Comparison;
use llc_opt_core::{Int, View};

use super::Threader;
use crate::ranges::transfer::{self, width};
use crate::ranges::{Place, Ranges};
use crate::shapes;

/// How many instructions of the path one question works through.
const MAX_STEPS: usize = 24;

struct Walk<'a> {
    view: View<'a>,
    ranges: &'a mut Ranges,
    /// A predecessor, and the blocks that are run after it.
    path: &'a [Block],
    /// What a phi is taken to receive, in place of what it does.
    supposed: Option<(Value, Value)>,
    steps_left: usize,
}

impl Threader<'_> {
    /// Where `block` goes at the end of `path`, which starts with a predecessor, or with an empty path in any case.
    pub(super) fn destination(&mut self, block: Block, path: &[Block]) -> Option<Block> {
        self.destination_supposing(block, path, None)
    }

    pub(super) fn destination_supposing(
        &mut self,
        block: Block,
        path: &[Block],
        supposed: Option<(Value, Value)>,
    ) -> Option<Block> {
        let terminator = self.function.terminator(block);
        let mut condition = self.function.operand(terminator, 0);
        width(self.function.ty(condition))?;
        // If nothing else sees it, poison may be frozen to whatever suits. From another block, one choice may have
        // to serve many runs of the terminator.
        if self.function.operation(condition) == Operation::Freeze
            && self.function.has_one_use(condition)
            && self.function.block(condition) == block
        {
            condition = self.function.operand(condition, 0);
        }
        let folded = self.fold_comparison(condition, path);
        let view = self.function.view(self.module);
        let range = match folded {
            Some(number) => Range::single(number),
            None if path.is_empty() => self.ranges.at(view, condition, Place::before(terminator)),
            None => Walk { view, ranges: &mut self.ranges, path, supposed, steps_left: MAX_STEPS }.range(condition),
        };
        let successors = view.block_operands(terminator);
        if view.operation(terminator) == Operation::Branch {
            return Some(successors[usize::from(range.as_single()?.is_zero())]);
        }
        (!range.is_full()).then_some(())?;
        let mut cases = view.cases(terminator).filter(|case| view.as_int(case.0).is_some_and(|it| range.contains(it)));
        let Some((_, first)) = cases.next() else { return Some(successors[0]) };
        let others = cases.try_fold(0, |count, (_, to)| (to == first).then_some(count + 1))?;
        (others == range.span() || first == successors[0]).then_some(first)
    }

    /// Comparisons of addresses and of floats, which have no ranges.
    fn fold_comparison(&mut self, condition: Value, path: &[Block]) -> Option<Int> {
        let (Operation::ICmp(_) | Operation::FCmp(_), &[from, to]) = (self.function.operation(condition), path) else {
            return None;
        };
        (self.function.block(condition) == to && !self.function.ty(self.function.operand(condition, 0)).is_integer())
            .then_some(())?;
        let operands =
            [0, 1].map(|index| shapes::on_edge(self.function, self.function.operand(condition, index), from, to));
        let result = fold::with_operands(self.module, self.function, condition, &operands)?;
        self.function.as_int(result)
    }
}

impl Walk<'_> {
    /// Where on the path, after its start, `value` is defined.
    fn position(&self, value: Value) -> Option<usize> {
        let home = self.view.block_of(value)?;
        self.path[1..].iter().position(|&block| block == home)
    }

    /// Follows phis. The flag says whether the value is from before the path, even if it is defined on it.
    fn origin(&self, mut value: Value) -> (Value, bool) {
        let mut end = self.path.len();
        loop {
            let Some(position) = self.position(value).filter(|&it| it + 1 < end) else { return (value, true) };
            if !self.view.is_phi(value) {
                return (value, false);
            }
            value = match self.supposed {
                Some((phi, instead)) if phi == value => instead,
                _ => shapes::on_edge(&self.view, value, self.path[position], self.path[position + 1]),
            };
            end = position + 1;
        }
    }

    fn start(&self) -> Place {
        Place::edge(self.view, self.path[0], self.path[1])
    }

    fn range(&mut self, value: Value) -> Range {
        let (value, is_older) = self.origin(value);
        if is_older {
            return self.ranges.at(self.view, value, self.start());
        }
        let (view, known) = (self.view, self.ranges.of(self.view, value));
        let Some(steps_left) = self.steps_left.checked_sub(1) else { return known };
        self.steps_left = steps_left;
        if let Some(Comparison { predicate, left, right }) = Comparison::of(&view, value)
            && let [(left, true), (right, true)] = [left, right].map(|it| self.origin(it))
        {
            let answer = self.ranges.decide(view, Comparison { predicate, left, right }, self.start());
            return known.intersect(transfer::truth(answer));
        }
        known.intersect(transfer::result(view, value, known.bits(), |operand| self.range(operand)).unwrap_or(known))
    }
}
