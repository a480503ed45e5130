//! Which register units are taken at which positions.
//!
//! Each unit has a bit for each position. Whether a short range is free is then one `and`, and a long one costs a step
//! for every 32 instructions; there is no tree to search or to keep in balance.

use std::ops::ControlFlow;

use llc_machine_ir::{PhysReg, RegisterInfo, Units};
use smallvec::SmallVec;

use super::piece::PieceId;
use crate::bits::Bits;
use crate::liveness::{Position, Segment};

pub(super) struct Matrix {
    /// The units of each register.
    units: Vec<SmallVec<[u8; 8]>>,
    /// Where the code names a unit or a call destroys it.
    fixed: Bits,
    /// That, and where a piece has it.
    taken: Bits,
    /// The last position of each segment of a piece.
    lasts: Bits,
    /// For each unit, the piece at each of those last positions. It is made when the unit is first used.
    owners: Vec<Vec<PieceId>>,
    end: Position,
}

impl Matrix {
    pub fn new(registers: &RegisterInfo, fixed: Bits, end: Position) -> Matrix {
        let numbers = |units: Units| units.iter().map(|unit| unit as u8).collect();
        Matrix {
            units: registers.registers.iter().map(|register| numbers(register.units)).collect(),
            taken: fixed.clone(),
            fixed,
            lasts: Bits::new(registers.unit_count, end),
            owners: vec![Vec::new(); registers.unit_count],
            end,
        }
    }

    #[inline]
    fn units(&self, register: PhysReg) -> impl Iterator<Item = usize> {
        self.units[usize::from(register.0)].iter().map(|&unit| usize::from(unit))
    }

    #[inline]
    pub fn is_free(&self, register: PhysReg, segments: &[Segment]) -> bool {
        !self.units(register).any(|unit| segments.iter().any(|&segment| self.taken.any(unit, segment)))
    }

    /// Whether evicting pieces could free the register.
    #[inline]
    pub fn can_be_freed(&self, register: PhysReg, segments: &[Segment]) -> bool {
        !self.units(register).any(|unit| segments.iter().any(|&segment| self.fixed.any(unit, segment)))
    }

    /// From the first to the last position of the segment at which the register is taken.
    #[inline]
    pub fn taken_within(&self, register: PhysReg, segment: Segment) -> Option<Segment> {
        let of_unit =
            |unit| Some(Segment { start: self.taken.first(unit, segment)?, end: self.taken.last(unit, segment)? + 1 });
        let hull =
            |one: Segment, other: Segment| Segment { start: one.start.min(other.start), end: one.end.max(other.end) };
        self.units(register).filter_map(of_unit).reduce(hull)
    }

    /// Visits the pieces that hold a register that [can be freed](Matrix::can_be_freed), some more than once.
    #[inline]
    pub fn try_for_each_holder(
        &self,
        register: PhysReg,
        segments: &[Segment],
        mut visit: impl FnMut(PieceId) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        for unit in self.units(register) {
            let mut done = 0;
            for segment in segments {
                while done < segment.end
                    && let Some(start) = self.taken.first(unit, Segment { start: segment.start.max(done), ..*segment })
                {
                    let last = self.lasts.first(unit, Segment { start, end: self.end }).expect("a piece is there");
                    visit(self.owners[unit][last as usize])?;
                    done = last + 1;
                }
            }
        }
        ControlFlow::Continue(())
    }

    #[inline]
    pub fn take(&mut self, register: PhysReg, segments: &[Segment], piece: PieceId) {
        for unit in self.units[usize::from(register.0)].iter().map(|&unit| usize::from(unit)) {
            let owners = &mut self.owners[unit];
            if owners.is_empty() {
                owners.resize(self.end as usize, piece);
            }
            for &segment in segments {
                self.taken.set(unit, segment);
                self.lasts.set(unit, Segment { start: segment.end - 1, ..segment });
                owners[segment.end as usize - 1] = piece;
            }
        }
    }

    pub fn release(&mut self, register: PhysReg, segments: &[Segment]) {
        for unit in self.units[usize::from(register.0)].iter().map(|&unit| usize::from(unit)) {
            for &segment in segments {
                self.taken.clear(unit, segment);
                self.lasts.clear(unit, Segment { start: segment.end - 1, ..segment });
            }
        }
    }
}
