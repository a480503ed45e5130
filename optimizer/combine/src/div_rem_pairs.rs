//! Brings a quotient and the remainder of the same operands into one block, where the code generator divides once.
//!
//! They trap for the same operands, so either may move up to the other.

use llc_ir::{BinaryOp, Opcode, Operation, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_core::debug;
use rustc_hash::FxHashMap;

static HOISTED: Statistic = Statistic { pass: "div-rem-pairs", description: "Number of instructions hoisted" };

pub fn run(context: &mut Context) {
    let function = &mut *context.function;
    if !function.contents().has(Opcode::SRem) && !function.contents().has(Opcode::URem) {
        return;
    }
    let (mut quotients, mut remainders) = (FxHashMap::default(), Vec::new());
    for instruction in function.all_instructions() {
        let (Operation::Binary(op), &[left, right]) = (function.operation(instruction), function.operands(instruction))
        else {
            continue;
        };
        match op {
            _ if function.is_constant(right) => {}
            BinaryOp::SDiv | BinaryOp::UDiv => {
                _ = quotients.entry((op == BinaryOp::SDiv, left, right)).or_insert(instruction)
            }
            BinaryOp::SRem | BinaryOp::URem => remainders.push(((op == BinaryOp::SRem, left, right), instruction)),
            _ => {}
        }
    }
    let mut count = 0;
    for (remainder, quotient) in
        remainders.iter().filter_map(|(key, remainder)| Some((*remainder, *quotients.get(key)?)))
    {
        let dominators = function.dominators();
        let is_above = |&(upper, lower): &(Value, Value)| {
            function.block(upper) != function.block(lower)
                && dominators.dominates(function.block(upper), function.block(lower))
        };
        if let Some((upper, lower)) = [(quotient, remainder), (remainder, quotient)].into_iter().find(is_above) {
            function.move_before(upper, lower);
            debug::forget_location(function, lower);
            count += 1;
        }
    }
    context.count(&HOISTED, count);
}
