//! `xray-instrumentation`: puts a sled at the entry and at each exit of the functions that XRay is to trace.

use llc_ir::{AttributeSet, Error, Module, Result, Statistic};
use llc_machine_ir::records::SledKind;
use llc_machine_ir::{Analyses, Changed, FunctionAttributes, Inst, MachineFunction, Point, Properties, op};

use super::Recording;
use crate::entry;

static SLEDS: Statistic = Statistic { pass: "xray-instrumentation", description: "sleds inserted" };

const THRESHOLD: &str = "xray-instruction-threshold";

pub fn run(
    function: &mut MachineFunction,
    analyses: &mut Analyses,
    module: &Module,
    target: &dyn Recording,
) -> Result<Changed> {
    if !function.attributes.contains(FunctionAttributes::MAY_BE_TRACED) {
        return Ok(Changed::Nothing);
    }
    let attributes = &module.attributes_of(function.global).function;
    if !is_traced(function, analyses, attributes)? {
        return Ok(Changed::Nothing);
    }
    let (has, mut sleds) = (|key| attributes.string(key).is_some(), 0);
    if !has("xray-skip-entry") {
        let kind = if has("xray-log-args") { SledKind::EntryWithArgument } else { SledKind::Entry };
        function.insert(entry::start(function), op::XRAY_SLED, &[kind.operand()]);
        sleds += 1;
    }
    if !has("xray-skip-exit") {
        for index in 0..function.layout.len() {
            let last = function[function.layout[index]].last();
            if let Some(exit) = last.filter(|&last| function[last].has(Properties::RETURN)) {
                trace_exit(function, target, exit);
                sleds += 1;
            }
        }
    }
    function.statistics.add(&SLEDS, sleds);
    Ok(Changed::instructions_if(sleds > 0))
}

/// Unless the attributes decide, a function is worth tracing if it may run long: if it is large or has a loop.
fn is_traced(function: &MachineFunction, analyses: &Analyses, attributes: &AttributeSet) -> Result<bool> {
    let threshold = match (attributes.string("function-instrument"), attributes.string(THRESHOLD)) {
        (Some("xray-always"), _) => return Ok(true),
        (Some("xray-never"), _) | (_, None) => return Ok(false),
        (_, Some(text)) => {
            text.parse().map_err(|_| Error::new(format!("the attribute '{THRESHOLD}' needs a number")))?
        }
    };
    let size = function.all_insts().filter(|&inst| !function[inst].has(Properties::META)).count();
    let counts_loops = attributes.string("xray-ignore-loops").is_none();
    Ok(size >= threshold || counts_loops && analyses.cfg(function).has_cycles())
}

fn trace_exit(function: &mut MachineFunction, target: &dyn Recording, exit: Inst) {
    let is_tail_call = function[exit].has(Properties::SIDE_EFFECTS);
    // The trampoline that a returning sled jumps to would not pop the arguments.
    let pops = target.exit_sled_returns() && function.frame.popped_bytes != 0;
    let kind = if is_tail_call || pops { SledKind::TailCall } else { SledKind::Exit };
    if kind == SledKind::Exit && target.exit_sled_returns() {
        let (operands, as_return) = ([&[kind.operand()], function.operands(exit)].concat(), function[exit].properties);
        function.rewrite(exit, op::XRAY_SLED, &operands);
        function[exit].properties |= as_return;
    } else {
        function.insert(Point::Before(exit), op::XRAY_SLED, &[kind.operand()]);
    }
}
