//! Object files and assembly text.
//!
//! Functions, variables and parsed assembly all become items of a [`Stream`], which either prints them or encodes
//! them, so the two outputs cannot disagree. Each worker has an [`Emitter`] that turns a function into a [`Part`]: its
//! text, or its relaxed bytes, fixups and unwind instructions. The module's variables are one more part. What is left
//! for the serial [`OutputFile`] is to put the parts end to end and turn their fixups into relocations.
//!
//! This crate is internal to llc-rs, and may change in any release.

mod assembler;
mod binary;
mod constant;
mod context;
mod data;
mod dwarf;
mod emitter;
mod exceptions;
mod function;
mod object;
mod options;
mod placement;
mod records;
mod section;
mod stream;
mod target;
mod text;
mod unwind;
mod value;

pub use assembler::{Parser, Token};
pub use context::Context;
pub use emitter::{Emitter, OutputFile, Part};
pub use options::{FileType, Options};
pub use stream::Stream;
pub use target::{
    Branch, BranchForm, Emission, EmissionInfo, Fixup, FixupClass, FixupKind, InstructionWriter, TemplateOperand,
};
pub use value::{Grammar, Label, LocalId, Value};
