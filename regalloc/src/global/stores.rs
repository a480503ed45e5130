//! Where an island stores its value, so that the slot is right wherever the island ends.
//!
//! What has only been loaded needs no store. What has been written is stored either where the island ends or behind the
//! writes that reach those ends, whichever runs less often. So a value that is defined once is usually stored once,
//! and a loop's variable only on the way out.

use cranelift_entity::EntitySet;
use llc_machine_ir::Block;
use smallvec::SmallVec;

use super::Allocator;
use super::piece::PieceId;
use super::region::SIZE_COST;
use crate::liveness::{Position, covers};

/// Even positions, each of the instruction or the label behind which a store goes.
type Places = SmallVec<[Position; 4]>;

/// Where the value in the register at some position comes from.
enum Source {
    Write(Position),
    Load,
    /// It came into the block with this number.
    Entry(usize),
}

impl Allocator<'_> {
    pub(super) fn store_places(&self, id: PieceId) -> Places {
        let mut writes = self.pieces.occurrences(id).iter().filter(|it| it.writes());
        let Some(first_write) = writes.next() else { return Places::new() };
        let range = &self.pieces.segments[self.values[self.pieces[id].value].range.range()];
        let (mut places, mut open_blocks) = (Places::new(), Vec::new());
        for end in self.pieces.segments(id).iter().map(|segment| segment.end) {
            if end < self.numbering.block(end - 1).end && covers(range, end) {
                match self.source(id, end) {
                    Source::Write(position) => places.push(position),
                    Source::Load => {}
                    Source::Entry(number) => open_blocks.push(number),
                }
            }
        }
        if open_blocks.is_empty() {
            return places;
        }
        let at_ends: Places = open_blocks.iter().map(|&number| self.numbering.blocks[number].start).collect();
        let mut at_writes = match writes.next() {
            Some(_) => self.reaching_writes(id, open_blocks),
            None => Places::from_slice(&[first_write.position()]),
        };
        at_writes.retain(|position| places.binary_search(position).is_err());
        let cost = |places: &Places| places.iter().map(|&position| self.frequency(position) + SIZE_COST).sum::<f32>();
        places.extend(if cost(&at_writes) <= cost(&at_ends) { at_writes } else { at_ends });
        places
    }

    fn source(&self, id: PieceId, end: Position) -> Source {
        let (segments, occurrences) = (self.pieces.segments(id), self.pieces.occurrences(id));
        let number = self.numbering.block_number(end - 1);
        let block_start = self.numbering.blocks[number].start;
        let start = segments[segments.partition_point(|segment| segment.end < end)].start.max(block_start);
        let earlier = occurrences[..occurrences.partition_point(|it| it.start() < end)].iter().rev();
        match earlier.take_while(|it| it.start() >= start).find(|it| it.writes()) {
            Some(write) => Source::Write(write.position()),
            None if start == block_start => Source::Entry(number),
            None => Source::Load,
        }
    }

    /// The writes whose values come into these blocks without having left the register.
    fn reaching_writes(&self, id: PieceId, mut pending: Vec<usize>) -> Places {
        let (mut writes, mut visited) = (Places::new(), EntitySet::<Block>::new());
        while let Some(number) = pending.pop() {
            for block in self.numbering.predecessors(number).map(|number| &self.numbering.blocks[number]) {
                match visited.insert(block.block).then(|| self.source(id, block.end)) {
                    Some(Source::Write(position)) => writes.push(position),
                    Some(Source::Entry(number)) => pending.push(number),
                    Some(Source::Load) | None => {}
                }
            }
        }
        writes
    }
}
