//! Phis match the edges into their block, and only unwinding reaches an exception pad.
//!
//! Unlike a [`Cfg`](crate::graph::Cfg), this counts repeated edges and those from unreachable blocks.

use cranelift_entity::EntityRef;

use super::at;
use crate::{Block, Body, Contents, Opcode, Operation, Result, Value};

const UNWINDING: Contents = Contents::NONE.with_opcodes(&[Opcode::Invoke, Opcode::LandingPad]);
const NO_EDGE: u32 = u32::MAX;

#[derive(Default)]
pub struct Edges {
    blocks: Vec<BlockState>,
    /// The source of each edge, and the previous edge with the same destination.
    edges: Vec<(Block, u32)>,
}

#[derive(Clone, Copy)]
struct BlockState {
    last_edge_in: u32,
    /// The first instruction that is no phi.
    head: Option<Value>,
    /// For the phi in hand: the edges from this block that it has not listed yet, and what it takes along them.
    unlisted: u32,
    incoming: Option<Value>,
}

impl Edges {
    /// Every block is known to end in a terminator with the right number of destinations.
    pub fn check(&mut self, body: &Body) -> Result<()> {
        let unwinds = body.contents().intersects(&UNWINDING);
        if !unwinds && !body.contents().has(Opcode::Phi) {
            return Ok(());
        }
        self.collect(body);
        for block in body.blocks() {
            for phi in body.phis(block) {
                self.check_phi(body, block, phi).map_err(|error| at(body, phi, error))?;
            }
        }
        if unwinds {
            body.blocks().for_each(|block| self.blocks[block.index()].head = Some(body.first_non_phi(block)));
            for terminator in body.blocks().map(|block| body.terminator(block)) {
                self.check_unwinding(body, terminator).map_err(|error| at(body, terminator, error))?;
            }
            let entry = body.first_non_phi(body.entry());
            require!(!body.operation(entry).is_exception_pad(), "the entry block cannot be an exception pad");
        }
        Ok(())
    }

    fn collect(&mut self, body: &Body) {
        self.blocks.clear();
        let fresh = BlockState { last_edge_in: NO_EDGE, head: None, unlisted: 0, incoming: None };
        self.blocks.resize(body.block_count(), fresh);
        self.edges.clear();
        for block in body.blocks() {
            for successor in body.successors(block) {
                let last = &mut self.blocks[successor.index()].last_edge_in;
                self.edges.push((block, *last));
                *last = self.edges.len() as u32 - 1;
            }
        }
    }

    fn check_phi(&mut self, body: &Body, block: Block, phi: Value) -> Result<()> {
        let (mut edge, mut edges) = (self.blocks[block.index()].last_edge_in, 0);
        while let Some(&(source, previous)) = self.edges.get(edge as usize) {
            let source = &mut self.blocks[source.index()];
            (source.unlisted, source.incoming) = (source.unlisted + 1, None);
            (edge, edges) = (previous, edges + 1);
        }
        let listed = body.operands(phi).len();
        require!(listed == edges, "it must have a value for each edge into its block: {edges}, not {listed}");
        for (value, source) in body.incoming(phi) {
            let source = &mut self.blocks[source.index()];
            require!(source.unlisted > 0, "its blocks are not the predecessors of its own");
            require!(*source.incoming.get_or_insert(value) == value, "it has two values for one predecessor");
            source.unlisted -= 1;
        }
        Ok(())
    }

    fn check_unwinding(&self, body: &Body, terminator: Value) -> Result<()> {
        let is_invoke = matches!(body.operation(terminator), Operation::Invoke(_));
        for (index, destination) in body.block_operands(terminator).iter().enumerate() {
            let head = self.blocks[destination.index()].head.map(|head| body.operation(head));
            if is_invoke && index == 1 {
                require!(head.is_some_and(Operation::is_exception_pad), "it must unwind to an exception pad");
            } else {
                require!(!matches!(head, Some(Operation::LandingPad { .. })), "only unwinding may reach a landing pad");
            }
        }
        Ok(())
    }
}
