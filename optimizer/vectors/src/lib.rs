//! The vectorizers. This crate is internal to llc-rs.

pub mod combine;
mod costs;
mod lanewise;
pub mod loops;
mod reducer;
pub mod slp;
mod vectors;
