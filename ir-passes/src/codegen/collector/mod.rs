//! Support for garbage collectors, in functions that name one with `gc "..."`.

mod analysis;
pub mod listing;
pub mod lowering;
pub mod shadow_stack;
