//! A loop whose shape and instructions could be vectorized. One sweep tells, and most loops fail it early.

use llc_ir::graph::{Dominators, Loops};
use llc_ir::{Block, Intrinsic, Operation, Type, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::evolution::{Evolution, Expression};
use llc_opt_analysis::loop_form::{self, Shape};
use llc_opt_core::View;
use smallvec::SmallVec;

use super::{ODD_INSTRUCTION, ODD_SHAPE, Refusal, TOO_LARGE};
use crate::lanewise::{Lanewise, is_lane, is_memory_lane};

const MAX_BLOCKS: usize = 32;
const MAX_INSTRUCTIONS: usize = 1000;
/// Dependences are tested pair by pair.
const MAX_ACCESSES: usize = 128;
const MAX_CASES: usize = 8;

pub struct Subject<'a> {
    pub view: View<'a>,
    pub loops: &'a Loops,
    dominators: &'a Dominators,
    pub shape: Shape,
    /// Each after all that lead to it within an iteration.
    pub blocks: SmallVec<[Block; 4]>,
    /// The loads and stores, in that order.
    pub accesses: Vec<Value>,
    /// Whether it is left in any other way than from its latch.
    pub has_early_exits: bool,
    pub declares_scopes: bool,
}

/// How long a loop runs, in `i64`.
#[derive(Clone, Copy)]
pub struct Count {
    pub back_edges: Expression,
    /// Zero for 2^64.
    pub trips: Expression,
    pub max_back_edges: u64,
}

impl<'a> Subject<'a> {
    pub fn of(
        context: &'a Context,
        loops: &'a Loops,
        dominators: &'a Dominators,
        shape: Shape,
    ) -> Result<Subject<'a>, Refusal> {
        let view = context.view();
        if loops.blocks(shape.id).len() > MAX_BLOCKS {
            return Err(&TOO_LARGE);
        }
        let (mut blocks, cfg) = (SmallVec::<[Block; 4]>::from_slice(loops.blocks(shape.id)), view.cfg());
        blocks.sort_by_key(|&block| cfg.position(block));
        let has_early_exits = loop_form::exiting_blocks(&view, loops, shape.id)[..] != [shape.latch]
            || shape.latch_exit(&view, loops).is_none();
        let mut subject = Subject {
            view,
            loops,
            dominators,
            shape,
            blocks,
            accesses: Vec::new(),
            has_early_exits,
            declares_scopes: false,
        };
        let mut size = 0;
        for block in subject.blocks.clone() {
            let goes_back =
                |&to: &Block| to != shape.header && subject.contains(to) && cfg.position(to) <= cfg.position(block);
            if view.successors(block).iter().any(goes_back) {
                return Err(&ODD_SHAPE);
            }
            for instruction in view.instructions(block) {
                subject.admit(instruction)?;
                size += 1;
                if size > MAX_INSTRUCTIONS || subject.accesses.len() > context.cap(MAX_ACCESSES) {
                    return Err(&TOO_LARGE);
                }
            }
        }
        Ok(subject)
    }

    fn admit(&mut self, instruction: Value) -> Result<(), Refusal> {
        let (view, ty) = (self.view, self.view.ty(instruction));
        let has_lanes = || view.operands(instruction).iter().all(|&operand| is_lane(view.ty(operand)));
        let is_fit = match view.operation(instruction) {
            Operation::Jump | Operation::Branch => true,
            Operation::Switch if has_lanes() && view.operands(instruction).len() <= MAX_CASES => true,
            operation if operation.is_terminator() => return Err(&ODD_SHAPE),
            Operation::Phi | Operation::GetElementPtr { .. } => has_lanes(),
            Operation::Load(access) | Operation::Store(access) => {
                self.accesses.push(instruction);
                access.is_plain() && has_lanes() && view.accessed(instruction).is_some_and(|(_, ty)| is_memory_lane(ty))
            }
            _ => match view.called_intrinsic(instruction) {
                Some(Intrinsic::Assume | Intrinsic::DoNothing | Intrinsic::PseudoProbe) => true,
                Some(Intrinsic::NoAliasScopeDecl) => {
                    self.declares_scopes = true;
                    true
                }
                _ => !ty.is_vector() && Lanewise::of(view, instruction).is_some(),
            },
        };
        if is_fit { Ok(()) } else { Err(&ODD_INSTRUCTION) }
    }

    pub fn contains(&self, block: Block) -> bool {
        self.loops.contains(self.shape.id, block)
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        loop_form::is_invariant(&self.view, self.loops, self.shape.id, value)
    }

    /// Whether some iteration that goes on to another may leave the block out.
    pub fn is_conditional(&self, block: Block) -> bool {
        !self.dominators.dominates(block, self.shape.latch)
    }

    /// Where the vector loop goes if it has done all iterations.
    pub fn exit(&self) -> Option<Block> {
        self.shape.latch_exit(&self.view, self.loops).filter(|_| !self.has_early_exits)
    }

    pub fn count(&self, evolution: &mut Evolution) -> Option<Count> {
        let (id, counts) = (self.shape.id, evolution.counts(self.view, self.shape.id));
        let exact = counts.exact?;
        let trips = evolution.trips(self.view, id, exact, Type::I64);
        let widest = u64::MAX >> (64 - evolution.bits(exact));
        Some(Count {
            back_edges: evolution.add_constant(trips, -1),
            trips,
            max_back_edges: counts.max.unwrap_or(widest),
        })
    }
}
