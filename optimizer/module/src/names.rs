//! Names for new globals.

use llc_ir::Module;

/// `stem`, a dot and the first number from `first` on that makes a free name.
pub fn free_name(module: &Module, stem: &[u8], first: usize) -> Vec<u8> {
    let mut names = (first..).map(|number| [stem, format!(".{number}").as_bytes()].concat());
    names.find(|name| module.find_global(name).is_none()).expect("some name is free")
}
