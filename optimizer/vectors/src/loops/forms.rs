//! Whether each recipe is computed once, as a vector, or for each lane by itself.

use cranelift_entity::SecondaryMap;

use super::accesses::{Accesses, Pattern};
use super::recipes::{Kind, Recipe, RecipeId, Recipes};
use crate::lanewise::Lanewise;

#[derive(Clone, Copy, Default)]
pub struct Form {
    /// It is the same in all iterations, and is computed before the loop.
    pub is_uniform: bool,
    /// It follows from the number of the iteration, so its scalars are cheap.
    is_index: bool,
    pub is_read_as_vector: bool,
    pub is_read_by_lane: bool,
    pub is_widened: bool,
    pub is_replicated: bool,
}

impl Form {
    pub fn is_live(self) -> bool {
        self.is_read_as_vector || self.is_read_by_lane || self.is_widened || self.is_replicated
    }
}

pub struct Forms(SecondaryMap<RecipeId, Form>);

impl std::ops::Index<RecipeId> for Forms {
    type Output = Form;

    fn index(&self, id: RecipeId) -> &Form {
        &self.0[id]
    }
}

impl Forms {
    pub fn of(recipes: &Recipes, accesses: &Accesses) -> Forms {
        let mut forms = SecondaryMap::<RecipeId, Form>::with_capacity(recipes.all.len());
        for (id, recipe) in recipes.iter() {
            let operands = || recipe.operands.iter().map(|&it| forms[it]);
            (forms[id].is_uniform, forms[id].is_index) = match recipe.kind {
                Kind::Invariant(_) | Kind::Number(_) => (true, true),
                Kind::Induction(_) => (false, true),
                // Two copies of it might disagree.
                Kind::Lanewise(Lanewise::Freeze) => (operands().all(|it| it.is_uniform), false),
                Kind::Lanewise(_) | Kind::Address(_) => {
                    (operands().all(|it| it.is_uniform), operands().all(|it| it.is_index))
                }
                Kind::Load(index) if accesses.list[index].pattern == Pattern::Uniform => (true, true),
                _ => (false, false),
            };
        }
        recipes.results().for_each(|id| forms[id].is_read_as_vector = true);
        for (id, recipe) in recipes.iter().rev() {
            let form = decide(forms[id], recipe, accesses);
            forms[id] = form;
            for &operand in &recipe.operands {
                let stays_scalar = matches!(recipe.kind, Kind::Address(_)) && forms[operand].is_uniform;
                forms[operand].is_read_as_vector |= form.is_widened && !stays_scalar;
                forms[operand].is_read_by_lane |=
                    form.is_replicated || form.is_live() && (form.is_uniform || stays_scalar);
            }
        }
        Forms(forms)
    }
}

fn decide(form: Form, recipe: &Recipe, accesses: &Accesses) -> Form {
    let only_lanes = form.is_read_by_lane && !form.is_read_as_vector;
    let (is_widened, is_replicated) = match recipe.kind {
        _ if form.is_uniform => (false, false),
        Kind::Load(index) | Kind::Store(index) => {
            let access = &accesses.list[index];
            let is_live = access.is_store || form.is_live();
            let by_lane = match access.pattern {
                Pattern::Interleaved { .. } => return Form { is_widened: true, ..form },
                _ if access.is_masked => false,
                Pattern::Scattered => true,
                Pattern::Consecutive { .. } => only_lanes,
                Pattern::Uniform => false,
            };
            (is_live && !by_lane, is_live && by_lane)
        }
        Kind::Partial(_) | Kind::Previous(_) => (true, false),
        // Casts are free or cheap on scalars, and an address is wanted as one.
        Kind::Address(_) | Kind::Lanewise(Lanewise::Cast(_)) if only_lanes => (false, true),
        _ if form.is_index => (form.is_read_as_vector, form.is_read_by_lane),
        _ => (form.is_live(), false),
    };
    Form { is_widened, is_replicated, ..form }
}
