//! LLVM IR: data model, readers, printer and verifier.

mod align;
mod error;
mod pass;
mod ty;

pub use align::Align;
pub use error::{Error, Position, Result};
pub use pass::{Changed, Limits, Statistic, Statistics};
pub use ty::{CompoundId, FloatKind, Type};
