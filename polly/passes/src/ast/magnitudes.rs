//! Makes sure that no bound or condition of the new code overflows 64 bits, given the limit on the parameters.

use llc_isl::ast::{Expression, Name, Node, Operator};
use llc_polly_model::detect::MAX_PARAMETER;
use llc_polly_model::{Affine, MAX_ITERATOR};
use rustc_hash::FxHashMap;

use super::{Ast, COORDINATE, SLICE};

const LIMIT: f64 = (1u64 << 61) as f64;

struct Magnitudes<'a> {
    ast: &'a Ast,
    names: FxHashMap<Name, f64>,
    greatest: f64,
}

pub(super) fn are_safe(ast: &Ast) -> bool {
    let (mut magnitudes, checks) = (Magnitudes { ast, names: FxHashMap::default(), greatest: 0.0 }, &ast.checks);
    let extents = checks.extents.values().flatten().flatten();
    for expression in checks.obstacles.iter().chain(checks.idle_preloads.iter().flatten()).chain(extents) {
        magnitudes.of(expression);
    }
    magnitudes.visit(&ast.root);
    magnitudes.greatest <= LIMIT
}

impl Magnitudes<'_> {
    fn visit(&mut self, node: &Node) {
        match node {
            Node::Block(parts) => parts.iter().for_each(|part| self.visit(part)),
            Node::For(inner) => {
                let reach = self.of(&inner.first).max(self.of(&inner.last)) + inner.step as f64;
                let outer = self.names.insert(inner.counter, reach);
                self.visit(&inner.body);
                self.names.extend(outer.map(|outer| (inner.counter, outer)));
            }
            Node::If(condition, if_true, if_false) => {
                self.of(condition);
                [if_true].into_iter().chain(if_false).for_each(|part| self.visit(part));
            }
            Node::Statement(name, arguments) => {
                let coordinates: Vec<f64> = arguments.iter().map(|argument| self.of(argument)).collect();
                if let Some(slice) = self.ast.slices.get(name.1).filter(|_| name.0 == SLICE) {
                    let sums = slice.kernels.iter().flat_map(|kernel| kernel.clean.iter().flatten());
                    self.greatest = sums.map(|sum| of_sum(sum, &coordinates)).fold(self.greatest, f64::max);
                    self.names
                        .extend(coordinates.into_iter().enumerate().map(|(axis, it)| (Name(COORDINATE, axis), it)));
                    self.visit(&slice.body);
                }
            }
        }
    }

    fn of(&mut self, expression: &Expression) -> f64 {
        let magnitude = match expression {
            Expression::Number(number) => number.unsigned_abs() as f64,
            Expression::Name(name) => self.names.get(name).copied().unwrap_or(MAX_PARAMETER as f64),
            Expression::Operation(operator, operands) => {
                let operands: Vec<f64> = operands.iter().map(|operand| self.of(operand)).collect();
                match operator {
                    Operator::Add | Operator::Subtract => operands.iter().sum(),
                    Operator::Multiply => operands.iter().product(),
                    Operator::Quotient => operands[0] / operands[1] + 1.0,
                    _ => operands.into_iter().fold(1.0, f64::max),
                }
            }
        };
        self.greatest = self.greatest.max(magnitude);
        magnitude
    }
}

fn of_sum(sum: &Affine, coordinates: &[f64]) -> f64 {
    let bounds = coordinates.iter().copied().chain(std::iter::repeat(MAX_ITERATOR as f64));
    let terms = sum.iterators().iter().zip(bounds).chain(sum.parameters().iter().map(|it| (it, MAX_PARAMETER as f64)));
    terms.map(|(factor, bound)| factor.unsigned_abs() as f64 * bound).sum::<f64>() + sum.constant.unsigned_abs() as f64
}
