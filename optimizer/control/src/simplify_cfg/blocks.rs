//! Removes blocks that are orphaned, empty, or only the continuation of another.

use llc_ir::{AttachmentKind, Block, Constant, Cursor, Operation, Value};
use llc_opt_core::{cleanup, debug, edges};
use smallvec::SmallVec;

use super::Simplifier;
use crate::shapes;

/// An empty block stays if the phis behind it would gain more entries than this.
const MAX_NEW_ENTRIES: usize = 1000;
/// It also stays if they have more than this, as each such block would search them all.
const MAX_ENTRIES: usize = 2000;

impl Simplifier<'_> {
    pub(super) fn erase_orphan(&mut self, block: Block) -> bool {
        let successors = SmallVec::<[Block; 4]>::from_slice(self.function.successors(block));
        if successors.is_empty() && self.function.label(block).is_some() {
            return false;
        }
        successors.into_iter().for_each(|successor| edges::forget_edge(self.function, block, successor));
        self.function.erase_block(block);
        true
    }

    pub(super) fn fold_phis(&mut self, block: Block) -> bool {
        let (mut next, mut has_folded) = (self.function.first(block), false);
        while let Some(phi) = next.filter(|&it| self.function.is_phi(it)) {
            next = self.function.next(phi);
            if let Some(value) = cleanup::only_incoming(self.function, phi) {
                self.function.replace(phi, value);
                has_folded = true;
            } else if !self.function.is_used(phi) {
                self.function.erase(phi);
                has_folded = true;
            }
        }
        has_folded
    }

    pub(super) fn swallow_successor(&mut self, block: Block) -> bool {
        edges::merge_into_predecessor(self.function, self.function.successors(block)[0]).is_some()
    }

    /// Leads the edges of a block that only jumps straight to its successor.
    pub(super) fn forward_empty_block(&mut self, block: Block) -> bool {
        let jump = self.function.terminator(block);
        let successor = self.function.block_operands(jump)[0];
        if self.function.previous(jump).is_some_and(|it| !self.function.is_phi(it))
            || !self.may_bypass(block, successor)
        {
            return false;
        }
        let function = &mut *self.function;
        let sources: SmallVec<[Block; 4]> = function.predecessors(block).collect();
        for phi in function.phi_list(successor) {
            let index = function.block_operands(phi).iter().position(|&it| it == block).expect("it has the edge");
            let value = function.operand(phi, index);
            let entries: SmallVec<[(Value, Block); 4]> = match function.block_of(value) == Some(block) {
                true => function.incoming(value).collect(),
                false => sources.iter().map(|&source| (value, source)).collect(),
            };
            function.set_operand(phi, index, entries[0].0);
            function.set_block_operand(phi, index, entries[0].1);
            entries[1..].iter().for_each(|&(value, source)| function.add_incoming(phi, value, source));
        }
        let properties = function.attachment(jump, AttachmentKind::LOOP);
        for source in function.distinct_predecessors(block) {
            let terminator = function.terminator(source);
            function.replace_block_operand(terminator, block, successor);
            properties.inspect(|&node| function.attach(terminator, AttachmentKind::LOOP, node));
        }
        function.erase_block(block);
        if self.headers.contains(block) {
            self.headers.insert(successor);
        }
        true
    }

    fn may_bypass(&self, block: Block, successor: Block) -> bool {
        let function = &*self.function;
        let edge_count = function.predecessors(block).len();
        let shapes_loop = edge_count > 1 && (self.headers.contains(block) || self.headers.contains(successor));
        if block == successor
            || block == function.entry()
            || function.label(block).is_some()
            || self.settings.keeps_loops && shapes_loop
        {
            return false;
        }
        let is_latch = |block| function.attachment(function.terminator(block), AttachmentKind::LOOP).is_some();
        let is_fixed = |source: Block| {
            !edges::can_redirect(function, source)
                || is_latch(block) && is_latch(source)
                || self.would_mix_promises(source, block)
        };
        let only_passes_on = |phi| {
            function.uses(phi).all(|it| {
                function.is_phi(it.user) && function.block(it.user) == successor && function.block_of_use(it) == block
            })
        };
        if function.predecessors(block).any(is_fixed) || !function.phis(block).all(only_passes_on) {
            return false;
        }
        let phi_count = function.phis(successor).count();
        if phi_count == 0 {
            return true;
        }
        // A predecessor that both blocks have must bring the same values either way.
        let agrees = |source: Block| {
            !function.successors(source).contains(&successor)
                || function.phis(successor).all(|phi| {
                    let passed =
                        function.incoming_from(phi, block).map(|it| shapes::on_edge(function, it, source, block));
                    passed == function.incoming_from(phi, source)
                })
        };
        function.predecessors(successor).len() <= MAX_ENTRIES
            && phi_count * (edge_count - 1) <= MAX_NEW_ENTRIES
            && function.distinct_predecessors(block).into_iter().all(agrees)
    }

    /// Gives the function one `ret` and one `resume`, so that the rules see the paths to them as joining.
    pub(super) fn unify_returns(&mut self) -> usize {
        let view = self.view();
        let ends_with = |operation| -> SmallVec<[Value; 4]> {
            let must_stay = |end| {
                let before = std::iter::successors(view.previous(end), |&it| view.previous(it));
                before.take(2).any(|it| view.is_tied_to_return(it))
            };
            let ends = view.blocks().map(|block| view.terminator(block));
            ends.filter(|&end| view.operation(end) == operation && !must_stay(end)).collect()
        };
        let groups = [Operation::Return, Operation::Resume].map(ends_with);
        groups.iter().filter(|ends| ends.len() > 1).map(|ends| self.unify(ends)).count()
    }

    fn unify(&mut self, ends: &[Value]) {
        let function = &mut *self.function;
        let exit = function.add_block_after(function.block(ends[ends.len() - 1]));
        let end = function.duplicate(ends[0], Cursor::End(exit));
        if let Some(&result) = function.operands(end).first() {
            let incoming: Vec<_> = ends.iter().map(|&it| (function.operand(it, 0), function.block(it))).collect();
            let phi = function.add_phi(exit, function.ty(result), &incoming);
            function.set_operand(end, 0, phi);
        }
        for &old in ends {
            debug::merge_locations(self.module, function, end, old);
            function.redefine(old, Operation::Jump, &[], &[exit]);
        }
    }

    /// Makes a jump of an `indirectbr` that has one place to go, and drops the destinations that it repeats.
    pub(super) fn simplify_indirect_branch(&mut self, block: Block) -> bool {
        let function = &mut *self.function;
        let branch = function.terminator(block);
        let (address, distinct) = (function.operand(branch, 0), function.distinct_successors(block));
        let is_named = |&to: &Block| {
            matches!(function.as_constant(address), Some(&Constant::BlockAddress { function: owner, label })
                if owner == function.function() && function.label(to) == Some(label))
        };
        if let Some(only) = distinct.iter().copied().find(is_named).or((distinct.len() == 1).then(|| distinct[0])) {
            edges::jump_to(self.module, function, block, only);
        } else if distinct.is_empty() {
            edges::make_unreachable(self.module, function, branch);
        } else if distinct.len() < function.successors(block).len() {
            shapes::set_terminator(function, block, Operation::IndirectBr, &[address], &distinct);
        } else {
            return false;
        }
        true
    }
}
