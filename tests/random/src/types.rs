//! The types of random programs, and their constants.

use std::fmt;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Integer(u32),
    Float,
    Double,
}

/// A scalar, or a vector if it has lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: Option<u32>,
}

/// Which types a program may use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subset {
    /// Integers of 8, 16, 32 and 64 bits, and floats.
    Plain,
    /// Odd widths below 64 too.
    Scalar,
    /// Wider integers and vectors too.
    All,
}

impl Type {
    pub const I1: Type = Type::integer(1);
    pub const I32: Type = Type::integer(32);
    pub const I64: Type = Type::integer(64);

    pub const fn integer(bits: u32) -> Type {
        Type { scalar: Scalar::Integer(bits), lanes: None }
    }

    pub fn random(rng: &mut Rng, subset: Subset) -> Type {
        let scalar = Type::random_scalar(rng, subset);
        let is_vector = subset == Subset::All && rng.u32(..4) == 0 && scalar.element_bits() <= 64;
        Type { lanes: is_vector.then(|| pick(rng, &[2, 2, 4, 4, 4, 8, 8, 16, 1, 3, 5, 32])), ..scalar }
    }

    pub fn random_scalar(rng: &mut Rng, subset: Subset) -> Type {
        match rng.u32(..12) {
            0 => Type { scalar: Scalar::Float, lanes: None },
            1 => Type { scalar: Scalar::Double, lanes: None },
            _ => Type::random_integer(rng, subset),
        }
    }

    pub fn random_integer(rng: &mut Rng, subset: Subset) -> Type {
        match rng.u32(..8) {
            0 if subset == Subset::Scalar => Type::integer(pick(rng, &[1, 3, 7, 13, 24, 33, 48, 63])),
            0 if subset == Subset::All => {
                Type::integer(pick(rng, &[1, 3, 7, 13, 24, 33, 48, 63, 65, 96, 128, 128, 200]))
            }
            _ => Type::integer(pick(rng, &[8, 16, 32, 32, 32, 64, 64, 64])),
        }
    }

    pub fn is_float(self) -> bool {
        !matches!(self.scalar, Scalar::Integer(_))
    }

    pub fn element(self) -> Type {
        Type { lanes: None, ..self }
    }

    pub fn with_element(self, element: Type) -> Type {
        Type { scalar: element.scalar, ..self }
    }

    pub fn element_bits(self) -> u32 {
        match self.scalar {
            Scalar::Integer(bits) => bits,
            Scalar::Float => 32,
            Scalar::Double => 64,
        }
    }

    /// As it stands in the name of an intrinsic.
    pub fn suffix(self) -> String {
        let lanes = self.lanes.map(|lanes| format!("v{lanes}")).unwrap_or_default();
        format!("{lanes}{}{}", if self.is_float() { 'f' } else { 'i' }, self.element_bits())
    }

    /// The same number in every lane.
    pub fn splat(self, number: impl fmt::Display) -> String {
        if self.lanes.is_some() { format!("splat ({} {number})", self.element()) } else { number.to_string() }
    }

    pub fn random_constant(self, rng: &mut Rng) -> String {
        match self.lanes {
            Some(lanes) if rng.bool() => {
                let lane = |_| format!("{} {}", self.element(), self.random_number(rng));
                format!("<{}>", (0..lanes).map(lane).collect::<Vec<_>>().join(", "))
            }
            _ => self.splat(self.random_number(rng)),
        }
    }

    /// Mostly the numbers that have instructions or rules of their own.
    pub fn random_number(self, rng: &mut Rng) -> String {
        if self.is_float() {
            return pick(rng, &["0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "-3.25", "1024.0", "4294967296.0"]).into();
        }
        let bits = self.element_bits().min(127);
        let power = 1i128 << rng.u32(..bits);
        let number = match rng.u32(..10) {
            0 => power,
            1 => power - 1,
            2 => -power,
            3 => !power,
            4 => rng.i128(..),
            5 => pick(rng, &[0xff, 0xff00, 0xffff, 0xffff_ffff, 128, -128, 12, 24, 40, 45, 1000]),
            6 | 7 => rng.i128(-1..=1),
            _ => rng.i128(-4..=20),
        };
        ((number << (128 - bits)) >> (128 - bits)).to_string()
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.lanes, self.scalar) {
            (Some(lanes), _) => write!(out, "<{lanes} x {}>", self.element()),
            (None, Scalar::Integer(bits)) => write!(out, "i{bits}"),
            (None, Scalar::Float) => out.write_str("float"),
            (None, Scalar::Double) => out.write_str("double"),
        }
    }
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
