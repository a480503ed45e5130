//! Stack frames of the procedure call standard.

pub mod pseudos;

pub const PAGE: i64 = 4096;
