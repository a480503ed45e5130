//! Turns a run of stores of one repeated byte to adjacent addresses into a `memset`.

use llc_ir::{Intrinsic, Operation, Statistic, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::alias::{Address, Tags};
use llc_opt_core::{Effect, Library, cleanup};

use super::PASS;
use crate::bulk::{Aligned, Bulk, Source};
use crate::bytes::{self, Inserter};

static MERGED: Statistic = Statistic { pass: PASS, description: "Number of runs of stores turned into memset" };

/// A run with this many stores, or with two and this many bytes, takes fewer as a `memset`.
const ENOUGH_STORES: usize = 4;
const ENOUGH_BYTES: i64 = 16;

/// A store or a `memset` of constant length.
#[derive(Clone, Copy)]
struct Fill {
    instruction: Value,
    at: Aligned,
    byte: Value,
    /// From the first fill of its run.
    start: i64,
    bytes: i64,
}

pub fn merge_stores(context: &mut Context) {
    let (mut run, mut runs) = (Vec::<Fill>::new(), Vec::new());
    let mut block = Some(context.function.entry());
    while let Some(current) = block {
        let mut next = context.function.first(current);
        while let Some(instruction) = next {
            next = context.function.next(instruction);
            let fill = fill_of(context, instruction);
            if run.is_empty() && fill.is_none() {
                continue;
            }
            let view = context.view();
            let address = |fill: &Fill| Address::of(view, fill.at.pointer);
            let distance = |(fill, first): (Fill, &Fill)| {
                address(&fill).distance_from(&address(first)).filter(|_| fill.byte == first.byte)
            };
            let start = fill.zip(run.first()).and_then(distance).filter(|start| start.unsigned_abs() < 1 << 40);
            let is_quiet =
                || next.is_some() && view.effect(instruction) == Effect::NONE && view.always_continues(instruction);
            if start.is_none() && !is_quiet() {
                runs.extend((run.len() > 1).then(|| run.clone()));
                run.clear();
            }
            run.extend(fill.map(|fill| Fill { start: start.unwrap_or(0), ..fill }));
        }
        block = context.function.next_block(current);
    }
    if !runs.is_empty() && context.view().may_call(Library::Memset) {
        runs.into_iter().for_each(|run| merge_run(context, run));
    }
}

fn fill_of(context: &mut Context, instruction: Value) -> Option<Fill> {
    let view = context.view();
    let (at, bytes, byte) = match view.operation(instruction) {
        Operation::Store(access)
            if access.is_plain() && view.attachment(instruction, llc_ir::AttachmentKind::NONTEMPORAL).is_none() =>
        {
            let (value, at) =
                (view.operand(instruction, 0), Aligned { pointer: view.operand(instruction, 1), align: access.align });
            (at, view.module.store_size(view.ty(value)), bytes::repeated_byte(context.module, context.function, value)?)
        }
        Operation::Call(_) => {
            let bulk = Bulk::of(view, instruction).filter(|bulk| bulk.intrinsic == Intrinsic::Memset)?;
            let Source::Byte(byte) = bulk.source else { return None };
            (bulk.destination, bulk.bytes(view)?, byte)
        }
        _ => return None,
    };
    (1..1 << 40).contains(&bytes).then_some(Fill { instruction, at, byte, start: 0, bytes: bytes as i64 })
}

/// Nothing reads between the fills, and they all write the same, so their order is free.
fn merge_run(context: &mut Context, mut run: Vec<Fill>) {
    run.sort_by_key(|fill| fill.start);
    let mut rest = &run[..];
    while let Some(first) = rest.first() {
        let mut end = first.start;
        let is_adjacent = |fill: &&Fill| (fill.start <= end).then(|| end = end.max(fill.start + fill.bytes)).is_some();
        let stretch;
        (stretch, rest) = rest.split_at(rest.iter().take_while(is_adjacent).count());
        let has_call = stretch.iter().any(|fill| context.function.operation(fill.instruction).call_site().is_some());
        if stretch.len() >= ENOUGH_STORES || stretch.len() > 1 && (has_call || end - first.start >= ENOUGH_BYTES) {
            merge_stretch(context, stretch, (end - first.start) as u64);
        }
    }
}

fn merge_stretch(context: &mut Context, stretch: &[Fill], bytes: u64) {
    let (module, function) = (context.module, &mut *context.function);
    let later = |first, second| if function.comes_before(first, second) { second } else { first };
    let place = stretch.iter().map(|fill| fill.instruction).fold(stretch[0].instruction, later);
    let mut code = Inserter { module, function, place };
    let (destination, source, length) = (stretch[0].at, Source::Byte(stretch[0].byte), code.length(bytes));
    code.bulk(&Bulk { intrinsic: Intrinsic::Memset, destination, source, length, tags: Tags::default() });
    stretch.iter().for_each(|fill| _ = cleanup::erase_with_operands(module, function, fill.instruction));
    context.count(&MERGED, 1);
}
