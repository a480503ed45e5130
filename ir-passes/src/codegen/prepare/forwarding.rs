//! Removes blocks that only jump on, unless they are a better place for the copies of phis than their predecessors.
//!
//! That leaves the blocks whose own phis feed all those of their successor, and the two sets of copies become one. The
//! blocks that lead to a loop's header stay, since they are where code goes that leaves the loop.

use cranelift_entity::EntitySet;
use llc_ir::graph::Cfg;
use llc_ir::{Block, Body, Changed, Operation, Statistic, UseCounts, Value};
use smallvec::SmallVec;

use crate::Context;

static REMOVED: Statistic = Statistic { pass: "codegenprepare", description: "Forwarding blocks removed" };

/// The most edges into the two blocks, and out of each predecessor.
const MOST_EDGES: usize = 64;

pub(super) fn remove(context: &mut Context) -> Changed {
    let body = &mut *context.body;
    let forwards = |block| {
        let jump = body.terminator(block);
        let is_empty = matches!(body.operation(jump), Operation::Jump)
            && body.previous(jump).is_none_or(|previous| matches!(body.operation(previous), Operation::Phi));
        (is_empty && body.label(block).is_none()).then(|| (block, body.block_operands(jump)[0]))
    };
    let candidates: Vec<(Block, Block)> = body.blocks().skip(1).filter_map(forwards).collect();
    let (mut touched, mut uses, mut removed) = (EntitySet::new(), None, 0);
    for (block, successor) in candidates {
        let cfg = context.analyses.cfg(body);
        if touched.contains(block) || touched.contains(successor) || !can_redirect(body, cfg, block, successor) {
            continue;
        }
        // Each input must be a phi of the block, and no other use of one may remain.
        let inputs: Option<SmallVec<[Value; 4]>> =
            body.phis(successor).map(|phi| body.incoming_from(phi, block)).collect();
        let Some(inputs) = inputs.filter(|inputs| inputs.iter().all(|&input| body.block_of(input) == Some(block)))
        else {
            continue;
        };
        let use_count = |phi| uses.get_or_insert_with(|| UseCounts::of(body)).get(phi) as usize;
        if body.phis(block).map(use_count).sum::<usize>() != inputs.len() {
            continue;
        }
        bypass(body, cfg, block, successor, &inputs);
        touched.extend([block, successor]);
        removed += 1;
    }
    context.statistics.add(&REMOVED, removed);
    Changed::control_flow_if(removed > 0)
}

fn can_redirect(body: &Body, cfg: &Cfg, block: Block, successor: Block) -> bool {
    let (own, others) = (cfg.predecessors(block), cfg.predecessors(successor));
    let is_header = || others.iter().any(|&other| cfg.position(other) >= cfg.position(successor));
    let is_movable = |&from: &Block| {
        let kind = body.last(from).map(|branch| body.operation(branch));
        matches!(kind, Some(Operation::Jump | Operation::Branch | Operation::Switch))
            && body.successors(from).len() <= MOST_EDGES
            && !others.contains(&from)
    };
    own.len() + others.len() <= MOST_EDGES && !is_header() && own.iter().all(is_movable)
}

fn bypass(body: &mut Body, cfg: &Cfg, block: Block, successor: Block, inputs: &[Value]) {
    let phis: SmallVec<[Value; 4]> = body.phis(successor).collect();
    for (&phi, &input) in phis.iter().zip(inputs) {
        let edges = body.incoming(phi).filter(|&(_, from)| from != block).chain(body.incoming(input));
        let (values, blocks): (SmallVec<[Value; 8]>, SmallVec<[Block; 8]>) = edges.unzip();
        body.set_operands(phi, &values);
        body.set_block_operands(phi, &blocks);
    }
    for &from in cfg.predecessors(block) {
        body.replace_block_operand(body.terminator(from), block, successor);
    }
    body.remove_block(block);
}
