//! Leaving SSA form and allocating registers.
//!
//! [`phi_elimination`] and [`two_address`] turn phis and tied operands into copies. [`fast`] then allocates a block at
//! a time.

mod code;
pub mod fast;
pub mod phi_elimination;
pub mod two_address;
