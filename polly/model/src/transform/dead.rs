//! Removes the iterations whose results are overwritten before anything reads them.
//!
//! Starts from the last writes of all that outlives the region, and adds what live iterations read. A value that a loop
//! carries would add one iteration in each round, so after a few rounds a set that still grows is widened.

use llc_isl::{Result, Set};

use crate::{Scop, flow};

const EXACT_ROUNDS: usize = 2;
/// After these, a statement whose live iterations still grow keeps them all.
const WIDENED_ROUNDS: usize = 5;

pub fn run(scop: &mut Scop) -> Result<usize> {
    let mut count = 0;
    for (live, statement) in live_iterations(scop)?.into_iter().zip(&mut scop.statements) {
        if !statement.domain.is_subset(&live)? {
            statement.domain = live;
            count += 1;
        }
    }
    Ok(count)
}

fn live_iterations(scop: &Scop) -> Result<Vec<Set>> {
    let (mut live, mut flows) = (Vec::new(), Vec::new());
    for (index, statement) in scop.statements.iter().enumerate() {
        let array = statement.target.array;
        live.push(match scop.is_live_out(array).then(|| flow::last_writes(scop, array)).flatten() {
            _ if statement.sets_errno() => statement.domain.clone(),
            Some(times) => flow::iterations_at(scop, index, &times).coalesce(),
            None => statement.domain.space().empty(),
        });
        for read in statement.reads() {
            flows.push((index, read.array, flow::sources(scop, index, read, |_| true)?));
        }
    }
    for round in 0.. {
        let mut has_grown = false;
        for (reader, array, sources) in flows.iter().rev() {
            let times = live[*reader].clone().apply(sources);
            for writer in scop.writers(*array) {
                let (needed, domain) = (flow::iterations_at(scop, writer, &times), &scop.statements[writer].domain);
                if !needed.is_subset(&live[writer])? {
                    let all = needed.union(&live[writer]);
                    live[writer] = match round {
                        ..EXACT_ROUNDS => all.coalesce(),
                        EXACT_ROUNDS..WIDENED_ROUNDS => all.lattice().intersect(domain),
                        _ => domain.clone(),
                    };
                    has_grown = true;
                }
            }
        }
        if !has_grown {
            break;
        }
    }
    Ok(live)
}
