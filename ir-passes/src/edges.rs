//! Edits of control-flow edges.

use llc_ir::{Block, Body, Builder, Module};

/// Puts a new block on the one edge from `from` to `to`, and mends the phis.
pub fn split_edge(module: &Module, body: &mut Body, from: Block, to: Block) -> Block {
    let (middle, branch) = (body.add_block_after(from), body.terminator(from));
    let location = body.location(branch);
    body.replace_block_operand(branch, to, middle);
    body.replace_phi_predecessor(to, from, middle);
    Builder::at_end(module, body, middle, location).jump(to);
    middle
}
