//! The ways to run a band of permutable loops.
//!
//! Each is a list of the band's members with their steps, around the original order of what is left. Any such list is
//! correct, so the cost model alone chooses.

use llc_isl::Result;
use llc_polly_model::Affine;

use super::cost::{Costs, SHORT_TRIPS};
use super::kernel::{Kernel, Roles, Stride, stride};
use super::tree::{Row, Tree};
use crate::Options;

/// For the loops of a tile but the innermost, which is long so that prefetching and vectors pay.
const TILE_SIZES: [i64; 3] = [32, 16, 8];
const INNERMOST_TILE_SIZES: [i64; 2] = [512, 32];
/// A wave takes so many steps in time on so many whole rows, and then moves on by as many rows.
const WAVE: i64 = 4;

/// A panel of so many updates and columns stays in the second-level cache, and its pages in the TLB.
const PANEL_UPDATES: i64 = 48;
const PANEL_BYTES: i64 = 2560;
/// How many rows a thread takes at a time.
const PANEL_ROWS: i64 = 64;
/// The rows of a matrix that are read side by side, when it is multiplied from the left by a vector.
const STREAMS: i64 = 8;

pub struct Planner<'a> {
    pub costs: &'a Costs<'a>,
    pub options: &'a Options,
    pub statements: &'a [usize],
    pub band: &'a [Row],
    pub depth: usize,
}

/// A member and a step.
type Plan = Vec<(usize, i64)>;

impl Planner<'_> {
    pub fn trees(&self) -> Result<Vec<Tree>> {
        let members = || 0..self.band.len();
        // Skewed loops keep their order, for in another the iterations would move along diagonals of the arrays.
        let is_skewed = |(_, sum): &(usize, Affine)| sum.iterators().iter().filter(|&&factor| factor != 0).count() > 1;
        let is_fixed = self.band.iter().flat_map(|row| &row.0).any(is_skewed);
        let from_last = |count: usize| members().skip(if is_fixed { self.band.len().saturating_sub(count) } else { 0 });
        let except =
            |left_out: &[usize]| -> Plan { members().filter(|it| !left_out.contains(it)).map(|it| (it, 1)).collect() };
        let mut plans: Vec<Plan> = Vec::new();
        if !self.options.tiles || self.options.tile_sizes.is_empty() {
            for innermost in from_last(1) {
                plans.push(except(&[innermost]));
                // Unroll and jam: a short strip of one loop within another, whose recurrences then overlap.
                let jam =
                    |strip| [except(&[strip, innermost]), vec![(strip, SHORT_TRIPS as i64), (innermost, 1)]].concat();
                plans.extend(from_last(2).filter(|&strip| strip != innermost).map(jam));
            }
        }
        // A skewed tile's rows would be short and ragged, and cost more than the traffic that the tile saves.
        let is_wave = is_fixed && self.band.len() > 2 && self.options.tile_sizes.is_empty();
        if is_wave && self.options.tiles {
            plans.push(vec![(0, WAVE), (1, WAVE), (0, 1), (1, 1)]);
        }
        for innermost in from_last(1).filter(|_| self.options.tiles && !is_wave) {
            for tiles in self.tilings(innermost) {
                plans.extend([[tiles.clone(), except(&[innermost])].concat(), tiles]);
            }
        }
        let blocked = match self.blocked() {
            Some(tree) if self.are_apart()? => Some(tree),
            _ => None,
        };
        Ok(plans.iter().map(|plan| self.tree(plan, None)).chain(blocked).collect())
    }

    /// The statements that have all the loops of the band.
    fn deepest(&self) -> impl Iterator<Item = &usize> + Clone {
        self.statements.iter().filter(|&&it| self.costs.scop.statements[it].depth() == self.depth + self.band.len())
    }

    /// Whether no two of those share a point of the band, and each fills its part. Else no slice would be clean.
    fn are_apart(&self) -> Result<bool> {
        let scop = self.costs.scop;
        let mut taken = scop.space.of_sets(self.depth + self.band.len()).empty();
        for &index in self.deepest() {
            let rows = self.band.iter().map(|row| row.of(index).clone());
            let (statement, sums) = (&scop.statements[index], (0..self.depth).map(Affine::iterator).chain(rows));
            let points = statement.domain.clone().apply(&scop.function(statement.depth(), &sums.collect::<Vec<_>>()));
            if statement.domain.plain_pieces()?.is_empty() || !points.clone().intersect(&taken).is_empty()? {
                return Ok(false);
            }
            taken = taken.union(&points);
        }
        Ok(true)
    }

    fn tilings(&self, innermost: usize) -> Vec<Plan> {
        let members = || 0..self.band.len();
        if let sizes @ [.., last] = &self.options.tile_sizes[..] {
            return vec![members().map(|member| (member, *sizes.get(member).unwrap_or(last))).collect()];
        }
        let tiles =
            |size, last| members().map(|member| (member, if member == innermost { last } else { size })).collect();
        TILE_SIZES.iter().flat_map(|&size| INNERMOST_TILE_SIZES.map(|last| tiles(size, last))).collect()
    }

    /// With kernels for the statements that run most often.
    fn blocked(&self) -> Option<Tree> {
        let Costs { view, scop, unit, .. } = *self.costs;
        let roles = self.deepest().find_map(|&statement| Roles::of(scop, statement, self.band))?;
        let kernel = |&statement: &usize| Kernel::new(view, unit, scop, statement, self.band, roles, self.depth);
        let mut kernels: Vec<Kernel> = self.deepest().filter_map(kernel).collect();
        let first = kernels.first().filter(|_| self.options.tile_sizes.is_empty())?.clone();
        kernels.retain(|kernel| kernel.shape == first.shape);

        let (statement, columns) = (&scop.statements[first.statement], first.shape.columns());
        let panel = (PANEL_BYTES / scop.arrays[statement.target.array].element_bytes as i64 / columns).max(1) * columns;
        let crosses_rows = statement.reads().iter().any(|read| stride(read, first.update) == Stride::Far);
        let tiles = match roles.row {
            _ if !self.options.tiles => Vec::new(),
            Some(row) if self.options.parallelizes => {
                vec![(row, PANEL_ROWS), (roles.column, panel), (roles.update, PANEL_UPDATES)]
            }
            Some(_) => vec![(roles.column, panel), (roles.update, PANEL_UPDATES)],
            None if crosses_rows => vec![(roles.update, STREAMS)],
            None => Vec::new(),
        };
        let rows = roles.row.map(|row| (row, first.shape.rows));
        let plan: Plan = tiles.into_iter().chain(rows).chain([(roles.column, columns), (roles.update, 1)]).collect();
        Some(self.tree(&plan, Some(kernels)))
    }

    fn tree(&self, plan: &[(usize, i64)], kernels: Option<Vec<Kernel>>) -> Tree {
        let fixed: Vec<&Row> =
            plan.iter().filter(|(_, step)| *step == 1).map(|&(member, _)| &self.band[member]).collect();
        let rest = Tree::original(self.costs.scop, self.statements, self.depth, &fixed);
        let body = match kernels {
            Some(kernels) => Tree::Slice(kernels, Box::new(rest)),
            None => rest,
        };
        plan.iter().rev().fold(body, |body, &(member, step)| body.in_loop(&self.band[member], step))
    }
}
