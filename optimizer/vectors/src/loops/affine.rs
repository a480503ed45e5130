//! Addresses that advance by a constant in each iteration, if need be on assumptions that a guard then checks.

use llc_ir::Type;
use llc_opt_analysis::evolution::{Evolution, Expression, Node};

use super::subject::{Count, Subject};

/// Keeps a step times a count of 32 bits far from wrapping.
const MAX_STEP: u64 = 1 << 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assumption {
    /// A stride is one.
    IsOne(Expression),
    /// An `i32` that starts at this `i64` stays within the signed, or the unsigned, numbers.
    DoesNotWrap { start: Expression, step: i64, is_signed: bool },
}

/// `start + step * i` in iteration `i`.
#[derive(Clone, Copy)]
pub struct Affine {
    pub start: Expression,
    pub step: i64,
}

pub struct Finder<'a> {
    pub subject: &'a Subject<'a>,
    pub evolution: &'a mut Evolution,
    pub count: Count,
    pub assumptions: Vec<Assumption>,
}

impl Finder<'_> {
    /// For an access of `size` bytes.
    pub fn address(&mut self, address: Expression, size: i64) -> Option<Affine> {
        let known = self.assumptions.len();
        let found = self.find(address).filter(|it| it.step.unsigned_abs() < MAX_STEP);
        // A stride of one is a fair guess only if it makes the accesses adjacent.
        let guesses = self.assumptions[known..].iter().any(|it| matches!(it, Assumption::IsOne(_)));
        let found = found.filter(|it| !guesses || it.step.abs() == size);
        if found.is_none() {
            self.assumptions.truncate(known);
        }
        found
    }

    fn assume(&mut self, assumption: Assumption) {
        if !self.assumptions.contains(&assumption) {
            self.assumptions.push(assumption);
        }
    }

    /// The depth is bounded by the size of an expression.
    fn find(&mut self, expression: Expression) -> Option<Affine> {
        let id = self.subject.shape.id;
        if self.evolution.is_invariant(expression, id) {
            return Some(Affine { start: expression, step: 0 });
        }
        match self.evolution.node(expression).clone() {
            Node::Recurrence(it) if it.id == id => Some(Affine { start: it.start, step: self.step(it.step)? }),
            Node::Sum(constant, terms) => {
                let (mut starts, mut step) = (terms.clone(), 0i64);
                for (term, factor) in &mut starts {
                    let part = self.find(*term)?;
                    (*term, step) = (part.start, step.checked_add(part.step.checked_mul(*factor)?)?);
                }
                let ty = self.evolution.integer_type(expression);
                Some(Affine { start: self.evolution.sum(ty, constant, &starts), step })
            }
            Node::Extend { operand, is_signed }
                if self.evolution.bits(operand) == 32 && self.evolution.bits(expression) == 64 =>
            {
                let Affine { start, step } = self.find(operand).filter(|it| it.step.unsigned_abs() < MAX_STEP)?;
                let start = self.evolution.resize(self.subject.view, start, Type::I64, is_signed, None);
                self.assume(Assumption::DoesNotWrap { start, step, is_signed });
                Some(Affine { start, step })
            }
            _ => None,
        }
    }

    /// A constant, or the factor of a variable that is taken to be one. That would be futile if it bounded the loop.
    fn step(&mut self, step: Expression) -> Option<i64> {
        let (stride, factor) = match self.evolution.as_sum(step) {
            (constant, terms) if terms.is_empty() => return Some(constant),
            (0, terms) if terms.len() == 1 => terms[0],
            _ => return None,
        };
        let variable = match *self.evolution.node(stride) {
            Node::Extend { operand, .. } | Node::Truncate(operand) => operand,
            _ => stride,
        };
        let is_free =
            matches!(self.evolution.node(variable), Node::Unknown(_)) && !self.mentions(self.count.trips, variable);
        (is_free && self.evolution.bits(variable) >= 32).then(|| self.assume(Assumption::IsOne(variable)))?;
        Some(factor)
    }

    fn mentions(&self, whole: Expression, part: Expression) -> bool {
        whole == part || self.evolution.operands(whole).into_iter().any(|it| self.mentions(it, part))
    }
}
