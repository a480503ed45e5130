//! Jumps and branches.
//!
//! A branch on `a && b` or `a || b` becomes two branches, each beside its compare. That is shorter than computing both
//! truth values, and lets the second be skipped.

use cranelift_entity::EntitySet;
use llc_ir::graph::Probability;
use llc_ir::{AttributeKind, BinaryOp, Operation, Result, Value};
use llc_machine_ir::{Block, Edge, EdgeKind, MachineFunction, Operand, Type, VReg, op};

use super::Translator;

/// How deep a condition is taken apart.
const MAX_CONDITION_DEPTH: u32 = 4;

/// The machine blocks at which a two-way branch goes on.
#[derive(Clone, Copy)]
pub(super) struct Fork {
    pub taken: Block,
    pub other: Block,
    pub probability: Probability,
}

impl Fork {
    fn inverse(self) -> Fork {
        Fork { taken: self.other, other: self.taken, probability: self.probability.complement() }
    }
}

enum Condition {
    Either(Value, Value),
    Both(Value, Value),
    Not(Value),
    Simple,
}

impl Translator<'_> {
    pub(super) fn jump_to(&mut self, destination: Block) {
        self.jump(self.head(destination), Probability::ONE);
    }

    pub(super) fn jump(&mut self, to: Block, probability: Probability) {
        self.builder.emit(op::JUMP, &[Operand::Block(to)]);
        self.builder.function.add_branch_edge(self.machine_block(), to, probability);
    }

    /// Ends the current machine block.
    pub(super) fn fork(&mut self, condition: VReg, fork: Fork) {
        match self.builder.function.constant(condition) {
            Some(0) => self.jump(fork.other, Probability::ONE),
            None if fork.taken != fork.other => {
                self.builder.emit(op::BRANCH_IF, &[condition.into(), Operand::Block(fork.taken)]);
                self.builder.function.add_branch_edge(self.machine_block(), fork.taken, fork.probability);
                self.jump(fork.other, fork.probability.complement());
            }
            _ => self.jump(fork.taken, Probability::ONE),
        }
    }

    pub(super) fn branch(&mut self, branch: Value) -> Result<()> {
        let [taken, other] = [0, 1].map(|index| self.head(self.body.block_operands(branch)[index]));
        let guess = |heuristics: &super::Heuristics| heuristics.of_branch(self.module, self.body, self.current, branch);
        let probability = self.heuristics.as_ref().map_or(Probability::HALF, guess);
        if self.is_implicit_check(branch) {
            let fork = Fork { taken, other, probability };
            return self.branch_on(self.body.operand(branch, 0), fork, 0).map(|()| self.mark_implicit_check());
        }
        let is_predictable = self.body.attachment(branch, llc_ir::AttachmentKind::UNPREDICTABLE).is_none();
        let depth = if self.heuristics.is_some() && is_predictable && taken != other { MAX_CONDITION_DEPTH } else { 0 };
        self.branch_on(self.body.operand(branch, 0), Fork { taken, other, probability }, depth)
    }

    fn branch_on(&mut self, condition: Value, fork: Fork, depth: u32) -> Result<()> {
        match if depth == 0 { Condition::Simple } else { self.take_apart(condition) } {
            Condition::Not(inner) => self.branch_on(inner, fork.inverse(), depth - 1),
            Condition::Either(first, second) => {
                let (early, late) = self.halves(fork);
                self.branch_on(first, early, depth - 1)?;
                self.enter(early.other);
                self.branch_on(second, late, depth - 1)
            }
            Condition::Both(first, second) => {
                let (early, late) = self.halves(fork.inverse());
                self.branch_on(first, early.inverse(), depth - 1)?;
                self.enter(early.other);
                self.branch_on(second, late.inverse(), depth - 1)
            }
            Condition::Simple => self.one(condition).map(|condition| self.fork(condition, fork)),
        }
    }

    /// Two branches in a row that each carry half of what goes to `fork.taken`.
    fn halves(&mut self, fork: Fork) -> (Fork, Fork) {
        let early = fork.probability * Probability::HALF;
        let late = Probability::from_ratio(early.numerator().into(), early.complement().numerator().into());
        (
            Fork { other: self.builder.function.new_block(), probability: early, ..fork },
            Fork { probability: late, ..fork },
        )
    }

    fn take_apart(&self, condition: Value) -> Condition {
        let body = self.body;
        if self.uses.get(condition) != 1 || body.block_of(condition) != Some(self.current) {
            return Condition::Simple;
        }
        let is = |value, truth: u64| body.as_integer(value) == Some(truth);
        match (body.operation(condition), body.operands(condition)) {
            (Operation::Binary(BinaryOp::Or), &[first, second]) => Condition::Either(first, second),
            (Operation::Binary(BinaryOp::And), &[first, second]) => Condition::Both(first, second),
            (Operation::Binary(BinaryOp::Xor), &[inner, one]) if is(one, 1) => Condition::Not(inner),
            (Operation::Select, &[first, one, second]) if is(one, 1) => Condition::Either(first, second),
            (Operation::Select, &[first, second, zero]) if is(zero, 0) && body.ty(first) == Type::I1 => {
                Condition::Both(first, second)
            }
            _ => Condition::Simple,
        }
    }

    pub(super) fn indirect_branch(&mut self, branch: Value) -> Result<()> {
        let (address, destinations) = (self.operand(branch, 0)?, self.body.block_operands(branch));
        if !destinations.is_empty() {
            self.builder.emit(op::BRANCH_INDIRECT, &[address.into()]);
            self.add_indirect_edges(destinations, Probability::from_ratio(1, destinations.len() as u64));
        }
        Ok(())
    }

    pub(super) fn add_indirect_edges(&mut self, destinations: &[Block], probability: Probability) {
        for &destination in destinations {
            let (from, to) = (self.machine_block(), self.head(destination));
            self.builder.function.add_edge(from, Edge { to, probability, kind: EdgeKind::Indirect });
        }
    }

    pub(super) fn unreachable(&mut self, instruction: Value) {
        let (body, options) = (self.body, self.builder.function.options);
        let never_returns = |call| {
            matches!(body.operation(call), Operation::Call(_))
                && body.call_has(self.module, call, AttributeKind::NoReturn)
        };
        if options.trap_unreachable
            && !(options.no_trap_after_noreturn && body.previous(instruction).is_some_and(never_returns))
        {
            self.builder.emit(op::TRAP, &[]);
        }
    }
}

/// Folding a constant condition, or dropping an unreachable default, can leave blocks that nothing reaches.
pub(super) fn remove_unreached_blocks(function: &mut MachineFunction) {
    let mut reached = EntitySet::with_capacity(function.block_count());
    let mut pending = vec![function.entry()];
    let mut count = usize::from(reached.insert(function.entry()));
    while let Some(block) = pending.pop() {
        for edge in function[block].successors() {
            if reached.insert(edge.to) {
                count += 1;
                pending.push(edge.to);
            }
        }
    }
    if count == function.layout.len() {
        return;
    }
    function.remove_blocks(|block| !reached.contains(block));
    function.edit_all(|function, phi| {
        if function[phi].opcode() == op::PHI && function.phi_inputs(phi).any(|(_, block)| !reached.contains(block)) {
            let inputs = function.phi_inputs(phi).filter(|&(_, block)| reached.contains(block));
            let mut operands = vec![function.operands(phi)[0]];
            operands.extend(inputs.flat_map(|(value, block)| [value.into(), Operand::Block(block)]));
            function.set_operands(phi, &operands);
        }
    });
}
