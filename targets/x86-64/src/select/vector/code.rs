//! Emits vector instructions by their SSE names, for registers of either width.
//!
//! Loads and constants are left in registers here: the peephole pass folds those that have one use.

use llc_isel::select::Selector;
use llc_machine_ir::{Features, Opcode, Operand, Type, VReg};
use smallvec::SmallVec;

use crate::features::AVX;
use crate::opcodes::*;

pub(super) struct Code<'a, 'f> {
    pub selector: &'a mut Selector<'f>,
    pub is_wide: bool,
    /// Floats stay with the float instructions, since crossing over costs a cycle on many processors.
    pub is_float: bool,
}

/// The form of an SSE opcode that a function with these features uses.
pub(super) fn encoded(opcode: Opcode, features: Features) -> Opcode {
    opcode.vex_form().filter(|_| features.contains(AVX)).unwrap_or(opcode)
}

impl<'a, 'f> Code<'a, 'f> {
    /// For work on vectors of type `ty`.
    pub fn new(selector: &'a mut Selector<'f>, ty: Type) -> Code<'a, 'f> {
        Code { selector, is_wide: super::is_wide(ty), is_float: ty.element().is_float() }
    }

    pub fn has(&self, features: Features) -> bool {
        self.selector.function.has_features(features)
    }

    pub fn narrow(&mut self) -> Code<'_, 'f> {
        Code { selector: self.selector, is_wide: false, is_float: self.is_float }
    }

    fn ty(&self) -> Type {
        Type::vector(Type::I64, if self.is_wide { 4 } else { 2 })
    }

    /// An opcode that has no wide form is taken to be one.
    pub fn form(&self, opcode: Opcode) -> Opcode {
        let opcode = match opcode {
            _ if !self.is_float => opcode,
            PUNPCKLDQ_X_X => UNPCKLPS_X_X,
            PUNPCKHDQ_X_X => UNPCKHPS_X_X,
            PUNPCKLQDQ_X_X => UNPCKLPD_X_X,
            PUNPCKHQDQ_X_X => UNPCKHPD_X_X,
            PAND_X_X => ANDPS_X_X,
            PANDN_X_X => ANDNPS_X_X,
            POR_X_X => ORPS_X_X,
            PXOR_X_X => XORPS_X_X,
            _ => opcode,
        };
        encoded(opcode.wide_form().filter(|_| self.is_wide).unwrap_or(opcode), self.selector.function.options.features)
    }

    /// An instruction whose result is of type `ty`.
    pub fn typed(&mut self, opcode: Opcode, ty: Type, inputs: &[VReg], immediate: Option<u8>) -> VReg {
        let registers = inputs.iter().map(|&input| Operand::read(self.holder(input)));
        let sources: SmallVec<[Operand; 4]> = registers.chain(immediate.map(|it| Operand::Imm(it.into()))).collect();
        self.selector.value(self.form(opcode), ty, &sources)
    }

    pub fn operation(&mut self, opcode: Opcode, inputs: &[VReg]) -> VReg {
        self.typed(opcode, self.ty(), inputs, None)
    }

    pub fn unary(&mut self, opcode: Opcode, value: VReg) -> VReg {
        self.operation(opcode, &[value])
    }

    pub fn binary(&mut self, opcode: Opcode, left: VReg, right: VReg) -> VReg {
        self.operation(opcode, &[left, right])
    }

    pub fn with_immediate(&mut self, opcode: Opcode, inputs: &[VReg], immediate: u8) -> VReg {
        self.typed(opcode, self.ty(), inputs, Some(immediate))
    }

    pub fn holder(&self, value: VReg) -> VReg {
        self.selector.holder(value)
    }

    pub fn is_undefined(&self, value: VReg) -> bool {
        self.selector.is_undefined(value)
    }

    pub fn is(&self, value: VReg, constant: i64) -> bool {
        self.selector.constant(value) == Some(constant)
    }

    pub fn zero(&mut self) -> VReg {
        self.selector.new_constant(self.ty(), 0)
    }

    pub fn splat(&mut self, element: Type, lane: i64) -> VReg {
        self.selector.new_constant(Type::vector(element, self.ty().bits() / element.bits()), lane)
    }

    /// A constant, given the value of each byte.
    pub fn constant(&mut self, byte: impl Fn(usize) -> u8) -> VReg {
        let bytes: SmallVec<[u8; 32]> = (0..self.ty().bytes() as usize).map(byte).collect();
        self.selector.new_vector(&bytes)
    }

    /// Each bit from `if_set` or `if_clear`, as that of `mask` is.
    pub fn select_bits(&mut self, mask: VReg, if_set: VReg, if_clear: VReg) -> VReg {
        let (kept, others) = (self.binary(PAND_X_X, if_set, mask), self.binary(PANDN_X_X, mask, if_clear));
        self.binary(POR_X_X, kept, others)
    }
}
