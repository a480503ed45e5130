//! Finds the bits of each integer that anything reads, around loops too, and removes work on the others.
//!
//! Demand flows backwards and only grows. `instcombine` does the same locally, for values with one user.

use cranelift_entity::{EntitySet, SecondaryMap};
use llc_ir::{BinaryOp, CastOp, Flags, Operation, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_core::{Function, cleanup};

static TRIMMED: Statistic = Statistic { pass: "bdce", description: "Number of instructions trivialized (dead bits)" };

type Demands = SecondaryMap<Value, u64>;

pub fn run(context: &mut Context) {
    let (module, function) = (context.module, &mut *context.function);
    let demands = demands(function);
    let partly_read =
        function.all_instructions().filter(|&it| all_bits(function, it).is_some_and(|all| demands[it] != all));
    let (mut cleared, mut count) = (EntitySet::new(), 0);
    for instruction in partly_read.collect::<Vec<_>>() {
        let Some(change) = (!function.is_removed(instruction))
            .then(|| change_for(function, instruction, demands[instruction]))
            .flatten()
        else {
            continue;
        };
        clear_flags_above(function, instruction, &demands, &mut cleared);
        count += 1;
        let replacement = match change {
            Change::Zero => function.zero(function.ty(instruction)),
            Change::Bypass => function.operand(instruction, 0),
            Change::ZeroExtend => {
                function.set_operation(instruction, Operation::Cast(CastOp::ZExt));
                continue;
            }
        };
        // Debug records keep naming the old value, since the new one differs.
        function.replace_uses_if(instruction, replacement, |_, _| true);
        cleanup::erase_with_operands(module, function, instruction);
    }
    context.count(&TRIMMED, count);
}

/// `None` unless `value` is an integer of at most 64 bits that a harmless instruction computes.
fn all_bits(function: &Function, value: Value) -> Option<u64> {
    let is_followed = match function.operation(value) {
        Operation::Binary(op) => !op.is_division(),
        operation => matches!(
            operation,
            Operation::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) | Operation::Phi | Operation::Select
        ),
    };
    let element = function.ty(value).element();
    (is_followed && element.is_integer() && element.bits() <= 64).then(|| u64::MAX >> (64 - element.bits()))
}

fn demands(function: &Function) -> Demands {
    let mut demands = Demands::with_capacity(function.value_count());
    let mut pending: Vec<Value> = function.all_instructions().filter(|&it| all_bits(function, it).is_none()).collect();
    while let Some(user) = pending.pop() {
        let result = all_bits(function, user).map(|_| demands[user]);
        for (index, &operand) in function.operands(user).iter().enumerate() {
            let Some(all) = all_bits(function, operand) else { continue };
            let read = all & result.map_or(all, |result| read_bits(function, user, index, result));
            if read & !demands[operand] != 0 {
                demands[operand] |= read;
                pending.push(operand);
            }
        }
    }
    demands
}

/// The bits of an operand on which the bits `result` of an instruction depend.
fn read_bits(function: &Function, user: Value, index: usize, result: u64) -> u64 {
    use BinaryOp::*;
    let number = || function.as_int(function.operand(user, 1)).filter(|_| index == 0);
    let with_sign = |bits: u32, is_read: bool| u64::from(is_read) << (bits - 1);
    match function.operation(user) {
        Operation::Binary(Add | Sub | Mul) => u64::MAX.unbounded_shr(result.leading_zeros()),
        Operation::Binary(And) => number().map_or(result, |mask| result & mask.unsigned() as u64),
        Operation::Binary(Or) => number().map_or(result, |mask| result & !mask.unsigned() as u64),
        Operation::Binary(op @ (Shl | LShr | AShr)) => {
            match number().and_then(|amount| Some((amount.as_shift()?, amount.bits()))) {
                None => u64::MAX,
                Some((amount, _)) if op == Shl => result >> amount,
                Some((amount, bits)) => {
                    result << amount | with_sign(bits, op == AShr && result.unbounded_shr(bits - amount) != 0)
                }
            }
        }
        Operation::Cast(CastOp::SExt) => {
            let bits = function.ty(function.operand(user, 0)).element_bits();
            result | with_sign(bits, result >> bits != 0)
        }
        Operation::Select if index == 0 => 1,
        _ => result,
    }
}

enum Change {
    Zero,
    Bypass,
    ZeroExtend,
}

fn change_for(function: &Function, instruction: Value, read: u64) -> Option<Change> {
    let mask = || Some(function.as_int(function.operand(instruction, 1))?.unsigned() as u64);
    match function.operation(instruction) {
        _ if read == 0 => Some(Change::Zero),
        Operation::Cast(CastOp::SExt) => {
            (read >> function.ty(function.operand(instruction, 0)).element_bits() == 0).then_some(Change::ZeroExtend)
        }
        Operation::Binary(BinaryOp::And) => (read & !mask()? == 0).then_some(Change::Bypass),
        Operation::Binary(BinaryOp::Or | BinaryOp::Xor) => (read & mask()? == 0).then_some(Change::Bypass),
        _ => None,
    }
}

/// The flags of users may rest on the bits that change, up to where none of those is left.
fn clear_flags_above(function: &mut Function, changed: Value, demands: &Demands, cleared: &mut EntitySet<Value>) {
    let mut pending: Vec<Value> = function.users(changed).collect();
    while let Some(user) = pending.pop() {
        if cleared.insert(user) {
            function.set_flags(user, Flags::empty());
            if all_bits(function, user).is_some_and(|all| demands[user] != all) {
                pending.extend(function.users(user));
            }
        }
    }
}
