//! Passes on loops. This crate is internal to llc-rs.
