//! Sums of multiples of values that do not change in a loop.
//!
//! All arithmetic wraps. A sum has no type of its own: terms that are wider than its use are truncated.

use llc_ir::{Body, Value};
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    Value(Value),
    Product(Value, Value),
    /// The [distance](super::exit::Counter::distance) that the loop's narrow counter covers, zero-extended.
    Distance,
}

pub type Terms = SmallVec<[(Term, i64); 2]>;

#[derive(Default, PartialEq, Eq)]
pub struct Linear {
    /// Sorted, each with a factor other than zero.
    pub terms: Terms,
    pub constant: i64,
}

impl Clone for Linear {
    fn clone(&self) -> Linear {
        Linear { terms: Terms::from_slice(&self.terms), constant: self.constant }
    }
}

impl Linear {
    pub fn constant(constant: i64) -> Linear {
        Linear { terms: Terms::new(), constant }
    }

    pub fn term(term: Term, factor: i64) -> Linear {
        Linear { terms: smallvec![(term, factor)], constant: 0 }
    }

    /// `None` for `undef`, which would not cancel against itself.
    pub fn of(body: &Body, value: Value) -> Option<Linear> {
        match body.as_signed(value) {
            Some(constant) => Some(Linear::constant(constant)),
            None => (!body.is_undefined(value)).then(|| Linear::term(Term::Value(value), 1)),
        }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The value that is the only term, if its factor is 1.
    pub fn sole_value(&self) -> Option<Value> {
        if let [(Term::Value(value), 1)] = *self.terms { Some(value) } else { None }
    }

    /// Adds `factor` times `other`.
    pub fn add(&mut self, other: &Linear, factor: i64) {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        for &(term, own_factor) in &other.terms {
            let added = own_factor.wrapping_mul(factor);
            let place = self.terms.iter().position(|known| known.0 >= term).unwrap_or(self.terms.len());
            match self.terms.get_mut(place).filter(|known| known.0 == term) {
                Some((_, known)) if known.wrapping_add(added) != 0 => *known = known.wrapping_add(added),
                Some(_) => drop(self.terms.remove(place)),
                None if added != 0 => self.terms.insert(place, (term, added)),
                None => {}
            }
        }
    }

    pub fn plus(&self, other: &Linear, factor: i64) -> Linear {
        let mut sum = self.clone();
        sum.add(other, factor);
        sum
    }

    pub fn times(&self, factor: i64) -> Linear {
        Linear::default().plus(self, factor)
    }

    /// `None` if that would make a product of three values.
    pub fn times_value(&self, value: Value) -> Option<Linear> {
        let mut product = Linear::term(Term::Value(value), 1).times(self.constant);
        for &(term, factor) in &self.terms {
            let Term::Value(other) = term else { return None };
            product.add(&Linear::term(Term::Product(value.min(other), value.max(other)), 1), factor);
        }
        Some(product)
    }

    /// The form in which sums that are equal in their low `bits` compare equal.
    pub fn wrapped(mut self, bits: u32) -> Linear {
        if bits < 64 {
            self.constant = wrap(self.constant, bits);
            self.terms.retain(|(_, factor)| {
                *factor = wrap(*factor, bits);
                *factor != 0
            });
        }
        self
    }

    /// The number of times that `unit` goes into this sum, if nothing is left over.
    pub fn ratio_to(&self, unit: &Linear) -> Option<i64> {
        let leading = |sum: &Linear| sum.terms.first().map_or(sum.constant, |&(_, factor)| factor);
        let ratio = match (leading(self), leading(unit)) {
            (own, other) if own == other => 1,
            (own, 1) => own,
            (own, other) => own.checked_div(other)?,
        };
        let matches = |(own, other): (&(Term, i64), &(Term, i64))| *own == (other.0, other.1.wrapping_mul(ratio));
        let is_exact = self.constant == unit.constant.wrapping_mul(ratio)
            && self.terms.len() == unit.terms.len()
            && self.terms.iter().zip(&unit.terms).all(matches);
        (is_exact && ratio != 0).then_some(ratio)
    }

    /// The pointer from which a sum of pointer type is derived.
    pub fn root(&self, body: &Body) -> Option<Value> {
        self.terms.iter().find_map(|&term| match term {
            (Term::Value(value), 1) if body.ty(value).is_pointer() => Some(value),
            _ => None,
        })
    }
}

/// Sign-extends the low `bits` of `number`.
pub fn wrap(number: i64, bits: u32) -> i64 {
    number << (64 - bits) >> (64 - bits)
}
