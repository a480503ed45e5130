//! `x86-fp-stackifier`: the stackifier, which turns the flat registers `fp0` to `fp6` into positions in the x87 stack.
//!
//! Between instructions the stack holds exactly the live registers, so its eighth place is free for a working copy.
//! Blocks are visited in reverse post-order. A block starts with the order that its first predecessor left, and the
//! other predecessors rearrange theirs to match. None of the instructions that do so touches the flags.

mod boundaries;
mod operations;
mod stack;

use cranelift_entity::SecondaryMap;
use llc_ir::Result;
use llc_machine_ir::{Analyses, Block, Changed, EdgeKind, Inst, MachineFunction, PhysicalLiveness, Properties, Units};

pub use self::operations::{TRUNCATING_CONTROL, USUAL_CONTROL, can_select};
use self::stack::{Order, Stack};
use crate::registers::{FP, FP80, units_of};

const X87_UNITS: Units = units_of(&FP);

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Result<Changed> {
    if function.vregs.values().all(|value| value.class != FP80) {
        return Ok(Changed::Nothing);
    }
    let cfg = analyses.cfg(function);
    let mut stackifier = Stackifier::new(function, PhysicalLiveness::of(function, cfg));
    for &block in cfg.reverse_post_order() {
        stackifier.rewrite(function, block)?;
    }
    let edges: Vec<(Block, Block)> = stackifier.mismatches.iter().map(|&(from, to, _)| (from, to)).collect();
    for (middle, (_, to, order)) in function.split_edges(&edges).into_iter().zip(stackifier.mismatches) {
        let wanted = stackifier.entry_orders[to].as_ref().expect("the orders were compared");
        Stack::at(function.before_terminators(middle), function, order).arrange(wanted);
    }
    Ok(Changed::Instructions | Changed::control_flow_if(!edges.is_empty()))
}

struct Stackifier {
    liveness: PhysicalLiveness,
    entry_orders: SecondaryMap<Block, Option<Order>>,
    /// The order on all edges that cannot be split. It has every register that any of them needs.
    indirect_order: Order,
    /// The edges that need a block of their own, each with the order that its source leaves.
    mismatches: Vec<(Block, Block, Order)>,
}

impl Stackifier {
    fn new(function: &MachineFunction, liveness: PhysicalLiveness) -> Stackifier {
        let sources = || function.layout.iter().copied().filter(|&block| branches_indirectly(function, block));
        let needed = sources().fold(Units::NONE, |needed, block| needed | liveness.live_out(function, block));
        let indirect_order: Order = FP.into_iter().filter(|&it| needed.intersects(units_of(&[it]))).collect();
        let mut entry_orders = SecondaryMap::new();
        entry_orders[function.entry()] = Some(Order::new());
        for edge in function.layout.iter().flat_map(|&block| function[block].successors()) {
            match edge.kind {
                EdgeKind::Indirect => entry_orders[edge.to] = Some(indirect_order.clone()),
                EdgeKind::Unwind => entry_orders[edge.to] = Some(Order::new()),
                EdgeKind::Branch => {}
            }
        }
        Stackifier { liveness, entry_orders, indirect_order, mismatches: Vec::new() }
    }

    fn rewrite(&mut self, function: &mut MachineFunction, block: Block) -> Result<()> {
        let order = self.entry_orders[block].clone().expect("a predecessor has been visited");
        let (live_in, live_out) = (self.liveness.live_in(block), self.liveness.live_out(function, block));
        let users = users_with_liveness(function, block, live_out);
        let mut stack = Stack::at(function.after_phis(block), function, order);
        stack.keep_only(live_in);
        for &(inst, live_after) in users.iter().rev() {
            stack.rewrite(inst, live_after)?;
        }
        stack.point = stack.function.before_terminators(block);
        self.leave(stack, block);
        Ok(())
    }

    fn leave(&mut self, mut stack: Stack, block: Block) {
        let edges = stack.function[block].successors().iter().filter(|edge| edge.kind == EdgeKind::Branch);
        let successors: Vec<Block> = edges.map(|edge| edge.to).collect();
        if branches_indirectly(stack.function, block) {
            stack.arrange(&self.indirect_order);
        } else {
            // A register that is live, but that no path so far has defined, gets any value.
            stack.supply(self.liveness.live_out(stack.function, block));
            if let [only] = successors[..]
                && let Some(wanted) = &self.entry_orders[only]
            {
                stack.arrange(wanted);
            }
        }
        for successor in successors {
            let is_join = stack.function[successor].predecessors().len() > 1;
            let live = if is_join { self.liveness.live_in(successor) } else { X87_UNITS };
            if *self.entry_orders[successor].get_or_insert_with(|| stack.order_within(live)) != stack.order {
                self.mismatches.push((block, successor, stack.order.clone()));
            }
        }
    }
}

fn branches_indirectly(function: &MachineFunction, block: Block) -> bool {
    function[block].successors().iter().any(|edge| edge.kind == EdgeKind::Indirect)
}

/// The instructions that name an x87 register, from the last to the first, each with the units that are live after it.
fn users_with_liveness(function: &MachineFunction, block: Block, mut live: Units) -> Vec<(Inst, Units)> {
    let mut users = Vec::new();
    for inst in function.insts_backwards(block) {
        let mut registers = function.operands(inst).iter().filter_map(|operand| operand.as_physical());
        if registers.any(stack::is_x87) || function[inst].has(Properties::CALL) {
            users.push((inst, live));
            let (reads, writes) = function.physical_effects(inst);
            live = live & !writes | reads;
        }
    }
    users
}
