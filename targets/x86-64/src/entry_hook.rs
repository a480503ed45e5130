//! `fentry-insert`: calls `__fentry__` before the prologue, for `-pg -mfentry`. That function keeps the arguments.

use llc_machine_ir::{Analyses, Changed, FunctionAttributes, MachineFunction};
use llc_machine_passes::entry::begin_with;

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    if !function.attributes.contains(FunctionAttributes::CALLS_ENTRY_HOOK) {
        return Changed::Nothing;
    }
    // A stub that binds lazily would destroy the register of a `nest` argument.
    let is_through_table = function.options.is_position_independent();
    begin_with(function, if is_through_table { "callq *__fentry__@GOTPCREL(%rip)" } else { "callq __fentry__" });
    Changed::Instructions
}
