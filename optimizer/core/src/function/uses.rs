//! For each value, a doubly linked list of the operands that name it, all in one array.

use cranelift_entity::SecondaryMap;
use llc_ir::Value;

const NONE: u32 = u32::MAX;

/// An operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub user: Value,
    pub index: usize,
}

#[derive(Clone, Copy)]
struct Slot {
    user: Value,
    previous: u32,
    next: u32,
}

#[derive(Clone, Copy)]
struct Row {
    first_use: u32,
    use_count: u32,
    /// The slots of the value's own operands.
    start: u32,
    capacity: u32,
}

impl Default for Row {
    fn default() -> Row {
        Row { first_use: NONE, use_count: 0, start: 0, capacity: 0 }
    }
}

#[derive(Clone, Default)]
pub(super) struct UseLists {
    rows: SecondaryMap<Value, Row>,
    slots: Vec<Slot>,
}

impl UseLists {
    #[inline]
    pub fn count(&self, value: Value) -> u32 {
        self.rows[value].use_count
    }

    #[inline]
    pub fn of(&self, value: Value) -> impl Iterator<Item = Use> + '_ {
        let mut place = self.rows[value].first_use;
        std::iter::from_fn(move || {
            let slot = self.slots.get(place as usize)?;
            let index = std::mem::replace(&mut place, slot.next) - self.rows[slot.user].start;
            Some(Use { user: slot.user, index: index as usize })
        })
    }

    /// Makes room for the operands of a user that is detached.
    #[inline]
    pub fn reserve(&mut self, user: Value, count: usize) {
        let row = &mut self.rows[user];
        if count > row.capacity as usize {
            (row.start, row.capacity) = (self.slots.len() as u32, count as u32);
            self.slots.resize(self.slots.len() + count, Slot { user, previous: NONE, next: NONE });
        }
    }

    #[inline]
    pub fn attach(&mut self, user: Value, operands: &[Value]) {
        self.reserve(user, operands.len());
        operands.iter().enumerate().for_each(|(index, &value)| self.link(Use { user, index }, value));
    }

    #[inline]
    pub fn detach(&mut self, user: Value, operands: &[Value]) {
        operands.iter().enumerate().for_each(|(index, &value)| self.unlink(Use { user, index }, value));
    }

    #[inline]
    pub fn link(&mut self, Use { user, index }: Use, value: Value) {
        let place = self.rows[user].start + index as u32;
        let row = &mut self.rows[value];
        let next = std::mem::replace(&mut row.first_use, place);
        row.use_count += 1;
        self.slots[place as usize] = Slot { user, previous: NONE, next };
        if let Some(next) = self.slots.get_mut(next as usize) {
            next.previous = place;
        }
    }

    #[inline]
    pub fn unlink(&mut self, Use { user, index }: Use, value: Value) {
        let Slot { previous, next, .. } = self.slots[self.rows[user].start as usize + index];
        let row = &mut self.rows[value];
        row.use_count -= 1;
        match self.slots.get_mut(previous as usize) {
            Some(slot) => slot.next = next,
            None => row.first_use = next,
        }
        if let Some(slot) = self.slots.get_mut(next as usize) {
            slot.previous = previous;
        }
    }
}
