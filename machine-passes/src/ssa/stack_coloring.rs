//! `stack-coloring`: lets locals whose lifetimes never overlap share a slot, and removes the lifetime markers.
//!
//! Two locals conflict if one may be alive where the other starts. Locals are handled in batches that fit a machine
//! word pair, the largest first, which keeps the data flow cheap and the pass linear.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use llc_ir::Statistic;
use llc_ir::graph::Cfg;
use llc_machine_ir::{
    Analyses, Block, Changed, FunctionAttributes, MachineFunction, MemoryObject, Operand, Slot, SlotKind, op,
};

static MERGED: Statistic = Statistic { pass: "stack-coloring", description: "slots merged into others" };
static SKIPPED: Statistic = Statistic { pass: "stack-coloring", description: "slots left out for their number" };

/// A set of the slots of one batch.
type Set = u128;
const MOST_BATCHES: usize = 16;

#[derive(Clone, Copy)]
struct Marker {
    block: Block,
    slot: Slot,
    is_start: bool,
}

type Homes = SecondaryMap<Slot, PackedOption<Slot>>;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Changed {
    if !function.attributes.contains(FunctionAttributes::HAS_LIFETIME_MARKERS) {
        return Changed::Nothing;
    }
    let markers = take_markers(function);
    let slots = candidates(function, &markers);
    if slots.len() > 1 && !function.attributes.contains(FunctionAttributes::CALLS_RETURNS_TWICE) {
        let mut homes = Homes::new();
        for batch in slots.chunks(Set::BITS as usize) {
            let conflicts = find_conflicts(analyses.cfg(function), &markers, batch);
            share(function, batch, &conflicts, &mut homes);
        }
        rename(function, &homes);
    }
    Changed::Instructions
}

/// The markers of each block are together and in order.
fn take_markers(function: &mut MachineFunction) -> Vec<Marker> {
    let mut markers = Vec::new();
    function.edit_all(|function, inst| {
        let opcode = function[inst].opcode();
        if matches!(opcode, op::LIFETIME_START | op::LIFETIME_END) {
            let slot = function.operands(inst)[0].as_slot().expect("a marker names a slot");
            markers.push(Marker { block: function[inst].block(), slot, is_start: opcode == op::LIFETIME_START });
            function.remove(inst);
        }
    });
    function.attributes.remove(FunctionAttributes::HAS_LIFETIME_MARKERS);
    markers
}

/// The locals that are dead until a marker starts them, the largest first.
fn candidates(function: &mut MachineFunction, markers: &[Marker]) -> Vec<Slot> {
    let data = &function.frame.slots;
    let mut slots: Vec<Slot> = markers.iter().filter(|marker| marker.is_start).map(|marker| marker.slot).collect();
    slots.retain(|&slot| matches!(data[slot].kind, SlotKind::Local | SlotKind::Buffer));
    slots.sort_unstable_by_key(|&slot| (std::cmp::Reverse(data[slot].bytes), slot));
    slots.dedup();
    let most = function.options.limits.cap(MOST_BATCHES) * Set::BITS as usize;
    function.statistics.add(&SKIPPED, slots.len().saturating_sub(most));
    slots.truncate(most);
    slots
}

/// For each slot of the batch, those that may be alive where it starts.
fn find_conflicts(cfg: &Cfg, markers: &[Marker], batch: &[Slot]) -> Vec<Set> {
    let mut numbers: SecondaryMap<Slot, Option<u8>> = SecondaryMap::new();
    batch.iter().enumerate().for_each(|(number, &slot)| numbers[slot] = Some(number as u8));
    let after = |alive: Set, marker: &Marker| match numbers[marker.slot] {
        Some(number) if marker.is_start => alive | 1 << number,
        Some(number) => alive & !(1 << number),
        None => alive,
    };
    let of_blocks = || markers.chunk_by(|first, second| first.block == second.block);

    // What is alive at the end of each block if nothing is at its start, and if everything is.
    let mut effects = SecondaryMap::with_default((0, Set::MAX));
    for markers in of_blocks() {
        effects[markers[0].block] = (markers.iter().fold(0, after), markers.iter().fold(Set::MAX, after));
    }
    let mut alive_in: SecondaryMap<Block, Set> = SecondaryMap::new();
    let mut pending: Vec<Block> = of_blocks().rev().map(|markers| markers[0].block).collect();
    while let Some(block) = pending.pop() {
        let (started, kept) = effects[block];
        let alive_out = started | (alive_in[block] & kept);
        for &successor in cfg.successors(block) {
            if alive_out & !alive_in[successor] != 0 {
                alive_in[successor] |= alive_out;
                pending.push(successor);
            }
        }
    }

    let mut conflicts = vec![0; batch.len()];
    for markers in of_blocks() {
        let mut alive = alive_in[markers[0].block];
        for marker in markers {
            if let Some(number) = numbers[marker.slot].filter(|_| marker.is_start) {
                conflicts[usize::from(number)] |= alive;
            }
            alive = after(alive, marker);
        }
    }
    conflicts
}

/// Moves each slot into the first larger one with whose tenants it has no conflict.
fn share(function: &mut MachineFunction, batch: &[Slot], conflicts: &[Set], homes: &mut Homes) {
    struct Group {
        home: Slot,
        tenants: Set,
        conflicts: Set,
    }
    let mut groups: Vec<Group> = Vec::new();
    for (number, (&slot, &conflicts)) in batch.iter().zip(conflicts).enumerate() {
        let bit = 1 << number;
        let Some(group) = groups.iter_mut().find(|group| group.tenants & conflicts == 0 && group.conflicts & bit == 0)
        else {
            groups.push(Group { home: slot, tenants: bit, conflicts });
            continue;
        };
        group.tenants |= bit;
        group.conflicts |= conflicts;
        homes[slot] = group.home.into();
        let tenant = function.frame.slots[slot];
        function.frame.slots[slot].kind = SlotKind::Unused;
        let home = &mut function.frame.slots[group.home];
        home.align = home.align.max(tenant.align);
        if tenant.kind == SlotKind::Buffer {
            home.kind = SlotKind::Buffer;
        }
    }
    function.statistics.add(&MERGED, batch.len() - groups.len());
}

/// Memory accesses are renamed too, or those of two tenants would pass for independent.
fn rename(function: &mut MachineFunction, homes: &Homes) {
    if homes.is_empty() {
        return;
    }
    if !function.debug.variables.is_empty() {
        function.debug.replaced_slots = homes.clone();
    }
    let move_home = |slot: &mut Slot| *slot = homes[*slot].expand().unwrap_or(*slot);
    function.edit_all(|function, inst| {
        for operand in function.operands_mut(inst) {
            if let Operand::Slot(slot) = operand {
                move_home(slot);
            }
        }
    });
    for access in function.accesses.values_mut() {
        if let MemoryObject::Slot(slot) = &mut access.object {
            move_home(slot);
        }
    }
}
