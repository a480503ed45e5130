//! How many registers of each bank an order of a region needs.

use llc_machine_ir::{MachineFunction, Units, VReg};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::liveness::LiveSet;
use super::region::Region;

pub const MOST_BANKS: usize = 4;

/// A number of registers for each bank.
pub type Counts = [i32; MOST_BANKS];

pub fn bank_of(function: &MachineFunction, value: VReg) -> usize {
    function.registers.class(function.class(value)).bank.0.into()
}

/// A virtual register that an instruction names.
struct Mention {
    /// Its number within the region.
    value: usize,
    bank: usize,
    is_read: bool,
}

/// The default is that of allocated code, in which there is none.
#[derive(Default)]
pub struct Pressure {
    mentions: Vec<SmallVec<[Mention; 3]>>,
    is_live_at_end: Vec<bool>,
    at_end: Counts,
    limits: Counts,
}

impl Pressure {
    pub fn of(function: &MachineFunction, region: &Region, live: &LiveSet) -> Pressure {
        let mut pressure = Pressure { at_end: live.counts, ..Pressure::default() };
        let mut numbers: FxHashMap<VReg, usize> = FxHashMap::default();
        for &inst in &region.insts {
            let mut mentions: SmallVec<[Mention; 3]> = SmallVec::new();
            let defs = function.virtual_defs(inst).map(|register| (register, false));
            for (register, is_read) in function.virtual_reads(inst).map(|register| (register, true)).chain(defs) {
                let value = *numbers.entry(register).or_insert_with(|| {
                    pressure.is_live_at_end.push(live.contains(register));
                    pressure.is_live_at_end.len() - 1
                });
                if mentions.iter().all(|known| known.value != value) {
                    mentions.push(Mention { value, bank: bank_of(function, register), is_read });
                }
            }
            pressure.mentions.push(mentions);
        }
        pressure.set_limits(function, pressure.peak(0..region.insts.len()));
        pressure
    }

    /// An order may use the registers that cost nothing, and those that have to be saved only if the given order does.
    fn set_limits(&mut self, function: &MachineFunction, given: Counts) {
        let (registers, reserved) = (function.registers, function.target.reserved(function));
        for class in registers.classes {
            let count_without = |taken: Units| {
                class.registers.iter().filter(|&&register| !registers.units(register).intersects(taken)).count() as i32
            };
            let bank = usize::from(class.bank.0);
            self.limits[bank] =
                given[bank].clamp(count_without(reserved | function.callee_saved), count_without(reserved));
        }
    }

    fn peak(&self, order: impl DoubleEndedIterator<Item = usize>) -> Counts {
        let mut tracker = self.tracker(0);
        order.rev().fold(self.at_end, |peak, index| {
            tracker.place(index);
            std::array::from_fn(|bank| peak[bank].max(tracker.counts[bank]))
        })
    }

    /// How many registers too many an order needs at its worst.
    pub fn excess_of(&self, order: &[usize]) -> i32 {
        excess(self.peak(order.iter().copied()), self.limits)
    }

    /// Starts at the end of the region, with `margin` registers fewer in each bank than there are.
    pub fn tracker(&self, margin: i32) -> Tracker<'_> {
        let limits = self.limits.map(|limit| (limit - margin).max(0));
        Tracker { mentions: &self.mentions, is_live: self.is_live_at_end.clone(), counts: self.at_end, limits }
    }
}

fn excess(counts: Counts, limits: Counts) -> i32 {
    counts.iter().zip(limits).map(|(count, limit)| (count - limit).max(0)).sum()
}

/// What is live before the instructions that have been placed.
pub struct Tracker<'a> {
    mentions: &'a [SmallVec<[Mention; 3]>],
    is_live: Vec<bool>,
    counts: Counts,
    limits: Counts,
}

impl<'a> Tracker<'a> {
    pub fn is_tight(&self) -> bool {
        excess(self.counts, self.limits) > 0
    }

    pub fn excess_with(&self, index: usize) -> i32 {
        excess(self.counts_with(index), self.limits)
    }

    pub fn place(&mut self, index: usize) {
        self.counts = self.counts_with(index);
        self.mentions_of(index).iter().for_each(|mention| self.is_live[mention.value] = mention.is_read);
    }

    fn counts_with(&self, index: usize) -> Counts {
        let mut counts = self.counts;
        for mention in self.mentions_of(index) {
            counts[mention.bank] += i32::from(mention.is_read) - i32::from(self.is_live[mention.value]);
        }
        counts
    }

    fn mentions_of(&self, index: usize) -> &'a [Mention] {
        self.mentions.get(index).map_or(&[], |mentions| mentions)
    }
}
