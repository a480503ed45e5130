//! `lrshrink`: moves an instruction up to its operands when it ends more lives than it starts.
//!
//! A long sum whose terms are all made first then needs two registers, and not one for each term. The sweep goes
//! forwards, so a whole chain follows its first link.

use cranelift_entity::SecondaryMap;
use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Changed, Inst, MachineFunction, Point, Properties, UseCounts, VReg, op};

use super::values;

static HOISTED: Statistic = Statistic { pass: "lrshrink", description: "instructions moved up" };

/// How many instructions behind the last operand are tried as the new place.
const SEARCH_LIMIT: usize = 16;

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    if super::values::must_stay_in_place(function) {
        return Changed::Nothing;
    }
    let (uses, mut hoisted) = (UseCounts::of(function), 0);
    // These never fall within a block. An instruction that has moved shares the position of the one before it.
    let (mut positions, mut count) = (SecondaryMap::<Inst, u32>::new(), 0);
    function.edit_all(|function, inst| {
        count += 1;
        positions[inst] = count;
        if ends_more_lives(function, &uses, inst)
            && let Some(next) = earliest_place(function, &positions, inst)
        {
            function.move_to(inst, Point::Before(next));
            positions[inst] = function[inst].previous().map_or(0, |previous| positions[previous]);
            hoisted += 1;
        }
    });
    function.statistics.add(&HOISTED, hoisted);
    Changed::instructions_if(hoisted > 0)
}

fn local_def(function: &MachineFunction, inst: Inst, value: VReg) -> Option<Inst> {
    function.def(value).filter(|&def| function[def].block() == function[inst].block())
}

/// Constants do not count, since the allocator can make them again.
fn ends_more_lives(function: &MachineFunction, uses: &UseCounts, inst: Inst) -> bool {
    let Some(result) = values::sole_result(function, inst) else { return false };
    let bank = |value| function.registers.class(function.class(value)).bank;
    let ends_here = |&value: &VReg| {
        let is_constant =
            |def: Inst| function[def].has(Properties::REMATERIALIZABLE) && values::is_constant(function, def);
        uses.count(value) == 1
            && bank(value) == bank(result)
            && local_def(function, inst, value).is_some_and(|def| !is_constant(def))
    };
    !function[inst].has(Properties::LOADS | Properties::MAY_TRAP)
        && function.virtual_reads(inst).filter(ends_here).count() > 1
        && !values::sets_live_flags(function, inst)
}

/// The first instruction behind all operands that it can stand before, unless it is there already.
fn earliest_place(function: &MachineFunction, positions: &SecondaryMap<Inst, u32>, inst: Inst) -> Option<Inst> {
    let defs = function.virtual_reads(inst).filter_map(|value| local_def(function, inst, value));
    let last = defs.max_by_key(|&def| positions[def])?;
    let takes_physical = |other: Inst| !function.physical_effects(other).0.is_empty();
    let suits = |&next: &Inst| {
        positions[next] > positions[last]
            && function[next].opcode() != op::PHI
            && !takes_physical(next)
            && !(function[inst].has(Properties::WRITES_FLAGS) && function.are_flags_live(Point::Before(next)))
    };
    let later = std::iter::successors(function[last].next(), |&other| function[other].next());
    later.take_while(|&other| other != inst).take(function.options.limits.cap(SEARCH_LIMIT) + 1).find(suits)
}
