//! Merges shuffles, and moves them across the operations between them.

use llc_ir::{Body, Builder, Constant, Intrinsic, Operation, Value};
use llc_opt_core::cleanup;
use smallvec::SmallVec;

use super::Combiner;
use crate::costs::{Amount, Cost, Work};
use crate::lanewise::Lanewise;
use crate::vectors::{Mask, permute};

/// A shuffle that is there, or might be.
#[derive(Clone)]
struct Shuffle {
    /// The same twice, if the mask names only the first.
    sources: [Value; 2],
    mask: Mask,
}

impl Shuffle {
    fn of(body: &Body, value: Value) -> Option<Shuffle> {
        (body.operation(value) == Operation::ShuffleVector
            && body.ty(body.operand(value, 0)).lanes() <= super::MAX_LANES)
            .then_some(())?;
        Shuffle::of_lanes(body, (0..body.ty(value).lanes()).map(|lane| origin(body, value, lane)))
    }

    /// If the lanes come from one or two vectors of one type.
    fn of_lanes(body: &Body, lanes: impl Iterator<Item = Option<(Value, u32)>>) -> Option<Shuffle> {
        let (mut sources, mut mask) = (SmallVec::<[Value; 2]>::new(), Mask::new());
        for lane in lanes {
            if let Some((vector, _)) = lane.filter(|it| !sources.contains(&it.0)) {
                (sources.len() < 2 && sources.iter().all(|&it| body.ty(it) == body.ty(vector))).then_some(())?;
                sources.push(vector);
            }
            mask.push(lane.map(|(vector, lane)| lane + if vector == sources[0] { 0 } else { body.ty(vector).lanes() }));
        }
        Some(Shuffle { sources: [*sources.first()?, *sources.last()?], mask })
    }

    fn lanes<'a>(&'a self, body: &Body) -> impl Iterator<Item = Option<(Value, u32)>> + use<'a> {
        let count = body.ty(self.sources[0]).lanes();
        self.mask.iter().map(move |lane| lane.map(|lane| (self.sources[(lane / count) as usize], lane % count)))
    }

    /// Whether it only changes the order of one vector's lanes.
    fn is_permutation(&self, body: &Body) -> bool {
        let lanes = body.ty(self.sources[0]).lanes();
        self.mask.len() == lanes as usize && (0..lanes).all(|lane| self.mask.contains(&Some(lane)))
    }

    fn build(&self, builder: &mut Builder) -> Value {
        let [first, second] = self.sources;
        if first == second { permute(builder, first, &self.mask) } else { builder.shuffle(first, second, &self.mask) }
    }
}

/// Where a lane of `vector` comes from, looking through one shuffle. `None` is poison.
fn origin(body: &Body, vector: Value, lane: u32) -> Option<(Value, u32)> {
    if body.operation(vector) != Operation::ShuffleVector {
        return Some((vector, lane));
    }
    let (from, count) = (body.shuffle_mask(vector).nth(lane as usize)??, body.ty(body.operand(vector, 0)).lanes());
    let source = body.operand(vector, (from / count) as usize);
    (body.as_constant(source) != Some(&Constant::Poison)).then_some((source, from % count))
}

fn is_splat(body: &Body, value: Value) -> bool {
    matches!(body.as_constant(value), Some(Constant::Splat(_) | Constant::Zero))
        || body.operation(value) == Operation::ShuffleVector && body.shuffle_mask(value).all(|lane| lane == Some(0))
}

impl Combiner<'_> {
    fn shuffle_cost(&self, shuffle: &Shuffle) -> Cost {
        let is_folded = shuffle.sources.iter().all(|&it| self.function.is_constant(it));
        if is_folded { 0 } else { self.costs.shuffle(self.function.ty(shuffle.sources[0]), &shuffle.mask) }
    }

    /// `outer` merged with the shuffles that feed it, and what that costs, less those of them that have no other use.
    fn merged(&self, outer: &Shuffle) -> Option<(Shuffle, Cost)> {
        let (body, [first, second]) = (&**self.function, outer.sources);
        let inner = [first, second].into_iter().take(1 + usize::from(first != second));
        let inner: SmallVec<[_; 2]> = inner.filter_map(|it| Some((it, Shuffle::of(body, it)?))).collect();
        inner.first()?;
        let merged = Shuffle::of_lanes(
            body,
            outer.lanes(body).map(|it| it.and_then(|(vector, lane)| origin(body, vector, lane))),
        )?;
        let saved = inner.iter().filter(|it| self.function.has_one_use(it.0)).map(|it| self.shuffle_cost(&it.1));
        let cost = self.shuffle_cost(&merged) - saved.sum::<Cost>();
        Some((merged, cost))
    }

    pub(super) fn merge_shuffles(&mut self, value: Value) -> Option<Value> {
        let outer = Shuffle::of(self.function, value)?;
        let (merged, _) = self.merged(&outer).filter(|it| it.1 <= self.shuffle_cost(&outer))?;
        Some(merged.build(&mut self.before(value)))
    }

    /// A shuffle of two like operations becomes one operation on shuffles, which may merge or fold.
    pub(super) fn shuffle_inputs(&mut self, value: Value) -> Option<Value> {
        let view = self.view();
        let outer = Shuffle::of(&view, value)?;
        let [first, second] = outer.sources;
        let operation = Lanewise::of(view, first).filter(|it| !it.may_trap() && *it != Lanewise::Freeze)?;
        let is_local = |it| view.has_one_use(it) && view.block(it) == view.block(value);
        (Lanewise::of(view, second) == Some(operation) && is_local(first) && is_local(second)).then_some(())?;
        let (mut shuffles, mut new) = (SmallVec::<[Shuffle; 3]>::new(), 0);
        for (&ours, &theirs) in operation.inputs(view, first).iter().zip(operation.inputs(view, second)) {
            let input = |(source, lane)| (if source == first { ours } else { theirs }, lane);
            let plain = Shuffle::of_lanes(&view, outer.lanes(&view).map(|it| it.map(input)))?;
            let cost = self.shuffle_cost(&plain);
            let (shuffle, cost) = self.merged(&plain).filter(|it| it.1 < cost).unwrap_or((plain, cost));
            shuffles.push(shuffle);
            new += cost;
        }
        let [ours, theirs] = [first, second].map(|it| Work::of(view, operation, it));
        let amount = if ours.amount == theirs.amount { ours.amount } else { Amount::Varying };
        new += self.costs.work(Work { amount, is_widening: false, ..ours }, view.ty(value).lanes());
        let old = self.costs.instruction(view, operation, first) * (1 + Cost::from(first != second));
        (new < old + self.shuffle_cost(&outer)).then_some(())?;
        let (flags, mut builder) = (view.flags(first) & view.flags(second), self.before(value));
        let inputs: SmallVec<[_; 3]> = shuffles.iter().map(|it| it.build(&mut builder)).collect();
        Some(operation.build(&mut builder, ours.result, &inputs, flags))
    }

    /// An operation on splats and on vectors that were permuted alike is permuted itself, where it may meet an inverse.
    pub(super) fn permute_result(&mut self, value: Value) -> Option<Value> {
        let view = self.view();
        let operation = Lanewise::of(view, value)
            .filter(|it| !matches!(it, Lanewise::ICmp(_) | Lanewise::FCmp(_) | Lanewise::Cast(_)))?;
        let permutation =
            |input| Shuffle::of(&view, input).filter(|it| it.is_permutation(&view) && view.has_one_use(input));
        let mask = operation.inputs(view, value).iter().find_map(|&input| permutation(input))?.mask;
        let source = |&input: &Value| match permutation(input) {
            Some(shuffle) => (shuffle.mask == mask).then_some(shuffle.sources[0]),
            None => is_splat(&view, input).then_some(input),
        };
        let inputs: SmallVec<[_; 3]> = operation.inputs(view, value).iter().map(source).collect::<Option<_>>()?;
        let (lane, flags) = (view.ty(value).element(), view.flags(value));
        let mut builder = self.before(value);
        let result = operation.build(&mut builder, lane, &inputs, flags);
        Some(permute(&mut builder, result, &mask))
    }

    pub(super) fn reduce_in_any_order(&mut self, call: Value) -> Option<()> {
        let on_integers = Intrinsic::VectorReduceAdd..=Intrinsic::VectorReduceUMin;
        self.view().called_intrinsic(call).filter(|it| on_integers.contains(it))?;
        let vector = self.function.operand(call, 1);
        let shuffle = Shuffle::of(self.function, vector).filter(|it| it.is_permutation(self.function))?;
        self.function.set_operand(call, 1, shuffle.sources[0]);
        cleanup::erase_if_dead(self.module, self.function, vector);
        Some(())
    }
}
