//! The files of `-dot-machine-cfg`.

use std::path::Path;

use llc_ir::{Error, Result};

use crate::manager::Unit;
use crate::output;

/// File systems allow 255 bytes.
const MAX_NAME_BYTES: usize = 160;

pub fn write(unit: &Unit) -> Result<()> {
    let (options, name) = (&unit.options.inspection.graphs, unit.name());
    if !name.contains(&options.function) {
        return Ok(());
    }
    let is_safe = |character: &char| character.is_ascii_alphanumeric() || "_.$".contains(*character);
    let mut safe: String = name.chars().filter(is_safe).take(MAX_NAME_BYTES).collect();
    if safe != name || safe.is_empty() {
        safe = format!("{safe}-{}", unit.function.global.as_u32());
    }
    let path = format!("{}.{safe}.dot", options.prefix);
    unit.listener.report(&format!("Writing '{path}'...\n"));
    let graph = llc_inspect::dot::graph(unit.text(), !options.hide_code);
    output::write_file(Path::new(&path), graph.as_bytes())
        .map_err(|error| Error::new(format!("cannot write '{path}': {error}")))
}
