//! Loads, stores and constants.

use llc_isel::bits::constant_bytes;
use llc_machine_ir::{AccessFlags, Inst, MemoryAccess, Opcode, Operand, Reg, Type, VReg, op};

use super::code::Code;
use super::is_wide;
use crate::features::{AVX2, SSE41};
use crate::opcodes::*;
use crate::select::Select;

impl Select<'_, '_> {
    fn sized(&mut self, opcode: Opcode, vector: VReg) -> Opcode {
        let ty = self.ty(vector);
        Code::new(self.selector, ty).form(opcode)
    }

    pub(super) fn load_vector(&mut self, load: Inst) {
        let result = self.function.vreg(load, 0);
        let opcode = self.sized(MOVUPS_X_M128, result);
        self.load_with(opcode, result, load);
    }

    pub(super) fn store_vector(&mut self, store: Inst) {
        let value = self.function.vreg(store, 0);
        let streams = |access: &MemoryAccess| {
            access.flags.contains(AccessFlags::NON_TEMPORAL) && access.align.bytes() >= self.ty(value).bytes().into()
        };
        let opcode = if self.function.access(store).is_some_and(streams) { MOVNTPS_M128_X } else { MOVUPS_M128_X };
        let (opcode, holder) = (self.sized(opcode, value), self.holder(value));
        self.store_with(opcode, holder.into(), store);
    }

    /// Stores a scalar straight from the lane that it is extracted from.
    pub(in crate::select) fn store_lane(&mut self, store: Inst, value: VReg) -> Option<Inst> {
        let [vector, index] = self.sole_inputs(value, op::EXTRACT_ELEMENT)?;
        let (ty, lane, holder) = (self.ty(value), self.constant(index)?, self.holder(vector));
        let opcode = match (ty.bytes(), lane) {
            (4, 0) => return Some(self.store_with(MOVSS_M32_X, holder.into(), store)),
            (8, _) => return Some(self.store_with([MOVSD_M64_X, MOVHPS_M64_X][lane as usize], holder.into(), store)),
            _ if !self.has(SSE41) => return None,
            (1, _) => PEXTRB_M8_X_I,
            (2, _) => PEXTRW_M16_X_I,
            _ if ty == Type::F32 => EXTRACTPS_M32_X_I,
            _ => PEXTRD_M32_X_I,
        };
        let address = self.memory_operand(store, self.function.vreg(store, 1));
        Some(self.access(store, opcode, (&[], address, &[holder.into(), Operand::Imm(lane)])))
    }

    pub(in crate::select) fn materialize_vector(&mut self, destination: Reg, leaf: VReg) {
        let bytes = constant_bytes(self.function, leaf).expect("a vector leaf is a constant");
        let is_wide = is_wide(self.ty(leaf));
        if bytes.iter().all(|&byte| byte == 0) {
            self.define(ZERO_X, destination, &[]);
        } else if bytes.iter().all(|&byte| byte == u8::MAX) && (!is_wide || self.has(AVX2)) {
            self.define(if is_wide { ONES_Y } else { ONES_X }, destination, &[]);
        } else {
            let opcode = self.sized(MOVAPS_X_M128, leaf);
            self.load_pooled(opcode, destination, &bytes);
        }
    }
}
