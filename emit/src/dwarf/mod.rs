//! Debug information, in DWARF 4 and 5.
//!
//! A worker describes its function in a [`Fragment`]: entries, lists and a line program, all encoded but for *holes* where
//! the whole file has the answer. Bitcode keeps what only one function needs inside that function, types included, so a
//! fragment holds the entries of such nodes too. The join makes the entries of the module's own nodes that are asked for,
//! hangs all entries in one tree and fills the holes.
//!
//! Every hole has a fixed size. That lets assembly text, in which only the assembler knows the size of code, take the same
//! way: it just has an address wherever an object has a distance.

mod blob;
mod codes;
mod destination;
mod expression;
mod files;
mod function;
mod join;
mod lines;
mod marks;
mod nodes;
mod scopes;
mod tree;
mod types;
mod variables;
mod write;

use llc_ir::{Module, NodeKind};

pub(crate) use self::destination::{Destination, Text, start_name};
pub(crate) use self::function::describe;
pub(crate) use self::join::Join;
pub(crate) use self::marks::Marks;
pub(crate) use self::tree::Fragment;

/// The choices that hold for a whole file.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    version: u16,
    /// With several units, a reference must be able to leave its own.
    has_many_units: bool,
    is_text: bool,
}

impl Format {
    /// `None` if the module has no debug information, or none in a version of the metadata that is known.
    pub fn of(module: &Module, is_text: bool) -> Option<Format> {
        let units = module.named_nodes("llvm.dbg.cu");
        let are_units = units.iter().all(|&unit| module.metadata().node(unit).kind == NodeKind::CompileUnit);
        let version = module.integer_flag("Dwarf Version").unwrap_or(4).clamp(4, 5) as u16;
        let is_present = !units.is_empty() && are_units && module.integer_flag("Debug Info Version") == Some(3);
        is_present.then_some(Format { version, has_many_units: units.len() > 1, is_text })
    }
}
