//! How likely each edge is, from profile metadata or else from the shape of the code.
//!
//! The guesses are those of Ball and Larus ("Branch prediction for free"): paths that end the program are rare, loops
//! go round, pointers differ, and numbers are neither zero nor negative.

use cranelift_entity::EntitySet;
use llc_ir::graph::{Cfg, Dominators, Loops, Probability};
use llc_ir::{AttributeKind, Block, Body, FloatPredicate, IntPredicate, Module, Operation, Value};

pub(super) struct Heuristics {
    loops: Option<Loops>,
    /// Blocks from which every path meets `unreachable`, a cold call or a landing pad.
    cold: EntitySet<Block>,
}

/// The weights of an ordinary edge, one that leaves a loop, and one into cold code.
const NORMAL: u64 = 31 << 11;
const EXITING: u64 = 1 << 11;
const COLD: u64 = 16;

const LIKELY: Probability = Probability::from_ratio(5, 8);
const NOT_A_NUMBER: Probability = Probability::from_ratio(1, 1 << 12);

impl Heuristics {
    pub(super) fn of(module: &Module, body: &Body, cfg: &Cfg) -> Heuristics {
        let (mut cold, mut has_cycles) = (EntitySet::new(), false);
        let is_cold = |value| match body.operation(value) {
            Operation::Call(_) | Operation::Invoke(_) => body.call_has(module, value, AttributeKind::Cold),
            operation => matches!(operation, Operation::LandingPad { .. }),
        };
        for &block in cfg.reverse_post_order().iter().skip(1).rev() {
            let successors = cfg.successors(block);
            has_cycles |= successors.iter().any(|&successor| cfg.position(successor) <= cfg.position(block));
            let ends_cold = match body.operation(body.terminator(block)) {
                Operation::Unreachable => true,
                _ => !successors.is_empty() && successors.iter().all(|&successor| cold.contains(successor)),
            };
            if ends_cold || body.instructions(block).any(is_cold) {
                cold.insert(block);
            }
        }
        Heuristics { loops: has_cycles.then(|| Loops::of(cfg, &Dominators::of(cfg))), cold }
    }

    /// The weight of an edge beside the others of its block.
    pub(super) fn weight(&self, from: Block, to: Block) -> u64 {
        let exits = |loops: &Loops| loops.innermost(from).is_some_and(|inner| !loops.contains(inner, to));
        if self.cold.contains(to) {
            COLD
        } else if self.loops.as_ref().is_some_and(exits) {
            EXITING
        } else {
            NORMAL
        }
    }

    /// How likely a conditional branch is to be taken.
    pub(super) fn of_branch(&self, module: &Module, body: &Body, from: Block, branch: Value) -> Probability {
        if let Some(mut weights) = body.branch_weights(module, branch)
            && let (Some(taken), Some(other), None) = (weights.next(), weights.next(), weights.next())
        {
            let (taken, other) = (u64::from(taken.max(1)), u64::from(other.max(1)));
            return Probability::from_ratio(taken, taken + other);
        }
        let [taken, other] = [0, 1].map(|index| self.weight(from, body.block_operands(branch)[index]));
        if taken == other {
            of_condition(body, body.operand(branch, 0))
        } else {
            Probability::from_ratio(taken, taken + other)
        }
    }
}

fn of_condition(body: &Body, condition: Value) -> Probability {
    let likely_if = |is_likely: bool| if is_likely { LIKELY } else { LIKELY.complement() };
    match body.operation(condition) {
        Operation::ICmp(predicate) => {
            let (left, right) = (body.operand(condition, 0), body.operand(condition, 1));
            let tests_one_bit = body.operation(left) == Operation::Binary(llc_ir::BinaryOp::And)
                && body.as_integer(body.operand(left, 1)).is_some_and(u64::is_power_of_two);
            match (predicate, body.as_signed(right)) {
                _ if tests_one_bit => Probability::HALF,
                (IntPredicate::Eq | IntPredicate::Ne, _) if body.ty(left).is_pointer() => {
                    likely_if(predicate == IntPredicate::Ne)
                }
                (IntPredicate::Eq | IntPredicate::Ne, Some(0 | -1)) => likely_if(predicate == IntPredicate::Ne),
                (IntPredicate::Slt, Some(0 | 1)) => likely_if(false),
                (IntPredicate::Sgt, Some(0 | -1)) => likely_if(true),
                _ => Probability::HALF,
            }
        }
        Operation::FCmp(FloatPredicate::Uno) => NOT_A_NUMBER,
        Operation::FCmp(FloatPredicate::Ord) => NOT_A_NUMBER.complement(),
        Operation::FCmp(FloatPredicate::Oeq | FloatPredicate::Ueq) => likely_if(false),
        Operation::FCmp(FloatPredicate::One | FloatPredicate::Une) => likely_if(true),
        _ => Probability::HALF,
    }
}
