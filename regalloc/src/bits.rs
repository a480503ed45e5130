//! Sets of positions.

use crate::liveness::{Position, Segment};

/// Rows of bits, one bit for each position.
#[derive(Clone)]
pub(crate) struct Bits {
    words: Vec<u64>,
    row_length: usize,
}

impl Bits {
    pub fn new(rows: usize, end: Position) -> Bits {
        let row_length = (end as usize).div_ceil(64);
        Bits { words: vec![0; rows * row_length], row_length }
    }

    /// The index of each word that a segment touches, with the segment's bits in it.
    #[inline]
    fn masks(&self, row: usize, segment: Segment) -> impl DoubleEndedIterator<Item = (usize, u64)> + use<> {
        let (base, last) = (row * self.row_length, segment.end - 1);
        let (low, high) = (base + segment.start as usize / 64, base + last as usize / 64);
        let (head, tail) = (!0u64 << (segment.start % 64), !0u64 >> (63 - last % 64));
        (low..high + 1).map(move |at| (at, (if at == low { head } else { !0 }) & (if at == high { tail } else { !0 })))
    }

    #[inline]
    pub fn set(&mut self, row: usize, segment: Segment) {
        self.masks(row, segment).for_each(|(index, mask)| self.words[index] |= mask);
    }

    #[inline]
    pub fn clear(&mut self, row: usize, segment: Segment) {
        self.masks(row, segment).for_each(|(index, mask)| self.words[index] &= !mask);
    }

    /// Adds the only row of `other` to a row.
    pub fn include(&mut self, row: usize, other: &Bits) {
        self.words[row * self.row_length..].iter_mut().zip(&other.words).for_each(|(word, bits)| *word |= bits);
    }

    #[inline]
    pub fn any(&self, row: usize, segment: Segment) -> bool {
        self.masks(row, segment).any(|(index, mask)| self.words[index] & mask != 0)
    }

    #[inline]
    pub fn first(&self, row: usize, segment: Segment) -> Option<Position> {
        let (index, mask) = self.masks(row, segment).find(|&(index, mask)| self.words[index] & mask != 0)?;
        Some(64 * (index - row * self.row_length) as u32 + (self.words[index] & mask).trailing_zeros())
    }

    #[inline]
    pub fn last(&self, row: usize, segment: Segment) -> Option<Position> {
        let (index, mask) = self.masks(row, segment).rfind(|&(index, mask)| self.words[index] & mask != 0)?;
        Some(64 * (index - row * self.row_length) as u32 + (self.words[index] & mask).ilog2())
    }
}
