//! Casts. A tree of integer operations with no other users is computed in the type that it is cast to, if that makes
//! the casts at its leaves or at its root go away.

use llc_ir::{BinaryOp, CastOp, Flags, Operation, Type, Value};
use llc_opt_analysis::known_bits::{suits, width};
use llc_opt_core::Int;
use smallvec::SmallVec;

use super::Combiner;

const MAX_DEPTH: u32 = 8;

impl Combiner<'_> {
    pub(super) fn cast(&mut self, it: Value, op: CastOp) -> Option<Value> {
        use CastOp::*;
        let (source, ty) = (self.function.operand(it, 0), self.function.ty(it));
        let special = match op {
            Trunc | ZExt | SExt => return self.resize(it, op, source, ty),
            PtrToInt | IntToPtr => self.cast_address(op, source, ty),
            BitCast => self.as_cast(source, BitCast).map(|inner| self.make_cast(BitCast, inner, ty)),
            _ => self.cast_float(it, op, source, ty),
        };
        special.or_else(|| self.push_into_choices(it))
    }

    fn resize(&mut self, it: Value, op: CastOp, source: Value, ty: Type) -> Option<Value> {
        if let Some(number) = self.facts().bits(it).and_then(|known| known.as_number()) {
            return Some(self.function.int(ty, number));
        }
        self.retype_tree(op, source, ty)
            .or_else(|| self.infer_cast_flags(it, op, source))
            .or_else(|| self.apply_rules(it))
            .or_else(|| self.trim_operands(it))
            .or_else(|| self.push_into_choices(it))
    }

    fn infer_cast_flags(&mut self, it: Value, op: CastOp, source: Value) -> Option<Value> {
        let (known, mut flags) = (self.facts().bits(source)?, Flags::empty());
        if op == CastOp::Trunc {
            let lost = known.bits() - self.function.ty(it).element_bits();
            flags.set(Flags::NUW, known.leading_zeros() >= lost);
            flags.set(Flags::NSW, known.sign_bits() > lost);
        }
        flags.set(Flags::NNEG, op == CastOp::ZExt && known.is_non_negative());
        self.with_flags(it, flags)
    }

    /// What gives `value` when it is extended by `cast`, if that takes no instruction.
    pub(super) fn narrowed(&mut self, value: Value, cast: CastOp, ty: Type) -> Option<Value> {
        let Some(number) = self.function.as_int(value) else {
            return self.as_cast(value, cast).filter(|&it| self.function.ty(it) == ty);
        };
        let narrow = number.resize(ty.element_bits());
        let restored =
            if cast == CastOp::SExt { narrow.resize_signed(number.bits()) } else { narrow.resize(number.bits()) };
        (restored == number).then(|| self.function.int(ty, narrow))
    }

    fn retype_tree(&mut self, op: CastOp, source: Value, ty: Type) -> Option<Value> {
        let is_tree =
            matches!(self.function.operation(source), Operation::Binary(_) | Operation::Select | Operation::Phi);
        (is_tree && op != CastOp::SExt).then_some(())?;
        let (from, to) = (width(self.function.ty(source))?, width(ty)?);
        let is_wanted =
            ty.is_vector() && op == CastOp::Trunc || suits(ty, self.function.ty(source)) && !ty.is_vector() && from > 1;
        (is_wanted && self.can_retype(source, ty, MAX_DEPTH)).then_some(())?;
        let result = self.retyped(source, ty);
        Some(if op == CastOp::Trunc {
            result
        } else {
            self.make_with_number(BinaryOp::And, Flags::empty(), result, Int::low_ones(to, from))
        })
    }

    /// Whether the bits that `value` and `ty` have in common can be computed in `ty`, with no more instructions.
    fn can_retype(&self, value: Value, ty: Type, depth: u32) -> bool {
        use BinaryOp::*;
        let (from, to) = (self.function.ty(value).element_bits(), ty.element_bits());
        let operands = self.function.operands(value);
        let can = |&operand: &Value| depth > 0 && self.can_retype(operand, ty, depth - 1);
        let has_high_zeros =
            |&operand: &Value| self.facts().bits(operand).is_some_and(|known| known.leading_zeros() >= from - to);
        let is_short_shift =
            || self.facts().bits(operands[1]).is_some_and(|known| (!known.zeros).unsigned() < from.min(to).into());
        match self.function.operation(value) {
            Operation::Constant(_) => self.function.as_int(value).is_some(),
            Operation::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) => {
                self.function.ty(operands[0]) == ty || to < from && self.function.has_one_use(value)
            }
            _ if !self.function.has_one_use(value) => false,
            Operation::Binary(Add | Sub | Mul | And | Or | Xor) | Operation::Phi => {
                operands.len() <= 8 && operands.iter().all(can)
            }
            Operation::Select => operands[1..].iter().all(can),
            Operation::Binary(Shl) if to > from => self.function.is_constant(operands[1]) && operands.iter().all(can),
            _ if to > from => false,
            Operation::Binary(Shl) => is_short_shift() && operands.iter().all(can),
            Operation::Binary(LShr) => is_short_shift() && has_high_zeros(&operands[0]) && operands.iter().all(can),
            Operation::Binary(AShr) => {
                is_short_shift()
                    && self.facts().bits(operands[0]).is_some_and(|known| known.sign_bits() > from - to)
                    && operands.iter().all(can)
            }
            Operation::Binary(UDiv | URem) => operands.iter().all(has_high_zeros) && operands.iter().all(can),
            _ => false,
        }
    }

    fn retyped(&mut self, value: Value, ty: Type) -> Value {
        if let Some(number) = self.function.as_int(value) {
            return self.function.int(ty, number.resize(ty.element_bits()));
        }
        let (operation, mut operands) = (self.function.operation(value), self.operand_list(value));
        if let Operation::Cast(op) = operation {
            return self.at(value, |this| this.make_resize(op, operands[0], ty));
        }
        operands
            .iter_mut()
            .skip((operation == Operation::Select).into())
            .for_each(|operand| *operand = self.retyped(*operand, ty));
        self.at(value, |this| match operation {
            Operation::Select => this.make_select_like(value, operands[1], operands[2]),
            Operation::Phi => {
                let blocks = SmallVec::<[_; 4]>::from_slice(this.function.block_operands(value));
                this.build(|builder| builder.insert(Operation::Phi, ty, &operands, &blocks))
            }
            _ => this.make(operation, this.function.flags(value) & Flags::EXACT, ty, &operands),
        })
    }
}
