//! Passes on loops. This crate is internal to llc-rs.

pub mod deletion;
pub mod forms;
pub mod forwarding;
pub mod idiom;
pub mod indvars;
pub mod licm;
pub mod listings;
pub mod rotate;
mod rounds;
pub mod simplify;
pub mod sink;
mod size;
mod tidy;
pub mod unroll;
pub mod unswitch;
