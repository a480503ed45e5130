//! Removes copies of memory, by reading from where the bytes came from or by writing them where they are going.
//!
//! Front ends make a temporary for each aggregate that is passed, returned or moved, and those that sroa cannot split
//! end up here.

mod arguments;
mod call_slot;
mod fills;
mod stack_move;

use llc_ir::{Intrinsic, Module, Operation, Statistic, Statistics, Type, Value};
use llc_opt_analysis::alias::{Alias, AliasAnalysis, Kind, Location, Tags};
use llc_opt_analysis::memory_ssa::{Definition, MemorySsa};
use llc_opt_analysis::{Context, fold};
use llc_opt_core::address::Base;
use llc_opt_core::{Function, Library, View, cleanup};

use crate::bulk::{Aligned, Bulk, Source};
use crate::bytes::Inserter;

const PASS: &str = "memcpyopt";
static VOID: Statistic = Statistic { pass: PASS, description: "Number of copies that change nothing" };
static FORWARDED: Statistic = Statistic { pass: PASS, description: "Number of copies given an earlier source" };
static FILLED: Statistic = Statistic { pass: PASS, description: "Number of copies turned into memset" };
static DISJOINT: Statistic = Statistic { pass: PASS, description: "Number of calls of memmove turned into memcpy" };
static CAPPED: Statistic = Statistic { pass: PASS, description: "Number of searches for writes cut short" };

/// How many writes one search looks at, and how often one copy is rewritten.
const MAX_WRITES: usize = 100;
const MAX_REWRITES: usize = 4;

/// A longer constant is not searched for a repeated byte.
const MAX_CONSTANT_BYTES: u64 = 1 << 16;

const COPIES: [Intrinsic; 3] = [Intrinsic::Memcpy, Intrinsic::Memmove, Intrinsic::MemcpyInline];

pub fn run(context: &mut Context) {
    fills::merge_stores(context);
    if !COPIES.iter().any(|&copy| context.function.contents().has_intrinsic(copy)) {
        return;
    }
    let (view, cfg) = (context.view(), context.function.cfg());
    let instructions = cfg.reverse_post_order().iter().flat_map(|&block| view.function.instructions(block));
    let calls: Vec<Value> = instructions.filter(|&it| view.operation(it).call_site().is_some()).collect();
    if !calls.iter().any(|&call| view.called_intrinsic(call).is_some_and(|it| COPIES.contains(&it))) {
        return;
    }
    let mut pass = Copies {
        module: context.module,
        limit: context.cap(MAX_WRITES),
        memory: MemorySsa::of(view, context.cap(MAX_WRITES)),
        aliases: AliasAnalysis::new(context),
        function: context.function,
        statistics: context.statistics,
    };
    calls.into_iter().for_each(|call| pass.visit(call));
    pass.statistics.add(&CAPPED, pass.memory.capped);
}

struct Copies<'a> {
    module: &'a Module,
    function: &'a mut Function,
    statistics: &'a mut Statistics,
    aliases: AliasAnalysis<'a>,
    memory: MemorySsa,
    limit: usize,
}

/// What last wrote some memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Writer {
    /// It is undefined.
    Nobody,
    /// This may have, and nothing since.
    Instruction(Value),
    Unknown,
}

impl Copies<'_> {
    fn view(&self) -> View<'_> {
        self.function.view(self.module)
    }

    fn visit(&mut self, mut call: Value) {
        if !self.function.is_removed(call) && self.view().called_intrinsic(call).is_none() {
            return self.forward_arguments(call);
        }
        for _ in 0..MAX_REWRITES {
            let copy = Bulk::of(self.view(), call).filter(|_| !self.function.is_removed(call));
            let Some(rewritten) = copy.and_then(|copy| self.improve(call, &copy)) else { return };
            call = rewritten;
        }
    }

    /// Returns what has replaced the copy, if that may be improved further.
    fn improve(&mut self, call: Value, copy: &Bulk) -> Option<Value> {
        let view = self.function.view(self.module);
        let (source, destination) = (copy.read(view)?, copy.written(view));
        let overlap = self.overlap(&destination, &source);
        if overlap == Alias::Must || copy.bytes(self.view()) == Some(0) {
            return self.erase(call, &VOID);
        }
        if overlap == Alias::No && copy.intrinsic == Intrinsic::Memmove {
            return self.replace(call, &Bulk { intrinsic: Intrinsic::Memcpy, ..*copy }, &DISJOINT);
        }
        if let Some(byte) = self.repeated_constant(copy) {
            return self.fill(call, copy, byte);
        }
        match self.writer(call, &source) {
            Writer::Nobody => return self.erase(call, &VOID),
            Writer::Instruction(writer) if self.write_in_place(writer, call, copy).is_some() => return None,
            Writer::Instruction(writer) => match self.origin(writer, call, &source).map(|it| (it.0.source, it.1)) {
                Some((Source::Byte(byte), _)) => return self.fill(call, copy, byte),
                Some((Source::Memory(earlier), offset)) if copy.intrinsic != Intrinsic::MemcpyInline => {
                    return self.forward(call, copy, earlier, offset);
                }
                _ => {}
            },
            Writer::Unknown => {}
        }
        self.merge_slots(call, copy);
        None
    }

    /// Of the two ends of a copy, whose tags say nothing of each other.
    fn overlap(&mut self, destination: &Location, source: &Location) -> Alias {
        let view = self.function.view(self.module);
        let [destination, source] = [destination, source].map(|it| it.tagged(Tags::default()));
        if self.aliases.is_constant(view, &source) {
            Alias::No
        } else {
            self.aliases.alias(view, &destination, &source)
        }
    }

    fn writer(&mut self, reader: Value, location: &Location) -> Writer {
        let view = self.function.view(self.module);
        let location = &location.tagged(Tags::default());
        let object = self.aliases.object(view, location.pointer);
        let is_born = |marker| {
            view.called_intrinsic(marker) == Some(Intrinsic::LifetimeStart)
                && object.base == Base::Value(view.operand(marker, 1))
        };
        match self.memory.clobber(view, &mut self.aliases, reader, location).map(|it| self.memory.definition(it)) {
            Some(Definition::Entry) if object.kind == Kind::Stack => Writer::Nobody,
            Some(Definition::Write { instruction, .. }) if view.is_removed(instruction) => Writer::Unknown,
            Some(Definition::Write { instruction, .. }) if is_born(instruction) => Writer::Nobody,
            Some(Definition::Write { instruction, .. }) => Writer::Instruction(instruction),
            _ => Writer::Unknown,
        }
    }

    /// If `writer` fills or copies all of `location`, from a source that is the same still at `reader`: that, and where
    /// the location starts in it.
    fn origin(&mut self, writer: Value, reader: Value, location: &Location) -> Option<(Bulk, u64)> {
        let view = self.function.view(self.module);
        let earlier = Bulk::of(view, writer)?;
        let start = *self.aliases.address(view, earlier.destination.pointer);
        let offset = u64::try_from(self.aliases.address(view, location.pointer).distance_from(&start)?).ok()?;
        let covers = match location.size.exact().zip(earlier.bytes(view)) {
            Some((bytes, available)) => offset.checked_add(bytes)? <= available,
            None => offset == 0 && Bulk::of(view, reader)?.length == earlier.length,
        };
        covers.then_some(())?;
        if let Some(source) = earlier.read(view) {
            let may_clobber_itself =
                earlier.intrinsic == Intrinsic::Memmove && self.overlap(&earlier.written(view), &source) != Alias::No;
            let view = self.function.view(self.module);
            let source = source.tagged(Tags::default());
            (!may_clobber_itself
                && !self.memory.is_written_between(view, &mut self.aliases, (writer, reader), &source))
            .then_some(())?;
        }
        Some((earlier, offset))
    }

    fn forward(&mut self, call: Value, copy: &Bulk, earlier: Aligned, offset: u64) -> Option<Value> {
        let view = self.function.view(self.module);
        let (own, destination) = (copy.copied()?.pointer, copy.written(view));
        let mut start = *self.aliases.address(view, earlier.pointer);
        start.offset = start.offset.wrapping_add(offset as i64);
        self.aliases.address(view, own).distance_from(&start).is_none_or(|distance| distance != 0).then_some(())?;
        let source = Inserter { module: self.module, function: self.function, place: call }.advance(earlier, offset);
        let intrinsic = match self.overlap(&destination, &Location::new(source.pointer, destination.size)) {
            Alias::No | Alias::Must => Intrinsic::Memcpy,
            Alias::May | Alias::Partial(_) => Intrinsic::Memmove,
        };
        self.replace(
            call,
            &Bulk { intrinsic, source: Source::Memory(source), tags: Tags::default(), ..*copy },
            &FORWARDED,
        )
    }

    fn repeated_constant(&mut self, copy: &Bulk) -> Option<Value> {
        let (view, source) = (self.view(), copy.copied()?.pointer);
        let length = copy.bytes(view).filter(|&length| length <= MAX_CONSTANT_BYTES)? as usize;
        let uniform = |length| {
            fold::bytes(view, source, length).filter(|it| it.len() == length && it.iter().all(|&byte| byte == it[0]))
        };
        let byte = *uniform(length.min(64)).and_then(|_| uniform(length))?.first()?;
        Some(self.function.integer(Type::I8, byte.into()))
    }

    fn fill(&mut self, call: Value, copy: &Bulk, byte: Value) -> Option<Value> {
        let is_inline = copy.intrinsic == Intrinsic::MemcpyInline;
        let intrinsic = if is_inline { Intrinsic::MemsetInline } else { Intrinsic::Memset };
        (is_inline || self.view().may_call(Library::Memset)).then_some(())?;
        self.replace(call, &Bulk { intrinsic, source: Source::Byte(byte), ..*copy }, &FILLED)
    }

    fn replace(&mut self, call: Value, new: &Bulk, statistic: &'static Statistic) -> Option<Value> {
        let new = Inserter { module: self.module, function: self.function, place: call }.bulk(new);
        self.memory.replace(call, new);
        self.erase(call, statistic);
        Some(new)
    }

    fn erase(&mut self, call: Value, statistic: &'static Statistic) -> Option<Value> {
        cleanup::erase_with_operands(self.module, self.function, call);
        self.statistics.add(statistic, 1);
        None
    }

    /// Whether `at` has this alignment, or has been given it.
    fn align(&mut self, at: Aligned, wanted: llc_ir::Align) -> bool {
        let view = self.view();
        if at.align.max(llc_opt_analysis::pointers::known_align(view, at.pointer)) >= wanted {
            return true;
        }
        let (base, offset) = view.base_and_offset(at.pointer);
        let slot = base.as_value().filter(|&slot| view.is_static_alloca(slot) && wanted.at_offset(offset) == wanted);
        let Some((slot, Operation::Alloca { allocated, is_inalloca, is_swifterror, .. })) =
            slot.map(|it| (it, view.operation(it)))
        else {
            return false;
        };
        self.function.set_operation(slot, Operation::Alloca { allocated, align: wanted, is_inalloca, is_swifterror });
        true
    }
}
