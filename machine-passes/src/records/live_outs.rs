//! `stackmap-liveness`: lists, at each patch point, the registers that the code which replaces it must leave intact.

use llc_ir::Statistic;
use llc_machine_ir::records::{Location, LocationKind, StackMap};
use llc_machine_ir::{
    Analyses, Changed, FunctionAttributes, Inst, MachineFunction, Operand, PhysReg, PhysicalLiveness, Role, Units, op,
};

use super::Recording;

static DESCRIBED: Statistic = Statistic { pass: "stackmap-liveness", description: "patch points given live registers" };

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses, target: &dyn Recording) -> Changed {
    if !function.attributes.contains(FunctionAttributes::HAS_STACK_MAPS) || function.options.omits_live_outs {
        return Changed::Nothing;
    }
    let liveness = PhysicalLiveness::of(function, analyses.cfg(function));
    let (always, mut sites) = (always_live(function), Vec::new());
    for &block in &function.layout {
        let mut live = liveness.live_out(function, block);
        for inst in function.insts_backwards(block) {
            if function[inst].opcode() == op::PATCHPOINT {
                sites.push((inst, live | always));
            }
            let (reads, writes) = function.physical_effects(inst);
            live = live & !writes | reads;
        }
    }
    for &(site, live) in &sites {
        describe(function, target, site, live);
    }
    function.statistics.add(&DESCRIBED, sites.len());
    Changed::instructions_if(!sites.is_empty())
}

/// The pointers to the frame, and the caller's registers that the function has no need to save.
fn always_live(function: &MachineFunction) -> Units {
    let registers = function.registers;
    let written = function.all_insts().fold(Units::NONE, |units, inst| units | function.physical_effects(inst).1);
    function.callee_saved & !written
        | registers.units(registers.stack_pointer)
        | registers.units(registers.frame_pointer)
}

fn describe(function: &mut MachineFunction, target: &dyn Recording, site: Inst, live: Units) {
    let registers = function.registers;
    let holds_values = |register: PhysReg| {
        [registers.stack_pointer, registers.frame_pointer].contains(&register)
            || registers.classes.iter().any(|class| class.registers.contains(&register))
    };
    let is_live = |&register: &PhysReg| live.contains(registers.units(register)) && holds_values(register);
    let mut listed: Vec<(PhysReg, u16)> =
        registers.all().filter(is_live).map(|register| (register, target.register_bytes(function, register))).collect();
    // Of a register and its part, the whole is kept.
    listed.sort_by_key(|&(register, bytes)| (registers.register(register).dwarf_number, std::cmp::Reverse(bytes)));
    listed.dedup_by_key(|(register, _)| registers.register(*register).dwarf_number);

    let mut map = StackMap::of(function, site).expect("a patch point has its operands");
    map.locations.retain(|location| location.kind != LocationKind::LiveOut);
    map.locations.extend(listed.into_iter().map(|(register, bytes)| Location {
        kind: LocationKind::LiveOut,
        bytes,
        place: Operand::register(register, Role::UNDEF),
        offset: 0,
    }));
    map.store_in(function, site);
}
