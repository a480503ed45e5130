//! Passes on control flow and constants. This crate is internal to llc-rs.
