//! Passes the source of a copy to a callee that would only read the copy, or copy it once more.

use llc_ir::{AttributeKind, Operation, Statistic, Value};
use llc_opt_analysis::alias::{Location, Size, Tags};
use llc_opt_analysis::pointers;
use llc_opt_core::{Effect, View};

use super::{Copies, PASS, Writer};

static PASSED: Statistic = Statistic { pass: PASS, description: "Number of arguments given the source of their copy" };

impl Copies<'_> {
    pub(super) fn forward_arguments(&mut self, call: Value) {
        for index in 0..self.function.arguments_of(call).len() {
            if self.function.ty(self.function.operand(call, index + 1)).is_pointer()
                && self.forward_argument(call, index).is_some()
            {
                self.statistics.add(&PASSED, 1);
            }
        }
    }

    fn forward_argument(&mut self, call: Value, index: usize) -> Option<()> {
        let (view, pointer) = (self.view(), self.function.operand(call, index + 1));
        let is_copied = view.argument_has(call, index, AttributeKind::ByVal);
        let (size, align) = if is_copied {
            let align = view.argument_attributes(call, index).iter().find_map(|set| set.align())?;
            (Location::of_argument(view, call, index).size, align)
        } else {
            let Operation::Alloca { align, .. } = view.operation(pointer) else { return None };
            (Size::Exact(view.alloca_bytes(pointer).filter(|_| is_only_read(view, call, index))?), align)
        };
        let location = Location::new(pointer, size);
        let Writer::Instruction(writer) = self.writer(call, &location) else { return None };
        let (copy, 0) = self.origin(writer, call, &location)? else { return None };
        let (view, source) = (self.function.view(self.module), copy.copied()?);
        let is_written = |pointer| self.aliases.may_write(view, call, &Location::new(pointer, size));
        let is_disturbed = !is_copied && [pointer, source.pointer].into_iter().any(is_written);
        let keeps_frame = view.call_site(call).tail != llc_ir::TailKind::MustTail;
        (!is_disturbed && keeps_frame && view.ty(source.pointer) == view.ty(pointer) && !pointers::is_sanitized(view))
            .then_some(())?;
        self.align(source, align).then_some(())?;
        self.function.set_operand(call, index + 1, source.pointer);
        Tags::default().attach_to(self.function, call);
        Some(())
    }
}

/// Whether the callee cannot tell the argument from another pointer to the same bytes.
fn is_only_read(view: View, call: Value, index: usize) -> bool {
    let gives_away = [AttributeKind::DeadOnReturn, AttributeKind::DeadOnUnwind, AttributeKind::Writable];
    view.argument_effect(call, index) == Effect::READ
        && !view.argument_is_captured(call, index)
        && !gives_away.iter().any(|&kind| view.argument_has(call, index, kind))
}
