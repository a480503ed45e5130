//! Makes a `switch` smaller, or a plain branch of it.

use llc_ir::{AttachmentKind, BinaryOp, Block, IntPredicate, Intrinsic, Operation, Value};
use llc_opt_analysis::known_bits::{self, KnownBits};
use llc_opt_analysis::range::Range;
use llc_opt_core::{Int, edges, weights};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Simplifier;
use super::tables::{is_dense, numbered};
use crate::dispatch::Dispatch;
use crate::shapes;

/// Fewer cases get no jump table, however dense they are.
const MIN_COMPRESSED_CASES: usize = 4;

impl Simplifier<'_> {
    /// Drops the cases that go where the default goes or that cannot occur, and the default if it cannot.
    pub(super) fn prune_cases(&mut self, block: Block) -> bool {
        let view = self.view();
        let (switch, default) = (view.terminator(block), view.successors(block)[0]);
        let known = known_bits::of(view, view.operand(switch, 0));
        let allows = |(known, number): (KnownBits, Int)| {
            !known.differs_from(KnownBits::of_number(number)) && Range::of_bits(known).contains(number)
        };
        let is_possible = |constant| known.zip(view.as_int(constant)).is_none_or(allows);
        let is_needed = |constant, to| to != default && is_possible(constant);
        let needed = view.cases(switch).filter(|&(constant, to)| is_needed(constant, to)).count();
        let is_complete =
            known.is_some_and(|it| 1usize.checked_shl((!(it.zeros | it.ones)).count_ones()) == Some(needed));
        let closes = is_complete && !shapes::is_dead_end(&view, default);
        if needed == view.cases(switch).len() && !closes {
            return false;
        }
        let mut dispatch = Dispatch::of_switch(view, switch);
        let merged: u64 = dispatch.cases.iter().filter(|case| case.to == default).map(|case| case.weight).sum();
        dispatch.default_weight = dispatch.default_weight.map(|weight| weight + merged);
        dispatch.cases.retain(|case| is_needed(case.constant, case.to));
        if closes {
            dispatch.close(self.module, self.function, block);
        }
        dispatch.install(self.module, self.function, block);
        true
    }

    pub(super) fn branch_on_select(&mut self, block: Block) -> bool {
        let function = &mut *self.function;
        let switch = function.terminator(block);
        let select = function.operand(switch, 0);
        if function.operation(select) != Operation::Select {
            return false;
        }
        let destination = |index| edges::destination_for(function, switch, function.operand(select, index));
        let [Some(if_true), Some(if_false)] = [1, 2].map(destination) else { return false };
        let weights = weights::get(self.module, function, select).map(|it| [it[0], it[1]]);
        shapes::set_branch(self.module, function, block, (function.operand(select, 0), [if_true, if_false]), weights);
        true
    }

    /// Uses one of the empty arms that bring the same values to the same block, with the same hints for a loop.
    pub(super) fn merge_equal_arms(&mut self, block: Block) -> bool {
        let view = self.view();
        let mut arms = view.distinct_successors(block);
        arms.retain(|arm| {
            shapes::is_bare(&view, *arm) && shapes::jump_target(&view, *arm).is_some() && view.label(*arm).is_none()
        });
        if arms.len() < 2 {
            return false;
        }
        let mut results: FxHashMap<Block, SmallVec<[Value; 2]>> =
            arms.iter().map(|&it| (it, SmallVec::new())).collect();
        let mut joins: SmallVec<[Block; 4]> = arms.iter().map(|&arm| view.successors(arm)[0]).collect();
        joins.sort_unstable();
        joins.dedup();
        for (value, source) in joins.iter().flat_map(|&join| view.phis(join)).flat_map(|phi| view.incoming(phi)) {
            results.entry(source).and_modify(|values| values.push(value));
        }
        let mut leaders = FxHashMap::default();
        let hints = |arm: Block| view.attachment(view.terminator(arm), AttachmentKind::LOOP);
        let leader =
            |&arm: &Block| (arm, *leaders.entry((view.successors(arm)[0], &results[&arm], hints(arm))).or_insert(arm));
        let replacements: FxHashMap<Block, Block> = arms.iter().map(leader).filter(|(arm, it)| arm != it).collect();
        let switch = view.terminator(block);
        for index in (0..self.function.successors(block).len()).rev() {
            if let Some(&leader) = replacements.get(&self.function.successors(block)[index]) {
                self.function.set_block_operand(switch, index, leader);
            }
        }
        !replacements.is_empty()
    }

    /// Makes a comparison of a `switch` that has one case, or two destinations of which one takes a run of numbers.
    pub(super) fn compare_instead(&mut self, block: Block) -> bool {
        let view = self.view();
        let (switch, successors) = (view.terminator(block), view.successors(block));
        let is_closed = shapes::is_dead_end(&view, successors[0]);
        let first = successors[1];
        let other = successors[1..].iter().find(|&&to| to != first).filter(|_| is_closed).unwrap_or(&successors[0]);
        let destinations = [first, *other];
        if !successors[1..].iter().all(|to| destinations.contains(to))
            || successors.len() > 2 && !self.settings.compares_ranges
        {
            return false;
        }
        let dispatch = Dispatch::of_switch(view, switch);
        let run_to = |side: usize| {
            let cases = dispatch.cases.iter().filter(|case| case.to == destinations[side]);
            Some((side, run_of(cases.map(|case| view.as_int(case.constant)).collect::<Option<_>>()?)?))
        };
        let Some((side, (start, count))) = run_to(0).or_else(|| is_closed.then(|| run_to(1))?) else { return false };
        let weight = |to| dispatch.cases.iter().filter(|case| case.to == to).map(|case| case.weight).sum::<u64>();
        let to = [destinations[side], destinations[1 - side]];
        let weights = dispatch.default_weight.map(|rest| [weight(to[0]), weight(to[1]) + rest]);
        let ty = view.ty(dispatch.value);
        let [start_value, offset, bound] = [start, -start, count].map(|number| self.function.int(ty, number));
        let mut builder = self.function.before(self.module, switch);
        let condition = if count.is_one() {
            builder.icmp(IntPredicate::Eq, dispatch.value, start_value)
        } else {
            let index =
                if start.is_zero() { dispatch.value } else { builder.binary(BinaryOp::Add, dispatch.value, offset) };
            builder.icmp(IntPredicate::Ult, index, bound)
        };
        drop(builder);
        shapes::set_branch(self.module, self.function, block, (condition, to), weights);
        true
    }

    /// Has phis receive the value of the `switch` in place of the constants of its cases, so that arms become alike.
    pub(super) fn forward_condition(&mut self, block: Block) -> bool {
        let function = &*self.function;
        let switch = function.terminator(block);
        let (value, mut entries) = (function.operand(switch, 0), SmallVec::<[(Value, usize); 8]>::new());
        let is_empty = |arm| function.single_predecessor(arm).is_some() && shapes::is_bare(function, arm);
        let constants: FxHashMap<Block, Value> =
            function.cases(switch).filter(|case| is_empty(case.1)).map(|(constant, arm)| (arm, constant)).collect();
        let mut joins: SmallVec<[Block; 4]> =
            constants.keys().filter_map(|&arm| shapes::jump_target(function, arm)).collect();
        joins.sort_unstable();
        joins.dedup();
        for phi in joins.into_iter().flat_map(|join| function.phis(join)) {
            let places = function.incoming(phi).enumerate().filter(|(_, (it, from))| constants.get(from) == Some(it));
            entries.extend(places.map(|(index, _)| (phi, index)));
        }
        let function = &mut *self.function;
        let revision = function.revision();
        for &(phi, index) in entries.chunk_by(|first, second| first.0 == second.0).filter(|it| it.len() > 1).flatten() {
            function.set_operand(phi, index, value);
        }
        function.revision() != revision
    }

    /// Makes cases dense that are spaced by a power of two. A rotation sends the numbers between them to the default.
    pub(super) fn compress_cases(&mut self, block: Block) -> bool {
        let view = self.view();
        let switch = view.terminator(block);
        let ty = view.ty(view.operand(switch, 0));
        if view.cases(switch).len() < MIN_COMPRESSED_CASES || ![8, 16, 32, 64].contains(&ty.bits()) {
            return false;
        }
        let mut dispatch = Dispatch::of_switch(view, switch);
        let Some((start, indices)) = numbered(view, &dispatch) else { return false };
        let last = indices.iter().copied().max().unwrap_or(0);
        let shift = indices.iter().fold(0, |bits, index| bits | index).trailing_zeros();
        if is_dense(indices.len(), last) || !is_dense(indices.len(), last >> shift) {
            return false;
        }
        for (case, index) in dispatch.cases.iter_mut().zip(indices) {
            case.constant = self.function.integer(ty, index >> shift);
        }
        let (offset, amount) = (self.function.int(ty, -start), self.function.integer(ty, (ty.bits() - shift).into()));
        let mut builder = self.function.before(self.module, switch);
        let index = builder.binary(BinaryOp::Add, dispatch.value, offset);
        dispatch.value = builder.call_intrinsic(Intrinsic::Fshl, ty, &[index, index, amount]);
        drop(builder);
        dispatch.install(self.module, self.function, block);
        true
    }
}

/// The first and the count of distinct numbers that follow one another, perhaps round the end, and are not all.
fn run_of(mut numbers: SmallVec<[Int; 8]>) -> Option<(Int, Int)> {
    numbers.sort_unstable_by_key(|number| number.unsigned());
    let previous = numbers.last().into_iter().chain(&numbers);
    let mut starts = numbers.iter().zip(previous).filter(|&(&it, &previous)| it != previous + it.with(1));
    let (&start, _) = starts.next()?;
    starts.next().is_none().then(|| (start, start.with(numbers.len() as i128)))
}
