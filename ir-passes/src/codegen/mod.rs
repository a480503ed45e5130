//! The passes that prepare LLVM IR for instruction selection.

mod atomic_library;
pub mod atomics;
pub mod constant_intrinsics;
pub mod entry_exit;
pub mod fixed_point;
pub mod loop_reduce;
pub mod masked_memory;
pub mod memory_compare;
pub mod memory_intrinsics;
pub mod predication;
pub mod prepare;
pub mod reductions;
pub mod resume;
pub mod selects;
pub mod square_root;
pub mod stack_protector;
pub mod unreachable_blocks;
pub mod wide_conversion;
pub mod wide_division;
mod wide_integer;
