//! Target-independent passes on machine functions, in a module for each stage of the pipeline.

pub mod frame;
