//! Short names for the operations that expansions are mostly made of.

use llc_ir::IntPredicate;
use llc_machine_ir::{Opcode, Type, VReg, op};

use crate::Builder;

impl Builder<'_> {
    pub fn add(&mut self, left: VReg, right: VReg) -> VReg {
        self.binary(op::ADD, left, right)
    }

    pub fn sub(&mut self, left: VReg, right: VReg) -> VReg {
        self.binary(op::SUB, left, right)
    }

    pub fn and(&mut self, left: VReg, right: VReg) -> VReg {
        self.binary(op::AND, left, right)
    }

    pub fn or(&mut self, left: VReg, right: VReg) -> VReg {
        self.binary(op::OR, left, right)
    }

    pub fn xor(&mut self, left: VReg, right: VReg) -> VReg {
        self.binary(op::XOR, left, right)
    }

    pub fn shl(&mut self, value: VReg, amount: u32) -> VReg {
        self.with_constant(op::SHL, value, amount.into())
    }

    pub fn lshr(&mut self, value: VReg, amount: u32) -> VReg {
        self.with_constant(op::LSHR, value, amount.into())
    }

    pub fn ashr(&mut self, value: VReg, amount: u32) -> VReg {
        self.with_constant(op::ASHR, value, amount.into())
    }

    /// All ones if the value is negative, else zero.
    pub fn sign_fill(&mut self, value: VReg) -> VReg {
        self.ashr(value, self.ty(value).element_bits() - 1)
    }

    pub fn is_negative(&mut self, value: VReg) -> VReg {
        self.compare_constant(IntPredicate::Slt, value, 0)
    }

    /// An operation whose result has the type of its three operands.
    pub fn ternary(&mut self, opcode: Opcode, [first, second, third]: [VReg; 3]) -> VReg {
        self.value(opcode, self.ty(first), &[first.into(), second.into(), third.into()])
    }

    /// The bits of a float, or of a vector of floats.
    pub fn bits_of(&mut self, value: VReg) -> VReg {
        self.bitcast(self.ty(value).to_integer(), value)
    }

    /// A scalar, or a splat with lanes of at most 64 bits, from its bits.
    pub fn pattern(&mut self, ty: Type, bits: u128) -> VReg {
        if ty.element_bits() <= 64 {
            return self.constant(ty, bits as i64);
        }
        self.wide_constant(ty, &[bits as u64, (bits >> 64) as u64])
    }

    /// The constant with only the highest bit set: the least signed integer.
    pub fn sign_bit(&mut self, ty: Type) -> VReg {
        self.extreme(ty, 0)
    }

    /// The constant with all but the highest bit set: the greatest signed integer.
    pub fn signed_maximum(&mut self, ty: Type) -> VReg {
        self.extreme(ty, u64::MAX)
    }

    fn extreme(&mut self, ty: Type, fill: u64) -> VReg {
        let top = ty.element_bits() as usize - 1;
        if top < 64 {
            return self.constant(ty, (fill ^ 1 << top) as i64);
        }
        let mut words = vec![fill; top / 64 + 1];
        words[top / 64] ^= 1 << (top % 64);
        self.wide_constant(ty, &words)
    }
}
