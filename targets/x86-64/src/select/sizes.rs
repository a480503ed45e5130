//! The families of integer opcodes, by the width of their operands.

use llc_machine_ir::{Opcode, Type};

use crate::opcodes::*;

/// For 8, 16, 32 and 64 bits.
#[derive(Clone, Copy)]
pub struct Sizes(pub [Opcode; 4]);

impl Sizes {
    /// For operands of just this width.
    #[inline]
    pub fn exact(self, ty: Type) -> Opcode {
        self.0[ty.bytes().next_power_of_two().ilog2() as usize]
    }

    /// For an operation whose low bits do not depend on higher ones.
    #[inline]
    pub fn word(self, ty: Type) -> Opcode {
        by_width(ty, self.0[2], self.0[3])
    }
}

/// `narrow` for up to 32 bits, and `wide` for more.
#[inline]
pub fn by_width(ty: Type, narrow: Opcode, wide: Opcode) -> Opcode {
    if ty.bits() <= 32 { narrow } else { wide }
}

pub const ADD: Sizes = Sizes([ADD_R8_R8, ADD_R16_R16, ADD_R32_R32, ADD_R64_R64]);
pub const SUB: Sizes = Sizes([SUB_R8_R8, SUB_R16_R16, SUB_R32_R32, SUB_R64_R64]);
pub const ADC: Sizes = Sizes([ADC_R8_R8, ADC_R16_R16, ADC_R32_R32, ADC_R64_R64]);
pub const SBB: Sizes = Sizes([SBB_R8_R8, SBB_R16_R16, SBB_R32_R32, SBB_R64_R64]);
pub const AND: Sizes = Sizes([AND_R8_R8, AND_R16_R16, AND_R32_R32, AND_R64_R64]);
pub const OR: Sizes = Sizes([OR_R8_R8, OR_R16_R16, OR_R32_R32, OR_R64_R64]);
pub const XOR: Sizes = Sizes([XOR_R8_R8, XOR_R16_R16, XOR_R32_R32, XOR_R64_R64]);
pub const CMP: Sizes = Sizes([CMP_R8_R8, CMP_R16_R16, CMP_R32_R32, CMP_R64_R64]);
pub const TEST: Sizes = Sizes([TEST_R8_R8, TEST_R16_R16, TEST_R32_R32, TEST_R64_R64]);
pub const NEG: Sizes = Sizes([NEG_R8, NEG_R16, NEG_R32, NEG_R64]);
pub const NOT: Sizes = Sizes([NOT_R8, NOT_R16, NOT_R32, NOT_R64]);

/// The narrow ones clear the rest of the register, and so do not wait for its old value.
pub const LOAD: Sizes = Sizes([MOVZX_R32_M8, MOVZX_R32_M16, MOV_R32_M32, MOV_R64_M64]);
pub const STORE: Sizes = Sizes([MOV_M8_R8, MOV_M16_R16, MOV_M32_R32, MOV_M64_R64]);
pub const STORE_IMMEDIATE: Sizes = Sizes([MOV_M8_I, MOV_M16_I, MOV_M32_I, MOV_M64_I]);
