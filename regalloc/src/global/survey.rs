//! The one sweep over the code before allocation.

use llc_machine_ir::{Analyses, Inst, MachineFunction, Operand, PhysReg, Properties, Role, Units, op};

use crate::bits::Bits;
use crate::liveness::{Access, Numbering, Occurrence, Occurrences, Position, Recorder, Segment};

pub(super) struct Survey {
    pub numbering: Numbering,
    pub occurrences: Occurrences,
    /// Where each unit is not to be had.
    pub fixed: Bits,
    /// For each copy, the physical register of its source at its even position, and of its result at the odd one.
    pub copy_sides: Vec<Option<PhysReg>>,
    pub copies: Vec<Position>,
    /// Where registers are destroyed.
    pub calls: Vec<Position>,
    /// The instructions with a use whose value does not matter.
    pub undefined_reads: Vec<Inst>,
}

impl Survey {
    pub fn of(function: &MachineFunction, analyses: &Analyses) -> Survey {
        let mut recorder = Recorder::new(function.vregs.len());
        let (mut copies, mut with_physical, mut undefined_reads) = (Vec::new(), Vec::new(), Vec::new());
        let mut calls = Vec::new();
        let numbering = Numbering::of(function, analyses, |_, position, inst| {
            let shared = Access::shared_in(function, inst);
            let mut has_physical = function[inst].has(Properties::RETURN);
            for operand in function.operands(inst) {
                match operand {
                    Operand::Reg(operand) => match operand.reg.as_virtual() {
                        Some(_) if operand.role.contains(Role::UNDEF) => undefined_reads.push(inst),
                        Some(value) => recorder.add(value, position, Access::of(*operand) | shared),
                        None => has_physical = true,
                    },
                    Operand::Clobbers(_) => {
                        calls.push(position + 1);
                        has_physical = true;
                    }
                    _ => {}
                }
            }
            if has_physical {
                with_physical.push(position);
            }
            if shared == Access::COPY {
                copies.push(position);
            }
        });
        let mut copy_sides = vec![None; numbering.end() as usize];
        for &position in &with_physical {
            let inst = numbering.inst(position);
            if let (op::COPY, [result, source]) = (function[inst].opcode(), function.operands(inst)) {
                copy_sides[position as usize..][..2].copy_from_slice(&[source.as_physical(), result.as_physical()]);
            }
        }
        let fixed = fixed_ranges(function, &numbering, &with_physical);
        Survey { occurrences: recorder.finish(), numbering, fixed, copy_sides, copies, calls, undefined_reads }
    }
}

/// Physical registers are live only within a block, from a definition or the block's start to their reads.
fn fixed_ranges(function: &MachineFunction, numbering: &Numbering, positions: &[Position]) -> Bits {
    let registers = function.registers;
    let mut fixed = Bits::new(registers.unit_count, numbering.end());
    let everywhere = Segment { start: 0, end: numbering.end() };
    function.target.reserved(function).iter().for_each(|unit| fixed.set(unit, everywhere));
    let mut marked_until = vec![0; registers.unit_count];
    // Calls destroy many units, but there are few kinds of call.
    let mut calls: Vec<(Units, Bits)> = Vec::new();
    for &position in positions {
        let inst = numbering.inst(position);
        let physical = |operand: &Operand| Some((operand.as_reg()?, registers.units(operand.as_physical()?)));
        for (_, units) in function.operands(inst).iter().filter_map(physical).filter(|(it, _)| it.is_read()) {
            for unit in units.iter() {
                let start = marked_until[unit].clamp(numbering.block(position).start, position);
                fixed.set(unit, Segment { start, end: position + 1 });
                marked_until[unit] = position;
            }
        }
        for operand in function.operands(inst) {
            if let Operand::Clobbers(units) = *operand {
                let kind = calls.iter().position(|(known, _)| known == units).unwrap_or_else(|| {
                    calls.push((*units, Bits::new(1, numbering.end())));
                    calls.len() - 1
                });
                calls[kind].1.set(0, Segment { start: position + 1, end: position + 2 });
            } else if let Some((operand, units)) = physical(operand).filter(|(it, _)| it.is_def()) {
                for unit in units.iter() {
                    fixed.set(unit, Occurrence::new(position, Access::of(operand)).segment());
                    marked_until[unit] = position + 1;
                }
            }
        }
        // The epilogue restores the callee-saved registers before a tail call reads its operands.
        if function[inst].has(Properties::RETURN) && function.virtual_reads(inst).next().is_some() {
            function
                .callee_saved
                .iter()
                .for_each(|unit| fixed.set(unit, Segment { start: position, end: position + 1 }));
        }
    }
    for (units, positions) in &calls {
        units.iter().take_while(|&unit| unit < registers.unit_count).for_each(|unit| fixed.include(unit, positions));
    }
    fixed
}
