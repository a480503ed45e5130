//! Addresses. A `getelementptr` has one index of 64 bits, and counts bytes if that is a number. Differences and compares
//! of addresses with a common base are those of their offsets.

use llc_ir::{BinaryOp, CastOp, Flags, IntPredicate, Operation, Type, Value};
use llc_opt_analysis::simplify::Comparison;
use llc_opt_core::Int;
use smallvec::SmallVec;

use super::Combiner;

/// How many steps lie between an address and the base that it shares with another.
const MAX_STEPS: usize = 4;
const IN_BOUNDS: Flags = Flags::INBOUNDS.union(Flags::NUSW);

/// A scalar `getelementptr` in its canonical form.
#[derive(Clone, Copy)]
struct Step {
    address: Value,
    base: Value,
    index: Value,
    stride: i64,
    flags: Flags,
}

impl Combiner<'_> {
    #[inline]
    fn as_step(&self, address: Value) -> Option<Step> {
        let (Operation::GetElementPtr { source }, &[base, index]) =
            (self.function.operation(address), self.function.operands(address))
        else {
            return None;
        };
        (self.function.ty(address).is_pointer() && self.function.ty(index) == Type::I64).then_some(())?;
        let stride = if source == Type::I8 { 1 } else { self.module.checked_size_of(source)? as i64 };
        Some(Step { address, base, index, stride, flags: self.function.flags(address) })
    }

    fn make_step(&mut self, source: Type, flags: Flags, base: Value, index: Value) -> Value {
        self.make(Operation::GetElementPtr { source }, flags, self.function.ty(base), &[base, index])
    }

    pub(super) fn make_offset(&mut self, flags: Flags, base: Value, bytes: i64) -> Value {
        if bytes == 0 {
            return base;
        }
        let index = self.function.signed(Type::I64, bytes);
        self.make_step(Type::I8, flags, base, index)
    }

    pub(super) fn address(&mut self, it: Value, source: Type) -> Option<Value> {
        let Some(step) = self.as_step(it) else { return self.split_address(it, source) };
        let special = match self.function.as_signed(step.index) {
            _ if step.stride == 0 => Some(step.base),
            Some(_) if source != Type::I8 => self.split_address(it, source),
            Some(bytes) => self.merge_offsets(step, bytes),
            None => self.simplify_index(step, source),
        };
        special.or_else(|| self.address_of_choice(it)).or_else(|| {
            let rises = step.flags.contains(Flags::NUSW)
                && !step.flags.contains(Flags::NUW)
                && self.facts().is_non_negative(step.index);
            rises.then(|| self.with_flags(it, Flags::NUW))?
        })
    }

    /// A choice of addresses is only worth making if they are constants.
    fn address_of_choice(&mut self, it: Value) -> Option<Value> {
        let base = self.function.operand(it, 0);
        let is_choice = self.function.operation(base) == Operation::Select;
        (is_choice && self.function.operands(base)[1..].iter().all(|&arm| self.function.is_constant(arm)))
            .then(|| self.push_into_choices(it))?
    }

    /// One step for each index that is no number, and one for each run of those that are.
    fn split_address(&mut self, it: Value, mut ty: Type) -> Option<Value> {
        let (operands, flags) = (self.operand_list(it), self.function.flags(it));
        self.function.ty(it).is_pointer().then_some(())?;
        let mut steps = SmallVec::<[(i64, Option<(Type, Value)>); 4]>::from_elem((0, None), 1);
        for (place, &index) in operands[1..].iter().enumerate() {
            let (number, last) = (self.function.as_signed(index), steps.last_mut()?);
            if place > 0 && self.module.types.as_struct(ty).is_some() {
                last.0 = last.0.checked_add(self.module.field_offset(ty, number? as u64) as i64)?;
                ty = self.module.types.member(ty, number? as u64)?;
                continue;
            }
            if place > 0 {
                ty = self.module.types.as_array(ty).map(|(element, _)| element)?;
            }
            match number {
                Some(number) => {
                    last.0 = last.0.checked_add(number.checked_mul(self.module.checked_size_of(ty)? as i64)?)?
                }
                None => {
                    last.1 = Some((ty, index));
                    steps.push((0, None));
                }
            }
        }
        Some(steps.into_iter().fold(operands[0], |base, (bytes, variable)| {
            let base = self.make_offset(flags, base, bytes);
            let Some((source, index)) = variable else { return base };
            let index = self.make_resize(CastOp::SExt, index, Type::I64);
            self.make_step(source, flags, base, index)
        }))
    }

    fn merge_offsets(&mut self, outer: Step, bytes: i64) -> Option<Value> {
        let inner = self.as_step(outer.base)?;
        let flags = kept_flags(outer.flags & inner.flags);
        if let Some(first) = self.function.as_signed(inner.index) {
            return Some(self.make_offset(flags, inner.base, first.checked_mul(inner.stride)?.checked_add(bytes)?));
        }
        // Steps that all go upwards stay in bounds in any order.
        let first =
            self.as_step(inner.base).filter(|first| first.stride == 1 && self.function.has_one_use(inner.address))?;
        let (flags, total) = (flags & first.flags, self.function.as_signed(first.index)?.checked_add(bytes)?);
        flags.contains(Flags::NUW).then_some(())?;
        let moved = self.make(
            self.function.operation(inner.address),
            flags,
            self.function.ty(first.base),
            &[first.base, inner.index],
        );
        Some(self.make_offset(flags, moved, total))
    }

    fn simplify_index(&mut self, step: Step, source: Type) -> Option<Value> {
        use BinaryOp::*;
        let Step { address, base, index, stride, flags } = step;
        let (op, &[left, right]) = (self.function.operation(index), self.function.operands(index)) else {
            let keeps_sign =
                self.as_cast(index, CastOp::SExt).is_some() || self.function.flags(index).contains(Flags::NNEG);
            let narrow = keeps_sign.then(|| self.sole(self.function.operand(index, 0)))??;
            return self.split_index(step, source, narrow);
        };
        let number = self.function.as_signed(right).filter(|_| self.function.flags(index).contains(Flags::EXACT));
        match op {
            Operation::Binary(SDiv | UDiv) if number == Some(stride) => {
                Some(self.make_step(Type::I8, flags & IN_BOUNDS, base, left))
            }
            Operation::Binary(AShr | LShr) if number.is_some_and(|it| (0..63).contains(&it) && 1 << it == stride) => {
                Some(self.make_step(Type::I8, flags & IN_BOUNDS, base, left))
            }
            Operation::Binary(Sub) if stride == 1 && self.as_cast(right, CastOp::PtrToInt) == Some(base) => {
                let end = self
                    .as_cast(left, CastOp::PtrToInt)
                    .filter(|&end| self.function.ty(end) == self.function.ty(base))?;
                let only_measures = |user| {
                    matches!(self.function.operation(user), Operation::ICmp(_) | Operation::Cast(CastOp::PtrToInt))
                };
                let is_same_object = self.view().underlying_object(end) == self.view().underlying_object(base);
                (is_same_object || self.function.users(address).all(only_measures)).then_some(end)
            }
            _ => self.split_index(step, source, index),
        }
    }

    /// A number in the index becomes a step of its own, so that neighbouring addresses share the rest.
    fn split_index(&mut self, step: Step, source: Type, sum: Value) -> Option<Value> {
        let is_disjoint = self.function.flags(sum).contains(Flags::DISJOINT);
        let (rest, number) = self.as_binary_with_number(sum, if is_disjoint { BinaryOp::Or } else { BinaryOp::Add })?;
        let is_exact = is_disjoint || self.function.flags(sum).contains(Flags::NSW);
        (self.function.has_one_use(step.index) && (sum == step.index || is_exact)).then_some(())?;
        let bytes = (number.signed() as i64).checked_mul(step.stride)?;
        let is_between = is_exact && !number.is_negative() && self.facts().is_non_negative(rest);
        let flags = if is_between { step.flags } else { Flags::empty() };
        let rest = self.make_cast(CastOp::SExt, rest, Type::I64);
        let base = self.make_step(source, flags, step.base, rest);
        Some(self.make_offset(flags, base, bytes))
    }

    /// The steps that lead to each of two addresses from the nearest base that they share.
    fn steps_apart(&self, left: Value, right: Value) -> Option<[SmallVec<[Step; MAX_STEPS]>; 2]> {
        let chain = |address| {
            std::iter::successors(self.as_step(address), |step| self.as_step(step.base)).take(MAX_STEPS).collect()
        };
        let [mut lefts, mut rights]: [SmallVec<[Step; MAX_STEPS]>; 2] = [chain(left), chain(right)];
        let depth_in_right =
            |base| if base == right { Some(0) } else { Some(rights.iter().position(|step| step.base == base)? + 1) };
        let mut bases = std::iter::once(left).chain(lefts.iter().map(|step| step.base)).enumerate();
        let (depth, other_depth) = bases.find_map(|(depth, base)| Some((depth, depth_in_right(base)?)))?;
        lefts.truncate(depth);
        rights.truncate(other_depth);
        Some([lefts, rights])
    }

    /// How many steps would have to be computed twice.
    fn repeated_work(&self, steps: &[Step]) -> usize {
        let stays = steps.iter().skip_while(|step| self.function.has_one_use(step.address));
        stays.filter(|step| !self.function.is_constant(step.index)).count()
    }

    fn make_total(&mut self, steps: &[Step]) -> Value {
        let common = steps.iter().fold(Flags::all(), |flags, step| flags & step.flags);
        let mut flags = common & Flags::NUW;
        flags.set(Flags::NSW, common.contains(Flags::INBOUNDS));
        let zero = self.function.zero(Type::I64);
        steps.iter().rev().fold(zero, |total, step| {
            let bytes =
                self.make_with_number(BinaryOp::Mul, flags, step.index, Int::from_signed(64, step.stride.into()));
            self.make_binary(BinaryOp::Add, flags, total, bytes)
        })
    }

    pub(super) fn address_difference(&mut self, it: Value, left: Value, right: Value) -> Option<Value> {
        let (left, right) = (self.as_cast(left, CastOp::PtrToInt)?, self.as_cast(right, CastOp::PtrToInt)?);
        let [lefts, rights] = self.steps_apart(left, right).filter(|_| self.function.ty(it) == Type::I64)?;
        (self.repeated_work(&lefts) + self.repeated_work(&rights) <= 2).then_some(())?;
        let is_in_bounds = lefts.iter().chain(&rights).all(|step| step.flags.contains(Flags::INBOUNDS));
        let (left, right) = (self.make_total(&lefts), self.make_total(&rights));
        Some(self.make_binary(BinaryOp::Sub, if is_in_bounds { Flags::NSW } else { Flags::empty() }, left, right))
    }

    pub(super) fn compare_addresses(&mut self, Comparison { predicate, left, right }: Comparison) -> Option<Value> {
        use IntPredicate::*;
        if !self.function.ty(left).is_pointer() {
            let (first, second) = (self.as_cast(left, CastOp::PtrToInt)?, self.as_cast(right, CastOp::PtrToInt)?);
            let is_whole = self.function.ty(left) == Type::I64 && self.function.ty(first) == self.function.ty(second);
            return is_whole.then(|| self.make_compare(predicate, first, second));
        }
        if let Some(number) = self.as_cast(left, CastOp::IntToPtr).filter(|&it| self.function.ty(it) == Type::I64) {
            let other = self.as_cast(right, CastOp::IntToPtr).filter(|&it| self.function.ty(it) == Type::I64);
            let other = other.or_else(|| {
                self.simplifier().operation(Operation::Cast(CastOp::PtrToInt), Flags::empty(), Type::I64, &[right])
            });
            return other
                .filter(|&it| !self.function.is_constant(it) || self.function.as_int(it).is_some())
                .map(|other| self.make_compare(predicate, number, other));
        }
        if self.function.is_zero(right) {
            let step =
                self.as_step(left).filter(|step| step.flags.contains(Flags::INBOUNDS) && predicate.is_equality())?;
            return (!self.view().is_null_valid(self.function.ty(left)))
                .then(|| self.make_compare(predicate, step.base, right));
        }
        let [lefts, rights] = self.steps_apart(left, right).filter(|_| !predicate.is_signed())?;
        let common = lefts.iter().chain(&rights).fold(Flags::all(), |flags, step| flags & step.flags);
        let predicate = match predicate {
            _ if predicate.is_equality() || common.contains(Flags::NUW) => predicate,
            _ => common.contains(Flags::INBOUNDS).then(|| [Sgt, Sge, Slt, Sle][predicate as usize - Ugt as usize])?,
        };
        let is_cheap =
            lefts.len().max(rights.len()) <= 1 || self.repeated_work(&lefts) + self.repeated_work(&rights) == 0;
        is_cheap.then_some(())?;
        let (left, right) = (self.make_total(&lefts), self.make_total(&rights));
        Some(self.make_compare(predicate, left, right))
    }

    pub(super) fn compare_address_with_zero(
        &mut self,
        predicate: IntPredicate,
        left: Value,
        number: Int,
    ) -> Option<Value> {
        let pointer =
            self.as_cast(left, CastOp::PtrToInt).filter(|_| number == Int::zero(64) && predicate.is_equality())?;
        let null = self.function.zero(self.function.ty(pointer));
        Some(self.make_compare(predicate, pointer, null))
    }

    /// The integer is always as wide as the pointer.
    pub(super) fn cast_address(&mut self, op: CastOp, source: Value, ty: Type) -> Option<Value> {
        let word = ty.with_element(Type::I64);
        if op == CastOp::IntToPtr {
            (self.function.ty(source) != word).then_some(())?;
            let number = self.make_resize(CastOp::ZExt, source, word);
            return Some(self.make_cast(op, number, ty));
        }
        if ty != word {
            let number = self.make_cast(op, source, word);
            return Some(self.make_resize(CastOp::ZExt, number, ty));
        }
        let step = self.as_step(self.sole(source)?)?;
        let start = if self.function.is_zero(step.base) {
            self.function.zero(ty)
        } else {
            self.as_cast(step.base, CastOp::IntToPtr)?
        };
        (self.function.ty(start) == ty).then_some(())?;
        let offset = self.make_total(&[step]);
        Some(self.make_binary(BinaryOp::Add, Flags::empty(), start, offset))
    }
}

/// What holds of two steps in one, if `flags` holds of each.
fn kept_flags(flags: Flags) -> Flags {
    if flags.contains(Flags::INBOUNDS) { flags } else { flags & Flags::NUW }
}
