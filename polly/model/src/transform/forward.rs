//! Forwards operand trees: a statement computes or loads again what it would have read from a variable.
//!
//! A variable is one location for all iterations, and so ties them to their order. The element that its value was
//! loaded from, or has been stored to, ties only those that use that element.

use llc_ir::Operation;
use llc_isl::Result;
use llc_opt_core::View;

use super::covers;
use crate::dependences::meet_within;
use crate::{Access, Expression, Kind, Scop};

/// The largest tree that is computed twice, and the largest that a statement may end up with.
const MAX_COPIED_PARTS: usize = 32;
const MAX_PARTS: usize = 600;

pub fn run(view: View, scop: &mut Scop) -> Result<usize> {
    let mut count = 0;
    for definition in 0..scop.statements.len() {
        let variable = scop.statements[definition].target.clone();
        if !scop.arrays[variable.array].is_variable() || scop.writers(variable.array).count() > 1 {
            continue;
        }
        let users: Vec<usize> =
            (0..scop.statements.len()).filter(|&it| scop.statements[it].uses(variable.array)).collect();
        if users.contains(&definition) || is_accumulated(scop, definition, &users)? {
            continue;
        }
        let is_only = users.len() == 1 && !scop.is_live_out(variable.array);
        // Later users come first, while the stores of the variable can still be recognized.
        for &user in users.iter().rev().filter(|&&user| user > definition) {
            let Some(tree) = replacement(view, scop, definition, user, is_only)? else { continue };
            let statement = &mut scop.statements[user];
            for expression in statement.guard.iter_mut().chain([&mut statement.value]) {
                expression.replace_reads(&mut |read| (*read == variable).then(|| tree.clone()));
            }
            if tree.sets_errno() {
                scop.statements[definition].value = Kind::Read(variable.clone()).into();
            }
            count += 1;
        }
    }
    Ok(count)
}

/// A rotated loop copies its sum to one variable if it goes on, and to another if it ends. Forwarding would split the
/// statement that adds, where merging the variables leaves it whole.
fn is_accumulated(scop: &Scop, definition: usize, users: &[usize]) -> Result<bool> {
    let definition = &scop.statements[definition];
    for user in users.iter().map(|&user| &scop.statements[user]).filter(|_| users.len() > 1) {
        let is_copy = user.value.as_read().is_some() && scop.arrays[user.target.array].is_variable();
        let feeds_back = || definition.uses(user.target.array) && user.loops == definition.loops;
        if is_copy && feeds_back() && !user.domain.is_equal(&definition.domain)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn replacement(view: View, scop: &Scop, definition: usize, user: usize, is_only: bool) -> Result<Option<Expression>> {
    let is_leaf = scop.statements[definition].value.operands.is_empty();
    let stored = || Ok(stored_copy(scop, definition, user)?.map(|element| Kind::Read(element.clone()).into()));
    if !is_leaf && let Some(element) = stored()? {
        return Ok(Some(element));
    }
    if can_recompute(view, scop, definition, user, is_only)? {
        return Ok(Some(scop.statements[definition].value.clone()));
    }
    if is_leaf { stored() } else { Ok(None) }
}

fn can_recompute(view: View, scop: &Scop, definition: usize, user: usize, is_only: bool) -> Result<bool> {
    let (from, to) = (&scop.statements[definition], &scop.statements[user]);
    let mentions = |tree: &Expression| tree.reads().filter(|&read| *read == from.target).count();
    let (in_guard, in_value) = (to.guard.as_ref().map_or(0, mentions), mentions(&to.value));
    let (size, moves) = (from.value.parts().count(), is_only && in_guard + in_value == 1);
    // Each run of a `freeze` may choose another value.
    let freezes =
        |part: &Expression| matches!(part.kind, Kind::Instruction(it) if view.operation(it) == Operation::Freeze);
    let runs_once = moves && to.depth() == from.depth();
    // A guard is evaluated even where the definition did not run.
    if in_guard > 0 && (from.guard.is_some() || from.sets_errno())
        || !runs_once && from.value.parts().any(freezes)
        || !moves && size > MAX_COPIED_PARTS
        || to.value.parts().count() + (in_guard + in_value) * size > MAX_PARTS
        || !covers(from, to)?
        || from.sets_errno() && !(moves && covers(to, from)?)
    {
        return Ok(false);
    }
    from.value.reads().try_fold(true, |is_kept, read| Ok(is_kept && stays(scop, read, definition, user)?))
}

/// An element of memory that holds the variable's value when `user` runs.
fn stored_copy(scop: &Scop, definition: usize, user: usize) -> Result<Option<&Access>> {
    for index in (definition + 1..user).rev() {
        let store = &scop.statements[index];
        if store.value.as_read() == Some(&scop.statements[definition].target)
            && scop.arrays[store.target.array].is_memory()
            && store.guard.is_none()
            && store.common_depth(&scop.statements[definition]) == scop.statements[definition].depth()
            && covers(store, &scop.statements[user])?
            && stays(scop, &store.target, index, user)?
        {
            return Ok(Some(&store.target));
        }
    }
    Ok(None)
}

/// Whether nothing writes an element between statement `from` and statement `to`, which lies within its loops.
fn stays(scop: &Scop, element: &Access, from: usize, to: usize) -> Result<bool> {
    for writer in scop.writers(element.array).filter(|&writer| writer > from) {
        if meet_within(scop, (writer, &scop.statements[writer].target), (to, element), scop.statements[from].depth())? {
            return Ok(false);
        }
    }
    Ok(true)
}
