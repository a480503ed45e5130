//! `machinelicm`: after allocation, hoists reloads and constants out of loops.
//!
//! No register is free to be chosen any more. An instruction leaves a loop if nothing else in the loop gives its
//! register another value, and nothing reads the value that the register has on entry. Inner loops come first, so that
//! an instruction can leave a whole nest.

use cranelift_entity::EntitySet;
use llc_ir::Statistic;
use llc_ir::graph::{Loop, Loops};
use llc_machine_ir::{
    Analyses, Block, Changed, FunctionAttributes, Inst, MachineFunction, Operand, PhysicalLiveness, Point, Properties,
    Slot, SlotKind, Units, op,
};

use super::{are_identical, constant_result};

static HOISTED: Statistic = Statistic { pass: "machinelicm", description: "reloads and constants hoisted" };
static TOO_DEEP: Statistic = Statistic { pass: "machinelicm", description: "loops nested too deep to search" };

/// Each loop is searched whole, so an instruction is met once for each loop around it.
const DEEPEST_LOOP: usize = 8;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Changed {
    let loops = analyses.loops(function);
    if loops.is_empty() || function.attributes.contains(FunctionAttributes::CALLS_RETURNS_TWICE) {
        return Changed::Nothing;
    }
    // Hoisting makes a register live only inside its loop, where no loop that is yet to come has its header.
    let liveness = PhysicalLiveness::of(function, analyses.cfg(function));
    let (frequencies, reserved, mut hoisted) = (analyses.frequencies(function), function.target.reserved(function), 0);
    for current in loops.iter().rev() {
        let header = loops.header(current);
        if loops.depth(header) as usize > function.options.limits.cap(DEEPEST_LOOP) {
            function.statistics.add(&TOO_DEEP, 1);
            continue;
        }
        let Some(entry) = entering_jump(function, loops, current) else { continue };
        let cost = |inst: Inst| frequencies.of_block(function[inst].block());
        let mut groups = invariants(function, loops.blocks(current), reserved, liveness.live_in(header));
        groups.retain(|group| group.iter().copied().map(cost).sum::<f32>() > cost(entry));
        for group in groups {
            hoisted += group.len();
            function.move_to(group[0], Point::Before(entry));
            function[group[0]].location = function[entry].location;
            group[1..].iter().for_each(|&inst| function.remove(inst));
        }
    }
    function.statistics.add(&HOISTED, hoisted);
    Changed::instructions_if(hoisted > 0)
}

/// The jump that is the only way into the loop, if it is also the only way out of its block.
fn entering_jump(function: &MachineFunction, loops: &Loops, of: Loop) -> Option<Inst> {
    let mut outside = function[loops.header(of)].predecessors().iter().filter(|&&block| !loops.contains(of, block));
    let &preheader = outside.next().filter(|_| outside.next().is_none())?;
    let is_only_exit =
        |&jump: &Inst| function[jump].opcode() == op::JUMP && function[preheader].successors().len() == 1;
    function.first_terminator(preheader).filter(is_only_exit)
}

/// Groups of identical instructions that are all that `blocks` write to a register, which is not `live` on entry.
fn invariants(function: &MachineFunction, blocks: &[Block], reserved: Units, live: Units) -> Vec<Vec<Inst>> {
    let (mut groups, mut varying) = (Vec::<(Units, Vec<Inst>)>::new(), live | reserved);
    let mut stored = EntitySet::new();
    for inst in blocks.iter().flat_map(|&block| function.insts(block)) {
        let written = function.physical_effects(inst).1;
        let is_reload = reloaded_slot(function, inst).is_some();
        if function[inst].has(Properties::STORES) {
            stored.extend(function.operands(inst).iter().filter_map(Operand::as_slot));
        }
        let is_candidate = is_reload || constant_result(function, inst, reserved).is_some();
        match groups.iter_mut().find(|(units, _)| units.intersects(written)) {
            None if is_candidate => groups.push((written, vec![inst])),
            Some((_, group)) if is_candidate && are_identical(function, group[0], inst) => group.push(inst),
            _ => varying |= written,
        }
    }
    let is_invariant = |(units, group): &(Units, Vec<Inst>)| {
        !units.intersects(varying) && reloaded_slot(function, group[0]).is_none_or(|slot| !stored.contains(slot))
    };
    groups.into_iter().filter(is_invariant).map(|(_, group)| group).collect()
}

/// Only an instruction that names such a slot can change it.
fn reloaded_slot(function: &MachineFunction, inst: Inst) -> Option<Slot> {
    let slot = function.operands(inst).get(1).filter(|_| function[inst].opcode() == op::RELOAD)?.as_slot()?;
    (function.frame.slots[slot].kind == SlotKind::Spill).then_some(slot)
}
