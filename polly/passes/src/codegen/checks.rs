//! The code before the new loops: it computes the parameters and the layouts, and leaves for the original if it must.
//!
//! A load may be done early only if the original is sure to do it, which rests on the model. So each obstacle is tested
//! as soon as its parameters are known, and before any later load.

use llc_ir::{AttributeListId, BinaryOp, CastOp, Flags, IntPredicate, Operation, Type, Value};
use llc_isl::ast::{Expression, Name};
use llc_polly_model::detect::{MAX_PARAMETER, Parameter};

use super::Emitter;
use super::numbers::PARAMETER;

/// The product of two such numbers does not overflow.
const MAX_FACTOR: i64 = 1 << 31;

/// How many parameters must be known.
fn needs(expression: &Expression) -> usize {
    match expression {
        Expression::Number(_) => 0,
        Expression::Name(Name(_, number)) => number + 1,
        Expression::Operation(_, operands) => operands.iter().map(needs).max().unwrap_or(0),
    }
}

impl Emitter<'_> {
    pub fn check(&mut self) {
        let (scop, checks) = (self.scop, &self.ast.checks);
        let mut obstacles: Vec<&Expression> = checks.obstacles.iter().collect();
        for ((preload, _), idle) in scop.preloads.iter().zip(&checks.idle_preloads) {
            obstacles.extend(idle);
            self.advance(preload.earlier_parameters, &mut obstacles);
            let body = &*self.builder.body;
            let (Operation::Load(access), ty) = (body.operation(preload.load), body.ty(preload.load)) else {
                unreachable!("a preload is a load")
            };
            let pointer = self.invariant(body.operand(preload.load, 0));
            let value = self.builder.load(ty, pointer, access);
            self.invariants.insert(preload.load, value);
        }
        self.advance(scop.parameters.len(), &mut obstacles);
        self.lay_out_memory();
    }

    /// Computes the parameters up to `count`, and tests the obstacles that need no others.
    fn advance(&mut self, count: usize, obstacles: &mut Vec<&Expression>) {
        for number in self.names.len()..count {
            let value = self.parameter(&self.scop.parameters[number]);
            self.names.insert(Name(PARAMETER, number), value);
        }
        self.test_requirements();
        for obstacle in obstacles.extract_if(.., |obstacle| needs(obstacle) <= count) {
            let is_met = self.truth(obstacle);
            let is_clear = self.builder.not(is_met);
            self.requirements.push(is_clear);
        }
        self.test_requirements();
    }

    fn parameter(&mut self, parameter: &Parameter) -> Value {
        let value = match parameter {
            &Parameter::Signed(value, _) | &Parameter::Unsigned(value, _) => {
                let extension = if matches!(parameter, Parameter::Signed(..)) { CastOp::SExt } else { CastOp::ZExt };
                // The original may never have branched on it.
                let value = self.invariant(value);
                let value = self.builder.freeze(value);
                self.builder.cast(extension, value, Type::I64)
            }
            Parameter::Product(factors) => {
                let factors: Vec<Value> = factors.iter().map(|&number| self.names[&Name(PARAMETER, number)]).collect();
                factors.into_iter().reduce(|left, right| self.checked_product(left, right)).expect("it has factors")
            }
        };
        if parameter.natural_range().is_none() {
            self.require_within(value, MAX_PARAMETER);
        }
        value
    }

    /// What stands for an invariant of the region before it.
    pub fn invariant(&mut self, value: Value) -> Value {
        if !self.builder.body.block_of(value).is_some_and(|block| self.scop.region.contains(block)) {
            return value;
        }
        if let Some(&known) = self.invariants.get(&value) {
            return known;
        }
        let operands = self.builder.body.operands(value).to_vec();
        let operands: Vec<Value> = operands.into_iter().map(|operand| self.invariant(operand)).collect();
        let copy = self.copy(value, &operands);
        if self.builder.body.operation(copy).call_site().is_some() {
            self.builder.body.call_site_mut(copy).attributes = AttributeListId::default();
        }
        self.invariants.insert(value, copy);
        copy
    }

    /// It is right if the requirements hold, and is never poison.
    pub fn checked_product(&mut self, left: Value, right: Value) -> Value {
        if self.builder.body.as_signed(right) != Some(1) {
            self.require_within(left, MAX_FACTOR);
            self.require_within(right, MAX_FACTOR);
        }
        self.arithmetic(BinaryOp::Mul, left, right, Flags::empty())
    }

    /// That `value` is no further from zero than `limit`.
    pub fn require_within(&mut self, value: Value, limit: i64) {
        if self.builder.body.as_signed(value).is_none_or(|number| number.unsigned_abs() > limit as u64) {
            let (moved, width) = (self.builder.binary_immediate(BinaryOp::Add, value, limit), self.number(2 * limit));
            let is_within = self.builder.icmp(IntPredicate::Ule, moved, width);
            self.requirements.push(is_within);
        }
    }

    pub fn test_requirements(&mut self) {
        let requirements = std::mem::take(&mut self.requirements).into_iter();
        if let Some(all) = requirements.reduce(|left, right| self.builder.binary(BinaryOp::And, left, right)) {
            let next = self.new_block();
            self.builder.branch(all, next, self.fallback);
            self.builder.move_to_end(next);
        }
    }
}
