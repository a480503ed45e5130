//! A function's control-flow graph for Graphviz, with its regions in boxes and the reasons for refusing the others.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use llc_ir::Block;
use llc_opt_core::View;
use llc_polly_model::detect::Region;
use llc_polly_model::{Refusal, print};

/// File systems allow 255 bytes.
const MAX_NAME_BYTES: usize = 120;
/// The first that is installed is used.
const VIEWERS: [&str; 2] = ["xdot", "xdg-open"];

/// The function's name, as far as it is fit for a file.
pub fn file_name(view: View) -> String {
    let name = view.module.globals[view.function.function()].display_name();
    let safe: String =
        name.chars().filter(|it| it.is_ascii_alphanumeric() || "_.$".contains(*it)).take(MAX_NAME_BYTES).collect();
    if safe == name && !safe.is_empty() { safe } else { format!("{safe}-{}", view.function.function().as_u32()) }
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
}

pub fn graph(view: View, regions: &[&Region], refusals: &[(Block, Refusal)], shows_code: bool) -> String {
    let title = escaped(&format!("Regions of '{}'", view.module.globals[view.function.function()].display_name()));
    let mut out = format!("digraph \"{title}\" {{\n  label=\"{title}\";\n  node [shape=box, fontname=monospace];\n");
    for block in view.blocks() {
        let code = view
            .instructions(block)
            .filter(|_| shows_code)
            .map(|it| llc_ir::print::instruction(view.module, &view, it));
        let reasons = refusals.iter().filter(|it| it.0 == block).map(|it| format!("refused: {}", it.1.reason));
        let lines = [print::block(view, block)].into_iter().chain(reasons).chain(code);
        _ = writeln!(
            out,
            "  b{} [label=\"{}\"];",
            block.as_u32(),
            lines.map(|it| escaped(&it) + "\\l").collect::<String>()
        );
        view.successors(block).iter().for_each(|to| _ = writeln!(out, "  b{} -> b{};", block.as_u32(), to.as_u32()));
    }
    for (number, region) in regions.iter().enumerate() {
        let members = print::joined(region.blocks.iter().map(|block| format!("b{}", block.as_u32())), "; ");
        _ = writeln!(out, "  subgraph cluster{number} {{ label=\"\"; style=filled; color=palegreen; {members}; }}");
    }
    out + "}\n"
}

/// Waits for the viewer.
pub fn show(path: &Path) -> Result<(), String> {
    let mut outcomes =
        VIEWERS.iter().filter_map(|viewer| Some((viewer, Command::new(viewer).arg(path).status().ok()?)));
    match outcomes.next() {
        Some((_, status)) if status.success() => Ok(()),
        Some((viewer, status)) => Err(format!("{viewer} could not show '{}': {status}", path.display())),
        None => Err(format!("cannot show '{}': install {}", path.display(), VIEWERS.join(" or "))),
    }
}
