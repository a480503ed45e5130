//! Analyses and passes on LLVM IR.
//!
//! A pass is a module with `pub fn run(context: &mut Context) -> Result<Changed>`. It starts by testing the body's
//! [`Contents`](llc_ir::Contents), so that it costs next to nothing in a function that it has no work in.
//! One that needs new globals also has a `prepare`, which amends the module before the workers share it.
//!
//! This crate is internal to llc-rs, and may change in any release.

mod address;
mod analyses;
mod boundaries;
pub mod codegen;
mod edges;
mod expand;
mod globals;
mod library;
mod options;
mod placement;
mod slots;

pub use analyses::Analyses;
use llc_ir::{AttributeKind, Body, Limits, Module, Statistics, TargetInfo};
pub use options::Options;

/// One function, and all that a pass may consult.
pub struct Context<'a> {
    pub module: &'a Module,
    pub body: &'a mut Body,
    pub target: &'a dyn TargetInfo,
    pub analyses: &'a mut Analyses,
    pub statistics: &'a mut Statistics,
    pub limits: Limits,
    pub options: &'a Options,
}

fn optimizes_for_size(module: &Module, body: &Body) -> bool {
    let attributes = &module.attributes_of(body.function()).function;
    attributes.has(AttributeKind::OptSize) || attributes.has(AttributeKind::MinSize)
}
