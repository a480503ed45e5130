//! Judges a loop that is too large to unroll fully by what would be left once its counters are constants.

use llc_ir::graph::Loops;
use llc_ir::{Block, Operation, Value};
use llc_opt_analysis::loop_form::Shape;
use llc_opt_analysis::{Context, fold};
use llc_opt_core::edges;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::size;

const MAX_TRIPS: u64 = 10;

/// The limit grows as the work shrinks, up to this many times.
const MAX_BOOST: u64 = 4;

pub(super) fn pays(context: &mut Context, loops: &Loops, shape: Shape, trips: u64, limit: u32) -> bool {
    if trips > MAX_TRIPS || limit == 0 || !loops.children(shape.id).is_empty() {
        return false;
    }
    let (mut known, mut rolled, mut unrolled) = (FxHashMap::<Value, Value>::default(), 0, 0);
    for iteration in 0..trips {
        let function = &*context.function;
        let incoming = |phi| {
            let (start, next) = shape.start_and_next(function, phi);
            let value = if iteration == 0 { start } else { known.get(&next).copied().unwrap_or(next) };
            function.is_constant(value).then_some((phi, value))
        };
        known = function.phis(shape.header).filter_map(incoming).collect();
        let (all, left) = run_once(context, loops.blocks(shape.id), &mut known);
        (rolled, unrolled) = (rolled + all, unrolled + left);
        if unrolled >= u64::from(limit) * MAX_BOOST || all == left {
            return false;
        }
    }
    unrolled * unrolled < u64::from(limit) * rolled
}

/// The size of what runs in one iteration, and of the part that does not fold.
fn run_once(context: &mut Context, blocks: &[Block], known: &mut FxHashMap<Value, Value>) -> (u64, u64) {
    let (module, function) = (context.module, &mut *context.function);
    let (mut reached, mut all, mut left) = (FxHashSet::from_iter([blocks[0]]), 0, 0);
    for &block in blocks {
        let mut next = reached.contains(&block).then(|| function.first_non_phi(block));
        while let Some(instruction) = next {
            next = function.next(instruction);
            let operands = function.operands(instruction).iter().map(|it| *known.get(it).unwrap_or(it));
            let operands: SmallVec<[Value; 4]> = operands.collect();
            let folds = match function.operation(instruction) {
                operation if operation.is_terminator() => {
                    let only = operands
                        .first()
                        .and_then(|&condition| edges::destination_for(function, instruction, condition));
                    reached.extend(function.successors(block).iter().filter(|&&to| only.is_none_or(|only| only == to)));
                    only.is_some() || operands.is_empty()
                }
                Operation::GetElementPtr { .. } if !function.is_constant(operands[0]) => {
                    operands[1..].iter().all(|&it| function.is_constant(it))
                }
                _ if function.view(module).has_side_effects(instruction) => false,
                operation => {
                    let constant = match operation {
                        Operation::Load(_) => fold::load(module, function, function.ty(instruction), operands[0]),
                        _ => fold::with_operands(module, function, instruction, &operands),
                    };
                    known.extend(constant.map(|constant| (instruction, constant)));
                    constant.is_some()
                }
            };
            let size = u64::from(size::of_instruction(function.view(module), instruction));
            (all, left) = (all + size, left + if folds { 0 } else { size });
        }
    }
    (all, left)
}
