//! Passes on control flow and constants. This crate is internal to llc-rs.

pub mod call_sites;
pub mod constants;
pub mod constraints;
pub mod correlated;
pub mod dead_code;
mod dispatch;
mod duplicate;
mod ranges;
mod refine;
mod shapes;
pub mod simplify_cfg;
pub mod tail_calls;
pub mod threading;
