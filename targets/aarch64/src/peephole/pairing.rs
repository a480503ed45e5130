//! Joins two loads or two stores of neighbouring bytes.

use llc_machine_ir::{Inst, MachineFunction, Operand, Point};

use super::access::{Access, effects, window};
use crate::opcodes::takes_number;

/// Pairs an access with a later one, at the place of either. Gives the instruction at which a sweep goes on.
pub fn join(function: &mut MachineFunction, inst: Inst) -> Option<Inst> {
    let first = Access::of(function, inst)?;
    let opcode = first.opcode_in(first.forms.pair?)?;
    let is_neighbour = |&other: &Inst| {
        function[other].opcode() == function[inst].opcode()
            && matches!(*function.operands(other), [_, base, Operand::Imm(offset)]
                if base == first.base && (offset - first.offset).abs() == first.bytes
                    && takes_number(opcode, 3, offset.min(first.offset)))
    };
    let second = Access::of(function, window(function, inst, true).find(is_neighbour)?)?;
    let between = || window(function, inst, true).take_while(|&other| other != second.inst);
    let moves_base = |other| first.base.as_reg().is_some_and(|base| effects(function, other, base.reg).1);
    if between().chain([inst]).any(moves_base) || !first.passes(function, second.inst) {
        return None;
    }
    let place = if between().all(|other| second.passes(function, other)) {
        inst
    } else {
        between().all(|other| first.passes(function, other)).then_some(second.inst)?
    };
    let (low, high) = if first.offset < second.offset { (first, second) } else { (second, first) };
    let operands = [low.values(function)[0], high.values(function)[0], low.base, Operand::Imm(low.offset)];
    let pair = function.insert(Point::Before(place), opcode, &operands);
    if let Some((&lower, &upper)) = function.access(low.inst).zip(function.access(high.inst))
        && lower.object == upper.object
    {
        let flags = lower.flags & upper.flags;
        function.set_access(pair, llc_machine_ir::MemoryAccess { bytes: 2 * low.bytes as u32, flags, ..lower });
    }
    function.remove(second.inst);
    let next = function[inst].next().unwrap_or(pair);
    function.remove(inst);
    Some(next)
}
