//! Dead store elimination: removes writes that nothing reads, or that leave memory as it is, and shortens those whose
//! ends are overwritten.
//!
//! Each write [searches forwards](readers) for what may read it. Later writes go first, since a dead copy reads nothing.

mod readers;

use llc_ir::{Align, Operation, Statistic, Type, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::alias::{AliasAnalysis, Location, Size, Tags};
use llc_opt_core::library::Allocation;
use llc_opt_core::{Library, cleanup};
use readers::Readers;

use crate::budget::Budget;
use crate::bulk::{Bulk, Source};
use crate::bytes::{self, Inserter};
use crate::contents::{Contents, Outcome, Query, Scanner};

const PASS: &str = "dse";
static DEAD: Statistic = Statistic { pass: PASS, description: "Number of writes that nothing reads" };
static REDUNDANT: Statistic = Statistic { pass: PASS, description: "Number of writes that change nothing" };
static SHORTENED: Statistic = Statistic { pass: PASS, description: "Number of writes shortened" };
static CLEARED: Statistic = Statistic { pass: PASS, description: "Number of calls to malloc turned into calloc" };
static CAPPED: Statistic = Statistic { pass: PASS, description: "Number of searches for readers cut short" };

/// How many instructions the searches for one write pass, forwards and backwards.
const MAX_STEPS: usize = 600;
const MAX_STEPS_BACK: usize = 100;

/// A shortened write keeps this much of its alignment.
const USEFUL_ALIGN: Align = Align::at_least(16);

pub fn run(context: &mut Context) {
    let view = context.view();
    let blocks = view.cfg();
    let instructions = blocks.reverse_post_order().iter().flat_map(|&block| view.function.instructions(block));
    let is_write = |&it: &Value| match view.operation(it) {
        Operation::Store(access) => access.is_plain(),
        Operation::Call(_) => Bulk::of(view, it).is_some(),
        _ => false,
    };
    let writes: Vec<Value> = instructions.filter(is_write).collect();
    let (mut aliases, mut budget) = (AliasAnalysis::new(context), Budget::new(context, MAX_STEPS_BACK));
    let mut readers = Readers::new(blocks.clone(), Budget::new(context, MAX_STEPS));
    for &write in writes.iter().rev() {
        if context.function.is_removed(write) {
            continue;
        }
        let location = written(context, write);
        let needed = readers.needed_bytes(context.view(), &mut aliases, write, &location);
        if needed.as_ref().is_some_and(|bytes| bytes.is_empty()) {
            erase(context, write, &DEAD);
        } else if changes_nothing(context, &mut aliases, &mut budget, write, &location) {
            erase(context, write, &REDUNDANT);
        } else if let Some(bulk) = Bulk::of(context.view(), write)
            && !clear_in_allocation(context, write, &bulk)
            && let Some(needed) = needed
        {
            shorten(context, write, &bulk, needed);
        }
    }
    context.count(&CAPPED, readers.budget.capped);
}

fn written(context: &Context, write: Value) -> Location {
    let view = context.view();
    Location::of(view, write).or_else(|| Some(Bulk::of(view, write)?.written(view))).expect("it is a write")
}

fn erase(context: &mut Context, write: Value, statistic: &'static Statistic) {
    cleanup::erase_with_operands(context.module, context.function, write);
    context.count(statistic, 1);
}

/// Whether memory holds already what `write` puts there.
fn changes_nothing(
    context: &mut Context,
    aliases: &mut AliasAnalysis,
    budget: &mut Budget,
    write: Value,
    location: &Location,
) -> bool {
    let (module, function) = (context.module, &mut *context.function);
    let (value, ty, byte) = match Bulk::of(function.view(module), write).map(|bulk| bulk.source) {
        Some(Source::Byte(byte)) if location.size != Size::After => (None, Type::VOID, Some(byte)),
        Some(_) => return false,
        None => {
            let value = function.operand(write, 0);
            (Some(value), function.ty(value), bytes::repeated_byte(module, function, value))
        }
    };
    let view = function.view(module);
    if value.is_some_and(|value| {
        !view.is_constant(value) && view.has_one_use(value) && !matches!(view.operation(value), Operation::Load(_))
    }) {
        return false;
    }
    let place = aliases.place(view, &Location::new(location.pointer, location.size));
    let takes_loads = value.is_some_and(|it| !view.is_constant(it));
    let mut query = Query { place, ty, takes_loads, is_redirected: false, ended_by: None };
    let (mut block, mut last) = (view.block(write), view.previous(write));
    budget.start_search();
    let is_there = loop {
        match (Scanner { view, aliases, budget }).scan(last, &mut query) {
            Outcome::Found(Contents::Stored(known, 0) | Contents::Loaded(known, 0)) => break value == Some(known),
            Outcome::Found(Contents::Filled(known)) => break byte == Some(known),
            Outcome::Found(Contents::Zero) => break byte.is_some_and(|byte| view.is_zero(byte)),
            Outcome::Clear if !query.place.address.values().any(|it| view.block_of(it) == Some(block)) => {}
            _ => return false,
        }
        let Some(source) = view.single_predecessor(block) else { return false };
        (block, last) = (source, view.last(source));
    };
    let keeps_type = |earlier| location.tags.keeps_type_of(Tags::of(&view, earlier));
    is_there && (query.is_redirected || query.ended_by.is_none_or(keeps_type))
}

fn shorten(context: &mut Context, write: Value, bulk: &Bulk, needed: std::ops::Range<u64>) {
    let (unit, length) = (bulk.destination.align.min(USEFUL_ALIGN), bulk.bytes(context.view()).unwrap_or(0));
    let (start, end) = (needed.start - needed.start % unit.bytes(), unit.round_up(needed.end).min(length));
    if end - start == length {
        return;
    }
    let mut code = Inserter { module: context.module, function: context.function, place: write };
    let source = bulk.copied().map_or(bulk.source, |source| Source::Memory(code.advance(source, start)));
    let (destination, length) = (code.advance(bulk.destination, start), code.length(end - start));
    code.bulk(&Bulk { destination, source, length, ..*bulk });
    erase(context, write, &SHORTENED);
}

/// Has `calloc` do the work of `malloc` and of a `memset` that follows it, perhaps behind a test for failure. Fresh pages
/// then need not be touched.
fn clear_in_allocation(context: &mut Context, write: Value, bulk: &Bulk) -> bool {
    let (view, call) = (context.view(), bulk.destination.pointer);
    let is_candidate = matches!(bulk.source, Source::Byte(byte) if view.is_zero(byte))
        && matches!(view.operation(call), Operation::Call(_))
        && view.allocation(call) == Some(Allocation::Uninitialized)
        && view.library_call(call) == Some(Library::Malloc)
        && view.operand(call, 1) == bulk.length
        && view.may_call(Library::Calloc);
    if !is_candidate {
        return false;
    }
    let tests_result = |&block: &llc_ir::Block| {
        let is_test = |it| matches!(view.operands(it), &[left, null] if left == call && view.is_zero(null));
        matches!(view.operands(view.terminator(block)), &[condition] if is_test(condition))
    };
    let previous = |&it: &Value| {
        view.previous(it).or_else(|| view.last(view.single_predecessor(view.block(it)).filter(tests_result)?))
    };
    let mut earlier = std::iter::successors(previous(&write), previous).take(MAX_STEPS_BACK);
    if earlier.find(|&it| view.effect(it).writes()) != Some(call) {
        return false;
    }
    let one = context.function.integer(Type::I64, 1);
    let cleared = Library::Calloc.call(&mut context.function.before(context.module, call), &[one, bulk.length]);
    context.function.replace(call, cleared);
    erase(context, write, &CLEARED);
    true
}
