//! What the build drivers share: finding the tools of this project, and running programs.
//!
//! The drivers run the compiler as a process instead of linking it. That keeps them small and quick to build, and a
//! module that fails cannot take a driver down with it.
//!
//! This crate is internal to llc-rs, and may change in any release.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitStatus};

/// The absolute path of one of this project's programs, such as `llc-rs`.
///
/// The environment variable that spells its name in capitals (`LLC_RS`) may give a path, or a name in `PATH`.
/// Otherwise it lies beside the running executable, so that tools that were installed together work together.
pub fn find_tool(name: &str) -> Result<PathBuf, String> {
    let variable = name.to_uppercase().replace('-', "_");
    if let Some(chosen) = env::var_os(&variable).filter(|chosen| !chosen.is_empty()) {
        let chosen = Path::new(&chosen);
        return find_program(chosen)
            .ok_or_else(|| format!("{variable} names '{}', which is no program", chosen.display()));
    }
    let beside = own_executable()?.with_file_name(name);
    if is_executable(&beside) {
        Ok(beside)
    } else {
        Err(format!("cannot find '{}'; install it there, or name it in {variable}", beside.display()))
    }
}

/// Whether `LLC_OPTIMIZER` asks that llc-rs optimize too, in place of the front end's LLVM.
pub fn uses_own_optimizer() -> Result<bool, String> {
    match env::var_os("LLC_OPTIMIZER").unwrap_or_default() {
        choice if choice == "opt-rs" => Ok(true),
        choice if choice.is_empty() || choice == "llvm" => Ok(false),
        choice => Err(format!("LLC_OPTIMIZER is '{}', and may be 'llvm' or 'opt-rs'", choice.display())),
    }
}

/// The running executable, with symbolic links resolved.
pub fn own_executable() -> Result<PathBuf, String> {
    env::current_exe()
        .and_then(|path| path.canonicalize())
        .map_err(|error| format!("cannot find the running executable: {error}"))
}

/// The absolute path of what a shell would run for `program`: a path as it is, a bare name through `PATH`.
pub fn find_program(program: &Path) -> Option<PathBuf> {
    let found = if program.as_os_str().as_encoded_bytes().contains(&b'/') {
        Some(program.to_owned()).filter(|path| is_executable(path))
    } else {
        env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(program)).find(|path| is_executable(path))
    };
    path::absolute(found?).ok()
}

fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}

/// Runs `command` to its end. The error is for a program that could not be started, and names it.
pub fn run(command: &mut Command) -> Result<ExitStatus, String> {
    command.status().map_err(|error| format!("cannot run '{}': {error}", command.get_program().display()))
}

/// The status with which to pass on that of a child: its own, or 128 plus its signal, as a shell reports it.
pub fn exit_code(status: ExitStatus) -> u8 {
    status.code().or(status.signal().map(|signal| 128 + signal)).map_or(1, |code| code as u8)
}
