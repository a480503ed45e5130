//! Tells what an input is by its content, and hands it to the right reader.

use std::sync::Arc;

use crate::{DataLayout, Error, Module, Result, bitcode};

/// Reads a module from text or bitcode, with the data layout that it states.
pub fn read(bytes: impl Into<Arc<[u8]>>) -> Result<Module> {
    read_with_layout(bytes, &|_| None)
}

/// Reads a module, and gives it the layout that `layout_for` returns for its triple in place of its own. This cannot
/// wait until after reading, because text may leave alignments to the layout.
pub fn read_with_layout(
    bytes: impl Into<Arc<[u8]>>,
    layout_for: &dyn Fn(&str) -> Option<DataLayout>,
) -> Result<Module> {
    let bytes = bytes.into();
    if !bitcode::is_bitcode(&bytes) {
        return read_text(&bytes, layout_for);
    }
    let mut module = bitcode::read(bytes)?;
    if let Some(layout) = layout_for(&module.triple) {
        module.set_layout(layout);
    }
    Ok(module)
}

fn read_text(_: &[u8], _: &dyn Fn(&str) -> Option<DataLayout>) -> Result<Module> {
    Err(Error::unsupported("IR text"))
}
