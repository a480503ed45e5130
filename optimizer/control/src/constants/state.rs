//! What is known of a value while constants are propagated. It only ever moves from `Unseen` towards `Any`.

use llc_ir::{Constant, ConstantId, ConstantPool};
use llc_opt_analysis::range::Range;
use llc_opt_core::Int;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// No run gives it a value, so far.
    Unseen,
    /// One that is no scalar integer, in the pool of whoever holds the state.
    Constant(ConstantId),
    /// For an integer. It is neither full nor empty.
    Within(Range),
    Any,
}

impl State {
    pub fn of_constant(pool: &ConstantPool, id: ConstantId) -> State {
        match Int::of_constant(pool, id) {
            Some(number) if !pool.ty(id).is_vector() => State::Within(Range::single(number)),
            _ if matches!(pool[id], Constant::Undef | Constant::Poison) => State::Any,
            _ => State::Constant(id),
        }
    }

    pub fn of_range(range: Range) -> State {
        if range.is_full() || range.is_empty() { State::Any } else { State::Within(range) }
    }

    pub fn is_single(self) -> bool {
        match self {
            State::Within(range) => range.span() == 0,
            _ => matches!(self, State::Constant(_)),
        }
    }

    pub fn range(self, bits: u32) -> Range {
        if let State::Within(range) = self { range } else { Range::full(bits) }
    }

    pub fn join(self, other: State) -> State {
        match (self, other) {
            (State::Unseen, only) | (only, State::Unseen) => only,
            (State::Within(first), State::Within(second)) => State::of_range(first.union(second)),
            _ if self == other => self,
            _ => State::Any,
        }
    }

    /// The same, for another pool.
    pub fn moved(self, from: &ConstantPool, to: &mut ConstantPool) -> State {
        if let State::Constant(id) = self { State::Constant(to.import(from, id)) } else { self }
    }
}

/// A state that gives up after it has grown too often, as a counter in a loop would for every number.
#[derive(Clone, Copy)]
pub struct Cell {
    pub state: State,
    steps: u32,
}

impl Cell {
    pub const UNSEEN: Cell = Cell { state: State::Unseen, steps: 0 };
    pub const ANY: Cell = Cell { state: State::Any, steps: 0 };

    /// Returns whether it changed.
    pub fn absorb(&mut self, state: State, max_steps: u32) -> bool {
        let joined = self.state.join(state);
        if joined == self.state {
            return false;
        }
        self.state = if self.steps > max_steps { State::Any } else { joined };
        self.steps += 1;
        true
    }
}
