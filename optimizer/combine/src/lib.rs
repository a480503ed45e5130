//! Peephole passes. This crate is internal to llc-rs.

pub mod aggressive;
pub mod bdce;
mod bytes;
pub mod dce;
pub mod div_rem_pairs;
pub mod float2int;
pub mod instcombine;
pub mod instsimplify;
pub mod lower_expect;
pub mod reassociate;
pub mod shrinkwrap;
