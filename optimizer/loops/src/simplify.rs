//! `loop-instsimplify` and `loop-simplifycfg`: the cheapest clean-ups, within loops only.

use llc_ir::graph::Loops;
use llc_ir::{Block, Statistic};
use llc_opt_analysis::Context;
use llc_opt_core::{cleanup, edges};

use crate::tidy;

static SIMPLIFIED: Statistic =
    Statistic { pass: "loop-instsimplify", description: "Number of redundant instructions simplified" };
static FOLDED: Statistic = Statistic { pass: "loop-simplifycfg", description: "Number of terminators folded" };
static MERGED: Statistic = Statistic { pass: "loop-simplifycfg", description: "Number of blocks merged" };

fn all_blocks(loops: &Loops) -> impl Iterator<Item = Block> {
    loops.iter().filter(|&id| loops.parent(id).is_none()).flat_map(|id| loops.blocks(id)).copied()
}

pub fn instructions(context: &mut Context) {
    let loops = context.function.loops();
    let count =
        all_blocks(&loops).map(|block| tidy::simplify_block(context.module, context.function, block, false)).sum();
    context.count(&SIMPLIFIED, count);
}

pub fn control_flow(context: &mut Context) {
    let (module, loops) = (context.module, context.function.loops());
    let folded = all_blocks(&loops).filter(|&block| edges::fold_terminator(module, context.function, block)).count();
    if folded > 0 {
        cleanup::erase_unreachable_blocks(context.function);
    }
    let merges = |&block: &Block| {
        context.function.is_placed(block) && edges::merge_into_predecessor(context.function, block).is_some()
    };
    let merged = all_blocks(&loops).filter(merges).count();
    context.count(&FOLDED, folded);
    context.count(&MERGED, merged);
}
