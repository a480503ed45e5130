//! Simplifies the operands of an instruction that reads only some of their bits.
//!
//! A value with other users can only be bypassed. One without may be changed in the bits that are not read, which voids
//! the flags of all that lies between it and the reader.

use llc_ir::{BinaryOp, CastOp, Flags, IntPredicate, Operation, Value};
use llc_opt_analysis::known_bits::width;
use llc_opt_core::Int;

use super::Combiner;

const MAX_DEPTH: u32 = 5;

impl Combiner<'_> {
    /// For an instruction of which all bits are read.
    pub(super) fn trim_operands(&mut self, it: Value) -> Option<Value> {
        use BinaryOp::*;
        let all = Int::all_ones(width(self.function.ty(it))?);
        let hides_bits = match self.function.operation(it) {
            Operation::Binary(And | Or) | Operation::Cast(CastOp::Trunc) => true,
            Operation::Binary(Shl | LShr | AShr) => self.function.flags(it).is_empty(),
            _ => false,
        };
        hides_bits.then(|| self.bypass(it, all).or_else(|| self.trim_within(it, all, MAX_DEPTH)))?
    }

    /// For a compare with a number, which may not depend on the low bits.
    pub(super) fn trim_compared(&mut self, it: Value, predicate: IntPredicate, number: Int) -> Option<Value> {
        let ignored = match predicate {
            IntPredicate::Ult | IntPredicate::Slt => number.trailing_zeros(),
            IntPredicate::Ugt | IntPredicate::Sgt => number.trailing_ones(),
            _ => return None,
        };
        let mask = Int::all_ones(number.bits()).shift_left(ignored.min(number.bits() - 1));
        (ignored > 0).then(|| self.trim_operand(it, 0, mask, MAX_DEPTH))?
    }

    /// Returns `user` if anything changed.
    fn trim_operand(&mut self, user: Value, index: usize, mask: Int, depth: u32) -> Option<Value> {
        let value = self.function.operand(user, index);
        self.function.block_of(value).filter(|_| !mask.is_all_ones())?;
        let may_change = depth > 0 && self.function.has_one_use(value);
        let new =
            self.bypass(value, mask).or_else(|| may_change.then(|| self.trim_within(value, mask, depth - 1))?)?;
        if new == value {
            self.changed(value);
        }
        self.function.set_flags(user, Flags::empty());
        self.with_operand(user, index, new)
    }

    /// A number or an operand that agrees with `value` in the bits of `mask`.
    fn bypass(&mut self, value: Value, mask: Int) -> Option<Value> {
        use BinaryOp::*;
        let known = self.facts().bits(value)?;
        if (mask & !(known.zeros | known.ones)).is_zero() {
            return Some(self.function.int(self.function.ty(value), known.ones & mask));
        }
        let Operation::Binary(op) = self.function.operation(value) else { return None };
        let [left, right] = self.operands(value);
        let is_idle = |idle: Value, kept: Value| {
            let (idle, kept) = (self.facts().bits(idle)?, self.facts().bits(kept)?);
            Some(match op {
                And => (mask & !(idle.ones | kept.zeros)).is_zero(),
                Or => (mask & !(idle.zeros | kept.ones)).is_zero(),
                Xor => idle.is_clear(mask),
                _ => idle.is_clear(up_to_highest(mask)),
            })
        };
        match op {
            And | Or | Xor | Add | Sub if is_idle(right, left)? => Some(left),
            And | Or | Xor | Add if is_idle(left, right)? => Some(right),
            Shl | LShr | AShr => {
                let amount = self.function.as_int(right)?.as_shift()?;
                let (inner, other) = self.as_binary_with_number(left, if op == Shl { LShr } else { Shl })?;
                let lost =
                    if op == Shl { Int::low_ones(mask.bits(), amount) } else { Int::high_ones(mask.bits(), amount) };
                (other.as_shift() == Some(amount) && (mask & lost).is_zero()).then_some(inner)
            }
            _ => None,
        }
    }

    /// Changes `value` in place, or gives a new instruction that agrees with it in the bits of `mask`.
    fn trim_within(&mut self, value: Value, mask: Int, depth: u32) -> Option<Value> {
        match self.function.operation(value) {
            Operation::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr)) => {
                self.trim_shift(value, op, mask, depth)
            }
            Operation::Binary(op) => self.trim_binary(value, op, mask, depth),
            Operation::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)) => {
                let source = self.function.operand(value, 0);
                let bits = width(self.function.ty(source))?;
                let reads_sign = op == CastOp::SExt && !mask.shift_right(bits).is_zero();
                if op == CastOp::SExt && !reads_sign {
                    return Some(self.at(value, |this| this.make_cast(CastOp::ZExt, source, this.function.ty(value))));
                }
                self.trim_operand(value, 0, mask.resize(bits) | Int::high_ones(bits, reads_sign.into()), depth)
            }
            Operation::Select => {
                self.trim_operand(value, 1, mask, depth).or_else(|| self.trim_operand(value, 2, mask, depth))
            }
            _ => None,
        }
    }

    fn trim_binary(&mut self, value: Value, op: BinaryOp, mask: Int, depth: u32) -> Option<Value> {
        use BinaryOp::*;
        let right = self.function.operand(value, 1);
        let other = self.facts().bits(right)?;
        let (left_mask, right_mask) = match op {
            And => (mask & !other.zeros, mask),
            Or => (mask & !other.ones, mask),
            Xor => (mask, mask),
            Add | Sub | Mul => (up_to_highest(mask), up_to_highest(mask)),
            _ => return None,
        };
        if let (And | Or | Xor, Some(number)) = (op, self.function.as_int(right)) {
            let possible = if op == And { !self.facts().bits(self.function.operand(value, 0))?.zeros } else { mask };
            let is_not = op == Xor && (number | !mask).is_all_ones();
            let trimmed = if is_not { number.with(-1) } else { number & mask & possible };
            if trimmed != number {
                let constant = self.function.int(self.function.ty(value), trimmed);
                return self.with_operand(value, 1, constant);
            }
        }
        self.trim_operand(value, 1, right_mask, depth).or_else(|| self.trim_operand(value, 0, left_mask, depth))
    }

    fn trim_shift(&mut self, value: Value, op: BinaryOp, mask: Int, depth: u32) -> Option<Value> {
        let ([left, right], flags, bits) = (self.operands(value), self.function.flags(value), mask.bits());
        let Some(amount) = self.function.as_int(right).and_then(Int::as_shift) else {
            return (op == BinaryOp::Shl && flags.is_empty())
                .then(|| self.trim_operand(value, 0, up_to_highest(mask), depth))?;
        };
        let reads_sign = op == BinaryOp::AShr && mask.leading_zeros() < amount;
        if op == BinaryOp::AShr && !reads_sign {
            return Some(self.at(value, |this| this.make_binary(BinaryOp::LShr, flags, left, right)));
        }
        let read = match op {
            BinaryOp::Shl => mask.shift_right(amount),
            _ => mask.shift_left(amount) | Int::high_ones(bits, reads_sign.into()),
        };
        self.trim_operand(value, 0, read, depth)
    }
}

/// The bits on which those of `mask` depend in a sum or a product.
fn up_to_highest(mask: Int) -> Int {
    Int::low_ones(mask.bits(), mask.bits() - mask.leading_zeros())
}
