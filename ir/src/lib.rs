//! LLVM IR: data model, readers, printer and verifier.

mod align;
mod error;
pub mod graph;
mod pass;
mod ty;

pub use align::Align;
pub use error::{Error, Position, Result};
pub use graph::Block;
pub use pass::{Changed, Limits, Statistic, Statistics};
pub use ty::{CompoundId, FloatKind, Type};
