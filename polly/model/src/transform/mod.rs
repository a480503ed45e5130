//! Changes of the model that leave fewer statements or fewer dependences. Each returns how many it has made.

pub mod dead;
pub mod expand;
pub mod forward;
pub mod scalars;
pub mod simplify;

use llc_isl::{Dimension, Result, Set};

use crate::{ArrayId, Expression, Scop, Statement};

/// The iterations of the outermost `depth` loops in which a statement runs.
fn outer_iterations(statement: &Statement, depth: usize) -> Set {
    statement.domain.clone().project_out(Dimension::Out, depth, statement.depth() - depth)
}

/// Whether `inner` is within all loops of `outer`, and runs only in iterations in which that does.
fn covers(outer: &Statement, inner: &Statement) -> Result<bool> {
    Ok(outer.common_depth(inner) == outer.depth()
        && (outer.guard.is_none() || outer.guard == inner.guard)
        && inner.domain.is_subset(&outer.domain.clone().add(Dimension::Out, inner.depth() - outer.depth()))?)
}

/// How many loops are around all statements that touch an array.
fn enclosing_depth(scop: &Scop, array: ArrayId) -> usize {
    let mut touching = scop.statements.iter().filter(|statement| statement.touches(array));
    touching.next().map_or(0, |first| touching.fold(first.depth(), |depth, other| depth.min(first.common_depth(other))))
}

/// Whether each iteration of the outermost `depth` loops, which are around all uses of a variable, assigns it before
/// reading it. An assignment with a guard counts: its variable is a value of the input, whose uses it dominates.
fn is_private(scop: &Scop, variable: ArrayId, depth: usize) -> Result<bool> {
    let mut assigned = scop.space.of_sets(depth).empty();
    for statement in &scop.statements {
        let mut reads = statement.guard.iter().chain([&statement.value]).flat_map(Expression::reads);
        if reads.any(|read| read.array == variable) && !outer_iterations(statement, depth).is_subset(&assigned)? {
            return Ok(false);
        }
        if statement.target.array == variable && statement.depth() == depth {
            assigned = assigned.union(&statement.domain);
        }
    }
    Ok(true)
}

/// Those that statements write, and that nothing behind the region reads.
fn local_variables(scop: &Scop) -> Vec<ArrayId> {
    let is_local = |&array: &ArrayId| scop.arrays[array].is_variable() && !scop.is_live_out(array);
    scop.arrays.keys().filter(is_local).filter(|&array| scop.writers(array).next().is_some()).collect()
}
