//! Leaving SSA form and allocating registers.
//!
//! [`phi_elimination`] and [`two_address`] turn phis and tied operands into copies. Without optimization, [`fast`] then
//! allocates a block at a time. With it, the [`coalescer`] removes most of those copies, [`greedy`] allocates over the
//! whole function, and [`slot_coloring`] and [`copy_propagation`] tidy up. [`basic`], [`pbqp`] and [`ion`] are there by
//! flag. One checker validates every allocator.
//!
//! This crate is internal to llc-rs, and may change in any release.

mod bits;
mod checker;
pub mod coalescer;
mod code;
pub mod copy_propagation;
pub mod dead_lanes;
pub mod fast;
mod global;
pub mod ion;
mod liveness;
pub mod phi_elimination;
pub mod rewriter;
pub mod slot_coloring;
pub mod two_address;
pub mod undefined;
pub mod webs;

pub use global::{basic, greedy, pbqp};
pub use liveness::{Intervals, LiveIntervals};
