//! Integer operations, compares and casts of scalars that are not poison.

use llc_ir::{BinaryOp, CastOp, Constant, ConstantId, Flags, IntPredicate, Type};
use llc_opt_core::Int;

use super::{Float, Folder};
use crate::known_bits::width;

impl Folder<'_> {
    pub(super) fn integer_binary(
        &mut self,
        op: BinaryOp,
        flags: Flags,
        ty: Type,
        left: ConstantId,
        right: ConstantId,
    ) -> Option<ConstantId> {
        use BinaryOp::*;
        if self.is_undef(left) || self.is_undef(right) {
            return Some(match op {
                Xor | Sub if left == right => self.zero(ty),
                Add | Sub | Xor => self.pool.intern(ty, Constant::Undef),
                Or => self.pool.signed(ty, -1),
                And | Mul => self.zero(ty),
                _ if self.is_undef(right) => self.poison(ty),
                _ => self.zero(ty),
            });
        }
        match (self.int(left), self.int(right)) {
            (Some(left), Some(right)) => Some(self.int_or_poison(ty, left.binary(op, flags, right))),
            _ if op == Sub => self.address_difference(ty, left, right),
            _ => None,
        }
    }

    pub(super) fn compare(&self, predicate: IntPredicate, left: ConstantId, right: ConstantId) -> Option<bool> {
        // Undef may be taken for the other operand.
        if left == right || self.is_undef(left) || self.is_undef(right) {
            return Some(predicate.holds(std::cmp::Ordering::Equal));
        }
        match (self.int(left), self.int(right)) {
            (Some(left), Some(right)) => Some(left.compare(predicate, right)),
            _ => self.compare_addresses(predicate, left, right),
        }
    }

    pub(super) fn cast(&mut self, op: CastOp, flags: Flags, value: ConstantId, ty: Type) -> Option<ConstantId> {
        use CastOp::*;
        if self.is_undef(value) {
            return Some(if matches!(op, Trunc | PtrToInt | IntToPtr) {
                self.pool.intern(ty, Constant::Undef)
            } else {
                self.zero(ty)
            });
        }
        match op {
            Trunc | ZExt | SExt => {
                let (number, bits) = (self.int(value)?, width(ty)?);
                let result = if op == SExt { number.resize_signed(bits) } else { number.resize(bits) };
                let is_poison = flags.contains(Flags::NUW) && result.resize(number.bits()) != number
                    || flags.contains(Flags::NSW) && result.resize_signed(number.bits()) != number;
                Some(self.int_or_poison(ty, (!is_poison).then_some(result)))
            }
            FpToUi | FpToSi => {
                let (number, fits): (Int, bool) = self.float(value)?.to_int(width(ty)?, op == FpToSi);
                Some(self.int_or_poison(ty, fits.then_some(number)))
            }
            UiToFp | SiToFp => Some(Float::from_int(ty, self.int(value)?, op == SiToFp)?.to_constant(self.pool, ty)),
            FpTrunc | FpExt => Some(self.float(value)?.convert(ty)?.to_constant(self.pool, ty)),
            PtrToInt | PtrToAddr | IntToPtr => self.cast_address(op, value, ty),
            BitCast | AddrSpaceCast => None,
        }
    }
}
