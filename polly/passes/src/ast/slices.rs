//! The slices of a register block: all iterations in the block's rows and columns with one value of the innermost loop.
//!
//! To isl a slice is one statement, and its body is generated apart with its coordinates as parameters. That is far
//! cheaper than to separate full blocks from partial ones in a deep nest. A slice is clean for a kernel if it holds the
//! kernel's whole block and nothing else, and no operand is an element of that block. A run of clean slices can be done
//! in registers, whatever the dependences are.

use llc_isl::ast::{Generator, Name, Node};
use llc_isl::{Constraint, Dimension, Result, Schedule, Set, Space};
use llc_polly_model::{Affine, Scop};

use super::{COORDINATE, Leaf, SLICE, Scheduled, in_loop, in_sequence};
use crate::schedule::bands;
use crate::schedule::kernel::Kernel;
use crate::schedule::tree::{Loop, Tree};

/// Any part of the clean slices will do, and each piece costs a test for each block.
const MAX_PIECES: usize = 3;

pub struct Slice {
    pub body: Node,
    pub kernels: Vec<Placed>,
}

/// Its sums have the slice's coordinates for iterators. The last is that of the innermost loop.
pub struct Placed {
    pub kernel: Kernel,
    /// The statement's iterators at the first row and column of the block.
    pub corner: Vec<Affine>,
    /// The slice is clean if in one of these lists no sum is negative.
    pub clean: Vec<Vec<Affine>>,
}

struct Slicer<'a> {
    scop: &'a Scop,
    known: &'a Set,
    /// The loops whose counters are the coordinates.
    axes: Vec<&'a Loop>,
}

impl Slice {
    /// Also returns the coordinates of all slices that hold anything, and perhaps of some more.
    pub(super) fn new(
        scop: &Scop,
        known: &Set,
        kernels: &[Kernel],
        body: &Tree,
        around: &[&Loop],
        number: usize,
    ) -> Result<(Slice, Set, Leaf)> {
        // A tile's counter follows from that of a smaller step along the same row.
        let finest = |of: &Loop| around.iter().rposition(|other| other.row == of.row && of.step % other.step == 0);
        let places: Vec<usize> = (0..around.len()).filter(|&place| finest(around[place]) == Some(place)).collect();
        let slicer = Slicer { scop, known, axes: places.iter().map(|&place| around[place]).collect() };
        let row = |of: &&Loop| {
            let axis = places.iter().position(|&place| Some(place) == finest(of)).expect("it is an axis");
            (Affine::iterator(axis), of.step / slicer.axes[axis].step)
        };
        let name = Name(SLICE, number).to_string();
        let leaf =
            Leaf { space: scop.space.of_sets(places.len()).named(&name), rows: around.iter().map(row).collect() };

        let occupied: Vec<(usize, Set)> = body.statements().into_iter().map(|it| (it, slicer.occupied(it))).collect();
        let all = occupied.iter().map(|it| it.1.clone()).reduce(|all, more| all.union(&more)).expect("there is one");
        let hull = all.clone().hull();
        let domain = if hull.is_bounded()? { hull } else { all.coalesce() };
        let kernels = kernels.iter().map(|kernel| slicer.place(kernel, &occupied, &domain)).collect::<Result<_>>()?;
        Ok((Slice { body: slicer.body(body)?, kernels }, domain.named(&name), leaf))
    }
}

impl Slicer<'_> {
    /// That a statement's iteration is in the slice whose coordinates are these.
    fn membership(&self, statement: usize, coordinate: impl Fn(usize) -> Affine) -> Vec<Affine> {
        let bounds = |(axis, of): (usize, &&Loop)| {
            let offset = of.row.of(statement).plus(-of.step, &coordinate(axis));
            [offset.times(-1).offset(of.step - 1), offset]
        };
        self.axes.iter().enumerate().flat_map(bounds).collect()
    }

    /// At least the slices in which the statement runs.
    fn occupied(&self, index: usize) -> Set {
        let (scop, statement) = (self.scop, &self.scop.statements[index]);
        let sums = self.membership(index, |axis| Affine::iterator(statement.depth() + axis));
        let constraints: Vec<Constraint> = sums.iter().map(|sum| scop.is_not_negative(sum)).collect();
        let slices = scop.space.of_maps(statement.depth(), self.axes.len()).map(&constraints);
        statement.domain.clone().apply(&slices).intersect_parameters(self.known).without_locals()
    }

    fn body(&self, tree: &Tree) -> Result<Node> {
        let parameters = self.scop.space.with_parameters(COORDINATE, self.axes.len());
        let known = self.known.clone().align(&parameters);
        Generator::new(known).tree(&self.schedule(tree, &parameters, &mut Vec::new())?.0)
    }

    fn schedule<'t>(&self, tree: &'t Tree, parameters: &Space, around: &mut Vec<&'t Loop>) -> Result<Scheduled> {
        match tree {
            &Tree::Statement(index) => {
                let (statement, first) = (&self.scop.statements[index], self.scop.parameters.len());
                let constraint =
                    |sum: &Affine| Constraint { factors: sum.row(first + self.axes.len()), is_equality: false };
                let sums = self.membership(index, |axis| Affine::parameter(first + axis));
                let within =
                    parameters.of_sets(statement.depth()).set(&sums.iter().map(constraint).collect::<Vec<_>>());
                let domain = within.intersect(&statement.domain).named(&bands::name(index));
                Ok((Schedule::of(parameters, &domain), vec![Leaf::of_statement(self.scop, parameters, index, around)]))
            }
            Tree::Loop(inner) => {
                around.push(inner);
                let body = self.schedule(&inner.body, parameters, around)?;
                around.pop();
                in_loop(parameters, body, around.len())
            }
            _ => in_sequence(tree.children().iter().map(|part| self.schedule(part, parameters, around))),
        }
    }

    fn place(&self, kernel: &Kernel, occupied: &[(usize, Set)], domain: &Set) -> Result<Placed> {
        let (scop, statement, count) = (self.scop, &self.scop.statements[kernel.statement], self.axes.len());
        let mut corner = vec![Affine::default(); statement.depth()];
        for (axis, of) in self.axes.iter().enumerate() {
            let iterator = of.row.leader(kernel.statement).expect("each axis follows one iterator");
            let shift = of.row.of(kernel.statement).plus(-1, &Affine::iterator(iterator));
            corner[iterator] = Affine::iterator(axis).times(of.step).plus(-1, &shift);
        }
        let mut clean = self.full_blocks(kernel, &corner)?;
        for (_, slices) in occupied.iter().filter(|other| other.0 != kernel.statement) {
            clean = clean.subtract(slices);
        }
        for read in
            statement.reads().into_iter().filter(|&it| it.array == statement.target.array && *it != statement.target)
        {
            // Two iterations of the slice, whose offsets in the block follow the coordinates.
            let [reader, writer] =
                [count, count + 2].map(|first| moved(kernel, &corner, [first, first + 1].map(Affine::iterator)));
            let pairs = read.subscripts.iter().zip(&statement.target.subscripts);
            let mut constraints: Vec<Constraint> = pairs
                .map(|(from, to)| scop.is_zero(&from.substitute(&reader).plus(-1, &to.substitute(&writer))))
                .collect();
            for (place, size) in [kernel.shape.rows, kernel.shape.columns()].repeat(2).into_iter().enumerate() {
                let offset = Affine::iterator(count + place);
                constraints.extend([offset.times(-1).offset(size - 1), offset].map(|sum| scop.is_not_negative(&sum)));
            }
            clean = clean
                .subtract(&scop.set(count + 4, &constraints).project_out(Dimension::Out, count, 4).without_locals());
        }
        let pieces = clean.intersect_parameters(self.known).coalesce().gist(domain).plain_pieces()?;
        let sums = |constraint: &Constraint| {
            let sum = Affine::of_row(&constraint.factors, scop.parameters.len());
            constraint.is_equality.then(|| sum.times(-1)).into_iter().chain([sum])
        };
        let mut clean: Vec<Vec<Affine>> = pieces.iter().map(|piece| piece.iter().flat_map(sums).collect()).collect();
        clean.sort_by_key(Vec::len);
        clean.truncate(MAX_PIECES);
        Ok(Placed { kernel: kernel.clone(), corner, clean })
    }

    /// A convex piece of the domain that holds the corners of a block holds all of it.
    fn full_blocks(&self, kernel: &Kernel, corner: &[Affine]) -> Result<Set> {
        let (scop, mut full) = (self.scop, self.scop.space.of_sets(self.axes.len()).empty());
        let (last_row, last_column) = (kernel.shape.rows - 1, kernel.shape.columns() - 1);
        let corners = [[0, 0], [last_row, 0], [0, last_column], [last_row, last_column]];
        let corners = corners.map(|offsets| moved(kernel, corner, offsets.map(Affine::number)));
        for piece in scop.statements[kernel.statement].domain.plain_pieces()? {
            let at = |constraint: &Constraint, point: &[Affine]| {
                let sum = Affine::of_row(&constraint.factors, scop.parameters.len()).substitute(point);
                Constraint { is_equality: constraint.is_equality, ..scop.is_zero(&sum) }
            };
            let constraints: Vec<_> =
                piece.iter().flat_map(|it| corners.iter().map(move |point| at(it, point))).collect();
            full = full.union(&scop.set(self.axes.len(), &constraints));
        }
        Ok(full)
    }
}

/// The iteration so many rows and columns from a corner.
fn moved(kernel: &Kernel, corner: &[Affine], [rows, columns]: [Affine; 2]) -> Vec<Affine> {
    let mut point = corner.to_vec();
    for (iterator, offset) in [(kernel.row, rows), (Some(kernel.column), columns)] {
        if let Some(iterator) = iterator {
            point[iterator] = point[iterator].plus(1, &offset);
        }
    }
    point
}
