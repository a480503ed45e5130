//! Members and lanes that are taken out of where they were put.

use llc_ir::{Constant, Flags, Operation, Type, Value};
use smallvec::SmallVec;

use super::Simplifier;
use crate::{fold, poison};

/// How far a chain of insertions is followed.
const MAX_STEPS: usize = 32;

impl Simplifier<'_> {
    pub(super) fn member_operation(&mut self, operation: Operation, ty: Type, operands: &[Value]) -> Option<Value> {
        let function = &*self.function;
        match (operation, operands) {
            (Operation::ExtractValue(list), &[aggregate]) => {
                let path = SmallVec::<[u32; 4]>::from_slice(function.indices(list));
                self.member(aggregate, &path)
            }
            (Operation::InsertValue(list), &[aggregate, member]) => {
                let Operation::ExtractValue(from) = function.operation(member) else {
                    return self.unchanged(aggregate, member);
                };
                let source = function.operand(member, 0);
                let is_put_back = function.ty(source) == ty && function.indices(from) == function.indices(list);
                (is_put_back && (source == aggregate || self.is_poison(aggregate))).then_some(source)
            }
            (Operation::ExtractElement, &[vector, index]) => match function.as_integer(index) {
                Some(lane) => self.lane(vector, lane),
                None => {
                    let is_inserted =
                        function.operation(vector) == Operation::InsertElement && function.operand(vector, 2) == index;
                    is_inserted.then(|| function.operand(vector, 1))
                }
            },
            (Operation::InsertElement, &[vector, element, index]) => {
                let is_put_back = function.operation(element) == Operation::ExtractElement
                    && function.operands(element) == [vector, index];
                is_put_back.then_some(vector).or_else(|| self.unchanged(vector, element))
            }
            (Operation::ShuffleVector, &[first, second, mask]) => {
                let (mask, lanes) = (function.constant_id(mask)?, ty.lanes());
                let is_copy = |start| {
                    (0..lanes)
                        .all(|lane| function.constants.lane_bits(mask, lane).is_none_or(|it| it as u32 == start + lane))
                };
                let (whole, _) = [(first, 0), (second, lanes)].into_iter().find(|&(_, start)| is_copy(start))?;
                (function.ty(first) == ty).then_some(whole)
            }
            _ => None,
        }
    }

    /// `whole`, if that will do after `part` has been put in it.
    fn unchanged(&self, whole: Value, part: Value) -> Option<Value> {
        (self.is_poison(part) || self.function.is_undefined(part) && poison::is_never_poison(self.view(), whole))
            .then_some(whole)
    }

    /// The member of `aggregate` at `path`.
    pub fn member(&mut self, mut aggregate: Value, mut path: &[u32]) -> Option<Value> {
        for _ in 0..MAX_STEPS {
            match self.function.operation(aggregate) {
                _ if path.is_empty() => return Some(aggregate),
                Operation::Constant(id) => {
                    return fold::in_function(self.module, self.function, |folder| folder.extract_value(id, path));
                }
                Operation::InsertValue(list) => match path.strip_prefix(self.function.indices(list)) {
                    Some(rest) => (aggregate, path) = (self.function.operand(aggregate, 1), rest),
                    None if self.function.indices(list).starts_with(path) => break,
                    None => aggregate = self.function.operand(aggregate, 0),
                },
                _ => break,
            }
        }
        None
    }

    /// The scalar in a lane of `vector`.
    pub fn lane(&mut self, mut vector: Value, mut lane: u64) -> Option<Value> {
        let ty = self.function.ty(vector).element();
        for _ in 0..MAX_STEPS {
            match (self.function.operation(vector), self.function.operands(vector)) {
                _ if lane >= self.function.ty(vector).lanes().into() => {
                    return Some(self.function.constant(ty, Constant::Poison));
                }
                (Operation::Constant(_), _) => {
                    let operands = [vector, self.function.integer(Type::I64, lane)];
                    return fold::operation(
                        self.module,
                        self.function,
                        Operation::ExtractElement,
                        Flags::empty(),
                        ty,
                        &operands,
                    );
                }
                (Operation::InsertElement, &[_, element, index]) if self.function.as_integer(index)? == lane => {
                    return Some(element);
                }
                (Operation::InsertElement, &[inner, ..]) => vector = inner,
                (Operation::ShuffleVector, &[first, second, mask]) => {
                    let picked = self.function.constants.lane_bits(self.function.constant_id(mask)?, lane as u32);
                    let (picked, count) =
                        (picked.map_or(u64::MAX, |it| it as u64), u64::from(self.function.ty(first).lanes()));
                    (vector, lane) = if picked < count { (first, picked) } else { (second, picked - count) };
                }
                _ => break,
            }
        }
        None
    }
}
