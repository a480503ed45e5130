//! Undoes C's promotion of small integers, so that more lanes fit into a register.
//!
//! An operation can be done in fewer bits if only so many of its result are read, or if its values are known to fit.
//! Operations that feed one another take one width, so that casts remain only at the rim of the web. Within it, a narrow
//! value has the low bits of the wide one, as many as are read; if more are read than it has, they repeat its sign.

use cranelift_entity::SecondaryMap;
use llc_ir::{BinaryOp::*, CastOp, Flags, Intrinsic::*, Type};
use llc_opt_core::{Int, View};

use super::recipes::{Kind, Recipe, RecipeId, Recipes};
use crate::lanewise::{Lanewise, lane_bits};

/// The least and the greatest of a value, read as signed.
type Range = (i128, i128);

struct Facts<'a> {
    view: View<'a>,
    recipes: &'a Recipes,
    ranges: SecondaryMap<RecipeId, Range>,
    /// How many of the low bits are read.
    demands: SecondaryMap<RecipeId, u32>,
}

pub fn run(view: View, recipes: &mut Recipes) {
    if !recipes.iter().any(|(_, recipe)| extension(recipe).is_some()) {
        return;
    }
    let mut facts = Facts { view, recipes, ranges: SecondaryMap::new(), demands: SecondaryMap::new() };
    facts.find_ranges();
    facts.find_demands();
    let widths = facts.widths();
    let mut narrow = SecondaryMap::<RecipeId, Option<RecipeId>>::new();
    for id in std::mem::take(&mut recipes.order) {
        match (widths[id], recipes[id].kind) {
            (Some(ty), _) => narrow[id] = narrow_one(recipes, id, ty, &mut narrow),
            (None, Kind::Lanewise(Lanewise::Cast(CastOp::Trunc))) => {
                if let Some(source) =
                    narrow[recipes[id].operands[0]].filter(|_| widths[recipes[id].operands[0]].is_some())
                {
                    recipes[id] =
                        Recipe { origin: recipes[id].origin, ..resized(recipes, source, recipes[id].ty, CastOp::SExt) };
                }
            }
            _ => {}
        }
        recipes.order.push(id);
    }
}

/// Adds the narrow form of `id`, which becomes an extension of that.
fn narrow_one(
    recipes: &mut Recipes,
    id: RecipeId,
    ty: Type,
    narrow: &mut SecondaryMap<RecipeId, Option<RecipeId>>,
) -> Option<RecipeId> {
    let mut recipe = Recipe { flags: Flags::empty(), ..recipes[id].clone() };
    let skipped = recipe.operands.len() - data(&recipe).len();
    for operand in &mut recipe.operands[skipped..] {
        let known = narrow[*operand].filter(|&it| recipes[it].ty == ty);
        let fresh = || match extension(&recipes[*operand]) {
            Some(op) => {
                Recipe { origin: recipes[*operand].origin, ..resized(recipes, recipes[*operand].operands[0], ty, op) }
            }
            None => resized(recipes, *operand, ty, CastOp::SExt),
        };
        let result = known.ok_or_else(fresh).unwrap_or_else(|fresh| recipes.push(fresh));
        (narrow[*operand], *operand) = (Some(result), result);
    }
    if recipe.ty == Type::I1 {
        recipes[id] = recipe;
        return None;
    }
    let result = recipes.push(Recipe { ty, ..recipe });
    recipes[id] = resized(recipes, result, recipes[id].ty, CastOp::SExt);
    Some(result)
}

/// A cast to the same type is a `bitcast`, which makes no instruction.
fn resized(recipes: &Recipes, source: RecipeId, to: Type, extension: CastOp) -> Recipe {
    let op = match to.bits().cmp(&recipes[source].ty.bits()) {
        std::cmp::Ordering::Less => CastOp::Trunc,
        std::cmp::Ordering::Equal => CastOp::BitCast,
        std::cmp::Ordering::Greater => extension,
    };
    Recipe::new(Kind::Lanewise(Lanewise::Cast(op)), to, &[source])
}

fn extension(recipe: &Recipe) -> Option<CastOp> {
    if let Kind::Lanewise(Lanewise::Cast(op @ (CastOp::ZExt | CastOp::SExt))) = recipe.kind { Some(op) } else { None }
}

/// The operands that have the width of the operation.
fn data(recipe: &Recipe) -> &[RecipeId] {
    &recipe.operands[usize::from(recipe.kind == Kind::Lanewise(Lanewise::Select))..]
}

fn whole_range(ty: Type) -> Range {
    let half = 1i128 << (lane_bits(ty).max(1) - 1);
    (-half, half - 1)
}

fn signed_bits((low, high): Range) -> u32 {
    129 - (high.max(0) | !low.min(-1)).leading_zeros()
}

impl Facts<'_> {
    fn number(&self, id: RecipeId) -> Option<Int> {
        if let Kind::Invariant(value) = self.recipes[id].kind { self.view.as_int(value) } else { None }
    }

    fn shift(&self, recipe: &Recipe) -> Option<u32> {
        self.number(recipe.operands[1])?.as_shift()
    }

    fn find_ranges(&mut self) {
        for (id, recipe) in self.recipes.iter().filter(|it| it.1.ty.is_integer()) {
            let whole = whole_range(recipe.ty);
            self.ranges[id] = self.range(id, recipe).filter(|it| whole.0 <= it.0 && it.1 <= whole.1).unwrap_or(whole);
        }
    }

    fn range(&self, id: RecipeId, recipe: &Recipe) -> Option<Range> {
        let operation = match recipe.kind {
            Kind::Lanewise(operation) => operation,
            Kind::Invariant(value) if matches!(self.view.operation(value), llc_ir::Operation::Cast(CastOp::ZExt)) => {
                return Some((0, (1 << self.view.ty(self.view.operand(value, 0)).bits().min(64)) - 1));
            }
            Kind::Invariant(value) if matches!(self.view.operation(value), llc_ir::Operation::Cast(CastOp::SExt)) => {
                return Some(whole_range(self.view.ty(self.view.operand(value, 0))));
            }
            _ => return self.number(id).map(|it| (it.signed(), it.signed())),
        };
        let inputs = data(recipe);
        let (left, right) = (self.ranges[inputs[0]], self.ranges[inputs[inputs.len() - 1]]);
        let is_natural = left.0 >= 0 && right.0 >= 0;
        Some(match operation {
            Lanewise::Cast(CastOp::SExt) => left,
            Lanewise::Cast(CastOp::ZExt) if is_natural => left,
            Lanewise::Cast(CastOp::ZExt) => (0, (1 << self.recipes[inputs[0]].ty.bits()) - 1),
            Lanewise::Binary(Add) => (left.0 + right.0, left.1 + right.1),
            Lanewise::Binary(Sub) => (left.0 - right.1, left.1 - right.0),
            Lanewise::Binary(Mul) => {
                let corners = [left.0 * right.0, left.0 * right.1, left.1 * right.0, left.1 * right.1];
                (corners.into_iter().min()?, corners.into_iter().max()?)
            }
            Lanewise::Binary(Shl) => self.shift(recipe).map(|by| (left.0 << by, left.1 << by))?,
            Lanewise::Binary(op @ (AShr | LShr)) if op == AShr || left.0 >= 0 => {
                self.shift(recipe).map(|by| (left.0 >> by, left.1 >> by))?
            }
            Lanewise::Binary(And) => (0, [left, right].into_iter().filter(|it| it.0 >= 0).map(|it| it.1).min()?),
            Lanewise::Binary(Or | Xor) if is_natural => (0, (1 << (signed_bits((0, left.1.max(right.1))) - 1)) - 1),
            Lanewise::Binary(UDiv) if is_natural => (0, left.1),
            Lanewise::Select => (left.0.min(right.0), left.1.max(right.1)),
            Lanewise::Call(op @ (SMin | UMin)) if op == SMin || is_natural => {
                (left.0.min(right.0), left.1.min(right.1))
            }
            Lanewise::Call(op @ (SMax | UMax)) if op == SMax || is_natural => {
                (left.0.max(right.0), left.1.max(right.1))
            }
            Lanewise::Call(Abs) => (0, left.1.max(-left.0)),
            _ => return None,
        })
    }

    fn find_demands(&mut self) {
        self.recipes.results().for_each(|id| self.demands[id] = u32::MAX);
        for (id, recipe) in self.recipes.iter().rev() {
            let own = self.demands[id].min(lane_bits(recipe.ty));
            let demand = match recipe.kind {
                Kind::Lanewise(Lanewise::Binary(And)) => {
                    own.min(self.number(recipe.operands[1]).map_or(own, |mask| mask.bits() - mask.leading_zeros()))
                }
                Kind::Lanewise(Lanewise::Binary(Add | Sub | Mul | Or | Xor) | Lanewise::Select) => own,
                Kind::Lanewise(Lanewise::Cast(CastOp::Trunc)) => recipe.ty.bits(),
                Kind::Lanewise(Lanewise::Binary(Shl)) => self.shift(recipe).map_or(u32::MAX, |_| own),
                Kind::Lanewise(Lanewise::Binary(LShr | AShr)) => self.shift(recipe).map_or(u32::MAX, |by| own + by),
                _ => u32::MAX,
            };
            recipe.operands.iter().for_each(|&it| self.demands[it] = self.demands[it].max(demand.max(1)));
        }
    }

    /// The least width in which an operation can be done, if it can be narrowed at all.
    fn least_width(&self, id: RecipeId, recipe: &Recipe) -> Option<u32> {
        let Kind::Lanewise(operation) = recipe.kind else { return None };
        let first = data(recipe)[0];
        (self.recipes[first].ty.is_integer() && self.recipes[first].ty.bits() > 8).then_some(())?;
        let inputs = data(recipe).iter().map(|&it| signed_bits(self.ranges[it])).max()?;
        let (read, own, is_natural) = (self.demands[id], signed_bits(self.ranges[id]), self.ranges[first].0 >= 0);
        Some(match operation {
            Lanewise::Binary(Add | Sub | Mul | And | Or | Xor) | Lanewise::Select => read.min(own),
            Lanewise::Binary(Shl) => read.min(own).max(self.shift(recipe)? + 1),
            Lanewise::Binary(op @ (AShr | LShr)) => {
                let (by, exact) = (self.shift(recipe)?, if op == AShr || is_natural { inputs } else { u32::MAX });
                read.saturating_add(by).min(exact).max(by + 1)
            }
            Lanewise::Binary(UDiv)
                if is_natural && self.number(recipe.operands[1]).is_some_and(|it| it.signed() > 0) =>
            {
                inputs
            }
            Lanewise::ICmp(_) | Lanewise::Call(SMin | SMax | UMin | UMax) => inputs,
            Lanewise::Call(Abs) => inputs.max(own),
            _ => return None,
        })
    }

    /// The narrow type of each operation that gets one.
    fn widths(&self) -> SecondaryMap<RecipeId, Option<Type>> {
        let members: Vec<_> =
            self.recipes.iter().filter_map(|(id, it)| Some((id, it, self.least_width(id, it)?))).collect();
        let mut webs = Webs::default();
        members.iter().for_each(|&(id, _, width)| webs.add(id, width));
        for &(id, recipe, _) in &members {
            for &operand in data(recipe) {
                match self.recipes[operand].kind {
                    _ if webs.leaders[operand].is_some() => webs.join(id, operand),
                    Kind::Invariant(_) | Kind::Number(_) => {}
                    _ if extension(&self.recipes[operand]).is_some() => {}
                    // To cut a value that is really wide costs what narrowing would save.
                    _ => webs.widen(id, u32::MAX),
                }
            }
        }
        let mut widths = SecondaryMap::new();
        for &(id, recipe, _) in &members {
            let bits = webs.widths[webs.leader(id)].clamp(8, 64).next_power_of_two();
            widths[id] = (bits < self.recipes[data(recipe)[0]].ty.bits()).then(|| Type::integer(bits));
        }
        widths
    }
}

/// Disjoint sets of operations, each with the greatest width that one of them needs.
#[derive(Default)]
struct Webs {
    leaders: SecondaryMap<RecipeId, Option<RecipeId>>,
    widths: SecondaryMap<RecipeId, u32>,
}

impl Webs {
    fn add(&mut self, id: RecipeId, width: u32) {
        (self.leaders[id], self.widths[id]) = (Some(id), width);
    }

    fn leader(&self, mut id: RecipeId) -> RecipeId {
        while let Some(next) = self.leaders[id].filter(|&next| next != id) {
            id = next;
        }
        id
    }

    fn widen(&mut self, id: RecipeId, width: u32) {
        let leader = self.leader(id);
        self.widths[leader] = self.widths[leader].max(width);
    }

    fn join(&mut self, new: RecipeId, old: RecipeId) {
        let (new, old) = (self.leader(new), self.leader(old));
        self.widen(old, self.widths[new]);
        self.leaders[new] = Some(old);
    }
}
