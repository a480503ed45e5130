//! Estimates the cycles that a schedule waits for memory.
//!
//! What is charged is the outermost loop of which one iteration fits the cache: all that it touches is fetched once.
//! Lines that follow each other are cheap, as long as the prefetcher can keep track of the rows that they are in.

use llc_polly_model::ArrayId;

use super::cost::{Costs, Extents};
use super::tree::Tree;

/// What of the second-level cache can be relied on.
const CACHE_BYTES: f64 = 320.0 * 1024.0;
const LINE_BYTES: f64 = 64.0;
/// The same of the last level, which other cores share.
const SHARED_CACHE_BYTES: f64 = 12.0 * 1024.0 * 1024.0;
/// From the last level, and from beyond it.
const NEAR_FETCH: f64 = 3.0;
const FAR_FETCH: f64 = 8.0;
/// Until the prefetcher has caught on.
const RUN_START: f64 = 20.0;
/// How many rows of one array it follows at once.
const STREAMS: f64 = 16.0;

/// A box of elements that one run of a tree touches.
struct Patch {
    array: ArrayId,
    sides: Vec<f64>,
    rows: f64,
    /// In each row.
    lines: f64,
    /// How often the tree runs.
    runs: f64,
}

pub fn cycles(costs: &Costs, tree: &Tree) -> f64 {
    let is_near = bytes(&patches(costs, tree, &costs.extents)) <= SHARED_CACHE_BYTES;
    waiting(costs, tree, &costs.extents, if is_near { NEAR_FETCH } else { FAR_FETCH })
}

fn bytes(patches: &[Patch]) -> f64 {
    patches.iter().map(|it| it.rows * it.lines * LINE_BYTES).sum()
}

/// `fetch` is the cost of a line.
fn waiting(costs: &Costs, tree: &Tree, extents: &Extents, fetch: f64) -> f64 {
    let fits = |patches: &[Patch]| bytes(patches) <= CACHE_BYTES;
    let (own, mut of_iteration) = (patches(costs, tree, extents), Vec::new());
    match tree {
        Tree::Loop(inner) => {
            let within = Costs::within(inner, extents);
            of_iteration = patches(costs, &inner.body, &within);
            if !fits(&of_iteration) {
                return waiting(costs, &inner.body, &within, fetch);
            }
        }
        Tree::Statement(_) => {}
        _ if !fits(&own) => return tree.children().iter().map(|child| waiting(costs, child, extents, fetch)).sum(),
        _ => {}
    }
    let of_patch = |patch: &Patch| {
        let is_scattered = |part: &&Patch| part.array == patch.array && part.rows > STREAMS;
        let pieces = of_iteration.iter().find(is_scattered).map_or(1.0, |part| (patch.lines / part.lines).max(1.0));
        patch.runs * patch.rows * (pieces * RUN_START + patch.lines * fetch)
    };
    own.iter().map(of_patch).sum()
}

/// Boxes of about one shape in one array are taken for the same.
fn patches(costs: &Costs, tree: &Tree, extents: &Extents) -> Vec<Patch> {
    let mut patches: Vec<Patch> = Vec::new();
    for index in tree.statements() {
        let runs = costs.iterations(index) / extents[index].iter().product::<f64>();
        let side = |factors: &[i64]| {
            1.0 + factors
                .iter()
                .zip(&extents[index])
                .map(|(factor, extent)| factor.abs() as f64 * (extent - 1.0))
                .sum::<f64>()
        };
        for access in costs.scop.statements[index].accesses() {
            let sides: Vec<f64> = access.subscripts.iter().map(|subscript| side(subscript.iterators())).collect();
            let Some((last, outer)) = sides.split_last() else { continue };
            let is_near =
                |patch: &Patch| patch.sides.iter().zip(&sides).all(|(one, two)| (one - two).abs() <= 0.1 * two);
            match patches.iter_mut().find(|patch| patch.array == access.array && is_near(patch)) {
                Some(known) => known.runs = known.runs.max(runs),
                None => {
                    let lines = (last * costs.scop.arrays[access.array].element_bytes as f64 / LINE_BYTES).ceil();
                    patches.push(Patch { array: access.array, rows: outer.iter().product(), lines, runs, sides });
                }
            }
        }
    }
    patches
}
