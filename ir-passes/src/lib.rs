//! Analyses and passes on LLVM IR.
//!
//! A pass is a module with `pub fn run(context: &mut Context) -> Result<Changed>`. It starts by testing the body's
//! [`Contents`](llc_ir::Contents), so that it costs next to nothing in a function that it has no work in.

mod address;
mod analyses;
pub mod codegen;
mod edges;
mod expand;
mod library;

pub use analyses::Analyses;
use llc_ir::{AttributeKind, Body, Limits, Module, Statistics, TargetInfo};

/// One function, and all that a pass may consult.
pub struct Context<'a> {
    pub module: &'a Module,
    pub body: &'a mut Body,
    pub target: &'a dyn TargetInfo,
    pub analyses: &'a mut Analyses,
    pub statistics: &'a mut Statistics,
    pub limits: Limits,
}

fn optimizes_for_size(module: &Module, body: &Body) -> bool {
    let attributes = &module.attributes_of(body.function()).function;
    attributes.has(AttributeKind::OptSize) || attributes.has(AttributeKind::MinSize)
}
