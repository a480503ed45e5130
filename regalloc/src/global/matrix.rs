//! Which register units are taken at which positions.
//!
//! Each unit has a bit for each position. Whether a short range is free is then one `and`, and a long one costs a step
//! for every 32 instructions; there is no tree to search or to keep in balance.

use std::ops::ControlFlow;

use llc_machine_ir::{PhysReg, RegisterInfo};

use super::piece::PieceId;
use crate::bits::Bits;
use crate::liveness::{Position, Segment};

pub(super) struct Matrix {
    registers: &'static RegisterInfo,
    /// For each register with just one unit, that unit: walking a set of 128 costs more than the test itself.
    only_units: Vec<Option<u8>>,
    /// Where a unit is reserved, named by the code, or destroyed by a call.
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
    pub fn new(registers: &'static RegisterInfo, fixed: Bits, end: Position) -> Matrix {
        let units = registers.registers.iter().map(|register| register.units.0);
        Matrix {
            registers,
            only_units: units
                .map(|bits| (bits & bits.wrapping_sub(1) == 0 && bits != 0).then(|| bits.ilog2() as u8))
                .collect(),
            taken: fixed.clone(),
            fixed,
            lasts: Bits::new(registers.unit_count, end),
            owners: vec![Vec::new(); registers.unit_count],
            end,
        }
    }

    #[inline(always)]
    fn all_units(&self, register: PhysReg, mut holds: impl FnMut(usize) -> bool) -> bool {
        match self.only_units[usize::from(register.0)] {
            Some(unit) => holds(unit.into()),
            None => self.registers.units(register).iter().all(holds),
        }
    }

    #[inline(always)]
    fn is_clear(&self, bits: &Bits, register: PhysReg, segments: &[Segment]) -> bool {
        self.all_units(
            register,
            #[inline(always)]
            |unit| {
                for &segment in segments {
                    if bits.any(unit, segment) {
                        return false;
                    }
                }
                true
            },
        )
    }

    #[inline(always)]
    pub fn is_free(&self, register: PhysReg, segments: &[Segment]) -> bool {
        self.is_clear(&self.taken, register, segments)
    }

    /// Whether evicting pieces could free the register.
    #[inline]
    pub fn can_be_freed(&self, register: PhysReg, segments: &[Segment]) -> bool {
        self.is_clear(&self.fixed, register, segments)
    }

    /// From the first to the last position of the segment at which the register is taken.
    #[inline]
    pub fn taken_within(&self, register: PhysReg, segment: Segment) -> Option<Segment> {
        let mut hull = Segment { start: Position::MAX, end: 0 };
        self.all_units(
            register,
            #[inline(always)]
            |unit| {
                if let Some(first) = self.taken.first(unit, segment) {
                    let last = self.taken.last(unit, segment).unwrap_or(first);
                    hull = Segment { start: hull.start.min(first), end: hull.end.max(last + 1) };
                }
                true
            },
        );
        (hull.end > 0).then_some(hull)
    }

    /// Visits the pieces that hold a register that [can be freed](Matrix::can_be_freed), some more than once.
    #[inline]
    pub fn try_for_each_holder(
        &self,
        register: PhysReg,
        segments: &[Segment],
        mut visit: impl FnMut(PieceId) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        for unit in self.registers.units(register).iter() {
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
        for unit in self.registers.units(register).iter() {
            let owners = &mut self.owners[unit];
            if owners.is_empty() {
                *owners = vec![piece; self.end as usize];
            }
            for &segment in segments {
                self.taken.set(unit, segment);
                self.lasts.set(unit, Segment { start: segment.end - 1, ..segment });
                owners[segment.end as usize - 1] = piece;
            }
        }
    }

    pub fn release(&mut self, register: PhysReg, segments: &[Segment]) {
        for unit in self.registers.units(register).iter() {
            for &segment in segments {
                self.taken.clear(unit, segment);
                self.lasts.clear(unit, Segment { start: segment.end - 1, ..segment });
            }
        }
    }
}
