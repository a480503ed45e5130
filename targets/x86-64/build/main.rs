//! Writes the tables of forms and of machine opcodes from iced-x86's description of the instruction set.
//!
//! The compiler itself does not link iced-x86, whose tables are built when they are first used.

mod forms;
mod links;
mod mnemonics;
mod output;
mod rows;
mod semantics;
#[path = "../src/encoding/shape.rs"]
mod shape;

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build");
    println!("cargo::rerun-if-changed=src/encoding/shape.rs");
    let directory = PathBuf::from(env::var_os("OUT_DIR").expect("cargo names an output directory"));
    let forms = forms::collect();
    let rows = rows::collect(&forms);
    fs::write(directory.join("forms.rs"), output::forms(&forms))?;
    fs::write(directory.join("opcodes.rs"), output::opcodes(&rows))?;
    fs::write(directory.join("rows.rs"), output::rows(&rows))
}
