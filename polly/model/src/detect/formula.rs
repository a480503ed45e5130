//! Conditions on iterators and parameters, as they wait to become sets.

use crate::Affine;

/// An affine sum, plus multiples of entries of the nest's list of [`Derived`] numbers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sum {
    pub affine: Affine,
    pub derived: Vec<(usize, i64)>,
}

/// What is not affine, but affine in pieces.
#[derive(Clone, Debug)]
pub(crate) enum Derived {
    Minimum(Sum, Sum),
    Maximum(Sum, Sum),
    /// By a positive number, rounded down.
    Floor(Sum, i64),
    /// The same, rounded towards zero.
    Quotient(Sum, i64),
    Choice(Formula, Sum, Sum),
}

#[derive(Clone, Debug)]
pub(crate) enum Formula {
    NotNegative(Sum),
    Zero(Sum),
    NotZero(Sum),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

impl From<Affine> for Sum {
    fn from(affine: Affine) -> Sum {
        Sum { affine, derived: Vec::new() }
    }
}

impl Sum {
    /// `self + scale * other`
    pub fn plus(&self, scale: i64, other: &Sum) -> Sum {
        let scaled = other.derived.iter().map(|&(entry, factor)| (entry, scale * factor));
        let derived = self.derived.iter().copied().chain(scaled).collect();
        Sum { affine: self.affine.plus(scale, &other.affine), derived }
    }

    pub fn negated(&self) -> Sum {
        Sum::default().plus(-1, self)
    }

    pub fn offset(&self, amount: i64) -> Sum {
        Sum { affine: self.affine.offset(amount), derived: self.derived.clone() }
    }
}

impl Derived {
    pub fn divisor(&self) -> Option<i64> {
        match *self {
            Derived::Floor(_, divisor) | Derived::Quotient(_, divisor) => Some(divisor),
            _ => None,
        }
    }
}

impl Formula {
    pub fn negated(&self) -> Formula {
        let each = |parts: &[Formula]| parts.iter().map(Formula::negated).collect();
        match self {
            Formula::NotNegative(sum) => Formula::NotNegative(sum.negated().offset(-1)),
            Formula::Zero(sum) => Formula::NotZero(sum.clone()),
            Formula::NotZero(sum) => Formula::Zero(sum.clone()),
            Formula::All(parts) => Formula::Any(each(parts)),
            Formula::Any(parts) => Formula::All(each(parts)),
        }
    }

    pub fn within(sum: &Sum, least: i64, greatest: i64) -> Formula {
        Formula::All(vec![
            Formula::NotNegative(sum.offset(-least)),
            Formula::NotNegative(sum.negated().offset(greatest)),
        ])
    }
}
