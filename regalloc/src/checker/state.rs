//! Which registers of the original code each location holds, at one point of the allocated code.

use llc_machine_ir::{PhysReg, Reg, Slot};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Location {
    /// Holds the values that are undefined: anything will do for those.
    Anywhere,
    Register(PhysReg),
    Slot(Slot),
}

/// As many bytes as matter.
pub(super) const WHOLE: u16 = u16::MAX;

/// A location holds the first `bytes` bytes of a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fact {
    pub value: Reg,
    pub location: Location,
    pub bytes: u16,
}

type Facts = SmallVec<[Fact; 2]>;

/// A set of facts, indexed both ways.
#[derive(Default)]
pub(super) struct State {
    by_value: FxHashMap<Reg, Facts>,
    by_location: FxHashMap<Location, Facts>,
}

impl State {
    pub fn add(&mut self, fact: Fact) {
        self.by_value.entry(fact.value).or_default().push(fact);
        self.by_location.entry(fact.location).or_default().push(fact);
    }

    pub fn of_value(&self, value: Reg) -> Facts {
        self.by_value.get(&value).cloned().unwrap_or_default()
    }

    pub fn of_location(&self, location: Location) -> Facts {
        self.by_location.get(&location).cloned().unwrap_or_default()
    }

    pub fn holds(&self, location: Location, value: Reg, bytes: u16) -> bool {
        let is_enough = |fact: &Fact| [location, Location::Anywhere].contains(&fact.location) && fact.bytes >= bytes;
        self.by_value.get(&value).is_some_and(|facts| facts.iter().any(is_enough))
    }

    pub fn forget_value(&mut self, value: Reg) {
        for fact in self.by_value.remove(&value).unwrap_or_default() {
            self.by_location.entry(fact.location).or_default().retain(|other| other.value != value);
        }
    }

    pub fn forget_location(&mut self, location: Location) {
        for fact in self.by_location.remove(&location).unwrap_or_default() {
            self.by_value.entry(fact.value).or_default().retain(|other| other.location != location);
        }
    }

    pub fn sorted_facts(&self) -> Vec<Fact> {
        let mut facts: Vec<Fact> = self.by_value.values().flatten().copied().collect();
        facts.sort_unstable();
        facts
    }
}

/// What holds on both of two paths. The lists are sorted.
pub(super) fn meet(one: &[Fact], other: &[Fact]) -> Vec<Fact> {
    let mut both = Vec::new();
    for ours in one.chunk_by(|first, second| first.value == second.value) {
        let theirs = &other[other.partition_point(|fact| fact.value < ours[0].value)..];
        let theirs = &theirs[..theirs.partition_point(|fact| fact.value == ours[0].value)];
        if ours[0].location == Location::Anywhere {
            both.extend_from_slice(theirs);
        } else if theirs.first().is_some_and(|fact| fact.location == Location::Anywhere) {
            both.extend_from_slice(ours);
        } else {
            both.extend(ours.iter().filter_map(|fact| {
                let bytes = theirs.iter().find(|it| it.location == fact.location)?.bytes;
                Some(Fact { bytes: bytes.min(fact.bytes), ..*fact })
            }));
        }
    }
    both
}
