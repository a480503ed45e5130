//! `llc-cc` and `llc-c++`: clang is the front end, and llc-rs the back end.
//!
//! Clang's command line is never parsed here. Clang is asked for its [plan], in which all defaults and aliases are
//! resolved; each job that would generate machine code is [rewritten](rewrite); and the result is [run](execute). A
//! plan with no such job is left to clang itself.
//!
//! This crate is internal to llc-rs, and may change in any release.

mod clang;
mod execute;
mod flags;
mod frontend;
mod manual;
mod name;
mod optimizer;
mod plan;
mod rewrite;
mod signals;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use llc_manual::Detail;

use crate::clang::Clang;
pub use crate::manual::manual;
pub use crate::name::Language;
use crate::name::Name;
use crate::plan::Plan;
use crate::rewrite::{Context, Step};

/// The whole of either binary. `language` holds unless the name under which it is called asks for C++.
pub fn main(language: Language) -> ExitCode {
    let mut arguments = env::args_os();
    let name = Name::parse(&arguments.next().unwrap_or_default(), language);
    let outcome = run(&name, arguments.collect());
    signals::die_if_received();
    ExitCode::from(outcome.unwrap_or_else(|message| {
        report(format!("{}: error: {message}\n", name.language.command()));
        1
    }))
}

fn run(name: &Name, arguments: Vec<OsString>) -> Result<u8, String> {
    match arguments.first().and_then(|first| first.to_str()) {
        Some("--help" | "-help") => print(&llc_manual::help(&manual(name.language), Detail::Brief)),
        Some("--help-hidden") => print(&llc_manual::help(&manual(name.language), Detail::Full)),
        Some("--llc-identity") => print(&identity()?),
        Some("--version") => {
            let status = llc_driver::run(&mut Clang::new(name, arguments)?.command())?;
            let back_end = llc_driver::find_tool("llc-rs")?;
            print(&format!("Back end: {} (llc-rs {})\n", back_end.display(), env!("CARGO_PKG_VERSION")))?;
            Ok(llc_driver::exit_code(status))
        }
        _ => compile(name, &Clang::new(name, arguments)?),
    }
}

fn compile(name: &Name, clang: &Clang) -> Result<u8, String> {
    signals::defer();
    let folder = tempfile::Builder::new().prefix("llc-cc-").tempdir();
    let folder = folder.map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    let plan = Plan::of(clang, folder.path())?;
    if plan.is_refused {
        report(plan.diagnostics());
        return Ok(1);
    }
    let context = Context { folder: folder.path(), adds_colour: wants_colour(clang) };
    let steps = plan.jobs.iter().enumerate().map(|(index, job)| rewrite::rewrite(job, index, &context));
    let steps = steps.collect::<Result<Vec<Step>, String>>()?;
    if !steps.iter().any(Step::generates_code) || clang.has("-fdriver-only") {
        drop(folder);
        signals::die_if_received();
        return Err(clang.replace_process());
    }
    let is_verbose = plan.is_verbose();
    let is_dry_run = clang.has("-###");
    report(if is_verbose || is_dry_run { plan.messages() } else { plan.diagnostics() });
    if is_dry_run {
        steps.iter().flat_map(Step::jobs).for_each(|job| report(job.display()));
        return Ok(0);
    }
    clang.write_compilation_database()?;
    execute::Runner { command: name.language.command(), folder: folder.path(), is_verbose }.run(&steps)
}

/// Unless a flag does, clang would decide this itself, but it plans with its standard error in a pipe.
fn wants_colour(clang: &Clang) -> bool {
    if clang.mentions("color-diagnostics") || clang.mentions("diagnostics-color") {
        return false;
    }
    let is_capable = env::var_os("TERM").is_some_and(|terminal| terminal != "dumb");
    io::stderr().is_terminal() && is_capable && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// A text that changes whenever one of the three programs does, for the keys of a compiler cache.
fn identity() -> Result<String, String> {
    let describe = |program: PathBuf| {
        let file = fs::metadata(&program).map_err(|error| format!("cannot read '{}': {error}", program.display()))?;
        Ok(format!("{} {} {}.{:09}\n", program.display(), file.len(), file.mtime(), file.mtime_nsec()))
    };
    let programs = [llc_driver::own_executable()?, clang::find()?, llc_driver::find_tool("llc-rs")?];
    let optimizer = llc_driver::uses_own_optimizer()?.then(|| Ok("opt-rs\n".into()));
    programs.into_iter().map(describe).chain(optimizer).collect()
}

fn print(text: &str) -> Result<u8, String> {
    let outcome = io::stdout().write_all(text.as_bytes());
    outcome.map(|()| 0).map_err(|error| format!("cannot write to standard output: {error}"))
}

fn report(text: impl AsRef<[u8]>) {
    // There is nowhere to tell of a failure here.
    _ = io::stderr().write_all(text.as_ref());
}
