//! Integer operations that the target has only for other widths: they are done in a wider type.

use llc_ir::IntPredicate;
use llc_machine_ir::{Hints, Opcode, Type, VReg, op};

use super::{Legalizer, Operation};

impl Legalizer<'_> {
    pub(super) fn lower_narrow(&mut self, operation: Operation) -> Option<VReg> {
        let Operation { opcode, ty, .. } = operation;
        if opcode == op::ICMP {
            return Some(self.compare_widened(operation));
        }
        let wide = widened(ty);
        if wide == ty {
            return None;
        }
        let result = match opcode {
            op::SHL => self.binary_widened(operation, [op::ANYEXT, op::ZEXT]),
            op::ASHR => self.binary_widened(operation, [op::SEXT, op::ZEXT]),
            op::LSHR | op::UDIV | op::UREM => self.binary_widened(operation, [op::ZEXT; 2]),
            op::SDIV | op::SREM => self.binary_widened(operation, [op::SEXT; 2]),
            op::ABS => self.unary_widened(operation, op::SEXT),
            op::CTPOP => self.unary_widened(operation, op::ZEXT),
            op::CTLZ | op::CTTZ => self.count_zeros_widened(operation),
            op::BSWAP if ty == Type::I16 && self.supports(op::ROTL, ty) => return None,
            op::BITREVERSE if ty == Type::I8 && !self.supports(opcode, wide) => return None,
            op::BSWAP | op::BITREVERSE => {
                let reversed = self.unary_widened(operation, op::ANYEXT);
                self.lshr(reversed, wide.bits() - ty.bits())
            }
            _ => return None,
        };
        Some(self.convert(op::TRUNC, ty, result))
    }

    fn unary_widened(&mut self, operation: Operation, extension: Opcode) -> VReg {
        let [value] = self.inputs(operation);
        let value = self.convert(extension, widened(operation.ty), value);
        self.unary(operation.opcode, value)
    }

    fn binary_widened(&mut self, operation: Operation, extensions: [Opcode; 2]) -> VReg {
        let [left, right] = self.inputs(operation);
        let left = self.convert(extensions[0], widened(operation.ty), left);
        let right = self.convert(extensions[1], widened(operation.ty), right);
        self.hinted_binary(operation.opcode, left, right, operation.hints & Hints::EXACT)
    }

    fn compare_widened(&mut self, operation: Operation) -> VReg {
        let ([left, right], predicate) = (self.inputs(operation), self.function.int_predicate(operation.inst));
        let ty = self.ty(left);
        if ty == Type::I1 && predicate.is_equality() {
            let differ = self.xor(left, right);
            return if predicate == IntPredicate::Ne { differ } else { self.not(differ) };
        }
        let extension = if predicate.is_signed() { op::SEXT } else { op::ZEXT };
        let [left, right] = [left, right].map(|value| self.convert(extension, widened(ty), value));
        self.compare(predicate, left, right)
    }

    /// A set bit just past the value ends the count, so the wide count never sees zero.
    fn count_zeros_widened(&mut self, operation: Operation) -> VReg {
        let ([value], wide) = (self.inputs(operation), widened(operation.ty));
        let mut value = self.convert(op::ANYEXT, wide, value);
        let mut stop = operation.ty.bits();
        if operation.opcode == op::CTLZ {
            value = self.shl(value, wide.bits() - stop);
            stop = wide.bits() - stop - 1;
        }
        if !operation.hints.contains(Hints::NON_ZERO) {
            value = self.with_constant(op::OR, value, 1 << stop);
        }
        self.count_in_non_zero(operation.opcode, value)
    }

    /// `CTLZ` or `CTTZ`, with any result for zero.
    pub(super) fn count_in_non_zero(&mut self, opcode: Opcode, value: VReg) -> VReg {
        let count = self.unary(opcode, value);
        self.set_hints(count, Hints::NON_ZERO);
        count
    }

    /// Gives hints to the instruction that has just been built for a value.
    pub(super) fn set_hints(&mut self, value: VReg, hints: Hints) {
        if let Some(inst) = self.function.def(value) {
            self.function[inst].hints = hints;
        }
    }
}

/// The type that an integer of up to 64 bits is computed in when its own will not do.
pub(super) fn widened(ty: Type) -> Type {
    if ty.bits() <= 32 { Type::I32 } else { Type::I64 }
}
