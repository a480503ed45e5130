//! Follows all paths from a write, to learn which of its bytes may be read before they are overwritten or die.

use std::ops::Range;
use std::sync::Arc;

use llc_ir::graph::Cfg;
use llc_ir::{AttributeKind, Block, Operation, Value};
use llc_opt_analysis::alias::{Alias, AliasAnalysis, Kind, Location, Place, Size};
use llc_opt_analysis::capture::{self, Leak};
use llc_opt_analysis::pointers;
use llc_opt_core::address::Base;
use llc_opt_core::attributes::SetEdits;
use llc_opt_core::{Effect, View};
use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::bulk::Bulk;

/// One bit for each part of the write. A part is a byte, unless there are too many.
type Parts = u128;

/// A block to search, and the outermost loop header that the path to it has gone back to.
type Visit = (Block, Option<Block>);

pub struct Readers {
    pub budget: Budget,
    cfg: Arc<Cfg>,
    pending: Vec<(Visit, Parts)>,
    searched: FxHashMap<Visit, Parts>,
    /// For memory that the function allocates, whether it is lost when that ends.
    is_private: FxHashMap<Value, bool>,
    calls_setjmp: Option<bool>,
}

struct Search<'a, 'b> {
    view: View<'b>,
    aliases: &'b mut AliasAnalysis<'a>,
    readers: &'b mut Readers,
    place: Place,
    /// Whether the address is what it was at the write, and so can be compared with others.
    is_stable: bool,
    /// Whether the path has gone round a loop.
    is_carried: bool,
    /// The length of the write, if that is not constant.
    length: Option<Value>,
    part_bytes: u64,
    needed: Parts,
    /// Whether any path has come to an end, and not merely round a loop.
    has_ended: bool,
}

impl Readers {
    pub fn new(cfg: Arc<Cfg>, budget: Budget) -> Readers {
        Readers {
            budget,
            cfg,
            pending: Vec::new(),
            searched: FxHashMap::default(),
            is_private: FxHashMap::default(),
            calls_setjmp: None,
        }
    }

    /// The bytes from the first that may be read to the last. `None` stands for all, and only a `memset` or a copy of
    /// constant length gets anything between that and none.
    pub fn needed_bytes(
        &mut self,
        view: View,
        aliases: &mut AliasAnalysis,
        write: Value,
        location: &Location,
    ) -> Option<Range<u64>> {
        let (place, bytes) = (aliases.place(view, location), location.size.exact().unwrap_or(1));
        if bytes == 0 {
            return Some(0..0);
        }
        let bulk = Bulk::of(view, write);
        let length = bulk.map(|bulk| bulk.length).filter(|_| location.size == Size::After);
        let part_bytes = bytes.div_ceil(Parts::BITS.into()).checked_next_power_of_two()?;
        let all = span(0, bytes.div_ceil(part_bytes).into());
        let ends = if bulk.is_some() { (all ^ (all >> 1)) | 1 } else { 0 };
        self.budget.start_search();
        self.pending.clear();
        self.searched.clear();
        let mut search = Search {
            view,
            aliases,
            readers: self,
            place,
            is_stable: true,
            is_carried: false,
            length,
            part_bytes,
            needed: 0,
            has_ended: false,
        };
        search.run(write, all, |needed| needed != 0 && needed & ends == ends)?;
        let (first, end) = (search.needed.trailing_zeros(), Parts::BITS - search.needed.leading_zeros());
        let bytes_of = |parts: u32| part_bytes.saturating_mul(parts.into()).min(bytes);
        search.has_ended.then(|| bytes_of(first.min(end))..bytes_of(end))
    }
}

/// The parts from `start` up to `end`, as far as there are any.
fn span(start: i128, end: i128) -> Parts {
    let below = |limit: i128| if limit >= Parts::BITS.into() { Parts::MAX } else { (1 << limit.max(0)) - 1 };
    below(end) & !below(start)
}

impl Search<'_, '_> {
    fn run(&mut self, write: Value, all: Parts, is_hopeless: impl Fn(Parts) -> bool) -> Option<()> {
        let (view, original) = (self.view, self.place);
        let (mut current, mut first, mut live) = ((view.block(write), None), view.next(write), all);
        loop {
            for instruction in std::iter::successors(first, |&it| view.next(it)) {
                self.readers.budget.step()?;
                live = self.pass(instruction, live) & !self.needed;
                if live == 0 {
                    self.has_ended = true;
                    break;
                }
            }
            (!is_hopeless(self.needed)).then_some(())?;
            if live != 0 {
                self.leave(current, live)?;
            }
            let Some((next, parts)) = self.readers.pending.pop() else { return Some(()) };
            if next.1 != current.1 {
                self.place = original;
                next.1.inspect(|&header| self.aliases.carry(view, &mut self.place, header));
                (self.is_stable, self.is_carried) = (self.aliases.is_stable(view, &self.place), next.1.is_some());
            }
            (current, first, live) = (next, view.first(next.0), parts);
        }
    }

    fn leave(&mut self, (block, header): Visit, live: Parts) -> Option<()> {
        let Readers { cfg, pending, searched, budget, .. } = &mut *self.readers;
        for &successor in cfg.successors(block) {
            budget.step()?;
            let again = Some(successor).filter(|&it| cfg.position(it) <= cfg.position(block));
            let visit = (successor, header.into_iter().chain(again).min_by_key(|&it| cfg.position(it)));
            let known = searched.entry(visit).or_default();
            if live & !*known != 0 {
                pending.push((visit, live & !*known));
                *known |= live;
            }
        }
        Some(())
    }

    /// Notes what `instruction` needs of the `live` parts, and returns those that outlive it.
    #[inline]
    fn pass(&mut self, instruction: Value, live: Parts) -> Parts {
        let view = self.view;
        match view.operation(instruction) {
            Operation::Store(access) if access.is_plain() => {
                let size = view.module.store_size(view.ty(view.operand(instruction, 0)));
                live & !self.covered(view.operand(instruction, 1), size)
            }
            Operation::Load(access) if access.is_plain() => {
                self.read(&Location::of(view, instruction).expect("it is a load"), live);
                live
            }
            Operation::Call(_) | Operation::Invoke(_) => self.pass_call(instruction, live),
            Operation::Return | Operation::Resume => {
                let is_unwinding = view.operation(instruction) == Operation::Resume;
                self.needed |= if self.dies_with_function(is_unwinding) { 0 } else { live };
                0
            }
            Operation::Unreachable => 0,
            _ => self.pass_other(instruction, live),
        }
    }

    #[inline]
    fn pass_other(&mut self, instruction: Value, live: Parts) -> Parts {
        if self.aliases.effect_on_place(self.view, instruction, &self.place, Effect::READ).reads() {
            self.needed |= live;
        }
        live
    }

    fn pass_call(&mut self, call: Value, live: Parts) -> Parts {
        let view = self.view;
        if view.is_lifetime_marker(call) {
            let slot = view.operand(call, 1);
            let is_ours = self.place.object.base == Base::Value(slot) && view.is_static_alloca(slot);
            return if is_ours { 0 } else { live };
        }
        if let Some(bulk) = Bulk::of(view, call) {
            bulk.read(view).inspect(|source| self.read(source, live));
            let pointer = bulk.destination.pointer;
            let is_repeated = self.length == Some(bulk.length) && !self.is_carried;
            let covered = match bulk.bytes(view) {
                Some(bytes) => self.covered(pointer, bytes),
                None if is_repeated && self.distance_to(pointer) == Some(0) => live,
                None => 0,
            };
            return live & !covered;
        }
        let is_ours = |freed| self.is_stable && view.underlying_object(freed) == self.place.address.base;
        if view.freed_pointer(call).is_some_and(is_ours) {
            return 0;
        }
        let may_leave = view.may_throw(call) || view.call_has(view.module, call, AttributeKind::NoReturn);
        if may_leave && !self.dies_with_function(true) {
            self.needed |= live;
            return 0;
        }
        self.pass_other(call, live)
    }

    /// How far behind the start of the write `pointer` lies.
    #[inline]
    fn distance_to(&mut self, pointer: Value) -> Option<i128> {
        self.is_stable.then_some(())?;
        self.aliases.address(self.view, pointer).distance_from(&self.place.address).map(i128::from)
    }

    /// The parts that lie wholly within `bytes` at `pointer`.
    #[inline]
    fn covered(&mut self, pointer: Value, bytes: u64) -> Parts {
        let (Some(start), Some(own)) = (self.distance_to(pointer), self.place.size.exact()) else { return 0 };
        let (end, shift) = (start + i128::from(bytes), self.part_bytes.trailing_zeros());
        span(-(-start >> shift), if end >= own.into() { i128::MAX } else { end >> shift })
    }

    fn read(&mut self, location: &Location, live: Parts) {
        let touched = match (self.distance_to(location.pointer), location.size.exact(), self.length) {
            (Some(start), Some(bytes), None) => {
                let (end, shift) = (start + i128::from(bytes), self.part_bytes.trailing_zeros());
                span(start >> shift, -(-end >> shift))
            }
            _ => {
                let other = self.aliases.place(self.view, location);
                if self.aliases.compare(self.view, &other, &self.place) == Alias::No { 0 } else { live }
            }
        };
        self.needed |= live & touched;
    }

    /// Whether the caller cannot see the memory.
    fn dies_with_function(&mut self, is_unwinding: bool) -> bool {
        let (view, object) = (self.view, self.place.object);
        let Some(pointer) = object.base.as_value() else { return false };
        match object.kind {
            Kind::Stack => true,
            Kind::Heap => *self.readers.is_private.entry(pointer).or_insert_with(|| {
                capture::worst_leak(view, pointer) < Some(Leak::Returned)
                    && !*self.readers.calls_setjmp.get_or_insert_with(|| capture::calls_setjmp(view))
            }),
            _ => {
                let promise = if is_unwinding { AttributeKind::DeadOnUnwind } else { AttributeKind::DeadOnReturn };
                pointers::parameter_attributes(view, pointer)
                    .is_some_and(|set| set.has_any(&[AttributeKind::ByVal, promise]))
            }
        }
    }
}
