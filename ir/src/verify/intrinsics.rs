//! Holds a call to an intrinsic against the [signature](super::signatures) of its family.

use super::signatures::{self, Slot};
use super::types::{have_same_shape, is_data, show};
use crate::{Body, Error, Intrinsic, Module, Operation, Result, Type, Value};

pub fn check(module: &Module, body: &Body, call: Value, intrinsic: Intrinsic) -> Result<()> {
    let Some(signature) = signatures::of(intrinsic) else { return Ok(()) };
    let is_call = matches!(body.operation(call), Operation::Call(_));
    require!(is_call || intrinsic == Intrinsic::DoNothing, "'llvm.{intrinsic}' can only be used in a 'call'");
    let call = Call { module, body, call, arguments: body.arguments_of(call) };
    let (given, wanted) = (call.arguments.len(), signature.len() - 1);
    require!(given == wanted, "'llvm.{intrinsic}' takes {wanted} arguments, not {given}");
    for (place, &slot) in signature.iter().enumerate() {
        if !call.has_type(slot, call.ty(place)) {
            let what = if place == 0 { "the result".into() } else { format!("argument {place}") };
            let ty = show(module, call.ty(place));
            return Err(Error::new(format!("{what} of 'llvm.{intrinsic}' cannot have type '{ty}'")));
        }
        if let Slot::Constant(_, largest) = slot {
            let is_in_range = call.number(place).is_some_and(|number| number <= largest);
            require!(is_in_range, "argument {place} of 'llvm.{intrinsic}' must be a constant in its range");
        }
    }
    call.check_particulars(intrinsic)
}

struct Call<'a> {
    module: &'a Module,
    body: &'a Body,
    call: Value,
    arguments: &'a [Value],
}

impl Call<'_> {
    /// Place 0 is the result, and the arguments follow.
    fn value(&self, place: usize) -> Value {
        place.checked_sub(1).map_or(self.call, |index| self.arguments[index])
    }

    fn ty(&self, place: usize) -> Type {
        self.body.ty(self.value(place))
    }

    fn number(&self, place: usize) -> Option<u64> {
        self.body.as_integer(self.value(place))
    }

    fn has_type(&self, slot: Slot, ty: Type) -> bool {
        match slot {
            Slot::Is(expected) | Slot::Constant(expected, _) => ty == expected,
            Slot::Data => is_data(self.module, ty),
            Slot::Scalar(class) => class.holds(ty),
            Slot::Lanes(class) => class.holds(ty.element()),
            Slot::Vector(class) => ty.is_vector() && class.holds(ty.element()),
            Slot::Same(place) => ty == self.ty(place),
            Slot::ElementOf(place) => ty == self.ty(place).element(),
            Slot::ShapedAs(place, class) => class.holds(ty.element()) && have_same_shape(ty, self.ty(place)),
            Slot::Pair(&[first, second]) => match self.module.types.as_struct(ty).map(|pair| &*pair.fields) {
                Some(&[left, right]) => self.has_type(first, left) && self.has_type(second, right),
                _ => false,
            },
        }
    }

    /// What the signatures cannot say.
    fn check_particulars(&self, intrinsic: Intrinsic) -> Result<()> {
        let result = self.ty(0);
        match intrinsic {
            Intrinsic::Bswap => require!(result.element_bits().is_multiple_of(16), "'llvm.bswap' needs pairs of bytes"),
            Intrinsic::SCmp | Intrinsic::UCmp => {
                require!(result.element_bits() >= 2, "the result of 'llvm.{intrinsic}' needs two bits")
            }
            Intrinsic::ThreadLocalAddress => {
                let global = self.body.as_global(self.value(1));
                let is_thread_local = global.is_some_and(|global| self.module.globals[global].thread_local.is_some());
                require!(is_thread_local, "the argument of 'llvm.{intrinsic}' must be a thread-local global")
            }
            Intrinsic::VectorExtract => self.check_subvector(self.ty(1), result, 2)?,
            Intrinsic::VectorInsert => self.check_subvector(result, self.ty(2), 3)?,
            _ => {}
        }
        Ok(())
    }

    fn check_subvector(&self, whole: Type, part: Type, start_place: usize) -> Result<()> {
        let (start, length) = (self.number(start_place).unwrap_or(0), u64::from(part.lanes()));
        let fits = start.is_multiple_of(length) && start.saturating_add(length) <= whole.lanes().into();
        require!(whole.element() == part.element() && fits, "'{whole}' has no part '{part}' at lane {start}");
        Ok(())
    }
}
