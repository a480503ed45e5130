//! The polyhedral loop optimizer: its schedules, its code generator and its passes. This crate is internal to llc-rs.
//!
//! Each of the [`stages`] is a pass on one function. What it finds waits for the next in the function's [`Regions`],
//! and a stage first runs the earlier ones whose results it lacks. The IR changes only in the first and the last.

mod ast;
mod codegen;
mod jscop;
mod options;
pub mod outline;
mod pictures;
mod schedule;
mod session;
pub mod stages;

pub use llc_isl::load;
pub use options::{Generation, Options, Position};
pub use session::{Message, Regions, RemarkKind, Session};
