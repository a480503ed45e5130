//! Where a value goes that several instructions are to share.

use llc_ir::{Block, Body, Value};

use crate::Analyses;

/// The last instruction that is one of `users` or runs before them all, in no more than `depth` loops. The users are
/// reachable, in layout order, and no phis.
pub fn before_all(body: &Body, analyses: &Analyses, users: &[Value], depth: u32) -> Value {
    let (dominators, loops) = (analyses.dominators(body), analyses.loops(body));
    let blocks = users.iter().map(|&user| home(body, user));
    let mut block = blocks.reduce(|one, other| dominators.nearest_common(one, other)).expect("there is a user");
    while let Some(innermost) = loops.innermost(block).filter(|_| loops.depth(block) > depth) {
        block = dominators.immediate(loops.header(innermost)).expect("the entry is in no loop");
    }
    users.iter().copied().find(|&user| home(body, user) == block).unwrap_or_else(|| body.terminator(block))
}

/// How many loops are around `instruction`.
pub fn loop_depth(body: &Body, analyses: &Analyses, instruction: Value) -> u32 {
    analyses.loops(body).depth(home(body, instruction))
}

/// The instructions that can run, in layout order.
pub fn reachable_instructions<'a>(body: &'a Body, analyses: &'a Analyses) -> impl Iterator<Item = Value> + 'a {
    let cfg = analyses.cfg(body);
    body.blocks().filter(|&block| cfg.is_reachable(block)).flat_map(|block| body.instructions(block))
}

fn home(body: &Body, instruction: Value) -> Block {
    body.block_of(instruction).expect("the instruction is in a block")
}
