//! Slices of a shared vector, as two 32-bit numbers.

use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    start: u32,
    len: u32,
}

impl Span {
    /// Appends `items` to `pool`.
    #[inline]
    pub fn push<T: Copy>(pool: &mut Vec<T>, items: &[T]) -> Span {
        let start = pool.len() as u32;
        pool.extend(items.iter().copied());
        Span { start, len: items.len() as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    /// Replaces the items, in place if they fit.
    pub fn assign<T: Copy>(&mut self, pool: &mut Vec<T>, items: &[T]) {
        if items.len() <= self.len as usize {
            self.len = items.len() as u32;
            pool[self.range()].copy_from_slice(items);
        } else {
            *self = Span::push(pool, items);
        }
    }

    /// Copies the items to the end of `pool`.
    pub fn duplicate<T: Copy>(self, pool: &mut Vec<T>) -> Span {
        let start = pool.len() as u32;
        pool.extend_from_within(self.range());
        Span { start, len: self.len }
    }

    /// Adds an item, first moving the others to the end of `pool` unless they are there.
    pub fn append<T: Copy>(&mut self, pool: &mut Vec<T>, item: T) {
        if self.range().end != pool.len() {
            *self = self.duplicate(pool);
        }
        pool.push(item);
        self.len += 1;
    }

    /// Moves the items, of which there are some, to the end of `pool`, and leaves `count` places behind them.
    pub fn reserve<T: Copy>(&mut self, pool: &mut Vec<T>, count: usize) {
        *self = self.duplicate(pool);
        pool.resize(pool.len() + count, pool[self.start as usize]);
    }

    pub fn append_reserved<T: Copy>(&mut self, pool: &mut [T], item: T) {
        pool[self.range().end] = item;
        self.len += 1;
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len as u32);
    }
}
