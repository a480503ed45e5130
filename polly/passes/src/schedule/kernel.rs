//! Register blocks for statements that accumulate, such as `c[i][j] += a[i][k] * b[k][j]`.
//!
//! A block of some rows (`i`) and columns (`j`) of the target stays in vector registers while the loop over `k` runs.
//! Each element still receives its updates in their order, so the result is the same to the bit. Nothing is asked of
//! the operations but that they exist for vectors, and a product of a matrix and a vector is a block of one row.

use std::fmt;

use llc_ir::{CastOp, Intrinsic, Operation, Type, VectorUnit};
use llc_opt_core::View;
use llc_polly_model::{Access, Expression, Kind, Scop, Statement};

use super::tree::Row;

/// How many rows of an array are read at once, at most, to fill vectors with a column.
const MAX_GATHERED: i64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub rows: i64,
    pub vectors: i64,
    /// One if the statement cannot be vectorized.
    pub lanes: i64,
}

#[derive(Clone)]
pub struct Kernel {
    pub statement: usize,
    pub shape: Shape,
    /// The statement's iterators that go along the rows, along the columns and through the updates of an element.
    pub row: Option<usize>,
    pub column: usize,
    pub update: usize,
}

/// Which members of a band play those parts.
#[derive(Clone, Copy)]
pub struct Roles {
    pub row: Option<usize>,
    pub column: usize,
    pub update: usize,
}

impl Shape {
    pub fn columns(self) -> i64 {
        self.vectors * self.lanes
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Shape { rows, vectors, lanes } = self.shape;
        write!(out, "S{} in {rows} x {vectors} registers of {lanes}", self.statement)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stride {
    None,
    Unit,
    /// To the element before.
    Backward,
    Far,
}

/// How an access moves when an iterator grows by one.
pub fn stride(access: &Access, iterator: usize) -> Stride {
    let Some((last, outer)) = access.subscripts.split_last() else { return Stride::None };
    match last.factor(iterator) {
        _ if outer.iter().any(|subscript| subscript.factor(iterator) != 0) => Stride::Far,
        0 => Stride::None,
        1 => Stride::Unit,
        -1 => Stride::Backward,
        _ => Stride::Far,
    }
}

pub fn varies(expression: &Expression, iterator: usize) -> bool {
    expression.parts().any(|part| match &part.kind {
        Kind::Index(sum, _) => sum.factor(iterator) != 0,
        Kind::Read(access) => stride(access, iterator) != Stride::None,
        _ => false,
    })
}

impl Roles {
    /// Going by one statement: the columns are where its target is contiguous, and the updates where it stays.
    pub fn of(scop: &Scop, index: usize, band: &[Row]) -> Option<Roles> {
        let along = |member: &usize| band[*member].leader(index).map(|it| stride(&scop.statements[index].target, it));
        let (updates, mut moving): (Vec<usize>, Vec<usize>) =
            (0..band.len()).partition(|it| along(it) == Some(Stride::None));
        moving.sort_by_key(|member| along(member) == Some(Stride::Unit));
        match (&updates[..], &moving[..]) {
            (&[update], &[column]) => Some(Roles { row: None, column, update }),
            (&[update], &[row, column]) => Some(Roles { row: Some(row), column, update }),
            _ => None,
        }
    }
}

impl Kernel {
    /// For a band that starts at `depth`.
    pub fn new(
        view: View,
        unit: Option<VectorUnit>,
        scop: &Scop,
        index: usize,
        band: &[Row],
        roles: Roles,
        depth: usize,
    ) -> Option<Kernel> {
        let statement = &scop.statements[index];
        let iterator = |member: usize| {
            let (sum, leader) = (band[member].of(index), band[member].leader(index)?);
            (leader >= depth && sum.factor(leader) == 1 && sum.iterators()[..leader].iter().all(|&it| it == 0))
                .then_some(leader)
        };
        let row = roles.row.map_or(Some(None), |member| iterator(member).map(Some))?;
        let (column, update) = (iterator(roles.column)?, iterator(roles.update)?);
        // Each of the two has a subscript to itself, so that the elements of a block are distinct.
        let is_alone = |own: usize, other: Option<usize>| {
            statement
                .target
                .subscripts
                .iter()
                .any(|it| it.factor(own) != 0 && other.is_none_or(|other| it.factor(other) == 0))
        };
        let is_neighbour = |read: &Access| {
            read.array == statement.target.array && *read != statement.target && stride(read, update) == Stride::None
        };
        let fits = statement.depth() == depth + band.len()
            && statement.guard.is_none()
            && !statement.sets_errno()
            && statement.value.reads().any(|read| *read == statement.target)
            && stride(&statement.target, update) == Stride::None
            && !statement.value.reads().any(is_neighbour)
            && is_alone(column, row)
            && row.is_none_or(|row| is_alone(row, Some(column)));
        fits.then(|| Kernel {
            statement: index,
            shape: shape(view, unit, statement, row.is_some(), column),
            row,
            column,
            update,
        })
    }
}

/// Half of the registers hold the block, which also hides the latency of the additions.
fn shape(view: View, unit: Option<VectorUnit>, statement: &Statement, has_rows: bool, column: usize) -> Shape {
    let ty = statement.target.ty;
    let unit = unit.filter(|_| is_lane(ty) && has_vector_form(view, &statement.value, column));
    let Some(unit) = unit else { return Shape { rows: if has_rows { 2 } else { 1 }, vectors: 4, lanes: 1 } };
    let lanes = i64::from(if ty.is_float() { unit.float_bits } else { unit.integer_bits } / ty.bits()).max(1);
    let gathers = statement.value.reads().any(|read| !matches!(stride(read, column), Stride::None | Stride::Unit));
    let (rows, vectors) = if has_rows { (4, i64::from(unit.registers / 8).max(1)) } else { (1, 4) };
    Shape { rows, vectors: if gathers { vectors.min(MAX_GATHERED / lanes).max(1) } else { vectors }, lanes }
}

fn is_lane(ty: Type) -> bool {
    [Type::F32, Type::F64, Type::I8, Type::I16, Type::I32, Type::I64].contains(&ty)
}

pub fn has_vector_form(view: View, expression: &Expression, iterator: usize) -> bool {
    use Intrinsic::*;
    let is_regular = match &expression.kind {
        _ if !varies(expression, iterator) => return true,
        Kind::Read(access) => is_lane(access.ty),
        &Kind::Instruction(instruction) => {
            let is_plain = |&value: &llc_ir::Value| is_lane(view.ty(value)) || view.ty(value) == Type::I1;
            let operands = match (view.operation(instruction), view.called_intrinsic(instruction)) {
                (Operation::Binary(op), _) if op.is_division() || op == llc_ir::BinaryOp::FRem => return false,
                (Operation::Cast(CastOp::BitCast), _) => return false,
                (Operation::Binary(_) | Operation::Cast(_) | Operation::FNeg | Operation::Select, _)
                | (Operation::ICmp(_) | Operation::FCmp(_), _) => view.function.operands(instruction),
                (_, Some(FMulAdd | Fma | Fabs | Sqrt | SMin | SMax | UMin | UMax)) => {
                    view.function.arguments_of(instruction)
                }
                _ => return false,
            };
            is_plain(&instruction) && operands.iter().all(is_plain)
        }
        _ => false,
    };
    is_regular && expression.operands.iter().all(|operand| has_vector_form(view, operand, iterator))
}
