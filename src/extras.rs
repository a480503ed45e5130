//! `-install-extras`: what belongs to an installation and `cargo install` cannot put there.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use llc_manual::{Manual, completions};

use crate::failure::Failure;
use crate::{options, output};

struct Tool {
    manual: fn() -> Manual,
    /// Cargo's name for the executable, where it refuses the tool's own.
    built_as: Option<&'static str>,
}

/// Every command of the package.
const TOOLS: &[Tool] = &[
    Tool { manual: options::manual, built_as: None },
    Tool { manual: options::optimizer_manual, built_as: None },
    Tool { manual: llc_cargo::manual, built_as: None },
    Tool { manual: || llc_cc::manual(llc_cc::Language::C), built_as: None },
    Tool { manual: || llc_cc::manual(llc_cc::Language::Cxx), built_as: Some("llc-cxx") },
];

/// Links go beside the executables, and the rest under `prefix`, by default the folder above them. Lists what it made.
pub fn install(prefix: Option<&Path>) -> Result<(), Failure> {
    let executable = llc_driver::own_executable().map_err(Failure::Usage)?;
    let commands = executable.parent().unwrap_or(&executable);
    let share = prefix.or(commands.parent()).unwrap_or(commands).join("share");
    for tool in TOOLS {
        let mut manual = (tool.manual)();
        if let Some(built_as) = tool.built_as {
            make(&commands.join(manual.name), |path| link(built_as, path))?;
        }
        for name in [manual.name].into_iter().chain(tool.built_as) {
            manual.name = name;
            for (path, text) in documents(&manual) {
                make(&share.join(path), |path| write(path, &text))?;
            }
        }
    }
    Ok(())
}

/// Each with its customary place under `share`.
fn documents(manual: &Manual) -> [(PathBuf, String); 4] {
    let name = manual.name;
    let others: Vec<&str> = TOOLS.iter().map(|tool| (tool.manual)().name).filter(|&other| other != name).collect();
    [
        (format!("man/man1/{name}.1").into(), llc_manual::page(manual, &others)),
        (format!("bash-completion/completions/{name}").into(), completions::bash(manual)),
        (format!("zsh/site-functions/_{name}").into(), completions::zsh(manual)),
        (format!("fish/vendor_completions.d/{name}.fish").into(), completions::fish(manual)),
    ]
}

fn make(path: &Path, action: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), Failure> {
    action(path).map_err(|error| Failure::Usage(format!("cannot make '{}': {error}", path.display())))?;
    output::write(None, format!("{}\n", path.display()).as_bytes())
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    output::write_file(path, text.as_bytes())
}

/// Whatever else has that name is not ours to replace.
fn link(target: &str, path: &Path) -> io::Result<()> {
    match symlink(target, path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && fs::read_link(path).is_ok_and(|it| it == *target) => {
            Ok(())
        }
        outcome => outcome,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_binary_is_listed() {
        for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/bin")).unwrap() {
            let path = file.unwrap().path();
            let is_it = |tool: &Tool| path.file_stem().unwrap() == tool.built_as.unwrap_or((tool.manual)().name);
            assert!(TOOLS.iter().any(is_it), "{} has no manual", path.display());
        }
    }
}
