//! Searches backwards through a block for what some memory holds.

use llc_ir::{Intrinsic, Operation, Type, Value};
use llc_opt_analysis::alias::{Address, AliasAnalysis, Place, Tags};
use llc_opt_analysis::fold;
use llc_opt_core::address::Base;
use llc_opt_core::library::Allocation;
use llc_opt_core::{Effect, View};

use crate::budget::Budget;
use crate::bulk::{Bulk, Source};
use crate::bytes::{self, Inserter};

/// What is asked for: a value of some type at a place.
#[derive(Clone, Copy)]
pub struct Query {
    pub place: Place,
    pub ty: Type,
    /// Whether an earlier load is an answer.
    pub takes_loads: bool,
    /// Whether it has followed a copy to its source, of whose alignment nothing is known.
    pub is_redirected: bool,
    /// The access or call that has ended the search.
    pub ended_by: Option<Value>,
}

impl Query {
    pub fn is_same(&self, other: &Query) -> bool {
        self.place.address.distance_from(&other.place.address) == Some(0) && self.place.tags == other.place.tags
    }

    /// Where it starts in `bytes` at `address`, if it lies within them.
    #[inline]
    fn offset_in(&self, address: &Address, bytes: u64) -> Option<u64> {
        let offset = u64::try_from(self.place.address.distance_from(address)?).ok()?;
        (offset.checked_add(self.place.size.exact()?)? <= bytes).then_some(offset)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Some bytes of a value, from this offset on.
    Stored(Value, u64),
    Loaded(Value, u64),
    Filled(Value),
    Zero,
    Undefined,
}

impl Contents {
    pub fn to_value(self, code: &mut Inserter, ty: Type) -> Value {
        match self {
            Contents::Stored(value, 0) | Contents::Loaded(value, 0) if code.function.ty(value) == ty => value,
            Contents::Stored(value, offset) | Contents::Loaded(value, offset) => code.extract(value, offset, ty),
            Contents::Filled(byte) => code.repeat(byte, ty),
            Contents::Zero => code.function.zero(ty),
            Contents::Undefined => code.function.undef(ty),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Outcome {
    Found(Contents),
    /// They were copied from a constant.
    Constant(llc_ir::ConstantId, i64),
    /// This instruction may write the place, or computes its address.
    Stopped(Value),
    /// Nothing from the start of the block on touches it.
    Clear,
}

pub struct Scanner<'a, 'b> {
    pub view: View<'b>,
    pub aliases: &'b mut AliasAnalysis<'a>,
    pub budget: &'b mut Budget,
}

impl Scanner<'_, '_> {
    /// From `last` back to the phis. Behind a copy the search goes on at its source, and `query` tells so.
    pub fn scan(&mut self, last: Option<Value>, query: &mut Query) -> Outcome {
        let view = self.view;
        for instruction in std::iter::successors(last, |&it| view.previous(it)) {
            let outcome = match view.operation(instruction) {
                Operation::Phi => break,
                _ if self.budget.step().is_none() => return Outcome::Stopped(instruction),
                Operation::Load(access) if access.is_plain() => self.at_load(instruction, query),
                Operation::Store(access) if access.is_plain() => self.at_store(instruction, query),
                Operation::Call(_) | Operation::Invoke(_) => self.at_call(instruction, query),
                _ => self.unless_written(instruction, query),
            };
            if !matches!(outcome, Outcome::Clear) {
                query.ended_by = Some(instruction);
                return outcome;
            }
            if query.place.address.values().any(|value| value == instruction) {
                return self.fresh_contents(instruction).map_or(Outcome::Stopped(instruction), Outcome::Found);
            }
        }
        Outcome::Clear
    }

    #[inline]
    fn unless_written(&mut self, instruction: Value, query: &Query) -> Outcome {
        match self.aliases.effect_on_place(self.view, instruction, &query.place, Effect::WRITE).writes() {
            true => Outcome::Stopped(instruction),
            false => Outcome::Clear,
        }
    }

    /// Where the query lies in `value`, which is at `pointer`, if it can be taken from there.
    #[inline]
    fn offset_in_value(&mut self, value: Value, pointer: Value, query: &Query) -> Option<u64> {
        let (module, ty) = (self.view.module, self.view.ty(value));
        let address = self.aliases.address(self.view, pointer);
        let offset =
            (address.base == query.place.address.base).then(|| query.offset_in(address, module.store_size(ty)))??;
        let converts = || bytes::is_convertible(module, ty) && bytes::is_whole_bytes(module, ty);
        (ty == query.ty || converts() && bytes::is_convertible(module, query.ty)).then_some(offset)
    }

    fn at_load(&mut self, load: Value, query: &Query) -> Outcome {
        match self.offset_in_value(load, self.view.operand(load, 0), query) {
            Some(offset) if query.takes_loads => Outcome::Found(Contents::Loaded(load, offset)),
            _ => Outcome::Clear,
        }
    }

    fn at_store(&mut self, store: Value, query: &Query) -> Outcome {
        let value = self.view.operand(store, 0);
        match self.offset_in_value(value, self.view.operand(store, 1), query) {
            Some(offset) => Outcome::Found(Contents::Stored(value, offset)),
            None => self.unless_written(store, query),
        }
    }

    fn at_call(&mut self, call: Value, query: &mut Query) -> Outcome {
        let (view, base) = (self.view, query.place.address.base);
        if base == Base::Value(call) {
            return Outcome::Clear;
        }
        if view.called_intrinsic(call) == Some(Intrinsic::LifetimeStart) && base == Base::Value(view.operand(call, 1)) {
            return Outcome::Found(Contents::Undefined);
        }
        let covering = Bulk::of(view, call).and_then(|bulk| {
            Some((bulk, query.offset_in(self.aliases.address(view, bulk.destination.pointer), bulk.bytes(view)?)?))
        });
        match covering.map(|(bulk, offset)| (bulk.source, offset)) {
            Some((Source::Byte(byte), _)) if view.is_zero(byte) => Outcome::Found(Contents::Zero),
            Some((Source::Byte(byte), _)) if bytes::is_convertible(view.module, query.ty) => {
                Outcome::Found(Contents::Filled(byte))
            }
            Some((Source::Memory(source), offset)) => {
                let mut address = *self.aliases.address(view, source.pointer);
                address.offset = address.offset.wrapping_add(offset as i64);
                query.place = self.aliases.moved(view, &query.place, address);
                (query.place.tags, query.is_redirected) = (Tags::default(), true);
                match address.base {
                    Base::Constant(id)
                        if address.terms().next().is_none() && self.aliases.is_constant_place(view, &query.place) =>
                    {
                        Outcome::Constant(id, address.offset)
                    }
                    _ => Outcome::Clear,
                }
            }
            _ => self.unless_written(call, query),
        }
    }

    fn fresh_contents(&self, allocation: Value) -> Option<Contents> {
        match self.view.operation(allocation) {
            Operation::Alloca { .. } => Some(Contents::Undefined),
            _ => match self.view.allocation(allocation)? {
                Allocation::Uninitialized => Some(Contents::Undefined),
                Allocation::Zeroed => Some(Contents::Zero),
                Allocation::Unknown => None,
            },
        }
    }
}

impl Outcome {
    /// Folds what comes from a constant.
    pub fn contents(
        self,
        module: &llc_ir::Module,
        function: &mut llc_opt_core::Function,
        ty: Type,
    ) -> Option<Contents> {
        match self {
            Outcome::Found(contents) => Some(contents),
            Outcome::Constant(base, offset) => {
                fold::in_function(module, function, |folder| folder.load(ty, base, offset))
                    .map(|it| Contents::Stored(it, 0))
            }
            Outcome::Stopped(_) | Outcome::Clear => None,
        }
    }
}
