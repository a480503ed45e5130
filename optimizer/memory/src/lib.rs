//! Passes on memory and redundant values. This crate is internal to llc-rs.

mod bulk;
mod bytes;
pub mod listings;
pub mod mem2reg;
pub mod sroa;
