//! Makes the model of a nest: the iterations of its blocks as sets, and its instructions as assignments.

mod domains;
mod edges;
mod statements;

use llc_isl::{Context, Space};
use llc_opt_core::View;

use crate::detect::Nest;
use crate::{Refusal, Scop};

pub use self::domains::MAX_ITERATOR;

/// All later work on the model counts against the same `budget` of isl operations.
pub fn build(view: View, nest: &Nest, budget: u64) -> Result<Scop, Refusal> {
    let parameters = nest.found.parameters.clone();
    let mut scop = Scop {
        region: nest.region.clone(),
        space: Space::new(&Context::new(budget)).with_parameters('p', parameters.len()),
        parameters,
        preloads: Vec::new(),
        arrays: nest.memory.arrays.clone(),
        statements: Vec::new(),
        results: Vec::new(),
        faults: Vec::new(),
        footprints: Vec::new(),
    };
    let domains = domains::Domains::of(view, nest, &mut scop)?;
    for &preload in &nest.found.preloads {
        scop.preloads.push((preload, domains.of_block(view.block(preload.load)).clone().parameters()));
    }
    statements::add(view, nest, &domains, &mut scop)?;
    scop.space.context().check()?;
    Ok(scop)
}
