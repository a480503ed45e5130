//! Constant addresses, which are kept as a base and a number of bytes.

use llc_ir::{CastOp, Constant, ConstantId, Expression, Flags, IntPredicate, Linkage, Operation, Type, UnnamedAddr};
use llc_opt_core::Int;
use llc_opt_core::address::split_constant;

use super::Folder;

impl Folder<'_> {
    fn expression(&mut self, operation: Operation, flags: Flags, ty: Type, operands: &[ConstantId]) -> ConstantId {
        let expression = Expression { operation, flags, operands: operands.into(), in_range: None };
        self.pool.intern(ty, Constant::Expression(expression.into()))
    }

    pub(super) fn address(
        &mut self,
        source: Type,
        flags: Flags,
        ty: Type,
        operands: &[ConstantId],
    ) -> Option<ConstantId> {
        if operands.iter().any(|&operand| self.pool[operand] == Constant::Poison) {
            return Some(self.poison(ty));
        }
        if !ty.is_pointer() || operands[1..].iter().any(|&index| self.pool.as_signed(index).is_none()) {
            return None;
        }
        let address = self.expression(Operation::GetElementPtr { source }, flags, ty, operands);
        Some(self.offset(address, 0))
    }

    /// `pointer` plus a number of bytes. It is `inbounds` if it is so in fact.
    pub fn offset(&mut self, pointer: ConstantId, bytes: i64) -> ConstantId {
        let (base, offset) = split_constant(self.module, self.pool, pointer);
        let offset = offset.wrapping_add(bytes);
        if offset == 0 || matches!(self.pool[base], Constant::Undef | Constant::Poison) {
            return base;
        }
        let is_inside = self.object_size(base).is_some_and(|size| offset as u64 <= size);
        let flags = if is_inside { Flags::INBOUNDS | Flags::NUSW | Flags::NUW } else { Flags::empty() };
        let offset = self.pool.signed(Type::I64, offset);
        self.expression(Operation::GetElementPtr { source: Type::I8 }, flags, self.pool.ty(base), &[base, offset])
    }

    /// The least size of an object that is sure to exist. A function counts as one byte.
    fn object_size(&self, base: ConstantId) -> Option<u64> {
        match self.pool[base] {
            Constant::Literal(content) => self.module.checked_size_of(self.pool.ty(content)),
            Constant::Global(id) => {
                let global = Some(&self.module.globals[id]).filter(|global| global.linkage != Linkage::ExternWeak)?;
                match global.as_variable() {
                    Some(_) => Some(self.module.checked_size_of(global.value_type).unwrap_or(0)),
                    None => global.as_function().map(|_| 1),
                }
            }
            Constant::BlockAddress { .. } => Some(0),
            _ => None,
        }
    }

    /// Whether no other global can have the address of this one.
    fn has_own_address(&self, base: ConstantId) -> bool {
        let Constant::Global(id) = self.pool[base] else { return false };
        let global = &self.module.globals[id];
        !global.linkage.is_interposable() && global.unnamed_addr != UnnamedAddr::Global
    }

    fn operand_of(&self, id: ConstantId, op: CastOp) -> Option<ConstantId> {
        let Constant::Expression(expression) = &self.pool[id] else { return None };
        (expression.operation == Operation::Cast(op)).then(|| expression.operands[0])
    }

    /// The address as a number, if it is made of nothing else.
    fn absolute(&self, pointer: ConstantId) -> Option<Int> {
        let (base, offset) = split_constant(self.module, self.pool, pointer);
        let start = if self.pool.is_zero(base) {
            Int::zero(64)
        } else {
            self.int(self.operand_of(base, CastOp::IntToPtr)?)?.resize(64)
        };
        Some(start + start.with(offset.into()))
    }

    pub(super) fn cast_address(&mut self, op: CastOp, value: ConstantId, ty: Type) -> Option<ConstantId> {
        if self.pool.is_zero(value) {
            return Some(self.zero(ty));
        }
        if op == CastOp::IntToPtr {
            let original = self.operand_of(value, CastOp::PtrToInt);
            let original = original.filter(|&it| self.pool.ty(it) == ty && self.pool.ty(value) == Type::I64);
            return original.or_else(|| {
                self.int(value).map(|_| self.expression(Operation::Cast(op), Flags::empty(), ty, &[value]))
            });
        }
        match self.absolute(value) {
            Some(number) => Some(self.pool.integer(ty, number.unsigned() as u64)),
            None => (op == CastOp::PtrToInt && ty == Type::I64)
                .then(|| self.expression(Operation::Cast(op), Flags::empty(), ty, &[value])),
        }
    }

    pub(super) fn address_difference(&mut self, ty: Type, left: ConstantId, right: ConstantId) -> Option<ConstantId> {
        let split = |id| Some(split_constant(self.module, self.pool, self.operand_of(id, CastOp::PtrToInt)?));
        let ((base, offset), (other_base, other_offset)) = (split(left)?, split(right)?);
        (base == other_base && ty.bits() <= 64).then(|| self.pool.signed(ty, offset.wrapping_sub(other_offset)))
    }

    pub(super) fn compare_addresses(
        &self,
        predicate: IntPredicate,
        left: ConstantId,
        right: ConstantId,
    ) -> Option<bool> {
        (self.pool.ty(left) == Type::PTR).then_some(())?;
        if let (Some(left), Some(right)) = (self.absolute(left), self.absolute(right)) {
            return Some(left.compare(predicate, right));
        }
        let [(base, offset), (other_base, other_offset)] =
            [left, right].map(|id| split_constant(self.module, self.pool, id));
        let room = |base, offset: i64| self.object_size(base)?.checked_sub(offset as u64);
        let (room, other_room) = (room(base, offset), room(other_base, other_offset));
        let order = match (room, other_room) {
            _ if predicate.is_signed() => return None,
            _ if base == other_base && predicate.is_equality() => offset.cmp(&other_offset),
            (Some(_), Some(_)) if base == other_base => offset.cmp(&other_offset),
            (Some(_), _) if self.pool.is_zero(right) => std::cmp::Ordering::Greater,
            (_, Some(_)) if self.pool.is_zero(left) => std::cmp::Ordering::Less,
            (Some(1..), Some(1..))
                if predicate.is_equality() && self.has_own_address(base) && self.has_own_address(other_base) =>
            {
                std::cmp::Ordering::Less
            }
            _ => return None,
        };
        Some(predicate.holds(order))
    }
}
