//! Loop nests as integer sets. This crate is internal to llc-rs.
//!
//! [`detect`] finds the nests whose control flow and addresses are affine, without isl, so that all other code costs
//! little. [`build`] makes a [`Scop`] of one: a list of assignments to array elements, each with the set of iterations
//! in which it runs. Nothing here edits the IR.

mod affine;
pub mod assumptions;
mod build;
pub mod dependences;
pub mod detect;
mod flow;
pub mod print;
mod scop;
pub mod transform;

pub use affine::Affine;
pub use build::{MAX_ITERATOR, build};
pub use scop::{Access, Array, ArrayId, Expression, Kind, LoopId, Scop, Statement, Storage};

/// Why a loop nest is left as it is: a clause that follows "because".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub reason: std::borrow::Cow<'static, str>,
    /// The instruction that is to blame.
    pub culprit: Option<llc_ir::Value>,
}

impl Refusal {
    pub fn at(culprit: llc_ir::Value, reason: &'static str) -> Refusal {
        Refusal { reason: reason.into(), culprit: Some(culprit) }
    }
}

impl From<&'static str> for Refusal {
    fn from(reason: &'static str) -> Refusal {
        Refusal { reason: reason.into(), culprit: None }
    }
}

impl From<llc_isl::Error> for Refusal {
    fn from(error: llc_isl::Error) -> Refusal {
        Refusal { reason: error.to_string().into(), culprit: None }
    }
}
