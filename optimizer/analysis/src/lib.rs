//! The analyses of the optimizer, and what its passes are given. This crate is internal to llc-rs.
//!
//! A function pass is a module with `pub fn run(context: &mut Context)`. It may assume that the function is
//! [ordinary](llc_opt_core::Function::is_ordinary), has no `optnone`, and that every block can be reached when it
//! starts, except one whose address is taken and that holds nothing but `unreachable`.

pub mod alias;
pub mod call_graph;
pub mod capture;
mod context;
pub mod evolution;
pub mod fold;
pub mod globals;
pub mod heat;
pub mod known_bits;
pub mod loop_form;
pub mod memory_ssa;
mod options;
pub mod pointers;
pub mod poison;
pub mod promote;
pub mod range;
pub mod rules;
pub mod simplify;

pub use context::{ComponentContext, Context, ModuleContext, Shared};
pub use options::{Level, Options, Parameters};
