//! The room that `-fpatchable-function-entry` asks for.

use llc_ir::{Error, GlobalId, Module, Result};

/// Numbers of instructions that do nothing.
#[derive(Clone, Copy)]
pub struct PatchArea {
    pub before_symbol: u16,
    pub after_symbol: u16,
}

impl PatchArea {
    pub fn of(module: &Module, function: GlobalId) -> Result<PatchArea> {
        let count = |key| {
            let parsed = module.attributes_of(function).function.string(key).map_or(Ok(0), str::parse);
            parsed.map_err(|_| Error::new(format!("the attribute '{key}' needs a number of at most {}", u16::MAX)))
        };
        Ok(PatchArea {
            before_symbol: count("patchable-function-prefix")?,
            after_symbol: count("patchable-function-entry")?,
        })
    }
}
