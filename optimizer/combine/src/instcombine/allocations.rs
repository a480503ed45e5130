//! Stack slots and heap blocks that are never read, and slots that only hold a copy of a constant.

use llc_ir::{Align, AttributeKind, Constant, IntPredicate, Intrinsic, Operation, Type, Value};
use llc_opt_analysis::pointers;
use llc_opt_core::address::Base;
use llc_opt_core::{Library, Use, intrinsics};
use smallvec::SmallVec;

use super::Combiner;

/// What an instruction does with a pointer into an object.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Derives,
    Marks,
    Reads,
    Writes,
    Frees,
    /// Compares it with null.
    Tests,
}

type Users = SmallVec<[(Value, Role); 8]>;

impl Combiner<'_> {
    fn role(&self, Use { user, index }: Use) -> Option<Role> {
        let view = self.view();
        Some(match view.operation(user) {
            Operation::GetElementPtr { .. } if view.ty(user).is_pointer() => Role::Derives,
            Operation::Load(access) if access.is_plain() => Role::Reads,
            Operation::Store(access) if !access.is_volatile && index == 1 => Role::Writes,
            Operation::ICmp(predicate) if predicate.is_equality() && view.is_zero(view.operand(user, 1 - index)) => {
                Role::Tests
            }
            Operation::Call(_)
                if (1..=view.arguments_of(user).len()).contains(&index) && !view.is_must_tail_call(user) =>
            {
                match view.called_intrinsic(user) {
                    Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => Role::Marks,
                    Some(it) if intrinsics::is_bulk_access(it) && !view.is_volatile(user) => {
                        if index == 1 {
                            Role::Writes
                        } else {
                            Role::Reads
                        }
                    }
                    Some(_) => return None,
                    None if view.freed_pointer(user) == Some(view.operand(user, index)) => Role::Frees,
                    None if !view.argument_effect(user, index - 1).writes()
                        && !view.argument_is_captured(user, index - 1) =>
                    {
                        (!view.argument_has(user, index - 1, AttributeKind::NoAlias)).then_some(Role::Reads)?
                    }
                    None => return None,
                }
            }
            _ => return None,
        })
    }

    /// All that uses the object, each after what it uses, if `accept` takes every role.
    fn object_users(&self, object: Value, mut accept: impl FnMut(Value, Role) -> bool) -> Option<Users> {
        let (mut users, mut pending) = (Users::new(), SmallVec::<[Value; 8]>::from_elem(object, 1));
        while let Some(pointer) = pending.pop() {
            for it in self.function.uses(pointer) {
                let role = self.role(it).filter(|&role| accept(it.user, role))?;
                users.push((it.user, role));
                pending.extend((role == Role::Derives).then_some(it.user));
            }
        }
        Some(users)
    }

    /// `aligned_alloc` must give null for an alignment that is no power of two.
    fn can_succeed(&self, object: Value) -> bool {
        let view = self.view();
        view.library_call(object) != Some(Library::AlignedAlloc)
            || view.as_integer(view.operand(object, 1)).is_some_and(u64::is_power_of_two)
    }

    /// An allocation that is left out counts as having succeeded.
    pub(super) fn remove_unread(&mut self, object: Value) -> Option<Value> {
        let view = self.view();
        let is_harmless = |user, role| {
            role != Role::Reads
                && (role != Role::Frees || view.is_same_allocator(object, user))
                && (role != Role::Tests
                    || view.operand(user, 0) == object
                        && !view.is_null_valid(view.ty(object))
                        && self.can_succeed(object))
        };
        let users = self.object_users(object, is_harmless)?;
        let is_invoke = matches!(self.function.operation(object), Operation::Invoke(_));
        for (user, role) in users.into_iter().rev() {
            if role == Role::Tests {
                let truth = self.function.boolean(self.function.operation(user) == Operation::ICmp(IntPredicate::Ne));
                self.replace(user, truth);
            } else if !self.function.is_removed(user) {
                self.erase(user);
            }
        }
        if is_invoke {
            self.dead_invokes.push(object);
            return None;
        }
        self.erased(object)
    }

    pub(super) fn alloca(&mut self, it: Value) -> Option<Value> {
        let Operation::Alloca { allocated, align, is_inalloca: false, is_swifterror: false } =
            self.function.operation(it)
        else {
            return None;
        };
        if let Some(count) = self.function.as_integer(self.function.operand(it, 0)).filter(|&count| count != 1) {
            let allocated = self.module.types.array(allocated, count);
            self.module.checked_size_of(allocated)?;
            let one = self.function.integer(Type::I32, 1);
            self.function.redefine(
                it,
                Operation::Alloca { allocated, align, is_inalloca: false, is_swifterror: false },
                &[one],
                &[],
            );
            return Some(it);
        }
        self.remove_unread(it).or_else(|| self.forward_constant_copy(it, align))
    }

    /// Before the copy the slot holds nothing, so it may as well hold the constant.
    fn forward_constant_copy(&mut self, slot: Value, align: Align) -> Option<Value> {
        let (view, mut copy) = (self.view(), None);
        let mut is_only_copy = |user| {
            view.called_intrinsic(user) == Some(Intrinsic::Memcpy)
                && view.operand(user, 1) == slot
                && copy.replace(user).is_none()
        };
        let users = self.object_users(slot, |user, role| match role {
            Role::Writes => is_only_copy(user) && view.is_constant(view.operand(user, 2)),
            _ => matches!(role, Role::Derives | Role::Marks | Role::Reads),
        })?;
        let source = view.operand(copy?, 2);
        let (Base::Constant(base), _) = view.base_and_offset(source) else { return None };
        let Constant::Global(global) = view.constants[base] else { return None };
        let is_constant = self.module.globals[global].as_variable()?.is_constant
            && self.module.globals[global].thread_local.is_none();
        (is_constant
            && view.ty(source) == view.ty(slot)
            && pointers::is_dereferenceable(view, source, view.alloca_bytes(slot)?, align))
        .then_some(())?;
        for (user, role) in users {
            if matches!(role, Role::Marks | Role::Writes) {
                self.erase(user);
            }
        }
        Some(source)
    }
}
