//! Tells the user what did not go through llc-rs.
//!
//! Cargo shows what a rustc wrapper writes to standard error, stores it, and shows it again whenever that crate is part
//! of a build, even of one with nothing to do. What a linker writes is hidden, so notes collect in a file in the
//! wrapper's scratch folder, and the wrapper prints them.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::{OnFile, Result};

pub const STANDARD_LIBRARY: &str =
    "note: llc-rs generates the code, except for what is linked from the standard library, which LLVM has prebuilt";

const SEPARATOR: char = '\0';

pub struct Notes {
    file: PathBuf,
}

impl Notes {
    pub fn in_folder(scratch: &Path) -> Notes {
        Notes { file: scratch.join("notes") }
    }

    pub fn add(&self, text: &str) -> Result<()> {
        append(&self.file, &format!("{}{SEPARATOR}", text.trim_end()))
    }

    /// For an object of a crate that is not bitcode. Its name starts with the crate's.
    pub fn add_compiled_by_llvm(&self, object: &str) -> Result<()> {
        let name = object.split(['-', '.']).next().unwrap_or(object);
        self.add(&format!("note: LLVM compiled `{name}`: rustc gives out no bitcode for a `#![no_builtins]` crate"))
    }

    /// Prints each note once.
    pub fn print(&self) {
        let text = fs::read_to_string(&self.file).unwrap_or_default();
        let mut printed = Vec::new();
        for note in text.split_terminator(SEPARATOR) {
            if !printed.contains(&note) {
                eprintln!("{note}");
                printed.push(note);
            }
        }
    }
}

/// In one write, so that those of several processes do not mix.
pub fn append(path: &Path, text: &str) -> Result<()> {
    let file = File::options().append(true).create(true).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes())).on("write", path)
}
