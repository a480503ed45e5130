//! Where a value is live, found by walking backwards from its reads until its writes are met.
//!
//! That costs a step for each block that the value is live in, and nothing for the others. Most values never leave
//! their block, and take no walk at all.

use llc_ir::Limits;

use super::{Numbering, Occurrence, Position};

/// The walks of one function may take this many steps for each of its positions, and `SPARE_STEPS` more.
const STEPS_PER_POSITION: usize = 64;
const SPARE_STEPS: usize = 1 << 22;
/// Passing this many blocks in which a value is dead counts as one step.
const SKIPPED_AT_ONCE: usize = 32;

const LIVE_IN: u8 = 1 << 0;
const LIVE_OUT: u8 = 1 << 1;
const OCCURS: u8 = 1 << 2;
const THROUGH: u8 = LIVE_IN | LIVE_OUT;

/// The positions from `start` up to, but without, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Segment {
    pub start: Position,
    pub end: Position,
}

impl Segment {
    #[inline]
    pub fn len(self) -> u32 {
        self.end - self.start
    }

    /// Adds the segment to a sorted list, as part of the last one from index `first` on if the two touch.
    #[inline]
    pub fn append_to(self, segments: &mut Vec<Segment>, first: usize) {
        match segments[first..].last_mut() {
            Some(last) if last.end >= self.start => last.end = last.end.max(self.end),
            _ => segments.push(self),
        }
    }
}

/// Whether one of the sorted segments holds the position.
#[inline]
pub(crate) fn covers(segments: &[Segment], position: Position) -> bool {
    segments.get(segments.partition_point(|segment| segment.end <= position)).is_some_and(|it| it.start <= position)
}

pub(crate) struct RangeBuilder<'a> {
    numbering: &'a Numbering,
    /// What is known of the value in each block. All are zero between values.
    states: Vec<u8>,
    /// The blocks that the value is live into. It has room for all.
    pending: Vec<u32>,
    steps: usize,
    step_limit: usize,
}

impl RangeBuilder<'_> {
    pub fn new(numbering: &Numbering, limits: Limits) -> RangeBuilder<'_> {
        let count = numbering.blocks.len();
        RangeBuilder {
            numbering,
            states: vec![0; count],
            pending: vec![0; count],
            steps: 0,
            step_limit: limits.cap(STEPS_PER_POSITION) * numbering.end() as usize + limits.cap(SPARE_STEPS),
        }
    }

    /// Whether so much is live in so many blocks that the caller should do without liveness.
    pub fn is_exhausted(&self) -> bool {
        self.steps > self.step_limit
    }

    /// Appends the sorted segments of the value with these occurrences.
    #[inline]
    pub fn build(&mut self, occurrences: &[Occurrence], segments: &mut Vec<Segment>) {
        let (Some(&first), Some(&last)) = (occurrences.first(), occurrences.last()) else { return };
        if first.reads() || last.position() >= self.numbering.block(first.position()).end {
            return self.build_global(occurrences, segments);
        }
        let mut open = first.segment();
        for &occurrence in &occurrences[1..] {
            if !occurrence.reads() {
                segments.push(open);
                open.start = occurrence.start();
            }
            open.end = occurrence.end();
        }
        segments.push(open);
    }

    fn build_global(&mut self, mut occurrences: &[Occurrence], segments: &mut Vec<Segment>) {
        let (mut number, last) = self.mark_blocks(occurrences);
        let (first, blocks) = (segments.len(), &self.numbering.blocks);
        self.steps += (last - number) / SKIPPED_AT_ONCE;
        loop {
            number += run_length(&self.states[number..=last], 0);
            let through = run_length(&self.states[number..=last], THROUGH);
            if through > 0 {
                Segment { start: blocks[number].start, end: blocks[number + through - 1].end }
                    .append_to(segments, first);
                self.states[number..number + through].fill(0);
                number += through;
            } else {
                let (span, state) = (&blocks[number], std::mem::take(&mut self.states[number]));
                if state & LIVE_IN != 0 {
                    Segment { start: span.start, end: span.body() }.append_to(segments, first);
                }
                while let [occurrence, rest @ ..] = occurrences
                    && occurrence.position() < span.end
                {
                    match segments.last_mut() {
                        Some(last) if occurrence.reads() => last.end = occurrence.end(),
                        _ => segments.push(occurrence.segment()),
                    }
                    occurrences = rest;
                }
                if let Some(last) = segments.last_mut().filter(|_| state & LIVE_OUT != 0) {
                    last.end = span.end;
                }
                number += 1;
            }
            if number > last {
                return;
            }
        }
    }

    /// Sets the states, and returns the lowest and the highest number of a block that has one.
    fn mark_blocks(&mut self, occurrences: &[Occurrence]) -> (usize, usize) {
        let (states, pending) = (&mut self.states[..], &mut self.pending[..]);
        let (mut lowest, mut highest, mut count) = (usize::MAX, 0, 0);
        for occurrence in occurrences {
            highest = self.numbering.block_number(occurrence.position());
            lowest = lowest.min(highest);
            if states[highest] == 0 && occurrence.reads() {
                (states[highest], pending[count]) = (LIVE_IN, highest as u32);
                count += 1;
            }
            states[highest] |= OCCURS;
        }
        let mut next = 0;
        while next < count {
            let number = pending[next] as usize;
            (lowest, highest, next) = (lowest.min(number), highest.max(number), next + 1);
            for predecessor in self.numbering.predecessors(number) {
                if states[predecessor] == 0 {
                    (states[predecessor], pending[count]) = (THROUGH, predecessor as u32);
                    count += 1;
                } else {
                    states[predecessor] |= LIVE_OUT;
                }
            }
        }
        self.steps += count;
        (lowest, highest)
    }
}

/// How many of the first states are `state`. It compares eight at a time.
#[inline]
fn run_length(states: &[u8], state: u8) -> usize {
    let (words, rest) = states.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let difference = u64::from_le_bytes(*word) ^ u64::from_le_bytes([state; 8]);
        if difference != 0 {
            return 8 * index + difference.trailing_zeros() as usize / 8;
        }
    }
    8 * words.len() + rest.iter().take_while(|&&other| other == state).count()
}
