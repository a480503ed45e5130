//! Peephole passes. This crate is internal to llc-rs.

mod bytes;
pub mod dce;
pub mod instcombine;
pub mod instsimplify;
pub mod lower_expect;
