//! Moves a `not` into what it inverts, or into what uses it, where that takes no instruction.

use llc_ir::{BinaryOp, CastOp, Flags, Intrinsic, Operation, Value};
use llc_opt_core::{Use, edges, weights};
use smallvec::SmallVec;

use super::Combiner;

const MAX_DEPTH: u32 = 4;
const MAX_USERS: u32 = 8;

impl Combiner<'_> {
    pub(super) fn invert_if_free(&mut self, value: Value) -> Option<Value> {
        self.is_free_to_invert(value).then(|| self.inverted(value))
    }

    pub(super) fn is_free_to_invert(&self, value: Value) -> bool {
        self.is_free_within(value, MAX_DEPTH)
    }

    fn is_free_within(&self, value: Value, depth: u32) -> bool {
        if self.function.as_int(value).is_some() || self.as_not(value).is_some() {
            return true;
        }
        let is_free = |index| depth > 0 && self.is_free_within(self.function.operand(value, index), depth - 1);
        self.function.has_one_use(value)
            && match self.function.operation(value) {
                Operation::ICmp(_) | Operation::FCmp(_) => true,
                Operation::Binary(BinaryOp::And | BinaryOp::Or) => is_free(0) && is_free(1),
                Operation::Binary(BinaryOp::AShr) | Operation::Cast(CastOp::SExt) => is_free(0),
                Operation::Select if self.as_logic(value).is_some() => is_free(0) && is_free(1) && is_free(2),
                Operation::Select => is_free(1) && is_free(2),
                Operation::Call(_) => {
                    self.view().called_intrinsic(value).and_then(opposite).is_some() && is_free(1) && is_free(2)
                }
                _ => false,
            }
    }

    /// For a value that is free to invert.
    pub(super) fn inverted(&mut self, value: Value) -> Value {
        let (ty, flags, none) = (self.function.ty(value), self.function.flags(value), Flags::empty());
        if let Some(number) = self.function.as_int(value) {
            return self.function.int(ty, !number);
        }
        if let Some(inner) = self.as_not(value) {
            return inner;
        }
        let (operands, operation) = (self.operand_list(value), self.function.operation(value));
        self.at(value, |this| match operation {
            Operation::ICmp(predicate) => this.make(Operation::ICmp(predicate.inverse()), flags, ty, &operands),
            Operation::FCmp(predicate) => this.make(Operation::FCmp(predicate.inverse()), flags, ty, &operands),
            Operation::Cast(_) | Operation::Binary(BinaryOp::AShr) => {
                let mut operands = operands;
                operands[0] = this.inverted(operands[0]);
                this.make(operation, none, ty, &operands)
            }
            Operation::Binary(op) => {
                let [left, right] = [operands[0], operands[1]].map(|operand| this.inverted(operand));
                this.make_binary(if op == BinaryOp::And { BinaryOp::Or } else { BinaryOp::And }, none, left, right)
            }
            _ => {
                let is_logic = this.as_logic(value).is_some();
                let [first, second] = [operands[1], operands[2]].map(|operand| this.inverted(operand));
                match this.view().called_intrinsic(value).and_then(opposite) {
                    Some(intrinsic) => this.make_intrinsic(intrinsic, none, ty, &[first, second]),
                    None if is_logic => {
                        let condition = this.inverted(operands[0]);
                        this.make(Operation::Select, none, ty, &[condition, second, first])
                    }
                    None => this.make_select_like(value, first, second),
                }
            }
        })
    }

    /// Whether each user of a condition can take its opposite: a branch, a plain `select` or a `not`.
    pub(super) fn can_invert_users(&self, condition: Value) -> bool {
        let adapts = |Use { user, index }: Use| match self.function.operation(user) {
            Operation::Branch => true,
            Operation::Select => index == 0 && self.as_logic(user).is_none(),
            _ => self.as_not(user).is_some(),
        };
        self.function.use_count(condition) <= MAX_USERS && self.function.uses(condition).all(adapts)
    }

    /// Replaces a compare by its opposite, and adapts its users.
    pub(super) fn invert_with_users(&mut self, compare: Value, opposite: Operation) -> Option<Value> {
        let operands = self.operand_list(compare);
        let new = self.insert(opposite, self.function.flags(compare), self.function.ty(compare), &operands);
        for user in self.function.users(compare).collect::<SmallVec<[Value; 4]>>() {
            match self.function.operation(user) {
                Operation::Branch => edges::swap_successors(self.module, self.function, user),
                Operation::Select => self.swap_arms(user),
                _ => {
                    self.replace(user, new);
                    continue;
                }
            }
            self.function.set_operand(user, 0, new);
            self.changed(user);
        }
        self.erased(compare)
    }

    pub(super) fn swap_arms(&mut self, select: Value) {
        self.function.swap_operands(select, 1, 2);
        weights::swap(self.module, self.function, select);
    }
}

fn opposite(intrinsic: Intrinsic) -> Option<Intrinsic> {
    use Intrinsic::*;
    [(SMin, SMax), (SMax, SMin), (UMin, UMax), (UMax, UMin)].iter().find(|pair| pair.0 == intrinsic).map(|pair| pair.1)
}
