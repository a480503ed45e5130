//! The opcodes that stand for several instructions.

use llc_emit::{Stream, Value};
use llc_ir::Result;
use llc_machine_ir::{NameId, Opcode, Operand, Reference, Symbol, SymbolRef};

use super::Output;
use super::lower::lower;
use crate::constant;
use crate::opcodes::*;
use crate::registers::X;

/// A bound on the size of a sequence.
pub fn most_bytes(opcode: Opcode) -> u64 {
    if matches!(opcode, ADDRESS | CONSTANT_W | CONSTANT_X) { 16 } else { 36 }
}

/// Writes instructions in which every symbol has one value.
pub struct Sequence<'a, 'context> {
    pub output: &'a mut Output,
    pub stream: &'a mut Stream<'context>,
    pub symbol: Value,
}

impl Sequence<'_, '_> {
    pub(super) fn put(&mut self, opcode: Opcode, operands: &[Operand]) -> Result<()> {
        self.output.put(&lower(opcode, operands, |_| self.symbol)?, self.stream)
    }

    pub fn constant(&mut self, register: Operand, number: i64, is_wide: bool) -> Result<()> {
        let (first, replace, bits) = if is_wide { (MOV_IMM_X, MOVK_X, 64) } else { (MOV_IMM_W, MOVK_W, 32) };
        let number = number as u64 & u64::MAX >> (64 - bits);
        let start = constant::first_step(number, bits);
        self.put(first, &[register, Operand::Imm(start as i64)])?;
        constant::differing_halfwords(start, number).try_for_each(|shift| {
            let halfword = Operand::Imm((number >> shift & 0xffff) as i64);
            self.put(replace, &[register, register, halfword, Operand::Imm(shift.into())])
        })
    }

    pub fn address(&mut self, register: Operand, reference: Reference) -> Result<()> {
        let second = if reference == Reference::Direct { ADD_IMM_X } else { LDR_X };
        self.put(ADRP, &[register, placeholder(reference)])?;
        self.put(second, &[register, register, placeholder(reference)])
    }

    pub fn far_address(&mut self, register: Operand) -> Result<()> {
        let symbol = placeholder(Reference::Direct);
        self.put(MOVZ_X, &[register, symbol, Operand::Imm(0)])?;
        [16, 32, 48]
            .into_iter()
            .try_for_each(|shift| self.put(MOVK_X, &[register, register, symbol, Operand::Imm(shift)]))
    }

    pub fn descriptor_call(&mut self, reference: Reference) -> Result<()> {
        let (descriptor, function, symbol) = (X[0].into(), X[1].into(), placeholder(reference));
        self.put(ADRP, &[descriptor, symbol])?;
        self.put(LDR_X, &[function, descriptor, symbol])?;
        self.put(ADD_IMM_X, &[descriptor, descriptor, symbol])?;
        self.output.mark_descriptor_call(self.symbol, self.stream);
        self.put(BLR, &[function])
    }
}

/// An operand that stands for the symbol of a sequence.
pub(super) fn placeholder(reference: Reference) -> Operand {
    Operand::Symbol(SymbolRef::new(Symbol::External(NameId::from_u32(0)), reference))
}
