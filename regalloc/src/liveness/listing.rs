//! The intervals of a whole function at once, for people to read.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use llc_machine_ir::{Analyses, Block, Inst, MachineFunction, Operand, Slot, SlotKind, VReg, op};

use super::{Access, Numbering, Occurrence, RangeBuilder, Recorder};

pub struct Intervals {
    /// The reachable blocks, in the order of their positions.
    pub blocks: Vec<(Block, Range<u32>)>,
    pub positions: SecondaryMap<Inst, u32>,
    pub values: Vec<(VReg, Vec<Range<u32>>)>,
    pub slots: Vec<(Slot, Vec<Range<u32>>)>,
}

impl Intervals {
    /// The input of a phi counts as read by the last instruction of its predecessor.
    pub fn of(function: &MachineFunction, analyses: &Analyses) -> Intervals {
        let mut phi_inputs: SecondaryMap<Block, Vec<VReg>> = SecondaryMap::new();
        let phis = function.layout.iter().flat_map(|&block| function.phis(block));
        phis.flat_map(|phi| function.phi_inputs(phi)).for_each(|(value, from)| phi_inputs[from].push(value));

        let [mut values, mut slots] = [function.vregs.len(), function.frame.slots.len()].map(Recorder::new);
        let mut positions = SecondaryMap::new();
        let numbering = Numbering::of(function, analyses, |span, position, inst| {
            positions[inst] = position;
            match function[inst].opcode() {
                op::PHI => values.add(function.vreg(inst, 0), position, Access::WRITE),
                _ => values.add_operands(function, position, inst),
            }
            if function[inst].next().is_none() {
                phi_inputs[span.block].iter().for_each(|&value| values.add(value, position, Access::READ));
            }
            let named = function.operands(inst).iter().filter_map(Operand::as_slot);
            for slot in named.filter(|&slot| function.frame.slots[slot].kind == SlotKind::Spill) {
                slots.add(slot, position, Access::of_memory(function, inst));
            }
        });

        let (values, slots) = (values.finish(), slots.finish());
        let mut builder = RangeBuilder::new(&numbering, function.options.limits);
        let mut ranges = |occurrences: &[Occurrence]| {
            let mut segments = Vec::new();
            builder.build(occurrences, &mut segments);
            (!segments.is_empty()).then(|| segments.iter().map(|segment| segment.start..segment.end).collect())
        };
        Intervals {
            values: function.vregs.keys().filter_map(|value| Some((value, ranges(values.of(value))?))).collect(),
            slots: function.frame.slots.keys().filter_map(|slot| Some((slot, ranges(slots.of(slot))?))).collect(),
            blocks: numbering.blocks.iter().map(|span| (span.block, span.start..span.end)).collect(),
            positions,
        }
    }
}
