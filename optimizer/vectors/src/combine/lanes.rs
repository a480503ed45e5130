//! Moves operations across `extractelement` and `insertelement`.

use llc_ir::{Constant, Value};
use smallvec::SmallVec;

use super::Combiner;
use crate::costs::{Cost, Work};
use crate::lanewise::{Lanewise, is_lane};
use crate::vectors::{Mask, as_extract, as_insert, permute};

impl Combiner<'_> {
    /// What is saved on `extract` if `user` no longer needs it.
    fn extract_saving(&self, extract: Value, user: Value) -> Cost {
        let is_last = |_: &_| self.function.users(extract).all(|it| it == user);
        as_extract(self.function, extract)
            .filter(is_last)
            .map_or(0, |(vector, lane)| self.costs.extract(self.function.ty(vector), lane))
    }

    /// `a[i] + b[j]` becomes `(a + b')[i]`, where `b'` has lane `j` moved to `i`.
    pub(super) fn operate_before_extracting(&mut self, value: Value) -> Option<Value> {
        let view = self.view();
        let operation = Lanewise::of(view, value).filter(|it| !it.may_trap())?;
        let &[left, right] = operation.inputs(view, value) else { return None };
        let sources = [as_extract(&view, left)?, as_extract(&view, right)?];
        let ty = view.ty(sources[0].0);
        (view.ty(sources[1].0) == ty && is_lane(ty.element()) && ty.lanes() <= super::MAX_LANES && left != right)
            .then_some(())?;
        let lane = sources[0].1.min(sources[1].1);
        let moved = |from: u32| (0..ty.lanes()).map(|to| (to == lane).then_some(from)).collect::<Mask>();
        let (work, result, flags) = (Work::of(view, operation, value), view.ty(value), view.flags(value));
        let old = self.costs.work(work, 1) + self.extract_saving(left, value) + self.extract_saving(right, value);
        let new = self.costs.work(work, ty.lanes())
            + self.costs.shuffle(ty, &moved(sources[0].1.max(sources[1].1)))
            + self.costs.extract(ty.with_element(result), lane);
        (new < old).then_some(())?;
        let mut builder = self.before(value);
        let inputs = sources.map(|(vector, from)| permute(&mut builder, vector, &moved(from)));
        let vector = operation.build(&mut builder, result, &inputs, flags);
        Some(builder.extract_element(vector, lane))
    }

    /// An operation on constant vectors, some of which have a scalar inserted in one lane, is done on those scalars.
    pub(super) fn operate_before_inserting(&mut self, value: Value) -> Option<Value> {
        let view = self.view();
        let operation = Lanewise::of(view, value).filter(|it| !it.may_trap())?;
        let inputs = SmallVec::<[Value; 3]>::from_slice(operation.inputs(view, value));
        let lane = inputs.iter().find_map(|&input| as_insert(&view, input))?.2;
        let is_plain = |it| view.as_constant(it).is_some_and(|it| !matches!(it, Constant::Expression(_)));
        let split = |&input: &Value| match as_insert(&view, input) {
            Some((rest, scalar, own)) => {
                (own == lane && is_plain(rest) && view.has_one_use(input)).then_some((rest, Some(scalar)))
            }
            None => is_plain(input).then_some((input, None)),
        };
        let parts: SmallVec<[_; 3]> = inputs.iter().map(split).collect::<Option<_>>()?;
        let (work, ty, flags) = (Work::of(view, operation, value), view.ty(value), view.flags(value));
        let inserts = parts.iter().filter(|it| it.1.is_some()).map(|it| self.costs.insert(view.ty(it.0), lane));
        let old = self.costs.work(work, ty.lanes()) + inserts.sum::<Cost>();
        (self.costs.work(work, 1) + self.costs.insert(ty, lane) <= old).then_some(())?;
        let mut builder = self.before(value);
        let scalars: SmallVec<[_; 3]> =
            parts.iter().map(|&(rest, it)| it.unwrap_or_else(|| builder.extract_element(rest, lane))).collect();
        let rests: SmallVec<[_; 3]> = parts.iter().map(|it| it.0).collect();
        let [rest, scalar] = [rests, scalars].map(|inputs| operation.build(&mut builder, ty.element(), &inputs, flags));
        Some(builder.insert_element(rest, scalar, lane))
    }

    /// A lane that goes from one vector to another need not pass through a scalar.
    pub(super) fn insert_by_shuffling(&mut self, value: Value) -> Option<Value> {
        let (rest, scalar, to) = as_insert(self.function, value)?;
        let ty = self.function.ty(value);
        let (source, from) = as_extract(self.function, scalar).filter(|it| self.function.ty(it.0) == ty)?;
        let is_empty = self.function.as_constant(rest) == Some(&Constant::Poison);
        let pick = |lane| if lane == to { Some(from) } else { (!is_empty).then_some(ty.lanes() + lane) };
        let mask: Mask = (0..ty.lanes()).map(pick).collect();
        let old = self.costs.insert(ty, to) + self.extract_saving(scalar, value);
        (self.costs.shuffle(ty, &mask) <= old).then(|| self.before(value).shuffle(source, rest, &mask))
    }
}
