//! `x86-shorten`: picks the shorter of instructions that differ only in what they do to the flags.
//!
//! This waits until nothing more is inserted, since until then a constant must be safe to make anywhere.

use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Changed, Inst, MachineFunction, Opcode, Operand, Properties};

use super::condition_of;
use crate::address::{Address, Segment};
use crate::condition::Condition;
use crate::opcodes::*;

static SHORTENED: Statistic = Statistic { pass: "x86-shorten", description: "instructions shortened" };

/// Which flags something later reads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Live {
    None,
    AllButCarry,
    All,
}

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    let mut shortened = 0;
    for index in 0..function.layout.len() {
        let (mut cursor, mut live) = (function[function.layout[index]].last(), Live::None);
        while let Some(inst) = cursor {
            cursor = function[inst].previous();
            shortened += usize::from(shorten(function, inst, live).is_some());
            if function[inst].has(Properties::WRITES_FLAGS) {
                live = Live::None;
            }
            if function[inst].has(Properties::READS_FLAGS) {
                live = live.max(read_by(function, inst));
            }
        }
    }
    function.statistics.add(&SHORTENED, shortened);
    Changed::instructions_if(shortened > 0)
}

fn read_by(function: &MachineFunction, reader: Inst) -> Live {
    use Condition::{Above, AboveOrEqual, Below, BelowOrEqual};
    match condition_of(function, reader) {
        None | Some(Above | AboveOrEqual | Below | BelowOrEqual) => Live::All,
        Some(_) => Live::AllButCarry,
    }
}

#[inline]
fn shorten(function: &mut MachineFunction, inst: Inst, live: Live) -> Option<()> {
    let (opcode, operands) = (function[inst].opcode(), function.operands(inst));
    match opcode {
        MOV_R32_I if live == Live::None && operands[1] == Operand::Imm(0) => {
            function.rewrite(inst, ZERO_R32, &[operands[0]])
        }
        LEA_R32_M | LEA_R64_M if live == Live::None && !function[inst].has(Properties::FRAME) => {
            as_addition(function, inst)?;
            shorten(function, inst, live);
        }
        _ if live < Live::All => {
            let [increment, decrement, subtraction] = relatives_of_addition(opcode)?;
            let (&number, others) = operands.split_last()?;
            let mut operands = smallvec::SmallVec::<[Operand; 5]>::from_slice(others);
            let opcode = match number.as_imm()? {
                1 => increment,
                -1 => decrement,
                128 => {
                    operands.push(Operand::Imm(-128));
                    subtraction
                }
                _ => return None,
            };
            function.rewrite(inst, opcode, &operands);
        }
        _ => return None,
    }
    Some(())
}

fn relatives_of_addition(opcode: Opcode) -> Option<[Opcode; 3]> {
    Some(match opcode {
        ADD_R32_I => [INC_R32, DEC_R32, SUB_R32_I],
        ADD_R64_I => [INC_R64, DEC_R64, SUB_R64_I],
        ADD_M8_I => [INC_M8, DEC_M8, SUB_M8_I],
        ADD_M16_I => [INC_M16, DEC_M16, SUB_M16_I],
        ADD_M32_I => [INC_M32, DEC_M32, SUB_M32_I],
        ADD_M64_I => [INC_M64, DEC_M64, SUB_M64_I],
        _ => return None,
    })
}

/// For a `lea` of two terms whose result has got the register of one.
fn as_addition(function: &mut MachineFunction, lea: Inst) -> Option<()> {
    let (operands, is_wide) = (function.operands(lea), function[lea].opcode() == LEA_R64_M);
    let (result, address) = (operands[0].as_physical()?, Address::from_operands(&operands[1..]));
    let (base, offset) = (address.base.as_physical()?, address.displacement.as_imm()?);
    let (opcodes, other) = match address.index.as_physical() {
        _ if address.scale != 1 || address.segment != Segment::None => return None,
        None if base == result => ([ADD_R32_I, ADD_R64_I], Operand::Imm(offset)),
        Some(index) if offset == 0 && base == result => ([ADD_R32_R32, ADD_R64_R64], index.into()),
        Some(index) if offset == 0 && index == result => ([ADD_R32_R32, ADD_R64_R64], base.into()),
        _ => return None,
    };
    function.rewrite(lea, opcodes[usize::from(is_wide)], &[result.into(), result.into(), other]);
    Some(())
}
