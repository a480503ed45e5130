//! The files of `-dot-machine-cfg` and of the optimizer's `dot-cfg`.

use std::path::Path;

use llc_ir::{Error, GlobalId, Module, Result};

use crate::manager::Unit;
use crate::options::Graphs;
use crate::output;
use crate::reports::Listener;

/// File systems allow 255 bytes.
const MAX_NAME_BYTES: usize = 160;

pub fn write(unit: &Unit) -> Result<()> {
    let options = &unit.options.inspection.graphs;
    let graph = || llc_inspect::dot::graph(unit.text(), !options.hide_code);
    write_file(options, unit.module, unit.function.global, unit.listener, graph)
}

pub fn write_file(
    options: &Graphs,
    module: &Module,
    function: GlobalId,
    listener: &dyn Listener,
    graph: impl FnOnce() -> String,
) -> Result<()> {
    let name = module.globals[function].display_name();
    if !name.contains(&options.function) {
        return Ok(());
    }
    let is_safe = |character: &char| character.is_ascii_alphanumeric() || "_.$".contains(*character);
    let mut safe: String = name.chars().filter(is_safe).take(MAX_NAME_BYTES).collect();
    if safe != name || safe.is_empty() {
        safe = format!("{safe}-{}", function.as_u32());
    }
    let path = format!("{}.{safe}.dot", options.prefix);
    listener.report(&format!("Writing '{path}'...\n"));
    output::write_file(Path::new(&path), graph().as_bytes())
        .map_err(|error| Error::new(format!("cannot write '{path}': {error}")))
}
