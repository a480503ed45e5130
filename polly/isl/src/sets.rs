//! Sets of integer points, and relations between them.

use std::ffi::{CStr, CString};
use std::fmt;

use crate::Dimension::{self, *};
use crate::binding::{Context, Error, Result, bind, objects};

objects! {
    /// The parameters and the numbers of variables.
    pub Space = "isl_space";
    pub Set = "isl_set";
    pub Map = "isl_map";
    BasicSet = "isl_basic_set";
    BasicSets = "isl_basic_set_list";
    BasicMap = "isl_basic_map";
    Matrix = "isl_mat";
    pub(crate) Number = "isl_val";
}

/// That a sum is zero, or else not negative. The factors are those of one, the parameters, the inputs and the outputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constraint {
    pub factors: Vec<i64>,
    pub is_equality: bool,
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).expect("there is no null byte left")
}

bind!(Context {
    keep fn parameter_space(count: usize) -> Space = isl_space_params_alloc;
    keep fn matrix(rows: usize, columns: usize) -> Matrix = isl_mat_alloc;
    keep pub(crate) fn number(value: i64) -> Number = isl_val_int_from_si;
    keep fn read_set(text: &CStr) -> Set = isl_set_read_from_str;
    keep fn read_map(text: &CStr) -> Map = isl_map_read_from_str;
});

bind!(Number {
    keep fn is_integer() -> Result<bool> = isl_val_is_int;
    keep fn chunks(bytes: u64) -> Result<usize> = isl_val_n_abs_num_chunks;
    keep fn numerator() -> i64 = isl_val_get_num_si;
});

impl Number {
    /// `None` for a fraction, an infinity and what may not fit.
    pub(crate) fn get(&self) -> Result<Option<i64>> {
        Ok((self.is_integer()? && self.chunks(1)? < size_of::<i64>()).then(|| self.numerator()))
    }

    pub(crate) fn require(&self) -> Result<i64> {
        self.get()?.ok_or(Error::Failed)
    }
}

bind!(Matrix {
    take fn with_small(row: usize, column: usize, value: i32) -> Matrix = isl_mat_set_element_si;
    take fn with(row: usize, column: usize, value: &Number) -> Matrix = isl_mat_set_element_val;
    keep fn get(row: usize, column: usize) -> Number = isl_mat_get_element_val;
    keep fn rows() -> Result<usize> = isl_mat_rows;
    keep fn columns() -> Result<usize> = isl_mat_cols;
});

bind!(Space {
    take fn add(kind: Dimension, count: usize) -> Space = isl_space_add_dims;
    take fn set_from_parameters() -> Space = isl_space_set_from_params;
    take fn map_from_set() -> Space = isl_space_map_from_set;
    take fn name_variable(kind: Dimension, place: usize, name: &CStr) -> Space = isl_space_set_dim_name;
    take fn name_tuple(kind: Dimension, name: &CStr) -> Space = isl_space_set_tuple_name;
    take fn basic_set(equalities: &Matrix, others: &Matrix, first: Dimension, second: Dimension, third: Dimension,
        fourth: Dimension) -> BasicSet = isl_basic_set_from_constraint_matrices;
    #[expect(clippy::too_many_arguments, reason = "isl's function has them")]
    take fn basic_map(equalities: &Matrix, others: &Matrix, first: Dimension, second: Dimension, third: Dimension,
        fourth: Dimension, fifth: Dimension) -> BasicMap = isl_basic_map_from_constraint_matrices;
    take pub fn universe() -> Set = isl_set_universe;
    take pub fn empty() -> Set = isl_set_empty;
    take pub fn empty_map() -> Map = isl_map_empty;
    /// For the space of a set: from each point to all that follow it.
    take pub fn lexicographic_order() -> Map = isl_map_lex_lt;
    keep pub fn count(kind: Dimension) -> Result<usize> = isl_space_dim;
});

impl Space {
    /// One of nothing but parameters, which those below are made from.
    pub fn new(context: &Context) -> Space {
        context.parameter_space(0)
    }

    /// With more parameters, named by `letter` and their number.
    pub fn with_parameters(&self, letter: char, count: usize) -> Space {
        let first = self.count(Parameter).unwrap_or(0);
        (0..count).fold(self.clone().add(Parameter, count), |space, number| {
            space.name_variable(Parameter, first + number, &c_string(&format!("{letter}{number}")))
        })
    }

    pub fn of_sets(&self, variables: usize) -> Space {
        self.clone().set_from_parameters().add(Out, variables)
    }

    pub fn of_maps(&self, inputs: usize, outputs: usize) -> Space {
        self.clone().set_from_parameters().map_from_set().add(In, inputs).add(Out, outputs)
    }

    pub fn named(self, name: &str) -> Space {
        self.name_tuple(Out, &c_string(name))
    }

    pub fn set(self, constraints: &[Constraint]) -> Set {
        let [equalities, others] = self.matrices(constraints);
        self.basic_set(&equalities, &others, Constant, Parameter, Out, Local).into_set()
    }

    pub fn map(self, constraints: &[Constraint]) -> Map {
        let [equalities, others] = self.matrices(constraints);
        self.basic_map(&equalities, &others, Constant, Parameter, In, Out, Local).into_map()
    }

    fn matrices(&self, constraints: &[Constraint]) -> [Matrix; 2] {
        let columns = 1 + [Parameter, In, Out].iter().map(|&kind| self.count(kind).unwrap_or(0)).sum::<usize>();
        [true, false].map(|is_equality| {
            let rows = || constraints.iter().filter(|it| it.is_equality == is_equality);
            let mut matrix = self.context.matrix(rows().count(), columns);
            for (row, constraint) in rows().enumerate() {
                for column in 0..columns {
                    let factor = constraint.factors.get(column).copied().unwrap_or(0);
                    matrix = match i32::try_from(factor) {
                        Ok(small) => matrix.with_small(row, column, small),
                        Err(_) => matrix.with(row, column, &self.context.number(factor)),
                    };
                }
            }
            matrix
        })
    }
}

bind!(BasicSet {
    take fn into_set() -> Set = isl_set_from_basic_set;
    keep fn count(kind: Dimension) -> Result<usize> = isl_basic_set_dim;
    keep fn equalities(first: Dimension, second: Dimension, third: Dimension, fourth: Dimension) -> Matrix
        = isl_basic_set_equalities_matrix;
    keep fn inequalities(first: Dimension, second: Dimension, third: Dimension, fourth: Dimension) -> Matrix
        = isl_basic_set_inequalities_matrix;
});

bind!(BasicSets {
    keep fn len() -> Result<usize> = isl_basic_set_list_size;
    keep fn get(index: usize) -> BasicSet = isl_basic_set_list_get_at;
});

bind!(BasicMap {
    take fn into_map() -> Map = isl_map_from_basic_map;
});

bind!(Set {
    take pub fn intersect(other: &Set) -> Set = isl_set_intersect;
    take pub fn intersect_parameters(parameters: &Set) -> Set = isl_set_intersect_params;
    take pub fn union(other: &Set) -> Set = isl_set_union;
    take pub fn subtract(other: &Set) -> Set = isl_set_subtract;
    take pub fn complement() -> Set = isl_set_complement;
    take pub fn apply(map: &Map) -> Set = isl_set_apply;
    /// The same points in fewer pieces.
    take pub fn coalesce() -> Set = isl_set_coalesce;
    /// A simpler set with the same points within `context`.
    take pub fn gist(context: &Set) -> Set = isl_set_gist;
    /// The values of the parameters for which it has a point.
    take pub fn parameters() -> Set = isl_set_params;
    /// A set that holds it and has no existential variables.
    take pub fn without_locals() -> Set = isl_set_remove_divs;
    take pub fn project_out(kind: Dimension, first: usize, count: usize) -> Set = isl_set_project_out;
    /// Lets these variables take any value.
    take pub fn eliminate(kind: Dimension, first: usize, count: usize) -> Set = isl_set_eliminate;
    take pub fn add(kind: Dimension, count: usize) -> Set = isl_set_add_dims;
    take pub fn align(parameters: &Space) -> Set = isl_set_align_params;
    take fn flatten() -> Set = isl_set_flatten;
    take fn simple_hull() -> BasicSet = isl_set_simple_hull;
    take fn affine_hull() -> BasicSet = isl_set_affine_hull;
    take fn name_tuple(name: &CStr) -> Set = isl_set_set_tuple_name;
    take fn least(place: usize) -> Number = isl_set_dim_min_val;
    take fn greatest(place: usize) -> Number = isl_set_dim_max_val;
    keep pub fn is_empty() -> Result<bool> = isl_set_is_empty;
    keep pub fn is_subset(other: &Set) -> Result<bool> = isl_set_is_subset;
    keep pub fn is_equal(other: &Set) -> Result<bool> = isl_set_is_equal;
    /// For each value of the parameters.
    keep pub fn is_bounded() -> Result<bool> = isl_set_is_bounded;
    keep pub fn piece_count() -> Result<usize> = isl_set_n_basic_set;
    keep pub fn space() -> Space = isl_set_get_space;
    keep fn pieces() -> BasicSets = isl_set_get_basic_set_list;
    keep fn text() -> String = isl_set_to_str;
});

impl Set {
    /// `None` if `text` is not a set in isl's notation.
    pub fn parse(context: &Context, text: &str) -> Result<Option<Set>> {
        context.attempt(|| {
            let set = context.read_set(&c_string(text));
            set.piece_count().map(|_| set)
        })
    }

    pub fn named(self, name: &str) -> Set {
        self.name_tuple(&c_string(name))
    }

    /// A convex set that holds it, bounded by translates of its own constraints.
    pub fn hull(self) -> Set {
        self.simple_hull().into_set()
    }

    /// The smallest lattice that holds it.
    pub fn lattice(self) -> Set {
        self.affine_hull().into_set()
    }

    /// The least and the greatest value of a variable, if they do not depend on the parameters.
    pub fn constant_range(&self, place: usize) -> Result<Option<[i64; 2]>> {
        let Some(greatest) = self.clone().greatest(place).get()? else { return Ok(None) };
        Ok(self.clone().least(place).get()?.map(|least| [least, greatest]))
    }

    /// The convex pieces whose union it is, but for those with existential variables.
    pub fn plain_pieces(&self) -> Result<Vec<Vec<Constraint>>> {
        let (list, mut pieces) = (self.pieces(), Vec::new());
        for piece in (0..list.len()?).map(|index| list.get(index)) {
            if piece.count(Local)? > 0 {
                continue;
            }
            let mut constraints = Vec::new();
            let equalities = piece.equalities(Constant, Parameter, Out, Local);
            let inequalities = piece.inequalities(Constant, Parameter, Out, Local);
            for (matrix, is_equality) in [(equalities, true), (inequalities, false)] {
                for row in 0..matrix.rows()? {
                    let factors = (0..matrix.columns()?).map(|column| matrix.get(row, column).require());
                    constraints.push(Constraint { factors: factors.collect::<Result<_>>()?, is_equality });
                }
            }
            pieces.push(constraints);
        }
        Ok(pieces)
    }
}

bind!(Map {
    take pub fn intersect(other: &Map) -> Map = isl_map_intersect;
    take pub fn intersect_domain(set: &Set) -> Map = isl_map_intersect_domain;
    take pub fn intersect_range(set: &Set) -> Map = isl_map_intersect_range;
    take pub fn union(other: &Map) -> Map = isl_map_union;
    take pub fn subtract(other: &Map) -> Map = isl_map_subtract;
    /// This relation and then `next`.
    take pub fn then(next: &Map) -> Map = isl_map_apply_range;
    take fn wrap_in_set() -> Set = isl_map_wrap;
    take pub fn reverse() -> Map = isl_map_reverse;
    take pub fn domain() -> Set = isl_map_domain;
    take pub fn range() -> Set = isl_map_range;
    take pub fn coalesce() -> Map = isl_map_coalesce;
    /// From each point to the last of its images.
    take pub fn lexicographic_maximum() -> Map = isl_map_lexmax;
    take pub fn without_locals() -> Map = isl_map_remove_divs;
    take pub fn project_out(kind: Dimension, first: usize, count: usize) -> Map = isl_map_project_out;
    take pub fn align(parameters: &Space) -> Map = isl_map_align_params;
    take pub fn unnamed(kind: Dimension) -> Map = isl_map_reset_tuple_id;
    take fn name_tuple(kind: Dimension, name: &CStr) -> Map = isl_map_set_tuple_name;
    keep pub fn is_empty() -> Result<bool> = isl_map_is_empty;
    keep pub fn is_subset(other: &Map) -> Result<bool> = isl_map_is_subset;
    keep pub fn is_equal(other: &Map) -> Result<bool> = isl_map_is_equal;
    keep pub fn is_single_valued() -> Result<bool> = isl_map_is_single_valued;
    keep pub fn count(kind: Dimension) -> Result<usize> = isl_map_dim;
    keep fn text() -> String = isl_map_to_str;
});

impl Map {
    /// `None` if `text` is not a relation in isl's notation.
    pub fn parse(context: &Context, text: &str) -> Result<Option<Map>> {
        context.attempt(|| {
            let map = context.read_map(&c_string(text));
            map.count(Out).map(|_| map)
        })
    }

    /// Its pairs as points, the inputs first.
    pub fn into_set(self) -> Set {
        self.wrap_in_set().flatten()
    }

    pub fn named(self, kind: Dimension, name: &str) -> Map {
        self.name_tuple(kind, &c_string(name))
    }
}

impl fmt::Display for Set {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text())
    }
}

impl fmt::Display for Map {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at_least_zero(factors: &[i64]) -> Constraint {
        Constraint { factors: factors.to_vec(), is_equality: false }
    }

    /// `0 <= x < p0`
    fn interval(context: &Context) -> Set {
        let space = Space::new(context).with_parameters('p', 1);
        space.of_sets(1).set(&[at_least_zero(&[0, 0, 1]), at_least_zero(&[-1, 1, -1])])
    }

    #[test]
    fn constraints_come_back() {
        let Ok(()) = crate::load() else { return };
        let set = interval(&Context::new(0));
        assert_eq!(set.to_string(), "[p0] -> { [i0] : 0 <= i0 < p0 }");
        assert_eq!(set.parameters().plain_pieces(), Ok(vec![vec![at_least_zero(&[-1, 1])]]));
    }

    #[test]
    fn no_question_is_answered_past_the_budget() {
        let Ok(()) = crate::load() else { return };
        assert_eq!(interval(&Context::new(1)).complement().is_empty(), Err(Error::OverBudget));
    }

    #[test]
    fn a_failed_attempt_is_forgotten() {
        let Ok(()) = crate::load() else { return };
        let context = Context::new(0);
        assert!(matches!(Map::parse(&context, "{ [i] -> "), Ok(None)));
        assert_eq!(interval(&context).is_empty(), Ok(false));
    }
}
