//! Reads the conditions of branches as formulas.

use llc_ir::graph::Loop;
use llc_ir::{BinaryOp, Block, Flags, IntPredicate, Operation, Value};

use super::forms::Reader;
use super::formula::{Formula, Sum};
use super::invariants::Parameter;

/// With the innermost loop whose iterator it has.
type Scoped = (Formula, Option<Loop>);

impl Reader<'_, '_> {
    /// When `value` is true in `block`. `ends_loop` asks for a formula that is convex, at the price of an obligation.
    pub fn condition(&mut self, value: Value, block: Block, ends_loop: bool) -> Option<Scoped> {
        if let Some(truth) = self.view.as_integer(value) {
            return Some((if truth == 0 { Formula::Any(Vec::new()) } else { Formula::All(Vec::new()) }, None));
        }
        let scoped = self.tentatively(|reader| reader.read_condition(value, ends_loop)).or_else(|| {
            let flag = self.tentatively(|reader| reader.as_parameter(value, Parameter::Unsigned))?;
            Some((Formula::NotNegative(self.sum(&flag)?.offset(-1)), None))
        });
        scoped.filter(|(_, scope)| scope.is_none_or(|scope| self.loops.contains(scope, block)))
    }

    fn read_condition(&mut self, value: Value, ends_loop: bool) -> Option<Scoped> {
        let (view, block) = (self.view, self.view.block_of(value)?);
        let is_around = |of| self.loops.contains(of, self.region.entry());
        (self.region.contains(block) || self.loops.innermost(block).is_none_or(is_around)).then_some(())?;
        let operands = view.function.operands(value);
        let (join, parts): (fn(Vec<Formula>) -> Formula, _) = match view.operation(value) {
            Operation::ICmp(predicate) => return self.read_comparison(predicate, value, ends_loop),
            Operation::Binary(BinaryOp::Xor) if view.as_integer(operands[1]) == Some(1) => {
                return self
                    .condition(operands[0], block, ends_loop)
                    .map(|(formula, scope)| (formula.negated(), scope));
            }
            Operation::Binary(BinaryOp::And) => (Formula::All, [operands[0], operands[1]]),
            Operation::Binary(BinaryOp::Or) => (Formula::Any, [operands[0], operands[1]]),
            Operation::Select if view.as_integer(operands[2]) == Some(0) => (Formula::All, [operands[0], operands[1]]),
            Operation::Select if view.as_integer(operands[1]) == Some(1) => (Formula::Any, [operands[0], operands[2]]),
            _ => return None,
        };
        let (left, right) = (self.condition(parts[0], block, ends_loop)?, self.condition(parts[1], block, ends_loop)?);
        Some((join(vec![left.0, right.0]), left.1.max(right.1)))
    }

    fn read_comparison(&mut self, predicate: IntPredicate, comparison: Value, ends_loop: bool) -> Option<Scoped> {
        use IntPredicate::*;
        let (view, block) = (self.view, self.view.block(comparison));
        let [left, right] = [0, 1].map(|index| view.operand(comparison, index));
        view.ty(left).is_integer().then_some(())?;
        let is_signed =
            predicate.is_signed() || predicate.is_equality() || view.flags(comparison).contains(Flags::SAMESIGN);
        // `x <u 10` is how `0 <= x && x < 10` is written, so there `x` may well be negative.
        let tests_range = !is_signed && !ends_loop && view.is_constant(right);
        let left = if is_signed || tests_range { self.signed(left, block) } else { self.unsigned(left, block) }?;
        let right = if is_signed { self.signed(right, block) } else { self.unsigned(right, block) }?;
        let (scope, left) = (left.scope.max(right.scope), self.sum(&left.polynomial)?);
        let room = self.sum(&right.polynomial)?.plus(-1, &left);
        let below = |room: Sum| {
            let lower = tests_range.then(|| Formula::NotNegative(left.clone()));
            Formula::All(lower.into_iter().chain([Formula::NotNegative(room)]).collect())
        };
        let formula = match predicate {
            Eq => Formula::Zero(room),
            Ne => Formula::NotZero(room),
            Slt | Ult => below(room.offset(-1)),
            Sle | Ule => below(room),
            Sge | Uge => below(room.offset(-1)).negated(),
            Sgt | Ugt => below(room).negated(),
        };
        Some((formula, scope))
    }
}
