//! `localstackalloc`: reaches far parts of the frame through a register that several accesses share.
//!
//! Frame lowering mends each far access by itself, when registers and loops are out of its sight. Here the frame is laid
//! out on trial, without the spill slots that are yet to come; a wrong guess costs only speed. A base stands before its
//! first use in a block, and later passes share it between blocks and hoist it out of loops.

use cranelift_entity::SecondaryMap;
use llc_ir::{Result, Statistic};
use llc_machine_ir::{
    Analyses, Block, Changed, Inst, MachineFunction, Operand, Point, Properties, Slot, SlotKind, VReg,
};

use crate::frame::{FrameLowering, slots};

static BASES: Statistic = Statistic { pass: "localstackalloc", description: "base registers made" };
static REBASED: Statistic = Statistic { pass: "localstackalloc", description: "accesses through a base register" };

/// What this pass asks of a target.
pub trait SlotBases: FrameLowering {
    /// Whether an access can hold this offset, behind its base at `index`, at no extra cost.
    fn is_near(&self, function: &MachineFunction, access: Inst, index: usize, offset: i64) -> bool;

    /// How many far accesses cost more than a base does.
    fn accesses_worth_a_base(&self) -> usize;

    fn insert_slot_address(&self, function: &mut MachineFunction, point: Point, slot: Slot, offset: i64) -> VReg;
}

#[derive(Clone, Copy)]
struct Access {
    slot: Slot,
    offset: i64,
    /// Its place among the accesses of its block.
    order: usize,
    inst: Inst,
    index: usize,
}

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses, target: &dyn SlotBases) -> Result<Changed> {
    if function.frame.slots.is_empty() {
        return Ok(Changed::Nothing);
    }
    let distances = likely_distances(function, target)?;
    let (mut bases, mut rebased) = (0, 0);
    for block in function.layout.clone() {
        let mut far = accesses(function, block);
        far.retain(|it| !target.is_near(function, it.inst, it.index, distances[it.slot] + it.offset));
        far.sort_unstable_by_key(|access| (access.slot, access.offset, access.order));
        let mut rest = &far[..];
        while let Some(lowest) = rest.first() {
            let is_reached = |it: &&Access| {
                it.slot == lowest.slot && target.is_near(function, it.inst, it.index, it.offset - lowest.offset)
            };
            let group;
            (group, rest) = rest.split_at(1 + rest[1..].iter().take_while(is_reached).count());
            // In a loop, one base serves at least two turns.
            let turns = if analyses.loops(function).depth(block) > 0 { 2 } else { 1 };
            if group.len() * turns >= target.accesses_worth_a_base() {
                rebase(function, target, group);
                (bases, rebased) = (bases + 1, rebased + group.len());
            }
        }
    }
    function.statistics.add(&BASES, bases);
    function.statistics.add(&REBASED, rebased);
    Ok(Changed::instructions_if(bases > 0))
}

/// About how far each slot will be from the register that addresses it.
fn likely_distances(function: &MachineFunction, target: &dyn SlotBases) -> Result<SecondaryMap<Slot, i64>> {
    let mut uses = SecondaryMap::new();
    let named = function.all_insts().flat_map(|inst| function.operands(inst)).filter_map(Operand::as_slot);
    named.for_each(|slot| uses[slot] += 1);
    let (mut frame, is_from_above) = (function.frame.clone(), target.addresses_slots_from_above(function));
    let (bytes, _) = slots::place(&mut frame, &uses, is_from_above)?;
    let origin = if is_from_above { bytes as i64 } else { 0 };
    Ok(frame.slots.iter().map(|(slot, data)| (slot, data.offset - origin)).collect())
}

/// The loads and stores of locals.
fn accesses(function: &MachineFunction, block: Block) -> Vec<Access> {
    let access = |(order, inst): (usize, Inst)| {
        function[inst]
            .opcode()
            .target_index()
            .filter(|_| function[inst].has(Properties::LOADS | Properties::STORES))?;
        let (index, slot) =
            function.operands(inst).iter().enumerate().find_map(|(at, it)| Some((at, it.as_slot()?)))?;
        let is_local = matches!(function.frame.slots[slot].kind, SlotKind::Local | SlotKind::Buffer);
        (is_local && !function[inst].has(Properties::CALL | Properties::TERMINATOR)).then(|| Access {
            slot,
            offset: function.imm(inst, index + 1),
            order,
            inst,
            index,
        })
    };
    function.insts(block).enumerate().filter_map(access).collect()
}

/// `group` is in the order of its offsets.
fn rebase(function: &mut MachineFunction, target: &dyn SlotBases, group: &[Access]) {
    let first = group.iter().min_by_key(|access| access.order).expect("a group has an access");
    let Access { slot, offset: start, .. } = group[0];
    let base = target.insert_slot_address(function, Point::Before(first.inst), slot, start);
    for &Access { inst, index, offset, .. } in group {
        function.operands_mut(inst)[index..index + 2].copy_from_slice(&[base.into(), Operand::Imm(offset - start)]);
    }
}
