//! Local improvements of selected AArch64 code.

mod access;
pub mod compares;
mod indexing;
pub mod memory;
mod pairing;

pub(crate) use access::has_base_and_offset;
pub(crate) use indexing::split_stepping_store;
