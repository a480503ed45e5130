//! The objects that a pointer may point into, and which of them are distinct.

use llc_ir::{AttributeKind, CastOp, Constant, GlobalKind, Intrinsic, Operation, Value};
use llc_opt_core::View;
use llc_opt_core::address::Base;
use smallvec::SmallVec;

use super::AliasAnalysis;
use crate::{capture, pointers};

/// How many pointers a search through phis and selects visits.
const MAX_VISITS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Stack,
    /// The `noalias` result of a call.
    Heap,
    /// An argument that is `noalias` or `byval`.
    Exclusive,
    Global,
    /// Null or undefined.
    Nothing,
    Argument,
    /// Any other constant.
    Fixed,
    /// What comes from memory, a call or an integer, and so can only be an address that has escaped.
    Published,
    /// One of a run of [`AliasAnalysis::alternatives`].
    Several {
        start: u32,
        end: u32,
    },
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct Object {
    pub base: Base,
    pub kind: Kind,
    /// No access within it reaches further than this from its start.
    pub(super) extent: u64,
    /// Whether nothing writes it while the function runs.
    pub(super) is_constant: bool,
}

impl Object {
    fn new(base: Base, kind: Kind) -> Object {
        Object { base, kind, extent: u64::MAX, is_constant: false }
    }

    /// For a pointer that is not derived from another.
    fn of_root(view: View, base: Base) -> Object {
        let mut object = Object::new(base, kind_of(view, base));
        if matches!(object.kind, Kind::Stack | Kind::Global)
            && let Some(bytes) = pointers::object_size(view, base)
        {
            // A load may have been widened up to the alignment.
            object.extent = pointers::base_align(view, base).round_up(bytes);
        }
        object.is_constant = match base {
            Base::Constant(id) => match view.constants[id] {
                Constant::Global(global) => view.module.globals[global].as_variable().is_some_and(|it| it.is_constant),
                ref constant => matches!(constant, Constant::Literal(_)),
            },
            Base::Value(value) => pointers::parameter_attributes(view, value)
                .is_some_and(|set| set.has(AttributeKind::NoAlias) && set.has(AttributeKind::ReadOnly)),
        };
        object
    }

    /// Its pointer, if only this function can reach it until that escapes.
    pub fn as_local(&self) -> Option<Value> {
        self.base.as_value().filter(|_| matches!(self.kind, Kind::Stack | Kind::Heap | Kind::Exclusive))
    }

    pub fn is_identified(&self) -> bool {
        matches!(self.kind, Kind::Stack | Kind::Heap | Kind::Exclusive | Kind::Global)
    }
}

fn kind_of(view: View, base: Base) -> Kind {
    let value = match base {
        Base::Value(value) => value,
        Base::Constant(id) => {
            return match view.constants[id] {
                Constant::Global(global) => match view.module.globals[global].kind {
                    GlobalKind::Variable(_) | GlobalKind::Function(_) => Kind::Global,
                    GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => Kind::Fixed,
                },
                Constant::Literal(_) => Kind::Global,
                Constant::Zero if !view.is_null_valid(view.constants.ty(id)) => Kind::Nothing,
                Constant::Undef | Constant::Poison => Kind::Nothing,
                _ => Kind::Fixed,
            };
        }
    };
    match view.operation(value) {
        Operation::Alloca { .. } => Kind::Stack,
        Operation::Argument(index) => {
            let set = view.attributes().parameter(index as usize);
            if set.has(AttributeKind::NoAlias) || set.has(AttributeKind::ByVal) {
                Kind::Exclusive
            } else {
                Kind::Argument
            }
        }
        Operation::Call(_) | Operation::Invoke(_) if view.result_has(value, AttributeKind::NoAlias) => Kind::Heap,
        // A table that a pass has made may hold addresses that had not escaped when the globals were analysed.
        Operation::Load(_) if is_literal(view, view.underlying_object(view.operand(value, 0))) => Kind::Unknown,
        Operation::Call(_) | Operation::Invoke(_) | Operation::Load(_) => Kind::Published,
        Operation::ExtractValue(_) | Operation::Cast(CastOp::IntToPtr) => Kind::Published,
        _ => Kind::Unknown,
    }
}

fn is_literal(view: View, base: Base) -> bool {
    matches!(base, Base::Constant(id) if matches!(view.constants[id], Constant::Literal(_)))
}

/// The pointers that `pointer` takes its object from; none if it is a root.
fn sources<'a>(view: View<'a>, pointer: Value) -> &'a [Value] {
    let operands = view.function.operands(pointer);
    match view.operation(pointer) {
        Operation::Phi => operands,
        Operation::Select => &operands[1..],
        Operation::GetElementPtr { .. } | Operation::Freeze => &operands[..1],
        Operation::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) if view.ty(operands[0]).is_pointer() => &operands[..1],
        Operation::Call(_)
            if view
                .called_intrinsic(pointer)
                .is_some_and(|it| capture::passes_on(it) || it == Intrinsic::ThreadLocalAddress) =>
        {
            &operands[1..2]
        }
        _ => &[],
    }
}

impl AliasAnalysis<'_> {
    pub(super) fn find_object(&mut self, view: View, base: Base) -> Object {
        let Some(pointer) = base.as_value().filter(|&it| !sources(view, it).is_empty()) else {
            return Object::of_root(view, base);
        };
        let mut seen = SmallVec::<[Base; MAX_VISITS]>::from_elem(base, 1);
        let (mut next, start) = (0, self.alternatives.len());
        while let Some(&current) = seen.get(next) {
            next += 1;
            let sources = current.as_value().map_or(&[][..], |value| sources(view, value));
            if sources.is_empty() {
                self.alternatives.push(Object::of_root(view, current));
            }
            for source in sources.iter().map(|&source| view.underlying_object(source)) {
                if seen.len() == MAX_VISITS {
                    self.alternatives.truncate(start);
                    return Object::new(Base::Value(pointer), Kind::Unknown);
                }
                if !seen.contains(&source) {
                    seen.push(source);
                }
            }
        }
        match self.alternatives[start..] {
            [only] => only,
            _ => Object::new(base, Kind::Several { start: start as u32, end: self.alternatives.len() as u32 }),
        }
    }

    /// Whether `test` holds for each object that `object` may be.
    #[inline]
    pub(super) fn for_all(&mut self, object: &Object, mut test: impl FnMut(&mut Self, &Object) -> bool) -> bool {
        let Kind::Several { start, end } = object.kind else { return test(self, object) };
        (start..end).all(|index| test(self, &{ self.alternatives[index as usize] }))
    }

    #[inline]
    pub(super) fn are_distinct(&mut self, view: View, first: &Object, second: &Object) -> bool {
        self.for_all(first, |this, first| {
            this.for_all(second, |this, second| {
                first.base != second.base && (this.excludes(view, first, second) || this.excludes(view, second, first))
            })
        })
    }

    #[inline]
    fn excludes(&mut self, view: View, object: &Object, other: &Object) -> bool {
        match (object.kind, other.kind) {
            (Kind::Nothing, _) => true,
            _ if !object.is_identified() => false,
            _ if other.is_identified() => true,
            (Kind::Global, Kind::Argument | Kind::Published) => {
                object.base.as_global(view).is_some_and(|global| self.globals.is_confined(global))
            }
            (Kind::Global, _) => false,
            (_, Kind::Argument | Kind::Fixed) => true,
            (_, Kind::Published) => other.base.as_value().is_some_and(|source| self.is_hidden_at(view, object, source)),
            _ => false,
        }
    }

    /// [`capture::calls_setjmp`], without the search.
    pub fn calls_setjmp(&self, view: View) -> bool {
        self.globals.calls_setjmp(view.function.function())
    }

    /// Whether `object` is local, and has not escaped by the time that `instruction` has run.
    pub fn is_hidden_at(&mut self, view: View, object: &Object, instruction: Value) -> bool {
        let calls_setjmp = self.calls_setjmp(view);
        self.for_all(object, |this, object| {
            object
                .as_local()
                .is_some_and(|pointer| !this.escapes.has_escaped_at(view, pointer, instruction, calls_setjmp))
        })
    }
}
