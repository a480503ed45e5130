//! Sets of positions.

use crate::liveness::{Position, Segment};

/// Rows of bits, one bit for each position.
#[derive(Clone)]
pub(crate) struct Bits {
    words: Vec<u64>,
    row_length: usize,
}

/// The words of a row that a segment touches, and its bits in the first and in the last of them.
#[derive(Clone, Copy)]
struct Window {
    low: usize,
    high: usize,
    head: u64,
    tail: u64,
}

impl Window {
    #[inline(always)]
    fn of(segment: Segment) -> Window {
        let last = segment.end - 1;
        let (head, tail) = (!0 << (segment.start % 64), !0 >> (63 - last % 64));
        Window { low: segment.start as usize / 64, high: last as usize / 64, head, tail }
    }
}

impl Bits {
    pub fn new(rows: usize, end: Position) -> Bits {
        let row_length = (end as usize).div_ceil(64);
        Bits { words: vec![0; rows * row_length], row_length }
    }

    #[inline(always)]
    fn update(&mut self, row: usize, segment: Segment, change: impl Fn(&mut u64, u64)) {
        let (Window { low, high, mut head, tail }, base) = (Window::of(segment), row * self.row_length);
        for index in low..high {
            change(&mut self.words[base + index], std::mem::replace(&mut head, !0));
        }
        change(&mut self.words[base + high], head & tail);
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, segment: Segment) {
        self.update(row, segment, |word, mask| *word |= mask);
    }

    #[inline(always)]
    pub fn clear(&mut self, row: usize, segment: Segment) {
        self.update(row, segment, |word, mask| *word &= !mask);
    }

    /// Adds the only row of `other` to a row.
    pub fn include(&mut self, row: usize, other: &Bits) {
        self.words[row * self.row_length..].iter_mut().zip(&other.words).for_each(|(word, bits)| *word |= bits);
    }

    #[inline(always)]
    pub fn any(&self, row: usize, segment: Segment) -> bool {
        self.first(row, segment).is_some()
    }

    #[inline(always)]
    pub fn first(&self, row: usize, segment: Segment) -> Option<Position> {
        let (Window { mut low, high, head, tail }, base) = (Window::of(segment), row * self.row_length);
        let mut bits = self.words[base + low] & head;
        while low < high && bits == 0 {
            low += 1;
            bits = self.words[base + low];
        }
        bits &= if low == high { tail } else { !0 };
        (bits != 0).then(|| 64 * low as u32 + bits.trailing_zeros())
    }

    #[inline(always)]
    pub fn last(&self, row: usize, segment: Segment) -> Option<Position> {
        let (Window { low, mut high, head, tail }, base) = (Window::of(segment), row * self.row_length);
        let mut bits = self.words[base + high] & tail;
        while low < high && bits == 0 {
            high -= 1;
            bits = self.words[base + high];
        }
        bits &= if low == high { head } else { !0 };
        bits.checked_ilog2().map(|bit| 64 * high as u32 + bit)
    }
}
