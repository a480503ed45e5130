//! The comparisons that the branches on the way to a place have decided.

use std::sync::Arc;

use llc_ir::graph::Loop;
use llc_ir::{BinaryOp, Block, Flags, IntPredicate, Operation, Type, Value};
use llc_opt_core::{Function, View};
use smallvec::SmallVec;

use super::{Evolution, Expression};
use crate::loop_form::Shape;

/// How many dominators are looked at, and how many facts are kept.
const MAX_BLOCKS: usize = 32;
const MAX_FACTS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    In(Block),
    BackEdge(Loop),
}

/// About two integers.
#[derive(Clone, Copy)]
pub(super) struct Fact {
    pub predicate: IntPredicate,
    pub left: Expression,
    pub right: Expression,
}

impl Fact {
    pub fn swapped(self) -> Fact {
        Fact { predicate: self.predicate.swapped(), left: self.right, right: self.left }
    }
}

/// A condition that is made of others.
pub enum Junction {
    Not(Value),
    /// The second may be poison if the first decides.
    All([Value; 2]),
    Any([Value; 2]),
}

impl Junction {
    pub fn of(function: &Function, condition: Value) -> Option<Junction> {
        let is = |value, number| function.as_integer(value) == Some(number);
        match (function.operation(condition), function.operands(condition)) {
            (Operation::Binary(BinaryOp::Xor), &[operand, ones]) if is(ones, 1) => Some(Junction::Not(operand)),
            (Operation::Binary(BinaryOp::And), &[first, second]) => Some(Junction::All([first, second])),
            (Operation::Binary(BinaryOp::Or), &[first, second]) => Some(Junction::Any([first, second])),
            (Operation::Select, &[first, second, other]) if is(other, 0) => Some(Junction::All([first, second])),
            (Operation::Select, &[first, other, second]) if is(other, 1) => Some(Junction::Any([first, second])),
            _ => None,
        }
    }
}

/// The same order, for numbers of the other signedness.
pub(super) fn with_other_sign(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][predicate as usize]
}

impl Evolution {
    /// The nearest come first.
    pub(super) fn facts_at(&mut self, view: View, place: Place) -> Arc<[Fact]> {
        if let Some(known) = self.facts.get(&place) {
            return known.clone();
        }
        if self.loop_depth >= super::MAX_LOOP_DEPTH {
            return Arc::default();
        }
        self.facts.insert(place, Arc::default());
        self.loop_depth += 1;
        let facts: Arc<[Fact]> = self.collect_facts(view, place).into();
        self.loop_depth -= 1;
        self.facts.insert(place, facts.clone());
        facts
    }

    fn collect_facts(&mut self, view: View, place: Place) -> Vec<Fact> {
        let mut facts = Vec::new();
        let start = match place {
            Place::In(block) => block,
            Place::BackEdge(id) => {
                let Some(shape) = Shape::of(&view, &self.loops, id) else { return facts };
                self.add_edge_facts(view, shape.latch, shape.header, &mut facts);
                shape.latch
            }
        };
        let (is_fresh, mut block) = (view.graph_revision() == self.graph_revision, start);
        for _ in 0..MAX_BLOCKS {
            let only = view.single_predecessor(block);
            let surrounds = |from| self.loops.innermost(from).is_none_or(|id| self.loops.contains(id, start));
            if let Some(from) = only.filter(|&from| surrounds(from)) {
                self.add_edge_facts(view, from, block, &mut facts);
            }
            let preheader = || {
                let id = self.loops.innermost(block).filter(|&id| self.loops.header(id) == block)?;
                Some(Shape::of(&view, &self.loops, id)?.preheader)
            };
            match if is_fresh { self.dominators.immediate(block) } else { only.or_else(preheader) } {
                Some(above) if facts.len() < MAX_FACTS => block = above,
                _ => break,
            }
        }
        facts
    }

    fn add_edge_facts(&mut self, view: View, from: Block, to: Block, facts: &mut Vec<Fact>) {
        let branch = view.terminator(from);
        let (Operation::Branch, &[if_true, if_false]) = (view.operation(branch), view.block_operands(branch)) else {
            return;
        };
        let mut pending = SmallVec::<[(Value, bool); 4]>::from_elem((view.operand(branch, 0), to == if_true), 1);
        for _ in (0..MAX_FACTS).filter(|_| if_true != if_false) {
            let Some((condition, holds)) = pending.pop() else { break };
            match (Junction::of(&view, condition), holds) {
                (Some(Junction::Not(operand)), _) => pending.push((operand, !holds)),
                (Some(Junction::All(parts)), true) | (Some(Junction::Any(parts)), false) => {
                    pending.extend(parts.map(|part| (part, holds)));
                }
                _ => self.add_comparison(view, condition, holds, facts),
            }
        }
    }

    fn add_comparison(&mut self, view: View, condition: Value, holds: bool, facts: &mut Vec<Fact>) {
        let (Operation::ICmp(predicate), &[first, second]) = (view.operation(condition), view.operands(condition))
        else {
            return;
        };
        let (ty, predicate) = (view.ty(first), if holds { predicate } else { predicate.inverse() });
        if !Evolution::covers(ty) || ty.is_pointer() && view.is_constant(second) {
            return;
        }
        let [left, right] = [first, second].map(|value| self.as_integer(view, value));
        let has_both_signs = view.flags(condition).contains(Flags::SAMESIGN) && !predicate.is_equality();
        for predicate in [predicate].into_iter().chain(has_both_signs.then(|| with_other_sign(predicate))) {
            facts.push(Fact { predicate, left, right });
            // Loops are widened, and their guards are not.
            let is_plain = matches!(self.node(left), super::Node::Unknown(_)) && view.is_constant(second);
            if ty == Type::I32 && !is_plain && !predicate.is_equality() {
                let [left, right] =
                    [first, second].map(|it| self.of_resized(view, it, Type::I64, predicate.is_signed()));
                facts.push(Fact { predicate, left, right });
            }
        }
    }

    /// The expression of an integer, or the address of a pointer.
    pub fn as_integer(&mut self, view: View, value: Value) -> Expression {
        let expression = self.of(view, value);
        self.address(expression)
    }
}
