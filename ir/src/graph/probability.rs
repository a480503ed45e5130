//! Edge probabilities in fixed point, so that they compare exactly and are the same on every host.

use std::fmt;
use std::ops::{Add, AddAssign, Mul, Sub};

/// A probability, as a numerator over 2³¹: the scale in which MIR text spells it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Probability(u32);

const DENOMINATOR: u32 = 1 << 31;

impl Probability {
    pub const ZERO: Probability = Probability(0);
    pub const HALF: Probability = Probability(DENOMINATOR / 2);
    pub const ONE: Probability = Probability(DENOMINATOR);

    /// `part / whole`, rounded to nearest and at most one. It is zero when `whole` is.
    pub const fn from_ratio(part: u64, whole: u64) -> Probability {
        if whole == 0 {
            Probability::ZERO
        } else if part >= whole {
            Probability::ONE
        } else if whole <= u32::MAX as u64 {
            Probability(((part * DENOMINATOR as u64 + whole / 2) / whole) as u32)
        } else {
            Probability(((part as u128 * DENOMINATOR as u128 + whole as u128 / 2) / whole as u128) as u32)
        }
    }

    /// The probability `numerator / 2³¹`, at most one.
    pub const fn from_numerator(numerator: u32) -> Probability {
        Probability(if numerator > DENOMINATOR { DENOMINATOR } else { numerator })
    }

    pub const fn numerator(self) -> u32 {
        self.0
    }

    pub const fn complement(self) -> Probability {
        Probability(DENOMINATOR - self.0)
    }

    pub fn as_f32(self) -> f32 {
        self.0 as f32 / DENOMINATOR as f32
    }
}

/// Saturates at one.
impl Add for Probability {
    type Output = Probability;

    fn add(self, other: Probability) -> Probability {
        Probability::from_numerator(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Probability {
    fn add_assign(&mut self, other: Probability) {
        *self = *self + other;
    }
}

/// Saturates at zero.
impl Sub for Probability {
    type Output = Probability;

    fn sub(self, other: Probability) -> Probability {
        Probability(self.0.saturating_sub(other.0))
    }
}

impl Mul for Probability {
    type Output = Probability;

    fn mul(self, other: Probability) -> Probability {
        let product = u64::from(self.0) * u64::from(other.0);
        Probability(((product + u64::from(DENOMINATOR / 2)) / u64::from(DENOMINATOR)) as u32)
    }
}

impl fmt::Display for Probability {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:.2}%", f64::from(self.0) * 100.0 / f64::from(DENOMINATOR))
    }
}

impl fmt::Debug for Probability {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
