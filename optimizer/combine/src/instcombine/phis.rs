//! Phis that are needless, and work that all their edges do and the block can do once.

use llc_ir::{Block, CastOp, Constant, Operation, Type, Value};
use llc_opt_analysis::known_bits::suits;
use llc_opt_analysis::poison;
use llc_opt_core::merge;
use smallvec::SmallVec;

use super::Combiner;
use super::building::Operands;
use super::selects::only_difference;

/// How many values a search through cycles, or among the phis of a block, looks at.
const MAX_VALUES: usize = 16;

impl Combiner<'_> {
    pub(super) fn phi(&mut self, it: Value) -> Option<Value> {
        if self.feeds_only_itself(it) {
            return Some(self.function.poison(self.function.ty(it)));
        }
        self.only_source(it)
            .or_else(|| self.phi_of_like(it))
            .or_else(|| self.phi_of_extensions(it))
            .or_else(|| self.phi_of_outcomes(it))
            .or_else(|| self.twin(it))
    }

    fn feeds_only_itself(&self, phi: Value) -> bool {
        let (mut members, mut done) = (SmallVec::<[Value; MAX_VALUES]>::from_elem(phi, 1), 0);
        while let Some(&member) = members.get(done) {
            done += 1;
            for user in self.function.users(member) {
                let is_pure = match self.function.operation(user) {
                    Operation::Binary(op) => !op.is_division() && self.function.has_one_use(user),
                    Operation::GetElementPtr { .. } => self.function.has_one_use(user),
                    operation => operation == Operation::Phi,
                };
                if !is_pure || members.len() == MAX_VALUES {
                    return false;
                }
                members.extend((!members.contains(&user)).then_some(user));
            }
        }
        true
    }

    /// The one value that reaches a web of phis, beside undefined ones.
    fn only_source(&self, phi: Value) -> Option<Value> {
        let (mut web, mut done) = (SmallVec::<[Value; MAX_VALUES]>::from_elem(phi, 1), 0);
        let (mut source, mut has_undef) = (None, false);
        let dominates = |value: Value, member: Value| {
            let is_beside = self.function.is_phi(value) && self.function.block(value) == self.function.block(member);
            !is_beside && self.function.is_available_before(&self.dominators, value, member)
        };
        while let Some(&member) = web.get(done) {
            done += 1;
            for &value in self.function.operands(member) {
                match self.function.as_constant(value) {
                    Some(Constant::Poison) => {}
                    Some(Constant::Undef) => has_undef = true,
                    _ if source == Some(value) || web.contains(&value) => {}
                    _ if source.is_none() && dominates(value, phi) => source = Some(value),
                    _ if self.function.is_phi(value) && web.len() < MAX_VALUES => web.push(value),
                    _ => return None,
                }
            }
        }
        // A phi that comes before the source holds what that was in an earlier iteration.
        let source = source.filter(|&source| web.iter().all(|&member| dominates(source, member)))?;
        (!has_undef || poison::is_never_poison(self.view(), source)).then_some(source)
    }

    fn twin(&self, phi: Value) -> Option<Value> {
        let function = &*self.function;
        let is_same = |&other: &Value| {
            function.operands(other) == function.operands(phi)
                && function.block_operands(other) == function.block_operands(phi)
                && function.flags(other) == function.flags(phi)
        };
        std::iter::successors(function.previous(phi), |&it| function.previous(it)).take(MAX_VALUES).find(is_same)
    }

    pub(super) fn make_phi_like(&mut self, like: Value, values: &[Value]) -> Value {
        let (ty, blocks) =
            (self.function.ty(values[0]), SmallVec::<[Block; 4]>::from_slice(self.function.block_operands(like)));
        self.at(like, |this| this.build(|builder| builder.insert(Operation::Phi, ty, values, &blocks)))
    }

    fn is_same_operation(&self, first: Value, second: Value) -> bool {
        match (self.function.operation(first), self.function.operation(second)) {
            (Operation::ExtractValue(one), Operation::ExtractValue(another))
            | (Operation::InsertValue(one), Operation::InsertValue(another)) => {
                self.function.indices(one) == self.function.indices(another)
            }
            (one, another) => one == another,
        }
    }

    /// Instructions that differ in at most one operand become one, on a phi of that.
    fn phi_of_like(&mut self, phi: Value) -> Option<Value> {
        let (function, incoming) = (&*self.function, self.function.operands(phi));
        let first = self.sole(*incoming.first()?)?;
        let operation = function.operation(first);
        let is_movable = match operation {
            Operation::Binary(_) | Operation::Cast(_) | Operation::ICmp(_) | Operation::FCmp(_) | Operation::FNeg => {
                true
            }
            Operation::ExtractValue(_) | Operation::InsertValue(_) | Operation::GetElementPtr { .. } => true,
            Operation::Load(access) => access.is_plain(),
            _ => false,
        };
        (is_movable
            && incoming.iter().all(|&other| function.has_one_use(other) && self.is_same_operation(first, other)))
        .then_some(())?;
        let mut operands = self.operand_list(first);
        let mut differences = incoming
            .iter()
            .filter(|&&other| function.operands(other) != &operands[..])
            .map(|&other| only_difference(&operands, function.operands(other)));
        let index = differences.next().unwrap_or(Some(0))?;
        differences.all(|other| other == Some(index)).then_some(())?;
        let values: Operands = incoming.iter().map(|&other| function.operand(other, index)).collect();
        self.pays_to_merge(phi, operation, index, &values).then_some(())?;
        let (incoming, ty, block) = (self.operand_list(phi), function.ty(phi), function.block(phi));
        operands[index] = self.make_phi_like(phi, &values);
        let (place, flags) = (self.function.first_insertion_point(block), self.function.flags(first));
        let merged = self.at(place, |this| this.insert(operation, flags, ty, &operands));
        self.function.copy_annotations(first, merged);
        self.function.set_location(merged, self.function.location(first));
        incoming[1..].iter().for_each(|&other| merge::combine(self.module, self.function, merged, other));
        Some(merged)
    }

    fn pays_to_merge(&self, phi: Value, operation: Operation, index: usize, values: &[Value]) -> bool {
        let (view, ty) = (self.view(), self.function.ty(values[0]));
        let is_in_frame = |&pointer: &Value| {
            view.underlying_object(pointer)
                .as_value()
                .is_some_and(|base| matches!(view.operation(base), Operation::Alloca { .. }))
        };
        let has_constant = values.iter().any(|&value| view.is_constant(value));
        values.iter().all(|&value| view.ty(value) == ty)
            && view.operands(phi).iter().all(|&it| view.operand_may_vary(it, index))
            && match operation {
                Operation::Cast(_) => !ty.is_integer() || !view.ty(phi).is_integer() || suits(ty, view.ty(phi)),
                Operation::GetElementPtr { .. } => {
                    if index == 0 {
                        !values.iter().any(is_in_frame)
                    } else {
                        !has_constant && view.operands(view.operand(phi, 0)).len() == 2
                    }
                }
                Operation::Load(_) => {
                    let stays_valid = |(load, source)| view.block(load) == source && self.is_unclobbered_to_end(load);
                    !has_constant && view.incoming(phi).all(stays_valid) && !values.iter().any(is_in_frame)
                }
                Operation::Binary(op) => {
                    !has_constant || !op.is_division() && !values.iter().all(|&value| view.is_constant(value))
                }
                _ => !has_constant,
            }
    }

    /// With a single extension, it would go back into the phi.
    fn phi_of_extensions(&mut self, phi: Value) -> Option<Value> {
        let incoming = self.function.operands(phi);
        let mut varying = incoming.iter().filter(|&&value| !self.function.is_constant(value));
        let ty = self.function.ty(self.as_cast(self.sole(*varying.next()?)?, CastOp::ZExt)?);
        (varying.clone().count() > 0
            && varying.all(|&value| self.function.has_one_use(value))
            && suits(ty, self.function.ty(phi)))
        .then_some(())?;
        let values: Operands = self
            .operand_list(phi)
            .into_iter()
            .map(|value| self.narrowed(value, CastOp::ZExt, ty))
            .collect::<Option<_>>()?;
        let (narrow, place) =
            (self.make_phi_like(phi, &values), self.function.first_insertion_point(self.function.block(phi)));
        Some(self.at(place, |this| this.make_cast(CastOp::ZExt, narrow, this.function.ty(phi))))
    }

    /// A phi of truths that only records which way the dominating branch went.
    fn phi_of_outcomes(&mut self, phi: Value) -> Option<Value> {
        (self.function.ty(phi) == Type::I1).then_some(())?;
        let (function, block) = (&*self.function, self.function.block(phi));
        let top = self.dominators.immediate(block)?;
        let branch = Some(function.terminator(top)).filter(|&it| function.operation(it) == Operation::Branch)?;
        let ways = Some(function.block_operands(branch)).filter(|ways| ways[0] != ways[1])?;
        let mut agreements = function.incoming(phi).map(|(value, source)| {
            let truth = function.as_int(value)?.is_one();
            let is_taken = |&way: &Block| {
                if source == top {
                    way == block
                } else {
                    way != block && function.edge_dominates(&self.dominators, top, way, source)
                }
            };
            Some((ways.iter().position(is_taken)? == 0) == truth)
        });
        let agrees = agreements.next()??;
        agreements.all(|other| other == Some(agrees)).then_some(())?;
        drop(agreements);
        let (condition, place) = (function.operand(branch, 0), function.first_insertion_point(block));
        Some(if agrees { condition } else { self.at(place, |this| this.build(|builder| builder.not(condition))) })
    }
}
