//! What the dependences allow: which statements can be run apart, and which loops in any order.

use llc_isl::{Band, Constraint, Context, Dimension, Map, Result, Space};
use llc_polly_model::dependences::Dependence;
use llc_polly_model::{Affine, Scop};

use super::tree::Row;

/// The scheduler's time grows steeply with the number of statements.
const MAX_SKEWED_STATEMENTS: usize = 6;
/// For each question. It has a context of its own, so that giving up costs the region nothing else.
const SCHEDULER_BUDGET: u64 = 200_000;
/// No skew or shift is that large.
const MAX_DISTANCE: i64 = 20;

#[derive(Clone, Copy)]
pub struct Constraints<'a> {
    pub scop: &'a Scop,
    pub dependences: &'a [Dependence],
}

impl<'a> Constraints<'a> {
    /// Those among `statements` that the outermost `depth` loops do not see to.
    fn open(self, statements: &[usize], depth: usize) -> impl Iterator<Item = &'a Dependence> {
        let is_among = |it: &Dependence| statements.contains(&it.source) && statements.contains(&it.sink);
        self.dependences.iter().filter(move |it| it.level >= depth && !it.is_reduction && is_among(it))
    }

    /// The strongly connected components, in an order in which they may run that is as near to the text as can be.
    pub fn components(self, statements: &[usize], depth: usize) -> Vec<Vec<usize>> {
        let mut needs: Vec<u64> = (0..self.scop.statements.len()).map(|index| 1 << index).collect();
        self.open(statements, depth).for_each(|it| needs[it.sink] |= 1 << it.source);
        for &middle in statements {
            let more = needs[middle];
            needs.iter_mut().filter(|own| **own >> middle & 1 == 1).for_each(|own| *own |= more);
        }
        let (mut left, mut components) = (statements.to_vec(), Vec::new());
        while !left.is_empty() {
            let is_ready = |&&own: &&usize| left.iter().all(|&it| needs[own] >> it & 1 == 0 || needs[it] == needs[own]);
            let next = needs[*left.iter().find(is_ready).expect("components form no cycle")];
            components.push(left.extract_if(.., |it| needs[*it] == next).collect());
        }
        components
    }

    /// The statements' own loops from `depth` on, if all have as many and they may be permuted.
    pub fn plain_band(self, statements: &[usize], depth: usize) -> Result<Option<Vec<Row>>> {
        let end = self.scop.statements[statements[0]].depth();
        if statements.iter().any(|&statement| self.scop.statements[statement].depth() != end) {
            return Ok(None);
        }
        let rows: Vec<Row> = (depth..end).map(|depth| Row::iterator(statements, depth)).collect();
        Ok(self.are_permutable(&rows, statements, depth)?.then_some(rows))
    }

    /// Lets isl skew and shift the loops, and find a place among them for statements that have fewer.
    pub fn skewed_band(self, statements: &[usize], depth: usize) -> Result<Option<Vec<Row>>> {
        if statements.len() > MAX_SKEWED_STATEMENTS {
            return Ok(None);
        }
        let space = Space::new(&Context::new(SCHEDULER_BUDGET));
        let mut pairs = space.clone().empty_union();
        for it in self.open(statements, depth) {
            let [inputs, outputs] = [it.source, it.sink].map(|it| self.scop.statements[it].depth() - depth);
            for cone in self.cones(it, depth)? {
                let map = space.of_maps(inputs, outputs).map(&cone);
                pairs = pairs.with(&map.named(Dimension::In, &name(it.source)).named(Dimension::Out, &name(it.sink)));
            }
        }
        let domain = |&it: &usize| space.of_sets(self.scop.statements[it].depth() - depth).named(&name(it)).universe();
        let domains: Vec<_> = statements.iter().map(domain).collect();
        let Ok(Some(Band(members))) = Band::outermost(&space, &domains, &pairs) else { return Ok(None) };
        let function = |factors: &Vec<i64>| Affine::of_row(factors, 0).shifted(depth);
        let row = |member: &Vec<Vec<i64>>| Row(statements.iter().copied().zip(member.iter().map(function)).collect());
        let rows: Vec<Row> = members.iter().map(row).collect();
        Ok((rows.len() > 1 && self.are_permutable(&rows, statements, depth)?).then_some(rows))
    }

    /// Convex sets that hold the pairs, without parameters, outer loops and the bounds of single iterators. The
    /// scheduler's time is exponential in the number of constraints, and only those that relate iterators tell it
    /// anything.
    fn cones(self, dependence: &Dependence, depth: usize) -> Result<Vec<Vec<Constraint>>> {
        let inner = dependence.pairs.clone().project_out(Dimension::In, 0, depth).project_out(Dimension::Out, 0, depth);
        let inner = inner.project_out(Dimension::Parameter, 0, self.scop.parameters.len()).without_locals();
        let relates = |Constraint { factors, is_equality }: &Constraint| {
            factors.iter().all(|factor| factor.abs() <= MAX_DISTANCE)
                && (*is_equality || factors[1..].iter().filter(|&&factor| factor != 0).count() > 1)
        };
        let mut cones = inner.into_set().plain_pieces()?;
        cones.iter_mut().for_each(|cone| cone.retain(relates));
        Ok(cones)
    }

    fn are_permutable(self, rows: &[Row], statements: &[usize], depth: usize) -> Result<bool> {
        for (it, row) in self.open(statements, depth).flat_map(|it| rows.iter().map(move |row| (it, row))) {
            if !self.is_plainly_forward(it, row) && !self.with_distance(it, &it.pairs, row, -1).is_empty()? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn is_plainly_forward(self, dependence: &Dependence, row: &Row) -> bool {
        let [source, sink] = [dependence.source, dependence.sink].map(|it| &self.scop.statements[it]);
        let (own, known) = (row.of(dependence.source), source.common_depth(sink).min(dependence.level + 1));
        own == row.of(dependence.sink) && own.depth() <= known && own.factor(dependence.level) >= 0
    }

    fn distance(self, dependence: &Dependence, row: &Row) -> (Space, Affine) {
        let [inputs, outputs] = [dependence.source, dependence.sink].map(|it| self.scop.statements[it].depth());
        let distance = row.of(dependence.sink).shifted(inputs).plus(-1, row.of(dependence.source));
        (self.scop.space.of_maps(inputs, outputs), distance)
    }

    /// The pairs whose distance along `row` has this sign.
    fn with_distance(self, dependence: &Dependence, pairs: &Map, row: &Row, sign: i64) -> Map {
        let (space, distance) = self.distance(dependence, row);
        let constraint = match sign {
            0 => self.scop.is_zero(&distance),
            _ => self.scop.is_not_negative(&distance.times(sign).offset(-1)),
        };
        space.map(&[constraint]).intersect(pairs)
    }

    /// Whether the iterations of a loop along `row` are independent, within loops that fix the rows `fixed`.
    pub fn is_parallel(self, statements: &[usize], fixed: &[&Row], row: &Row) -> Result<bool> {
        for it in self.dependences.iter().filter(|it| statements.contains(&it.source) && statements.contains(&it.sink))
        {
            let is_alike = |row: &Row| row.of(it.source) == row.of(it.sink);
            let is_carried = self.scop.statements[it.source].common_depth(&self.scop.statements[it.sink]) > it.level;
            let carries = |row: &&Row| is_carried && is_alike(row) && row.leader(it.source) == Some(it.level);
            if fixed.iter().any(carries) || is_alike(row) && row.of(it.source).depth() <= it.level {
                continue;
            }
            let pairs = fixed.iter().fold(it.pairs.clone(), |pairs, outer| self.with_distance(it, &pairs, outer, 0));
            if !self.with_distance(it, &pairs, row, 1).is_empty()?
                || !self.with_distance(it, &pairs, row, -1).is_empty()?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

pub fn name(statement: usize) -> String {
    format!("S{statement}")
}
