//! What an instruction may do beside giving its result.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use llc_ir::AttributeKind::{self, *};
use llc_ir::{AttributeSet, BinaryOp, Intrinsic, MemoryEffects, Module, Operation, Ordering, TailKind, Type, Value};

use crate::attributes::{IN_MEMORY, Region, SetEdits};
use crate::{Function, intrinsics};

/// Whether some memory may be read, and whether it may be written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effect(u8);

impl Effect {
    pub const NONE: Effect = Effect(0);
    pub const READ: Effect = Effect(1);
    pub const WRITE: Effect = Effect(2);
    pub const BOTH: Effect = Effect(3);

    pub(crate) const fn from_bits(bits: u8) -> Effect {
        Effect(bits & 3)
    }

    pub(crate) const fn bits(self) -> u8 {
        self.0
    }

    /// On any region.
    pub const fn of(effects: MemoryEffects) -> Effect {
        Effect((effects.0 & MemoryEffects::READ.0 != 0) as u8 | (effects.may_write() as u8) << 1)
    }

    /// What the attributes of a pointer parameter allow.
    pub fn of_parameter(set: &AttributeSet) -> Effect {
        let reads = !set.has(ReadNone) && !set.has(WriteOnly);
        Effect(u8::from(reads) | u8::from(!set.has(ReadNone) && !set.has(ReadOnly)) << 1)
    }

    pub const fn reads(self) -> bool {
        self.0 & 1 != 0
    }

    pub const fn writes(self) -> bool {
        self.0 & 2 != 0
    }
}

impl BitOr for Effect {
    type Output = Effect;

    fn bitor(self, other: Effect) -> Effect {
        Effect(self.0 | other.0)
    }
}

impl BitOrAssign for Effect {
    fn bitor_assign(&mut self, other: Effect) {
        self.0 |= other.0;
    }
}

impl BitAnd for Effect {
    type Output = Effect;

    fn bitand(self, other: Effect) -> Effect {
        Effect(self.0 & other.0)
    }
}

/// A function and its module, to be read. It dereferences to the function.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

impl std::ops::Deref for View<'_> {
    type Target = Function;

    #[inline]
    fn deref(&self) -> &Function {
        self.function
    }
}

impl Function {
    #[inline]
    pub fn view<'a>(&'a self, module: &'a Module) -> View<'a> {
        View { module, function: self }
    }
}

/// Every `call` below is a `call`, an `invoke` or a `callbr`.
impl<'a> View<'a> {
    /// Those of the function itself.
    pub fn attributes(self) -> &'a llc_ir::AttributeList {
        self.module.attributes_of(self.function.function())
    }

    pub fn optimizes_for_size(self) -> bool {
        self.attributes().function.has_any(&[OptSize, MinSize])
    }

    /// Whether memory may lie at the null pointer of type `ty`.
    pub fn is_null_valid(self, ty: Type) -> bool {
        ty.element() != Type::PTR || self.attributes().function.has(NullPointerIsValid)
    }

    #[inline]
    pub fn called_intrinsic(self, value: Value) -> Option<Intrinsic> {
        self.function.intrinsic_of(self.module, value)
    }

    pub fn is_lifetime_marker(self, value: Value) -> bool {
        matches!(self.called_intrinsic(value), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
    }

    /// Whether it makes no code, and counts for nothing in a size.
    pub fn is_marker(self, value: Value) -> bool {
        self.called_intrinsic(value).is_some_and(intrinsics::is_marker)
    }

    pub fn is_must_tail_call(self, value: Value) -> bool {
        matches!(self.operation(value), Operation::Call(_)) && self.call_site(value).tail == TailKind::MustTail
    }

    /// Whether it is a call that a `ret` of its own result must follow.
    pub fn is_tied_to_return(self, value: Value) -> bool {
        self.is_must_tail_call(value) || self.called_intrinsic(value) == Some(Intrinsic::Deoptimize)
    }

    /// Whether it has a fixed place in the frame.
    pub fn is_static_alloca(self, value: Value) -> bool {
        matches!(self.operation(value), Operation::Alloca { is_inalloca: false, .. })
            && self.block_of(value) == Some(self.entry())
            && self.as_integer(self.operand(value, 0)).is_some()
    }

    /// For an access, `memcpy`, `memmove` or `memset`.
    pub fn is_volatile(self, value: Value) -> bool {
        match self.operation(value).access() {
            Some(access) => access.is_volatile,
            None => {
                self.called_intrinsic(value).is_some_and(intrinsics::is_bulk_access)
                    && !self.is_zero(self.arguments_of(value)[3])
            }
        }
    }

    /// What is known of an intrinsic, whatever its declaration says.
    fn known_effects(self, call: Value) -> Option<MemoryEffects> {
        intrinsics::effects(self.called_intrinsic(call)?).filter(|_| !self.is_volatile(call))
    }

    /// Whether the call or its callee has a function attribute, or is an intrinsic that is known to deserve it.
    pub fn call_is(self, call: Value, kind: AttributeKind) -> bool {
        let is_tame = matches!(kind, NoUnwind | WillReturn | NoSync | NoFree | NoCallback);
        if is_tame && self.is_volatile(call) {
            return matches!(kind, NoUnwind | NoFree | NoCallback);
        }
        self.call_has(self.module, call, kind) || is_tame && self.known_effects(call).is_some()
    }

    pub fn call_effects(self, call: Value) -> MemoryEffects {
        if let Some(effects) = self.known_effects(call) {
            return effects;
        }
        if self.is_volatile(call) || self.inline_asm_of(call).is_some_and(|asm| asm.has_side_effects) {
            return MemoryEffects::ANY;
        }
        let effects = self.call_memory(self.module, call);
        let copies = |list: &llc_ir::AttributeList| list.parameters.iter().any(|set| set.has_any(IN_MEMORY));
        if !Region::Arguments.of(effects).reads() && self.call_attributes(self.module, call).into_iter().any(copies) {
            return MemoryEffects(effects.0 | Region::Arguments.with(Effect::READ).0);
        }
        effects
    }

    /// The attributes that the call and its callee give to argument `index`, which is operand `index + 1`.
    pub fn argument_attributes(self, call: Value, index: usize) -> [&'a AttributeSet; 2] {
        self.function.call_attributes(self.module, call).map(|list| list.parameter(index))
    }

    pub fn argument_has(self, call: Value, index: usize, kind: AttributeKind) -> bool {
        self.argument_attributes(call, index).iter().any(|set| set.has(kind))
    }

    pub fn result_has(self, call: Value, kind: AttributeKind) -> bool {
        self.call_attributes(self.module, call).iter().any(|list| list.result.has(kind))
    }

    /// What the call may do through a pointer argument, for as long as it runs. If it may capture the pointer, that
    /// memory is also part of [`Region::Other`] from then on.
    pub fn argument_effect(self, call: Value, index: usize) -> Effect {
        if self.argument_has(call, index, ByVal) {
            return Effect::READ;
        }
        let [site, callee] = self.argument_attributes(call, index).map(Effect::of_parameter);
        let known = self.called_intrinsic(call).map_or(Effect::BOTH, |it| intrinsics::argument_effect(it, index));
        site & callee & known & Region::Arguments.of(self.call_effects(call))
    }

    /// Whether anything of a pointer argument may outlive the call, through its result too.
    pub fn argument_is_captured(self, call: Value, index: usize) -> bool {
        let forbids = |set: &&AttributeSet| set.integer(Captures) == Some(0) || set.has(ByVal);
        !self.argument_attributes(call, index).iter().any(forbids)
            && !self.called_intrinsic(call).is_some_and(intrinsics::captures_nothing)
    }

    /// On any memory. Volatile and ordered accesses count as doing both.
    #[inline]
    pub fn effect(self, instruction: Value) -> Effect {
        let is_unordered = |access: llc_ir::Access| !access.is_volatile && access.ordering <= Ordering::Unordered;
        match self.operation(instruction) {
            Operation::Load(access) if is_unordered(access) => Effect::READ,
            Operation::Store(access) if is_unordered(access) => Effect::WRITE,
            Operation::Load(_)
            | Operation::Store(_)
            | Operation::Fence { .. }
            | Operation::CmpXchg { .. }
            | Operation::AtomicRmw(..)
            | Operation::VaArg
            | Operation::CatchPad
            | Operation::CatchRet => Effect::BOTH,
            Operation::Call(_) | Operation::Invoke(_) | Operation::CallBr(_) => {
                Effect::of(self.call_effects(instruction))
            }
            _ => Effect::NONE,
        }
    }

    /// Whether an exception may leave the function from here. That of an `invoke` goes to its landing pad.
    pub fn may_throw(self, instruction: Value) -> bool {
        match self.operation(instruction) {
            Operation::Call(_) => !self.call_is(instruction, NoUnwind),
            Operation::Resume | Operation::CleanupRet | Operation::CatchSwitch { .. } => true,
            _ => false,
        }
    }

    /// Whether what follows the instruction is sure to run after it: it does not throw, exit, trap or loop for ever.
    #[inline]
    pub fn always_continues(self, instruction: Value) -> bool {
        match self.operation(instruction) {
            Operation::Call(_) | Operation::Invoke(_) | Operation::CallBr(_) => {
                self.call_is(instruction, WillReturn) && !self.may_throw(instruction)
            }
            Operation::Return | Operation::Resume | Operation::Unreachable => false,
            operation => operation.access().is_none_or(|access| !access.is_volatile),
        }
    }

    /// Terminators and landing pads count as having them.
    #[inline]
    pub fn has_side_effects(self, instruction: Value) -> bool {
        let operation = self.operation(instruction);
        operation.is_terminator()
            || operation.is_exception_pad()
            || self.effect(instruction).writes()
            || !self.always_continues(instruction)
    }

    /// Whether the instruction may be erased if its result is unused.
    #[inline]
    pub fn is_removable(self, instruction: Value) -> bool {
        if !matches!(self.operation(instruction), Operation::Call(_)) {
            return !self.has_side_effects(instruction);
        }
        let first = || self.arguments_of(instruction)[0];
        match self.called_intrinsic(instruction) {
            Some(Intrinsic::StackSave) => true,
            Some(Intrinsic::Assume) => {
                self.as_integer(first()) == Some(1) && self.call_site(instruction).bundles.is_empty()
            }
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => self.is_undefined(first()),
            _ if self.is_must_tail_call(instruction) => false,
            _ => !self.has_side_effects(instruction) || self.allocation(instruction).is_some(),
        }
    }

    /// Whether it may run where it did not before, whatever its operands that are no constants. Loads are not: their
    /// address must be asked. See [`merge::prepare_to_speculate`](crate::merge::prepare_to_speculate).
    pub fn is_speculatable(self, instruction: Value) -> bool {
        use Operation::*;
        match self.operation(instruction) {
            Binary(op) if op.is_division() => self.as_int(self.operand(instruction, 1)).is_some_and(|divisor| {
                !(divisor.is_zero() || matches!(op, BinaryOp::SDiv | BinaryOp::SRem) && divisor.is_all_ones())
            }),
            Binary(_) | FNeg | Cast(_) | ICmp(_) | FCmp(_) | Select | Freeze | GetElementPtr { .. } => true,
            ExtractElement | InsertElement | ShuffleVector | ExtractValue(_) | InsertValue(_) => true,
            Call(_) => {
                let is_harmless = match self.called_intrinsic(instruction).map(intrinsics::is_speculatable) {
                    Some(true) => true,
                    _ => {
                        self.call_is(instruction, Speculatable)
                            && !self.call_is(instruction, Convergent)
                            && self.effect(instruction) == Effect::NONE
                    }
                };
                is_harmless && !self.is_must_tail_call(instruction) && !self.call_is(instruction, StrictFp)
            }
            _ => false,
        }
    }

    /// Whether the program may have two of it, under different conditions.
    pub fn is_duplicable(self, instruction: Value) -> bool {
        match self.operation(instruction) {
            Operation::IndirectBr | Operation::CallBr(_) => false,
            Operation::Call(_) | Operation::Invoke(_) => {
                ![NoDuplicate, Convergent].iter().any(|&kind| self.call_has(self.module, instruction, kind))
                    || self.called_intrinsic(instruction) == Some(Intrinsic::IsConstant)
            }
            _ => true,
        }
    }

    /// Whether operand `index` may become a phi or a select, which a callee that is an intrinsic, an immediate argument
    /// or the number of a field may not.
    pub fn operand_may_vary(self, instruction: Value, index: usize) -> bool {
        let operand = self.operand(instruction, index);
        if matches!(self.operation(operand), Operation::Alloca { is_swifterror: true, .. })
            || matches!(self.operation(operand), Operation::Argument(place)
                if self.attributes().parameter(place as usize).has(SwiftError))
        {
            return false;
        }
        match self.operation(instruction) {
            _ if self.is_lifetime_marker(instruction) => false,
            _ if !self.is_constant(operand) => true,
            Operation::Call(_) | Operation::Invoke(_) | Operation::CallBr(_) => {
                let may_vary = |intrinsic| index > 0 && !intrinsics::is_immediate(intrinsic, index - 1);
                self.inline_asm_of(instruction).is_none()
                    && index <= self.arguments_of(instruction).len()
                    && self.called_intrinsic(instruction).is_none_or(may_vary)
            }
            Operation::GetElementPtr { source } => {
                let mut path = self.operands(instruction).iter().take(index).skip(2);
                let step = |ty, &at: &Value| match self.module.types.as_struct(ty) {
                    Some(_) => self.module.types.member(ty, self.as_int(at)?.unsigned() as u64),
                    None => self.module.types.as_array(ty).map(|(element, _)| element),
                };
                index < 2 || path.try_fold(source, step).is_some_and(|ty| self.module.types.as_struct(ty).is_none())
            }
            Operation::ShuffleVector => index < 2,
            Operation::Switch => index == 0,
            Operation::Alloca { .. } | Operation::LandingPad { .. } => false,
            _ => true,
        }
    }
}
