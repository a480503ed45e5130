//! `ion`: the backtracking allocator of the `regalloc2` crate, which descends from that of IonMonkey.
//!
//! It merges values into bundles, splits those where they conflict, and joins the parts by parallel moves, also on
//! edges. It wants SSA form, and so is shown a [view] of the function in which that is [restored](flow) and copies are
//! mere renamings. Starting from code without phis costs little, and lets it share the checker and the following of
//! variables with the other allocators.

mod flow;
mod operands;
mod registers;
mod rewrite;
mod view;

use llc_ir::{Result, Statistic};
use llc_machine_ir::{Analyses, Block, Changed, EdgeKind, MachineFunction, Stage, op};
use regalloc2::RegallocOptions;

use self::flow::Flow;
use self::registers::Registers;
use self::view::View;
use crate::checker::checked;
use crate::code::remove_unreachable_blocks;

static ALLOCATED: Statistic = Statistic { pass: "ion", description: "functions allocated" };
static GIVEN_UP: Statistic = Statistic { pass: "ion", description: "functions left to the fast allocator" };

/// The time of `regalloc2` grows faster than the function, so it gets none with more instructions.
const MOST_INSTRUCTIONS: usize = 200_000;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Result<Changed> {
    let mut changed = remove_unreachable_blocks(function, analyses);
    changed |= split_edges_to_joins(function);
    analyses.invalidate(changed);
    checked(function, analyses, |function| {
        if allocate(function, analyses).is_some() {
            function.statistics.add(&ALLOCATED, 1);
            return Ok(());
        }
        function.statistics.add(&GIVEN_UP, 1);
        crate::fast::allocate(function)
    })?;
    function.stage = Stage::Allocated;
    Ok(changed | Changed::Instructions)
}

/// Leaves the function as it is if it fails.
fn allocate(function: &mut MachineFunction, analyses: &Analyses) -> Option<()> {
    if function.all_insts().count() > function.options.limits.cap(MOST_INSTRUCTIONS) {
        return None;
    }
    let (flow, registers) = (Flow::of(function, analyses)?, Registers::of(function)?);
    let view = View::of(function, &flow, &registers)?;
    let options = RegallocOptions { validate_ssa: function.options.verify, ..RegallocOptions::default() };
    let output = regalloc2::run(&view, &registers.environment, &options).ok()?;
    rewrite::apply(function, analyses, &view, &registers, &output);
    Some(())
}

/// Gives the moves on every edge a place. `branch-folder` removes the blocks that get none.
fn split_edges_to_joins(function: &mut MachineFunction) -> Changed {
    let only_jumps =
        |block: Block| function.first_terminator(block).is_some_and(|it| function[it].opcode() == op::JUMP);
    let mut edges = Vec::new();
    for &from in function.layout.iter().filter(|&&from| !only_jumps(from)) {
        let branches = function[from].successors().iter().filter(|edge| edge.kind == EdgeKind::Branch);
        edges.extend(branches.filter(|edge| function[edge.to].predecessors().len() > 1).map(|edge| (from, edge.to)));
    }
    function.split_edges(&edges);
    Changed::control_flow_if(!edges.is_empty())
}
