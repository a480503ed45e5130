//! `aarch64-branch-targets`: puts `bti` wherever an indirect branch may land, for `-mbranch-protection`.

use cranelift_entity::EntitySet;
use llc_ir::Module;
use llc_machine_ir::{Analyses, Block, Changed, FunctionAttributes, MachineFunction, Operand};
use llc_machine_passes::branch_targets::mark;

use crate::opcodes::{BTI_FOR, PACIASP, PACIBSP};
use crate::system::{CALLS, JUMPS};

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    if !function.attributes.contains(FunctionAttributes::MARK_BRANCH_TARGETS) {
        return Changed::Nothing;
    }
    let mut in_tables: EntitySet<Block> = EntitySet::new();
    in_tables.extend(function.jump_tables.values().flat_map(|table| &table.targets).copied());
    let [calls, jumps] = [CALLS, JUMPS].map(|kind| [Operand::Imm(kind)]);
    mark(function, (BTI_FOR, &calls), (BTI_FOR, &jumps), |block| in_tables.contains(block));
    // Signing the return address is a mark too.
    let first = function[function.entry()].first().expect("the entry is marked");
    if function[first].next().is_some_and(|next| matches!(function[next].opcode(), PACIASP | PACIBSP)) {
        function.remove(first);
    }
    Changed::Instructions
}

/// The GNU property that tells the linker which protections the module's code can run under.
pub(crate) fn property(module: &Module) -> Option<(u32, u32)> {
    const FEATURES: u32 = 0xc000_0000;
    let flags = ["branch-target-enforcement", "sign-return-address", "guarded-control-stack"];
    let is_set = |flag| u32::from(module.integer_flag(flag).is_some_and(|value| value != 0));
    let bits = flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | is_set(flag));
    (bits != 0).then_some((FEATURES, bits))
}
