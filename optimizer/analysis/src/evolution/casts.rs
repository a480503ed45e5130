//! Changes the width of expressions, and puts numbers of iterations into them.

use llc_ir::graph::Loop;
use llc_ir::{Block, Type, Value};
use llc_opt_core::View;

use super::{Evolution, Expression, Interval, Node, Recurrence, Terms};

impl Evolution {
    /// An integer, cut to `ty`, which is no wider.
    pub fn truncate(&mut self, operand: Expression, ty: Type) -> Expression {
        match self.node(operand).clone() {
            _ if self.ty(operand) == ty => operand,
            Node::Constant(number) => self.constant(ty, number),
            Node::Truncate(inner) => self.truncate(inner, ty),
            Node::Extend { operand: inner, .. } if self.bits(inner) >= ty.bits() => self.truncate(inner, ty),
            Node::Extend { operand, is_signed } => self.intern(Node::Extend { operand, is_signed }, ty),
            Node::Sum(constant, terms) => {
                let terms: Terms = terms.iter().map(|&(term, factor)| (self.truncate(term, ty), factor)).collect();
                self.sum(ty, constant, &terms)
            }
            Node::Product(left, right) => {
                let (left, right) = (self.truncate(left, ty), self.truncate(right, ty));
                self.multiply(left, right)
            }
            Node::Recurrence(Recurrence { start, step, id }) => {
                let (start, step) = (self.truncate(start, ty), self.truncate(step, ty));
                self.recurrence(start, step, id)
            }
            _ => self.intern(Node::Truncate(operand), ty),
        }
    }

    /// Truncates or extends an integer. With a `place`, the result may rest on the branches that lead there.
    pub fn resize(
        &mut self,
        view: View,
        operand: Expression,
        ty: Type,
        is_signed: bool,
        place: Option<Block>,
    ) -> Expression {
        if ty.bits() <= self.bits(operand) {
            return self.truncate(operand, ty);
        }
        if let Some(simpler) = self.extend_parts(view, operand, ty, is_signed, place) {
            return simpler;
        }
        // What is never negative has one extension, which is written without the sign.
        let is_signed = is_signed && self.bounds(view, operand, None).signed.low < 0;
        self.intern(Node::Extend { operand, is_signed }, ty)
    }

    fn extend_parts(
        &mut self,
        view: View,
        operand: Expression,
        ty: Type,
        is_signed: bool,
        place: Option<Block>,
    ) -> Option<Expression> {
        match self.node(operand).clone() {
            Node::Constant(number) => {
                Some(self.constant(ty, if is_signed { number } else { self.as_unsigned(operand)? as i64 }))
            }
            Node::Extend { operand, is_signed: inner } if is_signed || !inner => {
                Some(self.resize(view, operand, ty, inner, place))
            }
            Node::Truncate(inner) => {
                let fits = Interval::full(self.bits(operand), is_signed)
                    .contains(self.bounds(view, inner, place).get(is_signed));
                fits.then(|| self.resize(view, inner, ty, is_signed, place))
            }
            Node::Sum(constant, terms) => [is_signed, !is_signed].into_iter().find_map(|parts_are_signed| {
                let each = terms
                    .iter()
                    .map(|&(term, factor)| self.bounds(view, term, place).get(parts_are_signed).scaled(factor));
                let total = each.fold(Interval::single(constant.into()), Interval::plus);
                Interval::full(self.bits(operand), is_signed).contains(total).then_some(())?;
                let wide =
                    terms.iter().map(|&(term, factor)| (self.resize(view, term, ty, parts_are_signed, place), factor));
                let wide: Terms = wide.collect();
                Some(self.sum(ty, constant, &wide))
            }),
            Node::Recurrence(Recurrence { start, step, id }) => {
                self.never_wraps(view, operand, is_signed).then_some(())?;
                let (start, step) =
                    (self.resize(view, start, ty, is_signed, place), self.resize(view, step, ty, true, place));
                Some(self.recurrence(start, step, id))
            }
            _ => None,
        }
    }

    /// What `expression` is in an iteration of the loop `id`, which counts from 0 and may have any width. `None` if it
    /// depends on the loop in other ways than through its recurrences.
    pub fn at_iteration(
        &mut self,
        view: View,
        expression: Expression,
        id: Loop,
        iteration: Expression,
    ) -> Option<Expression> {
        if self.is_invariant(expression, id) {
            return Some(expression);
        }
        let (ty, place) = (self.integer_type(expression), Some(self.loops.header(id)));
        if let Some(Recurrence { start, step, .. }) = self.as_recurrence_of(expression, id) {
            let count = self.resize(view, iteration, ty, false, place);
            let distance = self.multiply(step, count);
            return Some(self.add(start, distance));
        }
        let operands = self.operands(expression).into_iter().map(|it| self.at_iteration(view, it, id, iteration));
        let operands: smallvec::SmallVec<[Expression; 4]> = operands.collect::<Option<_>>()?;
        Some(match self.node(expression).clone() {
            Node::Sum(constant, terms) => {
                let terms: Terms = operands.iter().zip(terms).map(|(&term, (_, factor))| (term, factor)).collect();
                self.sum(ty, constant, &terms)
            }
            Node::Product(..) => self.multiply(operands[0], operands[1]),
            Node::Quotient(..) => self.divide(operands[0], operands[1]),
            Node::Truncate(_) => self.truncate(operands[0], ty),
            Node::Extend { is_signed, .. } => self.resize(view, operands[0], ty, is_signed, None),
            Node::Extreme(kind, ..) => self.extreme(kind, operands[0], operands[1]),
            Node::Constant(_) | Node::Unknown(_) | Node::Address(_) | Node::Recurrence(_) => return None,
        })
    }

    /// What `value` is if the loop `id` is left from the block `exiting`.
    pub fn at_exit(&mut self, view: View, value: Value, id: Loop, exiting: Block) -> Option<Expression> {
        let expression = self.of(view, value);
        if self.is_invariant(expression, id) {
            return Some(expression);
        }
        (!matches!(self.node(expression), Node::Unknown(_))).then_some(())?;
        let count = self.counts(view, id).of_exit(exiting)?.exact?;
        self.at_iteration(view, expression, id, count)
    }
}
