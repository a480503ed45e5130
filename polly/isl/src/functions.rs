//! Piecewise quasi-affine functions: sums with constant factors, floors, minima and maxima.

use std::ffi::{c_int, c_void};

use crate::Dimension::{self, *};
use crate::binding::{Argument, Context, Error, Outcome, Raw, Result, bind, call, objects};
use crate::sets::{Number, Set, Space};

objects! {
    pub Piecewise = "isl_pw_aff";
    Affine = "isl_aff";
}

bind!(Affine {
    take fn with_constant(value: &Number) -> Affine = isl_aff_set_constant_val;
    take fn with_factor(kind: Dimension, place: usize, value: &Number) -> Affine = isl_aff_set_coefficient_val;
    take fn into_piecewise() -> Piecewise = isl_pw_aff_from_aff;
    keep fn constant() -> Number = isl_aff_get_constant_val;
    keep fn factor(kind: Dimension, place: usize) -> Number = isl_aff_get_coefficient_val;
    keep fn count(kind: Dimension) -> Result<usize> = isl_aff_dim;
});

bind!(Set {
    /// One within the set, and zero without.
    take pub fn indicator() -> Piecewise = isl_set_indicator_function;
    /// A function of the parameters, wherever the set has a point.
    take pub fn minimum(place: usize) -> Piecewise = isl_set_dim_min;
    take pub fn maximum(place: usize) -> Piecewise = isl_set_dim_max;
});

bind!(Piecewise {
    take pub fn plus(other: &Piecewise) -> Piecewise = isl_pw_aff_add;
    take pub fn minimum(other: &Piecewise) -> Piecewise = isl_pw_aff_min;
    take pub fn maximum(other: &Piecewise) -> Piecewise = isl_pw_aff_max;
    /// Rounds towards zero. The divisor is a constant.
    take pub fn quotient(divisor: &Piecewise) -> Piecewise = isl_pw_aff_tdiv_q;
    take pub fn choose(if_not_zero: &Piecewise, if_zero: &Piecewise) -> Piecewise = isl_pw_aff_cond;
    take pub fn where_not_negative() -> Set = isl_pw_aff_nonneg_set;
    take pub fn where_zero() -> Set = isl_pw_aff_zero_set;
    take pub fn domain() -> Set = isl_pw_aff_domain;
    take fn scale(factor: &Number) -> Piecewise = isl_pw_aff_scale_val;
    take fn scale_down(divisor: &Number) -> Piecewise = isl_pw_aff_scale_down_val;
    take fn floor() -> Piecewise = isl_pw_aff_floor;
});

impl Space {
    /// On the space of a set. The factors are those of one, the parameters and the variables.
    pub fn function(&self, factors: &[i64]) -> Piecewise {
        let (context, parameters) = (self.context(), self.count(Parameter).unwrap_or(0));
        let local = call!("isl_local_space_from_space", (self.given() => Raw) -> Raw);
        let mut affine = Affine::wrap(call!("isl_aff_zero_on_domain", (local => Raw) -> Raw), context);
        for (column, &factor) in factors.iter().enumerate().filter(|(_, factor)| **factor != 0) {
            let factor = context.number(factor);
            affine = match column {
                0 => affine.with_constant(&factor),
                _ if column <= parameters => affine.with_factor(Parameter, column - 1, &factor),
                _ => affine.with_factor(In, column - 1 - parameters, &factor),
            };
        }
        affine.into_piecewise()
    }
}

impl Piecewise {
    pub fn times(self, factor: i64) -> Piecewise {
        let factor = self.context.number(factor);
        self.scale(&factor)
    }

    /// Rounds down. The divisor is positive.
    pub fn divided(self, divisor: i64) -> Piecewise {
        let divisor = self.context.number(divisor);
        self.scale_down(&divisor).floor()
    }

    /// As [`Space::function`] takes them. Fails unless it is one affine function.
    pub(crate) fn factors(&self) -> Result<Vec<i64>> {
        let [affine] = &self.pieces()[..] else { return self.context.check().and(Err(Error::Failed)) };
        if affine.count(Local)? > 0 {
            return Err(Error::Failed);
        }
        let mut factors = vec![affine.constant().require()?];
        for kind in [Parameter, In] {
            for place in 0..affine.count(kind)? {
                factors.push(affine.factor(kind, place).require()?);
            }
        }
        Ok(factors)
    }

    fn pieces(&self) -> Vec<Affine> {
        type Found = (Context, Vec<Affine>);
        type Visit = unsafe extern "C" fn(Raw, Raw, *mut c_void) -> c_int;
        unsafe extern "C" fn visit(set: Raw, affine: Raw, found: *mut c_void) -> c_int {
            // SAFETY: isl passes on the pointer that it is given below.
            let (context, pieces) = unsafe { &mut *found.cast::<Found>() };
            drop(Set::wrap(set, context));
            pieces.push(Affine::wrap(affine, context));
            0
        }
        let mut found: Found = (self.context.clone(), Vec::new());
        call!("isl_pw_aff_foreach_piece", (self.raw => Raw, visit => Visit, (&raw mut found).cast() => Raw) -> c_int);
        found.1
    }
}
