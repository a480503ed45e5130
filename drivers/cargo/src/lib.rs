//! `cargo llc`: builds Rust with llc-rs as the code generator, on stable rustc.
//!
//! With `-Clinker-plugin-lto`, rustc writes bitcode wherever it would write an object. One executable then plays four
//! roles, told apart by the link through which it was started:
//!
//! ```text
//! cargo llc ─ cargo ┬ rustc wrapper ─ rustc ─────────── linker wrapper ─ cc
//!                   └ rustdoc wrapper ─ rustdoc ─ rustc ─ linker wrapper ─ cc
//! ```
//!
//! The rustc wrapper adds the flags, and compiles the bitcode in the archives that rustc leaves. The linker wrapper
//! compiles whatever bitcode is about to be linked. Wrapping rustc, rather than setting `RUSTFLAGS`, leaves the user's
//! flags and linker as cargo chose them, reaches build scripts under `--target`, and shows each crate's own settings.
//!
//! This crate is internal to llc-rs, and may change in any release.

mod archive;
mod arguments;
mod cache;
mod command;
mod config;
mod generator;
mod jobs;
mod link_audit;
mod linker;
mod manual;
mod notes;
mod plan;
mod response_file;
mod rustc_options;
mod setup;
mod wrapper;

use std::env;
use std::ffi::OsString;
use std::fmt::Display;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

pub use manual::manual;

type Result<T> = std::result::Result<T, String>;

/// The whole of the `cargo-llc` binary.
pub fn main() -> ExitCode {
    let mut arguments = env::args_os();
    let program = PathBuf::from(arguments.next().unwrap_or_default());
    let arguments: Vec<OsString> = arguments.collect();
    let outcome = if program.ends_with(wrapper::RUSTC_LINK) {
        wrapper::rustc(arguments)
    } else if program.ends_with(wrapper::RUSTDOC_LINK) {
        wrapper::rustdoc(arguments)
    } else if let Some(scratch) = linker::scratch_of(&program) {
        linker::link(scratch, arguments)
    } else {
        command::run(arguments)
    };
    outcome.unwrap_or_else(|message| {
        eprintln!("error: {message}");
        ExitCode::FAILURE
    })
}

/// Replaces this process, so that signals and the terminal are the program's. Returns only if that fails.
fn become_program(command: &mut Command) -> Result<ExitCode> {
    let error = command.exec();
    Err(format!("cannot run '{}': {error}", command.get_program().display()))
}

trait OnFile<T> {
    /// Turns an error into "cannot VERB 'PATH': ERROR".
    fn on(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: Display> OnFile<T> for std::result::Result<T, E> {
    fn on(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| format!("cannot {verb} '{}': {error}", path.display()))
    }
}

/// The value of an environment variable, unless it is empty.
fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}
