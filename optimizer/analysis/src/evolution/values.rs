//! Finds the expression of a value.

use llc_ir::graph::Loop;
use llc_ir::{BinaryOp, CastOp, Flags, Intrinsic, Operation, Type, Value};
use llc_opt_core::View;
use llc_opt_core::address::split_constant;
use smallvec::SmallVec;

use super::{Evolution, Expression, Extreme, MAX_SIZE, Node, wrap_flag};

/// How long a chain of operands is followed.
const MAX_DEPTH: u32 = 32;
/// What a value brings into a loop, so that there is room for how the loop changes it.
const MAX_INVARIANT_SIZE: u32 = 20;

impl Evolution {
    /// For a value whose type is [covered](Evolution::covers).
    pub fn of(&mut self, view: View, value: Value) -> Expression {
        self.cached(view, (value, 0, false), |this| this.translate(view, value))
            .unwrap_or_else(|| self.unknown(view, value))
    }

    /// The recurrence that a value of any type is in the loop `id`.
    pub fn recurrence_of(&mut self, view: View, value: Value, id: Loop) -> Option<super::Recurrence> {
        let expression = Evolution::covers(view.ty(value)).then(|| self.of(view, value))?;
        self.as_recurrence_of(expression, id)
    }

    /// What a `sext` or `zext` of an integer would give, or a `trunc` if `ty` is narrower. The flags of instructions
    /// make this simpler than [`Evolution::resize`] of its expression.
    pub fn of_resized(&mut self, view: View, value: Value, ty: Type, is_signed: bool) -> Expression {
        let key = (value, ty.bits(), is_signed);
        let is_wider = ty.bits() > view.ty(value).bits();
        let distributed = is_wider.then(|| self.cached(view, key, |this| this.distribute(view, value, ty, is_signed)));
        distributed.flatten().unwrap_or_else(|| {
            let narrow = self.of(view, value);
            let wide = self.resize(view, narrow, ty, is_signed, None);
            if is_wider {
                self.of_values.insert(key, wide);
            }
            wide
        })
    }

    fn cached(
        &mut self,
        view: View,
        key: (Value, u32, bool),
        find: impl FnOnce(&mut Self) -> Option<Expression>,
    ) -> Option<Expression> {
        if let Some(&known) = self.of_values.get(&key) {
            return Some(known);
        }
        (self.value_depth < MAX_DEPTH || view.is_constant(key.0)).then_some(())?;
        self.value_depth += 1;
        let found = find(self).filter(|&it| self.entries[it].size <= MAX_SIZE);
        self.value_depth -= 1;
        let found = found.or_else(|| (key.1 == 0).then(|| self.unknown(view, key.0)))?;
        self.of_values.insert(key, found);
        Some(found)
    }

    /// The value as it is, whatever computes it.
    pub fn unknown(&mut self, view: View, value: Value) -> Expression {
        self.intern_in(Node::Unknown(value), view.ty(value), view.block_of(value))
    }

    /// An operand of `user` as a value of type `ty`. A large invariant of the user's loop is opaque.
    pub(super) fn of_operand(
        &mut self,
        view: View,
        user: Value,
        operand: Value,
        ty: Type,
        is_signed: bool,
    ) -> Expression {
        let is_resized = view.ty(operand) != ty;
        let whole = if is_resized { self.of_resized(view, operand, ty, is_signed) } else { self.of(view, operand) };
        let is_outside = |id: Loop| view.block_of(operand).is_some_and(|block| !self.loops.contains(id, block));
        let is_invariant = || self.loops.innermost(view.block(user)).is_some_and(is_outside);
        if self.entries[whole].size <= MAX_INVARIANT_SIZE || !is_invariant() {
            return whole;
        }
        let opaque = self.unknown(view, operand);
        if is_resized { self.resize(view, opaque, ty, is_signed, None) } else { opaque }
    }

    fn translate(&mut self, view: View, value: Value) -> Option<Expression> {
        let (ty, operand) = (view.ty(value), |index| view.operand(value, index));
        match view.operation(value) {
            Operation::Constant(id) if ty.is_pointer() => {
                let (base, offset) = split_constant(view.module, &view.constants, id);
                let base = self.unknown(view, view.existing_constant_value(base)?);
                Some(self.add_constant(base, offset))
            }
            Operation::Constant(_) => Some(self.constant(ty, view.as_int(value)?.signed() as i64)),
            Operation::Binary(op) => self.translate_binary(view, value, op),
            Operation::Cast(op) if Evolution::covers(view.ty(operand(0))) => self.translate_cast(view, value, op),
            Operation::GetElementPtr { .. } => {
                let (offset, base) =
                    (self.offset_of(view, value)?, self.of_operand(view, value, operand(0), ty, false));
                Some(self.add(base, offset))
            }
            Operation::Phi => self.translate_phi(view, value),
            Operation::Call(_) => self.translate_call(view, value),
            _ => None,
        }
    }

    /// The bytes that a `getelementptr` adds.
    pub(super) fn offset_of(&mut self, view: View, address: Value) -> Option<Expression> {
        let mut parts = SmallVec::<[(Expression, i64); 4]>::new();
        let constant = view.split_offset(address, |index, stride| {
            Evolution::covers(view.ty(index))
                .then(|| parts.push((self.of_operand(view, address, index, Type::I64, true), stride)))
        })?;
        Some(self.sum(Type::I64, constant, &parts))
    }

    fn translate_binary(&mut self, view: View, value: Value, op: BinaryOp) -> Option<Expression> {
        let (ty, first) = (view.ty(value), view.operand(value, 0));
        if let Some(found) = self.arithmetic(view, value, op, ty, false) {
            return Some(found);
        }
        let number = view.as_int(view.operand(value, 1))?;
        match op {
            BinaryOp::Xor if number.is_all_ones() => {
                let left = self.of(view, first);
                Some(self.sum(ty, -1, &[(left, -1)]))
            }
            BinaryOp::LShr => {
                let (amount, left) = (number.as_shift()?, self.of(view, first));
                Some(self.divide_by(left, 1 << amount))
            }
            BinaryOp::UDiv | BinaryOp::URem if !number.is_zero() => {
                let left = self.of(view, first);
                if op == BinaryOp::URem && number.unsigned().is_power_of_two() {
                    return Some(self.bit_field(view, left, 0, number.trailing_zeros()));
                }
                let quotient = self.divide_by(left, number.unsigned() as u64);
                (op == BinaryOp::UDiv).then_some(quotient)
            }
            BinaryOp::And => {
                let (low, high) = (number.trailing_zeros(), ty.bits() - number.leading_zeros());
                (low < high && number.count_ones() == high - low).then_some(())?;
                let left = self.of(view, first);
                Some(self.bit_field(view, left, low, high))
            }
            _ => None,
        }
    }

    /// `operand` with only its bits from `low` up to but not including `high`.
    fn bit_field(&mut self, view: View, operand: Expression, low: u32, high: u32) -> Expression {
        let ty = self.ty(operand);
        if low == high {
            return self.constant(ty, 0);
        }
        let mut field = self.truncate(operand, Type::integer(high));
        field = self.resize(view, field, ty, false, None);
        if self.trailing_zeros(view, field) >= low {
            return field;
        }
        field = self.divide_by(field, 1 << low);
        self.scale(field, 1 << low)
    }

    /// A sum, difference or product of the operands, once they are extended to `ty`.
    fn arithmetic(&mut self, view: View, value: Value, op: BinaryOp, ty: Type, is_signed: bool) -> Option<Expression> {
        let is_sum = op == BinaryOp::Add || op == BinaryOp::Or && view.flags(value).contains(Flags::DISJOINT);
        let amount = view.as_int(view.operand(value, 1)).and_then(|it| it.as_shift()).filter(|_| op == BinaryOp::Shl);
        (is_sum || amount.is_some() || matches!(op, BinaryOp::Sub | BinaryOp::Mul)).then_some(())?;
        let [left, right] = [0, 1].map(|index| self.of_operand(view, value, view.operand(value, index), ty, is_signed));
        Some(match (op, amount) {
            (_, Some(amount)) => self.scale(left, 1 << amount),
            (BinaryOp::Sub, _) => self.subtract(left, right),
            (BinaryOp::Mul, _) => self.multiply(left, right),
            _ => self.add(left, right),
        })
    }

    fn translate_cast(&mut self, view: View, value: Value, op: CastOp) -> Option<Expression> {
        let (ty, operand) = (view.ty(value), view.operand(value, 0));
        match op {
            CastOp::ZExt if view.flags(value).contains(Flags::NNEG) => {
                let signed = self.of_resized(view, operand, ty, true);
                let is_stuck = |this: &Self, it| match *this.node(it) {
                    Node::Extend { operand, .. } => this.as_recurrence(operand).is_some(),
                    _ => false,
                };
                Some(if is_stuck(self, signed) { self.of_resized(view, operand, ty, false) } else { signed })
            }
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt => Some(self.of_resized(view, operand, ty, op == CastOp::SExt)),
            CastOp::PtrToInt | CastOp::PtrToAddr => {
                let pointer = self.of(view, operand);
                let address = self.address(pointer);
                Some(self.truncate(address, ty))
            }
            _ => None,
        }
    }

    fn translate_call(&mut self, view: View, call: Value) -> Option<Expression> {
        let intrinsic = view.called_intrinsic(call)?;
        let kind = match intrinsic {
            Intrinsic::SMax => Extreme::SignedMax,
            Intrinsic::SMin => Extreme::SignedMin,
            Intrinsic::UMax => Extreme::UnsignedMax,
            Intrinsic::UMin | Intrinsic::USubSat => Extreme::UnsignedMin,
            _ => return None,
        };
        let [left, right] = [1, 2].map(|index| self.of(view, view.operand(call, index)));
        let extreme = self.extreme(kind, left, right);
        Some(if intrinsic == Intrinsic::USubSat { self.subtract(left, extreme) } else { extreme })
    }

    /// The extension of a value that does not wrap, in terms of the extensions of its operands.
    fn distribute(&mut self, view: View, value: Value, ty: Type, is_signed: bool) -> Option<Expression> {
        let has = |flag| view.flags(value).intersects(flag);
        match view.operation(value) {
            Operation::Binary(op) if has(wrap_flag(is_signed) | Flags::DISJOINT) => {
                self.arithmetic(view, value, op, ty, is_signed)
            }
            Operation::Cast(op) if Evolution::covers(view.ty(view.operand(value, 0))) => {
                let is_signed = match op {
                    CastOp::Trunc if has(wrap_flag(is_signed)) => is_signed,
                    CastOp::SExt if is_signed => true,
                    CastOp::ZExt => has(Flags::NNEG),
                    _ => return None,
                };
                Some(self.of_resized(view, view.operand(value, 0), ty, is_signed))
            }
            Operation::Phi => {
                self.of(view, value);
                let induction =
                    self.inductions.get(&value).copied().filter(|it| it.flags.contains(wrap_flag(is_signed)))?;
                let start = self.of_operand(view, value, induction.start, ty, is_signed);
                let step = self.resize(view, induction.step, ty, true, None);
                Some(self.recurrence(start, step, induction.id))
            }
            _ => None,
        }
    }
}
