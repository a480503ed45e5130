//! The control-flow graph of a machine function, for Graphviz.

use llc_machine_ir::{EdgeKind, FunctionText};

pub fn graph(text: FunctionText, shows_code: bool) -> String {
    let (function, mut out) = (text.function, String::new());
    let title = escaped(&format!("Machine CFG for '{}' function", text.module.globals[function.global].display_name()));
    put_line!(&mut out, "digraph \"{title}\" {{\n  label=\"{title}\";\n  node [shape=box, fontname=monospace];");
    for &block in &function.layout {
        let number = block.as_u32();
        let code = function.insts(block).filter(|_| shows_code).map(|inst| escaped(&format!("  {}", text.inst(inst))));
        let code: String = code.map(|line| line + "\\l").collect();
        put_line!(&mut out, "  bb{number} [label=\"bb.{number}\\l{code}\"];");
        for edge in function[block].successors() {
            let style = if edge.kind == EdgeKind::Branch { "" } else { ", style=dashed" };
            put_line!(&mut out, "  bb{number} -> bb{} [label=\"{}\"{style}];", edge.to.as_u32(), edge.probability);
        }
    }
    out + "}\n"
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
}
