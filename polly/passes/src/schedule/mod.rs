//! Chooses a schedule.
//!
//! The search goes from the outermost loops in. At each depth it distributes the statements as far as their dependences
//! allow. Each group then stays as it is, or keeps one more loop and is searched again, or becomes a band of permutable
//! loops that is run by one of several [plans]. Neighbours are fused where that is cheaper. The [cost] model decides
//! all of it, and a change must win clearly.

pub mod bands;
pub mod cost;
pub mod kernel;
mod pivots;
mod plans;
mod traffic;
pub mod tree;

use llc_isl::Result;
use llc_polly_model::ArrayId;

use self::bands::Constraints;
use self::cost::Costs;
use self::plans::Planner;
use self::tree::{Loop, Row, Tree};
use crate::Options;

/// A set of statements is a word.
pub const MAX_STATEMENTS: usize = 64;
/// What a new order may cost, as a part of the old: for some loops, and for a whole region.
const LOCAL_GAIN: f64 = 0.9;
const REGION_GAIN: f64 = 0.8;
/// Shorter loops are better unrolled by the ordinary optimizer.
const MIN_TRIPS: f64 = 16.0;

pub struct Search<'a> {
    pub costs: &'a Costs<'a>,
    pub constraints: Constraints<'a>,
    pub options: &'a Options,
}

/// A schedule for some statements, within outer loops that stay as they are.
struct Choice {
    statements: Vec<usize>,
    tree: Tree,
    cost: f64,
    is_changed: bool,
}

pub struct Outcome {
    pub tree: Tree,
    /// The estimated time, as a part of the original's.
    pub ratio: f64,
    pub is_profitable: bool,
}

impl Search<'_> {
    /// The original loops must expect `overlaps`, so they may gain from being made anew even in the same order.
    pub fn run(&self, overlaps: &[[ArrayId; 2]]) -> Result<Outcome> {
        let all: Vec<usize> = (0..self.costs.scop.statements.len()).collect();
        let (original, best) = (self.original(&all, 0), self.distributed(&all, 0)?);
        let present = Costs { overlaps, ..self.costs.clone() }.of(&original.tree).max(f64::MIN_POSITIVE);
        let ratio = best.cost / present;
        let gains_from_checks = !overlaps.is_empty() && original.cost < LOCAL_GAIN * present;
        let is_profitable = best.is_changed && (ratio <= REGION_GAIN || self.is_forced()) || gains_from_checks;
        let mut tree = if is_profitable { best.tree } else { original.tree };
        if self.options.strip_mines {
            self.strip_mine(&mut tree, &mut Vec::new())?;
        }
        Ok(Outcome { tree, ratio, is_profitable })
    }

    /// Whether a band is run by one of the plans even if the original looks better.
    fn is_forced(&self) -> bool {
        self.options.processes_unprofitable || self.options.tiles && !self.options.tile_sizes.is_empty()
    }

    fn choice(&self, statements: &[usize], depth: usize, tree: Tree, is_changed: bool) -> Choice {
        let whole = (0..depth).rev().fold(tree.clone(), Tree::in_original_loop);
        Choice { statements: statements.to_vec(), tree, cost: self.costs.of(&whole), is_changed }
    }

    fn original(&self, statements: &[usize], depth: usize) -> Choice {
        self.choice(statements, depth, Tree::original(self.costs.scop, statements, depth, &[]), false)
    }

    fn better(&self, old: Choice, new: Choice) -> Choice {
        let wins = match old.is_changed {
            true => new.cost < old.cost,
            false => new.cost < LOCAL_GAIN * old.cost || self.is_forced(),
        };
        if new.is_changed && wins { new } else { old }
    }

    fn distributed(&self, statements: &[usize], depth: usize) -> Result<Choice> {
        let mut parts: Vec<Choice> = Vec::new();
        for component in self.constraints.components(statements, depth) {
            let next = self.of_component(&component, depth)?;
            match parts.last().map(|last| self.fused(last, &next, depth)).transpose()?.flatten() {
                Some(both) => *parts.last_mut().expect("it has been fused") = both,
                None => parts.push(next),
            }
        }
        let is_changed = parts.len() > 1 && !self.is_forced() || parts.iter().any(|part| part.is_changed);
        let tree = Tree::sequence(parts.into_iter().map(|part| part.tree).collect());
        Ok(self.better(self.original(statements, depth), self.choice(statements, depth, tree, is_changed)))
    }

    fn fused(&self, first: &Choice, second: &Choice, depth: usize) -> Result<Option<Choice>> {
        let (scop, mut statements) = (self.costs.scop, [&first.statements[..], &second.statements[..]].concat());
        statements.sort_unstable();
        let apart = Tree::sequence(vec![first.tree.clone(), second.tree.clone()]);
        let apart = self.choice(&statements, depth, apart, true).cost;
        let original = self.original(&statements, depth);
        if !first.is_changed
            && !second.is_changed
            && LOCAL_GAIN * original.cost <= apart
            && original.tree.children().len() == 1
        {
            return Ok(Some(original));
        }
        let arrays = |choice: &Choice| {
            choice
                .statements
                .iter()
                .flat_map(|&it| scop.statements[it].accesses())
                .map(|it| it.array)
                .collect::<Vec<_>>()
        };
        let shares = arrays(first).iter().any(|array| arrays(second).contains(array));
        let band = shares.then(|| self.constraints.plain_band(&statements, depth)).transpose()?.flatten();
        Ok(self.planned(&statements, depth, band)?.filter(|both| both.cost < LOCAL_GAIN * apart))
    }

    /// Its statements all lie in one loop at `depth`, unless there is only one.
    fn of_component(&self, statements: &[usize], depth: usize) -> Result<Choice> {
        let mut best = self.original(statements, depth);
        if statements.iter().all(|&statement| self.costs.scop.statements[statement].depth() < depth + 2) {
            return Ok(self.cut_at_pivot(best, depth));
        }
        let inner = self.distributed(statements, depth + 1)?;
        best = self.better(best, Choice { tree: inner.tree.in_original_loop(depth), ..inner });
        if !self.is_forced()
            && (best.cost < 1.5 * self.costs.floor(statements) || self.has_short_loops(statements, depth))
        {
            return Ok(best);
        }
        let band = match self.constraints.plain_band(statements, depth)? {
            None => self.constraints.skewed_band(statements, depth)?,
            plain => plain,
        };
        Ok(match self.planned(statements, depth, band)? {
            Some(planned) if self.options.tiles && !self.options.tile_sizes.is_empty() => planned,
            Some(planned) => self.better(best, planned),
            None => best,
        })
    }

    /// For an innermost loop as it was.
    fn cut_at_pivot(&self, whole: Choice, depth: usize) -> Choice {
        let (Tree::Loop(inner), Some(pivot)) = (&whole.tree, &self.costs.pivots[whole.statements[0]]) else {
            return whole;
        };
        let tree = Tree::Loop(Box::new(Loop { pivot: Some(pivot.clone()), ..(**inner).clone() }));
        let cut = self.choice(&whole.statements, depth, tree, true);
        self.better(whole, cut)
    }

    fn has_short_loops(&self, statements: &[usize], depth: usize) -> bool {
        let most = statements
            .iter()
            .max_by(|&&left, &&right| self.costs.iterations(left).total_cmp(&self.costs.iterations(right)));
        most.is_some_and(|&statement| self.costs.extents[statement].iter().skip(depth).any(|&trips| trips < MIN_TRIPS))
    }

    /// The cheapest plan. Of two that are about as cheap it is the earlier, which has fewer loops.
    fn planned(&self, statements: &[usize], depth: usize, band: Option<Vec<Row>>) -> Result<Option<Choice>> {
        let Some(band) = band.as_deref().filter(|band| !band.is_empty()) else { return Ok(None) };
        let planner = Planner { costs: self.costs, options: self.options, statements, band, depth };
        let choices = planner.trees()?.into_iter().map(|tree| self.choice(statements, depth, tree, true));
        Ok(choices.reduce(|best, next| if next.cost < 0.97 * best.cost { next } else { best }))
    }

    /// Cuts each innermost loop whose iterations are independent into strips that the vectorizer is told to take.
    fn strip_mine(&self, tree: &mut Tree, fixed: &mut Vec<Row>) -> Result<()> {
        const STRIP: i64 = 32;
        match tree {
            Tree::Sequence(parts) => parts.iter_mut().try_for_each(|part| self.strip_mine(part, fixed)),
            Tree::Loop(inner) if inner.body.has_loops() => {
                let count = fixed.len();
                fixed.extend((inner.step == 1).then(|| inner.row.clone()));
                self.strip_mine(&mut inner.body, fixed).map(|()| fixed.truncate(count))
            }
            Tree::Loop(inner) if inner.step == 1 && !matches!(inner.body, Tree::Slice(..)) => {
                if self.constraints.is_parallel(
                    &inner.body.statements(),
                    &fixed.iter().collect::<Vec<_>>(),
                    &inner.row,
                )? {
                    let strip = Tree::Loop(Box::new(Loop { is_strip: true, ..(**inner).clone() }));
                    *tree = strip.in_loop(&inner.row, STRIP);
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
