//! Matches addresses: a base with an offset, with the low bits of a symbol, or with a scaled or extended index.

use llc_isel::select::Sum;
use llc_machine_ir::{Inst, Leaf, Opcode, Operand, Reference, SymbolRef, Type, VReg, op};
use smallvec::smallvec;

use super::Select;
use super::operand::Operands;
use crate::opcodes::*;
use crate::shift::Shift;

/// The opcodes of one kind of access, with an offset, with an `x` index and with a `w` index.
#[derive(Clone, Copy)]
pub struct Modes(pub [Opcode; 3]);

impl Select<'_, '_> {
    /// The opcode and the operands with which `access` reaches `offset` bytes past `pointer`.
    pub(super) fn address(
        &mut self,
        modes: Modes,
        access: Inst,
        mut pointer: VReg,
        mut offset: i64,
    ) -> (Opcode, Operands) {
        let [with_offset, ..] = modes.0;
        for _ in 0..3 {
            let Some(Sum::Offset(base, more)) = self.address_sum(pointer) else { break };
            let Some(sum) = offset.checked_add(more).filter(|&sum| takes_number(with_offset, 2, sum)) else { break };
            (pointer, offset) = (base, sum);
        }
        let bytes = if with_offset == PRFM { 8 } else { self.function.opcode_info(with_offset).memory_bytes };
        let is_aligned = self.function.access(access).is_some_and(|it| it.align.bytes() >= bytes.into());
        let operands = match self.function.leaf(pointer) {
            Some(Leaf::Slot(slot, start)) => smallvec![Operand::Slot(slot), Operand::Imm(offset + i64::from(start))],
            Some(Leaf::Symbol(symbol)) if symbol.reference == Reference::Direct && is_aligned && offset == 0 => {
                self.page_and_offset(symbol)
            }
            None if let Some(operands) = self.far_field(with_offset, pointer, offset) => operands,
            None if offset == 0
                && let Some(indexed) = self.indexed(modes, pointer, bytes) =>
            {
                return indexed;
            }
            _ => smallvec![pointer.into(), Operand::Imm(offset)],
        };
        (with_offset, operands)
    }

    /// Adds the upper bits of an offset that would take two moves. Neighbouring fields then share that sum.
    fn far_field(&mut self, opcode: Opcode, pointer: VReg, offset: i64) -> Option<Operands> {
        const LOW_BITS: i64 = 0xfff;
        let Sum::Offset(base, more) = self.address_sum(pointer)? else { return None };
        let offset = offset.checked_add(more)?;
        let (high, low) = (offset & !LOW_BITS, offset & LOW_BITS);
        let fits = high > u16::MAX.into() && takes_number(ADD_IMM_X, 2, high) && takes_number(opcode, 2, low);
        fits.then(|| {
            smallvec![self.value(ADD_IMM_X, Type::I64, &[base.into(), Operand::Imm(high)]).into(), Operand::Imm(low)]
        })
    }

    /// The access can hold the low bits of the symbol only if they are a multiple of its size.
    pub(super) fn page_and_offset(&mut self, symbol: SymbolRef) -> Operands {
        if self.function.options.code_model.is_large() {
            return smallvec![self.value(ADDRESS, Type::I64, &[Operand::Symbol(symbol)]).into(), Operand::Imm(0)];
        }
        let page = self.value(ADRP, Type::I64, &[Operand::Symbol(symbol)]);
        smallvec![page.into(), Operand::Symbol(symbol)]
    }

    fn indexed(&mut self, modes: Modes, pointer: VReg, bytes: u16) -> Option<(Opcode, Operands)> {
        let (left, right) = match self.address_sum(pointer)? {
            Sum::Values(left, right) => (left, right),
            Sum::Offset(base, offset) => (base, self.new_constant(Type::I64, offset)),
        };
        let scale = i64::from(bytes.ilog2());
        let scaled = |index| self.inputs(index, op::SHL).filter(|&[_, amount]| self.constant(amount) == Some(scale));
        let word = |index| self.extended(index).filter(|(_, how)| matches!(how, Shift::Uxtw | Shift::Sxtw));
        let folds = |index| scaled(index).is_some() || word(index).is_some();
        let (base, index) = if folds(left) && !folds(right) { (right, left) } else { (left, right) };
        // A shift by another amount goes into the addition for free, and would cost an instruction here.
        if !folds(index) && self.sole_with_constant(index, op::SHL).is_some() {
            return None;
        }
        let (index, amount) = scaled(index).map_or((index, 0), |[index, _]| (index, scale as u8));
        Some(match word(index) {
            Some((index, how)) => (modes.0[2], smallvec![base.into(), index.into(), how.by(amount)]),
            None => (modes.0[1], smallvec![base.into(), index.into(), Shift::Lsl.by(amount)]),
        })
    }
}
