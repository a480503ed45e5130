//! Control-flow algorithms, written once for LLVM IR and machine IR.
//!
//! A function implements [`Graph`]. [`Cfg`] takes a flat snapshot of it, and everything else works on that snapshot, so
//! only the snapshot is generic. All algorithms are iterative and near-linear.

mod cfg;
mod dominators;
mod frequencies;
mod lists;
mod loops;
mod probability;
#[cfg(test)]
mod tests;

pub use cfg::Cfg;
pub use dominators::{Dominators, PostDominators};
pub use frequencies::Frequencies;
pub use lists::Lists;
pub use loops::{Loop, Loops};
pub use probability::Probability;

/// A basic block of either IR.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
cranelift_entity::entity_impl!(Block, "bb");

/// A function, seen as blocks and edges.
pub trait Graph {
    /// A bound on block ids. Removed blocks are simply unreachable.
    fn block_count(&self) -> usize;

    fn entry(&self) -> Block;

    /// The targets of the block's edges. A target may be repeated.
    fn successors(&self, block: Block) -> impl Iterator<Item = Block>;
}

/// Marks the absence of an index in the tables of this module.
const NONE: u32 = u32::MAX;
