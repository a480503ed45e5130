//! Passes on modules and call graphs. This crate is internal to llc-rs.

pub mod declarations;
pub mod listings;
mod names;
