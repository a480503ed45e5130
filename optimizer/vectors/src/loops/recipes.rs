//! The body of a loop as one run of operations, which says nothing yet of how many lanes they have.

use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, entity_impl};
use llc_ir::{Flags, Type, Value};
use llc_opt_analysis::evolution::Recurrence;
use smallvec::SmallVec;

use crate::lanewise::Lanewise;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RecipeId(u32);
entity_impl!(RecipeId);

/// Each comment lists the operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Invariant(Value),
    Number(i64),
    /// By its index in [`Recipes::inductions`].
    Induction(usize),
    /// The lanes' partial results so far, of the phi with this index.
    Partial(usize),
    /// what the phi with this index receives from the latch
    Previous(usize),
    Lanewise(Lanewise),
    /// those of a `getelementptr` with this source type
    Address(Type),
    /// the address, if its stream does not serve; the mask, if the access with this index has one
    Load(usize),
    /// the value, and then the same
    Store(usize),
}

#[derive(Clone)]
pub struct Recipe {
    pub kind: Kind,
    pub ty: Type,
    pub operands: SmallVec<[RecipeId; 3]>,
    pub flags: Flags,
    /// The instruction that it stands for. A mask has none.
    pub origin: Option<Value>,
    /// Whether the old loop skips it at times.
    pub is_conditional: bool,
}

impl Recipe {
    pub fn new(kind: Kind, ty: Type, operands: &[RecipeId]) -> Recipe {
        Recipe { kind, ty, operands: operands.into(), flags: Flags::empty(), origin: None, is_conditional: false }
    }
}

/// How a value that leaves the loop is found.
#[derive(Clone, Copy)]
pub enum Outcome {
    Invariant(Value),
    Induction(usize),
    /// The final state of the phi with this index.
    Carried(usize),
    LastLane(RecipeId),
}

/// How a phi of the header gets its next value.
#[derive(Clone, Copy)]
pub enum Update {
    Induction(usize),
    Recipe(RecipeId),
}

#[derive(Default)]
pub struct Recipes {
    pub all: PrimaryMap<RecipeId, Recipe>,
    /// Each after its operands.
    pub order: Vec<RecipeId>,
    pub inductions: Vec<Recurrence>,
    /// One for each phi of the header.
    pub updates: Vec<Update>,
    /// For the phis of the exit block.
    pub outcomes: Vec<(Value, Outcome)>,
    /// Accesses that store the state of a phi, both by their indices. They are done once, after the loop.
    pub final_stores: Vec<(usize, usize)>,
}

impl Index<RecipeId> for Recipes {
    type Output = Recipe;

    fn index(&self, id: RecipeId) -> &Recipe {
        &self.all[id]
    }
}

impl IndexMut<RecipeId> for Recipes {
    fn index_mut(&mut self, id: RecipeId) -> &mut Recipe {
        &mut self.all[id]
    }
}

impl Recipes {
    pub fn push(&mut self, recipe: Recipe) -> RecipeId {
        let id = self.all.push(recipe);
        self.order.push(id);
        id
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (RecipeId, &Recipe)> {
        self.order.iter().map(|&id| (id, &self.all[id]))
    }

    /// Those that the next iteration reads.
    pub fn carried(&self) -> impl Iterator<Item = RecipeId> {
        self.updates.iter().filter_map(|update| if let Update::Recipe(id) = update { Some(*id) } else { None })
    }

    /// Those, and the ones that are read after the loop.
    pub fn results(&self) -> impl Iterator<Item = RecipeId> {
        self.carried()
            .chain(self.outcomes.iter().filter_map(|it| if let Outcome::LastLane(id) = it.1 { Some(id) } else { None }))
    }
}
