//! Editable functions, and what all passes of the optimizer share. This crate is internal to llc-rs.
//!
//! A [`Function`] is a body with use lists, predecessor lists and cached graph analyses, which its editing methods keep
//! current. Code generation works on the bare body, and pays for none of that.

pub mod address;
pub mod attributes;
pub mod cleanup;
mod copies;
pub mod debug;
pub mod edges;
mod effects;
mod function;
pub mod hints;
mod import;
mod int;
mod int_intrinsics;
pub mod intrinsics;
pub mod library;
pub mod merge;
mod program;
mod ssa;
pub mod weights;

pub use copies::Copies;
pub use effects::{Effect, View};
pub use function::{Building, Function, Use};
pub use import::Importer;
pub use int::Int;
pub use library::Library;
pub use program::{Functions, Program};
pub use ssa::SsaUpdater;
