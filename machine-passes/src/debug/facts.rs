//! What is known at one point: which places hold which virtual registers and variables.

use llc_machine_ir::debug::{MeaningId, Place, VariableId};
use llc_machine_ir::{RegisterInfo, Slot, Units, VReg};
use smallvec::SmallVec;

/// With more facts than this, old ones are forgotten.
const MAX_FACTS: usize = 192;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Name {
    Value(VReg),
    /// Equal meanings have the same id here.
    Variable(VariableId, MeaningId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Fact {
    pub name: Name,
    pub place: Place,
}

/// The facts, the oldest first.
#[derive(Clone, Default)]
pub(super) struct Facts {
    pub list: Vec<Fact>,
    /// Includes the units of all their registers.
    units: Units,
    /// Whether one about a variable may have come or gone since this was last cleared.
    pub has_news: bool,
}

impl Facts {
    #[inline]
    pub fn forget(&mut self, is_void: impl Fn(&Fact) -> bool) {
        // Looking is much cheaper than compacting, and mostly finds nothing.
        if !self.list.iter().any(&is_void) {
            return;
        }
        let has_news = &mut self.has_news;
        self.list.retain(|fact| {
            let is_void = is_void(fact);
            *has_news |= is_void && matches!(fact.name, Name::Variable(..));
            !is_void
        });
    }

    #[inline]
    pub fn overwrite_units(&mut self, registers: &RegisterInfo, written: Units) {
        if self.units.intersects(written) {
            self.forget(|fact| matches!(fact.place, Place::Register(it) if registers.units(it).intersects(written)));
            self.units &= !written;
        }
    }

    pub fn overwrite_slot(&mut self, slot: Slot) {
        self.forget(|fact| matches!(fact.place, Place::Slot(it, _) if it == slot));
    }

    pub fn add(&mut self, registers: &RegisterInfo, name: Name, place: Place) {
        if let Place::Register(register) = place {
            self.units |= registers.units(register);
        }
        self.has_news |= matches!(name, Name::Variable(..));
        self.list.push(Fact { name, place });
    }

    /// Keeps the number bounded, at the cost of the oldest. Those that last are spared, up to half of all.
    #[inline]
    pub fn trim(&mut self, lasts: impl Fn(Name) -> bool) {
        if self.list.len() <= MAX_FACTS {
            return;
        }
        let (mut spared, mut excess) = (0, MAX_FACTS / 4);
        self.list.retain(|fact| {
            let stays = excess == 0 || (spared < MAX_FACTS / 2 && lasts(fact.name));
            spared += usize::from(stays);
            excess -= usize::from(!stays);
            stays
        });
        self.has_news = true;
    }

    pub fn names_at(&self, is_there: impl Fn(Place) -> bool) -> SmallVec<[Name; 8]> {
        self.list.iter().filter(|fact| is_there(fact.place)).map(|fact| fact.name).collect()
    }

    pub fn places_of(&self, value: VReg) -> SmallVec<[Place; 4]> {
        self.list.iter().filter(|fact| fact.name == Name::Value(value)).map(|fact| fact.place).collect()
    }

    /// Keeps what `other` has too, and tells whether that is less. Both mostly have the same order.
    pub fn meet(&mut self, other: &Facts) -> bool {
        let (count, mut next) = (self.list.len(), 0);
        self.list.retain(|fact| {
            let found = (next..other.list.len()).chain(0..next).find(|&index| other.list[index] == *fact);
            found.inspect(|index| next = index + 1).is_some()
        });
        self.list.len() < count
    }
}
