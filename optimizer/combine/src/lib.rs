//! Peephole passes. This crate is internal to llc-rs.
