//! Peephole passes. This crate is internal to llc-rs.

pub mod dce;
pub mod instsimplify;
pub mod lower_expect;
