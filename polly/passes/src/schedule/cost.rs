//! Estimates the cycles that a schedule takes on a current out-of-order core.
//!
//! Each statement's iterations are taken for a box, which the loops cut down from the outside in. An innermost loop is
//! bound by its instructions or by its longest recurrence. The [traffic](super::traffic) with memory goes on meanwhile.

use llc_ir::{BinaryOp, Operation, VectorUnit};
use llc_isl::Result;
use llc_opt_core::View;
use llc_polly_model::{Access, Affine, ArrayId, Expression, Kind, Scop, Statement};
use rustc_hash::FxHashMap;

use super::kernel::{Kernel, Stride, has_vector_form, stride, varies};
use super::tree::{Loop, Tree};

/// The iterations of a loop whose bounds are parameters.
pub const UNKNOWN_TRIPS: f64 = 1000.0;
/// The iterations of so short a loop overlap with those of its next run.
pub const SHORT_TRIPS: f64 = 8.0;

const INSTRUCTION: f64 = 0.22;
const DIVISION: f64 = 4.5;
const CALL: f64 = 20.0;
const FLOAT_LATENCY: f64 = 3.0;
const DIVISION_LATENCY: f64 = 13.0;
/// Of a value that passes through several statements on its way around a loop.
const CARRIED_LATENCY: f64 = 9.0;
const STORE_TO_LOAD: f64 = 7.0;
/// Its bounds, its remainder and a mispredicted end. A short loop has only the first.
const LOOP_START: f64 = 24.0;
const SHORT_LOOP_START: f64 = 6.0;
/// What the vectorizer puts before a loop whose arrays might overlap.
const OVERLAP_CHECKS: f64 = 16.0;
const KERNEL_START: f64 = 30.0;
/// Computing and fetching overlap, but for this part of the lesser.
const UNHIDDEN: f64 = 0.1;

/// An access to another page each time, in a loop with more iterations than the first-level TLB has entries.
const FAR_ACCESS: f64 = 2.0;
const TLB_ENTRIES: f64 = 48.0;

/// For each statement and each of its iterators, how many values it takes.
pub type Extents = Vec<Vec<f64>>;

pub fn extents(scop: &Scop) -> Result<Extents> {
    let (mut known, mut extents) = (FxHashMap::default(), Vec::new());
    let mut deepest_first: Vec<&Statement> = scop.statements.iter().collect();
    deepest_first.sort_by_key(|statement| std::cmp::Reverse(statement.depth()));
    for statement in deepest_first {
        for (depth, id) in statement.loops.iter().enumerate() {
            if !known.contains_key(id) {
                let range = statement.domain.constant_range(depth)?;
                known.insert(*id, range.map_or(UNKNOWN_TRIPS, |[least, greatest]| (greatest - least + 1) as f64));
            }
        }
    }
    extents.extend(scop.statements.iter().map(|statement| statement.loops.iter().map(|id| known[id]).collect()));
    Ok(extents)
}

#[derive(Clone)]
pub struct Costs<'a> {
    pub view: View<'a>,
    pub scop: &'a Scop,
    pub unit: Option<VectorUnit>,
    pub extents: Extents,
    /// For each statement, where its innermost loop must be cut to be vectorized.
    pub pivots: Vec<Option<Affine>>,
    /// The arrays that the code must expect to overlap. For new code there are none.
    pub overlaps: &'a [[ArrayId; 2]],
}

/// A loop as one statement sees it.
#[derive(Clone, Copy)]
struct Sweep {
    iterator: usize,
    trips: f64,
}

impl Costs<'_> {
    pub fn iterations(&self, statement: usize) -> f64 {
        self.extents[statement].iter().product()
    }

    /// Of a tree with all the loops around it.
    pub fn of(&self, tree: &Tree) -> f64 {
        let (computing, fetching) = (self.computing(tree), super::traffic::cycles(self, tree));
        computing.max(fetching) + UNHIDDEN * computing.min(fetching)
    }

    /// What no schedule can go far below.
    pub fn floor(&self, statements: &[usize]) -> f64 {
        let each = |&index: &usize| {
            let statement = &self.scop.statements[index];
            self.iterations(index) * self.throughput(&statement.value, &|_| 1.0) / self.lanes(statement) / 2.0
        };
        statements.iter().map(each).sum()
    }

    fn lanes(&self, statement: &Statement) -> f64 {
        let bits = self.unit.map_or(0, |unit| unit.float_bits);
        (f64::from(bits / 8) / self.scop.arrays[statement.target.array].element_bytes.max(1) as f64).max(1.0)
    }

    /// The extents within one iteration of a loop.
    pub fn within(inner: &Loop, extents: &Extents) -> Extents {
        let mut extents = extents.clone();
        for statement in inner.body.statements() {
            if let Some(iterator) = inner.row.leader(statement) {
                extents[statement][iterator] = extents[statement][iterator].min(inner.step as f64);
            }
        }
        extents
    }

    fn computing(&self, tree: &Tree) -> f64 {
        let mut leaves = Vec::new();
        self.collect(tree, &self.extents, &mut Vec::new(), None, &mut leaves);
        let same_loop = |left: &Leaf, right: &Leaf| left.innermost.is_some() && left.innermost == right.innermost;
        leaves.chunk_by(same_loop).map(|body| self.of_body(body)).sum()
    }

    fn collect<'t>(
        &self,
        tree: &'t Tree,
        extents: &Extents,
        around: &mut Vec<(&'t Loop, Extents)>,
        kernels: Option<(&'t [Kernel], usize)>,
        leaves: &mut Vec<Leaf<'t>>,
    ) {
        match tree {
            &Tree::Statement(index) => {
                let kernel = kernels.and_then(|(kernels, _)| kernels.iter().find(|kernel| kernel.statement == index));
                let loops = &around[..kernels.filter(|_| kernel.is_some()).map_or(around.len(), |(_, depth)| depth)];
                let sweep = |(inner, extents): &(&'t Loop, Extents)| {
                    let iterator = inner.row.leader(index)?;
                    let trips = extents[index][iterator] / inner.step as f64;
                    (trips > 1.0).then_some((std::ptr::from_ref(*inner), Sweep { iterator, trips }))
                };
                let mut sweeps = loops.iter().rev().filter_map(sweep);
                let (inner, outer) = (sweeps.next(), sweeps.next().map(|it| it.1));
                let is_uncut = around.iter().all(|(inner, _)| inner.pivot.is_none());
                let is_along = |it: (_, Sweep)| it.1.iterator + 1 == self.scop.statements[index].depth();
                leaves.push(Leaf {
                    index,
                    meets_pivot: self.pivots[index].is_some() && is_uncut && inner.is_some_and(is_along),
                    kernel,
                    innermost: inner.map(|it| it.0),
                    inner: inner.map(|it| it.1),
                    outer,
                });
            }
            Tree::Sequence(parts) => parts.iter().for_each(|part| self.collect(part, extents, around, kernels, leaves)),
            Tree::Loop(inner) => {
                around.push((inner, extents.clone()));
                self.collect(&inner.body, &Costs::within(inner, extents), around, kernels, leaves);
                around.pop();
            }
            Tree::Slice(own, body) => self.collect(body, extents, around, Some((own, around.len())), leaves),
        }
    }

    /// Of the statements of one innermost loop.
    fn of_body(&self, body: &[Leaf]) -> f64 {
        let (mut instructions, mut latency, mut others, mut is_vectorized) = (0.0, 0.0f64, 0.0, true);
        for leaf in body {
            let (statement, count) = (&self.scop.statements[leaf.index], self.iterations(leaf.index));
            let Some(inner) = leaf.inner else {
                others += count * self.throughput(&statement.value, &|_| 1.0);
                continue;
            };
            if let Some(kernel) = leaf.kernel {
                others += count * self.of_kernel(kernel, inner.trips);
                continue;
            }
            let share = |part: &Expression| f64::from(u8::from(varies(part, inner.iterator)));
            instructions += count * (self.throughput(&statement.value, &share) + 2.0 * INSTRUCTION);
            let own = self.recurrence(statement, inner.iterator, body);
            // Within a short strip, the recurrences of the loop around it run side by side.
            let is_strip = inner.trips <= SHORT_TRIPS && stride(&statement.target, inner.iterator) != Stride::None;
            let jammed = leaf.outer.filter(|_| is_strip).map(|outer| self.recurrence(statement, outer.iterator, body));
            let jammed = jammed.filter(|&cycles| cycles > 0.0).map(|cycles| (cycles + STORE_TO_LOAD) / inner.trips);
            latency = latency.max(count * jammed.unwrap_or(own));
            let far = statement.accesses().filter(|access| stride(access, inner.iterator) == Stride::Far).count();
            let start = if inner.trips <= SHORT_TRIPS { SHORT_LOOP_START } else { LOOP_START };
            let is_checked = own == 0.0 && statement.accesses().any(|access| self.may_be_overwritten(access, body));
            let start = start + if is_checked { OVERLAP_CHECKS } else { 0.0 };
            others += count * (start / inner.trips / body.len() as f64);
            others += count * far as f64 * if inner.trips > TLB_ENTRIES { FAR_ACCESS } else { INSTRUCTION };
            is_vectorized &= own == 0.0
                && far == 0
                && !leaf.meets_pivot
                && inner.trips > SHORT_TRIPS
                && statement.guard.is_none()
                && has_vector_form(self.view, &statement.value, inner.iterator);
        }
        let lanes = if is_vectorized { self.lanes(&self.scop.statements[body[0].index]) } else { 1.0 };
        others + latency.max(instructions / lanes)
    }

    /// For each iteration of the statement.
    fn of_kernel(&self, kernel: &Kernel, trips: f64) -> f64 {
        let (statement, shape) = (&self.scop.statements[kernel.statement], kernel.shape);
        let copies = |part: &Expression| {
            let rows = if kernel.row.is_some_and(|row| varies(part, row)) { shape.rows } else { 1 };
            let columns = match part.as_read().map(|read| stride(read, kernel.column)) {
                _ if part.as_read() == Some(&statement.target) => 0,
                Some(Stride::Far | Stride::Backward) => shape.columns(),
                Some(Stride::None) => 2,
                _ if varies(part, kernel.column) => shape.vectors,
                _ => 1,
            };
            (rows * columns) as f64
        };
        let step = self
            .throughput(&statement.value, &copies)
            .max(self.latency(&statement.value, &statement.target).unwrap_or(0.0));
        let far = statement.reads().into_iter().filter(|read| stride(read, kernel.update) == Stride::Far).count();
        let misses = if trips > 2.0 * TLB_ENTRIES { far as f64 * FAR_ACCESS } else { 0.0 };
        (step + misses + KERNEL_START / trips) / (shape.rows * shape.columns()) as f64
    }

    /// `copies` says how often a part is computed.
    fn throughput(&self, expression: &Expression, copies: &dyn Fn(&Expression) -> f64) -> f64 {
        let each = |part: &Expression| match part.kind {
            Kind::Invariant(_) => 0.0,
            _ => copies(part) * self.timing(part)[0],
        };
        expression.parts().map(each).sum()
    }

    /// The throughput and the latency of the root of an expression.
    fn timing(&self, expression: &Expression) -> [f64; 2] {
        let (Kind::Instruction(root) | Kind::Maths(root)) = expression.kind else { return [INSTRUCTION, 1.0] };
        match self.view.operation(root) {
            Operation::Binary(op) if op.is_division() || op == BinaryOp::FDiv => {
                // A division by a power of two becomes a product.
                let bits = self
                    .view
                    .constant_id(self.view.operand(root, 1))
                    .and_then(|id| self.view.constants.lane_bits(id, 0));
                let is_exact = op.is_division()
                    || bits.is_some_and(|bits| bits.trailing_zeros() + 12 >= self.view.ty(root).bits());
                if bits.is_some() && is_exact {
                    [2.0 * INSTRUCTION, FLOAT_LATENCY]
                } else {
                    [DIVISION, DIVISION_LATENCY]
                }
            }
            Operation::Call(_) if self.view.called_intrinsic(root).is_none() => [CALL, 2.0 * CALL],
            _ if self.view.ty(root).element().is_float() => [INSTRUCTION, FLOAT_LATENCY],
            _ => [INSTRUCTION, 1.0],
        }
    }

    /// From a read to the value of the expression, if it has that read.
    fn latency(&self, expression: &Expression, read: &Access) -> Option<f64> {
        let deepest = expression.operands.iter().filter_map(|operand| self.latency(operand, read)).reduce(f64::max);
        deepest.map(|it| it + self.timing(expression)[1]).or((expression.as_read() == Some(read)).then_some(0.0))
    }

    /// The cycles that one iteration waits for the one before, or zero.
    fn recurrence(&self, statement: &Statement, iterator: usize, body: &[Leaf]) -> f64 {
        let target = &statement.target;
        let is_fed_back = |read: &&Access| {
            let previous = target.subscripts.iter().map(|it| it.offset(-it.factor(iterator)));
            read.array == target.array && read.subscripts.iter().cloned().eq(previous)
        };
        let own = statement.value.reads().filter(is_fed_back).filter_map(|read| self.latency(&statement.value, read));
        let earlier =
            body.iter().map(|leaf| &self.scop.statements[leaf.index]).take_while(|it| !std::ptr::eq(*it, statement));
        let is_carried = earlier.flat_map(|it| it.value.reads()).any(|read| is_fed_back(&read));
        let cycles = own.fold(if is_carried { CARRIED_LATENCY } else { 0.0 }, f64::max);
        if cycles > 0.0 && self.may_be_overwritten(target, body) { cycles + STORE_TO_LOAD } else { cycles }
    }

    /// Whether a store to another array might change it.
    fn may_be_overwritten(&self, access: &Access, body: &[Leaf]) -> bool {
        let mut others = body.iter().map(|leaf| self.scop.statements[leaf.index].target.array);
        others.any(|other| self.overlaps.contains(&[access.array.min(other), access.array.max(other)]))
    }
}

/// A statement, and the two innermost loops in which it moves.
struct Leaf<'t> {
    index: usize,
    meets_pivot: bool,
    kernel: Option<&'t Kernel>,
    /// Only compared.
    innermost: Option<*const Loop>,
    inner: Option<Sweep>,
    outer: Option<Sweep>,
}
