//! Replaces a value by a phi where all predecessors of its block have it, or all but one, which then gets a copy.

use llc_ir::{BinaryOp, Block, Cursor, Operation, Value};
use llc_opt_core::{View, debug};
use smallvec::SmallVec;

use super::Gvn;
use crate::numbering::Expression;

const MAX_PREDECESSORS: usize = 16;

/// How far into its block an instruction may be that is not safe to speculate.
const MAX_DEPTH: usize = 32;

type Operands = SmallVec<[Value; 4]>;

impl Gvn<'_> {
    /// A phi in a loop header would keep one more value alive all round the loop.
    pub(super) fn is_plain_join(&self, block: Block) -> bool {
        let mut sources = self.values.function.predecessors(block);
        (2..=MAX_PREDECESSORS).contains(&sources.len()) && sources.all(|source| !self.is_back_edge(source, block))
    }

    pub(super) fn replace_by_phi(&mut self, instruction: Value, block: Block) -> Option<Value> {
        let view = self.values.view();
        let is_at_hand = |&operand: &Value| view.block_of(operand) != Some(block) || view.is_phi(operand);
        (is_worth_a_phi(view, instruction) && view.operands(instruction).iter().all(is_at_hand)).then_some(())?;
        let (mut found, mut missing) = (SmallVec::<[(Value, Block); 4]>::new(), None);
        for source in view.predecessors(block) {
            let operands = translated(view, instruction, block, source);
            let expression = Expression::like(view, instruction, view.operation(instruction), &operands);
            match self.values.find_earlier(&expression, source) {
                Some(value) => found.push((value, source)),
                None if missing.is_none() => missing = Some((source, operands)),
                None => return None,
            }
        }
        let copy = match missing {
            Some((source, operands)) => Some(self.copy_to_edge(instruction, &operands, source, block)?),
            None => None,
        };
        found.iter().for_each(|&(value, _)| self.values.weaken(value, instruction));
        found.extend(copy);
        let phi = self.values.function.add_phi(block, self.values.function.ty(instruction), &found);
        self.values.replace(instruction, phi);
        self.moved_values += 1;
        Some(phi)
    }

    fn copy_to_edge(
        &mut self,
        instruction: Value,
        operands: &[Value],
        source: Block,
        block: Block,
    ) -> Option<(Value, Block)> {
        let view = self.values.view();
        let mut earlier = std::iter::successors(view.previous(instruction), |&it| view.previous(it)).enumerate();
        let is_safe = view.is_speculatable(instruction)
            || earlier.all(|(depth, it)| depth < MAX_DEPTH && view.always_continues(it));
        let is_critical = view.operation(view.terminator(source)) != Operation::Jump;
        (is_safe && (!is_critical || is_slow(view, instruction))).then_some(())?;
        let home = self.values.block_on_edge(source, block)?;
        let (module, function) = (self.values.module, &mut *self.values.function);
        let copy = function.duplicate(instruction, Cursor::Before(function.terminator(home)));
        function.set_operands(copy, operands);
        match function.operation(copy) {
            Operation::Call(_) => llc_opt_core::merge::prepare_to_speculate(module, function, copy),
            _ => debug::forget_location(function, copy),
        }
        Some((copy, home))
    }
}

fn translated(view: View, instruction: Value, block: Block, source: Block) -> Operands {
    let incoming = |&operand: &Value| match view.block_of(operand) == Some(block) {
        true => view.incoming_from(operand, source).expect("a phi has an entry for each edge"),
        false => operand,
    };
    view.operands(instruction).iter().map(incoming).collect()
}

/// A comparison would leave the flags for a register, and an address its place in an access.
fn is_worth_a_phi(view: View, instruction: Value) -> bool {
    use Operation::*;
    match view.operation(instruction) {
        Phi | ICmp(_) | FCmp(_) | GetElementPtr { .. } | Freeze => false,
        _ => view.ty(instruction) != llc_ir::Type::I1 && view.ty(instruction).as_compound().is_none(),
    }
}

/// Whether it takes longer than the jump that a split edge may cost.
fn is_slow(view: View, instruction: Value) -> bool {
    match view.operation(instruction) {
        Operation::Binary(op) => op.is_division() || op.is_float() || op == BinaryOp::Mul,
        operation => matches!(operation, Operation::Call(_)),
    }
}
