//! llc-rs, a code generator for LLVM IR: text or bitcode in, an ELF object or assembly out.
//!
//! ```
//! let options = llc_rs::Options::from_flags(["-mtriple=x86_64", "-O3", "-filetype=obj", "-relocation-model=pic"])?;
//! let output = llc_rs::compile("define i32 @answer() { ret i32 42 }", &options)?;
//! assert!(output.bytes().starts_with(b"\x7fELF"));
//! # Ok::<(), llc_rs::Error>(())
//! ```
//!
//! A compilation reads no file and no environment variable, writes and prints nothing, and leaves nothing behind that
//! could affect another. Bad input gives an [`Error`]. Any number of threads may compile at once, on stacks of any size.
//!
//! # Stability
//!
//! What this page lists is the only Rust interface that llc-rs promises to keep. The other crates of its repository are
//! internal. The wording of messages, the set of passes and the text that they show may change in any release.

#![warn(missing_docs)]

mod api;
mod command;
mod compile;
mod extras;
mod failure;
mod job_slots;
mod manager;
mod optimizer;
mod options;
mod outlining;
mod output;
mod passes;
mod plan;
mod preparation;
mod reports;
mod reproducer;
mod settings;
mod targets;
mod tools;
mod usage;
mod warnings;
mod watch;
mod workers;

pub use api::{AfterPass, Diagnostic, DiagnosticKind, Error, ErrorKind, Options, Output, compile, compile_with};
#[doc(hidden)]
pub use command::llc_main;
#[doc(hidden)]
pub use optimizer::command::opt_main;
