//! Loads and stores.

use llc_ir::Ordering;
use llc_machine_ir::{Inst, Opcode, Operand, Type, VReg, op};

use super::Select;
use super::address::Modes;
use crate::opcodes::*;

fn modes(families: [Family; 3], shape: Shape) -> Modes {
    Modes(families.map(|family| family.of(shape).expect("every register can be loaded and stored")))
}

fn shape_of(ty: Type) -> Shape {
    if ty.is_integer() { Shape::general(ty.bits()) } else { Shape::of_lanes(1, ty.bits()).expect("it fits a register") }
}

/// The narrow ones clear the rest of the register.
pub fn loads(ty: Type) -> Modes {
    match ty {
        Type::I8 => Modes([LDRB_W, LDRB_INDEX_W, LDRB_EXTEND_W]),
        Type::I16 => Modes([LDRH_W, LDRH_INDEX_W, LDRH_EXTEND_W]),
        _ => modes([family::LDR, family::LDR_INDEX, family::LDR_EXTEND], shape_of(ty)),
    }
}

pub fn signed_loads(bits: u32, result: Type) -> Modes {
    let families = match bits {
        8 => [family::LDRSB, family::LDRSB_INDEX, family::LDRSB_EXTEND],
        16 => [family::LDRSH, family::LDRSH_INDEX, family::LDRSH_EXTEND],
        _ => [family::LDRSW, family::LDRSW_INDEX, family::LDRSW_EXTEND],
    };
    modes(families, shape_of(result))
}

pub fn stores(ty: Type) -> Modes {
    match ty {
        Type::I8 => Modes([STRB_W, STRB_INDEX_W, STRB_EXTEND_W]),
        Type::I16 => Modes([STRH_W, STRH_INDEX_W, STRH_EXTEND_W]),
        _ => modes([family::STR, family::STR_INDEX, family::STR_EXTEND], shape_of(ty)),
    }
}

impl Select<'_, '_> {
    /// Does the work of a generic load or store, from `offset` on, with `register` as the first operand.
    pub(super) fn access(&mut self, original: Inst, modes: Modes, register: Operand, offset: u8) -> Inst {
        let (opcode, mut operands) = self.address(modes, original, self.function.vreg(original, 1), offset.into());
        operands.insert(0, register);
        let inst = self.emit_as(original, opcode, &operands);
        self.narrow_access(inst, offset);
        inst
    }

    /// Replaces an earlier load with one that reads from `offset` on.
    pub(super) fn replace_load(&mut self, modes: Modes, result: VReg, load: Inst, offset: u8) {
        self.in_place_of(load, |selector| Select(selector).access(load, modes, Operand::def(result), offset));
    }

    #[inline]
    pub(super) fn load(&mut self, load: Inst) {
        let result = self.function.vreg(load, 0);
        if self.is_ordered(load) {
            return self.ordered_access(load, [LDARB_W, LDARH_W, LDAR_W, LDAR_X], Operand::def(result));
        }
        self.access(load, loads(self.ty(result)), Operand::def(result), 0);
    }

    #[inline]
    pub(super) fn store(&mut self, store: Inst) {
        let mut value = self.function.vreg(store, 0);
        let ty = self.ty(value);
        if self.is_ordered(store) {
            return self.ordered_access(store, [STLRB_W, STLRH_W, STLR_W, STLR_X], self.or_zero(value));
        }
        if self.store_lane(store).is_some() {
            return;
        }
        match self.constant(value) {
            Some(bits) if ty.is_float() && ty.bits() <= 64 => value = self.new_constant(ty.to_integer(), bits),
            None if let Some([same]) =
                self.sole_inputs(value, op::BITCAST).filter(|&[it]| !self.ty(it).is_vector()) =>
            {
                value = same
            }
            _ => {}
        }
        let register = if self.ty(value).is_integer() { self.or_zero(value) } else { value.into() };
        self.access(store, stores(self.ty(value)), register, 0);
    }

    fn is_ordered(&self, access: Inst) -> bool {
        let ordering = self.function.access(access).map_or(Ordering::NotAtomic, |access| access.ordering);
        !matches!(ordering, Ordering::NotAtomic | Ordering::Unordered | Ordering::Monotonic)
    }

    /// Only integers are loaded and stored atomically.
    fn ordered_access(&mut self, access: Inst, by_size: [Opcode; 4], register: Operand) {
        let [value, pointer] = self.operands(access);
        let opcode = by_size[self.ty(value).bytes().ilog2() as usize];
        self.emit_as(access, opcode, &[register, pointer.into()]);
    }
}
