//! Atomic updates. A locked instruction is a full barrier, so the ordering never matters.

use llc_ir::{AtomicOp, Result};
use llc_machine_ir::{Inst, Operand, VReg};

use super::Select;
use super::sizes::{self, Sizes};
use crate::condition::Condition;
use crate::opcodes::*;
use crate::registers::{RAX, RBX, RCX, RDX};

const EXCHANGE: Sizes = Sizes([XCHG_M8_R8, XCHG_M16_R16, XCHG_M32_R32, XCHG_M64_R64]);
const EXCHANGE_AND_ADD: Sizes = Sizes([LOCK_XADD_M8_R8, LOCK_XADD_M16_R16, LOCK_XADD_M32_R32, LOCK_XADD_M64_R64]);
const COMPARE_EXCHANGE: Sizes =
    Sizes([LOCK_CMPXCHG_M8_R8, LOCK_CMPXCHG_M16_R16, LOCK_CMPXCHG_M32_R32, LOCK_CMPXCHG_M64_R64]);

/// The updates that do not give the old value.
fn blind_update(operation: AtomicOp) -> Option<Sizes> {
    Some(Sizes(match operation {
        AtomicOp::Add => [LOCK_ADD_M8_R8, LOCK_ADD_M16_R16, LOCK_ADD_M32_R32, LOCK_ADD_M64_R64],
        AtomicOp::Sub => [LOCK_SUB_M8_R8, LOCK_SUB_M16_R16, LOCK_SUB_M32_R32, LOCK_SUB_M64_R64],
        AtomicOp::And => [LOCK_AND_M8_R8, LOCK_AND_M16_R16, LOCK_AND_M32_R32, LOCK_AND_M64_R64],
        AtomicOp::Or => [LOCK_OR_M8_R8, LOCK_OR_M16_R16, LOCK_OR_M32_R32, LOCK_OR_M64_R64],
        AtomicOp::Xor => [LOCK_XOR_M8_R8, LOCK_XOR_M16_R16, LOCK_XOR_M32_R32, LOCK_XOR_M64_R64],
        _ => return None,
    }))
}

impl Select<'_, '_> {
    /// A store that is also a barrier.
    pub(super) fn exchange(&mut self, store: Inst, pointer: VReg, value: VReg) {
        let (ty, address) = (self.ty(value), self.memory_operand(store, pointer));
        let old = self.new_register(ty);
        self.access(store, EXCHANGE.exact(ty), (&[Operand::def(old)], address, &[value.into()]));
    }

    pub(super) fn atomic_update(&mut self, inst: Inst) -> Result<()> {
        let [old, pointer, mut value] = self.operands(inst);
        let (operation, ty) = (AtomicOp::ALL[self.function.imm(inst, 3) as usize], self.ty(old));
        let address = self.memory_operand(inst, pointer);
        if let Some(family) = blind_update(operation).filter(|_| !self.is_read(old)) {
            let (opcode, value) = self.form_for(family.exact(ty), value);
            self.access(inst, opcode, (&[], address, &[value]));
            return Ok(());
        }
        let family = match operation {
            AtomicOp::Xchg => EXCHANGE,
            AtomicOp::Add | AtomicOp::Sub => EXCHANGE_AND_ADD,
            _ => return Err(self.cannot_select(inst)),
        };
        if operation == AtomicOp::Sub {
            value = match self.constant(value) {
                Some(constant) => self.new_constant(ty, constant.wrapping_neg()),
                None => self.value(sizes::NEG.word(ty), ty, &[value.into()]),
            };
        }
        self.access(inst, family.exact(ty), (&[Operand::def(old)], address, &[value.into()]));
        Ok(())
    }

    pub(super) fn compare_exchange(&mut self, inst: Inst) {
        if self.function.operands(inst).len() > 5 {
            return self.compare_exchange_pair(inst);
        }
        let [old, succeeded, pointer, expected, new] = self.operands(inst);
        let address = self.memory_operand(inst, pointer);
        self.copy(RAX, expected);
        self.access(inst, COMPARE_EXCHANGE.exact(self.ty(old)), (&[], address, &[new.into()]));
        self.copy(old, RAX);
        self.read_flag(succeeded, Condition::Equal);
    }

    fn compare_exchange_pair(&mut self, inst: Inst) {
        let [low, high, succeeded, pointer, inputs @ ..] = self.operands::<8>(inst);
        let address = self.memory_operand(inst, pointer);
        for (register, value) in [RAX, RDX, RBX, RCX].into_iter().zip(inputs) {
            self.copy(register, value);
        }
        self.access(inst, LOCK_CMPXCHG16B_M128, (&[], address, &[]));
        self.copy(low, RAX);
        self.copy(high, RDX);
        self.read_flag(succeeded, Condition::Equal);
    }
}
