//! Stack frames of the procedure call standard.

pub mod pseudos;
