//! Follows the source's variables through register allocation, whichever allocator does it.
//!
//! Before allocation, [`events`] notes which instructions define the values that variables take. After it, [`spans`]
//! follows those values through the moves of the finished code. So no allocator has to know of variables.

pub mod events;
mod facts;
mod relevance;
pub mod repeats;
pub mod spans;
