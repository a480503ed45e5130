//! `machine-latecleanup`: drops an instruction that puts a constant in a register which holds it already.
//!
//! One sweep in reverse post-order. A block starts with what all its predecessors agree on, so a loop's header starts
//! with nothing.

use cranelift_entity::SecondaryMap;
use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Block, Changed, Inst, MachineFunction, Units};
use smallvec::SmallVec;

use super::{are_identical, constant_result};
use crate::module::HiddenWrites;

static REMOVED: Statistic = Statistic { pass: "machine-latecleanup", description: "repeated constants removed" };

/// The registers that hold a constant, each with an instruction that puts it there.
type Constants = SmallVec<[(Units, Inst); 4]>;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses, target: &dyn HiddenWrites) -> Changed {
    let reserved = function.target.reserved(function);
    let (mut at_end, mut removed) = (SecondaryMap::<Block, Constants>::new(), 0);
    for &block in analyses.cfg(function).reverse_post_order() {
        let mut constants = at_start(function, block, &at_end);
        function.edit_forwards(block, |function, inst| {
            let is_constant = constant_result(function, inst, reserved).is_some();
            if is_constant && holds(function, &constants, inst) {
                removed += 1;
                return function.remove(inst);
            }
            let written = function.physical_effects(inst).1 | target.hidden_writes(function[inst].opcode());
            constants.retain(|(units, _)| !units.intersects(written));
            constants.extend(is_constant.then_some((written, inst)));
        });
        at_end[block] = constants;
    }
    function.statistics.add(&REMOVED, removed);
    Changed::instructions_if(removed > 0)
}

fn at_start(function: &MachineFunction, block: Block, at_end: &SecondaryMap<Block, Constants>) -> Constants {
    let data = &function[block];
    let Some((&first, others)) = data.predecessors().split_first().filter(|_| !data.is_landing_pad) else {
        return Constants::new();
    };
    let is_common = |&(_, inst): &(Units, Inst)| others.iter().all(|&other| holds(function, &at_end[other], inst));
    at_end[first].iter().copied().filter(is_common).collect()
}

fn holds(function: &MachineFunction, constants: &Constants, inst: Inst) -> bool {
    constants.iter().any(|&(_, known)| are_identical(function, known, inst))
}
