//! The masks of shuffles, seen at any lane size.

use std::ops::Deref;

use smallvec::SmallVec;

/// A lane of the two inputs, numbered through both, or one of the two constants below.
pub type Pick = u8;

pub const ANY: Pick = u8::MAX;
pub const ZERO: Pick = u8::MAX - 1;

/// What each lane of a result gets. The number of lanes tells their size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mask(SmallVec<[Pick; 32]>);

impl Mask {
    pub fn new(lanes: u8, pick: impl FnMut(u8) -> Pick) -> Mask {
        (0..lanes).map(pick).collect()
    }

    pub fn lanes(&self) -> u8 {
        self.len() as u8
    }

    pub fn at(&self, lane: u8) -> Pick {
        self[usize::from(lane)]
    }

    /// The lanes that are taken from an input: each place with its pick.
    pub fn taken(&self) -> impl Iterator<Item = (u8, Pick)> + Clone {
        (0..).zip(self.iter().copied()).filter(|&(_, pick)| pick < ZERO)
    }

    pub fn takes_only(&self, is_allowed: impl Fn(Pick) -> bool) -> bool {
        self.taken().all(|(_, pick)| is_allowed(pick))
    }

    /// Changes the picks that are taken from an input, given the place and the pick.
    pub fn map(&self, change: impl Fn(u8, Pick) -> Pick) -> Mask {
        Mask::new(self.lanes(), |lane| if self.at(lane) < ZERO { change(lane, self.at(lane)) } else { self.at(lane) })
    }

    pub fn matches(&self, expected: impl Fn(u8) -> Pick) -> bool {
        (0..).zip(self.iter()).all(|(lane, &pick)| pick == ANY || pick == expected(lane))
    }

    /// Whether every lane that is taken stays where it is.
    pub fn is_in_place(&self) -> bool {
        self.taken().all(|(lane, pick)| pick % self.lanes() == lane)
    }

    pub fn has_zeros(&self) -> bool {
        self.contains(&ZERO)
    }

    pub fn without_zeros(&self) -> Mask {
        self.iter().map(|&pick| if pick == ZERO { ANY } else { pick }).collect()
    }

    /// For the inputs in the other order.
    pub fn commuted(&self) -> Mask {
        self.map(|_, pick| pick ^ self.lanes())
    }

    /// The part of the work that is done on one input, with `rest` for the lanes of the other.
    pub fn of_input(&self, input: u8, rest: Pick) -> Mask {
        self.map(|_, pick| if pick / self.lanes() == input { pick % self.lanes() } else { rest })
    }

    /// The same with lanes twice as large, if pairs stay together.
    pub fn coarser(&self) -> Option<Mask> {
        let merge = |pair: &[Pick]| match *pair {
            [low, high] if low >= ZERO && high >= ZERO => Some(low.min(high)),
            [ANY, high] if high % 2 == 1 => Some(high / 2),
            [low, high] if low < ZERO && low % 2 == 0 && (high == ANY || high == low + 1) => Some(low / 2),
            _ => None,
        };
        self.chunks(2).map(merge).collect()
    }

    /// The same with as few lanes as can be, but at least two.
    pub fn coarsest(&self) -> Mask {
        let coarser = |mask: &Mask| mask.coarser().filter(|coarser| coarser.lanes() >= 2);
        std::iter::successors(Some(self.clone()), coarser).last().expect("the mask itself comes first")
    }

    /// The same with so many lanes, which is no fewer.
    pub fn refined(&self, lanes: u8) -> Mask {
        let each = lanes / self.lanes();
        Mask::new(lanes, |lane| match self.at(lane / each) {
            pick @ (ANY | ZERO) => pick,
            pick => pick * each + lane % each,
        })
    }

    /// Whether every lane of a wide register is taken from the half that it lies in.
    pub fn stays_in_halves(&self) -> bool {
        self.taken().all(|(lane, pick)| (lane ^ pick) & (self.lanes() / 2) == 0)
    }

    /// The narrow mask that does the work of a wide one in both halves.
    pub fn in_each_half(&self) -> Option<Mask> {
        let half = self.lanes() / 2;
        let local = self.map(|_, pick| pick / self.lanes() * half + pick % half);
        let unify = |lane| match (local.at(lane), local.at(half + lane)) {
            (ANY, pick) | (pick, ANY) => Some(pick),
            (low, high) => (low == high).then_some(low),
        };
        if half > 1 && self.stays_in_halves() { (0..half).map(unify).collect() } else { None }
    }
}

impl Deref for Mask {
    type Target = [Pick];

    fn deref(&self) -> &[Pick] {
        &self.0
    }
}

impl FromIterator<Pick> for Mask {
    fn from_iter<I: IntoIterator<Item = Pick>>(picks: I) -> Mask {
        Mask(picks.into_iter().collect())
    }
}
