//! Puts leaves in registers: numbers, addresses and entries of the constant pool.
//!
//! None of this may touch the flags, so zero is a `mov` until a late peephole knows better.

use llc_isel::bits::zero_extend;
use llc_machine_ir::{Align, Leaf, MemoryAccess, Opcode, Operand, Reference, Reg, SymbolRef, Type, VReg};

use super::Select;
use crate::address::Address;
use crate::opcodes::*;

impl Select<'_, '_> {
    /// A constant that an instruction on its type can hold.
    #[inline]
    pub(super) fn immediate(&self, value: VReg) -> Option<Operand> {
        self.constant(value).filter(|&constant| i32::try_from(constant).is_ok()).map(Operand::Imm)
    }

    pub(super) fn materialize(&mut self, destination: Reg, value: VReg) {
        let ty = self.ty(value);
        match self.function.leaf(value).expect("it is a leaf") {
            Leaf::Integer(constant) if ty.is_integer() => {
                self.move_number(destination, zero_extend(constant, ty.bits()))
            }
            Leaf::Slot(slot, offset) => {
                _ = self.define(LEA_R64_M, destination, &Address::slot(slot, offset).operands())
            }
            Leaf::Symbol(symbol) if self.is_all_far() => self.move_far_address(destination, symbol),
            Leaf::Symbol(symbol) => self.move_address(destination, symbol),
            _ if ty == Type::F80 => self.materialize_extended(destination, &self.bytes_of(value)),
            _ if ty.is_vector() => self.materialize_vector(destination, value),
            Leaf::Integer(0) => _ = self.define(ZERO_X, destination, &[]),
            _ => {
                let bytes = self.bytes_of(value);
                let opcode = match bytes.len() {
                    4 => MOVSS_X_M32,
                    8 => MOVSD_X_M64,
                    _ => MOVAPS_X_M128,
                };
                self.load_pooled(opcode, destination, &bytes);
            }
        }
    }

    fn move_number(&mut self, destination: Reg, number: u64) {
        match u32::try_from(number) {
            Ok(number) => self.define(MOV_R32_I, destination, &[Operand::Imm((number as i32).into())]),
            Err(_) => self.define(MOV_R64_I, destination, &[Operand::Imm(number as i64)]),
        };
    }

    /// An executable at a fixed address lies in the lowest 2 GiB.
    pub(super) fn move_address(&mut self, destination: Reg, symbol: SymbolRef) {
        if symbol.reference != Reference::Direct {
            self.load_constant(MOV_R64_M64, destination, Address::relative(symbol));
        } else if self.function.options.is_position_independent() || symbol.offset < 0 {
            self.define(LEA_R64_M, destination, &Address::relative(symbol).operands());
        } else {
            self.define(MOV_R32_I, destination, &[Operand::Symbol(symbol)]);
        }
    }

    /// Loads bytes, of which there are a power of two, from the constant pool.
    pub(super) fn load_pooled(&mut self, opcode: Opcode, destination: impl Into<Reg>, bytes: &[u8]) {
        let symbol = self.function.pool_symbol(bytes, Align::at_least(bytes.len() as u64));
        let address = self.address_of(SymbolRef::direct(symbol));
        self.load_constant(opcode, destination, address);
    }

    /// A register with the same number in each lane of this type.
    pub(super) fn pooled_splat(&mut self, lane: Type, number: u64) -> VReg {
        let bytes = number.to_le_bytes()[..lane.bytes() as usize].repeat(16 / lane.bytes() as usize);
        let register = self.new_register(Type::F128);
        self.load_pooled(MOVAPS_X_M128, register, &bytes);
        register
    }

    /// Loads from an aligned address that is always valid and whose contents never change.
    pub(super) fn load_constant(&mut self, opcode: Opcode, destination: impl Into<Reg>, address: Address) {
        let load = self.define(opcode, destination, &address.operands());
        let bytes = self.function.info(load).memory_bytes;
        self.function.set_access(load, MemoryAccess::constant(bytes.into(), Align::at_least(bytes.into())));
    }
}
