//! The passes that only `-run-pass` runs. They check, print or draw a machine function, or discard it.

use std::fmt::Write;
use std::ops::RangeInclusive;

use llc_inspect::analyses::{Subject, costs, graph, liveness};
use llc_ir::{Changed, Result};
use llc_ir_passes::codegen::collector;
use llc_machine_ir::Stage::{self, Allocated, Expanded, Selected, Tied, Translated};
use llc_machine_ir::{Inst, Properties};

use crate::manager::Unit;
use crate::passes::{Form, Pass};
use crate::watch::graphs;

pub struct Tool {
    pub pass: Pass,
    pub stages: RangeInclusive<Stage>,
}

const ANY: RangeInclusive<Stage> = Translated..=Expanded;

const fn tool(
    names: &'static str,
    title: &'static str,
    stages: RangeInclusive<Stage>,
    run: fn(&mut Unit) -> Result<Changed>,
) -> Tool {
    Tool { pass: Pass::outside_pipeline(names, title, *stages.start(), run), stages }
}

const fn giving_ir(mut tool: Tool) -> Tool {
    tool.pass.gives = Form::Ir;
    tool
}

macro_rules! printer {
    ($names:literal, $title:literal, $stages:expr, $print:path) => {
        tool($names, $title, $stages, |unit| Ok(print(unit, $title, $print)))
    };
}

#[rustfmt::skip]
pub static TOOLS: &[Tool] = &[
    tool("machineverifier|verify<machine>", "Verify generated machine code", ANY,
        |unit| llc_machine_ir::verify(&unit.function, unit.module).map(|()| Changed::Nothing)),
    tool("mir-printer|print", "Machine Function Printer", ANY, dump),
    tool("dot-machine-cfg", "Machine CFG Printer", ANY, |unit| graphs::write(unit).map(|()| Changed::Nothing)),
    giving_ir(tool("reset-machine-function", "ResetMachineFunction", ANY, |unit| unit.discard_code())),
    printer!("print<gc-analysis>", "Garbage collection", ANY, collection),
    printer!("print<machine-dom-tree>", "Dominator tree", ANY, graph::dominators),
    printer!("print<machine-post-dom-tree>", "Post-dominator tree", ANY, graph::post_dominators),
    printer!("print<machine-dom-frontier>", "Dominance frontiers", ANY, graph::frontiers),
    printer!("print<machine-loops>", "Natural loops", ANY, graph::loops),
    printer!("print<machine-cycles>|print-machine-cycles", "Cycles", ANY, graph::cycles),
    printer!("print<machine-region-info>", "Regions", ANY, graph::regions),
    printer!("print<machine-bfi>|print<lazy-machine-bfi>|print<machine-block-freq>", "Block frequencies", ANY,
        graph::frequencies),
    printer!("print<edge-bundles>", "Edge bundles", ANY, graph::edge_bundles),
    printer!("print<slot-indexes>", "Positions", ANY, liveness::positions),
    printer!("print<live-vars>", "Live variables", Selected..=Tied, liveness::variables),
    printer!("print<live-intervals>", "Live intervals", Selected..=Tied, liveness::intervals),
    printer!("print<live-stacks>", "Live spill slots", Allocated..=Allocated, liveness::spill_slots),
    printer!("print<live-reg-matrix>", "Live physical registers", Allocated..=Expanded, liveness::registers),
    printer!("print<reaching-def>", "Reaching definitions", Allocated..=Expanded, liveness::reaching_definitions),
    printer!("print<machine-trace-metrics>", "Traces", Selected..=Selected, costs::traces),
    printer!("print<targetir>", "Target costs", Selected..=Expanded, costs::target),
    printer!("print<machine-uniformity>|print-machine-uniformity|machine-uniformity", "Uniformity", ANY,
        costs::uniformity),
];

/// The roots, and the calls during which they can be read. A tail call has unlinked them.
fn collection(Subject { function, text, .. }: Subject, out: &mut String) {
    let Some(roots) = collector::listing::of_map(text.module, function.global) else {
        return out.push_str("  no collector\n");
    };
    out.extend([&roots, "  safe points:\n"]);
    let is_safe_point =
        |&inst: &Inst| function[inst].has(Properties::CALL) && !function[inst].has(Properties::TERMINATOR);
    for &block in &function.layout {
        for call in function.insts(block).filter(is_safe_point) {
            _ = writeln!(out, "    %bb.{}: {}", block.as_u32(), text.inst(call));
        }
    }
}

fn dump(unit: &mut Unit) -> Result<Changed> {
    unit.listener.report(&unit.text().to_string());
    Ok(Changed::Nothing)
}

fn print(unit: &Unit, title: &str, print: fn(Subject, &mut String)) -> Changed {
    let mut out = format!("{title} for machine function '{}':\n", unit.name());
    let (function, target) = (&unit.function, &*unit.target_info);
    print(Subject { function, text: unit.text(), analyses: &unit.analyses, target }, &mut out);
    unit.listener.report(&out);
    Changed::Nothing
}
