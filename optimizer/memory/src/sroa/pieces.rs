//! Cuts a slot wherever a slice starts or ends, except within those that cannot be cut, and gives each piece a type.

use std::ops::Range;

use llc_ir::{Module, Operation, Type, Value};
use llc_opt_core::View;

use super::slices::{Kind, Slice};
use crate::bytes::{self, MAX_INTEGER_BYTES};

/// The widest integer that is made up for a piece.
const MAX_INVENTED_BYTES: u64 = 16;

#[derive(Clone, Default)]
pub struct Piece {
    pub start: u64,
    pub end: u64,
    /// `None` if it stays in memory.
    pub ty: Option<Type>,
    /// What takes its place. A piece whose contents never matter has none.
    pub slot: Option<Value>,
    /// The offset in the old slot at which the new one starts. A pinned piece keeps its alignment by starting early.
    pub origin: u64,
    usage: Usage,
}

#[derive(Clone, Default)]
struct Usage {
    is_read: bool,
    is_written: bool,
    is_pinned: bool,
    /// The best of the types in which all of it is accessed.
    whole: Option<Type>,
    /// Whether anything else touches it than accesses in that type, and copies of all of it.
    is_mixed: bool,
    has_copy: bool,
    has_integer: bool,
    /// The element of a vector that is accessed in a part of it.
    lane: Option<Type>,
    has_odd_type: bool,
}

impl Piece {
    pub fn size(&self) -> u64 {
        self.end - self.start
    }

    /// Whether something may read what has been written.
    pub fn matters(&self) -> bool {
        self.usage.is_read && self.usage.is_written
    }
}

/// The indices of the pieces that `slice` touches.
pub fn touched_by(pieces: &[Piece], slice: &Slice) -> Range<usize> {
    let first = pieces.partition_point(|piece| piece.end <= slice.start);
    first..first + pieces[first..].iter().take_while(|piece| piece.start < slice.end).count()
}

/// Whether the slot would stay as it is.
pub fn is_whole(view: View, slot: Value, pieces: &[Piece]) -> bool {
    let is_all = |piece: &Piece| piece.origin == 0 && Some(piece.end) == view.alloca_bytes(slot);
    matches!(pieces, [piece] if piece.ty.is_none() && piece.matters() && is_all(piece))
}

/// In the order of their offsets. `None` if the rewritten accesses would be more than `budget`.
pub fn cut(view: View, slot: Value, slices: &[Slice], budget: &mut usize) -> Option<Vec<Piece>> {
    let mut pieces: Vec<Piece> =
        cuts(slices).windows(2).map(|ends| Piece { start: ends[0], end: ends[1], ..Piece::default() }).collect();
    let mut allowance = (*budget).min(8 * slices.len() + 2048);
    for slice in slices {
        let touched = touched_by(&pieces, slice);
        *budget = budget.saturating_sub(touched.len());
        allowance = allowance.checked_sub(touched.len())?;
        pieces[touched].iter_mut().for_each(|piece| note(view, piece, slice));
    }
    pieces.retain(|piece| piece.usage.is_read || piece.usage.is_written);
    let align = super::align_of_slot(&view, slot).bytes();
    for piece in &mut pieces {
        piece.ty = type_for(view, slot, piece);
        piece.origin = piece.start - if piece.usage.is_pinned { piece.start % align } else { 0 };
    }
    Some(pieces)
}

fn cuts(slices: &[Slice]) -> Vec<u64> {
    // At one offset, the ends come before the starts.
    let events = slices.iter().flat_map(|slice| {
        let weight = i32::from(matches!(slice.kind, Kind::Scalar | Kind::Pinned));
        [(slice.start, weight), (slice.end, -weight)]
    });
    let mut events: Vec<(u64, i32)> = events.collect();
    events.sort_unstable();
    let (mut cuts, mut open) = (Vec::new(), 0);
    for (offset, change) in events {
        if (open == 0 || open + change == 0) && cuts.last() != Some(&offset) {
            cuts.push(offset);
        }
        open += change;
    }
    cuts
}

fn note(view: View, piece: &mut Piece, slice: &Slice) {
    let (user, usage) = (slice.operand.user, &mut piece.usage);
    let covers = slice.start <= piece.start && piece.end <= slice.end;
    let reads = if slice.kind == Kind::Bulk { slice.operand.index == 2 } else { view.ty(user) != Type::VOID };
    usage.is_pinned |= slice.kind == Kind::Pinned;
    usage.is_read |= reads || usage.is_pinned;
    usage.is_written |= !reads || usage.is_pinned;
    usage.has_copy |= slice.kind == Kind::Bulk;
    usage.is_mixed |= !covers;
    let Some((_, ty)) = view.accessed(user) else { return };
    usage.has_odd_type |= !bytes::is_convertible(view.module, ty);
    usage.has_integer |= ty.is_integer();
    if covers && view.module.store_size(ty) == piece.end - piece.start {
        usage.is_mixed |= usage.whole.is_some_and(|known| known != ty);
        usage.whole = usage.whole.into_iter().chain([ty]).min_by_key(|&ty| rank(view.module, ty));
    } else {
        usage.is_mixed = true;
        usage.lane =
            usage.lane.or(Some(ty.element()).filter(|_| ty.is_vector() && bytes::is_whole_bytes(view.module, ty)));
    }
}

/// A pointer comes first, since its provenance would not survive as an integer.
fn rank(module: &Module, ty: Type) -> u8 {
    match ty {
        _ if !bytes::is_whole_bytes(module, ty) => 4,
        _ if ty.is_pointer() => 0,
        _ if ty.is_vector() => 1,
        _ if ty.is_integer() => 2,
        _ => 3,
    }
}

fn type_for(view: View, slot: Value, piece: &Piece) -> Option<Type> {
    let (usage, size) = (&piece.usage, piece.size());
    let is_uniform = !usage.is_mixed && !usage.has_copy;
    if usage.is_pinned || usage.has_odd_type && !is_uniform {
        return None;
    }
    if let Some(ty) = usage.whole.filter(|&ty| is_uniform || bytes::is_whole_bytes(view.module, ty)) {
        return Some(ty);
    }
    let vector = usage.lane.filter(|_| size <= MAX_INTEGER_BYTES).and_then(|lane| {
        let lane_size = view.module.store_size(lane);
        size.is_multiple_of(lane_size).then(|| Type::checked_vector(lane, (size / lane_size) as u32))?
    });
    let is_accessed = usage.is_mixed || usage.has_integer;
    let fits_integer = if is_accessed { size <= MAX_INVENTED_BYTES } else { matches!(size, 1 | 2 | 4 | 8) };
    let declared = || declared_type(view, slot, piece).filter(|ty| !usage.has_integer || ty.is_pointer());
    vector.or_else(declared).or_else(|| fits_integer.then(|| bytes::integer_of(size)))
}

/// The scalar or vector that the slot's own type has in just these bytes.
fn declared_type(view: View, slot: Value, piece: &Piece) -> Option<Type> {
    let Operation::Alloca { allocated: mut ty, .. } = view.operation(slot) else { return None };
    let (module, mut offset) = (view.module, piece.start);
    while module.types.is_aggregate(ty) {
        let index = match module.types.as_array(ty) {
            Some((element, _)) => offset.checked_div(module.size_of(element))?,
            None => module.field_offsets(ty).partition_point(|&start| start <= offset).checked_sub(1)? as u64,
        };
        (offset, ty) = (offset - module.field_offset(ty, index), module.types.member(ty, index)?);
    }
    let is_plain = bytes::is_convertible(module, ty) && bytes::is_whole_bytes(module, ty);
    (is_plain && offset == 0 && module.store_size(ty) == piece.size()).then_some(ty)
}
