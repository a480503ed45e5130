//! What a function's landing pads catch. Which call leads to which pad is told by the unwind edges.

use cranelift_entity::SecondaryMap;
use llc_ir::GlobalId;
use rustc_hash::FxHashMap;

use crate::{Block, EdgeKind, MachineFunction};

/// A reason to enter a landing pad. Types are numbers from [`Exceptions::type_number`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Clause {
    Catch(u32),
    /// Takes an exception that is of none of these types.
    Filter(Box<[u32]>),
    Cleanup,
}

#[derive(Clone, Debug, Default)]
pub struct Exceptions {
    /// The clauses of each landing pad, in the order in which they are tried. A pad without any only cleans up.
    pub clauses: SecondaryMap<Block, Vec<Clause>>,
    pub(crate) types: Vec<Option<GlobalId>>,
    pub(crate) numbers: FxHashMap<Option<GlobalId>, u32>,
}

impl Exceptions {
    /// What a landing pad is told when it catches the type that `description` describes, or any type for `None`.
    pub fn type_number(&mut self, description: Option<GlobalId>) -> u32 {
        *self.numbers.entry(description).or_insert_with(|| {
            self.types.push(description);
            self.types.len() as u32
        })
    }

    /// The descriptions of the types, from number 1 on.
    pub fn types(&self) -> &[Option<GlobalId>] {
        &self.types
    }
}

impl MachineFunction {
    /// Where the block's `UNWINDS` call goes on if it throws.
    pub fn landing_pad_of(&self, block: Block) -> Option<Block> {
        self[block].successors().iter().find(|edge| edge.kind == EdgeKind::Unwind).map(|edge| edge.to)
    }
}
