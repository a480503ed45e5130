//! Writes one vector loop from the recipes. Its loads and stores are in [`transfers`](super::transfers).

use cranelift_entity::SecondaryMap;
use llc_ir::{BinaryOp, Block, Builder, CastOp, Constant, Cursor, Flags, IntPredicate, Intrinsic, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::Plan;
use super::carried::Role;
use super::choice::Stage;
use super::recipes::{Kind, Outcome, Recipe, RecipeId, Update};
use super::skeleton::Inputs;
use crate::lanewise::{Lanewise, widened};
use crate::vectors::{gather, mask_of, splat};

/// One vector for each part of a stage.
pub type Parts = SmallVec<[Value; 4]>;

/// Where the loop stands between two stages.
pub struct State {
    /// How many iterations are done.
    pub index: Value,
    /// The scalar of each phi of the header, but for the inductions.
    pub carried: Vec<Value>,
    /// For each outcome that is a last lane.
    pub last_lanes: Vec<Value>,
}

pub struct Widener<'a, 'b> {
    pub builder: &'a mut Builder<'b>,
    pub plan: &'a Plan,
    pub inputs: &'a Inputs,
    pub stage: Stage,
    /// The jump into the loop, before which invariants go.
    entrance: Value,
    before: &'a State,
    /// The number of the iteration in the first lane.
    pub index: Value,
    pub vectors: SecondaryMap<RecipeId, Parts>,
    /// One for each iteration, or one for all if it is uniform.
    scalars: SecondaryMap<RecipeId, Vec<Value>>,
    /// The address of each stream in the first lane.
    pub stream_addresses: Vec<Option<Value>>,
    /// The phis of each carried value, and the scalar that they start from.
    phis: Vec<(Parts, Value)>,
}

/// `start + step * index`
pub fn induction_at(builder: &mut Builder, (start, step): (Value, Value), index: Value) -> Value {
    let index = builder.cast(CastOp::Trunc, index, builder.body.ty(step));
    let distance =
        if builder.body.as_integer(step) == Some(1) { index } else { builder.binary(BinaryOp::Mul, index, step) };
    advance(builder, start, distance)
}

fn advance(builder: &mut Builder, start: Value, distance: Value) -> Value {
    if builder.body.ty(start).element().is_pointer() {
        builder.gep(Type::I8, start, &[distance])
    } else {
        builder.binary(BinaryOp::Add, start, distance)
    }
}

/// Ends the first of `blocks`, fills the second with the loop, and leaves the builder at the end of the third. The loop
/// runs from where `before` says up to the iteration `end`.
pub fn run(
    builder: &mut Builder,
    plan: &Plan,
    inputs: &Inputs,
    stage: Stage,
    blocks: [Block; 3],
    (before, end): (&State, Value),
) -> State {
    let ([preheader, body, middle], location) = (blocks, builder.location);
    let entrance = builder.jump(body);
    builder.move_to_end(body);
    let index = builder.phi(Type::I64, &[(before.index, preheader)]);
    let mut widener = Widener {
        builder,
        plan,
        inputs,
        stage,
        entrance,
        before,
        index,
        vectors: SecondaryMap::new(),
        scalars: SecondaryMap::new(),
        stream_addresses: vec![None; inputs.streams.len()],
        phis: before.carried.iter().map(|&start| (Parts::new(), start)).collect(),
    };
    for (id, recipe) in plan.recipes.iter().filter(|it| plan.forms[it.0].is_live()) {
        widener.builder.location = recipe.origin.map_or(location, |origin| widener.builder.body.location(origin));
        widener.recipe(id, recipe);
    }
    widener.builder.location = location;
    widener.close_phis(body);
    let next = widener.builder.binary_immediate(BinaryOp::Add, index, stage.width().into());
    widener.builder.body.set_flags(next, Flags::NUW);
    widener.builder.body.add_incoming(index, next, body);
    let is_finished = widener.builder.icmp(IntPredicate::Eq, next, end);
    widener.builder.branch(is_finished, middle, body);
    widener.builder.move_to_end(middle);
    widener.finish(end)
}

impl Widener<'_, '_> {
    /// Lets `add` put instructions ahead of the loop.
    pub fn outside<T>(&mut self, add: impl FnOnce(&mut Self) -> T) -> T {
        let cursor = std::mem::replace(&mut self.builder.cursor, Cursor::Before(self.entrance));
        let result = add(self);
        self.builder.cursor = cursor;
        result
    }

    fn phi(&mut self, start: Value) -> Value {
        let cursor = std::mem::replace(&mut self.builder.cursor, Cursor::Before(self.index));
        let preheader = self.builder.body.block_operands(self.index)[0];
        let phi = self.builder.phi(self.builder.body.ty(start), &[(start, preheader)]);
        self.builder.cursor = cursor;
        phi
    }

    pub fn scalar(&self, id: RecipeId, iteration: u32) -> Value {
        self.scalars[id][if self.plan.forms[id].is_uniform { 0 } else { iteration as usize }]
    }

    pub fn each_part(&mut self, mut make: impl FnMut(&mut Self, usize) -> Value) -> Parts {
        (0..self.stage.parts as usize).map(|part| make(self, part)).collect()
    }

    /// Computes a recipe in its own forms, and then converts it to those in which it is read.
    fn recipe(&mut self, id: RecipeId, recipe: &Recipe) {
        let (form, Stage { lanes, parts }) = (self.plan.forms[id], self.stage);
        if form.is_uniform {
            let scalar = self.outside(|it| it.replicated(recipe, 0));
            let vector = form.is_read_as_vector.then(|| self.outside(|it| splat(it.builder, scalar, lanes)));
            (self.scalars[id], self.vectors[id]) =
                (vec![scalar], vector.map_or(Parts::new(), |it| smallvec![it; parts as usize]));
            return;
        }
        if form.is_replicated {
            self.scalars[id] = (0..lanes * parts).map(|iteration| self.replicated(recipe, iteration)).collect();
        }
        if form.is_widened {
            self.vectors[id] = self.widened(id, recipe);
        } else if form.is_read_as_vector {
            self.vectors[id] =
                self.scalars[id].chunks(lanes as usize).map(|scalars| gather(self.builder, scalars)).collect();
        }
        if form.is_read_by_lane && !form.is_replicated {
            let lane = |iteration: u32| {
                self.builder.extract_element(self.vectors[id][(iteration / lanes) as usize], iteration % lanes)
            };
            self.scalars[id] = (0..lanes * parts).map(lane).collect();
        }
    }

    fn replicated(&mut self, recipe: &Recipe, iteration: u32) -> Value {
        let operands: SmallVec<[Value; 3]> = recipe.operands.iter().map(|&it| self.scalar(it, iteration)).collect();
        match recipe.kind {
            Kind::Invariant(value) => value,
            Kind::Number(number) => self.builder.body.signed(recipe.ty, number),
            Kind::Induction(induction) => {
                let index = self.builder.binary_immediate(BinaryOp::Add, self.index, iteration.into());
                induction_at(self.builder, self.inputs.inductions[induction], index)
            }
            Kind::Load(access) | Kind::Store(access) => self.scalar_access(access, &operands, iteration),
            _ => self.compute(recipe, &operands),
        }
    }

    fn compute(&mut self, recipe: &Recipe, operands: &[Value]) -> Value {
        match recipe.kind {
            Kind::Lanewise(Lanewise::Cast(_)) if self.builder.body.ty(operands[0]).element() == recipe.ty => {
                operands[0]
            }
            Kind::Lanewise(operation) => operation.build(self.builder, recipe.ty, operands, recipe.flags),
            Kind::Address(source) => {
                let address = self.builder.gep(source, operands[0], &operands[1..]);
                self.builder.body.set_flags(address, recipe.flags);
                address
            }
            _ => unreachable!("the other recipes are no mere functions of their operands"),
        }
    }

    fn widened(&mut self, id: RecipeId, recipe: &Recipe) -> Parts {
        match recipe.kind {
            Kind::Induction(induction) => self.induction(self.inputs.inductions[induction]),
            Kind::Partial(index) => self.partial(index),
            Kind::Previous(index) => self.previous(index, recipe.operands[0]),
            Kind::Load(access) => self.load(id, access),
            Kind::Store(access) => self.store(id, access),
            _ => self.each_part(|widener, part| {
                let stays_scalar =
                    |it: RecipeId| matches!(recipe.kind, Kind::Address(_)) && widener.plan.forms[it].is_uniform;
                let operand =
                    |&it: &RecipeId| if stays_scalar(it) { widener.scalar(it, 0) } else { widener.vectors[it][part] };
                let operands: SmallVec<[Value; 3]> = recipe.operands.iter().map(operand).collect();
                widener.compute(recipe, &operands)
            }),
        }
    }

    fn induction(&mut self, (start, step): (Value, Value)) -> Parts {
        let (lanes, ty) = (self.stage.lanes, self.builder.body.ty(step));
        let (first, stride) = self.outside(|Widener { builder, before, .. }| {
            let numbers = (0..lanes).map(|lane| builder.body.constants.integer(ty, lane.into())).collect();
            let (numbers, steps) =
                (builder.body.constant(widened(ty, lanes), Constant::Aggregate(numbers)), splat(builder, step, lanes));
            let offsets = builder.binary(BinaryOp::Mul, steps, numbers);
            let start = induction_at(builder, (start, step), before.index);
            let starts = splat(builder, start, lanes);
            (advance(builder, starts, offsets), builder.binary_immediate(BinaryOp::Mul, steps, lanes.into()))
        });
        let phi = self.phi(first);
        let mut next = phi;
        let parts = self.each_part(|widener, _| {
            let following = advance(widener.builder, next, stride);
            std::mem::replace(&mut next, following)
        });
        let body = self.builder.block();
        self.builder.body.add_incoming(phi, next, body);
        parts
    }

    fn partial(&mut self, index: usize) -> Parts {
        let (lanes, role, mut start) = (self.stage.lanes, self.plan.carried[index].role, self.phis[index].1);
        let (first, others) = self.outside(|Widener { builder, .. }| {
            let ty = widened(builder.body.ty(start), lanes);
            if let Role::Reduction(reducer, _) = role
                && let Some(identity) = reducer.identity(builder, ty)
            {
                return (builder.insert_element(identity, start, 0), identity);
            }
            // The lanes are compared with it afterwards.
            if matches!(role, Role::AnyOf(_)) {
                start = builder.freeze(start);
            }
            let all = splat(builder, start, lanes);
            (all, all)
        });
        let phis = self.each_part(|widener, part| widener.phi(if part == 0 { first } else { others }));
        self.phis[index] = (phis.clone(), start);
        phis
    }

    fn previous(&mut self, index: usize, present: RecipeId) -> Parts {
        let (lanes, start) = (self.stage.lanes, self.phis[index].1);
        let first = self.outside(|Widener { builder, .. }| {
            let empty = builder.body.poison(widened(builder.body.ty(start), lanes));
            builder.insert_element(empty, start, lanes - 1)
        });
        let mut earlier = self.phi(first);
        self.phis[index].0.push(earlier);
        self.each_part(|widener, part| {
            let later = widener.vectors[present][part];
            widener.builder.shuffle(std::mem::replace(&mut earlier, later), later, &mask_of(lanes - 1..2 * lanes - 1))
        })
    }

    /// A previous value has one phi, for the last part.
    fn close_phis(&mut self, body: Block) {
        for ((phis, _), update) in self.phis.iter().zip(&self.plan.recipes.updates) {
            let &Update::Recipe(next) = update else { continue };
            for (&phi, &value) in phis.iter().rev().zip(self.vectors[next].iter().rev()) {
                self.builder.body.add_incoming(phi, value, body);
            }
        }
    }

    pub fn last_lane(&mut self, id: RecipeId) -> Value {
        self.builder.extract_element(self.vectors[id][self.stage.parts as usize - 1], self.stage.lanes - 1)
    }

    fn finish(mut self, end: Value) -> State {
        let (plan, before) = (self.plan, self.before);
        let carried: Vec<Value> = (0..plan.carried.len()).map(|index| self.final_value(index)).collect();
        for &(access, phi) in &plan.recipes.final_stores {
            self.scalar_access(access, &[carried[phi]], 0);
        }
        let last_lane = |(outcome, &earlier): (&(Value, Outcome), _)| {
            if let Outcome::LastLane(id) = outcome.1 { self.last_lane(id) } else { earlier }
        };
        State {
            index: end,
            carried,
            last_lanes: plan.recipes.outcomes.iter().zip(&before.last_lanes).map(last_lane).collect(),
        }
    }

    fn final_value(&mut self, index: usize) -> Value {
        let (start, Update::Recipe(next)) = (self.phis[index].1, self.plan.recipes.updates[index]) else {
            return self.phis[index].1;
        };
        let (parts, builder) = (&self.vectors[next], &mut *self.builder);
        match self.plan.carried[index].role {
            Role::Reduction(reducer, flags) => {
                let all = parts[1..].iter().fold(parts[0], |all, &part| reducer.combine(builder, all, part, flags));
                reducer.across_lanes(builder, all, flags)
            }
            Role::AnyOf(value) => {
                let (starts, mut any) = (splat(builder, start, self.stage.lanes), None);
                for &part in parts {
                    // Poison in one lane must not hide that a later iteration has set another.
                    let changed = builder.icmp(IntPredicate::Ne, part, starts);
                    let changed = builder.freeze(changed);
                    any = Some(any.map_or(changed, |any| builder.binary(BinaryOp::Or, any, changed)));
                }
                let any = builder.call_intrinsic(Intrinsic::VectorReduceOr, Type::I1, any.as_slice());
                builder.select(any, value, start)
            }
            Role::Previous | Role::Induction(_) => self.last_lane(next),
        }
    }
}
