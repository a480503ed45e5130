//! One iteration of a statement.

use llc_ir::{CastOp, Value};
use llc_polly_model::{Expression, Kind};

use super::Emitter;

impl Emitter<'_> {
    pub fn statement(&mut self, index: usize, iterators: &[Value]) {
        let statement = &self.scop.statements[index];
        self.builder.location = self.builder.body.location(statement.origin);
        let skipped = statement.guard.as_ref().map(|guard| {
            let (condition, skipped, taken) = (self.value(guard, iterators), self.new_block(), self.new_block());
            self.builder.branch(condition, taken, skipped);
            self.builder.move_to_end(taken);
            skipped
        });
        let value = self.value(&statement.value, iterators);
        self.allow_any_order(index, value);
        let address = self.address(&statement.target, iterators);
        self.store(&statement.target, value, address);
        if let Some(skipped) = skipped {
            self.builder.jump(skipped);
            self.builder.move_to_end(skipped);
        }
    }

    /// In another order, the partial results of a reduction may overflow or leave a range that the original kept to.
    pub fn allow_any_order(&mut self, statement: usize, update: Value) {
        if self.reductions[statement] {
            self.updates.push(update);
        }
    }

    fn value(&mut self, expression: &Expression, iterators: &[Value]) -> Value {
        let operands: Vec<Value> = expression.operands.iter().map(|operand| self.value(operand, iterators)).collect();
        self.compute(&expression.kind, &operands, iterators)
    }

    pub fn compute(&mut self, kind: &Kind, operands: &[Value], iterators: &[Value]) -> Value {
        match kind {
            Kind::Invariant(value) => self.invariant(*value),
            Kind::Index(sum, ty) => match sum.as_number() {
                Some(number) => self.builder.body.signed(*ty, number),
                None => {
                    let value = self.sum(sum, iterators);
                    self.builder.cast(CastOp::Trunc, value, *ty)
                }
            },
            Kind::Read(access) => {
                let address = self.address(access, iterators);
                self.load(access, access.ty, address)
            }
            Kind::Instruction(original) | Kind::Maths(original) => self.copy(*original, operands),
            Kind::Not => self.builder.not(operands[0]),
            Kind::And => {
                let no = self.builder.body.boolean(false);
                self.builder.select(operands[0], operands[1], no)
            }
            Kind::Or => {
                let yes = self.builder.body.boolean(true);
                self.builder.select(operands[0], yes, operands[1])
            }
        }
    }

    pub fn copy(&mut self, original: Value, operands: &[Value]) -> Value {
        let (block, body) = (self.builder.block(), &mut *self.builder.body);
        let copy = body.duplicate(original);
        body.set_operands(copy, operands);
        body.append(block, copy);
        copy
    }
}
