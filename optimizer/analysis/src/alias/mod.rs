//! Whether two accesses may touch the same memory, and what an instruction may do to a location.
//!
//! Offsets from a common base decide first, then the objects behind the pointers, and last the metadata. Each pointer is
//! taken apart once, so that a question costs a few comparisons, and none recurses.
//!
//! A pass may keep an [`AliasAnalysis`] while it erases, moves and adds instructions, replaces values by equal ones and
//! splits edges. It must [`forget`](AliasAnalysis::forget) after it has changed what a value means, dropped flags,
//! copied blocks, or let a local object escape in a new way.

mod address;
mod effects;
mod location;
mod objects;
mod tags;

pub use address::{Address, Extension, Term};
use llc_ir::{Block, Value};
use llc_opt_core::View;
pub use location::{Location, Size, Tags};
pub use objects::{Kind, Object};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::capture::Escapes;
use crate::globals::GlobalFacts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alias {
    No,
    May,
    /// They overlap, and the second starts this many bytes behind the first.
    Partial(i64),
    /// They start at the same address. Their sizes may differ.
    Must,
}

/// A [`Location`] whose pointer has been taken apart, for a caller with many questions about it.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub address: Address,
    pub object: Object,
    pub size: Size,
    pub tags: Tags,
    /// If it is of another iteration: the position, in reverse post-order, from which on blocks may have run again.
    repeated_from: Option<u32>,
}

impl Place {
    /// The least size of an object that holds it.
    fn least_extent(&self) -> u64 {
        let is_known = self.address.is_in_bounds && self.address.terms().next().is_none();
        let offset = if is_known { self.address.offset.max(0) as u64 } else { 0 };
        self.size.exact().map_or(0, |bytes| bytes.saturating_add(offset))
    }
}

pub struct AliasAnalysis<'a> {
    globals: &'a GlobalFacts,
    /// Indices into `addresses`.
    pointers: FxHashMap<Value, u32>,
    addresses: Vec<(Address, Object)>,
    alternatives: Vec<Object>,
    escapes: Escapes,
    tags: tags::TagAnswers,
}

impl<'a> AliasAnalysis<'a> {
    /// Costs nothing until it is asked, and does not borrow the context.
    pub fn new(context: &Context<'a>) -> AliasAnalysis<'a> {
        AliasAnalysis::with(context.globals)
    }

    pub fn with(globals: &'a GlobalFacts) -> AliasAnalysis<'a> {
        AliasAnalysis {
            globals,
            pointers: FxHashMap::default(),
            addresses: Vec::new(),
            alternatives: Vec::new(),
            escapes: Escapes::default(),
            tags: tags::TagAnswers::default(),
        }
    }

    pub fn forget(&mut self) {
        *self = AliasAnalysis::with(self.globals);
    }

    /// Enough after a pointer has been given other uses.
    pub fn forget_objects(&mut self) {
        self.forget_addresses();
        self.escapes.forget_objects();
    }

    /// Enough after flags have been dropped.
    pub fn forget_addresses(&mut self) {
        self.pointers = FxHashMap::default();
        self.addresses.clear();
    }

    /// As accesses in the same iteration of every loop, unless one is [`Location::across`] it.
    pub fn alias(&mut self, view: View, first: &Location, second: &Location) -> Alias {
        let (first, second) = (self.place(view, first), self.place(view, second));
        self.compare(view, &first, &second)
    }

    pub fn may_alias(&mut self, view: View, first: &Location, second: &Location) -> bool {
        self.alias(view, first, second) != Alias::No
    }

    /// Whether nothing writes the location while the function runs.
    pub fn is_constant(&mut self, view: View, location: &Location) -> bool {
        let place = self.place(view, location);
        self.is_constant_place(view, &place)
    }

    pub fn is_constant_place(&mut self, view: View, place: &Place) -> bool {
        self.for_all(&place.object, |_, object| object.is_constant)
            || place.tags.ty.is_some_and(|tag| tags::is_immutable(view, tag))
    }

    #[inline]
    pub fn address(&mut self, view: View, pointer: Value) -> &Address {
        &self.resolve(view, pointer).0
    }

    /// Looks through phis and selects too.
    pub fn object(&mut self, view: View, pointer: Value) -> Object {
        self.resolve(view, pointer).1
    }

    #[inline]
    fn resolve(&mut self, view: View, pointer: Value) -> &(Address, Object) {
        let is_current = |&index: &u32| {
            let (address, object) = &self.addresses[index as usize];
            !address.values().chain(object.base.as_value()).any(|value| view.is_removed(value))
        };
        let index = self.pointers.get(&pointer).copied().filter(is_current).unwrap_or_else(|| self.add(view, pointer));
        &self.addresses[index as usize]
    }

    #[inline(never)]
    fn add(&mut self, view: View, pointer: Value) -> u32 {
        let address = Address::of(view, pointer);
        let object = match address.base.as_value().filter(|&base| base != pointer && view.is_phi(base)) {
            Some(phi) => self.object(view, phi),
            None => self.find_object(view, address.base),
        };
        self.addresses.push((address, object));
        self.pointers.insert(pointer, self.addresses.len() as u32 - 1);
        self.addresses.len() as u32 - 1
    }

    #[inline]
    pub fn place(&mut self, view: View, location: &Location) -> Place {
        let &(address, object) = self.resolve(view, location.pointer);
        let mut place = Place { address, object, size: location.size, tags: location.tags, repeated_from: None };
        if let Some(header) = location.carried_by {
            self.carry(view, &mut place, header);
        }
        place
    }

    /// The same size and tags at another address.
    pub fn moved(&mut self, view: View, place: &Place, address: Address) -> Place {
        let object =
            if address.base == place.address.base { place.object } else { self.find_object(view, address.base) };
        Place { address, object, ..*place }
    }

    /// See [`Location::across`].
    pub fn carry(&mut self, view: View, place: &mut Place, header: Block) {
        let position = self.escapes.position(view, header).unwrap_or(0);
        place.repeated_from = Some(place.repeated_from.map_or(position, |known| known.min(position)));
        self.carry_tags(view, place, header);
    }

    /// The same for a caller that has restated the address in the values of the other iteration.
    pub fn carry_tags(&mut self, view: View, place: &mut Place, header: Block) {
        let (escapes, position) = (&self.escapes, self.escapes.position(view, header).unwrap_or(0));
        place.tags = self.tags.lasting(view, place.tags, |it| !escapes.is_defined_before(view, it, position));
    }

    /// Whether the address is the same in all iterations that `place` has been carried across.
    pub fn is_stable(&self, view: View, place: &Place) -> bool {
        let holds = |from| place.address.values().all(|value| self.escapes.is_defined_before(view, value, from));
        place.repeated_from.is_none_or(holds)
    }

    pub fn compare(&mut self, view: View, first: &Place, second: &Place) -> Alias {
        if first.size == Size::Exact(0) || second.size == Size::Exact(0) {
            return Alias::No;
        }
        if first.address.base == second.address.base {
            let from = first.repeated_from.into_iter().chain(second.repeated_from).min();
            let is_stable = |value| from.is_none_or(|from| self.escapes.is_defined_before(view, value, from));
            if first.address.base.as_value().is_none_or(is_stable) {
                match Address::compare(view, (&first.address, first.size), (&second.address, second.size), is_stable) {
                    Alias::May => {}
                    answer => return answer,
                }
            }
        } else if self.are_apart(view, first, second) {
            return Alias::No;
        }
        if self.tags.are_disjoint(view, &first.tags, &second.tags) { Alias::No } else { Alias::May }
    }

    fn are_apart(&mut self, view: View, first: &Place, second: &Place) -> bool {
        let cannot_hold = |object: &Object, place: &Place| {
            object.extent != u64::MAX && !place.object.is_identified() && object.extent < place.least_extent()
        };
        cannot_hold(&first.object, second)
            || cannot_hold(&second.object, first)
            || self.are_distinct(view, &first.object, &second.object)
    }
}
