//! Undoes hoisting where a profile shows that the uses in a loop are colder than its preheader.

use llc_ir::graph::{Frequencies, Loops, Probability};
use llc_ir::{AttachmentKind, Block, Cursor, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::loop_form::Shape;
use llc_opt_core::{Function, View, weights};
use smallvec::SmallVec;

static SUNK: Statistic = Statistic { pass: "loop-sink", description: "Number of instructions sunk into loops" };

const MAX_COPIES: usize = 4;

/// The copies together must run less often than this part of the preheader's runs.
const MAX_SHARE: f32 = 0.9;

pub fn run(context: &mut Context) {
    if context.function.function_attachment(AttachmentKind::PROF).is_none() {
        return;
    }
    let loops = context.function.loops();
    let frequencies = frequencies(context.view(), &loops);
    for id in loops.iter() {
        let Some(shape) = Shape::of(context.function, &loops, id) else { continue };
        let mut next = context.function.last(shape.preheader);
        while let Some(instruction) = next {
            next = context.function.previous(instruction);
            if let Some(blocks) = cold_users(context.view(), &loops, &frequencies, shape, instruction) {
                sink(context.function, instruction, &blocks);
                context.count(&SUNK, 1);
            }
        }
    }
}

fn frequencies(view: View, loops: &Loops) -> Frequencies {
    Frequencies::of(&view.cfg(), loops, |block| {
        let successors = view.function.successors(block);
        let weights = weights::get(view.module, &view, view.terminator(block))
            .unwrap_or_else(|| smallvec::smallvec![1; successors.len()]);
        let total = weights.iter().sum::<u64>().max(1);
        successors.iter().zip(weights).map(move |(&to, weight)| (to, Probability::from_ratio(weight, total)))
    })
}

fn cold_users(
    view: View,
    loops: &Loops,
    frequencies: &Frequencies,
    shape: Shape,
    instruction: Value,
) -> Option<SmallVec<[Block; 4]>> {
    // Each run of a `freeze` may choose anew.
    (view.is_speculatable(instruction) && view.operation(instruction) != llc_ir::Operation::Freeze).then_some(())?;
    let mut blocks = SmallVec::<[Block; 4]>::new();
    for user in view.users(instruction) {
        let block = Some(view.block(user)).filter(|&block| loops.contains(shape.id, block) && !view.is_phi(user))?;
        if !blocks.contains(&block) {
            (blocks.len() < MAX_COPIES).then(|| blocks.push(block))?;
        }
    }
    let total: f32 = blocks.iter().map(|&block| frequencies.of_block(block)).sum();
    (!blocks.is_empty() && total < MAX_SHARE * frequencies.of_block(shape.preheader)).then_some(blocks)
}

fn sink(function: &mut Function, instruction: Value, blocks: &[Block]) {
    for &block in &blocks[1..] {
        let copy = function.duplicate(instruction, Cursor::Before(function.first_insertion_point(block)));
        function.replace_uses_if(instruction, copy, |function, it| function.block(it.user) == block);
    }
    function.move_before(function.first_insertion_point(blocks[0]), instruction);
}
