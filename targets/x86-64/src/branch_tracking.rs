//! `x86-indirect-branch-tracking`: puts `endbr64` wherever an indirect branch may land, for `-fcf-protection`.
//!
//! A jump table is read-only and its index is checked, so its jump is exempted and its targets stay unmarked.

use llc_ir::Module;
use llc_machine_ir::{Analyses, Changed, MachineFunction, Properties};
use llc_machine_passes::branch_targets::mark;

use crate::opcodes::{CALL_I, ENDBR64, TAIL_CALL_I};

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    if !function.options.protects_branches {
        return Changed::Nothing;
    }
    mark(function, (ENDBR64, &[]), (ENDBR64, &[]), |_| false);
    function.edit_all(|function, inst| {
        if matches!(function[inst].opcode(), CALL_I | TAIL_CALL_I) {
            function[inst].properties -= Properties::UNTRACKED;
        } else if function[inst].has(Properties::INDIRECT) && function.jump_table_of(inst).is_some() {
            function[inst].properties |= Properties::UNTRACKED;
        }
    });
    Changed::Instructions
}

/// The GNU property that tells the linker which protections the module's code can run under.
pub(crate) fn property(module: &Module) -> Option<(u32, u32)> {
    const FEATURES: u32 = 0xc000_0002;
    let is_set = |flag| u32::from(module.integer_flag(flag).is_some_and(|value| value != 0));
    let bits = is_set("cf-protection-branch") | is_set("cf-protection-return") << 1;
    (bits != 0).then_some((FEATURES, bits))
}
