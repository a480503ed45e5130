//! Pieces: the parts of a value's live range that each get one register, or none.

use std::ops::{Index, IndexMut, Range};

use cranelift_entity::{PrimaryMap, entity_impl};
use llc_machine_ir::{PhysReg, VReg};

use crate::liveness::{Occurrence, Segment};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PieceId(u32);
entity_impl!(PieceId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// All of a value.
    Whole,
    /// A stretch in which a value is in a register. It is loaded where the stretch begins and in its slot where it ends.
    Island,
    /// What is left around islands. It never gets a register as it is, but more islands may be cut from it.
    Remainder,
    /// It cannot be made smaller, and must have a register.
    Essential,
}

/// A run of one of the shared lists.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    #[inline]
    pub fn new(range: Range<usize>) -> Span {
        Span { start: range.start as u32, end: range.end as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub value: VReg,
    pub kind: Kind,
    pub segments: Span,
    pub occurrences: Span,
    pub register: Option<PhysReg>,
    /// The number of its positions.
    pub size: u32,
    /// What a register saves it, for each position. The heavier piece evicts the lighter.
    pub weight: f32,
    pub has_copies: bool,
    /// Whether the value can be made anew instead of being stored.
    pub is_constant: bool,
    /// How often it may still evict others.
    pub evictions_left: u8,
    /// How many splits have led to it.
    pub generation: u8,
    /// It has been cut to fit loops of this depth.
    pub loop_depth: u8,
}

/// All pieces, with their segments and occurrences in two lists that only grow.
pub(super) struct Pieces {
    pub table: PrimaryMap<PieceId, Piece>,
    pub segments: Vec<Segment>,
    pub occurrences: Vec<Occurrence>,
}

impl Pieces {
    pub fn with_room_for(inst_count: usize) -> Pieces {
        let (segments, occurrences) = (Vec::with_capacity(2 * inst_count), Vec::with_capacity(3 * inst_count));
        Pieces { table: PrimaryMap::with_capacity(inst_count), segments, occurrences }
    }

    #[inline]
    pub fn segments(&self, id: PieceId) -> &[Segment] {
        &self.segments[self.table[id].segments.range()]
    }

    #[inline]
    pub fn occurrences(&self, id: PieceId) -> &[Occurrence] {
        &self.occurrences[self.table[id].occurrences.range()]
    }
}

impl Index<PieceId> for Pieces {
    type Output = Piece;

    #[inline]
    fn index(&self, id: PieceId) -> &Piece {
        &self.table[id]
    }
}

impl IndexMut<PieceId> for Pieces {
    #[inline]
    fn index_mut(&mut self, id: PieceId) -> &mut Piece {
        &mut self.table[id]
    }
}

/// Those of the sorted occurrences that lie in the segment.
#[inline]
pub(super) fn within(occurrences: &[Occurrence], segment: Segment) -> &[Occurrence] {
    let later = &occurrences[occurrences.partition_point(|it| it.start() < segment.start)..];
    &later[..later.partition_point(|it| it.start() < segment.end)]
}
