//! Moves between scalars and lanes, and the way into the shuffles.

use llc_isel::select::Lanes;
use llc_machine_ir::{Inst, Type, VReg};

use super::code::Code;
use super::mask::{ANY, Mask, ZERO};
use super::shuffle::INTERLEAVE;
use super::table::lane_size;
use crate::features::SSE41;
use crate::opcodes::*;

impl Code<'_, '_> {
    pub(super) fn select_shuffle(&mut self, inst: Inst) -> VReg {
        let (inputs, mask) = self.selector.shuffle_of(inst);
        if self.is_wide { self.shuffle_wide(inputs, &mask) } else { self.shuffle(inputs, &mask) }
    }

    pub(super) fn extract(&mut self, inst: Inst) -> VReg {
        let [result, vector, index] = self.selector.operands(inst);
        let (ty, lane) = (self.selector.ty(result), self.selector.constant(index).expect("the index is legal") as u8);
        let opcode = match ty {
            Type::I16 => Some(PEXTRW_R32_X_I),
            _ if ty.is_float() || !self.has(SSE41) => None,
            _ => Some([PEXTRB_R32_X_I, PEXTRW_R32_X_I, PEXTRD_R32_X_I, PEXTRQ_R64_X_I][lane_size(ty)]),
        };
        if let Some(opcode) = opcode.filter(|_| lane != 0) {
            return self.typed(opcode, ty, &[vector], Some(lane));
        }
        let low = self.permute(vector, &Mask::new(lanes_of(ty), |place| if place == 0 { lane } else { ANY }));
        if ty.is_float() {
            low
        } else {
            self.typed(if ty == Type::I64 { MOVQ_R64_X } else { MOVD_R32_X }, ty, &[low], None)
        }
    }

    /// A `BUILD_VECTOR`, or an `INSERT_ELEMENT` together with the chain of them that leads to it.
    pub(super) fn assemble(&mut self, inst: Inst) -> VReg {
        let ty = self.selector.ty(self.selector.function.vreg(inst, 0));
        let (base, lanes) = self.selector.assembly_of(inst);
        let mut given = (0..).zip(&lanes).filter_map(|(lane, scalar)| Some((lane, (*scalar)?)));
        let Some((_, first)) = given.clone().next() else { return base.unwrap_or_else(|| self.zero()) };
        let count = given.clone().count();
        let inserts_well = ty.element() == Type::I16 || ty.element().is_integer() && self.has(SSE41);
        if given.all(|(_, scalar)| scalar == first) && (count > 1 || base.is_none() || !inserts_well) {
            return self.spread(base, &lanes, first);
        }
        if inserts_well || base.is_some() && count <= lanes.len() / 2 {
            let insert = |vector, (lane, scalar): (u8, &Option<VReg>)| match *scalar {
                Some(scalar) => Some(self.insert(vector, lane, scalar)),
                None => vector,
            };
            return (0..).zip(&lanes).fold(base, insert).expect("a lane is given");
        }
        let built = self.interleave_lanes(&lanes, lane_size(ty)).expect("a lane is given");
        let count = lanes.len() as u8;
        let mask = Mask::new(count, |lane| if lanes[usize::from(lane)].is_some() { lane } else { count + lane });
        base.map_or(built, |base| self.shuffle([built, base], &mask))
    }

    /// Puts one scalar in all the lanes that are given.
    fn spread(&mut self, base: Option<VReg>, lanes: &[Option<VReg>], scalar: VReg) -> VReg {
        let (count, low) = (lanes.len() as u8, self.in_low_lane(scalar));
        // The move from a general register has cleared the upper lanes.
        let is_cleared = matches!(self.selector.ty(scalar), Type::I32 | Type::I64);
        let pick = |lane: u8| match base {
            _ if lanes[usize::from(lane)].is_some() => 0,
            Some(base) if self.is(base, 0) && is_cleared => lane.max(1),
            Some(base) if self.is(base, 0) => ZERO,
            Some(_) => count + lane,
            None => ANY,
        };
        let mask = Mask::new(count, pick);
        self.shuffle([low, base.unwrap_or(low)], &mask)
    }

    fn insert(&mut self, vector: Option<VReg>, lane: u8, scalar: VReg) -> VReg {
        let ty = self.selector.ty(scalar);
        match vector {
            Some(vector) if ty == Type::I16 || ty.is_integer() && self.has(SSE41) => {
                let opcode = [PINSRB_X_R32_I, PINSRW_X_R32_I, PINSRD_X_R32_I, PINSRQ_X_R64_I][lane_size(ty)];
                self.with_immediate(opcode, &[vector, scalar], lane)
            }
            _ => {
                let lanes: Lanes = (0..lanes_of(ty)).map(|place| (place == lane).then_some(scalar)).collect();
                self.spread(vector, &lanes, scalar)
            }
        }
    }

    /// Joins neighbours, then neighbouring pairs, and so on. `size` is that of one lane.
    fn interleave_lanes(&mut self, lanes: &[Option<VReg>], size: usize) -> Option<VReg> {
        if let &[lane] = lanes {
            return lane.map(|scalar| self.in_low_lane(scalar));
        }
        let (low, high) = lanes.split_at(lanes.len() / 2);
        let opcode = INTERLEAVE[size + low.len().ilog2() as usize][0];
        match [low, high].map(|lanes| self.interleave_lanes(lanes, size)) {
            [low, Some(high)] => Some(self.binary(opcode, low.unwrap_or(high), high)),
            [low, None] => low,
        }
    }

    fn in_low_lane(&mut self, scalar: VReg) -> VReg {
        match self.selector.ty(scalar) {
            Type::F32 | Type::F64 => scalar,
            Type::I64 => self.unary(MOVQ_X_R64, scalar),
            _ => self.unary(MOVD_X_R32, scalar),
        }
    }
}

fn lanes_of(element: Type) -> u8 {
    (128 / element.bits()) as u8
}
