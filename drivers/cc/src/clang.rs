//! Finding clang, and calling its driver with the user's arguments.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::name::{Language, Name};

/// The releases whose bitcode llc-rs reads.
const VERSIONS: std::ops::RangeInclusive<u32> = 14..=22;

/// Set while clang is asked for its plan, to catch a `clang` that leads back here through some wrapper.
pub const PLANNING: &str = "LLC_CC_IS_PLANNING";

/// The clang that `LLC_CLANG` names, or else the newest suitable one in `PATH`.
pub fn find() -> Result<PathBuf, String> {
    if env::var_os(PLANNING).is_some() {
        return Err("what was taken for clang runs llc-cc again; name the real clang in LLC_CLANG".into());
    }
    if let Some(chosen) = env::var_os("LLC_CLANG").filter(|chosen| !chosen.is_empty()) {
        let missing = || format!("LLC_CLANG names '{}', which is no program", chosen.display());
        return llc_driver::find_program(Path::new(&chosen)).ok_or_else(missing);
    }
    let ours = llc_driver::own_executable()?;
    let is_another = |path: &PathBuf| path.canonicalize().is_ok_and(|path| path != ours);
    let mut names = VERSIONS.rev().map(|version| format!("clang-{version}")).chain(["clang".into()]);
    names.find_map(|name| llc_driver::find_program(Path::new(&name)).filter(is_another)).ok_or_else(|| {
        format!("cannot find clang {} to {}; install one, or name it in LLC_CLANG", VERSIONS.start(), VERSIONS.end())
    })
}

pub struct Clang {
    program: PathBuf,
    /// What our own name implies. It comes first, so that the user's arguments win.
    implied: Vec<String>,
    arguments: Vec<OsString>,
}

impl Clang {
    pub fn new(name: &Name, arguments: Vec<OsString>) -> Result<Clang, String> {
        let mode = (name.language == Language::Cxx).then(|| "--driver-mode=g++".into());
        let target = name.target.as_ref().map(|target| format!("--target={target}"));
        Ok(Clang { program: find()?, implied: mode.into_iter().chain(target).collect(), arguments })
    }

    pub fn command(&self) -> Command {
        self.command_with(&[])
    }

    pub fn command_with(&self, flags: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.implied).args(flags).args(&self.arguments);
        command
    }

    pub fn has(&self, flag: &str) -> bool {
        self.arguments.iter().any(|argument| argument == flag)
    }

    /// Whether some flag has `text` in it.
    pub fn mentions(&self, text: &str) -> bool {
        self.arguments.iter().filter_map(|it| it.to_str()).any(|flag| flag.starts_with('-') && flag.contains(text))
    }

    /// Returns only to say why it could not.
    pub fn replace_process(&self) -> String {
        format!("cannot run '{}': {}", self.program.display(), self.command().exec())
    }

    /// The file of `-MJ` is written by clang's driver and not by a job, and not while it only plans.
    pub fn write_compilation_database(&self) -> Result<(), String> {
        if !self.mentions("-MJ") && !self.has("-gen-cdb-fragment-path") {
            return Ok(());
        }
        let status = llc_driver::run(self.command_with(&["-fdriver-only"]).stdin(Stdio::null()).stderr(Stdio::null()))?;
        if status.success() { Ok(()) } else { Err("clang could not write the compilation database".into()) }
    }
}
