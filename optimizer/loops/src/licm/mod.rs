//! Moves out of loops what need not be in them: invariants to the preheader, results that only later code reads to the
//! exits, and memory at a fixed address into a register.
//!
//! Inner loops go first, and hand their parent a summary, so each loop walks only the blocks that are its own.

mod hoisting;
mod promotion;
mod sinking;

use cranelift_entity::SecondaryMap;
use llc_ir::graph::{Dominators, Loop, Loops};
use llc_ir::{Block, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::alias::AliasAnalysis;
use llc_opt_analysis::loop_form::{self, Shape};
use llc_opt_core::{Effect, View};

static CAPPED: Statistic = Statistic { pass: "licm", description: "Number of loops with too many accesses to compare" };

/// In a loop with more writes, only constant memory is invariant. In one with more reads, stores stay.
const MAX_ACCESSES: usize = 400;

/// What a loop and those in it do.
#[derive(Clone, Default)]
struct Summary {
    /// `None` if there are too many.
    writers: Option<Vec<Value>>,
    readers: Option<Vec<Value>>,
    may_throw: bool,
    /// Whether an instruction may not return, or an inner loop not end.
    may_stop: bool,
    /// Whether it has an effect that lets it run for ever even if it must progress.
    progresses: bool,
    /// The least depth of a block that it leads to.
    exit_depth: u32,
}

/// One loop, while it is worked on.
struct Mover<'a, 'b> {
    context: &'a mut Context<'b>,
    aliases: &'a mut AliasAnalysis<'b>,
    loops: &'a Loops,
    dominators: &'a Dominators,
    shape: Shape,
    /// Its blocks that are in no inner loop.
    blocks: Vec<Block>,
    summary: Summary,
    /// What dominates this instruction, and it too, is sure to run once the loop is entered.
    last_sure: Value,
}

pub fn run(context: &mut Context) {
    let (loops, dominators) = (context.function.loops(), context.function.dominators());
    let (mut aliases, mut summaries) = (AliasAnalysis::new(context), SecondaryMap::<Loop, Summary>::new());
    for id in loops.iter().rev() {
        let shape = Shape::of(context.function, &loops, id);
        let (blocks, mut summary, last_sure) = survey(context, &loops, &dominators, id, shape, &mut summaries);
        context.count(&CAPPED, usize::from(summary.writers.is_none() || summary.readers.is_none()));
        if let Some(shape) = shape {
            let (aliases, loops, dominators) = (&mut aliases, &*loops, &*dominators);
            let mut mover = Mover { context, aliases, loops, dominators, shape, blocks, summary, last_sure };
            mover.sink();
            mover.hoist();
            if mover.promote() {
                mover.hoist();
            }
            mover.forget_departed();
            summary = mover.summary;
        }
        summary.may_stop |=
            summary.progresses || !shape.is_some_and(|shape| loop_form::must_progress(context.view(), shape));
        summaries[id] = summary;
    }
}

/// The loop's own blocks, its summary, and the last instruction that is sure to run.
fn survey(
    context: &Context,
    loops: &Loops,
    dominators: &Dominators,
    id: Loop,
    shape: Option<Shape>,
    summaries: &mut SecondaryMap<Loop, Summary>,
) -> (Vec<Block>, Summary, Value) {
    let (view, header) = (context.view(), loops.header(id));
    let mut summary =
        Summary { writers: Some(Vec::new()), readers: Some(Vec::new()), exit_depth: u32::MAX, ..Summary::default() };
    let (mut blocks, mut last_sure, mut rest) = (Vec::new(), view.first_non_phi(header), loops.blocks(id));
    while let Some(&block) = rest.first() {
        if let Some(inner) = loops.innermost(block).filter(|&inner| inner != id) {
            summary.absorb(std::mem::take(&mut summaries[inner]));
            rest = &rest[loops.blocks(inner).len()..];
            continue;
        }
        let is_on_every_path =
            !loops.has_irreducible_cycles() && shape.is_some_and(|it| dominators.dominates(block, it.latch));
        let is_sure = block == header || is_on_every_path && summary.exit_depth >= loops.depth(header);
        for instruction in view.instructions(block) {
            if is_sure && !summary.may_stop {
                last_sure = instruction;
            }
            summary.note(view, instruction);
        }
        let depths = view.successors(block).iter().filter(|&&to| !loops.contains(id, to));
        summary.exit_depth =
            depths.map(|&to| loops.depth(to) - u32::from(loops.is_header(to))).fold(summary.exit_depth, u32::min);
        blocks.push(block);
        rest = &rest[1..];
    }
    for list in [&mut summary.writers, &mut summary.readers] {
        list.take_if(|list| list.len() > context.cap(MAX_ACCESSES));
    }
    (blocks, summary, last_sure)
}

impl Summary {
    fn note(&mut self, view: View, instruction: Value) {
        let effect = view.effect(instruction);
        let is_hint = || view.is_marker(instruction) && !view.is_lifetime_marker(instruction);
        if effect != Effect::NONE && !is_hint() {
            let list = if effect.writes() { &mut self.writers } else { &mut self.readers };
            list.iter_mut().for_each(|list| list.push(instruction));
        }
        self.progresses |= effect != Effect::NONE && loop_form::is_progress(view, instruction);
        if !view.always_continues(instruction) {
            self.may_stop = true;
            self.may_throw |= view.may_throw(instruction);
        }
    }

    fn absorb(&mut self, inner: Summary) {
        for (ours, theirs) in [(&mut self.writers, inner.writers), (&mut self.readers, inner.readers)] {
            *ours = ours.take().zip(theirs).map(|(mut ours, theirs)| {
                ours.extend(theirs);
                ours
            });
        }
        self.may_throw |= inner.may_throw;
        self.may_stop |= inner.may_stop;
        self.progresses |= inner.progresses;
        self.exit_depth = self.exit_depth.min(inner.exit_depth);
    }
}

impl Mover<'_, '_> {
    fn is_invariant(&self, value: Value) -> bool {
        loop_form::is_invariant(self.context.function, self.loops, self.shape.id, value)
    }

    fn is_sure(&self, instruction: Value) -> bool {
        let function = &self.context.function;
        let (block, last) = (function.block(instruction), function.block(self.last_sure));
        if block == last {
            !function.comes_before(self.last_sure, instruction)
        } else {
            self.dominators.dominates(block, last)
        }
    }

    /// To be called before an instruction moves or goes.
    fn release(&mut self, instruction: Value) {
        if instruction == self.last_sure {
            // It returns, since it may be moved, so the next is as sure to run.
            self.last_sure = self.context.function.next(instruction).expect("a terminator stays");
        }
    }

    fn forget_departed(&mut self) {
        let (function, loops, id) = (&self.context.function, self.loops, self.shape.id);
        for list in [&mut self.summary.writers, &mut self.summary.readers].into_iter().flatten() {
            list.retain(|&it| !loop_form::is_invariant(function, loops, id, it));
        }
    }
}
