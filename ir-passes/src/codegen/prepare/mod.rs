//! `codegenprepare`: gives IR the shapes that select well.
//!
//! The selector sees the whole function, and so brings compares, casts and address arithmetic to their users by itself.
//! What is left for this pass changes the control flow, repeats an instruction, or joins two into one with two results.

mod forwarding;
mod indirect_targets;
mod overflow;
mod sinking;
mod tail_calls;

use llc_ir::{Changed, Result};

use crate::Context;

pub fn run(context: &mut Context) -> Result<Changed> {
    let mut changed = Changed::Nothing;
    for step in
        [sinking::sink, overflow::form, forwarding::remove, tail_calls::duplicate_returns, indirect_targets::separate]
    {
        let change = step(context);
        context.analyses.invalidate(change);
        changed |= change;
    }
    Ok(changed)
}
