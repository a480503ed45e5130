//! Integers that are read or written in pieces, in either byte order, become one access.

use llc_ir::{Access, BinaryOp, CastOp, Intrinsic, Operation, Type, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::alias::{AliasAnalysis, Location};
use llc_opt_core::{Effect, View, cleanup};
use smallvec::SmallVec;

use crate::bytes;

/// How many instructions may lie between the pieces.
const MAX_DISTANCE: usize = 64;

/// One byte of an integer, and where it lies in memory.
#[derive(Clone, Copy)]
struct Piece {
    access: Value,
    /// From the base that all pieces share.
    offset: i64,
    place: usize,
}

/// Pieces that fill 2, 4 or 8 bytes of memory and of the integer.
struct Run {
    ty: Type,
    /// The access at the lowest address.
    lowest: Value,
    first_place: usize,
    is_reversed: bool,
}

impl Run {
    fn of(view: View, pieces: &mut [Piece]) -> Option<Run> {
        pieces.sort_by_key(|piece| piece.offset);
        let (first, last) = (*pieces.first()?, *pieces.last()?);
        let is_reversed = last.place < first.place;
        let follows = |pair: &[Piece]| {
            pair[0].offset.checked_add(1) == Some(pair[1].offset)
                && pair[0].place.wrapping_add_signed(if is_reversed { -1 } else { 1 }) == pair[1].place
        };
        let starts_access = view.base_and_offset(view.accessed(first.access)?.0).1 == first.offset;
        let is_whole = pieces.len().is_power_of_two()
            && first.access != last.access
            && starts_access
            && pieces.windows(2).all(follows);
        is_whole.then(|| Run {
            ty: Type::integer(8 * pieces.len() as u32),
            lowest: first.access,
            first_place: first.place.min(last.place),
            is_reversed,
        })
    }

    fn place(&self, view: View) -> Option<(Value, Access)> {
        Some((view.accessed(self.lowest)?.0, view.operation(self.lowest).access()?))
    }
}

/// The wide load takes the place of the last piece, so nothing before that may overwrite the others.
pub fn merge_loads(context: &mut Context, root: Value) -> Option<Value> {
    let view = context.view();
    let (mut pieces, mut shared) = (SmallVec::<[Piece; 8]>::new(), None);
    for (place, (load, byte)) in
        bytes::trace(view, root)?.into_iter().enumerate().filter_map(|(place, source)| Some((place, source?)))
    {
        (matches!(view.operation(load), Operation::Load(access) if access.is_plain()) && view.has_one_use(load))
            .then_some(())?;
        let (base, offset) = view.base_and_offset(view.operand(load, 0));
        (*shared.get_or_insert((base, view.block(load))) == (base, view.block(load))).then_some(())?;
        pieces.push(Piece { access: load, offset: offset.checked_add(byte.into())?, place });
    }
    let run = Run::of(view, &mut pieces)?;
    let last = pieces
        .iter()
        .map(|piece| piece.access)
        .reduce(|one, another| if view.comes_before(one, another) { another } else { one })?;
    let mut aliases = AliasAnalysis::new(context);
    for load in pieces.iter().map(|piece| piece.access) {
        let (location, between) = (
            Location::of(view, load)?,
            std::iter::successors(Some(load), |&it| view.next(it)).take_while(|&it| it != last),
        );
        between
            .enumerate()
            .all(|(count, it)| {
                count < MAX_DISTANCE && !(view.effect(it).writes() && aliases.may_write(view, it, &location))
            })
            .then_some(())?;
    }
    let ((pointer, access), ty) = (run.place(view)?, view.ty(root));
    let mut builder = context.function.before(context.module, last);
    let mut value = builder.load(run.ty, pointer, access);
    if run.is_reversed {
        value = builder.call_intrinsic(Intrinsic::Bswap, run.ty, &[value]);
    }
    value = builder.cast(CastOp::ZExt, value, ty);
    Some(if run.first_place == 0 {
        value
    } else {
        builder.binary_immediate(BinaryOp::Shl, value, 8 * run.first_place as i64)
    })
}

/// The integer of which a plain store writes whole bytes, and the place of the lowest.
fn stored_part(view: View, store: Value) -> Option<(Value, usize)> {
    matches!(view.operation(store), Operation::Store(access) if access.is_plain()).then_some(())?;
    let part = Some(view.operand(store, 0)).filter(|&part| {
        view.operation(part) == Operation::Cast(CastOp::Trunc)
            && matches!(view.ty(part), Type::I8 | Type::I16 | Type::I32)
    })?;
    let wide = view.operand(part, 0);
    let amount = (view.operation(wide) == Operation::Binary(BinaryOp::LShr))
        .then(|| view.as_integer(view.operand(wide, 1)))
        .flatten();
    match amount.filter(|&bits| bits % 8 == 0 && bits < view.ty(wide).bits().into()) {
        Some(bits) => Some((view.operand(wide, 0), bits as usize / 8)),
        None => Some((wide, 0)),
    }
}

/// Merges `last` with the stores right before it, which nothing else that touches memory may separate.
pub fn merge_stores(context: &mut Context, last: Value) -> Option<()> {
    let view = context.view();
    let ((source, _), (base, _)) = (stored_part(view, last)?, view.base_and_offset(view.operand(last, 1)));
    let earlier = std::iter::successors(Some(last), |&it| view.previous(it)).take(MAX_DISTANCE);
    let mut pieces = SmallVec::<[Piece; 12]>::new();
    let mut best = None;
    for store in earlier.filter(|&it| view.effect(it) != Effect::NONE || !view.always_continues(it)) {
        let Some((_, start)) = stored_part(view, store).filter(|&(other, _)| other == source) else { break };
        let (other, offset) = view.base_and_offset(view.operand(store, 1));
        let count = view.ty(view.operand(store, 0)).bytes() as usize;
        if other != base || pieces.len() + count > 8 {
            break;
        }
        pieces.extend((0..count).map(|byte| Piece {
            access: store,
            offset: offset.wrapping_add(byte as i64),
            place: start + byte,
        }));
        best = Run::of(view, &mut pieces).map(|run| (run, pieces.clone())).or(best);
    }
    let (run, pieces) = best?;
    let (pointer, access) = run.place(view)?;
    let mut builder = context.function.before(context.module, last);
    let mut value = if run.first_place == 0 {
        source
    } else {
        builder.binary_immediate(BinaryOp::LShr, source, 8 * run.first_place as i64)
    };
    value = builder.resize(CastOp::ZExt, value, run.ty);
    if run.is_reversed {
        value = builder.call_intrinsic(Intrinsic::Bswap, run.ty, &[value]);
    }
    builder.store(value, pointer, access);
    drop(builder);
    for piece in pieces {
        if !context.function.is_removed(piece.access) {
            cleanup::erase_with_operands(context.module, context.function, piece.access);
        }
    }
    Some(())
}
