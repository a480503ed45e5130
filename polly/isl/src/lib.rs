//! The part of isl, the integer set library, that the polyhedral optimizer uses. This crate is internal to llc-rs.
//!
//! The library is loaded at run time, so the build needs neither it nor its headers. Like isl itself, an operation that
//! fails gives an empty handle, which all later operations pass on. Only questions return a [`Result`], and once the
//! [`Context`] has spent its budget they all fail, so no answer rests on a computation that was cut short.

#![expect(unsafe_code, reason = "calls of a C library")]

pub mod ast;
mod binding;
mod functions;
mod schedules;
mod sets;

pub use binding::{Context, Dimension, Error, Result, load};
pub use functions::Piecewise;
pub use schedules::{Band, Schedule, UnionMap};
pub use sets::{Constraint, Map, Set, Space};
