//! Has isl turn a schedule into loops, and works out all else that code generation will need.
//!
//! Whatever can fail does so here, before the function has been touched.

pub mod checks;
mod magnitudes;
mod print;
mod slices;

use llc_isl::ast::{For, Generator, Name, Node};
use llc_isl::{Dimension, Piecewise, Result, Schedule, Set, Space, UnionMap};
use llc_polly_model::{Affine, Refusal, Scop};

pub use self::checks::Checks;
pub use self::slices::{Placed, Slice};
use crate::schedule::bands::{self, Constraints};
use crate::schedule::cost::SHORT_TRIPS;
use crate::schedule::tree::{Loop, Row, Tree};

/// The letters of the names of loops, of slices and of the coordinates of a slice.
const LOOP: char = 'L';
pub const SLICE: char = 'V';
pub const COORDINATE: char = 's';

pub enum Order {
    Tree(Tree),
    /// From the statements to times.
    Imported(UnionMap),
}

pub struct Ast {
    pub checks: Checks,
    pub root: Node,
    pub slices: Vec<Slice>,
    /// By the numbers of their labels.
    loops: Vec<Traits>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Traits {
    Plain,
    /// It has too few iterations to be vectorized.
    Short,
    /// It is innermost, and its iterations do not depend on each other.
    Independent,
    /// The same, and it has been cut for the vectorizer.
    Strip,
    /// Its iterations are shared among threads.
    Threaded,
}

impl Ast {
    pub fn new(
        constraints: Constraints,
        order: &Order,
        checks: Checks,
        uses_threads: bool,
    ) -> std::result::Result<Ast, Refusal> {
        let (scop, generator) = (constraints.scop, Generator::new(checks.known.clone()));
        let mut writer =
            Writer { constraints, known: &checks.known, uses_threads, slices: Vec::new(), loops: Vec::new() };
        let root = match order {
            _ if scop.statements.is_empty() => Node::Block(Vec::new()),
            Order::Tree(tree) => generator.tree(&writer.schedule(tree, &mut Vec::new())?.0)?,
            Order::Imported(times) => generator.tree_of_map(times)?,
        };
        let Writer { slices, loops, .. } = writer;
        let ast = Ast { checks, root, slices, loops };
        if magnitudes::are_safe(&ast) { Ok(ast) } else { Err("its new bounds might overflow".into()) }
    }

    pub fn traits(&self, node: &For) -> Traits {
        node.label.map_or(Traits::Plain, |Name(_, number)| self.loops[number])
    }

    pub fn has(&self, traits: Traits) -> bool {
        self.loops.contains(&traits)
    }
}

struct Writer<'a> {
    constraints: Constraints<'a>,
    known: &'a Set,
    uses_threads: bool,
    slices: Vec<Slice>,
    loops: Vec<Traits>,
}

/// A statement or a slice, as isl sees it.
struct Leaf {
    space: Space,
    /// For each loop around it, a function and what that is divided by.
    rows: Vec<(Affine, i64)>,
}

impl Leaf {
    fn of_statement(scop: &Scop, parameters: &Space, index: usize, around: &[&Loop]) -> Leaf {
        let space = parameters.of_sets(scop.statements[index].depth()).named(&bands::name(index));
        Leaf { space, rows: around.iter().map(|it| (it.row.of(index).clone(), it.step)).collect() }
    }

    fn function(&self, depth: usize) -> Result<Piecewise> {
        let (sum, divisor) = &self.rows[depth];
        let function = self.space.function(&sum.row(self.space.count(Dimension::Parameter)?));
        Ok(if *divisor > 1 { function.divided(*divisor) } else { function })
    }
}

type Scheduled = (Schedule, Vec<Leaf>);

fn in_sequence(parts: impl Iterator<Item = Result<Scheduled>>) -> Result<Scheduled> {
    let join = |(first, mut leaves): Scheduled, (second, more): Scheduled| {
        leaves.extend(more);
        (first.then(&second), leaves)
    };
    parts.reduce(|first, second| Ok(join(first?, second?))).expect("a sequence is not empty")
}

fn in_loop(parameters: &Space, (body, leaves): Scheduled, depth: usize) -> Result<Scheduled> {
    let functions = leaves.iter().map(|leaf| leaf.function(depth)).collect::<Result<Vec<_>>>()?;
    Ok((body.in_loop(parameters, &functions), leaves))
}

/// Runs the schedule of a loop for the iterations before its pivot, for that, and for those behind it.
fn cut(scop: &Scop, inner: &Loop, pivot: &Affine, whole: &Schedule) -> Schedule {
    let statements = inner.body.statements();
    let (beyond, depth) = (inner.row.of(statements[0]).plus(-1, pivot), scop.statements[statements[0]].depth());
    let [before, behind] = [-1, 1].map(|sign| scop.is_not_negative(&beyond.times(sign).offset(-1)));
    let [before, at, behind] = [before, scop.is_zero(&beyond), behind].map(|side| {
        let side = scop.set(depth, &[side]);
        whole.clone().within(&scop.space, statements.iter().map(|&it| side.clone().named(&bands::name(it))))
    });
    before.then(&at).then(&behind)
}

impl Writer<'_> {
    fn schedule<'t>(&mut self, tree: &'t Tree, around: &mut Vec<&'t Loop>) -> Result<Scheduled> {
        let scop = self.constraints.scop;
        match tree {
            &Tree::Statement(index) => {
                let domain = scop.statements[index].domain.clone().named(&bands::name(index));
                Ok((Schedule::of(&scop.space, &domain), vec![Leaf::of_statement(scop, &scop.space, index, around)]))
            }
            Tree::Sequence(parts) => in_sequence(parts.iter().map(|part| self.schedule(part, around))),
            Tree::Loop(inner) => {
                let (traits, uses_threads) = (self.traits(inner, around)?, self.uses_threads);
                self.uses_threads &= traits != Traits::Threaded;
                around.push(inner);
                let body = self.schedule(&inner.body, around)?;
                around.pop();
                self.uses_threads = uses_threads;
                let (schedule, leaves) = in_loop(&scop.space, body, around.len())?;
                let whole = schedule.labelled(Name(LOOP, self.loops.len()));
                self.loops.push(traits);
                Ok((inner.pivot.as_ref().map(|pivot| cut(scop, inner, pivot, &whole)).unwrap_or(whole), leaves))
            }
            Tree::Slice(kernels, body) => {
                let (slice, domain, leaf) = Slice::new(scop, self.known, kernels, body, around, self.slices.len())?;
                self.slices.push(slice);
                Ok((Schedule::of(&scop.space, &domain), vec![leaf]))
            }
        }
    }

    fn traits(&self, inner: &Loop, around: &[&Loop]) -> Result<Traits> {
        let statements = inner.body.statements();
        let fixed: Vec<&Row> = around.iter().filter(|outer| outer.step == 1).map(|outer| &outer.row).collect();
        let leads = |outer: &Loop| statements.iter().all(|&it| outer.row.leader(it) == inner.row.leader(it));
        let span = around.iter().filter(|outer| leads(outer)).map(|outer| outer.step).min();
        // Each thread has its own `errno`.
        let sets_errno = statements.iter().any(|&it| self.constraints.scop.statements[it].sets_errno());
        let is_parallel = || self.constraints.is_parallel(&statements, &fixed, &inner.row).map(|it| it && !sets_errno);
        if let Some(pivot) = inner.pivot.as_ref().filter(|_| !sets_errno)
            && self.constraints.is_parallel_beside(&statements, around.len(), pivot)?
        {
            return Ok(Traits::Independent);
        }
        Ok(match (inner.is_strip, inner.body.has_loops()) {
            (true, _) if !sets_errno => Traits::Strip,
            _ if span.is_some_and(|span| span as f64 <= SHORT_TRIPS) => Traits::Short,
            (_, true) if self.uses_threads && (around.is_empty() || span.is_none()) && is_parallel()? => {
                Traits::Threaded
            }
            _ if matches!(inner.body, Tree::Slice(..)) => Traits::Plain,
            _ if self.ends_here(inner, &fixed) && is_parallel()? => Traits::Independent,
            _ => Traits::Plain,
        })
    }

    /// Whether the loops within, if any, run once for the deepest statement.
    fn ends_here(&self, inner: &Loop, fixed: &[&Row]) -> bool {
        let scop = self.constraints.scop;
        let is_complete = |statement: usize| {
            let is_fixed = |depth| fixed.iter().chain([&&inner.row]).any(|row| row.leader(statement) == Some(depth));
            (0..scop.statements[statement].depth()).all(is_fixed)
        };
        inner.body.statements().into_iter().all(is_complete)
    }
}
