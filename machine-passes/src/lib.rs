//! Target-independent passes on machine functions, in a module for each stage of the pipeline.

mod cloning;
pub mod frame;
pub mod layout;
pub mod ssa;
