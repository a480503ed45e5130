//! `x86-reuse-flags`: removes compares whose answer the flags hold already.

use llc_ir::Statistic;
use llc_machine_ir::{Analyses, Changed, Inst, MachineFunction, Opcode, Operand};
use llc_machine_passes::ssa::flags::{MAX_DISTANCE, bring_to, readers, remove_compares};
use smallvec::SmallVec;

use super::{condition_index, condition_of};
use crate::condition::Condition;
use crate::opcodes::*;

static REMOVED: Statistic = Statistic { pass: "x86-reuse-flags", description: "compares removed" };

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    remove_compares(function, &REMOVED, |function, writer, compare| substitute(function, writer?, compare))
}

/// The instruction whose flags serve the readers of `compare`, which follows `writer`.
fn substitute(function: &mut MachineFunction, writer: Inst, compare: Inst) -> Option<Inst> {
    let (opcode, operands) = (function[compare].opcode(), function.operands(compare));
    match opcode {
        TEST_R8_I if operands[1] == Operand::Imm(1) => read_at_source(function, writer, compare),
        TEST_R32_R32 | TEST_R64_R64 if operands[0] == operands[1] => use_result_flags(function, compare),
        CMP_R32_R32 | CMP_R64_R64 => {
            let subtraction = if opcode == CMP_R32_R32 { SUB_R32_R32 } else { SUB_R64_R64 };
            let is_same =
                |index: usize| function.operands(writer)[index + 1].as_virtual() == operands[index].as_virtual();
            (function[writer].opcode() == subtraction && is_same(0) && is_same(1)).then_some(writer)
        }
        _ => None,
    }
}

/// For a test of what `setcc` has made of the flags that are still there.
fn read_at_source(function: &mut MachineFunction, writer: Inst, test: Inst) -> Option<Inst> {
    let setter = function.def(function.vreg(test, 0)).filter(|&def| function[def].opcode() == SETCC_R8)?;
    let source = condition_of(function, setter)?;
    readers(function, writer).take(MAX_DISTANCE).find(|&reader| reader == setter)?;
    let translated = |reader| match condition_of(function, reader)? {
        Condition::NotEqual => Some((reader, source)),
        Condition::Equal => Some((reader, source.inverse())),
        _ => None,
    };
    for (reader, condition) in readers(function, test).map(translated).collect::<Option<SmallVec<[_; 4]>>>()? {
        let index = condition_index(function, reader)?;
        function.operands_mut(reader)[index] = condition.into();
    }
    Some(writer)
}

/// What an instruction's flags say about its result.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ResultFlags {
    ZeroAndSign,
    /// All that `test` would.
    All,
}

/// With the test of the same width.
fn result_flags(function: &MachineFunction, inst: Inst) -> Option<(Opcode, ResultFlags)> {
    Some(match function[inst].opcode() {
        ADD_R32_R32 | ADD_R32_I | ADD_R32_M32 | SUB_R32_R32 | SUB_R32_M32 | NEG_R32 | BLSR_R32_R32 => {
            (TEST_R32_R32, ResultFlags::ZeroAndSign)
        }
        ADD_R64_R64 | ADD_R64_I | ADD_R64_M64 | SUB_R64_R64 | SUB_R64_M64 | NEG_R64 | BLSR_R64_R64 => {
            (TEST_R64_R64, ResultFlags::ZeroAndSign)
        }
        SHL_R32_I | SHR_R32_I | SAR_R32_I if function.imm(inst, 2) != 0 => (TEST_R32_R32, ResultFlags::ZeroAndSign),
        SHL_R64_I | SHR_R64_I | SAR_R64_I if function.imm(inst, 2) != 0 => (TEST_R64_R64, ResultFlags::ZeroAndSign),
        AND_R32_R32 | AND_R32_I | AND_R32_M32 | OR_R32_R32 | OR_R32_I | OR_R32_M32 | XOR_R32_R32 | XOR_R32_I
        | XOR_R32_M32 | ANDN_R32_R32_R32 => (TEST_R32_R32, ResultFlags::All),
        AND_R64_R64 | AND_R64_I | AND_R64_M64 | OR_R64_R64 | OR_R64_I | OR_R64_M64 | XOR_R64_R64 | XOR_R64_I
        | XOR_R64_M64 | ANDN_R64_R64_R64 => (TEST_R64_R64, ResultFlags::All),
        _ => return None,
    })
}

/// For a test of a value against zero.
fn use_result_flags(function: &mut MachineFunction, test: Inst) -> Option<Inst> {
    let value = function.vreg(test, 0);
    let def = function.def(value).filter(|&def| function[def].block() == function[test].block())?;
    let (_, flags) = result_flags(function, def).filter(|&(wanted, _)| wanted == function[test].opcode())?;
    let is_served = |reader| {
        use Condition::{Equal, NoSign, NotEqual, Sign};
        flags == ResultFlags::All || matches!(condition_of(function, reader), Some(Equal | NotEqual | Sign | NoSign))
    };
    readers(function, test).all(is_served).then_some(())?;
    bring_to(function, def, test).map(|()| def)
}
