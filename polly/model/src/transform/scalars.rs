//! Maps variables back to array elements, which undoes what `licm` or the programmer has done to a sum.
//!
//! Variables that are copied to one another are first merged, if each read still sees the same write. A variable then
//! moves into the element that its result is stored to, if nothing needs that element in the meantime.

use llc_isl::{Map, Result};

use super::{enclosing_depth, is_private, local_variables, outer_iterations};
use crate::dependences::meet_within;
use crate::{Access, ArrayId, Scop, Statement, flow};

/// How many copies a value is followed through.
const MAX_COPIES: usize = 5;

pub fn run(scop: &mut Scop) -> Result<usize> {
    let mut count = 0;
    for web in webs(scop) {
        if let Some(merged) = merged(scop, &web)? {
            *scop = merged;
            scop.statements.retain(|statement| !statement.is_identity());
            count += web.len() - 1;
        }
    }
    for variable in local_variables(scop) {
        if let Some(element) = home(scop, variable)? {
            rename(scop, &[variable], &element);
            count += 1;
        }
    }
    Ok(count)
}

fn rename(scop: &mut Scop, variables: &[ArrayId], element: &Access) {
    for statement in &mut scop.statements {
        statement.replace_accesses(|access| variables.contains(&access.array).then(|| element.clone()));
    }
}

/// The groups of two or more variables that copies connect.
fn webs(scop: &Scop) -> Vec<Vec<ArrayId>> {
    let mut webs: Vec<Vec<ArrayId>> = local_variables(scop).into_iter().map(|variable| vec![variable]).collect();
    for statement in scop.statements.iter().filter(|statement| statement.guard.is_none()) {
        let place = |array| webs.iter().position(|web| web.contains(&array));
        let source = statement.value.as_read().and_then(|read| place(read.array));
        if let Some((source, target)) = source.zip(place(statement.target.array)).filter(|(from, to)| from != to) {
            let moved = std::mem::take(&mut webs[source]);
            webs[target].extend(moved);
        }
    }
    webs.retain(|web| web.len() > 1);
    webs
}

/// The model with one variable for the whole web, if that means the same.
fn merged(scop: &Scop, web: &[ArrayId]) -> Result<Option<Scop>> {
    let is_in_web = |access: &Access| web.contains(&access.array);
    if scop.statements.iter().any(|statement| is_in_web(&statement.target) && statement.guard.is_some()) {
        return Ok(None);
    }
    let survivor = scop.statements.iter().map(|it| &it.target).find(|it| is_in_web(it)).expect("it is written");
    let mut after = scop.clone();
    rename(&mut after, web, survivor);
    let is_copy = |index: usize| is_in_web(&scop.statements[index].target) && after.statements[index].is_identity();
    let mut copies = Vec::new();
    for copy in (0..scop.statements.len()).filter(|&index| is_copy(index)) {
        let sources = flow::sources(scop, copy, scop.statements[copy].reads()[0], |_| true)?;
        let times = flow::times(scop, copy);
        copies.push((times.clone().range(), times.reverse().then(&sources)));
    }
    for reader in (0..scop.statements.len()).filter(|&index| !is_copy(index)) {
        for read in scop.statements[reader].reads().into_iter().filter(|read| is_in_web(read)) {
            let before = through_copies(flow::sources(scop, reader, read, |_| true)?, &copies)?;
            if !before.is_equal(&flow::sources(&after, reader, survivor, |writer| !is_copy(writer))?)? {
                return Ok(None);
            }
        }
    }
    Ok(Some(after))
}

/// Each copy has its times, and a relation from those to the times of what it copies.
fn through_copies(mut sources: Map, copies: &[(llc_isl::Set, Map)]) -> Result<Map> {
    for _ in 0..MAX_COPIES {
        let mut has_changed = false;
        for (times, origins) in copies {
            let copied = sources.clone().intersect_range(times);
            if !copied.is_empty()? {
                sources = sources.subtract(&copied).union(&copied.then(origins));
                has_changed = true;
            }
        }
        if !has_changed {
            break;
        }
    }
    Ok(sources)
}

/// An element of memory in which the variable can live.
fn home(scop: &Scop, variable: ArrayId) -> Result<Option<Access>> {
    let depth = enclosing_depth(scop, variable);
    let ty = scop.writers(variable).next().map(|writer| scop.statements[writer].target.ty);
    for store in scop.statements.iter().filter(|statement| statement.uses(variable)) {
        let element = &store.target;
        if scop.arrays[element.array].is_memory()
            && Some(element.ty) == ty
            && element.subscripts.iter().all(|subscript| subscript.depth() <= depth)
            && is_private(scop, variable, depth)?
            && can_live_in(scop, variable, element, depth)?
        {
            return Ok(Some(element.clone()));
        }
    }
    Ok(None)
}

/// For a variable that is private to each iteration of `depth` loops, and an element that is fixed in each.
fn can_live_in(scop: &Scop, variable: ArrayId, element: &Access, depth: usize) -> Result<bool> {
    let statements = &scop.statements;
    let last = statements.iter().rposition(|statement| statement.touches(variable)).expect("it is written");
    // What follows it in an inner loop comes before the variable's uses in the next iteration.
    let end = last + statements[last + 1..].iter().take_while(|it| it.common_depth(&statements[last]) > depth).count();
    let saves = |it: &Statement| it.target == *element && it.value.as_read().is_some_and(|read| read.array == variable);
    for writer in scop.writers(variable) {
        let changes = statements[writer].value.as_read() != Some(element);
        if changes && !is_followed_by_store(scop, writer, last, element)? {
            return Ok(false);
        }
        for (index, other) in statements.iter().enumerate().take(end + 1) {
            // The last statement may overwrite the element if it runs once, for then the variable is dead.
            let may_write = saves(other) || index == last && other.depth() == depth;
            let reads = other.reads().into_iter().filter(|_| changes);
            for access in reads.chain((!may_write).then_some(&other.target)) {
                if meet_within(scop, (writer, element), (index, access), depth)? {
                    return Ok(false);
                }
            }
        }
    }
    Ok(true)
}

/// Whether the original code stores to the element after each run of `writer`, so that no stray value stays there.
fn is_followed_by_store(scop: &Scop, writer: usize, last: usize, element: &Access) -> Result<bool> {
    let statement = &scop.statements[writer];
    for store in &scop.statements[writer + 1..=last] {
        if store.target == *element
            && store.guard.is_none()
            && store.common_depth(statement) == store.depth()
            && outer_iterations(statement, store.depth()).is_subset(&store.domain)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}
