//! Makes a branch of a `select` where that gives an edge on which another branch is decided.

use llc_ir::{AttachmentKind, Block, Cursor, Operation, Type, Value};
use llc_opt_analysis::poison;
use llc_opt_core::edges;

use super::Threader;
use crate::shapes;

impl Threader<'_> {
    /// For a `select` in a predecessor that only feeds the tested phi, and whose arms decide differently.
    pub(super) fn unfold_incoming_select(&mut self, block: Block) -> bool {
        let phi = self.tested_value(block);
        if !self.function.is_phi(phi) || self.function.block(phi) != block || self.cost(block, self.max_cost).is_none()
        {
            return false;
        }
        for index in 0..self.function.operands(phi).len() {
            let (select, source) = (self.function.operand(phi, index), self.function.block_operands(phi)[index]);
            if !self.is_scalar_select(select)
                || !self.function.has_one_use(select)
                || self.function.block(select) != source
                || shapes::jump_target(self.function, source).is_none()
            {
                continue;
            }
            let arms = [1, 2].map(|arm| self.function.operand(select, arm));
            let [first, second] = arms.map(|arm| self.destination_supposing(block, &[source, block], Some((phi, arm))));
            if first != second && ![first, second].into_iter().flatten().all(|it| self.headers.contains(it)) {
                let jump = self.function.terminator(source);
                let side = self.branch_around(select, jump, block);
                edges::add_edge_like(self.function, side, block, source, |it| if it == select { arms[0] } else { it });
                self.function.set_operand(phi, index, arms[1]);
                self.function.erase(select);
                return true;
            }
        }
        false
    }

    /// For a `select` on a phi of its own block, or on a comparison of that, which some edge decides.
    pub(super) fn unfold_own_select(&mut self, block: Block) -> bool {
        let function = &*self.function;
        let is_local = |&it: &Value| function.block(it) == block;
        let select_on = |condition: Value| {
            let is_logic =
                |it| [true, false].into_iter().any(|is_and| shapes::logical_parts(function, it, is_and).is_some());
            let fits = |&it: &Value| self.is_scalar_select(it) && function.operand(it, 0) == condition && !is_logic(it);
            function.users(condition).filter(is_local).find(fits)
        };
        let is_test = |&it: &Value| {
            matches!(function.operation(it), Operation::ICmp(_))
                && function.has_one_use(it)
                && function.is_constant(function.operand(it, 1))
        };
        let phis =
            function.phis(block).filter(|&phi| function.operands(phi).iter().any(|&it| function.as_int(it).is_some()));
        let mut selects =
            phis.filter_map(|phi| select_on(phi).or_else(|| function.users(phi).filter(is_test).find_map(select_on)));
        if self.headers.contains(block) || function.predecessors(block).len() < 2 {
            return false;
        }
        let is_near = |&select: &Value| shapes::body(function, block).take(self.max_cost).any(|it| it == select);
        let Some(select) = selects.next().filter(is_near) else { return false };
        drop(selects);

        let tail = self.function.split_block(select);
        let jump = edges::append_jump(self.module, self.function, block, tail);
        let side = self.branch_around(select, jump, tail);
        let incoming = [(self.function.operand(select, 1), side), (self.function.operand(select, 2), block)];
        let phi = self.function.add_phi(tail, self.function.ty(select), &incoming);
        self.function.replace(select, phi);
        true
    }

    fn is_scalar_select(&self, value: Value) -> bool {
        self.function.operation(value) == Operation::Select
            && self.function.ty(self.function.operand(value, 0)) == Type::I1
    }

    /// Makes a branch of a `jump` to `join`, which goes through a new block where `select` picks its first arm.
    fn branch_around(&mut self, select: Value, jump: Value, join: Block) -> Block {
        let mut condition = self.function.operand(select, 0);
        if !poison::is_well_defined(self.view(), condition) {
            condition = self.function.before(self.module, jump).freeze(condition);
        }
        let (side, location) = (self.function.add_block_after(self.function.block(jump)), self.function.location(jump));
        self.function.at(self.module, Cursor::End(side), location).jump(join);
        self.function.redefine(jump, Operation::Branch, &[condition], &[side, join]);
        if let Some(weights) = self.function.attachment(select, AttachmentKind::PROF) {
            self.function.attach(jump, AttachmentKind::PROF, weights);
        }
        side
    }
}
