//! Gives each piece a slot, and restates each access in terms of the pieces that it touches.

use llc_ir::{Access, AttachmentKind, Cursor, Intrinsic, Module, Operation, Type, Value};
use llc_opt_analysis::alias::Tags;
use llc_opt_core::{Function, debug};
use smallvec::SmallVec;

use super::pieces::{self, Piece};
use super::slices::{Kind, Slice, Survey};
use super::{align_of_slot, variables};
use crate::bulk::{Aligned, Bulk, Source};
use crate::bytes::{self, Inserter};

/// Erases `slot`. Returns pointers to the other memory whose accesses have been split too.
pub fn rewrite(
    module: &Module,
    function: &mut Function,
    slot: Value,
    survey: &Survey,
    pieces: &mut [Piece],
) -> Vec<Value> {
    for piece in pieces.iter_mut().filter(|piece| piece.matters()) {
        piece.slot = Some(add_slot(module, function, slot, piece));
    }
    let mut rewriter = Rewriter { code: Inserter { module, function, place: slot }, slot, neighbours: Vec::new() };
    for slice in &survey.slices {
        rewriter.code.place = slice.operand.user;
        rewriter.rewrite(slice, &pieces[pieces::touched_by(pieces, slice)]);
    }
    let neighbours = rewriter.neighbours;
    survey.void_accesses.iter().for_each(|&access| function.discard(access));
    survey.markers.iter().for_each(|&marker| split_marker(module, function, marker, pieces));
    for &(offset, _) in survey.offsets.iter().rev() {
        debug::salvage(module, function, offset);
        function.erase(offset);
    }
    variables::distribute(module, function, slot, pieces);
    function.erase(slot);
    neighbours
}

fn add_slot(module: &Module, function: &mut Function, old: Value, piece: &Piece) -> Value {
    let allocated = piece.ty.unwrap_or_else(|| module.types.array(Type::I8, piece.end - piece.origin));
    let align = align_of_slot(function, old).at_offset(piece.origin as i64);
    let operation = Operation::Alloca { allocated, align, is_inalloca: false, is_swifterror: false };
    let (ty, one) = (function.ty(old), function.integer(Type::I32, 1));
    let slot = function.before(module, old).insert(operation, ty, &[one], &[]);
    if !function.name(old).is_empty() {
        function.set_name(slot, &[function.name(old), format!(".{}", piece.start).as_bytes()].concat());
    }
    slot
}

/// A piece that is to be promoted needs only its start, and only so that no loop carries its value.
fn split_marker(module: &Module, function: &mut Function, marker: Value, pieces: &[Piece]) {
    let is_start = function.intrinsic_of(module, marker) == Some(Intrinsic::LifetimeStart);
    let helps_promotion = is_start && function.block(marker) != function.entry();
    for slot in pieces.iter().filter(|piece| piece.ty.is_none() || helps_promotion).filter_map(|piece| piece.slot) {
        let copy = function.duplicate(marker, Cursor::Before(marker));
        function.set_operand(copy, 1, slot);
    }
    function.erase(marker);
}

/// What a slice and a piece have in common.
#[derive(Clone, Copy)]
struct Part<'a> {
    piece: &'a Piece,
    /// From the start of the new slot, and from that of the slice.
    in_piece: u64,
    in_slice: u64,
    size: u64,
}

impl<'a> Part<'a> {
    fn new(slice: &Slice, piece: &'a Piece) -> Part<'a> {
        let start = slice.start.max(piece.start);
        Part {
            piece,
            in_piece: start - piece.origin,
            in_slice: start - slice.start,
            size: slice.end.min(piece.end) - start,
        }
    }

    /// The type in which the part is best moved.
    fn ty(&self, module: &Module) -> Type {
        let lanes = |ty: Type| {
            let lane = module.store_size(ty.element());
            let is_aligned = ty.is_vector() && self.in_piece.is_multiple_of(lane) && self.size.is_multiple_of(lane);
            is_aligned.then(|| {
                if self.size == lane { ty.element() } else { Type::vector(ty.element(), (self.size / lane) as u32) }
            })
        };
        let fitting = self.piece.ty.and_then(|ty| if self.size == self.piece.size() { Some(ty) } else { lanes(ty) });
        fitting.unwrap_or_else(|| bytes::integer_of(self.size))
    }
}

struct Rewriter<'a> {
    code: Inserter<'a>,
    slot: Value,
    neighbours: Vec<Value>,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, slice: &Slice, pieces: &[Piece]) {
        let (module, user) = (self.code.module, slice.operand.user);
        let parts: SmallVec<[Part; 4]> = pieces.iter().map(|piece| Part::new(slice, piece)).collect();
        let accessed = self.code.function.view(module).accessed(user).map(|(_, ty)| ty);
        let is_load = matches!(self.code.function.operation(user), Operation::Load(_));
        match (slice.kind, &parts[..], accessed) {
            (Kind::Pinned, &[part], _) => self.redirect(slice, part),
            (Kind::Bulk, ..) => self.split_bulk(slice, &parts),
            (_, &[part], Some(ty)) if part.size == module.store_size(ty) => {
                if part.piece.slot.is_some() && part.piece.ty.is_none_or(|own| own == ty) {
                    self.redirect(slice, part);
                } else if is_load {
                    let value = self.read(part, ty);
                    self.code.function.replace(user, value);
                } else {
                    self.write(part, self.code.function.operand(user, 0));
                    self.code.function.erase(user);
                }
            }
            _ if is_load => self.split_load(user, &parts),
            _ => self.split_store(user, &parts),
        }
    }

    fn start_of(&self, slot: Value) -> Aligned {
        Aligned { pointer: slot, align: align_of_slot(self.code.function, slot) }
    }

    /// Keeps the user, and gives it the new address.
    fn redirect(&mut self, slice: &Slice, part: Part) {
        let (user, slot) = (slice.operand.user, part.piece.slot.expect("the piece matters"));
        if self.code.function.is_phi(user) {
            self.code.place = self.slot;
        }
        let at = self.code.advance(self.start_of(slot), part.in_piece);
        let function = &mut *self.code.function;
        function.set_operand(user, slice.operand.index, at.pointer);
        match function.operation(user) {
            Operation::Phi => {
                let sources = function.block_operands(user).to_vec();
                let twins = (0..sources.len()).filter(|&index| sources[index] == sources[slice.operand.index]);
                twins.for_each(|index| function.set_operand(user, index, at.pointer));
            }
            _ if slice.kind == Kind::Pinned => {}
            Operation::Load(_) => function.set_operation(user, Operation::Load(Access::plain(at.align))),
            _ => function.set_operation(user, Operation::Store(Access::plain(at.align))),
        }
    }

    fn read(&mut self, part: Part, ty: Type) -> Value {
        let Some(start) = part.piece.slot.map(|slot| self.start_of(slot)) else { return self.code.function.undef(ty) };
        let Some(whole) = part.piece.ty else {
            let at = self.code.advance(start, part.in_piece);
            return self.code.load(ty, at, Tags::default());
        };
        let whole = self.code.load(whole, start, Tags::default());
        self.code.extract(whole, part.in_piece, ty)
    }

    fn write(&mut self, part: Part, value: Value) {
        let Some(start) = part.piece.slot.map(|slot| self.start_of(slot)) else { return };
        let (value, at) = match part.piece.ty {
            None => (value, self.code.advance(start, part.in_piece)),
            Some(ty) if part.size == part.piece.size() => (self.code.reinterpret(value, ty), start),
            Some(ty) => {
                let old = self.code.load(ty, start, Tags::default());
                (self.code.insert(old, part.in_piece, value), start)
            }
        };
        self.code.store(value, at, Tags::default());
    }

    /// Where `access` goes, if it is a plain load or store of other memory.
    fn far_end(&self, access: Value) -> Option<Aligned> {
        let view = self.code.function.view(self.code.module);
        let (Operation::Load(how) | Operation::Store(how)) = view.operation(access) else { return None };
        let (pointer, _) = view.accessed(access)?;
        let may_be_ours = |base| base == self.slot || matches!(view.operation(base), Operation::GetElementPtr { .. });
        let is_elsewhere = !view.underlying_object(pointer).as_value().is_some_and(may_be_ours);
        (how.is_plain() && is_elsewhere).then_some(Aligned { pointer, align: how.align })
    }

    /// An integer that is only stored elsewhere is a copy, whose parts need not be put together.
    fn split_load(&mut self, load: Value, parts: &[Part]) {
        let (module, function) = (self.code.module, &*self.code.function);
        let (ty, user) = (function.ty(load), function.users(load).next().filter(|_| function.has_one_use(load)));
        let copy = user.filter(|_| parts.len() <= 4).and_then(|store| Some((store, self.far_end(store)?)));
        let parts = parts.iter().filter(|part| part.piece.slot.is_some());
        let values: SmallVec<[_; 4]> = parts.map(|&part| (part.in_slice, self.read(part, part.ty(module)))).collect();
        if let Some((store, destination)) = copy {
            self.code.place = store;
            for (offset, value) in values {
                let at = self.code.advance(destination, offset);
                self.code.store(value, at, Tags::of(self.code.function, store));
            }
            self.neighbours.push(destination.pointer);
            self.code.function.erase(store);
            return self.code.function.erase(load);
        }
        let mut sum = None;
        for (offset, value) in values {
            let placed = self.code.widen(value, offset, module.store_size(ty));
            sum = Some(sum.map_or(placed, |sum| self.code.join(sum, placed)));
        }
        let sum = sum.unwrap_or_else(|| self.code.function.undef(ty));
        self.code.function.replace(load, sum);
    }

    fn split_store(&mut self, store: Value, parts: &[Part]) {
        let value = self.code.function.operand(store, 0);
        let source = self.far_end(value).filter(|_| self.code.function.has_one_use(value) && parts.len() <= 4);
        for &part in parts.iter().filter(|part| part.piece.slot.is_some()) {
            let ty = part.ty(self.code.module);
            let piece = match source {
                Some(source) => {
                    self.code.place = value;
                    let at = self.code.advance(source, part.in_slice);
                    self.code.load(ty, at, Tags::of(self.code.function, value))
                }
                None => self.code.extract(value, part.in_slice, ty),
            };
            self.code.place = store;
            self.write(part, piece);
        }
        self.code.function.erase(store);
        if let Some(source) = source {
            self.neighbours.push(source.pointer);
            self.code.function.erase(value);
        }
    }

    fn split_bulk(&mut self, slice: &Slice, parts: &[Part]) {
        let call = slice.operand.user;
        let bulk = Bulk::of(self.code.function.view(self.code.module), call).expect("it is not volatile");
        let is_written = slice.operand.index == 1;
        for &part in parts.iter().filter(|part| part.piece.slot.is_some()) {
            let tags = Tags { ty: self.member_tag(call, part), ..bulk.tags };
            match (part.piece.ty.map(|_| part.ty(self.code.module)), bulk.source) {
                (None, _) => self.shorten_bulk(bulk, part, is_written),
                (Some(ty), Source::Byte(byte)) => {
                    let value = self.code.repeat(byte, ty);
                    self.write(part, value);
                }
                (Some(ty), Source::Memory(source)) if is_written => {
                    let at = self.code.advance(source, part.in_slice);
                    let value = self.code.load(ty, at, tags);
                    self.write(part, value);
                }
                (Some(ty), Source::Memory(_)) => {
                    let (value, at) = (self.read(part, ty), self.code.advance(bulk.destination, part.in_slice));
                    self.code.store(value, at, tags);
                }
            }
        }
        self.neighbours.extend(if is_written { bulk.copied() } else { Some(bulk.destination) }.map(|it| it.pointer));
        self.code.function.erase(call);
    }

    /// The other end is not in this slot, so the two cannot overlap.
    fn shorten_bulk(&mut self, bulk: Bulk, part: Part, is_written: bool) {
        let near = self.code.advance(self.start_of(part.piece.slot.expect("the piece matters")), part.in_piece);
        let (destination, source) = match bulk.source {
            Source::Byte(_) => (near, bulk.source),
            Source::Memory(far) if is_written => (near, Source::Memory(self.code.advance(far, part.in_slice))),
            Source::Memory(_) => (self.code.advance(bulk.destination, part.in_slice), Source::Memory(near)),
        };
        let intrinsic = if bulk.intrinsic == Intrinsic::Memmove { Intrinsic::Memcpy } else { bulk.intrinsic };
        let length = self.code.length(part.size);
        self.code.bulk(&Bulk { intrinsic, destination, source, length, tags: bulk.tags });
    }

    /// The `!tbaa` for a part of a copy: `!tbaa.struct` lists the offset, the size and the tag of each member.
    fn member_tag(&self, call: Value, part: Part) -> Option<llc_ir::NodeId> {
        let function = &*self.code.function;
        let Some(members) = function.attachment(call, AttachmentKind::TBAA_STRUCT) else {
            return function.attachment(call, AttachmentKind::TBAA);
        };
        let (members, _) = function.metadata(self.code.module).node(members).operands.as_chunks::<3>();
        let first = members.partition_point(|member| member[0].as_integer() < Some(part.in_slice));
        let [offset, size, tag] = members.get(first)?;
        let is_alone = members.get(first + 1).is_none_or(|next| next[0] != *offset);
        tag.as_node()
            .filter(|_| is_alone && offset.as_integer() == Some(part.in_slice) && size.as_integer() == Some(part.size))
    }
}
