//! `stack-slot-coloring`: lets spill slots that are never live together share their bytes, and drops stores to dead ones.
//!
//! A smaller frame touches fewer cache lines and gives more instructions a short offset. The slots with the most
//! accesses choose first, so that those gather in few places.

use std::cmp::Reverse;

use llc_ir::Statistic;
use llc_machine_ir::{
    Analyses, Changed, FunctionAttributes, Inst, MachineFunction, MemoryObject, Operand, Properties, Slot, SlotKind, op,
};

use crate::bits::Bits;
use crate::liveness::{Access, Numbering, Occurrence, RangeBuilder, Recorder, Segment, covers};

static MERGED: Statistic = Statistic { pass: "stack-slot-coloring", description: "spill slots merged" };
static DEAD: Statistic = Statistic { pass: "stack-slot-coloring", description: "dead spills removed" };

/// How many slots are offered for sharing.
const MOST_HOSTS: usize = 256;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Changed {
    let is_spill = |slot: &Slot| function.frame.slots[*slot].kind == SlotKind::Spill;
    let mut slots: Vec<Slot> = function.frame.slots.keys().filter(is_spill).collect();
    if slots.len() < 2 || function.attributes.contains(FunctionAttributes::CALLS_RETURNS_TWICE) {
        return Changed::Nothing;
    }
    let mut recorder = Recorder::new(function.frame.slots.len());
    let numbering = Numbering::of(function, analyses, |_, position, inst| {
        if function[inst].has(Properties::LOADS | Properties::STORES)
            && let Some(slot) = function.operands(inst).iter().filter_map(Operand::as_slot).find(is_spill)
        {
            recorder.add(slot, position, Access::of_memory(function, inst));
        }
    });
    let occurrences = recorder.finish();
    slots.retain(|&slot| !occurrences.of(slot).is_empty());
    slots.sort_by_key(|&slot| Reverse(occurrences.of(slot).len()));

    let limits = function.options.limits;
    let mut builder = RangeBuilder::new(&numbering, limits);
    let (mut hosts, mut segments): (Vec<(Slot, Bits)>, _) = (Vec::new(), Vec::new());
    let (mut merged, mut dead) = (0, 0);
    for slot in slots {
        segments.clear();
        builder.build(occurrences.of(slot), &mut segments);
        dead += remove_dead_spills(function, &numbering, occurrences.of(slot), &segments);
        // Slots of up to eight bytes are alike enough to share.
        let size = |slot: Slot| function.frame.slots[slot].bytes.max(8);
        let fits =
            |(host, taken): &(Slot, Bits)| size(*host) == size(slot) && !segments.iter().any(|&it| taken.any(0, it));
        let index = hosts.iter().position(fits).unwrap_or(hosts.len());
        if index == hosts.len() && index < limits.cap(MOST_HOSTS) {
            hosts.push((slot, Bits::new(1, numbering.end())));
        }
        if let Some((host, taken)) = hosts.get_mut(index) {
            segments.iter().for_each(|&segment| taken.set(0, segment));
            if *host != slot {
                merge(function, slot, *host, occurrences.of(slot).iter().map(|it| numbering.inst(it.position())));
                merged += 1;
            }
        }
        if builder.is_exhausted() {
            break;
        }
    }
    function.statistics.add(&MERGED, merged);
    function.statistics.add(&DEAD, dead);
    Changed::instructions_if(merged + dead > 0)
}

fn remove_dead_spills(
    function: &mut MachineFunction,
    numbering: &Numbering,
    occurrences: &[Occurrence],
    segments: &[Segment],
) -> usize {
    let mut removed = 0;
    for write in occurrences.iter().filter(|it| it.writes() && !covers(segments, it.end())) {
        let inst = numbering.inst(write.position());
        if function[inst].opcode() == op::SPILL {
            function.remove(inst);
            removed += 1;
        }
    }
    removed
}

fn merge(function: &mut MachineFunction, slot: Slot, host: Slot, users: impl Iterator<Item = Inst>) {
    let guest = function.frame.slots[slot];
    function.frame.slots[slot].kind = SlotKind::Unused;
    let shared = &mut function.frame.slots[host];
    (shared.bytes, shared.align) = (shared.bytes.max(guest.bytes), shared.align.max(guest.align));
    for inst in users {
        function
            .operands_mut(inst)
            .iter_mut()
            .filter(|it| **it == Operand::Slot(slot))
            .for_each(|it| *it = Operand::Slot(host));
        if let Some(access) = function[inst].access.expand().map(|id| &mut function.accesses[id])
            && access.object == MemoryObject::Slot(slot)
        {
            access.object = MemoryObject::Slot(host);
        }
    }
}
