//! What does not change within a region, and so can be known before it: parameters, and the bases of arrays.

use llc_ir::{Intrinsic, Operation, Value};
use llc_opt_analysis::alias::{Location, Size};
use llc_opt_analysis::pointers;

use super::forms::Reader;
use super::polynomial::{Atom, Polynomial};
use super::region::{Role, role};

/// New code runs only if no parameter is larger than this, which keeps its arithmetic within 64 bits.
pub const MAX_PARAMETER: i64 = 1 << 32;
const MAX_PARAMETERS: usize = 16;
/// Of an expression within the region that is computed before it.
pub(crate) const MAX_HEIGHT: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// An integer of so many bits.
    Signed(Value, u32),
    Unsigned(Value, u32),
    /// Of earlier parameters.
    Product(Vec<usize>),
}

impl Parameter {
    /// What its type allows, if that is within [`MAX_PARAMETER`].
    pub fn natural_range(&self) -> Option<[i64; 2]> {
        match *self {
            Parameter::Signed(_, bits @ ..=32) => Some([-1 << (bits - 1), (1 << (bits - 1)) - 1]),
            Parameter::Unsigned(_, bits @ ..=32) => Some([0, (1 << bits) - 1]),
            _ => None,
        }
    }
}

/// A load within the region that nothing there overwrites, and that is done once before it.
#[derive(Clone, Copy, Debug)]
pub struct Preload {
    pub load: Value,
    /// How many parameters do not depend on it or on a later one.
    pub earlier_parameters: usize,
    /// Whether its address may be read even if the region would not.
    pub is_harmless: bool,
}

impl Reader<'_, '_> {
    pub fn parameter(&mut self, parameter: Parameter) -> Option<usize> {
        let parameters = &mut self.found.parameters;
        parameters.iter().position(|known| *known == parameter).or_else(|| {
            parameters.push(parameter);
            Some(parameters.len() - 1).filter(|&number| number < MAX_PARAMETERS)
        })
    }

    /// An integer as a parameter, if it is invariant.
    pub fn as_parameter(&mut self, value: Value, kind: fn(Value, u32) -> Parameter) -> Option<Polynomial> {
        self.make_invariant(value)?;
        let parameter = kind(self.first_equal_load(value), self.view.ty(value).bits());
        Some(Atom::Parameter(self.parameter(parameter)?).into())
    }

    /// Sees to it that `value` can be computed before the region.
    pub fn make_invariant(&mut self, value: Value) -> Option<()> {
        let mut loads = Vec::new();
        self.is_invariant(value, MAX_HEIGHT, &mut loads).then_some(())?;
        for load in loads {
            if self.found.preloads.iter().all(|known| known.load != load) {
                let is_harmless = self.is_harmless(load);
                self.found.preloads.push(Preload {
                    load,
                    earlier_parameters: self.found.parameters.len(),
                    is_harmless,
                });
            }
        }
        Some(())
    }

    /// What an instruction of the region promises of its result, such as `!dereferenceable`, holds only where it runs.
    fn is_harmless(&self, load: Value) -> bool {
        let view = self.view;
        let (base, _) = view.base_and_offset(view.operand(load, 0));
        let rests_on_promise = base.as_value().is_some_and(|base| {
            self.region.defines(view, base) && view.called_intrinsic(base) != Some(Intrinsic::ThreadLocalAddress)
        });
        !rests_on_promise && pointers::is_speculatable(view, load)
    }

    /// Adds the loads that it depends on to `loads`, each behind those that its address depends on.
    pub fn is_invariant(&mut self, value: Value, height: usize, loads: &mut Vec<Value>) -> bool {
        let view = self.view;
        if !self.region.defines(view, value) {
            return true;
        }
        let is_load = matches!(view.operation(value), Operation::Load(_));
        let is_invariant = height > 0
            && (is_load || view.is_speculatable(value))
            && view.operands(value).iter().all(|&operand| self.is_invariant(operand, height - 1, loads))
            && !(is_load && self.may_be_overwritten(value));
        loads.extend((is_invariant && is_load).then_some(value));
        is_invariant
    }

    /// Preloads of one address stand for each other, so that they give one parameter or one array.
    pub fn first_equal_load(&self, value: Value) -> Value {
        let (view, preloads) = (self.view, || self.found.preloads.iter().map(|it| it.load));
        let key = |load| (view.base_and_offset(view.operand(load, 0)), view.ty(load));
        preloads()
            .find(|&load| load == value)
            .and_then(|_| preloads().find(|&it| key(it) == key(value)))
            .unwrap_or(value)
    }

    fn may_be_overwritten(&mut self, load: Value) -> bool {
        let view = self.view;
        let place = Location::of(view, load).expect("it is a load");
        self.region.instructions(view).any(|instruction| {
            let mut written = match role(view, instruction) {
                Ok(Role::Store) => Location::of(view, instruction).expect("it is a store"),
                Ok(Role::Fill | Role::Copy) => Location::of_argument(view, instruction, 0),
                Ok(Role::Maths(_)) => return super::may_be_errno(view, view.ty(load), view.operand(load, 0)),
                _ => return false,
            };
            // What a scope says holds for one iteration at most.
            (written.tags.scopes, written.tags.excluded_scopes) = (None, None);
            self.aliases.may_alias(view, &place, &written.sized(Size::Around))
        })
    }
}
