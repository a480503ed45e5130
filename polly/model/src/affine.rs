//! Sums of iterators and parameters with constant factors.

use std::fmt;

use smallvec::SmallVec;

type Factors = SmallVec<[i64; 4]>;

/// Iterators are numbered by the depth of their loop. Neither list ends in zero, so a sum means the same in all
/// statements within its loops, and equal sums compare equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Affine {
    iterators: Factors,
    parameters: Factors,
    pub constant: i64,
}

fn unit(place: usize) -> Factors {
    (0..=place).map(|it| i64::from(it == place)).collect()
}

fn trimmed(mut factors: Factors) -> Factors {
    factors.truncate(factors.iter().rposition(|&factor| factor != 0).map_or(0, |last| last + 1));
    factors
}

fn combined(left: &[i64], scale: i64, right: &[i64]) -> Factors {
    let at = |factors: &[i64], place: usize| factors.get(place).copied().unwrap_or(0);
    trimmed((0..left.len().max(right.len())).map(|place| at(left, place) + scale * at(right, place)).collect())
}

impl Affine {
    pub fn number(constant: i64) -> Affine {
        Affine { constant, ..Affine::default() }
    }

    pub fn iterator(depth: usize) -> Affine {
        Affine { iterators: unit(depth), ..Affine::default() }
    }

    pub fn parameter(number: usize) -> Affine {
        Affine { parameters: unit(number), ..Affine::default() }
    }

    /// The inverse of [`Affine::row`].
    pub fn of_row(row: &[i64], parameter_count: usize) -> Affine {
        let (parameters, iterators) = row[1..].split_at(parameter_count);
        Affine { iterators: trimmed(iterators.into()), parameters: trimmed(parameters.into()), constant: row[0] }
    }

    pub fn factor(&self, depth: usize) -> i64 {
        self.iterators.get(depth).copied().unwrap_or(0)
    }

    pub fn iterators(&self) -> &[i64] {
        &self.iterators
    }

    pub fn parameters(&self) -> &[i64] {
        &self.parameters
    }

    /// How many loops must be around it.
    pub fn depth(&self) -> usize {
        self.iterators.len()
    }

    pub fn as_number(&self) -> Option<i64> {
        (self.iterators.is_empty() && self.parameters.is_empty()).then_some(self.constant)
    }

    /// `self + scale * other`
    pub fn plus(&self, scale: i64, other: &Affine) -> Affine {
        Affine {
            iterators: combined(&self.iterators, scale, &other.iterators),
            parameters: combined(&self.parameters, scale, &other.parameters),
            constant: self.constant + scale * other.constant,
        }
    }

    pub fn times(&self, scale: i64) -> Affine {
        Affine::default().plus(scale, self)
    }

    pub fn offset(&self, amount: i64) -> Affine {
        Affine { constant: self.constant + amount, ..self.clone() }
    }

    /// With each iterator numbered higher by `count`, as for the outputs of a relation with so many inputs.
    pub fn shifted(&self, count: usize) -> Affine {
        let iterators = std::iter::repeat_n(0, count).chain(self.iterators.iter().copied()).collect();
        Affine { iterators: trimmed(iterators), ..self.clone() }
    }

    /// With a sum in the place of each iterator.
    pub fn substitute(&self, sums: &[Affine]) -> Affine {
        let rest = Affine { iterators: Factors::new(), ..self.clone() };
        self.iterators.iter().zip(sums).fold(rest, |total, (&factor, sum)| total.plus(factor, sum))
    }

    /// The factors in isl's order.
    pub fn row(&self, parameter_count: usize) -> Vec<i64> {
        let mut row = vec![self.constant];
        row.extend(&self.parameters);
        row.resize(1 + parameter_count, 0);
        row.extend(&self.iterators);
        row
    }
}

impl fmt::Display for Affine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let named = |letter: char| move |(place, &factor): (usize, &i64)| (factor, format!("{letter}{place}"));
        let iterators = self.iterators.iter().enumerate().map(named('i'));
        let terms = iterators.chain(self.parameters.iter().enumerate().map(named('p')));
        let mut text = String::new();
        for (factor, name) in terms.chain([(self.constant, String::new())]).filter(|term| term.0 != 0) {
            text += [["", "-"], [" + ", " - "]][usize::from(!text.is_empty())][usize::from(factor < 0)];
            if factor.unsigned_abs() != 1 || name.is_empty() {
                text += &factor.unsigned_abs().to_string();
            }
            text += &name;
        }
        out.write_str(if text.is_empty() { "0" } else { &text })
    }
}
