//! Structures that are taken apart and put together again.

use llc_ir::{IndexList, Operation, Value};
use smallvec::SmallVec;

use super::Combiner;
use super::building::Operands;

const MAX_MEMBERS: u64 = 4;

impl Combiner<'_> {
    pub(super) fn extract_value(&mut self, it: Value, list: IndexList) -> Option<Value> {
        let aggregate = self.function.operand(it, 0);
        let Operation::InsertValue(inserted) = self.function.operation(aggregate) else {
            return self.push_into_choices(it);
        };
        let ([inner, member], path, other) =
            (self.operands(aggregate), self.function.indices(list), self.function.indices(inserted));
        if let Some(rest) = path.strip_prefix(other).map(SmallVec::<[u32; 4]>::from_slice) {
            return Some(self.build(|builder| builder.extract_value(member, &rest)));
        }
        (!other.starts_with(path)).then(|| self.with_operand(it, 0, inner))?
    }

    /// Members that all come from one aggregate, or from one on each edge, are that aggregate.
    pub(super) fn insert_value(&mut self, it: Value, list: IndexList) -> Option<Value> {
        let (ty, inner) = (self.function.ty(it), self.function.operand(it, 0));
        if matches!(self.function.operation(inner), Operation::InsertValue(other) if self.function.indices(other) == self.function.indices(list))
        {
            return self.with_operand(it, 0, self.function.operand(inner, 0));
        }
        let count = self.module.types.member_count(ty).filter(|&count| count <= MAX_MEMBERS)?;
        let members: Operands =
            (0..count as u32).map(|index| self.simplifier().member(it, &[index])).collect::<Option<_>>()?;
        let function = &*self.function;
        let whole = |members: &mut dyn Iterator<Item = Option<Value>>| {
            let mut sources = (0..).zip(members).map(|(index, member)| match function.operation(member?) {
                Operation::ExtractValue(list) if function.indices(list) == [index] => {
                    Some(function.operand(member?, 0))
                }
                _ => None,
            });
            let first = sources.next()?.filter(|&source| function.ty(source) == ty)?;
            sources.all(|source| source == Some(first)).then_some(first)
        };
        if !members
            .iter()
            .all(|&member| function.is_phi(member) && function.block(member) == function.block(members[0]))
        {
            return whole(&mut members.iter().copied().map(Some));
        }
        let sources = Some(function.block_operands(members[0])).filter(|sources| sources.len() <= 64)?;
        let values =
            sources.iter().map(|&source| whole(&mut members.iter().map(|&phi| function.incoming_from(phi, source))));
        let values: Operands = values.collect::<Option<_>>()?;
        Some(self.make_phi_like(members[0], &values))
    }
}
