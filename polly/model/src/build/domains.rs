//! The iterations in which each block runs and each edge is taken.

use llc_ir::Block;
use llc_ir::graph::Loop;
use llc_isl::{Dimension, Piecewise, Set};
use llc_opt_core::View;
use rustc_hash::FxHashMap;

use crate::detect::Nest;
use crate::detect::control::{Arrival, Departure};
use crate::detect::formula::{Derived, Formula, Sum};
use crate::{Affine, Refusal, Scop};

/// New code runs only if no iterator goes beyond this. That also rules out the parameters for which a loop never ends.
pub const MAX_ITERATOR: i64 = 1 << 35;
/// Everything that follows takes time in the product of the numbers of pieces.
const MAX_PIECES: usize = 8;

pub(super) struct Domains<'a> {
    view: View<'a>,
    nest: &'a Nest,
    blocks: FxHashMap<Block, Set>,
    /// Those of conditional branches on affine conditions, and of exit tests.
    edges: FxHashMap<(Block, Block), Set>,
    /// By the edge that leaves a loop: the iterations of the loops around it in which it is entered.
    entries: FxHashMap<(Block, Block), Set>,
}

impl<'a> Domains<'a> {
    /// Adds the faults of the nest's obligations to `scop`.
    pub fn of(view: View<'a>, nest: &'a Nest, scop: &mut Scop) -> Result<Domains<'a>, Refusal> {
        let [before, _] = nest.region.neighbours(view);
        let blocks = [(before, scop.space.of_sets(0).universe())].into_iter().collect();
        let mut domains = Domains { view, nest, blocks, edges: FxHashMap::default(), entries: FxHashMap::default() };
        for &block in &nest.region.blocks {
            let domain = domains.arrive(block, scop)?;
            if domain.piece_count()? > MAX_PIECES {
                return Err(Refusal::at(view.terminator(block), "its conditions are too complex"));
            }
            if let (Departure::Affine(formula), &[if_true, if_false]) =
                (&nest.flow.blocks[&block].departure, view.successors(block))
                && if_true != if_false
            {
                for (to, formula) in [(if_true, formula), (if_false, &formula.negated())] {
                    domains.edges.insert((block, to), domains.restrict(&domain, formula, scop)?.coalesce());
                }
            }
            domains.blocks.insert(block, domain);
        }
        // A fault gets no check of its own if an earlier one covers it. Obligations come first, in the order in which
        // they were read, so that one which decides whether a preload runs is not left to a check that needs the load.
        let of_loops = std::mem::take(&mut scop.faults);
        for (block, formula) in &nest.found.obligations {
            let fault = domains.restrict(domains.of_block(block.unwrap_or(before)), &formula.negated(), scop)?;
            scop.faults.push(fault);
        }
        scop.faults.extend(of_loops);
        Ok(domains)
    }

    pub fn of_block(&self, block: Block) -> &Set {
        &self.blocks[&block]
    }

    /// As iterations of the block that it leaves.
    pub fn of_edge(&self, from: Block, to: Block) -> &Set {
        self.edges.get(&(from, to)).unwrap_or_else(|| self.of_block(from))
    }

    /// As iterations of the loops around the block that it leads to.
    fn arriving(&self, from: Block, to: Block) -> &Set {
        self.entries.get(&(from, to)).unwrap_or_else(|| self.of_edge(from, to))
    }

    fn arrive(&mut self, block: Block, scop: &mut Scop) -> Result<Set, Refusal> {
        let control = &self.nest.flow.blocks[&block];
        Ok(match (&control.arrival, control.decided_in) {
            (&Arrival::Header(of), _) => self.enter(of, block, scop)?,
            (&Arrival::With(other), _) | (Arrival::ByEdges, Some(other)) => self.of_block(other).clone(),
            (Arrival::ByEdges, None) => {
                let edges =
                    self.view.distinct_predecessors(block).into_iter().map(|from| self.arriving(from, block).clone());
                edges.reduce(|all, edge| all.union(&edge).coalesce()).expect("the block can be reached")
            }
        })
    }

    /// An iteration begins if it is the first, or if the one before has gone on.
    fn enter(&mut self, of: Loop, header: Block, scop: &mut Scop) -> Result<Set, Refusal> {
        let (bounds, shape) = (&self.nest.flow.bounds[&of], self.nest.shape(of));
        let entry = self.arriving(shape.entering, header).clone();
        let depth = entry.space().count(Dimension::Out)?;
        let (around, iterator) = (entry.clone().add(Dimension::Out, 1), Affine::iterator(depth));
        let count = Sum::from(iterator.clone()).plus(-1, &bounds.start);
        let first = self.restrict(&around, &Formula::Zero(count.clone()), scop)?;
        let started = self.restrict(&around, &Formula::NotNegative(count), scop)?;
        let condition = self.set(&bounds.continues, depth + 1, scop);
        let goes_on = started.clone().intersect(&condition).coalesce();

        let next: Vec<Affine> = (0..depth).map(Affine::iterator).chain([iterator.offset(1)]).collect();
        let follows = started.intersect(&condition.clone().apply(&scop.function(depth + 1, &next))).coalesce();
        let mut begins = follows.clone().union(&first).coalesce();
        if !goes_on.is_subset(&begins)? {
            return Err(Refusal::at(self.view.terminator(shape.exiting), "a loop's condition may become true again"));
        }
        // The test that guards a rotated loop may lie outside the region. Without it there would be a second piece.
        let unguarded = (shape.exiting == shape.latch).then(|| first.clone().subtract(&follows));
        if let Some(unguarded) = unguarded
            && !follows.is_empty()?
            && follows.clone().intersect_parameters(&unguarded.clone().parameters()).is_empty()?
        {
            begins = follows;
            scop.faults.push(unguarded);
        }

        let beyond = |sign| scop.set(depth + 1, &[scop.is_not_negative(&iterator.times(sign).offset(-MAX_ITERATOR))]);
        let faults = [begins.clone().intersect(&beyond(1)), first.intersect(&beyond(-1))];
        scop.faults.extend(faults);
        let inside = *self.view.successors(shape.exiting).iter().find(|&&to| to != shape.exit).expect("it is a loop");
        self.edges.insert((shape.exiting, inside), goes_on);
        self.edges.insert((shape.exiting, shape.exit), begins.clone().subtract(&condition));
        self.entries.insert((shape.exiting, shape.exit), entry);
        Ok(begins)
    }

    pub fn restrict(&self, domain: &Set, formula: &Formula, scop: &Scop) -> Result<Set, Refusal> {
        Ok(domain.clone().intersect(&self.set(formula, domain.space().count(Dimension::Out)?, scop)))
    }

    fn set(&self, formula: &Formula, depth: usize, scop: &Scop) -> Set {
        let sets =
            |parts: &[Formula]| parts.iter().map(|part| self.set(part, depth, scop)).collect::<Vec<_>>().into_iter();
        let space = || scop.space.of_sets(depth);
        match formula {
            Formula::NotNegative(sum) if sum.derived.is_empty() => {
                scop.set(depth, &[scop.is_not_negative(&sum.affine)])
            }
            Formula::Zero(sum) if sum.derived.is_empty() => scop.set(depth, &[scop.is_zero(&sum.affine)]),
            Formula::NotNegative(sum) => self.function(sum, depth, scop).where_not_negative().coalesce(),
            Formula::Zero(sum) => self.function(sum, depth, scop).where_zero(),
            Formula::NotZero(sum) => self.set(&Formula::Zero(sum.clone()), depth, scop).complement(),
            Formula::All(parts) => {
                sets(parts).reduce(|all, it| all.intersect(&it)).unwrap_or_else(|| space().universe())
            }
            Formula::Any(parts) => sets(parts).reduce(|all, it| all.union(&it)).unwrap_or_else(|| space().empty()),
        }
    }

    fn function(&self, sum: &Sum, depth: usize, scop: &Scop) -> Piecewise {
        let of = |sum: &Sum| self.function(sum, depth, scop);
        let mut total = scop.space.of_sets(depth).function(&sum.affine.row(scop.parameters.len()));
        for &(entry, factor) in &sum.derived {
            // Entries may share others, so that without the budget this could take exponential time.
            if scop.space.context().check().is_err() {
                break;
            }
            let term = match &self.nest.found.derived[entry] {
                Derived::Minimum(left, right) => of(left).minimum(&of(right)),
                Derived::Maximum(left, right) => of(left).maximum(&of(right)),
                Derived::Floor(dividend, divisor) => of(dividend).divided(*divisor),
                Derived::Quotient(dividend, divisor) => of(dividend).quotient(&of(&Affine::number(*divisor).into())),
                Derived::Choice(when, left, right) => {
                    self.set(when, depth, scop).indicator().choose(&of(left), &of(right))
                }
            };
            total = total.plus(&term.times(factor));
        }
        total
    }
}
