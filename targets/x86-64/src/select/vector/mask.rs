//! The masks of shuffles, and the immediates that are made from them.

pub(super) use llc_isel::select::mask::{ANY, Mask, Pick, ZERO};
use smallvec::SmallVec;

/// The immediate that picks one of four for each of four lanes.
pub(super) fn selector(picks: &[Pick]) -> u8 {
    (0..).zip(picks).map(|(lane, &pick)| (if pick == ANY { lane } else { pick % 4 }) << (2 * lane)).sum()
}

/// The different values among some, in the order in which they first come.
pub(super) fn distinct(values: impl IntoIterator<Item = u8>) -> SmallVec<[u8; 8]> {
    let mut found = SmallVec::new();
    for value in values {
        if !found.contains(&value) {
            found.push(value);
        }
    }
    found
}
