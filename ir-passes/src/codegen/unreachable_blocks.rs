//! `unreachableblockelim`: deletes the blocks that no path from the entry reaches.
//!
//! Such blocks may hold instructions that use their own results, which later passes then need not expect.

use llc_ir::{Block, Builder, Changed, LocationId, Result, Statistic, Value};

use crate::Context;

static REMOVED: Statistic = Statistic { pass: "unreachableblockelim", description: "Blocks removed" };

pub fn run(context: &mut Context) -> Result<Changed> {
    let body = &mut *context.body;
    if body.block_count() == 1 {
        return Ok(Changed::Nothing);
    }
    let cfg = context.analyses.cfg(body);
    let dead: Vec<Block> = body.blocks().filter(|&block| !cfg.is_reachable(block)).collect();

    let successors = dead.iter().flat_map(|&block| body.successors(block)).copied();
    let mut survivors: Vec<Block> = successors.filter(|&block| cfg.is_reachable(block)).collect();
    survivors.sort_unstable();
    survivors.dedup();
    let phis: Vec<Value> = survivors.into_iter().flat_map(|block| body.phis(block)).collect();
    for phi in phis {
        body.retain_incoming(phi, |_, predecessor| cfg.is_reachable(predecessor));
    }

    for &block in &dead {
        body.remove_block(block);
        // A `blockaddress` still needs something to name.
        if body.label(block).is_some() {
            body.place_block(block, body.last_block());
            Builder::at_end(context.module, body, block, LocationId::NONE).unreachable();
        }
    }
    context.statistics.add(&REMOVED, dead.len());
    Ok(Changed::control_flow_if(!dead.is_empty()))
}
