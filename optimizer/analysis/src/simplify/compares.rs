//! Compares of integers and pointers whose answer follows from what is known of the operands.

use std::cmp::Ordering;

use llc_ir::{
    AttachmentKind, AttributeKind, AttributeSet, Constant, Flags, IntPredicate, Linkage, Operation, Type, Value,
};
use llc_opt_core::View;
use llc_opt_core::address::{Base, split_constant};

use super::Simplifier;

const MAX_DEPTH: u32 = 4;
const MAX_CHOICES: usize = 4;

/// Whether a scalar pointer is not null, unless it is poison.
pub fn is_non_null(view: View, pointer: Value) -> bool {
    is_non_null_within(view, pointer, MAX_DEPTH)
}

fn is_non_null_within(view: View, pointer: Value, depth: u32) -> bool {
    let nothing_is_at_null = || !view.is_null_valid(view.ty(pointer));
    let promises = |set: &AttributeSet| {
        set.has(AttributeKind::NonNull)
            || (set.has(AttributeKind::Dereferenceable) || set.has(AttributeKind::ByVal)) && nothing_is_at_null()
    };
    let within = |&value: &Value| depth > 0 && is_non_null_within(view, value, depth - 1);
    let operands = view.operands(pointer);
    match view.operation(pointer) {
        Operation::Alloca { .. } => nothing_is_at_null(),
        Operation::Argument(index) => promises(view.attributes().parameter(index as usize)),
        Operation::Load(_) => view.attachment(pointer, AttachmentKind::NONNULL).is_some(),
        Operation::Call(_) | Operation::Invoke(_) => {
            view.call_attributes(view.module, pointer).iter().any(|list| promises(&list.result))
        }
        Operation::GetElementPtr { .. } => {
            let flags = view.flags(pointer);
            let stays_clear = flags.contains(Flags::NUW) || flags.contains(Flags::INBOUNDS) && nothing_is_at_null();
            stays_clear && (view.constant_offset(pointer).is_some_and(|offset| offset != 0) || within(&operands[0]))
        }
        Operation::Select => operands[1..].iter().all(within),
        Operation::Phi => {
            operands.len() <= MAX_CHOICES && depth > 1 && operands.iter().all(|&it| is_non_null_within(view, it, 1))
        }
        Operation::Constant(id) => {
            let (base, offset) = split_constant(view.module, &view.constants, id);
            view.ty(pointer) == Type::PTR && constant_bytes(view, base).is_some_and(|size| offset as u64 <= size)
        }
        _ => false,
    }
}

/// The least size of an object that is sure to exist.
fn constant_bytes(view: View, base: llc_ir::ConstantId) -> Option<u64> {
    match view.constants[base] {
        Constant::Literal(content) => view.module.checked_size_of(view.constants.ty(content)),
        Constant::Global(id) => {
            let global = &view.module.globals[id];
            (global.linkage != Linkage::ExternWeak).then(|| view.module.checked_size_of(global.value_type).unwrap_or(0))
        }
        _ => None,
    }
}

impl Simplifier<'_> {
    pub(super) fn compare(&mut self, predicate: IntPredicate, ty: Type, left: Value, right: Value) -> Option<Value> {
        let truth = match self.function.is_constant(left) {
            true => self.decide(predicate.swapped(), right, left),
            false => self.decide(predicate, left, right),
        };
        Some(self.function.integer(ty, truth?.into()))
    }

    fn decide(&self, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
        let view = self.view();
        // Undef may be taken for the other operand.
        if left == right || view.is_undefined(right) {
            return Some(predicate.holds(Ordering::Equal));
        }
        if view.ty(left).is_pointer() {
            return self.order_of_pointers(predicate, left, right).map(|order| predicate.holds(order));
        }
        self.facts().compare(predicate, left, right).or_else(|| self.decide_by_choices(predicate, left, right))
    }

    /// For a `select` or a phi of numbers, which all give the same answer.
    fn decide_by_choices(&self, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
        let choices = match self.function.operation(left) {
            Operation::Select => &self.function.operands(left)[1..],
            Operation::Phi => Some(self.function.operands(left)).filter(|it| it.len() <= 4 * MAX_CHOICES)?,
            _ => return None,
        };
        let number = self.function.as_int(right)?;
        let mut answers = choices.iter().map(|&choice| Some(self.function.as_int(choice)?.compare(predicate, number)));
        let first = answers.next()??;
        answers.all(|answer| answer == Some(first)).then_some(first)
    }

    /// For an equality, any order but `Equal` stands for a difference.
    fn order_of_pointers(&self, predicate: IntPredicate, left: Value, right: Value) -> Option<Ordering> {
        let view = self.view();
        if predicate.is_signed() {
            return None;
        }
        if view.is_zero(right) {
            return is_non_null(view, left).then_some(Ordering::Greater);
        }
        let needed = if predicate.is_equality() { Flags::empty() } else { Flags::INBOUNDS };
        let [(base, offset), (other_base, other_offset)] =
            [left, right].map(|pointer| view.strip_offsets(pointer, needed));
        if base == other_base {
            return (predicate.is_equality() || base.as_value().is_some()).then(|| offset.cmp(&other_offset));
        }
        let is_inside = |base, offset: i64| match base {
            Base::Value(slot) => {
                view.alloca_bytes(slot).is_some_and(|size| (offset as u64) < size && view.is_static_alloca(slot))
            }
            Base::Constant(id) => constant_bytes(view, id).is_some_and(|size| (offset as u64) < size),
        };
        let has_slot = base.as_value().or(other_base.as_value()).is_some();
        (predicate.is_equality() && has_slot && is_inside(base, offset) && is_inside(other_base, other_offset))
            .then_some(Ordering::Less)
    }
}
