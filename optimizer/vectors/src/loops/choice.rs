//! Chooses how many lanes a loop gets, and how many vectors of them run in each iteration.

use cranelift_entity::SecondaryMap;
use llc_ir::{BinaryOp, CastOp, Type};
use llc_opt_core::{Int, View};
use smallvec::SmallVec;

use super::accesses::{Accesses, Pattern};
use super::carried::{Carried, Role};
use super::forms::Forms;
use super::recipes::{Kind, Recipe, RecipeId, Recipes};
use super::request::Request;
use crate::costs::{Amount, Cost, Costs, Work};
use crate::lanewise::{Lanewise, lane_bits, widened};
use crate::vectors::mask_of;

/// What a loop is taken to run if nothing says that it runs less.
const USUAL_TRIPS: u64 = 128;
/// Counting and branching, for each iteration.
const LOOP_COST: Cost = 1;
/// For each lane that took a branch in the old loop, which may be mispredicted.
const BRANCH_COST: Cost = 1;
const GUARD_COST: Cost = 3;
/// Getting into the vector loop and out again, if the count is not known.
const ENTRY_COST: Cost = 4;
/// A cheaper body is interleaved.
const SMALL_BODY: Cost = 20;
/// With no more lanes, another copy leaves few iterations over, so the number of copies is rounded up.
const FEW_LANES: u32 = 4;
/// A loop that takes so many iterations at once leaves enough for a second, narrower one.
const WIDE_STAGE: u32 = 16;

/// One vector loop.
#[derive(Clone, Copy)]
pub struct Stage {
    pub lanes: u32,
    /// How many vectors stand for each scalar.
    pub parts: u32,
}

impl Stage {
    /// How many iterations run together.
    pub fn width(self) -> u32 {
        self.lanes * self.parts
    }
}

pub struct Choice {
    /// Each takes what the one before leaves.
    pub stages: SmallVec<[Stage; 2]>,
    /// With fewer iterations, the old loop is faster.
    pub least_trips: u64,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub request: Request,
    pub width: u64,
    pub smooth_lanes: u32,
    /// How many iterations may run in vectors.
    pub exact: Option<u64>,
    pub most: u64,
    pub guards: usize,
    pub has_remainder: bool,
}

struct Judge<'a> {
    view: View<'a>,
    costs: Costs<'a>,
    recipes: &'a Recipes,
    forms: &'a Forms,
    accesses: &'a Accesses,
    carried: &'a [Carried],
    limits: Limits,
}

pub fn choose(
    view: View,
    costs: Costs,
    body: (&Recipes, &Forms, &Accesses),
    carried: &[Carried],
    limits: Limits,
) -> Option<Choice> {
    let judge = Judge { view, costs, recipes: body.0, forms: body.1, accesses: body.2, carried, limits };
    let (request, scalar) = (limits.request, judge.scalar_cost());
    let trips = limits.exact.unwrap_or(limits.most.min(USUAL_TRIPS)).min(1 << 20) as Cost;
    let total = |lanes: u32| {
        let left = if limits.exact.is_some() { trips % Cost::from(lanes) } else { Cost::from(lanes) / 2 };
        judge.fixed_cost(lanes) + (trips - left) * judge.vector_cost(lanes) / Cost::from(lanes) + left * scalar
    };
    let (cost, lanes) = judge.candidates().map(|lanes| (total(lanes), lanes)).min()?;
    if (cost >= trips * scalar || scalar == LOOP_COST) && !request.is_forced {
        return None;
    }
    let main = Stage { lanes, parts: judge.parts(lanes) };
    let stages: SmallVec<[Stage; 2]> = [main].into_iter().chain(judge.second_stage(main, scalar)).collect();
    let gain = (scalar * Cost::from(lanes) - judge.vector_cost(lanes)).max(1);
    let even = if request.is_forced || limits.exact.is_some() {
        0
    } else {
        judge.fixed_cost(lanes) * Cost::from(lanes) / gain
    };
    Some(Choice { least_trips: u64::from(stages[stages.len() - 1].width()).max(even as u64), stages })
}

impl Judge<'_> {
    fn live(&self) -> impl Iterator<Item = (RecipeId, &Recipe)> {
        self.recipes.iter().filter(|it| self.forms[it.0].is_live())
    }

    /// Up to a register of the widest type that is in memory or is carried along.
    fn candidates(&self) -> impl Iterator<Item = u32> {
        let Limits { request, width, smooth_lanes, exact, most, guards, has_remainder } = self.limits;
        let lanes_of = |(id, recipe): (RecipeId, &Recipe)| match recipe.kind {
            Kind::Load(index) | Kind::Store(index) if !self.forms[id].is_uniform => {
                Some(self.costs.full_lanes(self.accesses.list[index].ty))
            }
            Kind::Partial(_) | Kind::Previous(_) if recipe.ty != Type::I1 => Some(self.costs.full_lanes(recipe.ty)),
            _ => None,
        };
        let natural = self.live().filter_map(lanes_of).min().unwrap_or(self.costs.full_lanes(Type::I32));
        let safe = width.min(most).min(u32::MAX.into()) as u32;
        let widest =
            request.lanes.unwrap_or(if request.is_forced { natural } else { natural.min(smooth_lanes) }).min(safe);
        let is_small = self.view.optimizes_for_size() && !request.is_forced;
        let leaves_nothing =
            move |lanes: u32| guards == 0 && !has_remainder && exact.is_some_and(|it| it.is_multiple_of(lanes.into()));
        let all = (1..=widest.max(1).ilog2()).rev().map(|log| 1 << log);
        all.take(if request.lanes.is_some() { 1 } else { usize::MAX })
            .filter(move |&lanes| !is_small || leaves_nothing(lanes))
    }

    fn parts(&self, lanes: u32) -> u32 {
        let Limits { request, width, exact, most, .. } = self.limits;
        let room = |iterations: u64| (iterations / u64::from(lanes)).clamp(1, u32::MAX.into()) as u32;
        let has_chains = self.carried.iter().any(|it| matches!(it.role, Role::Reduction(..)));
        let body = self.vector_cost(lanes);
        let copies = (SMALL_BODY + if lanes <= FEW_LANES { body - 1 } else { 0 }) / body;
        let wanted = if has_chains { u32::MAX } else { copies as u32 };
        let useful = wanted
            .min(self.costs.max_interleave())
            .min(self.copies_that_fit(lanes))
            .min(room(exact.unwrap_or(most / 2)));
        let parts = request.interleave.unwrap_or(if self.view.optimizes_for_size() { 1 } else { useful });
        1 << parts.clamp(1, room(width.min(most))).ilog2()
    }

    fn second_stage(&self, main: Stage, scalar: Cost) -> Option<Stage> {
        let narrowest = self.accesses.list.iter().map(|it| lane_bits(it.ty)).min().unwrap_or(32);
        let lanes = (main.width() / 4).max(32 / narrowest).min(main.lanes);
        let left = self.limits.exact.map_or(u64::MAX, |it| it % u64::from(main.width()));
        let is_wanted =
            main.width() >= WIDE_STAGE && !self.view.optimizes_for_size() && self.limits.request.lanes.is_none();
        (is_wanted && left >= lanes.into() && self.vector_cost(lanes) < scalar * Cost::from(lanes))
            .then_some(Stage { lanes, parts: 1 })
    }

    /// How many copies of the body have room in the registers.
    fn copies_that_fit(&self, lanes: u32) -> u32 {
        let registers = |id: RecipeId| self.costs.registers(widened(self.recipes[id].ty, lanes));
        let mut is_live = SecondaryMap::<RecipeId, bool>::new();
        let mut enliven = |id: RecipeId| {
            let is_new = self.forms[id].is_read_as_vector
                && !self.forms[id].is_uniform
                && !std::mem::replace(&mut is_live[id], true);
            if is_new { registers(id) } else { 0 }
        };
        let mut live: Cost = self.recipes.carried().map(&mut enliven).sum();
        let (mut most, mut invariants) = (live.max(1), 0);
        for (id, recipe) in self.recipes.iter().rev().filter(|it| self.forms[it.0].is_live()) {
            match self.forms[id] {
                form if form.is_uniform => invariants += Cost::from(form.is_read_as_vector),
                form if form.is_read_as_vector => live -= registers(id) - enliven(id),
                _ => {}
            }
            live += recipe.operands.iter().map(|&it| enliven(it)).sum::<Cost>();
            most = most.max(live);
        }
        ((Cost::from(self.costs.register_count()) - invariants) / most).max(1) as u32
    }

    /// What is paid once.
    fn fixed_cost(&self, lanes: u32) -> Cost {
        let finish = |carried: &Carried| match carried.role {
            Role::Reduction(reducer, _) => self.costs.reduction(reducer, widened(self.view.ty(carried.phi), lanes)),
            Role::Induction(_) => 0,
            Role::AnyOf(_) | Role::Previous => 3,
        };
        let entry = if self.limits.exact.is_some() { 0 } else { ENTRY_COST };
        entry + self.limits.guards as Cost * GUARD_COST + self.carried.iter().map(finish).sum::<Cost>()
    }

    /// One iteration of the old loop, in which a conditional block runs half of the time.
    fn scalar_cost(&self) -> Cost {
        let twice = |(id, recipe): (RecipeId, &Recipe)| {
            let cost = match (recipe.kind, recipe.origin) {
                (Kind::Load(_) | Kind::Store(_), _) => 1,
                (Kind::Lanewise(_), Some(origin)) if !self.forms[id].is_uniform => Lanewise::of(self.view, origin)
                    .map_or(BRANCH_COST, |it| self.costs.instruction(self.view, it, origin)),
                _ => 0,
            };
            if recipe.is_conditional { cost } else { 2 * cost }
        };
        LOOP_COST + self.recipes.final_stores.len() as Cost + self.live().map(twice).sum::<Cost>() / 2
    }

    fn vector_cost(&self, lanes: u32) -> Cost {
        let cost = |(id, recipe): (RecipeId, &Recipe)| {
            let (form, ty) = (self.forms[id], || widened(recipe.ty, lanes));
            let own = Cost::from(form.is_replicated) * Cost::from(lanes) * self.lane_cost(recipe)
                + if form.is_widened { self.widened_cost(recipe, lanes) } else { 0 };
            own + match (form.is_widened, form.is_replicated) {
                (true, false) if form.is_read_by_lane => self.costs.extract_all(ty()),
                (false, true) if form.is_read_as_vector => self.costs.insert_all(ty()),
                _ => 0,
            }
        };
        LOOP_COST + self.live().map(cost).sum::<Cost>()
    }

    fn lane_cost(&self, recipe: &Recipe) -> Cost {
        match recipe.kind {
            Kind::Lanewise(Lanewise::Cast(CastOp::ZExt | CastOp::SExt)) | Kind::Address(_) | Kind::Induction(_) => 0,
            Kind::Lanewise(operation) => self.costs.work(self.work(recipe, operation), 1),
            _ => 1,
        }
    }

    fn widened_cost(&self, recipe: &Recipe, lanes: u32) -> Cost {
        let (costs, ty) = (self.costs, || widened(recipe.ty, lanes));
        match recipe.kind {
            Kind::Invariant(_) | Kind::Number(_) | Kind::Partial(_) => 0,
            Kind::Induction(_) => costs.registers(ty()),
            Kind::Previous(_) => costs.shuffle(ty(), &mask_of(lanes - 1..2 * lanes - 1)),
            Kind::Lanewise(operation) => costs.work(self.work(recipe, operation), lanes),
            Kind::Address(_) => 2 * costs.work(Work::new(Lanewise::Binary(BinaryOp::Add), Type::I64), lanes),
            Kind::Load(index) | Kind::Store(index) => self.access_cost(index, lanes),
        }
    }

    fn access_cost(&self, index: usize, lanes: u32) -> Cost {
        let (costs, access) = (self.costs, &self.accesses.list[index]);
        let ty = widened(access.ty, lanes);
        match access.pattern {
            Pattern::Uniform => 1 + costs.extract(ty, lanes - 1),
            Pattern::Consecutive { is_reversed } => {
                let own = if access.is_masked { costs.masked_access(ty, access.is_store) } else { costs.access(ty) };
                own + Cost::from(is_reversed) * (1 + Cost::from(access.is_masked)) * costs.reverse(ty)
            }
            Pattern::Scattered => {
                costs.branching_access(ty, access.is_store) + costs.extract_all(widened(Type::PTR, lanes))
            }
            Pattern::Interleaved { .. } if access.turn != index => 0,
            Pattern::Interleaved { group, .. } => {
                let group = &self.accesses.groups[group];
                let fields = group.members.iter().filter_map(|&member| self.accesses.list[member].field());
                if access.is_store {
                    costs.interleaved_store(ty, group.fields)
                } else {
                    costs.interleaved_load(ty, group.fields, fields)
                }
            }
        }
    }

    fn work(&self, recipe: &Recipe, operation: Lanewise) -> Work {
        let last = recipe.operands[recipe.operands.len() - 1];
        let amount = if self.forms[last].is_uniform {
            self.number(last).map_or(Amount::Uniform, Amount::Number)
        } else {
            Amount::Varying
        };
        let is_extended = |&id: &RecipeId| {
            matches!(self.recipes[id].kind, Kind::Lanewise(Lanewise::Cast(CastOp::ZExt | CastOp::SExt)))
                || self.number(id).is_some_and(|it| it.leading_zeros() > it.bits() / 2)
        };
        Work {
            operation,
            result: recipe.ty,
            input: self.recipes[last].ty,
            amount,
            is_widening: recipe.operands.iter().all(is_extended),
        }
    }

    fn number(&self, id: RecipeId) -> Option<Int> {
        let recipe = &self.recipes[id];
        match recipe.kind {
            Kind::Invariant(value) => self.view.as_int(value),
            Kind::Lanewise(Lanewise::Cast(CastOp::Trunc)) => {
                let Kind::Invariant(value) = self.recipes[recipe.operands[0]].kind else { return None };
                Some(self.view.as_int(value)?.resize(recipe.ty.bits()))
            }
            _ => None,
        }
    }
}
