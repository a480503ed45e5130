//! Finds the values of a loop that are `start + iteration * step`.

use cranelift_entity::SecondaryMap;
use llc_ir::{BinaryOp, Body, CastOp, Flags, Module, Operation, Type, Value};
use smallvec::SmallVec;

use super::linear::Linear;
use super::{Place, Shape};
use crate::address::{constant_offset, split_offset};

/// The most additions between a phi and its next value.
const LONGEST_INCREMENT: usize = 16;
const MOST_TERMS: usize = 6;
const MOST_VARIABLES: usize = 16;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Affine {
    pub start: Linear,
    pub step: Linear,
}

impl Affine {
    pub fn add(&mut self, other: &Affine, factor: i64) {
        self.start.add(&other.start, factor);
        self.step.add(&other.step, factor);
    }

    /// `None` if it does not change in that many bits, or has grown unwieldy.
    pub fn wrapped(self, bits: u32) -> Option<Affine> {
        let (start, step) = (self.start.wrapped(bits), self.step.wrapped(bits));
        let is_short = start.terms.len() <= MOST_TERMS && step.terms.len() <= MOST_TERMS;
        (is_short && step.as_constant() != Some(0)).then_some(Affine { start, step })
    }
}

pub struct Recurrence {
    pub value: Value,
    pub place: Place,
    pub affine: Affine,
}

/// The affine values of one loop, in buffers that serve the next.
#[derive(Default)]
pub struct Recurrences {
    numbers: SecondaryMap<Value, Option<u32>>,
    /// The phis come first.
    pub all: Vec<Recurrence>,
}

/// The width of a type that an induction variable may have.
pub fn width(ty: Type) -> Option<u32> {
    match ty {
        Type::PTR => Some(64),
        Type::I8 | Type::I16 | Type::I32 | Type::I64 => Some(ty.bits()),
        _ => None,
    }
}

/// Values, each with its factor.
type Summands = SmallVec<[(Value, i64); 4]>;

impl Recurrences {
    #[inline]
    pub fn get(&self, value: Value) -> Option<&Recurrence> {
        self.numbers[value].map(|number| &self.all[number as usize])
    }

    fn insert(&mut self, value: Value, place: Place, affine: Affine) {
        self.numbers[value] = Some(self.all.len() as u32);
        self.all.push(Recurrence { value, place, affine });
    }

    /// Starts on a loop, and tells whether any of its phis is an induction variable.
    pub fn find_variables(&mut self, module: &Module, body: &Body, shape: &Shape) -> bool {
        self.all.drain(..).for_each(|old| self.numbers[old.value] = None);
        for phi in body.phis(shape.header) {
            if let Some(affine) = of_phi(module, body, shape, phi).filter(|_| self.all.len() < MOST_VARIABLES) {
                self.insert(phi, Place { block: shape.header, ordinal: 0 }, affine);
            }
        }
        !self.all.is_empty()
    }

    /// Records `instruction` if it is affine, and tells whether it is. Its operands must have been visited.
    pub fn visit(&mut self, module: &Module, body: &Body, shape: &Shape, instruction: Value, place: Place) -> bool {
        let affine = width(body.ty(instruction)).and_then(|bits| {
            let affine = self.of_sum(module, body, shape, instruction);
            affine.or_else(|| self.of_product(body, shape, instruction))?.wrapped(bits)
        });
        affine.map(|affine| self.insert(instruction, place, affine)).is_some()
    }

    /// Adds `factor` times `value` to `sum`, if that leaves it affine.
    pub fn accumulate(
        &self,
        body: &Body,
        shape: &Shape,
        sum: &mut Affine,
        (value, factor): (Value, i64),
    ) -> Option<()> {
        match self.get(value) {
            Some(known) => sum.add(&known.affine, factor),
            None if shape.is_invariant(body, value) => sum.start.add(&Linear::of(body, value)?, factor),
            None => return None,
        }
        Some(())
    }

    fn of_sum(&self, module: &Module, body: &Body, shape: &Shape, instruction: Value) -> Option<Affine> {
        let (summands, constant) = as_sum(module, body, instruction)?;
        let mut sum = Affine { start: Linear::constant(constant), step: Linear::default() };
        for (mut value, factor) in summands {
            // The fields of one object can share its register.
            if body.ty(value) == Type::PTR
                && shape.is_invariant(body, value)
                && let Some(offset) = constant_offset(module, body, value)
            {
                sum.start.add(&Linear::constant(offset), factor);
                value = body.operand(value, 0);
            }
            self.accumulate(body, shape, &mut sum, (value, factor))?;
        }
        Some(sum)
    }

    fn of_product(&self, body: &Body, shape: &Shape, instruction: Value) -> Option<Affine> {
        let (Operation::Binary(BinaryOp::Mul), &[left, right]) =
            (body.operation(instruction), body.operands(instruction))
        else {
            return None;
        };
        let (known, factor) = self.get(left).map(|known| (known, right)).or_else(|| Some((self.get(right)?, left)))?;
        let factor = Linear::of(body, factor)?.sole_value().filter(|&factor| shape.is_invariant(body, factor))?;
        Some(Affine { start: known.affine.start.times_value(factor)?, step: known.affine.step.times_value(factor)? })
    }
}

/// Follows the value that comes round the back edge to the phi, and sums what is added on the way.
fn of_phi(module: &Module, body: &Body, shape: &Shape, phi: Value) -> Option<Affine> {
    let bits = width(body.ty(phi))?;
    let (mut value, mut step) = (body.incoming_from(phi, shape.latch)?, Linear::default());
    for _ in 0..LONGEST_INCREMENT {
        let (summands, constant) = as_sum(module, body, value)?;
        step.add(&Linear::constant(constant), 1);
        let mut varying = None;
        for (summand, factor) in summands {
            if shape.is_invariant(body, summand) {
                step.add(&Linear::of(body, summand)?, factor);
            } else if factor != 1 || varying.replace(summand).is_some() {
                return None;
            }
        }
        value = varying?;
        if value == phi {
            return Affine { start: Linear::of(body, body.incoming_from(phi, shape.entering)?)?, step }.wrapped(bits);
        }
    }
    None
}

/// An instruction as a sum of multiples of its operands, and a constant.
fn as_sum(module: &Module, body: &Body, value: Value) -> Option<(Summands, i64)> {
    let sum = |summands: &[(Value, i64)], constant| Some((Summands::from_slice(summands), constant));
    match (body.operation(value), body.operands(value)) {
        (Operation::Binary(operation), &[left, right]) => match operation {
            BinaryOp::Add => sum(&[(left, 1), (right, 1)], 0),
            BinaryOp::Or if body.flags(value).contains(Flags::DISJOINT) => sum(&[(left, 1), (right, 1)], 0),
            BinaryOp::Sub => sum(&[(left, 1), (right, -1)], 0),
            BinaryOp::Xor if body.as_signed(right) == Some(-1) => sum(&[(left, -1)], -1),
            BinaryOp::Mul => sum(&[(left, body.as_signed(right)?)], 0),
            BinaryOp::Shl => sum(&[(left, 1 << body.as_integer(right).filter(|&count| count < 64)?)], 0),
            _ => None,
        },
        (Operation::Cast(CastOp::Trunc), &[wide]) => sum(&[(wide, 1)], 0),
        (Operation::GetElementPtr { .. }, &[pointer, ..]) => {
            let mut summands = Summands::from_slice(&[(pointer, 1)]);
            let note = |index, stride| (body.ty(index) == Type::I64).then(|| summands.push((index, stride)));
            let constant = split_offset(module, body, value, note)?;
            Some((summands, constant))
        }
        _ => None,
    }
}
