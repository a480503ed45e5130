//! The vectorizers. This crate is internal to llc-rs.
