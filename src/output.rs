//! Writes the output so that a file is either as it was or complete.

use std::fs::{self, File, OpenOptions};
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::FileTypeExt;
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

/// Whether the output would go to a terminal, by whatever name.
pub fn is_terminal(path: Option<&Path>) -> bool {
    let Some(path) = path else { return io::stdout().is_terminal() };
    fs::metadata(path).is_ok_and(|metadata| metadata.file_type().is_char_device())
        && OpenOptions::new().write(true).open(path).is_ok_and(|device| device.is_terminal())
}

/// Writes a temporary file and renames it to `path`, or to where that links. What cannot be replaced, such as a device,
/// a pipe or a file in a read-only directory, is written in place.
pub fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    match replaceable_path(path).map(|path| replace(&path, bytes)) {
        Some(Err(error)) if matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy) => {
            write_in_place(path, bytes)
        }
        Some(outcome) => outcome,
        None => write_in_place(path, bytes),
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let directory = path.parent().unwrap_or(path);
    let mut names = tempfile::Builder::new();
    names.prefix(".llc-rs-");
    #[cfg(target_os = "linux")]
    if let Some(file) = nameless::create(directory) {
        (&file).write_all(bytes)?;
        if let Ok(temporary) = names.make_in(directory, |name| nameless::link(&file, name)) {
            return Ok(temporary.persist(path)?);
        }
    }
    // It gets the permissions of any new file, not the private ones of a temporary.
    let mut temporary = names.make_in(directory, |name| File::create_new(name))?;
    temporary.as_file_mut().write_all(bytes)?;
    Ok(temporary.persist(path).map(drop)?)
}

/// A regular file that cannot be completed is left empty, so that no tool takes it for good.
fn write_in_place(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes).inspect_err(|_| _ = file.set_len(0))
}

/// Files that get a name only when they are complete, so that a kill leaves nothing behind.
#[cfg(target_os = "linux")]
mod nameless {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, io};

    /// Not every file system has them.
    pub fn create(directory: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        rustix::fs::open(directory, flags, Mode::from_raw_mode(0o666)).ok().map(File::from)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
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
