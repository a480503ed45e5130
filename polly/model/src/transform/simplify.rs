//! Removes statements that never run, that change nothing, or whose result nothing reads.

use cranelift_entity::SecondaryMap;
use llc_isl::Result;

use super::covers;
use crate::{ArrayId, Scop, Statement};

pub fn run(scop: &mut Scop) -> Result<usize> {
    let count = scop.statements.len();
    remove_unread(scop);
    for index in (0..scop.statements.len()).rev() {
        let statement = &scop.statements[index];
        if statement.is_identity() || statement.domain.is_empty()? || is_overwritten(scop, index)? {
            scop.statements.remove(index);
        }
    }
    remove_unread(scop);
    Ok(count - scop.statements.len())
}

fn remove_unread(scop: &mut Scop) {
    let mut is_needed: SecondaryMap<ArrayId, bool> = SecondaryMap::new();
    let mut pending: Vec<ArrayId> = scop.arrays.keys().filter(|&array| scop.is_live_out(array)).collect();
    let sources = |statement: &Statement| statement.reads().iter().map(|read| read.array).collect::<Vec<_>>();
    pending.extend(scop.statements.iter().filter(|it| it.sets_errno()).flat_map(sources));
    while let Some(array) = pending.pop() {
        if !std::mem::replace(&mut is_needed[array], true) {
            pending.extend(scop.writers(array).flat_map(|writer| sources(&scop.statements[writer])));
        }
    }
    scop.statements.retain(|statement| is_needed[statement.target.array] || statement.sets_errno());
}

/// Whether the same element is assigned later in the iteration, before anything reads the array.
fn is_overwritten(scop: &Scop, index: usize) -> Result<bool> {
    let statement = &scop.statements[index];
    let later = scop.statements[index + 1..].iter().take_while(|later| !later.uses(statement.target.array));
    let mut alike = later.filter(|later| later.target == statement.target && later.loops == statement.loops);
    alike.next().filter(|_| !statement.sets_errno()).map_or(Ok(false), |later| covers(later, statement))
}
