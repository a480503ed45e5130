//! Writes the output so that a file is either as it was or complete.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::failure::Failure;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// `None` for `-`, which is standard output.
pub fn named(path: &Path) -> Option<&Path> {
    (path.as_os_str() != "-").then_some(path)
}

/// Without a path, to standard output.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result<(), Failure> {
    let outcome = match path {
        Some(path) => write_file(path, bytes),
        None => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
    };
    let name = || path.map_or("to standard output".into(), |path| format!("'{}'", path.display()));
    outcome.map_err(|error| Failure::Usage(format!("cannot write {}: {error}", name())))
}

/// Writes a temporary file and renames it to `path`, or to where that links. What cannot be replaced, such as a device,
/// a pipe or a file in a read-only directory, is written in place.
pub fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let replacement = replaceable_path(path).and_then(|path| Some((temporary_beside(&path).ok()?, path)));
    match replacement {
        Some((mut temporary, path)) => {
            temporary.as_file_mut().write_all(bytes)?;
            temporary.persist(path).map(drop).map_err(|failure| failure.error)
        }
        None => fs::write(path, bytes),
    }
}

/// The regular file, present or not, that `path` leads to.
fn replaceable_path(path: &Path) -> Option<PathBuf> {
    let mut path = std::path::absolute(path).ok()?;
    for _ in 0..MAX_LINKS {
        let directory = path.parent()?.canonicalize().ok()?;
        // `/dev/stdout` and its like lead here, and stand for a file that someone holds open.
        if directory.starts_with("/proc") {
            return None;
        }
        match fs::symlink_metadata(&path) {
            Ok(metadata) if metadata.is_symlink() => path = directory.join(fs::read_link(&path).ok()?),
            Ok(metadata) if !metadata.is_file() => return None,
            _ => return Some(path),
        }
    }
    None
}

/// It gets the permissions of any new file, not the private ones of a temporary.
fn temporary_beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    tempfile::Builder::new().prefix(".llc-rs-").make_in(path.parent().unwrap_or(path), create)
}
