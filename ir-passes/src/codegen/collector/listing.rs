//! What `gc-info-printer` and `print<gc-analysis>` show.

use std::fmt::Write;

use llc_ir::{Body, Constant, ConstantId, ConstantPool, GlobalId, Module, Result, Value, print};

use super::{analysis, shadow_stack};

/// The roots and safe points of a function in IR, before its roots are lowered. It is empty without a collector.
pub fn of_body(module: &Module, body: &Body) -> Result<String> {
    let Some(strategy) = analysis::strategy(module, body.function()) else { return Ok(String::new()) };
    let name = module.globals[body.function()].display_name();
    let mut out = format!("GC roots for {name} ({}):\n", strategy.escape_ascii());
    for (number, root) in analysis::roots(module, body)?.into_iter().enumerate() {
        let (slot, ty) = (local_name(body.name(root.alloca)), print::type_name(module, root.ty));
        let metadata = root.metadata.map(|id| metadata_text(module, &body.constants, id)).unwrap_or_default();
        _ = writeln!(out, "  {number}: {ty} in {slot}{metadata}");
    }
    _ = writeln!(out, "GC safe points for {name}:");
    for block in body.blocks() {
        for call in body.instructions(block).filter(|&value| analysis::is_safe_point(module, body, value)) {
            _ = writeln!(out, "  {}: call to {}", local_name(body.block_name(block)), callee_name(module, body, call));
        }
    }
    Ok(out)
}

/// The strategy of a function whose roots have been lowered, and those roots as its map tells them to the collector.
pub fn of_map(module: &Module, function: GlobalId) -> Option<String> {
    let mut out = format!("  strategy: {}\n", analysis::strategy(module, function)?.escape_ascii());
    let (pool, map) = (&module.constants, shadow_stack::map_of(module, function));
    let contents = map.and_then(|map| module.globals[map].as_variable()?.initializer);
    if let Some(&[roots, _, table]) = contents.map(|contents| pool[contents].operands()) {
        _ = writeln!(out, "  roots: {}", pool.as_integer(roots).unwrap_or(0));
        for (number, &id) in pool[table].operands().iter().enumerate() {
            _ = writeln!(out, "    {number}{}", metadata_text(module, pool, id));
        }
    }
    Some(out)
}

fn local_name(name: &[u8]) -> String {
    if name.is_empty() { "<unnamed>".into() } else { format!("%{}", name.escape_ascii()) }
}

fn global_name(module: &Module, global: GlobalId) -> String {
    format!("@{}", module.globals[global].name().escape_ascii())
}

fn metadata_text(module: &Module, pool: &ConstantPool, id: ConstantId) -> String {
    match pool[id] {
        Constant::Global(global) => format!(", with metadata {}", global_name(module, global)),
        _ => ", with metadata".into(),
    }
}

fn callee_name(module: &Module, body: &Body, call: Value) -> String {
    match body.direct_callee(call) {
        Some(callee) => global_name(module, callee),
        None if body.inline_asm_of(call).is_some() => "inline assembly".into(),
        None => local_name(body.name(body.callee(call))),
    }
}
