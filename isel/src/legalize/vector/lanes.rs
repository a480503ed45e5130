//! Taking vectors apart into lanes, and putting them together.

use llc_ir::IntPredicate;
use llc_machine_ir::{Align, Leaf, MachineFunction, MemoryAccess, Slot, Type, VReg, op};
use smallvec::SmallVec;

use super::widths::{is_wide, narrow};
use crate::legalize::parts::Parts;
use crate::legalize::{Legalizer, Operation};

impl Legalizer<'_> {
    pub(super) fn lanes(&mut self, vector: VReg) -> Parts {
        let (ty, parts) = (self.ty(vector), self.parts(vector));
        (0..ty.lanes()).map(|lane| self.lane_in(ty, &parts, lane)).collect()
    }

    fn lane_in(&mut self, ty: Type, parts: &[VReg], lane: u32) -> VReg {
        let each = self.ty(parts[0]).lanes();
        let part = parts[(lane / each) as usize];
        if each == 1 {
            return part;
        }
        let held = self.lane_of_piece(part, lane % each);
        self.release_lane(ty.element(), held)
    }

    pub(super) fn lane_of_piece(&mut self, piece: VReg, lane: u32) -> VReg {
        if is_wide(self.ty(piece)) {
            let each = self.ty(piece).lanes() / 2;
            let half = self.half(piece, lane / each);
            return self.lane_of_piece(half, lane % each);
        }
        match self.function.def(piece).map(|inst| (inst, self.function[inst].opcode())) {
            Some((inst, op::BUILD_VECTOR)) => self.function.vreg(inst, 1 + lane as usize),
            Some((inst, op::INSERT_ELEMENT)) if self.is(self.function.vreg(inst, 3), lane.into()) => {
                self.function.vreg(inst, 2)
            }
            _ => self.extract_lane(piece, lane),
        }
    }

    /// An element as a lane of `piece` holds it.
    fn hold_lane(&mut self, piece: Type, element: VReg) -> VReg {
        self.builder.convert(
            if self.ty(element) == Type::I1 { op::SEXT } else { op::BITCAST },
            piece.element(),
            element,
        )
    }

    fn release_lane(&mut self, element: Type, held: VReg) -> VReg {
        self.convert(if element == Type::I1 { op::TRUNC } else { op::BITCAST }, element, held)
    }

    pub(super) fn join_lanes(&mut self, ty: Type, lanes: &[VReg]) -> VReg {
        let Some(piece) = self.piece_type(ty) else { return self.join(ty, lanes) };
        let held: Parts = lanes.iter().map(|&lane| self.hold_lane(piece, lane)).collect();
        let pieces: Parts = held.chunks(piece.lanes() as usize).map(|lanes| self.build_piece(piece, lanes)).collect();
        self.join(ty, &pieces)
    }

    /// A piece that starts with these lanes.
    pub(super) fn build_piece(&mut self, piece: Type, lanes: &[VReg]) -> VReg {
        let mut lanes = Parts::from_slice(lanes);
        lanes.resize(piece.lanes() as usize, self.undefined(piece.element()));
        let filler = lanes.iter().find_map(|&lane| self.function.constant(lane));
        let constant = |&lane: &VReg| match self.function.leaf(lane)? {
            Leaf::Undefined => filler.map(|filler| filler as u64),
            Leaf::Integer(value) => Some(value as u64),
            _ => None,
        };
        match lanes.iter().map(constant).collect::<Option<SmallVec<[u64; 16]>>>() {
            Some(constants) => self.vector_constant(piece, &constants),
            None if lanes.iter().all(|&lane| self.is_undefined(lane)) => self.undefined(piece),
            None if is_wide(piece) => self.build_wide_piece(piece, &lanes),
            None => self.build_vector(&lanes),
        }
    }

    fn build_wide_piece(&mut self, piece: Type, lanes: &[VReg]) -> VReg {
        let half = narrow(piece.element());
        if let Some(lane) = the_only(lanes.iter().copied()) {
            let (low, high) = (self.build_piece(half, &[lane]), self.undefined(half));
            let first = self.concatenate(low, high);
            return self.gather(piece, &vec![Some((first, 0)); lanes.len()]);
        }
        let (low, high) = lanes.split_at(lanes.len() / 2);
        let [low, high] = [low, high].map(|lanes| self.build_piece(half, lanes));
        self.concatenate(low, high)
    }

    pub(super) fn is_undefined(&self, value: VReg) -> bool {
        self.function.leaf(value) == Some(Leaf::Undefined)
    }

    /// A piece with `lane` in every lane.
    pub(super) fn splat(&mut self, piece: Type, lane: VReg) -> VReg {
        self.build_piece(piece, &Parts::from_elem(lane, piece.lanes() as usize))
    }

    /// The scalar in the lanes of a piece that [is uniform](is_uniform).
    pub(super) fn splat_source(&mut self, piece: VReg) -> VReg {
        let (source, lane) = only_lane(self.function, piece).unwrap_or((piece, 0));
        only_element(self.function, piece).unwrap_or_else(|| self.lane_of_piece(source, lane))
    }

    pub(super) fn insert_lane(&mut self, piece: VReg, lane: u32, value: VReg) -> VReg {
        let ty = self.ty(piece);
        if is_wide(ty) {
            let (each, mut halves) = (ty.lanes() / 2, [0, 1].map(|half| self.half(piece, half)));
            let half = &mut halves[(lane / each) as usize];
            *half = self.insert_lane(*half, lane % each, value);
            return self.concatenate(halves[0], halves[1]);
        }
        let index = self.constant(Type::I64, lane.into());
        self.value(op::INSERT_ELEMENT, ty, &[piece.into(), value.into(), index.into()])
    }

    pub(super) fn extract_element(&mut self, operation: Operation) -> VReg {
        let [vector, index] = self.inputs(operation);
        let (ty, parts) = (self.ty(vector), self.parts(vector));
        match self.function.constant(index) {
            Some(lane) if (0..ty.lanes().into()).contains(&lane) => self.lane_in(ty, &parts, lane as u32),
            Some(_) => self.undefined(operation.ty),
            None if self.ty(parts[0]).is_vector() => {
                let (_, address, access) = self.lane_in_memory(&parts, index);
                let held = self.builder.load(self.builder.ty(parts[0]).element(), address, access);
                self.release_lane(operation.ty, held)
            }
            None => (1..).zip(&parts[1..]).fold(parts[0], |others, (lane, &part)| {
                let is_wanted = self.compare_constant(IntPredicate::Eq, index, lane);
                self.select(is_wanted, part, others)
            }),
        }
    }

    pub(super) fn insert_element(&mut self, operation: Operation) -> VReg {
        let ([vector, element, index], ty) = (self.inputs(operation), operation.ty);
        let mut parts = self.parts(vector);
        let piece = self.ty(parts[0]);
        match self.function.constant(index) {
            Some(lane) if !(0..ty.lanes().into()).contains(&lane) => return vector,
            Some(lane) if piece.is_vector() => {
                let (held, part) = (self.hold_lane(piece, element), &mut parts[lane as usize / piece.lanes() as usize]);
                *part = self.insert_lane(*part, lane as u32 % piece.lanes(), held);
            }
            None if piece.is_vector() => {
                let ((slot, address, access), held) =
                    (self.lane_in_memory(&parts, index), self.hold_lane(piece, element));
                self.store(held, address, access);
                for (number, part) in (0..).zip(&mut parts) {
                    *part = self.load_slot(piece, slot, number * piece.bytes() as i32);
                }
            }
            _ => {
                for (lane, part) in (0..).zip(&mut parts) {
                    let is_replaced = self.compare_constant(IntPredicate::Eq, index, lane);
                    *part = self.select(is_replaced, element, *part);
                }
            }
        }
        self.join(ty, &parts)
    }

    /// Stores pieces in a slot, and finds a lane there. An index that is out of range stays within the slot.
    fn lane_in_memory(&mut self, pieces: &[VReg], index: VReg) -> (Slot, VReg, MemoryAccess) {
        let piece = self.ty(pieces[0]);
        let (lanes, bytes) = (piece.lanes() * pieces.len().next_power_of_two() as u32, piece.element().bytes());
        let slot = self.scratch_slot(lanes * bytes);
        for (number, &value) in (0..).zip(pieces) {
            self.store_slot(value, slot, number * piece.bytes() as i32);
        }
        let index = self.with_constant(op::AND, index, (lanes - 1).into());
        let (start, offset) = (self.slot_address(slot, 0), self.shl(index, bytes.ilog2()));
        let align = Align::at_least(bytes.into());
        (
            slot,
            self.add(start, offset),
            MemoryAccess { offset: None, align, ..self.function.slot_access(slot, 0, bytes) },
        )
    }
}

/// Whether all defined lanes of a legal vector are known to be equal.
pub fn is_uniform(function: &MachineFunction, piece: VReg) -> bool {
    function.constant(piece).is_some()
        || only_element(function, piece).is_some()
        || only_lane(function, piece).is_some()
}

fn only_element(function: &MachineFunction, piece: VReg) -> Option<VReg> {
    let inst = function.def(piece).filter(|&inst| function[inst].opcode() == op::BUILD_VECTOR)?;
    the_only(function.virtual_reads(inst).filter(|&lane| function.leaf(lane) != Some(Leaf::Undefined)))
}

fn only_lane(function: &MachineFunction, piece: VReg) -> Option<(VReg, u32)> {
    let inst = function.def(piece).filter(|&inst| function[inst].opcode() == op::SHUFFLE)?;
    let (lane, count) = (the_only(function.shuffle_mask(inst).flatten())?, function.ty(piece).lanes());
    Some((function.vreg(inst, 1 + (lane / count) as usize), lane % count))
}

/// The item that all are equal to.
pub(super) fn the_only<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}
