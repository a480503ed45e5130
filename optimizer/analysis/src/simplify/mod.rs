//! Finds a value that already exists, or a constant, to stand for an operation.
//!
//! Nothing but constants is added to the function, and no graph analysis is asked for. The result is a constant, an
//! operand, or something that an operand is computed from, so it is available wherever the operands are. It may be less
//! often poison than the operation.

mod aggregates;
mod compares;
mod floats;
mod implication;

use std::sync::LazyLock;

pub use compares::is_non_null;
pub use implication::{Comparison, implied, implied_compare};
use llc_ir::{BinaryOp, CastOp, Constant, Flags, IntPredicate, Module, Operation, Type, Value};
use llc_opt_core::{Function, View};
use smallvec::SmallVec;

use crate::known_bits::{Cache, Facts};
use crate::rules::{RuleSet, Step, Subject};
use crate::{fold, poison};

pub static RULES: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::parse(&[include_str!("integers.rules")]));

/// What may replace `instruction`. It is never the instruction itself.
pub fn instruction(module: &Module, function: &mut Function, instruction: Value) -> Option<Value> {
    Simplifier { module, function, cache: None }.instruction(instruction)
}

/// What `instruction` would give for other operands.
pub fn with_operands(
    module: &Module,
    function: &mut Function,
    instruction: Value,
    operands: &[Value],
) -> Option<Value> {
    Simplifier { module, function, cache: None }.with_operands(instruction, operands)
}

/// For an operation with a result of type `ty`, which need not be in the function.
pub fn operation(
    module: &Module,
    function: &mut Function,
    operation: Operation,
    flags: Flags,
    ty: Type,
    operands: &[Value],
) -> Option<Value> {
    Simplifier { module, function, cache: None }.operation(operation, flags, ty, operands)
}

pub fn binary(module: &Module, function: &mut Function, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    let ty = function.ty(left);
    operation(module, function, Operation::Binary(op), Flags::empty(), ty, &[left, right])
}

pub fn compare(
    module: &Module,
    function: &mut Function,
    predicate: IntPredicate,
    left: Value,
    right: Value,
) -> Option<Value> {
    let ty = function.ty(left).with_element(Type::I1);
    operation(module, function, Operation::ICmp(predicate), Flags::empty(), ty, &[left, right])
}

/// The functions above, for a pass that keeps a cache of known bits.
pub struct Simplifier<'a> {
    pub module: &'a Module,
    pub function: &'a mut Function,
    pub cache: Option<&'a Cache>,
}

impl Simplifier<'_> {
    pub fn instruction(&mut self, instruction: Value) -> Option<Value> {
        match self.function.operation(instruction) {
            _ if self.function.ty(instruction) == Type::VOID => None,
            Operation::Alloca { .. } => None,
            Operation::Phi => self.phi(Some(instruction), self.function.operands(instruction)),
            _ => {
                let operands = SmallVec::<[Value; 8]>::from_slice(self.function.operands(instruction));
                self.with_operands(instruction, &operands).filter(|&value| value != instruction)
            }
        }
    }

    pub fn with_operands(&mut self, instruction: Value, operands: &[Value]) -> Option<Value> {
        let (operation, ty) = (self.function.operation(instruction), self.function.ty(instruction));
        match operation {
            Operation::Phi => self.phi(Some(instruction), operands),
            Operation::Call(_) if self.view().called_intrinsic(instruction).is_none() => None,
            Operation::Call(_) if self.view().is_must_tail_call(instruction) => None,
            _ => self.operation(operation, self.function.flags(instruction), ty, operands),
        }
    }

    pub fn operation(&mut self, operation: Operation, flags: Flags, ty: Type, operands: &[Value]) -> Option<Value> {
        use Operation::*;
        if operands.iter().all(|&operand| self.function.is_constant(operand))
            && let Some(constant) = fold::operation(self.module, self.function, operation, flags, ty, operands)
        {
            return Some(constant);
        }
        match (operation, operands) {
            (Load(access), &[pointer]) if !access.is_volatile => fold::load(self.module, self.function, ty, pointer),
            (GetElementPtr { .. }, &[pointer, ref indices @ ..]) => {
                let stays =
                    self.function.is_undefined(pointer) || indices.iter().all(|&index| self.function.is_zero(index));
                (stays && self.function.ty(pointer) == ty).then_some(pointer)
            }
            (Binary(_) | ICmp(_) | FCmp(_), &[left, right]) if self.is_poison(left) || self.is_poison(right) => {
                Some(self.function.poison(ty))
            }
            (Binary(op), &[left, right]) if op.is_float() => self.float_binary(op, flags, left, right),
            (Binary(op), &[left, right]) if self.function.is_undefined(left) || self.function.is_undefined(right) => {
                Some(self.with_undef(op, ty, right))
            }
            (Binary(op), &[left, right]) => self.by_rules(operation, flags, ty, operands).or_else(|| match op {
                BinaryOp::And | BinaryOp::Or if ty.element() == Type::I1 => {
                    self.logic(op == BinaryOp::And, left, right, true)
                }
                _ => None,
            }),
            (ICmp(predicate), &[left, right]) => {
                self.by_rules(operation, flags, ty, operands).or_else(|| self.compare(predicate, ty, left, right))
            }
            (FCmp(predicate), &[left, right]) => self.float_compare(predicate, flags, ty, left, right),
            (FNeg, &[value]) => (self.function.operation(value) == FNeg).then(|| self.function.operand(value, 0)),
            (Cast(op), &[value]) => self.cast(op, ty, value).or_else(|| self.by_rules(operation, flags, ty, operands)),
            (Select, &[condition, if_true, if_false]) => {
                self.select(condition, if_true, if_false).or_else(|| self.by_rules(operation, flags, ty, operands))
            }
            (Freeze, &[value]) => poison::is_well_defined(self.view(), value).then_some(value),
            (Phi, _) => self.phi(None, operands),
            (Call(_), _) if ty.element().is_float() => self.float_intrinsic(operands),
            (Call(_), _) => self.by_rules(operation, flags, ty, operands),
            _ => self.member_operation(operation, ty, operands),
        }
    }

    #[inline]
    fn view(&self) -> View<'_> {
        self.function.view(self.module)
    }

    #[inline]
    fn facts(&self) -> Facts<'_> {
        Facts { view: self.view(), cache: self.cache }
    }

    fn is_poison(&self, value: Value) -> bool {
        matches!(self.function.as_constant(value), Some(Constant::Poison))
    }

    fn by_rules(&mut self, operation: Operation, flags: Flags, ty: Type, operands: &[Value]) -> Option<Value> {
        let subject = Subject::of(self.view(), operation, flags, ty, operands)?;
        match RULES.find(self.facts(), &subject)?.steps[..] {
            [Step::Existing(value)] => Some(value),
            [Step::Number(number)] => Some(self.function.int(ty, number)),
            _ => unreachable!("these rules make no instructions"),
        }
    }

    fn with_undef(&mut self, op: BinaryOp, ty: Type, right: Value) -> Value {
        use BinaryOp::*;
        match op {
            Add | Sub | Xor => self.function.undef(ty),
            Or => self.function.signed(ty, -1),
            And | Mul => self.function.zero(ty),
            _ if self.function.is_undefined(right) => self.function.poison(ty),
            _ => self.function.zero(ty),
        }
    }

    /// Casts that undo one another, other than those between integers.
    fn cast(&self, op: CastOp, ty: Type, value: Value) -> Option<Value> {
        use CastOp::*;
        if self.function.ty(value) == ty {
            return Some(value);
        }
        let Operation::Cast(inner) = self.function.operation(value) else { return None };
        let undoes = match (inner, op) {
            (BitCast, BitCast) | (FpExt, FpTrunc) => true,
            (PtrToInt, IntToPtr) => self.function.ty(value).element() == Type::I64,
            (IntToPtr, PtrToInt) => ty.element_bits() <= 64,
            _ => false,
        };
        Some(self.function.operand(value, 0)).filter(|&source| undoes && self.function.ty(source) == ty)
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
        if let Some(truth) = self.function.as_int(condition) {
            return Some(if truth.is_zero() { if_false } else { if_true });
        }
        let yields = |arm, other| {
            self.is_poison(arm) || self.function.is_undefined(arm) && poison::is_never_poison(self.view(), other)
        };
        if if_true == if_false || self.function.is_undefined(condition) || yields(if_true, if_false) {
            return Some(if_false);
        }
        if yields(if_false, if_true) {
            return Some(if_true);
        }
        if self.function.ty(if_true) != self.function.ty(condition) {
            return None;
        }
        match (self.function.as_int(if_true), self.function.as_int(if_false)) {
            (None, Some(other)) if other.is_zero() => self.logic(true, condition, if_true, false),
            (Some(other), None) if other.is_one() => self.logic(false, condition, if_false, false),
            _ => None,
        }
    }

    /// A conjunction or disjunction in which one side decides the other. Unless it `is_strict`, `right` may be poison
    /// where `left` decides.
    fn logic(&mut self, is_and: bool, left: Value, right: Value, is_strict: bool) -> Option<Value> {
        match implied(self.view(), left, is_and, right) {
            Some(truth) if truth == is_and => Some(left),
            Some(_) => Some(self.function.integer(self.function.ty(left), (!is_and).into())),
            None => {
                let suffices = implied(self.view(), right, is_and, left) == Some(is_and);
                (suffices && (is_strict || poison::implies(self.view(), right, left))).then_some(right)
            }
        }
    }

    /// Where an edge brings undef, the other value must be one that is available everywhere.
    fn phi(&self, phi: Option<Value>, incoming: &[Value]) -> Option<Value> {
        let function = &*self.function;
        let mut defined = incoming.iter().copied().filter(|&value| Some(value) != phi && !function.is_undefined(value));
        let mut undefined = incoming.iter().copied().filter(|&value| function.is_undefined(value));
        let Some(first) = defined.next() else { return undefined.min_by_key(|&value| self.is_poison(value)) };
        defined.all(|value| value == first).then_some(())?;
        let is_everywhere = || !function.operation(first).is_instruction();
        undefined
            .all(|value| is_everywhere() && (self.is_poison(value) || poison::is_never_poison(self.view(), first)))
            .then_some(first)
    }
}
