//! `sccp` and `ipsccp`: suppose that no block runs and no value varies until shown otherwise, and use what remains.

pub mod module;
mod solver;
mod state;

use llc_ir::{Block, Module, Statistic, Type, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::range::Range;
use llc_opt_core::{Function, cleanup, edges};
use solver::{Exits, Solver, Surroundings};

use crate::ranges::transfer::width;
use crate::refine;

static REPLACED: Statistic = Statistic { pass: "sccp", description: "Number of instructions simplified" };
static DEAD_BLOCKS: Statistic = Statistic { pass: "sccp", description: "Number of basic blocks unreachable" };

struct Alone;

impl Surroundings for Alone {}

pub fn run(context: &mut Context) {
    let (module, function, mut solver) = (context.module, &mut *context.function, Solver::default());
    function.arguments().for_each(|argument| solver.set_argument(module, function, argument, None));
    solver.reach(function.entry());
    solver.solve(module, function, &mut Alone);
    let (replaced, dead_blocks) = rewrite(module, function, &solver);
    context.count(&REPLACED, replaced);
    context.count(&DEAD_BLOCKS, dead_blocks);
}

/// Returns how many values it simplified, and how many blocks it erased.
fn rewrite(module: &Module, function: &mut Function, solver: &Solver) -> (usize, usize) {
    let blocks: Vec<Block> = function.blocks().filter(|&block| solver.is_reached(block)).collect();
    let (mut count, graph_revision) = (0, function.graph_revision());
    for argument in function.arguments() {
        count += usize::from(replace_by_constant(module, function, solver, argument));
    }
    for &block in &blocks {
        let mut next = function.first(block);
        while let Some(instruction) = next {
            next = function.next(instruction);
            let is_simplified = replace_by_constant(module, function, solver, instruction)
                || next.is_some() && refine(module, function, solver, instruction);
            count += usize::from(is_simplified);
        }
    }
    for &block in &blocks {
        match solver.exits[block] {
            Exits::None => edges::make_unreachable(module, function, function.terminator(block)),
            Exits::Only(destination) => edges::jump_to(module, function, block, destination),
            Exits::All => count += usize::from(refine(module, function, solver, function.terminator(block))),
        }
    }
    (count, if function.graph_revision() == graph_revision { 0 } else { cleanup::erase_unreachable_blocks(function) })
}

fn replace_by_constant(module: &Module, function: &mut Function, solver: &Solver, value: Value) -> bool {
    if function.ty(value) == Type::VOID || !function.is_used(value) || function.view(module).is_tied_to_return(value) {
        return false;
    }
    let Some(constant) = solver.constant(function, value) else { return false };
    function.replace_uses(value, constant);
    if cleanup::is_dead(module, function, value) {
        function.erase(value);
    }
    true
}

fn refine(module: &Module, function: &mut Function, solver: &Solver, instruction: Value) -> bool {
    let Some(subjects) = refine::subjects(function.view(module), instruction) else { return false };
    let range = |subject: Value| width(function.ty(subject)).map(|bits| solver.state(function, subject).range(bits));
    let [Some(left), Some(right)] = subjects.map(range) else { return false };
    ![left, right].into_iter().all(Range::is_full) && refine::apply(module, function, instruction, [left, right])
}
