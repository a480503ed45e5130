//! Passes on modules and call graphs. This crate is internal to llc-rs.

pub mod annotations;
mod callers;
pub mod dead_globals;
pub mod declarations;
pub mod globals;
pub mod inference;
pub mod inline;
pub mod linkage;
pub mod listings;
pub mod names;
mod origins;
pub mod signatures;
pub mod stated_attributes;
pub mod stripping;
mod substitution;

use llc_ir::{GlobalId, Module};

/// All of `function` but its body.
fn header(module: &Module, function: GlobalId) -> &llc_ir::Function {
    module.globals[function].as_function().expect("it is a function")
}

fn header_mut(module: &mut Module, function: GlobalId) -> &mut llc_ir::Function {
    module.globals[function].as_function_mut().expect("it is a function")
}
