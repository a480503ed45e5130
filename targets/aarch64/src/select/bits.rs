//! Shifts, bit fields and the counting of bits.

use llc_isel::bits::low_mask;
use llc_machine_ir::{Inst, Type, VReg, op};

use super::{Select, number, register_bits};
use crate::opcodes::*;

/// A value that is `width` bits of `source` from `from` on, moved to `to`, with zeros around them.
#[derive(Clone, Copy)]
struct Field {
    source: VReg,
    from: u32,
    width: u32,
    to: u32,
}

impl Select<'_, '_> {
    pub(super) fn shift(&mut self, inst: Inst) {
        let ([result, value, amount], opcode) = (self.operands(inst), self.function[inst].opcode());
        let ty = self.ty(result);
        if let Some(amount) = self.constant(amount).map(|amount| amount as u32 % ty.bits()) {
            return match opcode {
                op::SHL => self.shift_left(result, value, amount),
                op::ROTR => _ = self.compute(family::ROR_IMM, result, &[value.into(), number(amount)]),
                _ => self.shift_right(result, value, amount, opcode == op::ASHR),
            };
        }
        let (family, value) = match opcode {
            op::SHL => (family::LSL, value),
            op::LSHR => (family::LSR, self.widened(value, false)),
            op::ASHR => (family::ASR, self.widened(value, true)),
            _ => (family::ROR, value),
        };
        let amount = self.shift_amount(amount, register_bits(ty));
        self.compute(family, result, &[value.into(), amount.into()]);
    }

    fn shift_left(&mut self, result: VReg, value: VReg, amount: u32) {
        let room = register_bits(self.ty(result)) - amount;
        let narrow = |opcode| self.sole_inputs(value, opcode).map(|[inner]| (inner, self.ty(inner).bits()));
        let masked =
            || self.sole_inputs(value, op::AND).and_then(|[inner, mask]| Some((inner, self.low_mask_width(mask)?)));
        let signed = narrow(op::SEXT).map(|it| (family::SBFIZ, it));
        let field = signed.or_else(|| narrow(op::ZEXT).or_else(masked).map(|it| (family::UBFIZ, it)));
        match field.filter(|&(_, (inner, _))| self.sole_load(inner).is_none() && !self.is_compare(inner)) {
            Some((family, (inner, bits))) => {
                self.compute(family, result, &[inner.into(), number(amount), number(bits.min(room))])
            }
            None => self.compute(family::LSL_IMM, result, &[value.into(), number(amount)]),
        };
    }

    fn shift_right(&mut self, result: VReg, value: VReg, amount: u32, is_signed: bool) {
        let bits = self.ty(result).bits();
        let raised =
            self.sole_with_constant(value, op::SHL).filter(|&(_, raised)| (0..=amount.into()).contains(&raised));
        match raised {
            Some((inner, raised)) => self.extract(result, inner, amount - raised as u32, bits - amount, is_signed),
            None => self.extract(result, value, amount, bits - amount, is_signed),
        }
    }

    /// An `AND` with a constant that leaves one field.
    pub(super) fn mask(&mut self, result: VReg, value: VReg, mask: VReg) -> Option<()> {
        if let Some(width) = self.low_mask_width(mask).filter(|&width| width < self.ty(result).bits()) {
            self.extend(result, value, width, false);
            return Some(());
        }
        let field = self.masked_field(value, mask).filter(|field| field.from == 0 && field.source != value)?;
        self.compute(family::UBFIZ, result, &[field.source.into(), number(field.to), number(field.width)]);
        Some(())
    }

    fn masked_field(&self, value: VReg, mask: VReg) -> Option<Field> {
        let (mask, bits) = (self.unsigned_constant(mask).filter(|&mask| mask != 0)?, self.ty(value).bits());
        let (to, width) = (mask.trailing_zeros(), mask.count_ones());
        let shift = |opcode| self.sole_with_constant(value, opcode).map(|(source, amount)| (source, amount as u32));
        let (source, from) = match (shift(op::SHL), shift(op::LSHR)) {
            (Some((source, amount)), _) if amount <= to => (source, to - amount),
            (_, Some((source, amount))) if amount < bits && amount + to + width <= bits => (source, to + amount),
            _ => (value, to),
        };
        (mask >> to == low_mask(width)).then_some(Field { source, from, width, to })
    }

    fn field(&self, value: VReg) -> Option<Field> {
        let ((opcode, def), bits) = (self.sole_def(value)?, self.ty(value).bits());
        let source = self.function.operands(def).get(1)?.as_virtual()?;
        let amount =
            || self.constant(self.function.vreg(def, 2)).filter(|it| (1..bits.into()).contains(it)).map(|it| it as u32);
        match opcode {
            op::AND => self.masked_field(source, self.function.vreg(def, 2)),
            op::ZEXT if !self.is_compare(source) => {
                Some(Field { source, from: 0, width: self.ty(source).bits(), to: 0 })
            }
            op::LSHR => amount().map(|from| Field { source, from, width: bits - from, to: 0 }),
            op::SHL => {
                let (to, whole) = (amount()?, Field { source, from: 0, width: bits, to: 0 });
                let is_nested = matches!(self.def(source), Some((op::AND | op::ZEXT, _)));
                let low = is_nested
                    .then(|| self.field(source))
                    .flatten()
                    .filter(|it| it.from == 0 && it.to == 0)
                    .unwrap_or(whole);
                Some(Field { width: low.width.min(bits - to), to, ..low })
            }
            _ => None,
        }
    }

    /// An `OR` that puts a field in the gap that a mask has left, or that joins the ends of two registers.
    pub(super) fn join_fields(&mut self, result: VReg, kept: VReg, inserted: VReg) -> Option<Inst> {
        let (field, bits) = (self.field(inserted)?, self.ty(result).bits());
        if let Some((high, amount)) = self.sole_with_constant(kept, op::SHL) {
            let joins = matches!(bits, 32 | 64)
                && field.to == 0
                && field.from + field.width == bits
                && amount == field.width.into();
            return joins
                .then(|| self.compute(family::EXTR, result, &[high.into(), field.source.into(), number(field.from)]));
        }
        let (whole, mask) = self.sole_with_constant(kept, op::AND)?;
        let (family, position) = match (field.from, field.to) {
            _ if (mask as u64 ^ low_mask(field.width) << field.to) & low_mask(bits) != low_mask(bits) => return None,
            (0, to) => (family::BFI, to),
            (from, 0) => (family::BFXIL, from),
            _ => return None,
        };
        Some(self.compute(family, result, &[whole.into(), field.source.into(), number(position), number(field.width)]))
    }

    pub(super) fn count_or_reverse(&mut self, inst: Inst) {
        let [result, value] = self.operands(inst);
        let ty = self.ty(result);
        let (family, value) = match self.function[inst].opcode() {
            op::CTLZ => (family::CLZ, value),
            op::CTTZ => (family::CLZ, self.computed(family::RBIT, ty, &[value.into()])),
            op::BSWAP => (family::REV, value),
            op::BITREVERSE => (family::RBIT, value),
            _ => return self.count_ones(result, value),
        };
        self.compute(family, result, &[value.into()]);
    }

    /// Only vector registers have an instruction for it, which counts in each byte. A scalar result clears the rest.
    fn count_ones(&mut self, result: VReg, value: VReg) {
        let moving = if self.ty(value) == Type::I32 { FMOV_FROM_GENERAL_S } else { FMOV_FROM_GENERAL_D };
        let total = [moving, CNT_8B, ADDV_8B]
            .into_iter()
            .fold(value, |value, opcode| self.value(opcode, Type::F64, &[value.into()]));
        self.define(FMOV_TO_GENERAL_S, result, &[total.into()]);
    }
}
