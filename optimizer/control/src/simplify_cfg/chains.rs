//! Gathers comparisons of one value with several constants into one `switch`.

use llc_ir::{AttachmentKind, BinaryOp, Block, Cursor, IntPredicate, Operation, Value};
use llc_opt_core::{Function, Int, cleanup, edges, hints};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Simplifier;
use crate::dispatch::{Case, Dispatch};
use crate::shapes;

/// A range of more numbers stays a comparison.
const MAX_RANGE: u128 = 8;
const MAX_CHAIN: usize = 256;

/// A disjunction of comparisons of one value, and at most one other condition.
#[derive(Default)]
struct Chain {
    subject: Option<Value>,
    numbers: SmallVec<[Int; 8]>,
    comparisons: usize,
    other: Option<Value>,
}

impl Simplifier<'_> {
    /// Takes in the cases of the blocks that follow on the default, and do nothing but dispatch on the same value.
    pub(super) fn absorb_dispatches(&mut self, block: Block) -> bool {
        let terminator = self.function.terminator(block);
        let Some(subject) = Dispatch::subject(self.function, terminator) else { return false };
        let successors = self.function.successors(block);
        if !successors.iter().take(2).any(|&next| self.only_dispatches(next, block, subject)) {
            return false;
        }
        let mut dispatch = Dispatch::of(self.view(), terminator);
        let mut known: FxHashSet<Value> = dispatch.cases.iter().map(|case| case.constant).collect();
        let mut absorbed = vec![block];
        while self.only_dispatches(dispatch.default, absorbed[absorbed.len() - 1], subject) && dispatch.default != block
        {
            let next = dispatch.default;
            self.keep_edges_apart(block, next);
            let more = Dispatch::of(self.view(), self.function.terminator(next));
            append(&mut dispatch, &more, &mut known);
            absorbed.push(next);
        }
        if absorbed.len() == 1 {
            return false;
        }
        dispatch.install(self.module, self.function, block);
        absorbed[1..].iter().for_each(|&next| _ = self.erase_orphan(next));
        true
    }

    /// Puts new blocks on the edges of `next` that phis or the hints of a loop must tell from those of `block`. Those
    /// that are not needed go later.
    fn keep_edges_apart(&mut self, block: Block, next: Block) {
        let function = &mut *self.function;
        let has_hints = [block, next]
            .iter()
            .any(|&it| function.attachment(function.terminator(it), AttachmentKind::LOOP).is_some());
        let successors = function.distinct_successors(next);
        let header_count = successors.iter().filter(|&&to| self.headers.contains(to)).count();
        for to in successors {
            let may_close_loop = has_hints && self.headers.contains(to);
            if !may_close_loop && function.phis(to).next().is_none() {
                continue;
            }
            if let Some(middle) = edges::split_edge(self.module, function, next, to).filter(|_| may_close_loop) {
                hints::share(function, next, middle);
                if header_count > 1 {
                    hints::forget_promises(self.module, function, middle);
                }
            }
        }
    }

    fn only_dispatches(&self, block: Block, predecessor: Block, subject: Value) -> bool {
        let function = &*self.function;
        let end = function.terminator(block);
        let is_test = |first| function.operation(end) == Operation::Branch && first == function.operand(end, 0);
        Dispatch::subject(function, end) == Some(subject)
            && function.instructions(block).all(|it| it == end || is_test(it))
            && self.is_arm(block, predecessor)
    }

    /// Makes a `switch` of a branch on `x == 1 || x == 5 || ...`, or on the negation of that.
    pub(super) fn switch_on_chain(&mut self, block: Block) -> bool {
        let branch = self.function.terminator(block);
        let condition = self.function.operand(branch, 0);
        let of_kind = |is_and| Some((is_and, Chain::of(self.function, condition, is_and)?));
        let Some((is_and, chain)) = of_kind(false).or_else(|| of_kind(true)) else { return false };
        let Some(value) = chain.subject else { return false };
        let successors = [0, 1].map(|side| self.function.successors(block)[side]);
        let [matched, default] = if is_and { [successors[1], successors[0]] } else { successors };
        let mut home = block;
        if let Some(other) = chain.other {
            home = self.function.split_block(branch);
            let location = self.function.location(branch);
            let mut builder = self.function.at(self.module, Cursor::End(block), location);
            // It now decides first, and may have been poison where the comparisons decided.
            let other = builder.freeze(other);
            let [if_true, if_false] = if is_and { [home, matched] } else { [matched, home] };
            builder.branch(other, if_true, if_false);
            drop(builder);
            edges::add_edge_like(self.function, block, matched, home, |value| value);
            if self.headers.contains(matched) && !self.headers.contains(default) {
                hints::share(self.function, home, block);
            }
        }
        let ty = self.function.ty(value);
        let cases =
            chain.numbers.iter().map(|&it| Case { constant: self.function.int(ty, it), to: matched, weight: 1 });
        let dispatch = Dispatch { value, cases: cases.collect(), default, default_weight: None };
        dispatch.install(self.module, self.function, home);
        true
    }

    /// Where the default of a `switch` only compares its value with one more constant, for a phi, adds that case.
    pub(super) fn add_tested_case(&mut self, block: Block) -> bool {
        let function = &mut *self.function;
        let Some((test, phi, head)) = tested_case(function, block) else { return false };
        let (switch, constant) = (function.terminator(head), function.operand(test, 1));
        let is_equality = function.operation(test) == Operation::ICmp(IntPredicate::Eq);
        let [if_equal, otherwise] = [is_equality, !is_equality].map(|it| function.boolean(it));
        if !function.operands(switch)[1..].contains(&constant) {
            let (join, arm) = (function.block(phi), function.add_block_after(head));
            edges::append_jump(self.module, function, arm, join);
            edges::add_edge_like(function, arm, join, block, |value| if value == test { if_equal } else { value });
            let mut dispatch = Dispatch::of_switch(function.view(self.module), switch);
            dispatch.default_weight = dispatch.default_weight.map(|weight| weight.div_ceil(2));
            dispatch.cases.push(Case { constant, to: arm, weight: dispatch.default_weight.unwrap_or(1) });
            dispatch.install(self.module, function, head);
        }
        function.replace_uses(test, otherwise);
        cleanup::erase_if_dead(self.module, function, test);
        true
    }
}

/// The comparison, the phi that it serves and the block of the `switch`.
fn tested_case(function: &Function, block: Block) -> Option<(Value, Value, Block)> {
    let test = function.first(block).filter(|&it| function.next(it) == function.last(block))?;
    matches!(function.operation(test), Operation::ICmp(predicate) if predicate.is_equality()).then_some(())?;
    let head = function.single_predecessor(block)?;
    let (switch, phi) = (function.terminator(head), function.users(test).next()?);
    let fits = function.operation(switch) == Operation::Switch
        && function.successors(head)[0] == block
        && function.operand(switch, 0) == function.operand(test, 0)
        && function.as_int(function.operand(test, 1)).is_some()
        && function.has_one_use(test)
        && function.is_phi(phi)
        && function.block(phi) == function.successors(block)[0]
        && function.incoming_from(phi, block) == Some(test);
    fits.then_some((test, phi, head))
}

/// Puts the cases of `more` in the place of the default, and shares its weight among them.
fn append(dispatch: &mut Dispatch, more: &Dispatch, known: &mut FxHashSet<Value>) {
    let default_weight = more.default_weight.unwrap_or(1);
    let total = more.cases.iter().map(|case| case.weight).sum::<u64>() + default_weight;
    if dispatch.default_weight.is_none() && more.default_weight.is_some() {
        dispatch.cases.iter_mut().for_each(|case| case.weight = total);
        dispatch.default_weight = Some(total);
    }
    let whole = u128::from(dispatch.default_weight.unwrap_or(1));
    let share = |weight: u64| (whole * u128::from(weight)).div_ceil(total.max(1).into()) as u64;
    let new = more.cases.iter().filter(|case| known.insert(case.constant));
    dispatch.cases.extend(new.map(|&case| Case { weight: share(case.weight), ..case }));
    dispatch.default = more.default;
    dispatch.default_weight = dispatch.default_weight.map(|_| share(default_weight));
}

impl Chain {
    /// With `is_and`, of a conjunction whose parts count as negated.
    fn of(function: &Function, condition: Value, is_and: bool) -> Option<Chain> {
        let mut pending = SmallVec::<[Value; 8]>::from_slice(&shapes::logical_parts(function, condition, is_and)?);
        let mut chain = Chain::default();
        for _ in 0..MAX_CHAIN {
            let Some(part) = pending.pop() else { break };
            if let Some(parts) = shapes::logical_parts(function, part, is_and) {
                pending.extend(parts);
            } else if chain.add(function, part, is_and).is_none() && chain.other.replace(part).is_some() {
                return None;
            }
        }
        chain.numbers.sort_unstable_by_key(|number| number.unsigned());
        chain.numbers.dedup();
        (pending.is_empty() && chain.comparisons > 1 && chain.numbers.len() > 1).then_some(chain)
    }

    fn add(&mut self, function: &Function, test: Value, is_negated: bool) -> Option<()> {
        let Operation::ICmp(predicate) = function.operation(test) else { return None };
        let predicate = if is_negated { predicate.inverse() } else { predicate };
        let (mut subject, bound) = (function.operand(test, 0), function.as_int(function.operand(test, 1))?);
        let (mut first, count) = match predicate {
            IntPredicate::Eq => (bound, 1),
            IntPredicate::Ult => (bound.with(0), bound.unsigned()),
            IntPredicate::Ule => (bound.with(0), bound.unsigned().checked_add(1)?),
            IntPredicate::Ugt => (bound + bound.with(1), (!bound).unsigned()),
            IntPredicate::Uge => (bound, (!bound).unsigned().checked_add(1)?),
            _ => return None,
        };
        let constant_step = |op| {
            (function.operation(subject) == Operation::Binary(op))
                .then(|| function.as_int(function.operand(subject, 1)))?
        };
        let mut free_bit = None;
        if let Some(offset) = constant_step(BinaryOp::Add).filter(|_| predicate != IntPredicate::Eq) {
            (subject, first) = (function.operand(subject, 0), first - offset);
        } else if let Some(mask) = constant_step(BinaryOp::And)
            && predicate == IntPredicate::Eq
            && (!mask).count_ones() == 1
            && bound & mask == bound
        {
            (subject, free_bit) = (function.operand(subject, 0), Some(!mask));
        }
        (count <= MAX_RANGE && *self.subject.get_or_insert(subject) == subject).then_some(())?;
        self.numbers
            .extend((0..count).map(|step| first + first.with(step as i128)).chain(free_bit.map(|it| it | first)));
        self.comparisons += 1;
        Some(())
    }
}
