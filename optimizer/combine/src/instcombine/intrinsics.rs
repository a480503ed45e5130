//! Calls, and intrinsics that are not plain arithmetic.

use llc_ir::{
    Access, Align, AttachmentKind, AttributeKind, BinaryOp, Flags, IntPredicate, Intrinsic, Metadata, NodeKind,
    Operation, Type, Value,
};
use llc_opt_analysis::simplify::Comparison;
use llc_opt_analysis::{fold, pointers};
use llc_opt_core::{Int, intrinsics};
use smallvec::SmallVec;

use super::Combiner;

/// How many markers may lie between two that cancel out.
const MAX_MARKERS: usize = 16;

impl Combiner<'_> {
    pub(super) fn call(&mut self, it: Value) -> Option<Value> {
        let view = self.view();
        let is_call = matches!(view.operation(it), Operation::Call(_));
        match view.called_intrinsic(it) {
            _ if view.is_must_tail_call(it) => None,
            Some(intrinsic) => {
                (is_call && view.call_site(it).bundles.is_empty()).then(|| self.intrinsic(it, intrinsic))?
            }
            None if view.ty(it).is_pointer() && view.allocation(it).is_some() => self.remove_unread(it),
            None => is_call.then(|| self.library_call(it)).flatten().or_else(|| self.forward_returned(it)),
        }
    }

    fn forward_returned(&mut self, call: Value) -> Option<Value> {
        let view = Some(self.view()).filter(|view| view.is_used(call))?;
        let index = view
            .call_attributes(self.module, call)
            .iter()
            .find_map(|list| list.parameters.iter().position(|set| set.has(AttributeKind::Returned)))?;
        let argument = *view
            .arguments_of(call)
            .get(index)
            .filter(|&&it| view.ty(it) == view.ty(call) && !view.argument_has(call, index, AttributeKind::ByVal))?;
        self.changed(call);
        self.function.replace_uses(call, argument);
        Some(call)
    }

    fn intrinsic(&mut self, it: Value, intrinsic: Intrinsic) -> Option<Value> {
        use Intrinsic::*;
        match intrinsic {
            Memcpy | Memmove | Memset | MemcpyInline | MemsetInline => self.bulk_access(it, intrinsic),
            LifetimeEnd => self.cancel_markers(it, LifetimeStart),
            VaEnd => self.cancel_markers(it, VaStart),
            Assume => self.assumption(it),
            ObjectSize => self.object_size(it),
            StackRestore => (self.function.previous(it) == Some(self.function.operand(it, 1))
                && self.view().called_intrinsic(self.function.operand(it, 1)) == Some(StackSave))
            .then(|| self.erased(it))?,
            MaskedLoad | MaskedStore => self.masked_access(it, intrinsic),
            _ if let Some((op, is_signed)) = intrinsics::checked_operation(intrinsic) => {
                self.checked_arithmetic(it, op, is_signed)
            }
            SMin | SMax | UMin | UMax | SAddSat | UAddSat if self.order_operands(it, 1) => Some(it),
            _ if (Abs..=USubSat).contains(&intrinsic) => self
                .apply_rules(it)
                .or_else(|| self.integer_intrinsic(it, intrinsic))
                .or_else(|| self.push_into_choices(it)),
            _ if self.function.ty(it).element().is_float() => self.float_intrinsic(it, intrinsic),
            _ => None,
        }
    }

    fn integer_intrinsic(&mut self, it: Value, intrinsic: Intrinsic) -> Option<Value> {
        let first = self.function.operand(it, 1);
        match intrinsic {
            Intrinsic::Ctlz | Intrinsic::Cttz
                if self.function.is_zero(self.function.operand(it, 2)) && self.facts().is_non_zero(first) =>
            {
                let truth = self.function.boolean(true);
                self.with_operand(it, 2, truth)
            }
            Intrinsic::Fshl if self.function.ty(it) == Type::I16 && self.function.operand(it, 2) == first => {
                (self.function.as_integer(self.function.operand(it, 3)) == Some(8))
                    .then(|| self.make_intrinsic(Intrinsic::Bswap, Flags::empty(), Type::I16, &[first]))
            }
            _ => self.facts().bits(it)?.as_number().map(|number| self.function.int(self.function.ty(it), number)),
        }
    }

    /// An end that follows its start with nothing but markers between.
    fn cancel_markers(&mut self, end: Value, opening: Intrinsic) -> Option<Value> {
        let view = self.view();
        let earlier = std::iter::successors(view.previous(end), |&it| view.previous(it)).take(MAX_MARKERS);
        let mut markers =
            earlier.take_while(|&it| view.is_lifetime_marker(it) || view.called_intrinsic(it) == Some(opening));
        let start = markers
            .find(|&it| view.arguments_of(it) == view.arguments_of(end))
            .filter(|&it| view.called_intrinsic(it) == Some(opening))?;
        (!pointers::is_sanitized(view)).then_some(())?;
        self.erase(start);
        self.erased(end)
    }

    fn assumption(&mut self, it: Value) -> Option<Value> {
        let condition = self.function.operand(it, 1);
        let both = self.as_logic(condition).and_then(|(is_and, left, right)| is_and.then_some([left, right]));
        if let Some(parts) = both.or_else(|| self.as_binary(condition, BinaryOp::And)) {
            for part in parts {
                self.make_intrinsic(Intrinsic::Assume, Flags::empty(), Type::VOID, &[part]);
            }
            return self.erased(it);
        }
        // That a pointer just loaded is not null is better said on the load.
        let Comparison { predicate, left, right } = Comparison::of(self.function, condition)?;
        let is_adjacent =
            self.function.previous(it) == Some(condition) && self.function.previous(condition) == Some(left);
        let is_load =
            matches!(self.function.operation(left), Operation::Load(_)) && self.function.ty(left).is_pointer();
        (predicate == IntPredicate::Ne && self.function.is_zero(right) && is_load && is_adjacent).then_some(())?;
        let empty = self.function.metadata_mut().add_node(NodeKind::Tuple, false, &[]);
        self.function.attach(left, AttachmentKind::NONNULL, empty);
        self.function.attach(left, AttachmentKind::NOUNDEF, empty);
        self.changed(left);
        self.erased(it)
    }

    /// What is not known yet may be after inlining, and is left to `lower-constant-intrinsics`.
    fn object_size(&mut self, it: Value) -> Option<Value> {
        let (base, offset) = self.view().base_and_offset(self.function.operand(it, 1));
        let rest = pointers::object_size(self.view(), base)?.saturating_sub(offset as u64);
        (self.function.ty(it) == Type::I64).then(|| self.function.integer(Type::I64, rest))
    }

    fn argument_align(&self, call: Value, index: usize) -> Align {
        let declared = self.view().argument_attributes(call, index)[0].align().unwrap_or(Align::ONE);
        declared.max(pointers::known_align(self.view(), self.function.operand(call, index + 1)))
    }

    fn masked_access(&mut self, it: Value, intrinsic: Intrinsic) -> Option<Value> {
        let &[first, second, third] = self.function.arguments_of(it) else { return None };
        let is_load = intrinsic == Intrinsic::MaskedLoad;
        let is_whole = self.function.as_int(if is_load { second } else { third })?.is_one();
        let access = Access::plain(self.argument_align(it, usize::from(!is_load)));
        if is_load {
            return Some(if is_whole { self.make_load(it, self.function.ty(it), first, access) } else { third });
        }
        if is_whole {
            self.make_store(it, first, second, access);
        }
        self.erased(it)
    }

    fn bulk_access(&mut self, it: Value, intrinsic: Intrinsic) -> Option<Value> {
        let [_, destination, source, length] = self.operands(it);
        (!self.view().is_volatile(it)).then_some(())?;
        let bytes = self.function.as_integer(length);
        if bytes == Some(0) || destination == source || self.function.is_undefined(source) {
            return self.erased(it);
        }
        if intrinsic == Intrinsic::Memmove && fold::bytes(self.view(), source, 1).is_some() {
            let arguments = self.operand_list(it);
            let copy = self.make_intrinsic(Intrinsic::Memcpy, Flags::empty(), Type::VOID, &arguments[1..]);
            self.function.call_site_mut(copy).attributes = self.function.call_site(it).attributes;
            return self.erased(it);
        }
        let bytes = bytes.filter(|bytes| matches!(bytes, 1 | 2 | 4 | 8))?;
        let (ty, mut accesses) = (Type::integer(8 * bytes as u32), SmallVec::<[Value; 2]>::new());
        let value = if self.function.ty(source) == Type::I8 {
            let byte = self.function.as_int(source)?;
            self.function.int(ty, Int::new(ty.bits(), byte.unsigned() * 0x0101_0101_0101_0101))
        } else {
            accesses.push(self.make_load(it, ty, source, Access::plain(self.argument_align(it, 1))));
            accesses[0]
        };
        accesses.push(self.make_store(it, value, destination, Access::plain(self.argument_align(it, 0))));
        let fields = self
            .function
            .attachment(it, AttachmentKind::TBAA_STRUCT)
            .map(|node| self.function.metadata(self.module).node(node).operands);
        if let Some(&[Metadata::Integer(_, 0), Metadata::Integer(_, size), Metadata::Node(tag)]) = fields
            && size == bytes
        {
            accesses.into_iter().for_each(|access| self.function.attach(access, AttachmentKind::TBAA, tag));
        }
        self.erased(it)
    }
}
