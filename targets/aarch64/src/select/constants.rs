//! Puts leaves in registers: numbers, addresses and entries of the constant pool.

use llc_isel::bits::zero_extend;
use llc_machine_ir::{Align, Leaf, MemoryAccess, Operand, Reg, SymbolRef, Type, VReg};

use super::memory::loads;
use super::{Select, member, register_bits};
use crate::constant;
use crate::features::NEON;
use crate::opcodes::*;
use crate::registers::XZR;

impl Select<'_, '_> {
    pub(super) fn materialize(&mut self, destination: Reg, value: VReg) {
        let ty = self.ty(value);
        match self.function.leaf(value).expect("it is a leaf") {
            _ if ty.is_vector() => self.materialize_vector(destination, value),
            Leaf::Integer(number) if ty.is_integer() => self.move_number(destination, ty, number),
            Leaf::Slot(slot, offset) => {
                _ = self.define(ADD_SLOT, destination, &[Operand::Slot(slot), Operand::Imm(offset.into())])
            }
            Leaf::Symbol(symbol) => _ = self.define(ADDRESS, destination, &[Operand::Symbol(symbol)]),
            Leaf::Integer(0) if self.function.has_features(NEON) => {
                _ = self.define(MOVI_2D, destination, &[Operand::Imm(0)])
            }
            Leaf::Integer(bits) if ty.bits() <= 64 && self.move_float(destination, ty, bits).is_some() => {}
            _ => {
                let bytes = self.bytes_of(value);
                self.load_pooled(destination, &bytes);
            }
        }
    }

    /// A number that fits 32 bits is made in a `w` register, which clears the rest.
    fn move_number(&mut self, destination: Reg, ty: Type, number: i64) {
        let number = zero_extend(number, ty.bits());
        let ty = if u32::try_from(number).is_ok() { Type::I32 } else { Type::I64 };
        let opcode = match constant::length(number, register_bits(ty)) {
            1 => member(family::MOV_IMM, ty),
            _ if ty == Type::I32 => CONSTANT_W,
            _ => CONSTANT_X,
        };
        self.define(opcode, destination, &[Operand::Imm(number as i64)]);
    }

    /// Without a load, if that takes few instructions.
    fn move_float(&mut self, destination: Reg, ty: Type, bits: i64) -> Option<()> {
        let as_double = match ty {
            Type::F32 => f32::from_bits(bits as u32).into(),
            Type::F64 => f64::from_bits(bits as u64),
            _ => f64::NAN,
        };
        if constant::float(as_double).is_some() {
            self.define(member(family::FMOV_IMM, ty), destination, &[Operand::Imm(as_double.to_bits() as i64)]);
            return Some(());
        }
        let is_short = constant::length(zero_extend(bits, ty.bits()), register_bits(ty)) <= 2;
        let bits = if bits == 0 { XZR.into() } else { self.new_constant(ty.to_integer(), bits).into() };
        is_short.then(|| {
            _ = self.define(
                if ty == Type::F64 { FMOV_FROM_GENERAL_D } else { FMOV_FROM_GENERAL_S },
                destination,
                &[bits],
            )
        })
    }

    /// Loads 4, 8 or 16 bytes from the constant pool into a vector register.
    pub(super) fn load_pooled(&mut self, destination: impl Into<Reg>, bytes: &[u8]) {
        let (size, align) = (bytes.len() as u32, Align::at_least(bytes.len() as u64));
        let symbol = self.function.pool_symbol(bytes, align);
        let address = self.page_and_offset(SymbolRef::direct(symbol));
        let load = self.define(loads(Type::vector(Type::I8, size)).0[0], destination, &address);
        self.function.set_access(load, MemoryAccess::constant(size, align));
    }
}
