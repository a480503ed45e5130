//! Zero and sign extension, from registers, memory and flags.

use llc_isel::bits::low_mask;
use llc_machine_ir::{Hints, Inst, Properties, Type, VReg, op};

use super::memory::{loads, signed_loads};
use super::{Select, number};
use crate::opcodes::*;

impl Select<'_, '_> {
    pub(super) fn extension(&mut self, inst: Inst) {
        let ([result, value], data) = (self.operands(inst), self.function[inst]);
        let is_signed = data.opcode() == op::SEXT && !data.hints.contains(Hints::NON_NEGATIVE);
        if !is_signed || self.extend_shared_load(result, value).is_none() {
            self.extend(result, value, self.ty(value).bits(), is_signed);
        }
    }

    /// Lets a load that has other users extend the sign. They take the low bits of that.
    fn extend_shared_load(&mut self, result: VReg, value: VReg) -> Option<()> {
        let (_, load) = self.def(value).filter(|&(opcode, _)| opcode == op::LOAD && self.use_count(value) > 1)?;
        if self.function[load].has(Properties::SIDE_EFFECTS) || !self.function.options.optimizes() {
            return None;
        }
        self.replace_load(signed_loads(self.ty(value).bits(), self.ty(result)), result, load, 0);
        self.in_place_of(load, |selector| selector.copy(value, result));
        self.function.remove(load);
        Some(())
    }

    /// `result` is the low `bits` bits of `value`.
    pub(super) fn extend(&mut self, result: VReg, mut value: VReg, bits: u32, is_signed: bool) {
        if let Some((load, offset)) = self.loaded_part(value, bits) {
            let modes = if is_signed { signed_loads(bits, self.ty(result)) } else { loads(Type::integer(bits)) };
            return self.replace_load(modes, result, load, offset);
        }
        if bits == 1 && self.is_compare(value) {
            let condition = self.set_flags(value).into();
            let _ = if is_signed {
                self.compute(family::CSETM, result, &[condition])
            } else {
                self.define(CSET_W, result, &[condition])
            };
            return;
        }
        if let Some([wider]) = self.sole_inputs(value, op::TRUNC) {
            value = wider;
        }
        let inside =
            |&(_, amount): &(VReg, i64)| amount > 0 && amount + i64::from(bits) <= self.ty(value).bits().into();
        let shifted = self.sole_with_constant(value, op::LSHR).or_else(|| self.sole_with_constant(value, op::ASHR));
        let (value, start) = shifted.filter(inside).map_or((value, 0), |(whole, amount)| (whole, amount as u32));
        self.extract(result, value, start, bits, is_signed);
    }

    /// `result` is `bits` bits of `value`, from `start` on.
    pub(super) fn extract(&mut self, result: VReg, value: VReg, start: u32, bits: u32, is_signed: bool) {
        let is_wide = start + bits > 32 || (is_signed && self.ty(result).bits() > 32);
        let opcode = [[UBFX_W, UBFX_X], [SBFX_W, SBFX_X]][usize::from(is_signed)][usize::from(is_wide)];
        match (start, bits, is_signed) {
            (0, 64, _) => self.define(op::COPY, result, &[value.into()]),
            (0, 32, false) => self.define(MOV_W, result, &[value.into()]),
            (0, _, false) => {
                let masking = if is_wide { AND_IMM_X } else { AND_IMM_W };
                self.define(masking, result, &[value.into(), number(low_mask(bits) as i64)])
            }
            (1.., ..) if start + bits == if is_wide { 64 } else { 32 } => {
                let shifts = [[LSR_IMM_W, LSR_IMM_X], [ASR_IMM_W, ASR_IMM_X]];
                self.define(
                    shifts[usize::from(is_signed)][usize::from(is_wide)],
                    result,
                    &[value.into(), number(start)],
                )
            }
            _ => self.define(opcode, result, &[value.into(), number(start), number(bits)]),
        };
    }

    /// An integer extended to at least 32 bits.
    pub(super) fn widened(&mut self, value: VReg, is_signed: bool) -> VReg {
        self.already_wide(value, is_signed).unwrap_or_else(|| {
            let wide = self.new_register(Type::I32);
            self.extend(wide, value, self.ty(value).bits(), is_signed);
            wide
        })
    }
}
