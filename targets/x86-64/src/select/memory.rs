//! Loads, stores, and the instructions that update memory in place.

use llc_ir::{Ordering, Result};
use llc_machine_ir::{Inst, Leaf, Opcode, Operand, Reference, Reg, Type, VReg, op};

use super::sizes::{self, Sizes, by_width};
use super::{Operands, Select};
use crate::address::Address;
use crate::features;
use crate::opcodes::*;

impl Select<'_, '_> {
    /// Emits `opcode` with the operands `before, address, after`, as the access of the generic instruction `original`.
    #[inline]
    pub(super) fn access(&mut self, original: Inst, opcode: Opcode, parts: (&[Operand], Address, &[Operand])) -> Inst {
        let mut operands = Operands::new();
        parts.0.iter().chain(&parts.1.operands()).chain(parts.2).for_each(|&operand| operands.push(operand));
        self.selector.emit_as(original, self.encoded(opcode), &operands)
    }

    /// Does the work of the generic `load` with `opcode`.
    #[inline]
    pub(super) fn load_with(&mut self, opcode: Opcode, result: impl Into<Reg>, load: Inst) -> Inst {
        let address = self.memory_operand(load, self.function.vreg(load, 1));
        self.access(load, opcode, (&[Operand::def(result)], address, &[]))
    }

    /// Does the work of the generic `store` with `opcode`.
    #[inline]
    pub(super) fn store_with(&mut self, opcode: Opcode, value: Operand, store: Inst) -> Inst {
        let address = self.memory_operand(store, self.function.vreg(store, 1));
        self.access(store, opcode, (&[], address, &[value]))
    }

    /// Replaces an earlier load with one that reads from `offset` on, as many bytes as `opcode` does.
    pub(super) fn replace_load(&mut self, opcode: Opcode, result: VReg, load: Inst, offset: u8) {
        self.selector.in_place_of(load, |selector| {
            let mut select = Select { selector };
            let address = select.displaced_operand(load, select.function.vreg(load, 1), offset);
            let part = select.access(load, opcode, (&[Operand::def(result)], address, &[]));
            select.narrow_access(part, offset);
        });
    }

    #[inline]
    pub(super) fn load(&mut self, load: Inst) {
        let result = self.function.vreg(load, 0);
        self.load_with(sizes::LOAD.exact(self.ty(result)), result, load);
    }

    #[inline]
    pub(super) fn store(&mut self, store: Inst) -> Result<()> {
        let value = self.function.vreg(store, 0);
        let ty = self.ty(value);
        if self.is_sequential(store) {
            self.exchange(store, self.function.vreg(store, 1), value);
        } else if let Some(immediate) = self.stored_immediate(value) {
            self.store_with(sizes::STORE_IMMEDIATE.exact(ty), immediate, store);
        } else if self.update_in_place(store, value).or_else(|| self.store_converted(store, value)).is_none() {
            self.store_with(sizes::STORE.exact(ty), value.into(), store);
        }
        Ok(())
    }

    /// Every store here is a release. Only a sequentially consistent one needs more.
    pub(super) fn is_sequential(&self, store: Inst) -> bool {
        self.function.access(store).is_some_and(|access| access.ordering == Ordering::SeqCst)
    }

    fn stored_immediate(&self, value: VReg) -> Option<Operand> {
        match self.function.leaf(value)? {
            Leaf::Symbol(symbol) if symbol.reference == Reference::Direct && !self.is_all_far() => {
                (!self.function.options.is_position_independent()).then_some(Operand::Symbol(symbol))
            }
            _ => self.immediate(value),
        }
    }

    fn store_converted(&mut self, store: Inst, value: VReg) -> Option<Inst> {
        let ((opcode, def), ty) = (self.sole_def(value)?, self.ty(value));
        let converting = match opcode {
            op::EXTRACT_ELEMENT => return self.store_lane(store, value),
            op::BSWAP if self.has(features::MOVBE) => by_width(ty, MOVBE_M32_R32, MOVBE_M64_R64),
            op::BITCAST if matches!(self.ty(self.function.vreg(def, 1)), Type::F32 | Type::F64) => {
                by_width(ty, MOVSS_M32_X, MOVSD_M64_X)
            }
            _ => return None,
        };
        Some(self.store_with(converting, self.function.operands(def)[1], store))
    }

    /// `*address = *address op other`
    fn update_in_place(&mut self, store: Inst, value: VReg) -> Option<Inst> {
        let ((opcode, def), ty) = (self.sole_def(value)?, self.ty(value));
        let family = match opcode {
            op::ADD => sizes::ADD,
            op::SUB => sizes::SUB,
            op::AND => sizes::AND,
            op::OR => sizes::OR,
            op::XOR => sizes::XOR,
            op::SHL => Sizes([SHL_R8_I, SHL_R16_I, SHL_R32_I, SHL_R64_I]),
            op::LSHR => Sizes([SHR_R8_I, SHR_R16_I, SHR_R32_I, SHR_R64_I]),
            _ => return None,
        };
        let [_, left, right] = self.operands(def);
        let is_old_value = |value| self.is_old_value(store, value);
        let other = match opcode {
            _ if is_old_value(left) => right,
            op::ADD | op::AND | op::OR | op::XOR if is_old_value(right) => left,
            _ => return None,
        };
        let (with_register, immediate) = (family.exact(ty), self.immediate(other));
        let (opcode, operand) = match (opcode, immediate) {
            (op::SHL | op::LSHR, _) => (with_register, immediate?),
            (_, Some(immediate)) => (with_register.immediate_form()?, immediate),
            (_, None) => (with_register, other.into()),
        };
        Some(self.store_with(opcode.store_form()?, operand, store))
    }

    /// Whether a value is only a load of what `store` overwrites.
    fn is_old_value(&self, store: Inst, value: VReg) -> bool {
        self.sole_load(value).is_some_and(|load| self.is_same_place(load, store) && self.may_move_here(load, None))
    }

    /// For a plain load.
    pub(super) fn is_same_place(&self, load: Inst, store: Inst) -> bool {
        let space = |inst| self.function.access(inst).filter(|it| it.is_plain()).map(|it| it.address_space);
        self.is_same(self.function.vreg(load, 1), self.function.vreg(store, 1)) && space(load) == space(store)
    }
}
