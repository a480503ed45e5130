//! Finds the programs that cargo's configuration names.
//!
//! We take the places of the rustc wrapper and of rustdoc, and must run what the user had put there. Stable cargo has
//! no command that tells, so this follows its rules of precedence. Faulty files are left for cargo to report.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use crate::variable;

/// The program for `build.KEY`, given the values of `--config`. An empty value means none.
pub fn program(key: &str, configs: &[OsString]) -> Option<PathBuf> {
    let here = env::current_dir().ok()?;
    let name = key.to_uppercase().replace('-', "_");
    let in_variable = |name: &str| env::var_os(name).map(|value| resolve(value.into(), &here));
    let in_argument = |config: &OsString| match here.join(config) {
        path if path.is_file() => in_file(key, &path),
        _ => in_text(key, config.to_str()?, &here, &here),
    };
    let home = variable("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let mut folders = here.ancestors().map(|folder| folder.join(".cargo")).chain(home);
    let in_folder = |folder: PathBuf| {
        in_file(key, &["config", "config.toml"].map(|name| folder.join(name)).into_iter().find(|path| path.is_file())?)
    };
    in_variable(&name)
        .or_else(|| configs.iter().rev().find_map(in_argument))
        .or_else(|| in_variable(&format!("CARGO_BUILD_{name}")))
        .or_else(|| folders.find_map(in_folder))
        .filter(|program| !program.as_os_str().is_empty())
}

fn in_file(key: &str, path: &Path) -> Option<PathBuf> {
    let folder = path.parent()?;
    in_text(key, &fs::read_to_string(path).ok()?, folder, folder.parent().unwrap_or(folder))
}

/// Included files are relative to `folder`, and programs to `root`. Cargo has already refused a cycle of inclusions.
fn in_text(key: &str, text: &str, folder: &Path, root: &Path) -> Option<PathBuf> {
    let table = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    if let Some(value) = table.get("build").and_then(|build| build.get_ref().get(key)) {
        return Some(resolve(value.get_ref().as_str()?.into(), root));
    }
    table.get("include")?.get_ref().as_array()?.iter().rev().find_map(|entry| {
        let path = entry.get_ref().get("path").unwrap_or(entry).get_ref().as_str()?;
        in_file(key, &folder.join(path))
    })
}

/// A bare name is left for the search of `PATH`.
fn resolve(program: PathBuf, root: &Path) -> PathBuf {
    if program.components().count() > 1 { root.join(program) } else { program }
}
