//! `x86-issue-vzeroupper`: clears the upper halves of the `ymm` registers before control leaves the function.
//!
//! SSE code runs slowly while they may hold anything. The pass follows allocation, since nothing may be spilled between
//! the clearing and the call.

use cranelift_entity::EntitySet;
use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Block, Changed, Inst, MachineFunction, Operand, Point, Properties, Units};

use crate::features::AVX;
use crate::opcodes::VZEROUPPER;
use crate::registers::{VR256, XMM, units_of};

static INSERTED: Statistic = Statistic { pass: "x86-issue-vzeroupper", description: "vzeroupper inserted" };

const VECTOR_UNITS: Units = units_of(&XMM);
const WIDE_BYTES: u16 = 32;

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    if !function.has_features(AVX) || function.vregs.values().all(|register| register.class != VR256) {
        return Changed::Nothing;
    }
    let (dirty_on_entry, mut inserted) = (find_dirty_blocks(function), 0);
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        let mut is_dirty = dirty_on_entry.contains(block);
        function.edit_forwards(block, |function, inst| {
            if is_dirty && may_clear_before(function, inst) {
                function.insert(Point::Before(inst), VZEROUPPER, &[]);
                inserted += 1;
            }
            is_dirty = leaves_dirty(function, inst).unwrap_or(is_dirty);
        });
    }
    function.statistics.add(&INSERTED, inserted);
    Changed::instructions_if(inserted > 0)
}

/// The blocks that some path enters with upper halves in use.
fn find_dirty_blocks(function: &MachineFunction) -> EntitySet<Block> {
    let at_end = |block| function.insts_backwards(block).find_map(|inst| leaves_dirty(function, inst));
    let mut pending: Vec<Block> =
        function.layout.iter().copied().filter(|&block| at_end(block) == Some(true)).collect();
    let mut dirty = EntitySet::new();
    while let Some(block) = pending.pop() {
        for edge in function[block].successors() {
            if dirty.insert(edge.to) && at_end(edge.to).is_none() {
                pending.push(edge.to);
            }
        }
    }
    dirty
}

/// The state after an instruction, if that does not depend on the one before.
fn leaves_dirty(function: &MachineFunction, inst: Inst) -> Option<bool> {
    if function[inst].bytes == WIDE_BYTES || function.info(inst).name.contains("_Y") {
        return Some(true);
    }
    (function[inst].opcode() == VZEROUPPER || may_clear_before(function, inst)).then_some(false)
}

/// Whether this is a call or a return across which no upper half carries a value.
fn may_clear_before(function: &MachineFunction, inst: Inst) -> bool {
    let keeps_none = match function[inst] {
        data if data.has(Properties::RETURN) => !function.callee_saved.intersects(VECTOR_UNITS),
        data if data.has(Properties::CALL) => {
            let destroys_all = |it: &Operand| matches!(it, Operand::Clobbers(units) if units.contains(VECTOR_UNITS));
            function.operands(inst).iter().any(destroys_all)
        }
        _ => false,
    };
    keeps_none && function[inst].bytes != WIDE_BYTES
}
