//! What compiles, and is probably not what the user wants.

use llc_emit::FileType;
use llc_ir::{Global, Module};

use crate::options::Options;
use crate::reports::Listener;

pub fn check(module: &Module, options: &Options, listener: &dyn Listener) {
    if options.discards_output || options.writes_mir() {
        return;
    }
    if !options.states_relocation_model && module.integer_flag("PIC Level").is_some_and(|level| level != 0) {
        listener.warn(
            "the module was made to be position-independent, and is compiled as static; give -relocation-model=pic, or \
             -relocation-model=static and link with -no-pie",
        );
    }
    let is_renamed = |global: &&Global| !global.linkage.is_local() && global.name().contains(&b'\n');
    if options.emission.file_type == FileType::Assembly
        && let Some(global) = module.globals.values().find(is_renamed)
    {
        let name = global.name().escape_ascii();
        listener
            .warn(&format!("assemblers keep the '\\n' of '{name}' as two characters; -filetype=obj keeps the newline"));
    }
}
