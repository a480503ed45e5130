//! The x86-64 target.

pub mod address;
pub mod condition;
pub mod registers;
