//! The ways to run a band of permutable loops.
//!
//! Each is a list of the band's members with their steps, around the original order of what is left. Any such list is
//! correct, so the cost model alone chooses.

use std::ops::Range;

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
        let mut trees = Vec::new();
        if !self.options.tiles || self.options.tile_sizes.is_empty() {
            for innermost in self.last_members(1) {
                trees.push(self.tree(&self.except(&[innermost]), None));
                let strips = self.last_members(2).filter(|&strip| strip != innermost);
                trees.extend(strips.map(|strip| self.jammed(strip, innermost)));
            }
        }
        if self.options.tiles {
            trees.extend(self.tiled().iter().map(|plan| self.tree(plan, None)));
        }
        if let Some(tree) = self.blocked()
            && self.are_apart()?
        {
            trees.push(tree);
        }
        Ok(trees)
    }

    fn is_skewed(&self) -> bool {
        let mixes = |(_, sum): &(usize, Affine)| sum.iterators().iter().filter(|&&factor| factor != 0).count() > 1;
        self.band.iter().flat_map(|row| &row.0).any(mixes)
    }

    /// The members that may be among the innermost `count` loops. Skewed loops keep their order, for in another the
    /// iterations would move along diagonals of the arrays.
    fn last_members(&self, count: usize) -> Range<usize> {
        let first = if self.is_skewed() { self.band.len().saturating_sub(count) } else { 0 };
        first..self.band.len()
    }

    fn except(&self, left_out: &[usize]) -> Plan {
        (0..self.band.len()).filter(|member| !left_out.contains(member)).map(|member| (member, 1)).collect()
    }

    /// Unroll and jam: a short strip of one loop within another, whose recurrences then overlap. Skewing has only
    /// made the dependences point forward, and it takes one more step until none lies within a strip.
    fn jammed(&self, strip: usize, innermost: usize) -> Tree {
        let mut band = self.band.to_vec();
        if self.is_skewed() {
            band[innermost].0.iter_mut().for_each(|(it, sum)| *sum = sum.plus(1, self.band[strip].of(*it)));
        }
        let plan = [self.except(&[strip, innermost]), vec![(strip, SHORT_TRIPS as i64), (innermost, 1)]].concat();
        Planner { band: &band, ..*self }.tree(&plan, None)
    }

    fn tiled(&self) -> Vec<Plan> {
        // A skewed tile's rows would be short and ragged, and cost more than the traffic that the tile saves.
        if self.is_skewed() && self.band.len() > 2 && self.options.tile_sizes.is_empty() {
            return vec![vec![(0, WAVE), (1, WAVE), (0, 1), (1, 1)]];
        }
        let around = |innermost: usize| {
            let plans = move |tiles: Plan| [[tiles.clone(), self.except(&[innermost])].concat(), tiles];
            self.tilings(innermost).into_iter().flat_map(plans)
        };
        self.last_members(1).flat_map(around).collect()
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
