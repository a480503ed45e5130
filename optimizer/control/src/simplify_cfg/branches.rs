//! Conditional branches whose outcome follows from what precedes them, or that can be joined with the next.

use llc_ir::{AttachmentKind, Block, Operation, Value};
use llc_opt_analysis::simplify;
use llc_opt_core::{edges, weights};
use smallvec::SmallVec;

use super::Simplifier;
use super::selects::{is_nearly_certain, speculation_cost};
use crate::{duplicate, shapes};

/// How many blocks upwards a deciding branch is looked for.
const MAX_IMPLICATION_STEPS: usize = 2;
/// The largest block that is copied for the predecessors that decide its branch.
const MAX_THREADED_SIZE: usize = 10;

impl Simplifier<'_> {
    pub(super) fn follow_implication(&mut self, block: Block) -> bool {
        let view = self.view();
        let condition = view.operand(view.terminator(block), 0);
        let entering = |to: Block| view.single_predecessor(to).filter(|&from| from != block).map(|from| (from, to));
        let verdict = |(from, to): (Block, Block)| {
            let branch = Some(view.terminator(from)).filter(|&it| view.operation(it) == Operation::Branch)?;
            simplify::implied(view, view.operand(branch, 0), view.successors(from)[0] == to, condition)
        };
        let above = std::iter::successors(entering(block), |&(from, _)| entering(from));
        let Some(holds) = above.take(MAX_IMPLICATION_STEPS).find_map(verdict) else { return false };
        edges::jump_to(self.module, self.function, block, self.function.successors(block)[usize::from(!holds)]);
        true
    }

    /// Leads the edges that give the condition, a phi, a constant past a small block whose values are its own.
    pub(super) fn thread_constant_phi(&mut self, block: Block) -> bool {
        let view = self.view();
        let branch = view.terminator(block);
        let phi = view.operand(branch, 0);
        if !view.is_phi(phi) || view.block(phi) != block || self.headers.contains(block) {
            return false;
        }
        let stays_inside = |value| view.users(value).all(|user| view.block(user) == block && !view.is_phi(user));
        let is_small = duplicate::cost(view, block, MAX_THREADED_SIZE).is_some();
        if !is_small || !view.instructions(block).all(stays_inside) {
            return false;
        }
        let constant = |(value, source)| view.as_integer(value).filter(|_| edges::can_redirect(&view, source));
        let Some(first) = view.incoming(phi).find_map(constant) else { return false };
        let mut sources: SmallVec<[Block; 4]> =
            view.incoming(phi).filter(|&it| constant(it) == Some(first)).map(|(_, source)| source).collect();
        sources.sort_unstable();
        sources.dedup();
        let destination = view.successors(block)[usize::from(first == 0)];
        duplicate::thread(self.module, self.function, &sources, block, Some(destination)).is_some()
    }

    /// Makes one branch of that of `block` and that of a successor, if they have a destination in common.
    pub(super) fn join_branches(&mut self, block: Block) -> bool {
        let Some(side) = (0..2).find(|&side| self.may_join(block, side)) else { return false };
        let (module, branch) = (self.module, self.function.terminator(block));
        let [next, common] = [side, 1 - side].map(|it| self.function.successors(block)[it]);
        self.speculate(next, branch);
        let function = &mut *self.function;
        let second = function.terminator(next);
        let common_side = usize::from(function.successors(next)[1] == common);
        let other = function.successors(next)[1 - common_side];
        // The first condition must have the sense of the second.
        if side == common_side {
            let inverse = self.invert(self.function.operand(branch, 0), branch);
            self.function.set_operand(branch, 0, inverse);
            edges::swap_successors(module, self.function, branch);
        }
        let mut sources = [next; 2];
        sources[common_side] = block;
        self.select_incoming(branch, common, sources);

        let function = &mut *self.function;
        let [first_condition, second_condition] = [branch, second].map(|it| function.operand(it, 0));
        let mut results = [second_condition; 2];
        results[common_side] = function.boolean(common_side == 0);
        let condition = function.before(module, branch).select(first_condition, results[0], results[1]);
        let weights = joined_weights([branch, second].map(|it| weights::get(module, function, it)), common_side);
        let mut destinations = [other; 2];
        destinations[common_side] = common;
        edges::add_edge_like(function, block, other, next, |value| value);
        shapes::set_branch(module, function, block, (condition, destinations), weights);
        if let Some(properties) = function.attachment(second, AttachmentKind::LOOP) {
            function.attach(branch, AttachmentKind::LOOP, properties);
        }
        self.erase_orphan(next)
    }

    fn may_join(&self, block: Block, side: usize) -> bool {
        let view = self.view();
        let [next, common] = [side, 1 - side].map(|it| view.successors(block)[it]);
        let (branch, second) = (view.terminator(block), view.terminator(next));
        if view.operation(second) != Operation::Branch
            || view.successors(next).iter().filter(|&&it| it == common).count() != 1
            || !self.is_arm(next, block)
        {
            return false;
        }
        let is_latch = |end| view.attachment(end, AttachmentKind::LOOP).is_some();
        let condition = view.operand(second, 0);
        let mut left = self.settings.bonus;
        let is_affordable = |instruction| {
            let is_test = instruction == condition && !matches!(view.operation(condition), Operation::Load(_));
            let cost = speculation_cost(view, instruction, branch).map(|cost| cost.saturating_sub(is_test.into()));
            cost.and_then(|cost| left.checked_sub(cost)).map(|rest| left = rest).is_some()
        };
        if !shapes::body(&view, next).all(is_affordable)
            || is_latch(branch) && is_latch(second)
            || self.would_mix_promises(block, next)
            || is_nearly_certain(view, branch, 1 - side)
        {
            return false;
        }
        let differing = view.phis(common).filter(|&it| view.incoming_from(it, block) != view.incoming_from(it, next));
        differing.count() <= if shapes::is_bare(&view, next) { 2 } else { 0 }
    }

    /// The negation of a condition that `user` is about to stop using.
    fn invert(&mut self, condition: Value, user: Value) -> Value {
        let inverse = match self.function.operation(condition) {
            Operation::ICmp(predicate) => Some(Operation::ICmp(predicate.inverse())),
            Operation::FCmp(predicate) => Some(Operation::FCmp(predicate.inverse())),
            _ => None,
        };
        match inverse.filter(|_| self.function.has_one_use(condition)) {
            Some(inverse) => {
                duplicate::forget_in_records(self.function, condition, &[]);
                self.function.set_operation(condition, inverse);
                condition
            }
            None => self.function.before(self.module, user).not(condition),
        }
    }
}

/// Both branches go to their common destination on `common_side`. One without weights counts as even.
fn joined_weights(weights: [Option<SmallVec<[u64; 2]>>; 2], common_side: usize) -> Option<[u64; 2]> {
    weights.iter().find_map(Option::as_ref)?;
    let [first, second] = weights.map(|it| it.map_or([1, 1], |it| [it[0], it[1]].map(|weight| weight.min(1 << 31))));
    let mut joined = second.map(|weight| weight * first[1 - common_side]);
    joined[common_side] = joined[common_side].saturating_add(first[common_side] * (second[0] + second[1]));
    Some(joined)
}
