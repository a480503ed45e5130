//! Alignments, stored as their logarithm so that each is a power of two by construction.

/// An alignment in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    pub const ONE: Align = Align(0);
    pub const MAX: Align = Align(32);

    /// `None` unless `bytes` is a power of two up to [`Align::MAX`].
    pub fn from_bytes(bytes: u64) -> Option<Align> {
        (bytes.is_power_of_two() && bytes <= Align::MAX.bytes()).then(|| Align(bytes.trailing_zeros() as u8))
    }

    /// The smallest alignment of at least `bytes`.
    pub const fn at_least(bytes: u64) -> Align {
        if bytes >= Align::MAX.bytes() { Align::MAX } else { Align(bytes.next_power_of_two().trailing_zeros() as u8) }
    }

    pub const fn bytes(self) -> u64 {
        1 << self.0
    }

    pub const fn log2(self) -> u32 {
        self.0 as u32
    }

    /// Rounds `offset` up to a multiple of this alignment.
    pub const fn round_up(self, offset: u64) -> u64 {
        offset.next_multiple_of(self.bytes())
    }

    /// What is left of this alignment `offset` bytes further on.
    pub fn at_offset(self, offset: i64) -> Align {
        Align(self.0.min(offset.trailing_zeros() as u8))
    }
}
