//! Keys that rise along each block, so that two instructions compare in constant time.
//!
//! Where a gap is used up, the shortest run whose keys span the square of its length is spread out (Dietz and Sleator),
//! which costs logarithmic time for each insertion.

use std::iter::successors;

use cranelift_entity::SecondaryMap;
use llc_ir::{Body, Value};

const NO_KEY: u64 = 0;
const WIDEST_STEP: u64 = 1 << 32;

#[derive(Clone, Default)]
pub(super) struct Order(SecondaryMap<Value, u64>);

impl Order {
    #[inline]
    pub fn comes_before(&self, first: Value, second: Value) -> bool {
        self.0[first] < self.0[second]
    }

    pub fn forget(&mut self, instruction: Value) {
        self.0[instruction] = NO_KEY;
    }

    /// Gives a key to `instruction` and to its neighbours that lack one.
    #[inline]
    pub fn number(&mut self, body: &Body, instruction: Value) {
        let unnumbered = successors(Some(instruction), |&it| body.previous(it)).take_while(|&it| self.0[it] == NO_KEY);
        let Some(first) = unnumbered.last() else { return };
        let low = body.previous(first).map_or(NO_KEY, |previous| self.0[previous]);
        let run = || successors(Some(first), |&it| body.next(it));
        let roomy = |(count, end): (u64, Value)| {
            let gap = self.0[end].saturating_sub(low);
            (gap >= (count + 1).pow(2)).then(|| (count as usize, gap / (count + 1)))
        };
        let (count, step) = (0..).zip(run()).find_map(roomy).unwrap_or((usize::MAX, WIDEST_STEP));
        (1..).zip(run().take(count)).for_each(|(place, it)| self.0[it] = low + place * step);
    }
}
