//! Operations that change the width of lanes or registers.

use llc_isel::legalize::signed_bits;
use llc_machine_ir::{Inst, Type, VReg, op};

use super::code::Code;
use super::mask::{ANY, Mask, selector};
use super::shuffle::INTERLEAVE;
use super::table::{conversion, instruction, lane_size};
use crate::features::SSE41;
use crate::opcodes::*;

/// The immediate of `vcvtps2ph` that rounds as all else does.
pub(super) const CURRENT_ROUNDING: u8 = 4;

impl Code<'_, '_> {
    pub(super) fn resize(&mut self, inst: Inst) -> VReg {
        let function = &*self.selector.function;
        let ([result, value], opcode) = (function.vregs_of(inst), function[inst].opcode());
        let (to, other) = (function.ty(result), function.operands(inst)[2]);
        let (number, high) = (other.as_imm().unwrap_or(0) as u8, other.as_virtual().unwrap_or(value));
        match opcode {
            op::HALF if number == 0 => value,
            op::HALF => self.typed(VEXTRACTF128_X_Y_I, to, &[value], Some(1)),
            op::CONCAT if self.is_undefined(high) => value,
            op::CONCAT => self.with_immediate(VINSERTF128_Y_Y_X_I, &[value, high], 1),
            op::ZEXT_PART | op::SEXT_PART => self.extend(opcode == op::SEXT_PART, to, value, number),
            _ => {
                let packed = match instruction(function.options.features, opcode, function.ty(value)) {
                    Some(pack) => self.binary(pack, value, high),
                    None if high == value => self.with_immediate(PSHUFD_X_X_I, &[value], selector(&[0, 2, 0, 2])),
                    None => self.with_immediate(SHUFPS_X_X_I, &[value, high], selector(&[0, 2, 0, 2])),
                };
                self.order_packed(packed)
            }
        }
    }

    fn extend(&mut self, is_signed: bool, to: Type, value: VReg, part: u8) -> VReg {
        let (from, lanes) = (self.selector.ty(value), to.lanes() as u8);
        let is_mask = is_signed && signed_bits(self.selector.function, value) == 1;
        let is_one_interleaving =
            !self.is_wide && to.element_bits() == 2 * from.element_bits() && (is_mask || !is_signed);
        if !self.has(SSE41) || is_one_interleaving && part == 1 {
            return self.extend_by_interleaving(is_signed, is_mask, to, value, part * lanes);
        }
        let [zero_extend, sign_extend] = match (from.element_bits(), to.element_bits()) {
            (8, 16) => [PMOVZXBW_X_X, PMOVSXBW_X_X],
            (8, 32) => [PMOVZXBD_X_X, PMOVSXBD_X_X],
            (8, _) => [PMOVZXBQ_X_X, PMOVSXBQ_X_X],
            (16, 32) => [PMOVZXWD_X_X, PMOVSXWD_X_X],
            (16, _) => [PMOVZXWQ_X_X, PMOVSXWQ_X_X],
            _ => [PMOVZXDQ_X_X, PMOVSXDQ_X_X],
        };
        let lowered = Mask::new(from.lanes() as u8, |lane| if lane < lanes { part * lanes + lane } else { ANY });
        let low = self.narrow().permute(value, &lowered);
        self.unary(if is_signed { sign_extend } else { zero_extend }, low)
    }

    /// Signed lanes are repeated, and shifted down once they are as wide as arithmetic shifts go.
    fn extend_by_interleaving(&mut self, is_signed: bool, is_mask: bool, to: Type, mut value: VReg, first: u8) -> VReg {
        let from = self.selector.ty(value);
        let needs_sign = is_signed && !is_mask;
        for size in lane_size(from)..lane_size(to) {
            let upper = match size {
                2 if needs_sign => self.with_immediate(PSRAD_X_I, &[value], 31),
                _ if is_signed => value,
                _ => self.zero(),
            };
            value = self.binary(INTERLEAVE[size][usize::from(first >> (3 - size) & 1)], value, upper);
            if needs_sign && size + 1 == lane_size(to).min(2) {
                let shift = if size == 0 { PSRAW_X_I } else { PSRAD_X_I };
                value = self.with_immediate(shift, &[value], (16 << size) - from.element_bits() as u8);
            }
        }
        value
    }

    pub(super) fn convert(&mut self, to: Type, value: VReg) -> VReg {
        match conversion(to, self.selector.ty(value)) {
            Some(opcode) => self.typed(opcode, to, &[value], None),
            None if to.element() == Type::F32 => self.unary(VCVTPH2PS_X_X, value),
            None => self.typed(VCVTPS2PH_X_X_I, to, &[value], Some(CURRENT_ROUNDING)),
        }
    }
}
