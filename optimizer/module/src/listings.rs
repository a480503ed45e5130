//! Describes functions and modules for people.

use llc_ir::{AttachmentKind, Field, Module};
use llc_opt_core::Functions;

/// The qualified source name of each function that has debug information, a line each.
pub fn breakpoints(module: &Module, functions: &Functions) -> String {
    let line = |function: &llc_opt_core::Function| {
        let metadata = function.metadata(module);
        let scopes = std::iter::successors(function.function_attachment(AttachmentKind::DBG), |&scope| {
            metadata.node(scope).node(Field::Scope)
        });
        let names = scopes
            .take(llc_ir::MAX_NESTING as usize)
            .filter_map(|it| metadata.string(metadata.node(it).get(Field::Name)));
        names.map(|name| String::from_utf8_lossy(name).into_owned()).reduce(|inner, outer| format!("{outer}::{inner}"))
    };
    functions.iter().filter_map(line).map(|name| name + "\n").collect()
}
