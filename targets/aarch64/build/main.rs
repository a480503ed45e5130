//! Expands the families in `table/` into opcodes, rows of the instruction table, and forms for the encoder.

mod notation;
mod operands;
mod output;
mod rows;
mod shapes;

use std::path::PathBuf;
use std::{env, fs};

const FILES: [&str; 5] = ["integer", "memory", "float", "vector", "system"];

fn main() {
    println!("cargo::rerun-if-changed=table");
    let read = |name| fs::read_to_string(format!("table/{name}.txt")).expect("the table can be read");
    let texts = FILES.map(read);
    let entries: Vec<_> = texts.iter().flat_map(|text| notation::entries(text)).collect();
    let families = rows::families(&entries);
    let directory = PathBuf::from(env::var_os("OUT_DIR").expect("cargo names a directory"));
    let files = [
        ("opcodes.rs", output::opcodes(&families)),
        ("families.rs", output::families(&families)),
        ("rows.rs", output::rows(&families)),
        ("forms.rs", output::forms(&families)),
    ];
    for (name, text) in files {
        fs::write(directory.join(name), text).expect("the directory can be written");
    }
}
