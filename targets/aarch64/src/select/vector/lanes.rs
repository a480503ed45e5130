//! Moves between lanes and scalars, in either bank or in memory.

use llc_isel::select::mask::ZERO;
use llc_machine_ir::{Inst, Operand, Type, VReg, op};

use super::{BYTES, arranged, full};
use crate::opcodes::*;
use crate::select::memory::{loads, stores};
use crate::select::{Select, number};

/// A vector register, and the number of a lane.
pub(super) type Lane = (VReg, u8);

/// A type that has the size of a scalar, and is loaded into a vector register.
fn as_vector(scalar: Type) -> Type {
    Type::vector(Type::I8, scalar.bytes())
}

impl Select<'_, '_> {
    /// Where a scalar is to be had in the vector bank.
    pub(super) fn lane_with(&self, scalar: VReg) -> Option<Lane> {
        let same = self.inputs(scalar, op::BITCAST).map_or(scalar, |[same]| same);
        match self.inputs(same, op::EXTRACT_ELEMENT) {
            Some([vector, index]) if !self.is_reduced(same) => Some((self.holder(vector), self.constant(index)? as u8)),
            _ => [same, scalar].into_iter().find(|&value| self.ty(value).is_float()).map(|value| (value, 0)),
        }
    }

    /// The scalar that has just been put in a lane.
    fn scalar_in(&self, (vector, lane): Lane) -> Option<VReg> {
        let (opcode, def) = self.def(vector)?;
        let input = |index| self.function.vreg(def, index);
        match opcode {
            op::BUILD_VECTOR => Some(input(1 + usize::from(lane))),
            op::INSERT_ELEMENT if self.constant(input(3)) == Some(lane.into()) => Some(input(2)),
            _ => None,
        }
    }

    /// The lane that a shuffle repeats.
    pub(super) fn repeated_by(&self, shuffle: Inst) -> Option<Lane> {
        let (inputs, mask) = self.shuffle_of(shuffle);
        let (_, pick) = mask.taken().next().filter(|&(_, pick)| pick < ZERO && mask.matches(|_| pick))?;
        Some((inputs[usize::from(pick / mask.lanes())], pick % mask.lanes()))
    }

    /// A lane that is in the vector bank already, and that a vector repeats.
    pub(super) fn repeated_lane(&self, vector: VReg) -> Option<Lane> {
        let (op::SHUFFLE, shuffle) = self.def(vector)? else { return None };
        let lane = self.repeated_by(shuffle)?;
        self.scalar_in(lane).map_or(Some(lane), |scalar| self.lane_with(scalar))
    }

    pub(super) fn repeat_lane(&mut self, lane @ (vector, number): Lane) -> VReg {
        match self.scalar_in(lane) {
            Some(scalar) => self.repeat(scalar, self.use_count(vector) == 1),
            None => self.simd(full(family::DUP_LANE, self.ty(vector).element_bits()), &[vector], &[number.into()]),
        }
    }

    /// `takes_load` says that nothing else is made from the scalar.
    fn repeat(&mut self, scalar: VReg, takes_load: bool) -> VReg {
        let ty = self.ty(scalar);
        let bits = ty.bits();
        if let Some(constant) = self.constant(scalar) {
            return self.new_constant(Type::vector(ty, 128 / bits), constant);
        }
        if let Some(load) = self.sole_load(scalar).filter(|_| takes_load) {
            let (result, pointer) = (self.new_register(BYTES), self.function.vreg(load, 1));
            let operands = [Operand::def(result), pointer.into()];
            self.in_place_of(load, |selector| selector.emit_as(load, full(family::LD1R, bits), &operands));
            return result;
        }
        match self.lane_with(scalar) {
            Some((vector, lane)) => self.simd(full(family::DUP_LANE, bits), &[vector], &[lane.into()]),
            None => self.simd(full(family::DUP, bits), &[scalar], &[]),
        }
    }

    /// A vector register that has a scalar in its first lane.
    fn in_first_lane(&mut self, scalar: VReg) -> VReg {
        let ty = self.ty(scalar);
        match (self.lane_with(scalar), self.sole_load(scalar)) {
            (Some(lane), _) => self.float_from(lane, ty.bits()),
            (None, Some(load)) => {
                let result = self.new_register(BYTES);
                self.replace_load(loads(as_vector(ty)), result, load, 0);
                result
            }
            _ => self.simd(if ty == Type::I64 { FMOV_FROM_GENERAL_D } else { FMOV_FROM_GENERAL_S }, &[scalar], &[]),
        }
    }

    fn float_from(&mut self, (vector, lane): Lane, bits: u32) -> VReg {
        if lane == 0 { vector } else { self.simd(arranged(family::DUP_LANE, 1, bits), &[vector], &[lane.into()]) }
    }

    /// A `BUILD_VECTOR`, or an `INSERT_ELEMENT` together with the chain of them that leads to it.
    pub(super) fn assemble_vector(&mut self, inst: Inst) -> VReg {
        let (base, lanes) = self.assembly_of(inst);
        let given = (0..).zip(lanes.iter().copied()).filter_map(|(lane, scalar)| Some((lane, scalar?)));
        let (start, placed) = match (base, given.clone().next()) {
            (Some(base), _) => (base, None),
            (None, None) => (self.new_constant(BYTES, 0), None),
            (None, Some((_, first))) if lanes[1..].contains(&Some(first)) => (self.repeat(first, true), Some(first)),
            (None, Some((_, first))) => (self.in_first_lane(first), Some(first)),
        };
        let rest = given.filter(|&(_, scalar)| Some(scalar) != placed);
        rest.fold(start, |vector, (lane, scalar)| self.insert_scalar((vector, lane), scalar))
    }

    fn insert_scalar(&mut self, (vector, lane): Lane, scalar: VReg) -> VReg {
        let (bits, vector) = (self.ty(scalar).bits(), self.holder(vector));
        if let Some(load) = self.movable_load(scalar) {
            let (result, pointer) = (self.new_register(BYTES), self.function.vreg(load, 1));
            let operands = [Operand::def(result), vector.into(), number(lane), pointer.into()];
            self.emit_as(load, arranged(family::LD1_LANE, 1, bits), &operands);
            return result;
        }
        match self.lane_with(scalar) {
            Some(source) => self.insert_lane((vector, lane), source, bits),
            None => {
                let scalar = self.or_zero(scalar);
                self.value(arranged(family::INS, 1, bits), BYTES, &[vector.into(), number(lane), scalar])
            }
        }
    }

    pub(super) fn insert_lane(&mut self, to: Lane, from: Lane, bits: u32) -> VReg {
        let operands = [to, from].map(|(vector, lane)| [self.holder(vector).into(), number(lane)]);
        self.value(arranged(family::INS_LANE, 1, bits), BYTES, operands.as_flattened())
    }

    /// The lane that an `EXTRACT_ELEMENT` reads.
    fn extracted_lane(&mut self, extraction: Inst) -> Lane {
        let [result, vector, index] = self.operands(extraction);
        let lane = self.constant(index).expect("the index is legal") as u8;
        (self.reduce(result).unwrap_or_else(|| self.holder(vector)), lane)
    }

    pub(super) fn extract_element(&mut self, inst: Inst) -> VReg {
        let (ty, (vector, lane)) = (self.ty(self.function.vreg(inst, 0)), self.extracted_lane(inst));
        match (ty, lane) {
            (Type::F32 | Type::F64, _) => self.float_from((vector, lane), ty.bits()),
            (Type::I32 | Type::I64, 0) => {
                self.value(arranged(family::FMOV_TO_GENERAL, 1, ty.bits()), ty, &[vector.into()])
            }
            _ => self.value(arranged(family::UMOV, 1, ty.bits()), ty, &[vector.into(), number(lane)]),
        }
    }

    /// The bits of an integer as a float, if they never have to leave the vector bank.
    pub(in crate::select) fn float_with_bits(&mut self, integer: VReg) -> Option<VReg> {
        let ty = self.ty(integer);
        let lane = self.lane_with(integer).filter(|_| ty.is_integer())?;
        Some(self.float_from(lane, ty.bits()))
    }

    /// Stores a scalar straight from the lane that it is extracted from.
    pub(in crate::select) fn store_lane(&mut self, store: Inst) -> Option<Inst> {
        let [value, pointer] = self.operands(store);
        let (op::EXTRACT_ELEMENT, extraction) = self.sole_def(value)? else { return None };
        let (ty, (vector, lane)) = (self.ty(value), self.extracted_lane(extraction));
        Some(match lane {
            0 => self.access(store, stores(as_vector(ty)), vector.into(), 0),
            _ => {
                let operands = [vector.into(), number(lane), pointer.into()];
                self.emit_as(store, arranged(family::ST1_LANE, 1, ty.bits()), &operands)
            }
        })
    }
}
