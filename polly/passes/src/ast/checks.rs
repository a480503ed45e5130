//! The conditions under which the new code runs, as expressions in the parameters.

use cranelift_entity::SecondaryMap;
use llc_isl::ast::{Expression, Generator};
use llc_isl::{Dimension, Set};
use llc_opt_analysis::alias::{AliasAnalysis, Location, Size};
use llc_opt_core::{Library, View};
use llc_polly_model::{Affine, ArrayId, Refusal, Scop, Storage, assumptions};

use crate::schedule::cost::{Costs, UNKNOWN_TRIPS};

/// With fewer iterations in a loop, the original is as fast.
const MIN_TRIPS: i64 = 12;
const MAX_PAIRS: usize = 100;
const MAX_VIOLATIONS: usize = 40;

/// The least and the greatest value of the first subscript of an array in memory, and of all of an expansion.
type Extents = SecondaryMap<ArrayId, Vec<[Expression; 2]>>;

pub struct Checks {
    /// Each makes the original run.
    pub obstacles: Vec<Expression>,
    /// For each preload, when the original would not do it.
    pub idle_preloads: Vec<Option<Expression>>,
    pub extents: Extents,
    /// Arrays that might overlap, and must not.
    pub pairs: Vec<[ArrayId; 2]>,
    /// Something that holds of the parameters once there is no obstacle.
    pub(super) known: Set,
}

impl Checks {
    /// With `costs`, small sizes are an obstacle too.
    pub fn new(view: View, aliases: &mut AliasAnalysis, scop: &Scop, costs: Option<&Costs>) -> Result<Checks, Refusal> {
        let all = scop.space.clone().universe();
        let known = costs.map(|costs| large_sizes(scop, costs)).transpose()?.flatten().unwrap_or_else(|| all.clone());
        let (violations, mut feasible) = (assumptions::violations(scop)?, assumptions::ranges(scop).intersect(&known));
        if violations.len() > MAX_VIOLATIONS {
            return Err("it needs too many checks at run time".into());
        }
        for violation in &violations {
            feasible = feasible.subtract(violation);
        }
        if feasible.is_empty()? {
            return Err("a subscript leaves its row, or an integer wraps, for all sizes that matter".into());
        }
        let generator = Generator::new(all);
        let obstacles = [known.clone().complement()].into_iter().chain(violations);
        let mut obstacles = obstacles.map(|set| generator.condition(&set)).collect::<Result<Vec<_>, _>>()?;
        obstacles.retain(|obstacle| *obstacle != Expression::Number(0));
        Ok(Checks {
            obstacles,
            idle_preloads: idle_preloads(scop, &generator, &feasible)?,
            extents: extents(view, scop, &known)?,
            pairs: doubtful_pairs(view, aliases, scop)?,
            known,
        })
    }
}

/// A condition is tested before its load, so it must do without the parameters that come later.
fn idle_preloads(scop: &Scop, generator: &Generator, feasible: &Set) -> Result<Vec<Option<Expression>>, Refusal> {
    let mut conditions = Vec::new();
    for (preload, runs) in &scop.preloads {
        if preload.is_harmless {
            conditions.push(None);
            continue;
        }
        let later = preload.earlier_parameters..scop.parameters.len();
        let idle = runs.clone().complement().eliminate(Dimension::Parameter, later.start, later.len());
        if feasible.is_subset(&idle)? {
            return Err(Refusal::at(preload.load, "a bound or a base is not loaded for all sizes"));
        }
        conditions.push(Some(generator.condition(&idle)?));
    }
    Ok(conditions)
}

fn extents(view: View, scop: &Scop, known: &Set) -> Result<Extents, Refusal> {
    let (generator, mut extents) = (Generator::new(known.clone()), Extents::new());
    let may_allocate = view.may_call(Library::Malloc) && view.may_call(Library::Free);
    for (id, array) in &scop.arrays {
        let access = scop.statements.iter().flat_map(|it| it.accesses()).find(|access| access.array == id);
        let dimensions = match (&array.storage, access) {
            (Storage::Memory { .. }, _) => usize::from(assumptions::is_written(scop, id).is_some()),
            (Storage::Expansion { .. }, Some(_)) if !may_allocate => {
                return Err("it needs memory, and malloc may not be called".into());
            }
            (_, access) => access.map_or(0, |access| access.subscripts.len()),
        };
        for dimension in 0..dimensions {
            let [least, greatest] = assumptions::extent(scop, id, dimension, known);
            let is_used = !least.clone().domain().is_empty()?;
            let value = |bound| if is_used { generator.value(bound) } else { Ok(Expression::Number(0)) };
            extents[id].push([value(&least)?, value(&greatest)?]);
        }
    }
    Ok(extents)
}

/// The parameters for which the busiest statement has some iterations in each loop that moves through an array.
fn large_sizes(scop: &Scop, costs: &Costs) -> llc_isl::Result<Option<Set>> {
    let by_iterations = |left: &usize, right: &usize| costs.iterations(*left).total_cmp(&costs.iterations(*right));
    let Some(index) = (0..scop.statements.len()).rev().max_by(by_iterations) else { return Ok(None) };
    let statement = &scop.statements[index];
    let moved = |depth: usize| {
        let moves = statement.accesses().flat_map(|access| &access.subscripts).any(|it| it.factor(depth) != 0);
        Affine::iterator(depth).offset(if moves && costs.extents[index][depth] == UNKNOWN_TRIPS {
            MIN_TRIPS
        } else {
            0
        })
    };
    let shift = scop.function(statement.depth(), &(0..statement.depth()).map(moved).collect::<Vec<_>>());
    let large =
        statement.domain.clone().apply(&shift).intersect(&statement.domain).parameters().without_locals().hull();
    Ok((!large.is_empty()?).then_some(large))
}

/// The arrays that might overlap where that matters, each pair in ascending order.
pub fn doubtful_pairs(view: View, aliases: &mut AliasAnalysis, scop: &Scop) -> Result<Vec<[ArrayId; 2]>, Refusal> {
    let in_memory = scop.arrays.iter().filter_map(|(id, array)| match array.storage {
        Storage::Memory { sample, .. } => {
            Some((id, Location::new(sample, Size::Around), assumptions::is_written(scop, id)?))
        }
        _ => None,
    });
    let (arrays, mut pairs): (Vec<_>, _) = (in_memory.collect(), Vec::new());
    for (place, (first, here, is_written)) in arrays.iter().enumerate() {
        for (second, there, is_other_written) in &arrays[place + 1..] {
            if (*is_written || *is_other_written) && aliases.may_alias(view, here, there) {
                pairs.push([*first, *second]);
            }
        }
    }
    if pairs.len() > MAX_PAIRS { Err("too many of its arrays might overlap".into()) } else { Ok(pairs) }
}
