//! Polynomials over the integers. Addresses need them, since a row's length times an iterator is not affine.

use smallvec::{SmallVec, smallvec};

/// Larger polynomials are no addresses.
const MAX_TERMS: usize = 16;
const MAX_DEGREE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Atom {
    Parameter(usize),
    /// Of the loop at this depth.
    Iterator(usize),
    /// An entry of the nest's list of minima, quotients and the like.
    Derived(usize),
}

/// A sorted product. The empty one is 1.
pub(crate) type Monomial = SmallVec<[Atom; 2]>;

/// Its terms are sorted by falling degree, and none is zero. An operation gives `None` if its result is too large.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Polynomial(Vec<(Monomial, i64)>);

impl From<i64> for Polynomial {
    fn from(number: i64) -> Polynomial {
        Polynomial((number != 0).then(|| (Monomial::new(), number)).into_iter().collect())
    }
}

impl From<Atom> for Polynomial {
    fn from(atom: Atom) -> Polynomial {
        Polynomial(vec![(smallvec![atom], 1)])
    }
}

impl Polynomial {
    fn of_terms(mut terms: Vec<(Monomial, i64)>) -> Option<Polynomial> {
        terms.sort_by(|left, right| right.0.len().cmp(&left.0.len()).then_with(|| left.0.cmp(&right.0)));
        let mut merged: Vec<(Monomial, i64)> = Vec::new();
        for (monomial, factor) in terms {
            match merged.last_mut() {
                Some(last) if last.0 == monomial => last.1 = last.1.checked_add(factor)?,
                _ => merged.push((monomial, factor)),
            }
        }
        merged.retain(|term| term.1 != 0);
        Some(Polynomial(merged)).filter(|it| it.0.len() <= MAX_TERMS && it.degree() <= MAX_DEGREE)
    }

    pub fn terms(&self) -> &[(Monomial, i64)] {
        &self.0
    }

    pub fn degree(&self) -> usize {
        self.0.first().map_or(0, |term| term.0.len())
    }

    /// The factor of its first term.
    pub fn leading(&self) -> i64 {
        self.0.first().map_or(0, |term| term.1)
    }

    pub fn as_number(&self) -> Option<i64> {
        (self.degree() == 0).then(|| self.leading())
    }

    /// `self + scale * other`
    pub fn plus(&self, scale: i64, other: &Polynomial) -> Option<Polynomial> {
        let scaled = other.0.iter().map(|(monomial, factor)| Some((monomial.clone(), factor.checked_mul(scale)?)));
        Polynomial::of_terms(self.0.iter().cloned().map(Some).chain(scaled).collect::<Option<_>>()?)
    }

    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        let mut terms = Vec::new();
        for (left, right) in self.0.iter().flat_map(|left| other.0.iter().map(move |right| (left, right))) {
            let mut monomial: Monomial = left.0.iter().chain(&right.0).copied().collect();
            monomial.sort_unstable();
            terms.push((monomial, left.1.checked_mul(right.1)?));
        }
        Polynomial::of_terms(terms)
    }

    /// The terms that `divisor` divides, divided by it.
    pub fn cofactor(&self, divisor: &[Atom]) -> Option<Polynomial> {
        let divided = |(monomial, factor): &(Monomial, i64)| {
            let mut rest = monomial.clone();
            for atom in divisor {
                rest.remove(rest.iter().position(|other| other == atom)?);
            }
            Some((rest, *factor))
        };
        Polynomial::of_terms(self.0.iter().filter_map(divided).collect())
    }

    /// A quotient and a remainder whose factors are as small as can be, by a divisor that leads with a positive factor.
    pub fn divide(&self, divisor: &Polynomial) -> Option<(Polynomial, Polynomial)> {
        let (leading, scale) = divisor.0.first()?;
        let (mut quotient, mut rest) = (Polynomial::default(), self.clone());
        for _ in 0..MAX_DEGREE {
            let nearest = |(monomial, factor): (Monomial, i64)| {
                Some((monomial, factor.checked_add(scale / 2)?.div_euclid(*scale)))
            };
            let more =
                Polynomial::of_terms(rest.cofactor(leading)?.0.into_iter().map(nearest).collect::<Option<_>>()?)?;
            (quotient, rest) = (quotient.plus(1, &more)?, rest.plus(-1, &more.times(divisor)?)?);
        }
        Some((quotient, rest))
    }

    pub fn divide_exactly(&self, divisor: &Polynomial) -> Option<Polynomial> {
        self.divide(divisor).filter(|(_, rest)| rest.0.is_empty()).map(|(quotient, _)| quotient)
    }
}
