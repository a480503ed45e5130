//! LLVM IR: data model, readers, printer and verifier.
//!
//! [`read`] gives a [`Module`], which workers share. Each worker asks it for one function's [`Body`] at a time.
//!
//! This crate is internal to llc-rs, and may change in any release.

mod align;
mod attribute;
pub mod bitcode;
mod body;
mod constant;
mod error;
mod global;
pub mod graph;
mod input;
mod interner;
mod intrinsic;
mod keyword;
mod layout;
pub mod limits;
mod metadata;
mod module;
mod number;
mod operation;
mod pass;
pub mod print;
mod span;
mod spelling;
mod target;
mod text;
mod ty;
mod type_table;
mod upgrade;
pub mod verify;

pub use align::Align;
pub use attribute::*;
pub use body::*;
pub use constant::*;
pub use error::{Error, Position, Result};
pub use global::*;
pub use graph::Block;
pub use input::{read, read_with_layout, refuse_foreign_format};
pub use intrinsic::Intrinsic;
pub use layout::DataLayout;
pub use limits::MAX_NESTING;
pub use metadata::*;
pub use module::{BodySource, Module};
pub use operation::*;
pub use pass::{Changed, Limits, Statistic, Statistics};
pub use target::{AddressMode, AtomicUpdate, TargetInfo, VectorSkills, VectorUnit};
pub use ty::{CompoundId, FloatKind, Type};
pub use type_table::{Compound, FunctionType, StructType, TypeTable};
