//! Keeps memory at an invariant address in a register while a loop runs.
//!
//! The loads go if nothing else in the loop writes that memory. The stores also go, to the exits, if nothing else reads
//! it, and if no other thread could notice a store that would not have happened.

use llc_ir::{Access, Align, Block, Operation, Statistic, Type, Value};
use llc_opt_analysis::alias::{Alias, Kind, Location, Place, Tags};
use llc_opt_analysis::{capture, loop_form, pointers};
use llc_opt_core::{Effect, SsaUpdater, cleanup, debug};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Mover;

static PROMOTED: Statistic =
    Statistic { pass: "licm", description: "Number of memory locations promoted to registers" };
static FORWARDED: Statistic =
    Statistic { pass: "licm", description: "Number of memory locations whose loads were promoted" };

/// How many addresses are tried in one loop.
const MAX_CANDIDATES: usize = 48;

/// The accesses of one type at one invariant address.
struct Variable {
    pointer: Value,
    ty: Type,
    tags: Tags,
    accesses: SmallVec<[Value; 4]>,
}

impl Mover<'_, '_> {
    pub(super) fn promote(&mut self) -> bool {
        self.forget_departed();
        let is_candidate = |&&it: &&Value| self.fixed_access(it).is_some();
        let stores: Vec<Value> = self.summary.writers.iter().flatten().filter(is_candidate).copied().collect();
        let (mut tried, mut has_changed) = (SmallVec::<[Value; 8]>::new(), false);
        for store in stores {
            let Some((pointer, _)) = self.fixed_access(store).filter(|it| !tried.contains(&it.0)) else { continue };
            if tried.len() == self.context.cap(MAX_CANDIDATES) {
                break;
            }
            tried.push(pointer);
            has_changed |= self.try_variable(store).is_some();
        }
        has_changed
    }

    /// The address and type of a plain load or store, if the address is invariant.
    fn fixed_access(&self, instruction: Value) -> Option<(Value, Type)> {
        let view = self.context.view();
        let (Operation::Load(access) | Operation::Store(access)) = view.operation(instruction) else { return None };
        (access.is_plain() && !view.is_removed(instruction)).then_some(())?;
        view.accessed(instruction).filter(|&(pointer, ty)| self.is_invariant(pointer) && ty.as_compound().is_none())
    }

    fn try_variable(&mut self, store: Value) -> Option<()> {
        let mut variable = self.gather(store)?;
        let view = self.context.view();
        let location = Location::of(view, store)?.tagged(variable.tags).across(self.shape.header);
        let place = self.aliases.place(view, &location);
        (!self.is_touched_otherwise(&variable, &place, true)).then_some(())?;
        let align = self.safe_align(&variable)?;
        let is_unread = !self.is_touched_otherwise(&variable, &place, false);
        let exits = is_unread.then(|| self.exits_for_stores(&mut variable, &place)).flatten();
        (exits.is_some() || variable.accesses.iter().any(|&it| !self.is_store(it))).then_some(())?;
        self.context.count(if exits.is_some() { &PROMOTED } else { &FORWARDED }, 1);
        self.rewrite(variable, align, exits.as_deref());
        self.forget_departed();
        Some(())
    }

    fn is_store(&self, access: Value) -> bool {
        matches!(self.context.function.operation(access), Operation::Store(_))
    }

    fn gather(&mut self, store: Value) -> Option<Variable> {
        let (view, (pointer, ty)) = (self.context.view(), self.fixed_access(store)?);
        let location = Location::of(view, store)?;
        let mut variable = Variable { pointer, ty, tags: location.tags, accesses: SmallVec::new() };
        for &access in self.summary.writers.iter().chain(&self.summary.readers).flatten() {
            let Some((other, _)) = self.fixed_access(access).filter(|it| it.1 == ty) else { continue };
            let theirs = Location::of(view, access)?;
            if other == pointer || self.aliases.alias(view, &location, &theirs) == Alias::Must {
                variable.accesses.push(access);
                variable.tags = variable.tags.common(theirs.tags);
            }
        }
        Some(variable)
    }

    /// Whether anything else in the loop may write it, or else may read it.
    fn is_touched_otherwise(&mut self, variable: &Variable, place: &Place, by_writing: bool) -> bool {
        let (view, wanted) = (self.context.view(), if by_writing { Effect::WRITE } else { Effect::READ });
        let lists = [&self.summary.writers, &self.summary.readers];
        lists[..if by_writing { 1 } else { 2 }].iter().any(|list| {
            let mut touches =
                |it: Value| self.aliases.effect_on_place(view, it, place, wanted) & wanted != Effect::NONE;
            list.as_ref().is_none_or(|list| list.iter().any(|&it| touches(it) && !variable.accesses.contains(&it)))
        })
    }

    /// An alignment with which it can be loaded in the preheader.
    fn safe_align(&self, variable: &Variable) -> Option<Align> {
        let (view, place) = (self.context.view(), self.context.function.terminator(self.shape.preheader));
        let align_of = |&access: &Value| view.operation(access).access().map(|it| it.align);
        let sure = variable.accesses.iter().filter(|&&it| self.is_sure(it)).filter_map(align_of).max();
        sure.or_else(|| {
            let least = variable.accesses.iter().filter_map(align_of).min()?;
            let speculates = self.context.parameters.switch("allowspeculation", true);
            (speculates && pointers::can_load_before(view, variable.pointer, variable.ty, least, place))
                .then_some(least)
        })
    }

    /// The exit blocks, if it may be stored in them instead. It loses its tags if the loop might not have stored it.
    fn exits_for_stores(&mut self, variable: &mut Variable, place: &Place) -> Option<SmallVec<[Block; 4]>> {
        let (view, id) = (self.context.view(), self.shape.id);
        (!self.summary.may_throw || place.object.kind == Kind::Stack).then_some(())?;
        let exits = loop_form::exit_blocks(&view, self.loops, id);
        let is_dedicated = |&exit: &Block| view.predecessors(exit).all(|from| self.loops.contains(id, from));
        (!exits.is_empty() && exits.iter().all(is_dedicated)).then_some(())?;
        (exits.len() <= 2 * variable.accesses.len() || !view.optimizes_for_size()).then_some(())?;
        let precedes_exits = |store| exits.iter().all(|&exit| self.dominators.dominates(view.block(store), exit));
        let is_stored =
            variable.accesses.iter().any(|&it| self.is_store(it) && (self.is_sure(it) || precedes_exits(it)));
        if is_stored {
            return Some(exits);
        }
        let is_private = pointers::is_writable(view, place.object.base)
            && place.object.as_local().is_some_and(|it| !capture::escapes(view, it));
        is_private.then_some(())?;
        // Accesses that never run promise nothing, so the memory may be written in any type and through any pointer.
        let mut untagged = *place;
        untagged.tags = Tags::default();
        (!self.is_touched_otherwise(variable, &untagged, true)).then_some(())?;
        variable.tags = Tags::default();
        Some(exits)
    }

    fn rewrite(&mut self, mut variable: Variable, align: Align, exits: Option<&[Block]>) {
        let (module, function, access) = (self.context.module, &mut *self.context.function, Access::plain(align));
        let first = function.before(module, function.terminator(self.shape.preheader)).load(
            variable.ty,
            variable.pointer,
            access,
        );
        debug::forget_location(function, first);
        variable.accesses.sort_by(|&first, &second| {
            let within_block = || function.comes_before(second, first).cmp(&function.comes_before(first, second));
            function.block(first).cmp(&function.block(second)).then_with(within_block)
        });
        let stored =
            |function: &llc_opt_core::Function, it| (function.ty(it) == Type::VOID).then(|| function.operand(it, 0));
        let mut updater = SsaUpdater::new(variable.ty);
        updater.define(self.shape.preheader, first);
        variable.accesses.iter().for_each(|&it| {
            stored(function, it).into_iter().for_each(|value| updater.define(function.block(it), value))
        });

        let (mut replacements, mut latest) = (FxHashMap::default(), None);
        for &instruction in &variable.accesses {
            let block = function.block(instruction);
            latest =
                stored(function, instruction).map(|value| (block, value)).or(latest.filter(|&(home, _)| home == block));
            if stored(function, instruction).is_none() {
                replacements
                    .insert(instruction, latest.map_or_else(|| updater.value_at_start(function, block), |it| it.1));
            }
        }
        for &exit in exits.unwrap_or(&[]) {
            let value = updater.value_at_start(function, exit);
            let store =
                function.before(module, function.first_insertion_point(exit)).store(value, variable.pointer, access);
            Tags { ty: variable.tags.ty, ..Tags::default() }.attach_to(function, store);
        }
        Tags { ty: variable.tags.ty, ..Tags::default() }.attach_to(function, first);
        for instruction in variable.accesses {
            let replacement = std::iter::successors(replacements.get(&instruction), |it| replacements.get(it)).last();
            if replacement.is_some() || exits.is_some() {
                self.release(instruction);
                replacement.inspect(|&&value| self.context.function.replace_uses(instruction, value));
                self.context.function.erase(instruction);
            }
        }
        if cleanup::is_dead(module, self.context.function, first) {
            self.context.function.erase(first);
        }
        self.aliases.forget_objects();
    }
}
