//! Target-independent passes on machine functions, in a module for each stage of the pipeline.
//!
//! This crate is internal to llc-rs, and may change in any release.

pub mod branch_targets;
mod cloning;
pub mod debug;
pub mod entry;
pub mod frame;
pub mod late;
pub mod layout;
pub mod module;
pub mod records;
pub mod schedule;
pub mod ssa;
pub mod tuning;
