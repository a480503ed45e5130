//! `simplifycfg`: removes blocks and edges that do nothing, and trades branches for selects, switches and tables.
//!
//! Each rule looks at one block and its neighbours, and needs no dominators. A round goes forwards, so that a block
//! swallows a chain of successors in linear time. Within a round a cycle may be cut off from the entry; the rules
//! stay safe in it, and it is erased when the round ends.

mod blocks;
mod branches;
mod chains;
mod dead_ends;
mod hoist;
mod selects;
mod sink;
mod switches;
mod tables;

use cranelift_entity::EntitySet;
use llc_ir::{Block, Module, Operation, Statistic};
use llc_opt_analysis::{Context, Parameters, fold};
use llc_opt_core::{Function, View, cleanup, edges, hints};

use crate::shapes;

static SIMPLIFIED: Statistic = Statistic { pass: "simplifycfg", description: "Number of blocks simplified" };
static CAPPED: Statistic =
    Statistic { pass: "simplifycfg", description: "Number of functions left after the last round" };

const MAX_ROUNDS: usize = 24;

struct Settings {
    keeps_loops: bool,
    hoists: bool,
    sinks: bool,
    speculates: bool,
    speculates_unpredictables: bool,
    simplifies_branches: bool,
    forwards_switch_conditions: bool,
    compares_ranges: bool,
    makes_arithmetic: bool,
    makes_tables: bool,
    /// How many instructions may be speculated beside a condition, to join two branches.
    bonus: u32,
}

impl Settings {
    fn of(parameters: &Parameters) -> Settings {
        Settings {
            keeps_loops: parameters.switch("keep-loops", true),
            hoists: parameters.switch("hoist-common-insts", false),
            sinks: parameters.switch("sink-common-insts", false),
            speculates: parameters.switch("speculate-blocks", true),
            speculates_unpredictables: parameters.switch("speculate-unpredictables", false),
            simplifies_branches: parameters.switch("simplify-cond-branch", true),
            forwards_switch_conditions: parameters.switch("forward-switch-cond", false),
            compares_ranges: parameters.switch("switch-range-to-icmp", false),
            makes_arithmetic: parameters.switch("switch-to-arithmetic", false),
            makes_tables: parameters.switch("switch-to-lookup", false),
            bonus: parameters.number("bonus-inst-threshold").map_or(1, |number| number.clamp(0, 1000) as u32),
        }
    }
}

struct Simplifier<'a> {
    module: &'a Module,
    function: &'a mut Function,
    settings: Settings,
    /// The blocks that cycles return to, as of the start of the round.
    headers: EntitySet<Block>,
}

pub fn run(context: &mut Context) {
    let (rounds, settings) = (context.cap(MAX_ROUNDS), Settings::of(context.parameters));
    let mut simplifier =
        Simplifier { module: context.module, function: context.function, settings, headers: EntitySet::new() };
    let mut simplified = simplifier.cut_dead_ends() + simplifier.unify_returns();
    let is_settled = (0..rounds).any(|_| {
        let changes = simplifier.round();
        simplified += changes;
        changes == 0
    });
    if !is_settled {
        cleanup::erase_unreachable_blocks(context.function);
        context.count(&CAPPED, 1);
    }
    context.count(&SIMPLIFIED, simplified);
}

impl Simplifier<'_> {
    fn view(&self) -> View<'_> {
        self.function.view(self.module)
    }

    /// Whether one terminator for both blocks might hand the promises of one to a back edge of the other.
    fn would_mix_promises(&self, first: Block, second: Block) -> bool {
        let view = self.view();
        let may_close_cycle = |block: Block| view.successors(block).iter().any(|&to| self.headers.contains(to));
        let spreads = |from: Block, to: Block| hints::makes_promises(view, from) && may_close_cycle(to);
        (spreads(first, second) || spreads(second, first)) && !hints::disputed(view, &[first, second]).is_empty()
    }

    fn round(&mut self) -> usize {
        let cfg = self.function.cfg();
        cleanup::erase_unreachable_blocks(self.function);
        self.headers = shapes::cycle_headers(&cfg);
        // Every rule makes progress where the entry leads. This bounds them in a cycle that has been cut off.
        let (mut changes, most) = (0, 8 * cfg.block_count() + 64);
        for &block in cfg.reverse_post_order() {
            while changes < most && self.function.is_placed(block) && self.simplify(block) {
                changes += 1;
            }
        }
        changes
    }

    fn simplify(&mut self, block: Block) -> bool {
        if self.function.predecessors(block).len() == 0 && block != self.function.entry() {
            return self.erase_orphan(block);
        }
        if self.fold_phis(block) || self.settings.sinks && self.sink_common_code(block) {
            return true;
        }
        if self.function.landing_pad(block).is_some() && self.bypass_idle_pad(block) {
            return true;
        }
        match self.function.operation(self.function.terminator(block)) {
            Operation::Jump => {
                self.swallow_successor(block) || self.forward_empty_block(block) || self.add_tested_case(block)
            }
            Operation::Branch => self.fold_terminator(block) || self.simplify_branch(block),
            Operation::Switch => self.fold_terminator(block) || self.simplify_switch(block),
            Operation::IndirectBr => self.simplify_indirect_branch(block),
            Operation::Unreachable => self.spread_unreachable(block),
            _ => false,
        }
    }

    fn fold_terminator(&mut self, block: Block) -> bool {
        let terminator = self.function.terminator(block);
        let condition = self.function.operand(terminator, 0);
        if self.function.is_undefined(condition) {
            edges::make_unreachable(self.module, self.function, terminator);
            return true;
        }
        if matches!(self.function.operation(condition), Operation::ICmp(_) | Operation::Cast(_) | Operation::Binary(_))
            && let Some(constant) = fold::instruction(self.module, self.function, condition)
        {
            self.function.replace(condition, constant);
            return true;
        }
        edges::fold_terminator(self.module, self.function, block)
    }

    fn simplify_branch(&mut self, block: Block) -> bool {
        self.settings.simplifies_branches
            && (self.absorb_dispatches(block)
                || self.switch_on_chain(block)
                || self.follow_implication(block)
                || self.thread_constant_phi(block)
                || self.avoid_undefined_phi(block)
                || self.join_branches(block)
                || self.settings.hoists && self.hoist_common_code(block)
                || self.settings.speculates && self.make_selects(block))
    }

    fn simplify_switch(&mut self, block: Block) -> bool {
        self.prune_cases(block)
            || self.absorb_dispatches(block)
            || self.branch_on_select(block)
            || self.merge_equal_arms(block)
            || self.compare_instead(block)
            || self.select_results(block)
            || (self.settings.makes_tables || self.settings.makes_arithmetic) && self.look_up_results(block)
            || self.settings.forwards_switch_conditions && self.forward_condition(block)
            || self.settings.makes_tables && self.compress_cases(block)
            || self.settings.hoists && self.hoist_common_code(block)
    }
}
