//! `early-tailduplication`: replaces jumps to a small block that branches with copies of it, in SSA form.
//!
//! In a copy each phi has one value, so the passes that follow can specialize it, and the allocator need not bring all
//! paths into the same registers first. One way in keeps the original. No block both gives and gets a copy, so all copies
//! are made first and the values that now have several definitions are [joined](super::rejoining) at once.

use cranelift_entity::EntitySet;
use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Block, Changed, Inst, MachineFunction, Operand, Point, Properties, VReg, op};
use smallvec::SmallVec;

use super::rejoining::Definitions;
use crate::cloning;
use crate::layout::{is_dispatch, sole_jump};

static COPIED: Statistic = Statistic { pass: "early-tailduplication", description: "blocks copied into predecessors" };
static SKIPPED: Statistic =
    Statistic { pass: "early-tailduplication", description: "blocks left for the cost of their phis" };

/// The most instructions of a block that is copied, phis aside: one that ends in a computed `goto`, and any other.
const LARGEST_DISPATCH: usize = 20;
const LARGEST_BRANCH: usize = 3;
/// The most edges that the copies of one block may have.
const MOST_EDGES: usize = 256;
/// Joining a value may visit every block. This bounds the product of the two.
const MOST_VISITS: usize = 1 << 22;

type Blocks = SmallVec<[Block; 4]>;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Changed {
    if function.optimizes_for_size() {
        return Changed::Nothing;
    }
    let plans = plan(function, analyses);
    let mut definitions = Definitions::default();
    for (block, receivers) in &plans {
        receivers.iter().for_each(|&receiver| copy_into(function, *block, receiver, &mut definitions));
        function.statistics.add(&COPIED, receivers.len());
    }
    definitions.rejoin(function);
    Changed::control_flow_if(!plans.is_empty())
}

/// The blocks to copy, each with the predecessors that get a copy.
fn plan(function: &mut MachineFunction, analyses: &Analyses) -> Vec<(Block, Blocks)> {
    if analyses.cfg(function).reverse_post_order().len() < function.layout.len() {
        // No definition reaches a block that is kept only for its address.
        return Vec::new();
    }
    let (mut plans, mut involved, mut skipped) = (Vec::new(), EntitySet::new(), 0);
    let mut visits = function.options.limits.cap(MOST_VISITS);
    for &block in function.layout.iter().filter(|&&block| is_worth_copying(function, analyses, block)) {
        let mut receivers: Blocks = function[block].predecessors().into();
        receivers.retain(|&mut from| !involved.contains(from) && sole_jump(function, from).is_some());
        receivers.sort_unstable();
        receivers.truncate(function[block].predecessors().len() - 1);
        if involved.contains(block) || receivers.is_empty() {
            continue;
        }
        let values = function.insts(block).flat_map(|inst| function.virtual_defs(inst)).count();
        let Some(left) = visits.checked_sub(values * function.layout.len()) else {
            skipped += 1;
            continue;
        };
        visits = left;
        involved.extend(receivers.iter().copied().chain([block]));
        plans.push((block, receivers));
    }
    function.statistics.add(&SKIPPED, skipped);
    plans
}

fn is_worth_copying(function: &MachineFunction, analyses: &Analyses, block: Block) -> bool {
    let (ways_in, edges) = (function[block].predecessors().len(), function[block].successors());
    if ways_in < 2 || edges.len() < 2 || ways_in * edges.len() > MOST_EDGES || function[block].edge_to(block).is_some()
    {
        return false;
    }
    let dispatches = is_dispatch(function, block);
    let most = function.phis(block).count() + if dispatches { LARGEST_DISPATCH } else { LARGEST_BRANCH };
    cloning::cost(function, block, most).is_some()
        && !function.insts(block).any(|inst| function[inst].has(Properties::CALL))
        && edges.iter().all(|edge| function[edge.to].predecessors().len() <= MOST_EDGES)
        // A copy of a header would be a second way into its loop.
        && (dispatches || cloning::has_only_branch_edges(function, block) && !analyses.loops(function).is_header(block))
}

/// What the copy passes to its successors still has the original's names, as have all other uses outside the two.
fn copy_into(function: &mut MachineFunction, block: Block, receiver: Block, definitions: &mut Definitions) {
    let (jump, _) = sole_jump(function, receiver).expect("a receiver only jumps");
    function.remove(jump);
    function.remove_edge(receiver, block);
    let (end, mut renamed) = (Point::End(receiver), SmallVec::<[(VReg, VReg); 8]>::new());
    if function.debug.is_tracking {
        let events = function.debug.at_start[block].clone();
        function.events_at(end).extend(events);
    }
    function.edit_forwards(block, |function, original| {
        let copy = match function[original].opcode() {
            op::PHI => take_input(function, original, receiver),
            _ => clone_with(function, end, original, &renamed),
        };
        for index in 0..function.operands(copy).len() {
            let Some(value) = function.operands(copy)[index].virtual_def() else { continue };
            let twin = function.vregs.push(function.vregs[value]);
            function.set_register(copy, index, twin);
            renamed.push((value, twin));
            definitions.add(value, receiver, twin);
        }
        if function.debug.is_tracking {
            function.debug.behind[copy] = function.debug.behind[original].clone();
        }
    });
    for index in 0..function[block].successors().len() {
        let edge = function[block].successors()[index];
        function.add_edge(receiver, edge);
        for phi in function.phis(edge.to).collect::<SmallVec<[Inst; 8]>>() {
            let input = function.operands(phi)[input_index(function, phi, block)];
            function.set_operands(phi, &[function.operands(phi), &[input, Operand::Block(receiver)]].concat());
        }
    }
}

fn input_index(function: &MachineFunction, phi: Inst, from: Block) -> usize {
    function.operands(phi).iter().position(|it| *it == Operand::Block(from)).expect("a phi has every input") - 1
}

/// Turns a phi's input from `receiver` into a copy at the end of that block.
fn take_input(function: &mut MachineFunction, phi: Inst, receiver: Block) -> Inst {
    let (index, mut operands) = (input_index(function, phi, receiver), function.operands(phi).to_vec());
    let copy = function.insert(Point::End(receiver), op::COPY, &[operands[0], operands[index]]);
    operands.drain(index..index + 2);
    // This also makes the phi the definition of its result again.
    function.set_operands(phi, &operands);
    copy
}

fn clone_with(function: &mut MachineFunction, point: Point, original: Inst, renamed: &[(VReg, VReg)]) -> Inst {
    let copy = function.insert_clone(point, original);
    for operand in function.operands_mut(copy).iter_mut().filter_map(Operand::as_reg_mut).filter(|it| !it.is_def()) {
        if let Some(&(_, twin)) = renamed.iter().find(|(value, _)| operand.reg == (*value).into()) {
            operand.reg = twin.into();
        }
    }
    copy
}
