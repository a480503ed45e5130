//! Checks, from the linker's own list of what it has read, that no bitcode got past us.
//!
//! Inputs can hide in linker scripts, in the linker's own options and in its default folders, so no reading of the
//! command line finds them all.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use crate::Result;
use crate::archive::{self, Kind};

const OPTION: &str = "--dependency-file=";

pub struct Audit {
    list: PathBuf,
}

impl Audit {
    /// Asks for the list, unless the user has.
    pub fn request(arguments: &mut Vec<OsString>, folder: &Path) -> Audit {
        let words = arguments.iter().flat_map(|argument| argument.as_bytes().split(|&byte| byte == b','));
        if let Some(list) = words.filter_map(|word| word.strip_prefix(OPTION.as_bytes())).next_back() {
            return Audit { list: OsStr::from_bytes(list).into() };
        }
        let (list, mut option) = (folder.join("inputs"), OsString::from(OPTION));
        option.push(&list);
        let is_through_compiler = arguments.iter().any(|argument| argument.as_bytes().starts_with(b"-Wl,"));
        arguments.extend(is_through_compiler.then(|| "-Xlinker".into()).into_iter().chain([option]));
        Audit { list }
    }

    /// After the link. Files in `arguments` were looked at before it.
    pub fn check(&self, arguments: &[OsString]) -> Result<()> {
        let list = fs::read(&self.list).unwrap_or_default();
        let known: std::collections::HashSet<&OsStr> = arguments.iter().map(OsString::as_os_str).collect();
        for path in inputs(&list).filter(|path| !known.contains(path.as_os_str())) {
            let kind = Kind::of_file(&path);
            if kind == Kind::Bitcode || kind == Kind::Archive && archive::survey(&path)?.has_bitcode {
                return Err(format!(
                    "the linker found bitcode in '{}', and would have LLVM compile it; name that library with \
                     rustc-link-search and rustc-link-lib, so that llc-rs gets it",
                    path.display()
                ));
            }
        }
        Ok(())
    }
}

/// The list is a makefile, which ends with an empty rule for each input.
fn inputs(list: &[u8]) -> impl Iterator<Item = PathBuf> {
    list.split(|&byte| byte == b'\n').filter_map(|line| line.strip_suffix(b":")).map(|name| {
        let is_escape = |index: usize| matches!(name[index..], [b'\\', b' ' | b'#', ..] | [b'$', b'$', ..]);
        let bytes = (0..name.len()).filter(|&index| !is_escape(index)).map(|index| name[index]);
        OsString::from_vec(bytes.collect()).into()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_their_escapes() {
        let list = b"out: \\\n a.o \\\n my\\ $$x\\#.a\n\na.o:\n\nmy\\ $$x\\#.a:\n";
        assert_eq!(inputs(list).collect::<Vec<_>>(), [Path::new("a.o"), Path::new("my $x#.a")]);
    }
}
