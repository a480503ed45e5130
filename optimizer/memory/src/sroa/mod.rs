//! Scalar replacement of aggregates: splits stack slots along their accesses, and turns the pieces into SSA values.
//!
//! The declared type of a slot counts for little, since unions, enums and calling conventions ignore it. Each access is
//! a [slice](slices) of bytes, the slices cut the slot into [pieces], and each piece gets a slot of its own, which is
//! [promoted](llc_opt_analysis::promote) if its accesses can be [rewritten](rewrite) in one type. Splitting a copy tells
//! how to split its other end, and promoting a slot may free one whose address it held, so both have worklists.

mod aggregates;
mod merges;
mod pieces;
mod rewrite;
mod slices;
mod variables;

use cranelift_entity::EntitySet;
use llc_ir::{Module, Operation, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::promote::{self, Promoter};
use llc_opt_core::Function;
use slices::Survey;

static SPLIT: Statistic = Statistic { pass: "sroa", description: "Number of allocas split" };
static PROMOTED: Statistic = Statistic { pass: "sroa", description: "Number of allocas promoted to SSA values" };
static SPECULATED: Statistic =
    Statistic { pass: "sroa", description: "Number of phis and selects of addresses removed" };
static CAPPED: Statistic = Statistic { pass: "sroa", description: "Number of allocas left alone for lack of time" };

/// How many accesses may be looked at or written, for each instruction of the function and in addition.
const WORK_PER_INSTRUCTION: usize = 32;
const SPARE_WORK: usize = 4096;
const MAX_ROUNDS: usize = 32;

/// How often the uses of one slot are restated before it is cut.
const MAX_PREPARATIONS: usize = 6;

pub fn run(context: &mut Context) {
    let view = context.view();
    let mut slots: Vec<Value> = view.instructions(view.entry()).filter(|&it| view.is_static_alloca(it)).collect();
    if slots.is_empty() {
        return;
    }
    slots.reverse();
    let mut pass = Splitter {
        module: context.module,
        may_add_blocks: !context.parameters.switch("preserve-cfg", false),
        budget: context.cap(WORK_PER_INSTRUCTION) * view.instruction_count() + context.cap(SPARE_WORK),
        queue: Queue::default(),
        untyped: Vec::new(),
        promotable: Vec::new(),
        blocked: Vec::new(),
        promoter: None,
        survey: Survey::default(),
        counts: Counts::default(),
    };
    slots.into_iter().for_each(|slot| pass.queue.push(slot));
    for _ in 0..context.cap(MAX_ROUNDS) {
        pass.split_all(context.function);
        if !pass.promote_all(context.function) {
            break;
        }
    }
    let Counts { split, promoted, speculated, capped } = pass.counts;
    if split + promoted > 0 {
        promote::drop_spent_records(context.function);
    }
    for (statistic, count) in [(&SPLIT, split), (&PROMOTED, promoted), (&SPECULATED, speculated), (&CAPPED, capped)] {
        context.count(statistic, count);
    }
}

#[derive(Default)]
struct Queue {
    slots: Vec<Value>,
    members: EntitySet<Value>,
}

impl Queue {
    fn push(&mut self, slot: Value) {
        if self.members.insert(slot) {
            self.slots.push(slot);
        }
    }

    fn pop(&mut self) -> Option<Value> {
        self.slots.pop().inspect(|&slot| _ = self.members.remove(slot))
    }
}

#[derive(Clone, Copy, Default)]
struct Counts {
    split: usize,
    promoted: usize,
    speculated: usize,
    capped: usize,
}

struct Splitter<'a> {
    module: &'a Module,
    may_add_blocks: bool,
    budget: usize,
    queue: Queue,
    /// Slots that are only copied. They wait for the other ends of their copies to bring types.
    untyped: Vec<Value>,
    promotable: Vec<Value>,
    /// Each with the instruction that keeps it whole.
    blocked: Vec<(Value, Value)>,
    /// With the revision of the graph that it is for.
    promoter: Option<(u64, Promoter<'a>)>,
    survey: Survey,
    counts: Counts,
}

impl Splitter<'_> {
    fn split_all(&mut self, function: &mut Function) {
        loop {
            let next = self.queue.pop().map(|slot| (slot, true)).or_else(|| Some((self.untyped.pop()?, false)));
            let Some((slot, may_wait)) = next else { return };
            if function.is_removed(slot) {
                continue;
            }
            if is_scalar(self.module, function, slot) {
                self.promotable.push(slot);
            } else if self.budget == 0 {
                self.counts.capped += 1;
            } else if let Err(obstacle) = self.prepare(function, slot) {
                self.blocked.push((slot, obstacle));
            } else if may_wait && self.survey.is_untyped() {
                self.untyped.push(slot);
            } else {
                self.split(function, slot);
            }
        }
    }

    /// Surveys the slot, and restates the uses that cannot be cut as they are.
    fn prepare(&mut self, function: &mut Function, slot: Value) -> Result<(), Value> {
        for round in 0.. {
            let outcome = self.survey.take(function.view(self.module), slot);
            self.budget = self.budget.saturating_sub(self.survey.slices.len());
            outcome?;
            let revision = function.revision();
            if round < MAX_PREPARATIONS {
                self.restate_uses(function);
            }
            if function.revision() == revision {
                break;
            }
        }
        Ok(())
    }

    fn restate_uses(&mut self, function: &mut Function) {
        let module = self.module;
        self.survey.aggregates.iter().for_each(|&access| aggregates::unpack(module, function, access));
        for &copy in &self.survey.inner_copies {
            self.queue.push(aggregates::copy_through_temporary(module, function, copy));
        }
        for &merge in self.survey.merges.iter().rev() {
            let Some(pointers) = merges::dissolve(module, function, merge, self.may_add_blocks) else { continue };
            self.counts.speculated += 1;
            pointers.into_iter().for_each(|pointer| enqueue_slot_of(&mut self.queue, module, function, pointer));
        }
    }

    fn split(&mut self, function: &mut Function, slot: Value) {
        let Some(mut pieces) = pieces::cut(function.view(self.module), slot, &self.survey.slices, &mut self.budget)
        else {
            return self.counts.capped += 1;
        };
        if pieces::is_whole(function.view(self.module), slot, &pieces) {
            return;
        }
        let neighbours = rewrite::rewrite(self.module, function, slot, &self.survey, &mut pieces);
        neighbours.into_iter().for_each(|pointer| enqueue_slot_of(&mut self.queue, self.module, function, pointer));
        self.promotable.extend(pieces.iter().filter(|piece| piece.ty.is_some()).filter_map(|piece| piece.slot));
        self.counts.split += 1;
    }

    /// Returns whether that has freed other slots.
    fn promote_all(&mut self, function: &mut Function) -> bool {
        self.promoter.take_if(|(revision, _)| *revision != function.graph_revision());
        for slot in self.promotable.drain(..) {
            if !function.is_removed(slot) && is_scalar(self.module, function, slot) {
                let new = || (function.graph_revision(), Promoter::new(self.module, function));
                self.promoter.get_or_insert_with(new).1.promote(function, slot);
                self.counts.promoted += 1;
            }
        }
        let freed = self.blocked.extract_if(.., |&mut (_, obstacle)| function.is_removed(obstacle));
        freed.for_each(|(slot, _)| self.queue.push(slot));
        !self.queue.slots.is_empty()
    }
}

/// Whether the slot can be promoted as it is. An aggregate does better in pieces.
fn is_scalar(module: &Module, function: &Function, slot: Value) -> bool {
    promote::promotable_type(function.view(module), slot).is_some_and(|ty| ty.as_compound().is_none())
}

fn enqueue_slot_of(queue: &mut Queue, module: &Module, function: &Function, pointer: Value) {
    let view = function.view(module);
    if let Some(slot) = view.underlying_object(pointer).as_value().filter(|&it| view.is_static_alloca(it)) {
        queue.push(slot);
    }
}

fn align_of_slot(function: &Function, slot: Value) -> llc_ir::Align {
    let Operation::Alloca { align, .. } = function.operation(slot) else { panic!("a slot is an alloca") };
    align
}
