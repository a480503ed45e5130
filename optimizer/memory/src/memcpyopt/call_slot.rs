//! Has a call write its result where that is about to be copied to, instead of into a temporary.

use llc_ir::{AttributeKind, Cursor, Intrinsic, Operation, Statistic, Value};
use llc_opt_analysis::alias::{Location, Size, Tags};
use llc_opt_analysis::pointers;
use llc_opt_core::address::Base;
use llc_opt_core::{Effect, Use, View};
use smallvec::SmallVec;

use super::{Copies, PASS, Writer};
use crate::bulk::Bulk;
use crate::bytes::Inserter;

static REDIRECTED: Statistic =
    Statistic { pass: PASS, description: "Number of calls that write their result in place" };

impl Copies<'_> {
    /// `call` is the last to write what `transfer` copies.
    pub(super) fn write_in_place(&mut self, call: Value, transfer: Value, copy: &Bulk) -> Option<()> {
        let (view, temporary) = (self.function.view(self.module), copy.copied()?.pointer);
        let Operation::Alloca { align, .. } = view.operation(temporary) else { return None };
        let bytes = view.alloca_bytes(temporary).filter(|&bytes| copy.bytes(view) == Some(bytes))?;
        let is_near = matches!(view.operation(call), Operation::Call(_)) && view.block(call) == view.block(transfer);
        (is_near && view.ty(temporary) == view.ty(copy.destination.pointer)).then_some(())?;
        let arguments = only_arguments(view, temporary, call, transfer)?;
        let between: SmallVec<[Value; 8]> = std::iter::successors(view.next(call), |&it| view.next(it))
            .take(self.limit)
            .take_while(|&it| it != transfer)
            .collect();
        (view.next(between.last().copied().unwrap_or(call)) == Some(transfer)).then_some(())?;
        let (base, offset) = view.base_and_offset(copy.destination.pointer);
        let is_captured = arguments.iter().any(|it| view.argument_is_captured(call, it.index - 1));
        may_write_early(view, (base, offset), bytes, call, &between).then_some(())?;

        let [source, destination] =
            [temporary, copy.destination.pointer].map(|it| Location::new(it, Size::Exact(bytes)));
        let is_birth = |&it: &Value| {
            view.called_intrinsic(it) == Some(Intrinsic::LifetimeStart) && base == Base::Value(view.operand(it, 1))
        };
        let birth = between.iter().copied().find(is_birth);
        let mut others = between.iter().copied().filter(|&it| Some(it) != birth).chain([call]);
        others.all(|it| self.aliases.effect_on(view, it, &destination) == Effect::NONE).then_some(())?;
        // The call may leave by `longjmp`, and the destination must then be as it was.
        let may_stop = || between.iter().chain([&call]).any(|&it| !view.always_continues(it));
        (!self.aliases.calls_setjmp(view) || !may_stop()).then_some(())?;
        (!is_captured || self.may_keep_address(call, transfer, &source, &destination)).then_some(())?;
        (self.writer(call, &source) == Writer::Nobody && self.align(copy.destination, align)).then_some(())?;

        if let Some(birth) = birth {
            self.function.duplicate(birth, Cursor::Before(call));
            self.function.erase(birth);
        }
        let pointer =
            Inserter { module: self.module, function: self.function, place: call }.offset(base.as_value()?, offset);
        arguments.iter().for_each(|it| self.function.set_operand(call, it.index, pointer));
        Tags::default().attach_to(self.function, call);
        self.erase(transfer, &REDIRECTED);
        self.aliases.forget_objects();
        Some(())
    }

    /// A call that keeps the address of the temporary must not know that of the destination, and nothing may use what
    /// it has kept before the temporary dies.
    fn may_keep_address(&mut self, call: Value, transfer: Value, source: &Location, destination: &Location) -> bool {
        let view = self.function.view(self.module);
        let is_death = |it| {
            view.operation(it) == Operation::Return
                || view.called_intrinsic(it) == Some(Intrinsic::LifetimeEnd) && view.operand(it, 1) == source.pointer
        };
        let object = self.aliases.object(view, destination.pointer);
        let is_hidden = self.aliases.is_hidden_at(view, &object, call);
        let mut later =
            std::iter::successors(view.next(call), |&it| view.next(it)).take(self.limit).filter(|&it| it != transfer);
        is_hidden
            && later
                .find(|&it| is_death(it) || self.aliases.effect_on(view, it, source) != Effect::NONE)
                .is_some_and(is_death)
    }
}

/// The arguments of `call` that name `temporary`, if nothing else but the copy and lifetime markers does.
fn only_arguments(view: View, temporary: Value, call: Value, transfer: Value) -> Option<SmallVec<[Use; 2]>> {
    let others = view.uses(temporary).filter(|it| it.user != transfer && !view.is_lifetime_marker(it.user));
    let is_argument = |it: &Use| it.user == call && (1..=view.arguments_of(call).len()).contains(&it.index);
    let arguments: SmallVec<[Use; 2]> = others.map(|it| Some(it).filter(is_argument)).collect::<Option<_>>()?;
    Some(arguments).filter(|arguments| !arguments.is_empty() && !view.is_volatile(call))
}

/// Whether the destination is there to be written at `call`, and nobody sees that if the copy is not reached.
fn may_write_early(view: View, (base, offset): (Base, i64), bytes: u64, call: Value, between: &[Value]) -> bool {
    let Some(object) = base.as_value() else { return false };
    let attributes = pointers::parameter_attributes(view, object);
    let has = |kind| attributes.is_some_and(|set| set.has(kind));
    let dies_on_unwind = view.is_static_alloca(object) || has(AttributeKind::ByVal) || has(AttributeKind::DeadOnUnwind);
    let exists = view.block_of(object) != Some(view.block(call)) || view.comes_before(object, call);
    exists
        && pointers::is_writable(view, base)
        && pointers::is_dereferenceable_at(view, base, offset, bytes, llc_ir::Align::ONE)
        && (dies_on_unwind || !view.may_throw(call) && !between.iter().any(|&it| view.may_throw(it)))
}
