//! Which upper bits selected instructions leave zero, and which instructions do nothing but clear such bits.

use llc_isel::finalize::{Bound, Sources};
use llc_machine_ir::{Inst, MachineFunction, Properties};

use crate::opcodes::*;

pub fn unchanged_bits(function: &MachineFunction, inst: Inst) -> Option<u32> {
    let low_field = || (function.imm(inst, 2) == 0).then(|| function.imm(inst, 3) as u32);
    match function[inst].opcode() {
        MOV_W => Some(32),
        AND_IMM_W => Some((function.imm(inst, 2) as u32).trailing_ones()),
        AND_IMM_X => Some(function.imm(inst, 2).trailing_ones()),
        SBFX_W | SBFX_X => low_field().map(|bits| bits - 1),
        _ => None,
    }
}

pub fn of(function: &MachineFunction, inst: Inst) -> Bound {
    let [first, second] = [1, 2].map(|index| move || function.operands(inst)[index]);
    let number = |index| function.imm(inst, index) as u32;
    let (bits, sources) = match function[inst].opcode() {
        LDRB_W | LDRB_INDEX_W | LDRB_EXTEND_W | UMOV_B => (8, Sources::None),
        LDRH_W | LDRH_INDEX_W | LDRH_EXTEND_W | UMOV_H => (16, Sources::None),
        CSET_W => (1, Sources::None),
        CLZ_W | CLZ_X => (7, Sources::None),
        UBFX_W | UBFX_X => (number(3), Sources::None),
        UBFIZ_W | UBFIZ_X => (number(2) + number(3), Sources::None),
        MOV_IMM_W | CONSTANT_W => (32 - number(1).leading_zeros(), Sources::None),
        AND_IMM_W => (32 - number(2).leading_zeros(), Sources::None),
        AND_IMM_X => (64 - function.imm(inst, 2).leading_zeros(), Sources::None),
        LSR_IMM_W => (32 - number(2), Sources::None),
        LSR_IMM_X => (64 - number(2), Sources::None),
        MOV_W | LSR_W => (32, Sources::One(first(), 0)),
        AND_W => (32, Sources::Smaller(first(), second())),
        AND_X => (64, Sources::Smaller(first(), second())),
        ORR_W | EOR_W | CSEL_W => (32, Sources::Larger(first(), second())),
        ORR_X | EOR_X | CSEL_X => (64, Sources::Larger(first(), second())),
        _ if function[inst].has(Properties::ZEROES_UPPER_BITS) => (32, Sources::None),
        _ => return Bound::UNKNOWN,
    };
    Bound { bits, sources }
}
