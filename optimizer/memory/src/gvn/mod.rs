//! Global value numbering: removes values and loads that have been computed on all paths, or on all but one.
//!
//! One walk down the dominator tree does it all, since that comes to each block after its predecessors, except along
//! back edges. [Loads](loads) search backwards for their contents, and [other values](partial) look in a table.

mod availability;
mod loads;
mod partial;

use std::sync::Arc;

use llc_ir::graph::Cfg;
use llc_ir::{Block, Operation, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_core::Effect;

use crate::budget::Budget;
use crate::numbering::{Expression, Numbering};

const PASS: &str = "gvn";
static SIMPLIFIED: Statistic = Statistic { pass: PASS, description: "Number of instructions simplified or dead" };
static REUSED: Statistic = Statistic { pass: PASS, description: "Number of instructions reused" };
static SUBSTITUTED: Statistic = Statistic { pass: PASS, description: "Number of operands known from a condition" };
static LOADS: Statistic = Statistic { pass: PASS, description: "Number of loads removed" };
static MOVED_LOADS: Statistic = Statistic { pass: PASS, description: "Number of loads moved to a predecessor" };
static MOVED_VALUES: Statistic = Statistic { pass: PASS, description: "Number of values replaced by a phi" };
static CAPPED: Statistic = Statistic { pass: PASS, description: "Number of searches for contents cut short" };

/// How many instructions and edges the search for one load passes.
const MAX_STEPS: usize = 1500;

pub fn run(context: &mut Context) {
    let mut pass = Gvn {
        cfg: context.function.cfg(),
        budget: Budget::new(context, MAX_STEPS),
        moves_values: context.parameters.switch("pre", true),
        moves_loads: context.parameters.switch("load-pre", true),
        values: Numbering::new(context),
        region: availability::Region::default(),
        loads: 0,
        moved_loads: 0,
        moved_values: 0,
    };
    for &block in pass.values.dominators.clone().preorder() {
        pass.visit_block(block);
    }
    let Gvn { values, budget, loads, moved_loads, moved_values, .. } = pass;
    let counts = values.finish().into_iter().chain([loads, moved_loads, moved_values, budget.capped]);
    let statistics = [&SIMPLIFIED, &REUSED, &SUBSTITUTED, &LOADS, &MOVED_LOADS, &MOVED_VALUES, &CAPPED];
    statistics.into_iter().zip(counts).for_each(|(statistic, count)| context.count(statistic, count));
}

struct Gvn<'a> {
    values: Numbering<'a>,
    /// As at the start.
    cfg: Arc<Cfg>,
    budget: Budget,
    region: availability::Region,
    moves_values: bool,
    moves_loads: bool,
    loads: usize,
    moved_loads: usize,
    moved_values: usize,
}

impl Gvn<'_> {
    fn visit_block(&mut self, block: Block) {
        self.values.enter(block);
        let may_move = self.moves_values && self.is_plain_join(block);
        let mut next = self.values.function.first(block);
        while let Some(instruction) = next {
            next = self.values.function.next(instruction);
            if self.values.prepare(instruction, block, false) {
                self.visit(instruction, block, may_move);
            }
        }
    }

    fn visit(&mut self, instruction: Value, block: Block, may_move: bool) {
        let view = self.values.view();
        if matches!(view.operation(instruction), Operation::Load(access) if access.is_plain()) {
            self.visit_load(instruction, block);
        } else if Expression::can_describe(view, instruction)
            && view.effect(instruction) == Effect::NONE
            && let Some(expression) = self.values.number(instruction, block)
        {
            let phi = may_move.then(|| self.replace_by_phi(instruction, block)).flatten();
            self.values.add(expression, phi.unwrap_or(instruction));
        }
    }

    fn is_back_edge(&self, source: Block, block: Block) -> bool {
        self.cfg.position(self.values.origin(source)) >= self.cfg.position(block)
    }
}
