//! The area of saved registers, which are stored two at a time.

use llc_machine_ir::{Opcode, Operand, PhysReg, Units};
use smallvec::SmallVec;

use super::{FrameCode, STACK_ALIGN};
use crate::opcodes::*;
use crate::registers::{D, FRAME_POINTER, LINK, V, X, units_of};

/// The families that move one register, and a pair: at an offset, and with a step of the base.
pub type Moves = [[Family; 2]; 2];
pub const STORES: Moves = [[family::STR, family::STR_PRE], [family::STP, family::STP_PRE]];
pub const LOADS: Moves = [[family::LDR, family::LDR_POST], [family::LDP, family::LDP_POST]];

/// What one instruction saves.
pub struct Group {
    registers: SmallVec<[PhysReg; 2]>,
    shape: Shape,
    /// From the bottom of the area.
    offset: i64,
}

pub struct SaveArea {
    /// From the bottom. The frame record is the first.
    pub groups: SmallVec<[Group; 6]>,
    pub bytes: i64,
}

fn size_of(shape: Shape) -> i64 {
    if shape == Shape::Q { 16 } else { 8 }
}

impl SaveArea {
    /// Writing the lower half of a vector register clears the upper, which is then saved too if it must be `kept`.
    pub fn of(mut saved: Units, kept: Units) -> SaveArea {
        let mut area = SaveArea { groups: SmallVec::new(), bytes: 0 };
        if saved.is_empty() {
            return area;
        }
        for whole in V[8..16].iter().map(|&register| units_of(&[register])) {
            saved |= if saved.intersects(whole) { whole & kept } else { Units::NONE };
        }
        // The unit that has a register's number is the last that it takes.
        let is_saved = |register: &PhysReg| saved.intersects(Units::single(register.0));
        area.add([FRAME_POINTER, LINK].iter().chain(&X[..29]).copied().filter(is_saved), Shape::X);
        if saved.intersects(const { units_of(&V) }) {
            area.add(
                (8..16).filter(|&number| !is_saved(&V[number])).map(|number| D[number]).filter(is_saved),
                Shape::D,
            );
            area.bytes = STACK_ALIGN.round_up(area.bytes as u64) as i64;
            area.add(V.into_iter().filter(is_saved), Shape::Q);
        }
        area.bytes = STACK_ALIGN.round_up(area.bytes as u64) as i64;
        area
    }

    fn add(&mut self, registers: impl Iterator<Item = PhysReg>, shape: Shape) {
        for pair in registers.collect::<SmallVec<[PhysReg; 32]>>().chunks(2) {
            self.groups.push(Group { registers: pair.into(), shape, offset: self.bytes });
            self.bytes += size_of(shape) * pair.len() as i64;
        }
    }

    /// Each register, with its place from the top of the area.
    pub fn places(&self) -> impl Iterator<Item = (PhysReg, i32)> {
        self.groups.iter().flat_map(|group| {
            let offsets = (group.offset - self.bytes..).step_by(size_of(group.shape) as usize);
            group.registers.iter().copied().zip(offsets.map(|offset| offset as i32))
        })
    }

    /// The lowest group, if its store can also make the area and its load give it back.
    pub fn stepping_group(&self) -> Option<&Group> {
        self.groups
            .first()
            .filter(|group| takes_number(group.opcode(LOADS, true), group.registers.len() + 2, self.bytes))
    }
}

impl Group {
    fn opcode(&self, moves: Moves, steps: bool) -> Opcode {
        moves[self.registers.len() - 1][usize::from(steps)].of(self.shape).expect("every register can be moved")
    }

    fn operands(&self) -> SmallVec<[Operand; 5]> {
        self.registers.iter().map(|&register| register.into()).collect()
    }
}

impl FrameCode<'_> {
    /// `base` points to the bottom of the area.
    pub(super) fn move_group(&mut self, moves: Moves, group: &Group, base: PhysReg) {
        let mut operands = group.operands();
        operands.extend([base.into(), Operand::Imm(group.offset)]);
        self.add(group.opcode(moves, false), &operands);
    }

    /// Stores before a step down, or loads and then steps up.
    pub(super) fn step_with_group(&mut self, group: &Group, base: PhysReg, step: i64) {
        let mut operands = group.operands();
        operands.insert(if step < 0 { 0 } else { operands.len() }, base.into());
        operands.extend([base.into(), Operand::Imm(step)]);
        self.add(group.opcode(if step < 0 { STORES } else { LOADS }, true), &operands);
    }
}
