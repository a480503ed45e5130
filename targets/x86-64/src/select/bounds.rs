//! Which upper bits selected instructions leave zero, and which instructions do nothing but clear such bits.

use llc_isel::finalize::{Bound, Sources};
use llc_machine_ir::{Inst, MachineFunction, Operand, Properties};

use crate::opcodes::*;

pub fn unchanged_bits(function: &MachineFunction, inst: Inst) -> Option<u32> {
    match function[inst].opcode() {
        MOVZX_R32_R8 => Some(8),
        MOVZX_R32_R16 => Some(16),
        MOV_R32_R32 => Some(32),
        MOVSX_R32_R8 | MOVSX_R64_R8 => Some(7),
        MOVSX_R32_R16 | MOVSX_R64_R16 => Some(15),
        MOVSXD_R64_R32 => Some(31),
        AND_R32_I => function.operands(inst)[2].as_imm().map(|mask| (mask as u32).trailing_ones()).filter(|&it| it > 0),
        _ => None,
    }
}

pub fn of(function: &MachineFunction, inst: Inst) -> Bound {
    let operand = |index: usize| function.operands(inst)[index];
    let length = |number: Operand| number.as_imm().map_or(32, |number| 32 - (number as u32).leading_zeros());
    let count = || function.imm(inst, 2) as u32;
    let (bits, sources) = match function[inst].opcode() {
        MOVZX_R32_M8 => (8, Sources::None),
        MOVZX_R32_M16 => (16, Sources::None),
        MOVZX_R32_R8 if function.def(function.vreg(inst, 1)).is_some_and(|it| function[it].opcode() == SETCC_R8) => {
            (1, Sources::None)
        }
        MOVZX_R32_R8 => (8, Sources::One(operand(1), 0)),
        MOVZX_R32_R16 => (16, Sources::One(operand(1), 0)),
        MOV_R32_R32 | SHR_R32_CL => (32, Sources::One(operand(1), 0)),
        MOV_R32_I => (length(operand(1)), Sources::None),
        AND_R32_I => (length(operand(2)), Sources::None),
        SHR_R32_I => (32, Sources::One(operand(1), count())),
        SHR_R64_I => (64, Sources::One(operand(1), count())),
        AND_R32_R32 => (32, Sources::Smaller(operand(1), operand(2))),
        AND_R64_R64 => (64, Sources::Smaller(operand(1), operand(2))),
        OR_R32_R32 | XOR_R32_R32 | CMOVCC_R32_R32 => (32, Sources::Larger(operand(1), operand(2))),
        OR_R64_R64 | XOR_R64_R64 | CMOVCC_R64_R64 => (64, Sources::Larger(operand(1), operand(2))),
        POPCNT_R32_R32 | POPCNT_R64_R64 | LZCNT_R32_R32 | LZCNT_R64_R64 | TZCNT_R32_R32 | TZCNT_R64_R64 => {
            (7, Sources::None)
        }
        // These are used only where the operand is not zero or the result is then replaced.
        REP_BSF_R32_R32 | REP_BSF_R64_R64 | BSR_R32_R32 | BSR_R64_R64 => (32, Sources::None),
        _ if function[inst].has(Properties::ZEROES_UPPER_BITS) => (32, Sources::None),
        _ => return Bound::UNKNOWN,
    };
    Bound { bits, sources }
}
