//! Replaces stores that fill or copy an array by `memset`, `memcpy` or `memmove` ahead of their loop.

use llc_ir::graph::Loops;
use llc_ir::{Align, Attribute, AttributeKind, Intrinsic, Operation, Statistic, Type, Value};
use llc_opt_analysis::Context;
use llc_opt_analysis::alias::{AliasAnalysis, Location, Size};
use llc_opt_analysis::evolution::{Evolution, Expander, Expression};
use llc_opt_analysis::loop_form::{self, Shape};
use llc_opt_core::attributes::{self, SetEdits};
use llc_opt_core::{Effect, Library, View, cleanup};
use smallvec::SmallVec;

static FILLS: Statistic = Statistic { pass: "loop-idiom", description: "Number of memsets formed from loop stores" };
static COPIES: Statistic =
    Statistic { pass: "loop-idiom", description: "Number of memcpys and memmoves formed from loop loads and stores" };

/// Larger loops are left alone.
const MAX_INSTRUCTIONS: usize = 256;

/// Bytes that an instruction touches in each iteration, at an address that moves evenly.
#[derive(Clone, Copy)]
struct Sweep {
    instruction: Value,
    pointer: Value,
    start: Expression,
    stride: Expression,
    bytes: Expression,
    align: Align,
}

#[derive(Clone, Copy, PartialEq)]
enum Filler {
    Constant(u8),
    Invariant(Value),
}

struct Finder<'a, 'b> {
    context: &'a mut Context<'b>,
    evolution: &'a mut Evolution,
    aliases: &'a mut AliasAnalysis<'b>,
    loops: &'a Loops,
    shape: Shape,
    count: Expression,
    accesses: Vec<Value>,
    /// The operands of what has been erased.
    leftovers: &'a mut Vec<Value>,
}

pub fn run(context: &mut Context) {
    let (loops, dominators) = (context.function.loops(), context.function.dominators());
    let (mut evolution, mut leftovers) = (Evolution::new(context.function), Vec::new());
    let mut aliases = AliasAnalysis::new(context);
    for id in loops.iter().rev().filter(|_| !context.options.keeps_library_calls) {
        let view = context.view();
        let Some((shape, accesses)) =
            Shape::of(&view, &loops, id).and_then(|shape| Some((shape, accesses(view, &loops, shape)?)))
        else {
            continue;
        };
        let mut writers: SmallVec<[Value; 8]> =
            accesses.iter().copied().filter(|&it| is_candidate(view, &loops, shape, it)).collect();
        if writers.is_empty() {
            continue;
        }
        let counts = evolution.counts(view, id);
        let Some(count) = counts.exact.filter(|_| counts.max != Some(0)) else { continue };
        if !evolution.inner_cycles_end(view, id) {
            continue;
        }
        writers.retain(|it| {
            let block = view.block(*it);
            loops.innermost(block) == Some(id)
                && counts.exits.iter().all(|exit| dominators.dominates(block, exit.block))
        });
        aliases.forget_objects();
        let (aliases, evolution, leftovers) = (&mut aliases, &mut evolution, &mut leftovers);
        Finder { context, evolution, aliases, loops: &loops, shape, count, accesses, leftovers }.replace(&writers);
    }
    for value in leftovers {
        cleanup::erase_if_dead(context.module, context.function, value);
    }
}

/// What touches memory in a loop that is small, and in which all calls return.
fn accesses(view: View, loops: &Loops, shape: Shape) -> Option<Vec<Value>> {
    let mut accesses = Vec::new();
    for (index, instruction) in loop_form::instructions(&view, loops, shape.id).enumerate() {
        (index < MAX_INSTRUCTIONS && view.always_continues(instruction)).then_some(())?;
        accesses.extend((view.effect(instruction) != Effect::NONE).then_some(instruction));
    }
    Some(accesses)
}

fn is_candidate(view: View, loops: &Loops, shape: Shape, writer: Value) -> bool {
    filler(view, loops, shape, writer).is_some() || source(view, writer).is_some()
}

/// The byte that a store or a `memset` writes everywhere.
fn filler(view: View, loops: &Loops, shape: Shape, writer: Value) -> Option<Filler> {
    let value = match view.operation(writer) {
        Operation::Store(_) => view.operand(writer, 0),
        _ => view.arguments_of(view.called_intrinsic(writer).filter(|&it| it == Intrinsic::Memset).map(|_| writer)?)[1],
    };
    let ty = view.ty(value);
    if view.is_zero(value) {
        return Some(Filler::Constant(0));
    }
    match view.as_int(value).filter(|_| ty.element_bits().is_multiple_of(8)) {
        Some(number) => {
            let bytes = &number.unsigned().to_le_bytes()[..number.bits() as usize / 8];
            bytes.iter().all(|&byte| byte == bytes[0]).then_some(Filler::Constant(bytes[0]))
        }
        None => (ty == Type::I8 && loop_form::is_invariant(&view, loops, shape.id, value))
            .then_some(Filler::Invariant(value)),
    }
}

/// The load that a store copies, or a `memcpy` itself.
fn source(view: View, writer: Value) -> Option<Value> {
    match view.operation(writer) {
        Operation::Store(_) => {
            Some(view.operand(writer, 0)).filter(|&it| matches!(view.operation(it), Operation::Load(_)))
        }
        _ => (view.called_intrinsic(writer) == Some(Intrinsic::Memcpy)).then_some(writer),
    }
}

impl Finder<'_, '_> {
    fn replace(&mut self, writers: &[Value]) {
        let sweeps: SmallVec<[Sweep; 8]> = writers.iter().filter_map(|&it| self.sweep(it, 0)).collect();
        for &sweep in &sweeps {
            if !self.context.function.is_removed(sweep.instruction) && self.fill(sweep, &sweeps).is_none() {
                self.copy(sweep);
            }
        }
    }

    /// That of a plain access, or of an argument of a `memset` or `memcpy`.
    fn sweep(&mut self, instruction: Value, argument: usize) -> Option<Sweep> {
        let view = self.context.view();
        let (pointer, bytes, align) = match view.operation(instruction).access() {
            Some(access) => {
                let (pointer, ty) =
                    view.accessed(instruction).filter(|it| access.is_plain() && it.1.as_compound().is_none())?;
                let bytes =
                    Some(view.module.store_size(ty)).filter(|bytes| 8 * bytes == view.module.layout().bits_of(ty))?;
                (pointer, self.evolution.constant(Type::I64, bytes as i64), access.align)
            }
            None => {
                let arguments = view.arguments_of(instruction);
                (arguments[argument], self.evolution.of_resized(view, arguments[2], Type::I64, false), Align::ONE)
            }
        };
        let recurrence = self.evolution.recurrence_of(view, pointer, self.shape.id)?;
        let is_plain = view.attachment(instruction, llc_ir::AttachmentKind::NONTEMPORAL).is_none();
        is_plain.then_some(Sweep {
            instruction,
            pointer,
            start: recurrence.start,
            stride: recurrence.step,
            bytes,
            align,
        })
    }

    fn is_dense(&mut self, sweep: Sweep) -> bool {
        sweep.stride == sweep.bytes || self.evolution.scale(sweep.stride, -1) == sweep.bytes
    }

    /// Joins the neighbouring stores of the same byte, as those of the fields of a record are.
    fn fill(&mut self, mut whole: Sweep, sweeps: &[Sweep]) -> Option<()> {
        let (view, loops, shape) = (self.context.function.view(self.context.module), self.loops, self.shape);
        let byte = filler(view, loops, shape, whole.instruction).filter(|_| view.may_call(Library::Memset))?;
        let mut parts = SmallVec::<[Sweep; 4]>::from_elem(whole, 1);
        while self.evolution.as_constant(whole.bytes).is_some_and(|it| it > 0) && parts.len() < sweeps.len() {
            let end = self.evolution.add(whole.start, whole.bytes);
            let follows =
                |it: &&Sweep| (it.start, it.stride) == (end, whole.stride) && !view.is_removed(it.instruction);
            let Some(&next) =
                sweeps.iter().find(follows).filter(|it| filler(view, loops, shape, it.instruction) == Some(byte))
            else {
                break;
            };
            whole.bytes = self.evolution.add(whole.bytes, next.bytes);
            parts.push(next);
        }
        let stores: SmallVec<[Value; 4]> = parts.iter().map(|part| part.instruction).collect();
        (self.is_dense(whole) && !parts.iter().any(|&part| self.is_touched(part, Effect::BOTH, &stores)))
            .then_some(())?;
        let byte = match byte {
            Filler::Constant(byte) => self.context.function.integer(Type::I8, byte.into()),
            Filler::Invariant(value) => value,
        };
        self.emit(Intrinsic::Memset, &[whole], Some(byte), &stores);
        self.context.count(&FILLS, 1);
        Some(())
    }

    fn copy(&mut self, to: Sweep) -> Option<()> {
        let reader = source(self.context.view(), to.instruction)?;
        let from = self.sweep(reader, 1).filter(|from| from.stride == to.stride && self.accesses.contains(&reader))?;
        let own = [to.instruction, reader];
        (self.is_dense(to) && !self.is_touched(to, Effect::BOTH, &own) && !self.is_touched(from, Effect::WRITE, &own))
            .then_some(())?;
        let overlaps = self.may_overlap(to, from);
        if overlaps {
            // Each element must be read before the loop gets to write it.
            let (ahead, stride) =
                (self.evolution.constant_difference(from.start, to.start)?, self.evolution.as_constant(to.stride)?);
            (ahead.signum() == stride.signum() && self.context.function.use_count(reader) <= 1).then_some(())?;
        }
        let (intrinsic, library) =
            if overlaps { (Intrinsic::Memmove, Library::Memmove) } else { (Intrinsic::Memcpy, Library::Memcpy) };
        self.context.view().may_call(library).then_some(())?;
        self.emit(intrinsic, &[to, from], None, &[to.instruction]);
        self.context.count(&COPIES, 1);
        Some(())
    }

    /// All that a sweep may touch.
    fn location(&self, sweep: Sweep) -> Location {
        let tags = llc_opt_analysis::alias::Tags::of(self.context.function, sweep.instruction);
        Location::new(sweep.pointer, Size::Around).tagged(tags).across(self.shape.header)
    }

    fn may_overlap(&mut self, first: Sweep, second: Sweep) -> bool {
        let (ours, theirs) = (self.location(first), self.location(second));
        self.aliases.may_alias(self.context.view(), &ours, &theirs) && self.are_apart(first, second).is_none()
    }

    fn is_touched(&mut self, sweep: Sweep, wanted: Effect, except: &[Value]) -> bool {
        let location = self.location(sweep);
        (0..self.accesses.len()).any(|index| {
            let (view, other) = (self.context.view(), self.accesses[index]);
            let is_access = view.operation(other).access().is_some();
            !except.contains(&other)
                && self.aliases.effect_on(view, other, &location) & wanted != Effect::NONE
                && !(is_access && self.sweep(other, 0).and_then(|other| self.are_apart(sweep, other)).is_some())
        })
    }

    /// For two parts of one object, such as arrays in a record.
    fn are_apart(&mut self, first: Sweep, second: Sweep) -> Option<()> {
        let most = i128::from(self.evolution.counts(self.context.view(), self.shape.id).max?);
        let extent = |sweep: Sweep, offset: i64| {
            let [stride, bytes] = [sweep.stride, sweep.bytes].map(|it| self.evolution.as_constant(it).map(i128::from));
            let travel = Some(stride?.checked_mul(most)?).filter(|travel| travel.abs() < 1 << 60)?;
            Some(i128::from(offset) + travel.min(0)..i128::from(offset) + travel.max(0) + bytes?)
        };
        let (ours, theirs) =
            (extent(first, 0)?, extent(second, self.evolution.constant_difference(second.start, first.start)?)?);
        (ours.end <= theirs.start || theirs.end <= ours.start).then_some(())
    }

    fn emit(&mut self, intrinsic: Intrinsic, sweeps: &[Sweep], byte: Option<Value>, replaced: &[Value]) {
        let (module, function, evolution) = (self.context.module, &mut *self.context.function, &mut *self.evolution);
        let (place, mut expander) = (function.terminator(self.shape.preheader), Expander::default());
        let trips = evolution.trips(function.view(module), self.shape.id, self.count, Type::I64);
        let mut arguments = SmallVec::<[Value; 4]>::new();
        for sweep in sweeps {
            let travel = evolution.multiply(trips, sweep.stride);
            let last = evolution.sum(Type::I64, 0, &[(sweep.start, 1), (travel, 1), (sweep.stride, -1)]);
            let lowest = if sweep.stride == sweep.bytes { sweep.start } else { last };
            arguments.push(expander.expand(evolution, module, function, lowest, place));
        }
        let length = evolution.multiply(trips, sweeps[0].bytes);
        arguments.extend(byte);
        arguments.extend([expander.expand(evolution, module, function, length, place), function.boolean(false)]);
        let call = function.before(module, place).call_intrinsic(intrinsic, Type::VOID, &arguments);
        function.set_location(call, function.location(replaced[0]));
        function.call_site_mut(call).attributes = attributes::edited(module, llc_ir::AttributeListId::EMPTY, |list| {
            for (index, sweep) in sweeps.iter().enumerate() {
                let set = attributes::parameter_mut(list, index);
                *set = set.with([Attribute::integer(AttributeKind::Align, sweep.align.bytes())]);
            }
        });
        for &writer in replaced {
            function.erase(writer);
            self.leftovers.extend_from_slice(function.operands(writer));
        }
        self.accesses.retain(|&it| {
            !function.is_removed(it) && (function.is_used(it) || function.view(module).has_side_effects(it))
        });
    }
}
