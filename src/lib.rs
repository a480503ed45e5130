//! llc-rs, a code generator for LLVM IR.
//!
//! This crate is the driver: the command line, the table of passes, and the workers that take functions through it. It
//! has no library interface yet, and the crates that it is built from are internal.

mod command;
mod compile;
mod extras;
mod failure;
mod manager;
mod options;
mod outlining;
mod output;
mod passes;
mod plan;
mod preparation;
mod reports;
mod settings;
mod targets;
mod tools;
mod usage;
mod watch;
mod workers;

#[doc(hidden)]
pub use command::llc_main;
