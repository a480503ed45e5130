//! Checks the layout, the edges, and the phis and terminators that must agree with them.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

use super::{Check, Finding, at, in_block, require};
use crate::{Block, EdgeKind, Inst, MachineFunction, Operand, Properties, op};

type Edges = FxHashSet<(Block, Block)>;

pub(super) fn check(function: &MachineFunction) -> Check {
    let edges = check_graph(function)?;
    for &block in &function.layout {
        check_order(function, block)?;
        check_branches(function, block, &edges)?;
        for phi in function.phis(block) {
            check_phi(function, phi, &edges).map_err(at(function, phi))?;
        }
    }
    Ok(())
}

fn check_graph(function: &MachineFunction) -> Result<Edges, super::Fault> {
    let (mut laid_out, mut edges) = (EntitySet::new(), Edges::default());
    for &block in &function.layout {
        require(laid_out.insert(block), "the block is twice in the layout").map_err(in_block(block))?;
    }
    for &block in &function.layout {
        for edge in function[block].successors() {
            require(laid_out.contains(edge.to), format_args!("the successor {} is not in the layout", edge.to))
                .and_then(|()| require(edges.insert((block, edge.to)), format_args!("two edges lead to {}", edge.to)))
                .map_err(in_block(block))?;
        }
    }
    let mut unmatched = edges.clone();
    for &block in &function.layout {
        for &from in function[block].predecessors() {
            require(unmatched.remove(&(from, block)), format_args!("the predecessor {from} has no edge to the block"))
                .map_err(in_block(block))?;
        }
    }
    if let Some(&(from, to)) = unmatched.iter().min() {
        return Err(in_block(to)(format!("{from} is missing from the predecessors")));
    }
    let entry = function.entry();
    require(function[entry].predecessors().is_empty(), "the entry has predecessors").map_err(in_block(entry))?;
    Ok(edges)
}

fn check_order(function: &MachineFunction, block: Block) -> Check {
    let mut previous: Option<Inst> = None;
    for inst in function.insts(block) {
        let data = &function[inst];
        let is_linked = !data.is_removed() && data.block() == block && data.previous() == previous;
        require(is_linked, "the list of instructions is broken").map_err(in_block(block))?;
        if let Some(previous) = previous.map(|previous| &function[previous]) {
            let is_in_order = !previous.has(Properties::TERMINATOR) || data.has(Properties::TERMINATOR);
            require(data.opcode() != op::PHI || previous.opcode() == op::PHI, "a phi follows another instruction")
                .and_then(|()| require(is_in_order, "an ordinary instruction follows a terminator"))
                .and_then(|()| require(!previous.has(Properties::BARRIER), "an instruction follows a barrier"))
                .map_err(at(function, inst))?;
        }
        previous = Some(inst);
    }
    let falls_through = previous
        .is_some_and(|last| function[last].has(Properties::TERMINATOR) && !function[last].has(Properties::BARRIER));
    require(!falls_through, "the block ends in a conditional branch").map_err(in_block(block))
}

fn check_branches(function: &MachineFunction, block: Block, edges: &Edges) -> Check {
    let mut named = FxHashSet::default();
    for inst in function.insts_backwards(block).take_while(|&inst| function[inst].has(Properties::TERMINATOR)) {
        let in_table = function.jump_table_of(inst).into_iter().flat_map(|table| &function.jump_tables[table].targets);
        for target in function.operands(inst).iter().filter_map(Operand::as_block).chain(in_table.copied()) {
            require(edges.contains(&(block, target)), format_args!("the target {target} is not a successor"))
                .map_err(at(function, inst))?;
            named.insert(target);
        }
    }
    for edge in function[block].successors() {
        let unwinds = || function.insts(block).any(|inst| function[inst].has(Properties::UNWINDS));
        match edge.kind {
            EdgeKind::Branch => require(named.contains(&edge.to), format_args!("no branch leads to {}", edge.to)),
            EdgeKind::Indirect => Ok(()),
            EdgeKind::Unwind => require(
                function[edge.to].is_landing_pad && unwinds(),
                format_args!("the unwind edge to {} lacks its call or its landing pad", edge.to),
            ),
        }
        .map_err(in_block(block))?;
    }
    Ok(())
}

fn check_phi(function: &MachineFunction, phi: Inst, edges: &Edges) -> Finding {
    let (block, operands) = (function[phi].block(), function.operands(phi));
    let count = function[block].predecessors().len();
    require(operands.len() == 1 + 2 * count, format_args!("the phi must have inputs from {count} predecessors"))?;
    let sources: FxHashSet<Block> = function.phi_inputs(phi).map(|(_, source)| source).collect();
    let is_complete = sources.len() == count && sources.iter().all(|&source| edges.contains(&(source, block)));
    require(is_complete, "the phi must have one virtual register from each predecessor")
}
