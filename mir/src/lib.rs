//! MIR files: a module and its machine functions as YAML, in the style of LLVM's and with our own opcodes.
//!
//! A function that is written and read back compiles to the same bytes, so the text keeps the numbers of blocks,
//! registers and slots, and the order of edges. Only the ids of instructions are new. docs/mir.md describes the format.
//!
//! This crate is internal to llc-rs, and may change in any release.

mod cursor;
mod file;
mod keywords;
mod links;
mod options;
mod read;
mod write;
mod yaml;

pub use file::{File, join};
pub use keywords::Keyword;
pub use links::Links;
pub use read::read_function;
pub use write::write_function;

/// It changes whenever an older file would be misread.
const FORMAT_VERSION: u32 = 1;
