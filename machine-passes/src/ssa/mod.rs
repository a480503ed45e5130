//! The passes that tidy selected code while it is in SSA form.
//!
//! The IR optimizer has done the bulk of such work. What is left came from selection: constants and addresses that are
//! made anew for each block, the parts of split values, and loads that an instruction can do by itself.

pub mod base_registers;
pub mod combining;
pub mod common_subexpressions;
pub mod dead_code;
pub mod flags;
pub mod hoisting;
pub mod if_conversion;
pub mod peephole;
pub mod phis;
pub mod range_shrinking;
mod rejoining;
pub mod sinking;
pub mod stack_coloring;
pub mod tail_duplication;
mod values;
