//! Checks the types of a generic instruction's operands.

use smallvec::SmallVec;

use super::{Finding, require};
use crate::{Inst, MachineFunction, Opcode, Operand, Properties, Stage, Type, op};

pub(super) fn check(function: &MachineFunction, inst: Inst) -> Finding {
    let opcode = function[inst].opcode();
    let is_typed = function[inst].has(Properties::GENERIC) || (opcode == op::PHI && function.stage < Stage::Selected);
    if !is_typed {
        return Ok(());
    }
    let registers = function.operands(inst).iter().filter_map(Operand::as_virtual);
    let types: SmallVec<[Type; 8]> = registers.map(|register| function.ty(register)).collect();
    require(fit(opcode, &types), "the types of the operands do not fit the opcode")?;
    let accesses_memory = matches!(opcode, op::LOAD | op::STORE | op::ATOMIC_RMW | op::CMPXCHG);
    require(!accesses_memory || function.access(inst).is_some(), "the memory access is not described")
}

/// `types` are those of the virtual registers, in order.
fn fit(opcode: Opcode, types: &[Type]) -> bool {
    let is_in = |first: Opcode, last: Opcode| (first..=last).contains(&opcode);
    let are_alike = |count: usize| types.len() == count && types.iter().all(|&ty| ty == types[0]);
    let is_integer = |ty: Type| ty.element().is_integer();
    let is_float = |ty: Type| ty.element().is_float();
    // A target may widen the booleans of a vector to masks.
    let is_condition = |ty: Type, of: Type| is_integer(ty) && ty.lanes() == of.lanes();
    match (opcode, types) {
        (op::PHI, _) => are_alike(types.len()),
        // Bitwise operations also serve to change the signs of floats.
        (op::AND | op::OR | op::XOR, _) => are_alike(3),
        _ if is_in(op::ADD, op::USHL_SAT) => are_alike(3) && is_integer(types[0]),
        _ if is_in(op::FADD, op::FMAXIMUMNUM) => are_alike(3) && is_float(types[0]),
        _ if is_in(op::ABS, op::BITREVERSE) => are_alike(2) && is_integer(types[0]),
        _ if is_in(op::FNEG, op::FCANONICALIZE) => are_alike(2) && is_float(types[0]),
        (_, &[to, from]) if is_in(op::TRUNC, op::UITOFP) => fit_conversion(opcode, to, from),
        (op::FSHL | op::FSHR | op::SMUL_WIDE | op::UMUL_WIDE, _) => are_alike(4) && is_integer(types[0]),
        (op::FMA | op::FMULADD, _) => are_alike(4) && is_float(types[0]),
        (_, &[result, overflowed, left, right]) if is_in(op::SADD_OVERFLOW, op::UMUL_OVERFLOW) => {
            result == left && left == right && is_condition(overflowed, result)
        }
        (op::ADD_CHAIN | op::SUB_CHAIN, _) => types.len().is_multiple_of(3) && types.iter().all(|ty| ty.is_integer()),
        (op::ICMP, &[result, left, right]) => left == right && is_integer(left) && is_condition(result, left),
        (op::FCMP, &[result, left, right]) => left == right && is_float(left) && is_condition(result, left),
        (op::IS_FPCLASS, &[result, value]) => is_float(value) && is_condition(result, value),
        (op::SELECT, &[result, condition, if_true, if_false]) => {
            result == if_true && result == if_false && (condition.is_integer() || is_condition(condition, result))
        }
        (op::BUILD_VECTOR, [result, elements @ ..]) => result.is_vector() && elements.len() == result.lanes() as usize,
        (op::EXTRACT_ELEMENT, &[_, vector, index]) => vector.is_vector() && index == Type::I64,
        (op::INSERT_ELEMENT, &[result, vector, _, index]) => result == vector && index == Type::I64,
        (op::SHUFFLE, &[result, first, second]) => first == second && result.element() == first.element(),
        (op::LOAD | op::STORE, &[_, address]) | (op::BRANCH_TABLE | op::BRANCH_INDIRECT, &[address]) => {
            address == Type::I64
        }
        (_, [_, inputs @ ..]) if is_in(op::MASK_EQ, op::ASHR_UNIFORM) => {
            inputs.first().is_some_and(|ty| ty.is_vector())
        }
        (op::ATOMIC_RMW, &[old, address, value]) => old == value && address == Type::I64,
        (op::CMPXCHG, &[old, succeeded, address, expected, new]) => {
            old == expected && old == new && succeeded.is_integer() && address == Type::I64
        }
        (op::CMPXCHG, &[low, high, succeeded, ref sources @ ..]) => {
            [low, high] == [Type::I64; 2] && succeeded.is_integer() && *sources == [Type::I64; 5]
        }
        (op::BRANCH_IF, &[condition]) => condition.is_integer(),
        // The rest of these have too many or too few registers; the opcodes after them take any.
        _ => !is_in(op::TRUNC, op::CMPXCHG) && !is_in(op::BRANCH_IF, op::BRANCH_INDIRECT),
    }
}

fn fit_conversion(opcode: Opcode, to: Type, from: Type) -> bool {
    if opcode == op::BITCAST {
        return to.bits() == from.bits();
    }
    let (to_bits, from_bits) = (to.element_bits(), from.element_bits());
    let fits = match (to.element().is_float(), from.element().is_float()) {
        (false, false) if opcode == op::TRUNC => to_bits < from_bits,
        (false, false) => matches!(opcode, op::ZEXT | op::SEXT | op::ANYEXT) && to_bits > from_bits,
        (true, true) => opcode == if to_bits > from_bits { op::FPEXT } else { op::FPTRUNC },
        (false, true) => (op::FPTOSI..=op::FPTOUI_SAT).contains(&opcode),
        (true, false) => matches!(opcode, op::SITOFP | op::UITOFP),
    };
    fits && to.lanes() == from.lanes()
}
