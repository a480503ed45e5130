//! Passes on memory and redundant values. This crate is internal to llc-rs.

mod budget;
mod bulk;
mod bytes;
mod contents;
pub mod dse;
pub mod early_cse;
pub mod gvn;
pub mod listings;
pub mod mem2reg;
pub mod memcpyopt;
mod numbering;
pub mod sroa;
pub mod store_motion;
