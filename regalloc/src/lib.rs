//! Leaving SSA form and allocating registers.
//!
//! [`phi_elimination`] and [`two_address`] turn phis and tied operands into copies. Without optimization, [`fast`] then
//! allocates a block at a time. With it, the [`coalescer`] removes most of those copies, [`greedy`] allocates over the
//! whole function, and [`slot_coloring`] and [`copy_propagation`] tidy up. One checker validates every allocator.

mod bits;
mod checker;
pub mod coalescer;
mod code;
pub mod copy_propagation;
pub mod fast;
pub mod greedy;
mod liveness;
pub mod phi_elimination;
pub mod slot_coloring;
pub mod two_address;

pub use liveness::Intervals;
