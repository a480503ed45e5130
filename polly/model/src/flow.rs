//! Which write each read gets its value from. A write is named by its [time](Scop::original_time).

use llc_isl::{Map, Result, Set};

use crate::dependences::{conflicts, levels};
use crate::{Access, ArrayId, Scop};

/// From the iterations of a statement to their times.
pub(crate) fn times(scop: &Scop, index: usize) -> Map {
    scop.function(scop.statements[index].depth(), &scop.original_time(index))
}

/// The iterations of a statement that have one of these times.
pub(crate) fn iterations_at(scop: &Scop, index: usize, moments: &Set) -> Set {
    moments.clone().apply(&times(scop, index).reverse())
}

/// From each iteration of `reader` to the last write of the element before it, among the statements that `counts`.
pub(crate) fn sources(scop: &Scop, reader: usize, read: &Access, counts: impl Fn(usize) -> bool) -> Result<Map> {
    let mut earlier = scop.space.of_maps(scop.statements[reader].depth(), 2 * scop.depth() + 1).empty_map();
    for writer in scop.writers(read.array).filter(|&writer| counts(writer)) {
        for level in levels(scop, writer, reader) {
            if let Some(pairs) = conflicts(scop, (writer, &scop.statements[writer].target), (reader, read), level)? {
                earlier = earlier.union(&pairs.reverse().then(&times(scop, writer)));
            }
        }
    }
    Ok(earlier.lexicographic_maximum())
}

/// The times of the writes whose values the array has at the end, if it is written.
pub(crate) fn last_writes(scop: &Scop, array: ArrayId) -> Option<Set> {
    let of_writer = |writer: usize| {
        let statement = &scop.statements[writer];
        scop.elements(statement, &statement.target).reverse().then(&times(scop, writer))
    };
    let writes = scop.writers(array).map(of_writer).reduce(|all, more| all.union(&more))?;
    Some(writes.lexicographic_maximum().range())
}
