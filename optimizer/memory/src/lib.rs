//! Passes on memory and redundant values. This crate is internal to llc-rs.
