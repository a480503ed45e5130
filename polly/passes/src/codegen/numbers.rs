//! Arithmetic on iterators and parameters, in 64 bits. None of it overflows once the checks have passed.

use llc_ir::{BinaryOp, CastOp, Flags, IntPredicate, Intrinsic, Type, Value};
use llc_isl::ast::{Expression, Name, Operator};
use llc_polly_model::Affine;

use super::Emitter;

pub(super) const PARAMETER: char = 'p';

impl Emitter<'_> {
    pub fn number(&mut self, number: i64) -> Value {
        self.builder.body.signed(Type::I64, number)
    }

    /// A sum, a difference or a product. Most have a zero or a one in them, and those take no instruction.
    pub fn arithmetic(&mut self, op: BinaryOp, left: Value, right: Value, flags: Flags) -> Value {
        let body = &self.builder.body;
        match (op, body.as_signed(left), body.as_signed(right)) {
            (BinaryOp::Add, Some(left), Some(right)) => self.number(left.wrapping_add(right)),
            (BinaryOp::Sub, Some(left), Some(right)) => self.number(left.wrapping_sub(right)),
            (BinaryOp::Mul, Some(left), Some(right)) => self.number(left.wrapping_mul(right)),
            (BinaryOp::Add | BinaryOp::Mul, Some(_), None) => self.arithmetic(op, right, left, flags),
            (BinaryOp::Add | BinaryOp::Sub, _, Some(0)) | (BinaryOp::Mul, _, Some(1)) => left,
            (BinaryOp::Mul, _, Some(0)) => right,
            _ => {
                let result = self.builder.binary(op, left, right);
                self.builder.body.set_flags(result, flags);
                result
            }
        }
    }

    pub fn add(&mut self, left: Value, right: Value) -> Value {
        self.arithmetic(BinaryOp::Add, left, right, Flags::NSW)
    }

    pub fn multiply(&mut self, left: Value, right: Value) -> Value {
        self.arithmetic(BinaryOp::Mul, left, right, Flags::NSW)
    }

    pub fn offset(&mut self, value: Value, amount: i64) -> Value {
        let amount = self.number(amount);
        self.add(value, amount)
    }

    pub fn extremum(&mut self, which: Intrinsic, left: Value, right: Value) -> Value {
        self.builder.call_intrinsic(which, Type::I64, &[left, right])
    }

    /// Rounds down.
    pub fn quotient(&mut self, dividend: Value, divisor: i64) -> Value {
        match divisor.unsigned_abs() {
            1 => dividend,
            power if power.is_power_of_two() => {
                self.builder.binary_immediate(BinaryOp::AShr, dividend, power.ilog2().into())
            }
            _ => {
                // The complement of a negative number is not negative, and rounds the other way.
                let sign = self.builder.binary_immediate(BinaryOp::AShr, dividend, 63);
                let size = self.builder.binary(BinaryOp::Xor, dividend, sign);
                let quotient = self.builder.binary_immediate(BinaryOp::UDiv, size, divisor);
                self.builder.binary(BinaryOp::Xor, quotient, sign)
            }
        }
    }

    /// What changes least comes first, so that it can be hoisted.
    pub fn sum(&mut self, sum: &Affine, iterators: &[Value]) -> Value {
        let mut total = self.number(0);
        let parameters =
            sum.parameters().iter().enumerate().map(|(number, it)| (*it, self.names[&Name(PARAMETER, number)]));
        let terms: Vec<_> = parameters.chain(sum.iterators().iter().copied().zip(iterators.iter().copied())).collect();
        for (factor, value) in terms {
            let size = self.number(factor.abs());
            let term = self.multiply(value, size);
            total = self.arithmetic(if factor < 0 { BinaryOp::Sub } else { BinaryOp::Add }, total, term, Flags::NSW);
        }
        self.offset(total, sum.constant)
    }

    pub fn integer(&mut self, expression: &Expression) -> Value {
        let value = self.expression(expression);
        self.builder.cast(CastOp::ZExt, value, Type::I64)
    }

    pub fn truth(&mut self, expression: &Expression) -> Value {
        let (value, zero) = (self.expression(expression), self.number(0));
        if self.builder.body.ty(value) == Type::I1 { value } else { self.builder.icmp(IntPredicate::Ne, value, zero) }
    }

    fn expression(&mut self, expression: &Expression) -> Value {
        let (operator, operands) = match expression {
            Expression::Number(number) => return self.number(*number),
            Expression::Name(name) => return self.names[name],
            Expression::Operation(operator, operands) => (*operator, &operands[..]),
        };
        match (operator, operands) {
            (Operator::And | Operator::Or, [left, right]) => {
                let (left, right) = (self.truth(left), self.truth(right));
                self.builder.binary(if operator == Operator::And { BinaryOp::And } else { BinaryOp::Or }, left, right)
            }
            (Operator::Select, [condition, if_true, if_false]) => {
                let (condition, if_true, if_false) =
                    (self.truth(condition), self.integer(if_true), self.integer(if_false));
                self.builder.select(condition, if_true, if_false)
            }
            (Operator::Quotient, [dividend, Expression::Number(divisor)]) => {
                let dividend = self.integer(dividend);
                self.quotient(dividend, *divisor)
            }
            (Operator::Negate, [operand]) => {
                let (zero, operand) = (self.number(0), self.integer(operand));
                self.combine(Operator::Subtract, zero, operand)
            }
            _ => {
                let values: Vec<Value> = operands.iter().map(|operand| self.integer(operand)).collect();
                values.into_iter().reduce(|left, right| self.combine(operator, left, right)).expect("it has operands")
            }
        }
    }

    fn combine(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        let predicate = match operator {
            Operator::Maximum => return self.extremum(Intrinsic::SMax, left, right),
            Operator::Minimum => return self.extremum(Intrinsic::SMin, left, right),
            Operator::Add => return self.add(left, right),
            Operator::Subtract => return self.arithmetic(BinaryOp::Sub, left, right, Flags::NSW),
            Operator::Multiply => return self.multiply(left, right),
            Operator::Remainder => return self.builder.binary(BinaryOp::SRem, left, right),
            Operator::Equal => IntPredicate::Eq,
            Operator::LessOrEqual => IntPredicate::Sle,
            Operator::Less => IntPredicate::Slt,
            Operator::GreaterOrEqual => IntPredicate::Sge,
            Operator::Greater => IntPredicate::Sgt,
            _ => unreachable!("isl gives {operator:?} the operands that are matched above"),
        };
        self.builder.icmp(predicate, left, right)
    }
}
