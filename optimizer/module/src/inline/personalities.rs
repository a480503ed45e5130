//! A caller needs its callee's personality to take in landing pads, but workers cannot change the module. So each
//! function that might come to need one gets it beforehand, and loses it afterwards if it has no use for it.

use llc_ir::{GlobalId, Module, Operation};
use llc_opt_analysis::call_graph::CallGraph;
use llc_opt_core::{Function, Program};

use crate::{header, header_mut};

/// `components` come callees first. Returns the functions that had none.
pub fn lend<'a>(
    module: &mut Module,
    graph: &CallGraph,
    components: impl IntoIterator<Item = &'a Vec<GlobalId>>,
) -> Vec<GlobalId> {
    let mut borrowers = Vec::new();
    for component in components {
        let mut mentioned = component.iter().flat_map(|&member| graph.mentioned(member));
        let Some(personality) = mentioned.find_map(|&callee| header(module, callee).personality) else { continue };
        for &member in component {
            if header(module, member).personality.is_none() {
                header_mut(module, member).personality = Some(personality);
                borrowers.push(member);
            }
        }
    }
    borrowers
}

pub fn take_back(program: &mut Program, borrowers: &[GlobalId]) {
    let unwinds = |function: &Function| {
        let mut ends = function.blocks().map(|block| function.operation(function.terminator(block)));
        ends.any(|end| matches!(end, Operation::Invoke(_) | Operation::Resume))
    };
    for &borrower in borrowers {
        if !program.functions.get(borrower).is_some_and(unwinds) {
            header_mut(&mut program.module, borrower).personality = None;
        }
    }
}
