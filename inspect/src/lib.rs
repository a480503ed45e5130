//! Views of functions for people. Nothing here runs unless a flag asks for it, and nothing changes the code.
//!
//! This crate is internal to llc-rs, and may change in any release.

/// Appends a formatted line to a string.
macro_rules! put_line {
    ($out:expr, $($format:tt)*) => {{
        _ = std::fmt::Write::write_fmt(&mut *$out, format_args!("{}\n", format_args!($($format)*)));
    }};
}

pub mod analyses;
pub mod difference;
pub mod dot;
pub mod page;
