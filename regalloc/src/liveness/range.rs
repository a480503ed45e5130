//! Where a value is live, found by walking backwards from its reads until its writes are met.
//!
//! That costs a step for each block that the value is live in, and nothing for the others. Most values never leave
//! their block, and take no walk at all.

use llc_ir::Limits;

use super::{Numbering, Occurrence, Position};

/// The walks of one function may take this many steps for each of its positions, and `SPARE_STEPS` more.
const STEPS_PER_POSITION: usize = 64;
const SPARE_STEPS: usize = 1 << 22;

const LIVE_IN: u8 = 1 << 0;
const LIVE_OUT: u8 = 1 << 1;
const WRITTEN: u8 = 1 << 2;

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
    /// A bit for each block with a state or an occurrence, which hands them back in order without sorting.
    touched: Vec<u64>,
    pending: Vec<usize>,
    steps: usize,
    step_limit: usize,
}

impl RangeBuilder<'_> {
    pub fn new(numbering: &Numbering, limits: Limits) -> RangeBuilder<'_> {
        let count = numbering.blocks.len();
        RangeBuilder {
            numbering,
            states: vec![0; count],
            touched: vec![0; count.div_ceil(64)],
            pending: Vec::new(),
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
        let (lowest, highest) = self.mark_blocks(occurrences);
        let first = segments.len();
        self.steps += (highest - lowest) / 256;
        for word in lowest / 64..=highest / 64 {
            let mut bits = std::mem::take(&mut self.touched[word]);
            while bits != 0 {
                let number = 64 * word + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let (span, state) = (&self.numbering.blocks[number], std::mem::take(&mut self.states[number]));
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
            }
        }
    }

    /// Sets the states, and returns the lowest and the highest number of a touched block.
    fn mark_blocks(&mut self, occurrences: &[Occurrence]) -> (usize, usize) {
        let (mut lowest, mut highest) = (usize::MAX, 0);
        let mut touch = |number: usize| {
            self.touched[number / 64] |= 1 << (number % 64);
            (lowest, highest) = (lowest.min(number), highest.max(number));
        };
        for occurrence in occurrences {
            let number = self.numbering.block_number(occurrence.position());
            let state = &mut self.states[number];
            if *state == 0 {
                touch(number);
                if occurrence.reads() {
                    *state = LIVE_IN;
                    self.pending.push(number);
                }
            }
            if occurrence.writes() {
                *state |= WRITTEN;
            }
        }
        while let Some(number) = self.pending.pop() {
            for predecessor in self.numbering.predecessors(number) {
                let state = &mut self.states[predecessor];
                if *state == 0 {
                    *state = LIVE_IN;
                    touch(predecessor);
                    self.pending.push(predecessor);
                }
                *state |= LIVE_OUT;
                self.steps += 1;
            }
        }
        (lowest, highest)
    }
}
